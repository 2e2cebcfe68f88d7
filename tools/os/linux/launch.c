#include "tools/os/linux/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernel/measure/base/code.h"
#include "kernel/measure/base/maths.h"
#include "tools/support/process.h"

enum { REPORT, ERRORS, DISCARDED, CLOCKS, FILE_COUNT };
enum { SHOWN_BYTES = 200, CANNOT_RUN = 127, SYSTEM_CALL_STOP = SIGTRAP | 0x80 };

/* A pipe would wake us while it is timed. The size of a file is limited for one that prints for ever. */
static int make_file(bool is_limited) {
    int fd = memfd_create("baretick", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0 || (is_limited && (ftruncate(fd, LAUNCH_REPORT_BYTES) != 0 || fcntl(fd, F_ADD_SEALS, F_SEAL_GROW) != 0)))
        die(EXIT_FELL_SHORT, "cannot make a file in memory: %s", strerror(errno));
    return fd;
}

/* AddressSanitizer refuses to start behind another preloaded library, unless it is told that this is meant. */
static void preload(int clocks) {
    extern const struct code preloaded_library;
    dup2(clocks, CLOCK_LOG_DESCRIPTOR);
    struct memory_file library = memory_file(preloaded_library.bytes, preloaded_library.length);
    setenv("LD_PRELOAD", allocate_text("%s %s", text_or(getenv("LD_PRELOAD"), ""), library.path), true);
    setenv("ASAN_OPTIONS", allocate_text("verify_asan_link_order=0:%s", text_or(getenv("ASAN_OPTIONS"), "")), true);
}

static _Noreturn void become(const struct launch *launch, const int files[FILE_COUNT], unsigned streams,
                             bool is_timed) {
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    for (int fd = STDOUT_FILENO; 1 << fd <= STREAM_REPORT; fd++) {
        dup2(files[streams >> fd & 1 ? REPORT : fd == STDERR_FILENO ? ERRORS : DISCARDED], fd);
        fcntl(fd, F_SETFD, 0);
    }
    if (is_timed)
        preload(files[CLOCKS]);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    execv(*launch->arguments, (char *const *)launch->arguments);
    perror("it cannot be run");
    _exit(CANNOT_RUN);
}

static int await_end(pid_t pid, void (*at_call)(pid_t pid)) {
    for (;;) {
        int status = process_wait(pid), signal = WSTOPSIG(status);
        if (!at_call || !WIFSTOPPED(status))
            return status;
        if (signal == SYSTEM_CALL_STOP)
            at_call(pid);
        else
            ptrace(PTRACE_SETOPTIONS, pid, 0, PTRACE_O_TRACESYSGOOD);
        ptrace(PTRACE_SYSCALL, pid, 0, signal == SYSTEM_CALL_STOP || signal == SIGTRAP ? 0 : signal);
    }
}

static void explain(int status, double seconds, int errors, struct reason *why) {
    char last[SHOWN_BYTES + 1] = "";
    off_t end = lseek(errors, 0, SEEK_CUR);
    if (WIFEXITED(status))
        fail(why, "it exited, with status %d", WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGALRM && seconds > 0)
        fail(why, "it did not end within %g s (--timeout allows more)", seconds);
    else
        fail(why, "it crashed: %s", strsignal(WTERMSIG(status)));
    if (pread(errors, last, SHOWN_BYTES, end > SHOWN_BYTES ? end - SHOWN_BYTES : 0) <= 0 || !last[0])
        return;
    for (char *end_of_line = last; (end_of_line = strchr(end_of_line, '\n')) != NULL;)
        *end_of_line = ' ';
    text_append(why->text, sizeof why->text, "; it printed: %.*s", (int)span_trim(span_of(last)).length,
                span_trim(span_of(last)).start);
}

void launch_with(struct launch *launch, unsigned streams, double seconds, void (*at_call)(pid_t pid)) {
    const int files[FILE_COUNT] = {make_file(streams != STREAM_REPORT), make_file(true), make_file(true),
                                   make_file(launch->is_pinned)};
    cpu_set_t allowed, here = {0};
    struct rusage before, after;
    CPU_SET((size_t)sched_getcpu(), &here);
    sched_getaffinity(0, sizeof allowed, &allowed);
    sched_setaffinity(0, sizeof here, &here);
    getrusage(RUSAGE_CHILDREN, &before);
    pid_t pid = process_fork();
    if (pid == 0) {
        sched_setaffinity(0, sizeof allowed, launch->is_pinned ? &here : &allowed);
        alarm((unsigned)__builtin_ceil(seconds));
        if (at_call)
            ptrace(PTRACE_TRACEME, 0, 0, 0);
        become(launch, files, streams, streams == STREAM_REPORT && !at_call);
    }
    int status = await_end(pid, at_call);
    getrusage(RUSAGE_CHILDREN, &after);
    sched_setaffinity(0, sizeof allowed, &allowed);
    launch->slept = after.ru_nvcsw - before.ru_nvcsw > 1; /* Its exit counts as one. */
    size_t room = streams == STREAM_REPORT ? SIZE_MAX : (size_t)lseek(files[REPORT], 0, SEEK_CUR);
    ssize_t length = pread(files[REPORT], launch->report, smaller_size(room, LAUNCH_REPORT_BYTES - 1), 0);
    launch->report_bytes = length > 0 ? (size_t)length : 0;
    launch->report[launch->report_bytes] = launch->why.text[0] = '\0';
    if (pread(files[CLOCKS], &launch->clocks, sizeof launch->clocks, 0) != sizeof launch->clocks)
        launch->clocks.count = 0;
    if (status != 0)
        explain(status, seconds, files[streams & STREAM_ERRORS ? REPORT : ERRORS], &launch->why);
    for (size_t i = 0; i < FILE_COUNT; i++)
        close(files[i]);
}

void launch_plainly(struct launch *launch) {
    launch_with(launch, STREAM_REPORT, 0, NULL);
}
