#include "tools/support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define OUTPUT_LIMIT_BYTES (64 * KIB)

static volatile sig_atomic_t running;

void command_add(struct command_line *line, const char *const *words) {
    for (; *words; words++) {
        if (line->count + 1 == COUNT_OF(line->words))
            die(EXIT_BAD_INPUT, "%s would get more than %zu arguments", line->words[0], line->count);
        line->words[line->count++] = *words;
    }
}

static void stop_child_and_leave(int number) {
    if (running > 0 && kill(running, SIGKILL) == 0)
        waitpid(running, NULL, 0);
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

pid_t process_fork(void) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (signal(endings[i], stop_child_and_leave) == SIG_IGN && endings[i] == SIGHUP) /* Under nohup. */
            (void)signal(SIGHUP, SIG_IGN);
    pid_t parent = getpid();
    (void)fflush(NULL);
    pid_t pid = fork();
    if (pid < 0)
        die(EXIT_FELL_SHORT, "cannot start a process: %s", strerror(errno));
    if (pid == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        _exit(EXIT_FELL_SHORT);
    running = pid;
    return pid;
}

pid_t process_start(const char *const *argv, const char *package, int output_fd, int error_fd) {
    int report[2], error = 0; /* A successful exec closes the pipe; a failed one sends its errno. */
    if (pipe2(report, O_CLOEXEC) != 0)
        die(EXIT_FELL_SHORT, "cannot make a pipe: %s", strerror(errno));
    pid_t pid = process_fork();
    if (pid == 0) {
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(output_fd, STDOUT_FILENO);
        dup2(error_fd, STDERR_FILENO);
        unsetenv("MAKEFLAGS"); /* It may name descriptors for make's jobserver, which rustc would take ours for. */
        execvp(argv[0], (char *const *)argv);
        error = errno;
        _exit(write(report[1], &error, sizeof error) < 0);
    }
    close(report[1]);
    bool failed = read(report[0], &error, sizeof error) > 0;
    close(report[0]);
    if (failed) {
        process_wait(pid);
        die(EXIT_BAD_INPUT, "cannot run %s: %s (on Debian it is in the package %s)", argv[0], strerror(error), package);
    }
    return pid;
}

int process_wait(pid_t pid) {
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {
    }
    running = 0;
    return status;
}

int process_stop(pid_t pid) {
    kill(pid, SIGKILL);
    return process_wait(pid);
}

bool process_run(const char *const *argv, const char *package, const struct memory_file *product, char **output) {
    struct memory_file log = memory_file(NULL, 0);
    int status = process_wait(process_start(argv, package, product ? product->fd : log.fd, log.fd));
    size_t length;
    *output = read_file(log.path, OUTPUT_LIMIT_BYTES, &length);
    if (!*output)
        die(EXIT_FELL_SHORT, "cannot read what %s printed: %s", argv[0], strerror(errno));
    close(log.fd);
    return status == 0;
}
