#include "tools/tool.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void say(const char *format, va_list arguments) {
    char message[1000];
    (void)vsnprintf(message, sizeof message, format, arguments);
    (void)fflush(stdout);
    struct sink errors = file_sink(stderr);
    sink_line(&errors, "baretick: %s", message);
}

void warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

void die(enum exit_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    exit((int)status);
}

static void *checked(void *memory) {
    if (!memory)
        die(EXIT_FELL_SHORT, "out of memory");
    return memory;
}

void *allocate(size_t count, size_t size_bytes) {
    return checked(calloc(count ? count : 1, size_bytes));
}

char *allocate_text(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

void *grow(void *array, size_t count, size_t size_bytes) {
    bool full = (count & (count - 1)) == 0;
    return full ? checked(reallocarray(array, count ? 2 * count : 1, size_bytes)) : array;
}

static void write_to_file(void *file, const char *bytes, size_t length) {
    (void)fwrite(bytes, 1, length, file); /* Whoever closes the file checks it for errors. */
}

struct sink file_sink(FILE *file) {
    return (struct sink){write_to_file, file};
}

struct memory_file memory_file(const void *bytes, size_t length) {
    struct memory_file file = {.fd = memfd_create("baretick", 0)};
    if (file.fd < 0 || (length > 0 && write(file.fd, bytes, length) != (ssize_t)length))
        die(EXIT_FELL_SHORT, "cannot make a file in memory: %s", strerror(errno));
    text_format(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
    return file;
}

char *read_file(const char *path, size_t limit, size_t *length) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    char *bytes = allocate(limit + 2, 1);
    *length = fread(bytes, 1, limit + 1, file);
    int error = ferror(file) ? errno : 0;
    (void)fclose(file);
    if (error) {
        free(bytes);
        bytes = NULL;
    }
    errno = error;
    return bytes;
}

void read_first_line(const char *path, char *out, size_t capacity) {
    size_t length;
    char *text = read_file(path, capacity, &length);
    text_format(out, capacity, "%.*s", text ? (int)strcspn(text, "\n") : 0, text ? text : "");
    free(text);
}

struct new_file new_file_open(const char *path) {
    struct stat old;
    bool direct = lstat(path, &old) == 0 && !S_ISREG(old.st_mode);
    struct new_file out = {.path = path, .temporary = direct ? NULL : allocate_text("%s.%d.part", path, getpid())};
    out.file = direct ? fopen(path, "wbe") : fopen(out.temporary, "wbxe");
    if (!out.file)
        die(EXIT_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
    return out;
}

void new_file_commit(struct new_file *file) {
    bool written = !ferror(file->file);
    written = fclose(file->file) == 0 && written && (!file->temporary || rename(file->temporary, file->path) == 0);
    int error = errno;
    if (!written && file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    if (!written)
        die(EXIT_FELL_SHORT, "cannot write %s: %s", file->path, strerror(error));
}

bool same_file(const char *a, const char *b) {
    struct stat first, second;
    if (!a || !b)
        return false;
    if (stat(a, &first) != 0 || stat(b, &second) != 0)
        return text_equal(a, b);
    return S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}
