/* Child processes, one at a time. None outlives us: not on Ctrl-C, and not if we are killed. */
#pragma once

#include <sys/types.h>

#include "tools/support/tool.h"

/* A program and its arguments. Start from all zeros. */
struct command_line {
    const char *words[256];
    size_t count;
};

/* Up to a NULL. The words are not copied. */
void command_add(struct command_line *line, const char *const *words);
#define COMMAND_ADD(line, ...) command_add(line, (const char *[]){__VA_ARGS__, NULL})

/* Returns 0 in the child. */
pid_t process_fork(void);
/* Starts a program with no input. Dies, naming the Debian `package`, if it is not installed. */
pid_t process_start(const char *const *argv, const char *package, int output_fd, int error_fd);
/* Both return the status as waitpid gives it. */
int process_wait(pid_t pid);
int process_stop(pid_t pid);

/* Runs a program to its end. Returns whether it succeeded, and its messages, which the caller frees. Its standard
 * output goes among those unless there is a `product` to take it. */
bool process_run(const char *const *argv, const char *package, const struct memory_file *product, char **output);
