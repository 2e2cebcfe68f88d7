#include "kernel/measure/process/system_calls.h"

#include "kernel/measure/process/linux_numbers.h"

/* A null pointer asks for nothing. Any other bad one faults, as the program's own access would. */
static int64_t give(uint64_t address, const void *bytes, size_t length) {
    if (address)
        memcpy((void *)address, bytes, length);
    return 0;
}

static int64_t give_zeros(uint64_t address, size_t length) {
    if (address)
        memset((void *)address, 0, length);
    return 0;
}

static int64_t map(struct heap *heap, const uint64_t *argument) {
    if (!(argument[3] & MAP_ANONYMOUS) || argument[2] & PROT_EXEC)
        return UNANSWERED;
    if (argument[3] & MAP_FIXED)
        return heap_holds(heap, argument[0], argument[1]) ? (int64_t)argument[0] + give_zeros(argument[0], argument[1])
                                                          : NO_MEMORY;
    uint64_t address = heap_map(heap, argument[1]);
    return address ? (int64_t)address : NO_MEMORY;
}

static int64_t answer_memory(struct heap *heap, uint64_t number, const uint64_t *argument) {
    switch (number) {
    case SYS_BRK:
        return (int64_t)heap_move_break(heap, argument[0]);
    case SYS_MMAP:
        return map(heap, argument);
    case SYS_MUNMAP:
        heap_unmap(heap, argument[0], argument[1]);
        return 0;
    case SYS_MREMAP: /* realloc then copies. */
        return NO_MEMORY;
    case SYS_MPROTECT: /* Taking rights away changes nothing for code that works. */
        return argument[2] & PROT_EXEC ? UNANSWERED : 0;
    case SYS_MADVISE:
        return argument[2] == MADV_DONTNEED && heap_holds(heap, argument[0], argument[1])
                   ? give_zeros(argument[0], argument[1])
                   : 0;
    case SYS_MLOCK:
    case SYS_MUNLOCK:
        return 0;
    default:
        return UNANSWERED;
    }
}

/* Every clock counts from the start of a whole program, or else from the TSC's zero. */
static int64_t answer_time(const struct stand_in_kernel *kernel, uint64_t number, const uint64_t *argument) {
    const struct job *job = kernel->job;
    if ((number != SYS_CLOCK_GETTIME && number != SYS_GETTIMEOFDAY && number != SYS_TIME) || !known(job->env->tsc_hz))
        return UNANSWERED;
    uint64_t ns = (uint64_t)((double)(job_now(job) - kernel->start_ticks) * (1e9 / program_clock_hz(job->env)));
    uint64_t parts[2] = {ns / 1000000000, ns % 1000000000 / (number == SYS_GETTIMEOFDAY ? 1000 : 1)};
    if (number == SYS_TIME)
        return (int64_t)parts[0] + give(argument[0], parts, sizeof *parts);
    return give(argument[number == SYS_CLOCK_GETTIME], parts, sizeof parts);
}

static int64_t keep_output(struct stand_in_kernel *kernel, uint32_t descriptor, const char *bytes, size_t length) {
    struct launch *launch = kernel->launch;
    if (launch && descriptor == REPORT_DESCRIPTOR && length <= LAUNCH_REPORT_BYTES - launch->report_bytes) {
        memcpy(launch->report + launch->report_bytes, bytes, length);
        launch->report_bytes += length;
        kernel->output[0] = '\0'; /* It has got past whatever it complained of. */
    }
    if (launch && descriptor != STANDARD_ERROR)
        return (int64_t)length;
    size_t room = sizeof kernel->output - 1, added = smaller_size(length, room);
    size_t held = strlen(kernel->output), kept = smaller_size(held, room - added);
    memmove(kernel->output, kernel->output + held - kept, kept);
    for (size_t i = length - added; i < length; i++)
        kernel->output[kept++] = (char)(bytes[i] < ' ' ? ' ' : bytes[i]);
    kernel->output[kept] = '\0';
    return (int64_t)length;
}

static int64_t answer_streams(struct stand_in_kernel *kernel, uint64_t number, const uint64_t *argument) {
    const struct span *pieces = (const struct span *)argument[1]; /* As struct iovec. */
    int64_t written = 0;
    if ((uint32_t)argument[0] > (kernel->launch ? REPORT_DESCRIPTOR : STANDARD_ERROR))
        return UNANSWERED;
    switch (number) {
    case SYS_WRITE:
        return keep_output(kernel, (uint32_t)argument[0], (const char *)argument[1], argument[2]);
    case SYS_WRITEV:
        for (size_t i = 0; i < argument[2]; i++)
            written += keep_output(kernel, (uint32_t)argument[0], pieces[i].start, pieces[i].length);
        return written;
    case SYS_FSTAT: /* stdio asks how to buffer, and does without an answer. */
    case SYS_FSTATAT:
    case SYS_IOCTL:
        return BAD_DESCRIPTOR;
    default:
        return UNANSWERED;
    }
}

static int64_t answer_about_itself(struct stand_in_kernel *kernel, uint64_t number, const uint64_t *argument) {
    enum { SIGACTION_BYTES = 32, STACK_T_BYTES = 24 };
    static const char names[6][65] = {"Linux", "baretick", "6.1.0", "", "x86_64"};
    const uint64_t memory_bytes = kernel->heap.pages * PAGE_BYTES;
    const uint64_t limit = argument[1] == RLIMIT_STACK ? STACK_BYTES : UINT64_MAX;
    switch (number) {
    case SYS_GETPID:
    case SYS_GETTID:
    case SYS_SET_TID_ADDRESS:
        return 1;
    case SYS_GETUID:
    case SYS_GETGID:
    case SYS_GETEUID:
    case SYS_GETEGID:
    case SYS_SET_ROBUST_LIST:
    case SYS_YIELD:
    case SYS_POLL:
        return 0;
    case SYS_SIGACTION:
        return give_zeros(argument[2], SIGACTION_BYTES);
    case SYS_SIGPROCMASK:
        return give_zeros(argument[2], sizeof(uint64_t));
    case SYS_SIGALTSTACK:
        return give_zeros(argument[1], STACK_T_BYTES);
    case SYS_FUTEX: /* Nobody could end a wait. */
        return (argument[1] & FUTEX_OPERATION) == FUTEX_WAKE ? 0 : UNANSWERED;
    case SYS_PRLIMIT:
        return give(argument[3], (uint64_t[]){limit, limit}, 2 * sizeof limit);
    case SYS_GETAFFINITY:
        return (int64_t)sizeof(uint64_t) + give(argument[2], &(uint64_t){1}, sizeof(uint64_t));
    case SYS_UNAME:
        return give(argument[0], names, sizeof names);
    case SYS_SYSINFO: /* All memory, free memory, and their unit. */
        return give(argument[0], (uint64_t[14]){[4] = memory_bytes, memory_bytes, [13] = 1}, 14 * sizeof(uint64_t));
    case SYS_GETRANDOM:
        for (size_t i = 0; i < argument[1]; i++)
            ((uint8_t *)argument[0])[i] = (uint8_t)next_random(&kernel->random);
        return (int64_t)argument[1];
    case SYS_READLINK: /* Every start asks for these, and does without. */
    case SYS_READLINKAT:
        return NO_SUCH_FILE;
    case SYS_RSEQ:
    case SYS_PERSONALITY:
        return NOT_IMPLEMENTED;
    default:
        return UNANSWERED;
    }
}

static bool ends_it(struct stand_in_kernel *kernel, uint64_t number, const uint64_t *argument) {
    int signal = (int)argument[number == SYS_TGKILL ? 2 : 1];
    kernel->has_succeeded = number == SYS_EXIT_GROUP && argument[0] == 0;
    kernel->needs_threads = number == SYS_CLONE || number == SYS_CLONE3 || number == SYS_FORK || number == SYS_VFORK;
    if (number == SYS_EXIT || number == SYS_EXIT_GROUP)
        text_format(kernel->ending, sizeof kernel->ending, "it exited, with status %d", (int)argument[0]);
    else if (number == SYS_KILL || number == SYS_TKILL || number == SYS_TGKILL)
        text_format(kernel->ending, sizeof kernel->ending,
                    signal == SIGNAL_ABORT ? "it aborted" : "it raised signal %d", signal);
    else if (kernel->needs_threads)
        text_format(kernel->ending, sizeof kernel->ending,
                    "threads and processes need an OS, so run it under Linux: it called clone");
    return kernel->ending[0];
}

bool system_call_answer(struct stand_in_kernel *kernel, struct thread *thread, struct system_call *call) {
    const uint64_t number = call->number, *argument = call->arguments;
    if (number == SYS_ARCH_PRCTL) {
        thread->fs_base = argument[0] == ARCH_SET_FS ? argument[1] : thread->fs_base;
        call->result = argument[0] == ARCH_SET_FS ? 0 : INVALID;
        return true;
    }
    int64_t result = answer_memory(&kernel->heap, number, argument);
    result = result != UNANSWERED ? result : answer_time(kernel, number, argument);
    result = result != UNANSWERED ? result : answer_streams(kernel, number, argument);
    result = result != UNANSWERED ? result : answer_about_itself(kernel, number, argument);
    call->result = result;
    if (result != UNANSWERED)
        return true;
    if (ends_it(kernel, number, argument))
        return false;
    bool opens = number == SYS_OPEN || number == SYS_OPENAT;
    if (opens && !kernel->first_path[0])
        text_format(kernel->first_path, sizeof kernel->first_path, "%s", (const char *)argument[number == SYS_OPENAT]);
    call_set_add(&kernel->unanswered, number);
    call->result = opens ? NO_SUCH_FILE : NOT_IMPLEMENTED;
    return true;
}
