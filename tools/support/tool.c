/* The part of tool.h that needs only standard C, and so also goes into baretick.exe. */
#include "tools/support/tool.h"

#include <errno.h>

void warn(const char *format, ...) {
    char message[1000];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    (void)fflush(stdout);
    struct sink errors = file_sink(stderr);
    sink_line(&errors, "baretick: %s", message);
}

static void *checked(void *memory) {
    if (!memory)
        die(EXIT_FELL_SHORT, "out of memory");
    return memory;
}

#define STB_DS_IMPLEMENTATION
#define STBDS_REALLOC(ctx, memory, size_bytes) checked(realloc(memory, size_bytes))
#define STBDS_FREE(ctx, memory) free(memory)
#include <stb_ds.h>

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
    return full ? checked(realloc(array, (count ? 2 * count : 1) * size_bytes)) : array;
}

static void write_to_file(void *file, const char *bytes, size_t length) {
    (void)fwrite(bytes, 1, length, file); /* Whoever closes the file checks it for errors. */
}

struct sink file_sink(FILE *file) {
    return (struct sink){write_to_file, file};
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
