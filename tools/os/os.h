/* All that measuring asks of an OS. linux/ and windows/ each implement it, along with the end of support/tool.h.
 * A function that takes a `ctx` is the member of `struct platform` of the same name. */
#pragma once

#include "kernel/measure/harness/harness.h"
#include "kernel/measure/plan/plan.h"
#include "kernel/measure/platform/cpu_pairs.h"

/* A platform's `target`. */
extern const char os_name[];

/* First of all. It may rewrite the words of the command line, and does not return in a worker. */
void os_begin(char **words);
/* Adds what the OS says about itself to the run record. */
void os_describe(const struct plan *plan, struct value *run);
const struct clock_source *os_clocks(size_t *count);
/* NULL where the OS gives no access. */
struct pmu *os_pmu(void);
void os_count_events(void *ctx, struct events *out);
void os_sleep(void *ctx, double seconds);
struct busy_time os_busy_time(void *ctx); /* Linux only. */
void os_protect(void *ctx, void *start, size_t size_bytes, enum access access);
void os_populate(void *ctx, void *start, size_t size_bytes);
void *os_take_buffer(void *ctx, size_t size_bytes, size_t *page_bytes, struct reason *why);
uint8_t *os_take_stack(void *ctx, size_t size_bytes);
/* NULL under any other OS. */
const struct linux_kernel *os_linux_kernel(void);

/* Scheduling, of the calling thread. CPUs have the OS's own numbers. */
enum { OS_CPU_LIMIT = 1024 };
struct cpu_set {
    bool has[OS_CPU_LIMIT];
};
size_t os_cpu_now(void);
struct cpu_set os_allowed_cpus(void);
/* False if the thread may use none of them. */
bool os_run_on(const struct cpu_set *cpus, struct reason *why);
/* Moves to a CPU and stays free to leave it for any of `cpus`. The count of interrupts carries on there. */
void os_move_to(const struct cpu_set *one, const struct cpu_set *cpus);
size_t os_node_now(void);
bool os_is_on_node(size_t cpu, size_t node);
/* The node of a page that has been touched. UNKNOWN if the OS does not say, or spreads memory over several. */
double os_memory_node(const void *address);
bool os_become_realtime(struct reason *why);
void os_become_ordinary(void);

/* The worker: a process that runs `work` for us, so that no snippet can take the run down, and never outlives us.
 * Each piece of work sees our static variables as they are at its start, and the private arena as it was when the
 * worker began. It may use neither our stack nor our heap, and only what it writes to the shared memory comes back. */

/* Once. Gives `private_arena` the memory that its size asks for, and returns the shared memory. Both are zeroed. */
void *os_worker_prepare(struct arena *private_arena, size_t shared_bytes);
/* Where it can, the OS ends a realtime worker that runs for `hog_seconds` with no rest. UNKNOWN for no limit. */
bool os_worker_start(void (*work)(void), double hog_seconds, struct reason *why);
enum worker_state { WORKER_BUSY, WORKER_DONE, WORKER_STALLED, WORKER_DIED };
/* A worker that died is explained in `why`. It is stalled if the OS ended it for hogging the CPU. */
enum worker_state os_worker_await(int milliseconds, struct reason *why);
/* Ends one that is busy. */
void os_worker_stop(void);
/* A thread of the worker, held to the task's CPU. NULL if it could not be started. The task has to outlive it. */
struct os_thread *os_thread_start(const struct cpu_task *task, struct reason *why);
void os_thread_join(struct os_thread *thread);
/* Faults are caught in the worker only. */
bool os_execute(void *ctx, const struct program *program, struct fault *fault);

/* What a fault handler has to clear before it resumes at harness_abandon. */
#define RFLAGS_TRAP_DIRECTION_ALIGNMENT 0x40500
