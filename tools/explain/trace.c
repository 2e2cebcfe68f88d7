/* Single steps by the trap flag, in the worker that would else time the function. */
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

#include "kernel/measure/functions/function.h"
#include "tools/explain/explain.h"
#include "tools/hosted/hosted.h"
#include "tools/support/process.h"

enum { TRAP_FLAG = 0x100, MXCSR_DENORMAL = 0x2, SMALLEST_N = 4, SMALL_STEPS = 2500, STEPS_COUNTED = 5 * STEPS_KEPT };

static struct study *study;
static volatile struct {
    uint64_t entry, rsp;
    size_t count, limit;
    bool keeps;
} trace;

/* The user's FS base is in force here. */
__attribute__((no_stack_protector)) static void on_step(int number, siginfo_t *info, void *context) {
    static const int order[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                                REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    uint64_t rip = (uint64_t)registers[REG_RIP], rsp = (uint64_t)registers[REG_RSP];
    if (!trace.rsp && rip != trace.entry)
        return;
    trace.rsp = trace.rsp ? trace.rsp : rsp;
    if (rsp > trace.rsp || ++trace.count == trace.limit) {
        registers[REG_EFL] &= ~TRAP_FLAG;
        study->has_subnormals |= (((ucontext_t *)context)->uc_mcontext.fpregs->mxcsr & MXCSR_DENORMAL) != 0;
    } else if (trace.keeps) {
        struct step *step = &study->steps[study->step_count++];
        step->rip = rip;
        memcpy(step->bytes, (const void *)rip, sizeof step->bytes);
        for (size_t i = 0; i < COUNT_OF(order); i++)
            step->registers[i] = (uint64_t)registers[order[i]];
    }
}

/* Of the second call, since the first may set things up. UNKNOWN from the limit on. */
static double count_steps(struct job *job, const struct entrant *entrant, size_t limit, bool keeps) {
    struct callee callee;
    struct program program;
    struct reason why;
    if (!callee_open(&callee, job, entrant, 0))
        return UNKNOWN;
    trace = (__typeof__(trace)){callee.address, .limit = limit, keeps};
    bool ran = callee_call(&callee, &why) && callee_prepare(job, &callee) &&
               job_build_alone(job, &callee.snippet, LFENCE_TIMER, (struct shape){1}, &program);
    if (ran) {
        __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
        ran = harness_run(&job->env->harness, &program, &why);
    }
    uint64_t base = (uintptr_t)callee.process->base, rip = study->steps[study->step_count / 2].rip;
    if (keeps) /* The libraries' code comes first, and does not slide. */
        study->base = base + (rip - base >= entrant->executable->header.code_at ? callee.process->slide : 0);
    study->step_count = keeps && !ran ? 0 : study->step_count;
    callee_close(&callee);
    return ran && trace.count < limit ? (double)trace.count : UNKNOWN;
}

/* Steps take microseconds, so a long call's count follows from three short ones, if those grow as a power of n. */
static void trace_calls(void *argument) {
    struct job *job = ((struct inspection *)argument)->job;
    struct entrant entrant = *((struct inspection *)argument)->entrant, small = entrant;
    struct arena *arena = job->env->platform->arena, before = *arena;
    double steps[3] = {UNKNOWN, UNKNOWN, UNKNOWN}, n = entrant.n ? entrant.n->real : 0;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
    study->call_steps = count_steps(job, &entrant, STEPS_KEPT, true);
    for (int halvings = n >= 1 ? (int)log_two(n / SMALLEST_N) : 0; halvings > 0; halvings--) {
        struct number value = number_of((uint64_t)(n / power_of_two(halvings)));
        small.n = &value;
        *arena = before;
        double count = count_steps(job, &small, STEPS_KEPT, false);
        if (!known(count))
            break;
        memmove(steps + 1, steps, 2 * sizeof *steps);
        study->small_n = value.real;
        study->small_steps = steps[0] = count;
        if ((known(steps[2]) || known(study->call_steps)) && count >= SMALL_STEPS)
            break;
    }
    double growth = log_two((steps[0] - steps[1]) / (steps[1] - steps[2])), power = nearest_whole(growth);
    double times = power_of_two(power * log_two(n / study->small_n));
    if (!known(study->call_steps) && power >= 1 && absolute(growth - power) < 0.25)
        study->call_steps = nearest_whole(steps[0] + (steps[0] - steps[1]) * (times - 1) / (1 - power_of_two(-power)));
    *arena = before;
    if (!known(study->call_steps))
        study->call_steps = count_steps(job, &entrant, STEPS_COUNTED, false);
}

static void method(struct job *job, const struct executable *executable, size_t function) {
    struct entrant entrant = entrant_of(job, executable, function);
    job_contain(job, trace_calls, &(struct inspection){job, &entrant});
    _exit(0);
}

static void ignore(void *ctx, const struct value *record) {
}

void trace_function(const struct plan *plan, struct study *into) {
    pid_t child = process_fork();
    if (child == 0) {
        study = into;
        hosted_run(plan, &(struct listener){ignore, .method = method});
        _exit(0);
    }
    process_wait(child);
}
