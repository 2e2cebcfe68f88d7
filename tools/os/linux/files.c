/* files.h, and the part of tool.h that needs Linux. */
#include "tools/os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/support/tool.h"

struct memory_file memory_file(const void *bytes, size_t length) {
    struct memory_file file = {.fd = memfd_create("baretick", 0)};
    if (file.fd < 0 || (length > 0 && write(file.fd, bytes, length) != (ssize_t)length))
        die(EXIT_FELL_SHORT, "cannot make a file in memory: %s", strerror(errno));
    text_format(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
    return file;
}

static struct file_status status_of(const struct stat *status) {
    return (struct file_status){S_ISREG(status->st_mode)                               ? FILE_REGULAR
                                : S_ISDIR(status->st_mode)                             ? FILE_FOLDER
                                : S_ISCHR(status->st_mode) || S_ISBLK(status->st_mode) ? FILE_DEVICE
                                                                                       : FILE_PIPE,
                                status->st_dev, status->st_ino, (uint64_t)status->st_size};
}

struct file_status os_file_status(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status_of(&status) : (struct file_status){FILE_ABSENT};
}

struct file_status os_stream_status(FILE *stream) {
    struct stat status;
    return fstat(fileno(stream), &status) == 0 ? status_of(&status) : (struct file_status){FILE_ABSENT};
}

/* realpath would refuse a link to a file that is not there yet. */
char *os_follow_links(const char *path) {
    enum { LINKS_LIMIT = 40 }; /* The kernel's own. */
    char *name = allocate_text("%s", path), target[PATH_MAX];
    for (int links = 0; links < LINKS_LIMIT && fnmatch("/@(proc|dev/fd)/*", name, FNM_EXTMATCH) != 0; links++) {
        ssize_t length = readlink(name, target, sizeof target);
        if (length <= 0)
            return name;
        const char *slash = target[0] == '/' ? NULL : strrchr(name, '/');
        char *next = allocate_text("%.*s%.*s", slash ? (int)(slash + 1 - name) : 0, name, (int)length, target);
        free(name);
        name = next;
    }
    free(name);
    return NULL;
}

void os_copy_rights(const char *from, const char *to) {
    struct stat old;
    if (stat(from, &old) != 0)
        return;
    /* Only root may give a file away. Where the group cannot be kept either, ours gets no more than anyone. */
    bool same_group = chown(to, old.st_uid, old.st_gid) == 0 || chown(to, (uid_t)-1, old.st_gid) == 0;
    mode_t as_others = (old.st_mode & (S_IRWXU | S_IRWXO)) | (old.st_mode & S_IRWXO) << 3;
    (void)chmod(to, same_group ? old.st_mode & ACCESSPERMS : as_others);
}

int os_sync(FILE *file) {
    return fdatasync(fileno(file));
}

FILE *os_take_stdout(void) {
    int fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    return fd >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0 ? fdopen(fd, "wb") : NULL;
}

bool terminal_is_ours(void) {
    bool piped = !isatty(STDOUT_FILENO) && lseek(STDOUT_FILENO, 0, SEEK_CUR) < 0;
    return isatty(STDERR_FILENO) && !piped;
}
