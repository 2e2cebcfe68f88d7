/* What every part of the `baretick` command shares: exit statuses, messages, memory and files. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "kernel/measure/base/text.h"

enum exit_status { EXIT_DONE, EXIT_FELL_SHORT, EXIT_BAD_INPUT };

void warn(const char *format, ...) PRINTF_LIKE(1);
#define die(status, ...) (warn(__VA_ARGS__), exit((int)(status)))

/* baretick.exe lacks what needs a compiler, QEMU or a serial port; scripts/windows.mk names the files that it
 * has. A call of any other goes after `needs_linux` or under `if (ON_LINUX)`, where the compiler drops it. */
#ifdef _WIN32
#define ON_LINUX false
#else
#define ON_LINUX true
#endif
#define needs_linux(...)                                                                                               \
    (ON_LINUX ? (void)0 : die(EXIT_BAD_INPUT, "%s needs the Linux command", allocate_text(__VA_ARGS__)))

/* These die when memory runs out. `allocate` zeroes. */
void *allocate(size_t count, size_t size_bytes);
char *allocate_text(const char *format, ...) PRINTF_LIKE(1);
/* Makes room for one more item in an array that holds `count` and was grown only by this function. */
void *grow(void *array, size_t count, size_t size_bytes);

struct sink file_sink(FILE *file);

/* Reads at most `limit` + 1 bytes, so that the caller can tell a file that is too long. NULL, with errno set, on
 * failure; otherwise NUL-terminated, and the caller's to free. */
char *read_file(const char *path, size_t limit, size_t *length);
/* The first line of a small file, without its newline. Empty if it cannot be read. */
void read_first_line(const char *path, char *out, size_t capacity);

/* The rest is implemented in tools/os. */

/* Linux only. A file with no name, which child processes reach through `path`. Nothing is left behind. */
struct memory_file {
    int fd;
    char path[32];
};
struct memory_file memory_file(const void *bytes, size_t length);

/* Whether standard error is a terminal, and standard output no pipe: its reader may write to the same terminal. */
bool terminal_is_ours(void);
