/* What a platform needs to know to run users' compiled code, and what it offers for that. A program whose slots name
 * a thread runs with that thread's FS base and MXCSR, and its system calls are passed to the thread. */
#pragma once

#include "kernel/measure/platform/fault.h"
#include "kernel/measure/platform/launch.h"

/* Stacks lie here in turn, so far from all else that no frame, however large, reaches other memory. */
#define STACKS_START 0x100000000000U
#define STACKS_APART 0x1000000000U
enum { STACKS_LIMIT = 8 };

/* As Linux numbers them and passes their arguments. */
struct system_call {
    uint64_t number, arguments[6];
    int64_t result;
};

struct thread {
    uint64_t fs_base; /* 0 until the C library has set it. */
    uint32_t mxcsr;
    /* An OS answers calls by itself, and passes them on only while this is set. That slows them, so the platform
     * clears it after the first program that made one. */
    bool watched;
    bool unwatchable; /* This OS cannot pass them on. */
    void (*notice)(struct thread *thread, uint64_t number);
    /* With no OS. False ends the program as a fault does. */
    bool (*answer)(struct thread *thread, struct system_call *call);
    void (*explain)(const struct thread *thread, const struct fault *fault, struct reason *why);
};

struct auxiliary {
    uint64_t type, value;
};

struct interpreter {
    uint64_t base, entry;
};

/* A Linux kernel under the program. */
struct linux_kernel {
    /* Both end with zeros. The loader adds the entries that describe the program itself. */
    const char *const *environment;
    const struct auxiliary *auxiliary;
    /* Before each start. Only one C library can own the break, so `beside_another` keeps all of them off it. */
    void (*prepare)(bool beside_another);
    /* After each end. Once no program is left, it takes back their memory. */
    void (*release)(void);
    /* Gives the memory that programs have had from the kernel pages of its own, as a write would. */
    void (*back_memory)(void);
    bool (*load_interpreter)(const char *path, struct interpreter *out, struct reason *why);
    /* The memory that programs have had from the kernel and have touched. */
    void (*visit_memory)(void (*visit)(const uint8_t *start, size_t size_bytes));
    /* The file that is mapped there, or "". */
    void (*name_file)(uint64_t address, char *out, size_t capacity);
    void (*launch)(struct launch *launch);
};
