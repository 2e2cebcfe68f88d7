/* From the figures of the experiments to the limit that they show. Pure arithmetic: it knows no CPU. */
#include "kernel/measure/base/maths.h"
#include "tools/explain/explain.h"

/* Shares of the time that are left after a change. Below the first the change has removed a limit, and below the
 * second a large cost. Within that second share, two times are also taken for those of the same loop. */
#define LIFTED 0.88
#define MUCH_LESS 0.75
/* Leaving out one of 20 instructions that share a port saves this much. */
#define LEAST_SAVING 0.04
/* Of a delay on the critical path, at least this much shows. Elsewhere a cycle of slack hides half of the shortest. */
#define DELAY_SHARE (2.0 / 3)
/* No difference between a loop and its copy makes the one so many times slower, but for mispredictions or misses. */
#define FAR_SLOWER 2.5

/* That of the plain copy, where there was nothing to change. */
static struct finding *tried(struct study *study, enum change change) {
    FOR_EACH_VARIANT (it, study)
        if (it->change == change)
            return &it->cycles;
    return &study->variants->cycles;
}

/* Whether `one` is less than that share of `other`. Both are in doubt if their bounds reach well past that line. */
static bool is_below(struct finding *one, double share, struct finding *other) {
    bool below = one->value < share * other->value;
    if (one != other && (below ? one->high * LIFTED > share * other->low : one->low < LIFTED * share * other->high))
        one->is_in_doubt = other->is_in_doubt = true;
    return below;
}

/* Each chain that takes the whole time alone, less the instructions whose delay is absorbed. */
static line_set critical_lines(struct study *study, struct finding *whole) {
    line_set critical = 0;
    FOR_EACH_VARIANT (chain, study) {
        if (chain->change != CHAIN_ALONE || !known(chain->cycles.value) || is_below(&chain->cycles, LIFTED, whole))
            continue;
        line_set delayed = 0, absorbed = 0;
        FOR_EACH_VARIANT (it, study) {
            line_set line = it->change == LONGER ? it->lines & chain->lines : 0;
            delayed |= line;
            if (line && is_below(&it->cycles, 1 + DELAY_SHARE * study->added_cycles / whole->value, whole))
                absorbed |= line;
        }
        critical |= delayed && delayed == absorbed ? 0 : chain->lines & ~absorbed;
    }
    return critical;
}

/* The kinds of instruction whose absence saves time, and not far less than that of any other. */
static struct explanation busy_ports(struct study *study, struct finding *whole) {
    struct explanation found = {"ports", "the marked instructions keep their execution units busy",
                                "Without those of the busiest kind", *whole};
    FOR_EACH_VARIANT (it, study)
        found.lifted = it->change == WITHOUT && it->cycles.value < found.lifted.value ? it->cycles : found.lifted;
    double share = 1 - larger(LEAST_SAVING, (1 - found.lifted.value / whole->value) / 4);
    FOR_EACH_VARIANT (it, study)
        if (it->change == WITHOUT && is_below(&it->cycles, share, whole))
            found.marked |= it->cycles.high < whole->low ? it->lines : 0;
    found.lifting = found.marked == ~(line_set)0 >> (LINES_LIMIT - study->line_count) ? NULL : found.lifting;
    return found.marked ? found : unknown_because("it has room for more instructions, yet no kind of them costs time");
}

static struct explanation limit_of_throughput(struct study *study, struct finding *whole) {
    bool has_room = is_below(tried(study, MORE_NOPS), 1 + MUCH_LESS / NOP_SPACING, whole);
    bool has_quick_nops = is_below(tried(study, ONLY_NOPS), LIFTED, whole);
    if (has_room && has_quick_nops) {
        struct explanation ports = busy_ports(study, whole);
        ports.also = ports.marked && tried(study, ONLY_NOPS)->low > MUCH_LESS * whole->high ? "front-end" : NULL;
        return ports;
    }
    if ((has_room || has_quick_nops) && busy_ports(study, whole).marked)
        return unknown_because("one experiment points to the front end and another to the ports");
    return (struct explanation){"front-end", "the core cannot take in its instructions any faster",
                                .marked = ~(line_set)0};
}

static struct explanation limit_in_core(struct study *study, struct finding *whole) {
    struct finding *cut = tried(study, CUT);
    struct explanation found = {"latency", "each pass waits for the marked chain of the last", "Without that chain",
                                *cut, critical_lines(study, whole)};
    if (!known(cut->value + tried(study, ONLY_NOPS)->value))
        return unknown_because("it does not run once its chains are cut or its instructions are left out");
    if (!found.marked && cut->high < LIFTED * whole->low)
        return unknown_because("cutting its chains saves time, yet none takes that long alone");
    if (!found.marked || !is_below(cut, LIFTED, whole)) {
        struct explanation other = limit_of_throughput(study, whole);
        other.also = found.marked ? "latency" : other.also;
        found.lifting = NULL;
        return other.marked || !found.marked ? other : found;
    }
    FOR_EACH_VARIANT (it, study) /* The shorter chains would stay. */
        if (it->change == CHAIN_ALONE && it->cycles.value < LIFTED * whole->value &&
            it->cycles.value > found.lifted.value)
            found.lifted = it->cycles;
    return found;
}

static struct explanation mispredictions(line_set jumps, struct finding lifted) {
    return (struct explanation){"branches", "the marked jumps are mispredicted", "With them predicted", lifted, jumps};
}

static struct explanation misses(line_set lines, struct finding lifted) {
    return (struct explanation){"memory", "the marked accesses miss the cache", "With its data at hand", lifted, lines};
}

bool has_time_outside(struct study *study) {
    return study->step_count > 0 && is_below(tried(study, AS_IT_IS), MUCH_LESS, &study->own);
}

/* 0 unless it is large and beyond doubt. */
static double saving(struct finding before, struct finding after) {
    return after.value < MUCH_LESS * before.value && after.high < before.low ? before.value - after.value : 0;
}

/* The copy has nothing to mispredict or to miss. The trace names the suspects, and short calls tell them apart. */
static struct explanation limit_outside(const struct study *study, struct finding copy) {
    struct finding own = study->own, small = study->small;
    double learning = saving(small, study->learnt), shrinking = saving(own, small);
    struct explanation branches = mispredictions(study->irregular, copy);
    struct explanation memory = misses(study->far_reaching, shrinking > 0 ? small : copy);
    if ((study->has_system_calls || study->has_subnormals) && learning == 0)
        return (struct explanation){
            "unknown", study->has_system_calls ? "it spends time in system calls" : "it works on subnormal numbers",
            "Without them", copy};
    if (study->irregular && study->far_reaching) {
        branches.also = shrinking > learning / 2 ? "memory" : NULL;
        memory.also = learning > shrinking / 2 ? "branches" : NULL;
        branches.lifted = (struct finding){own.value - learning, own.low - learning, own.high - learning};
        return learning == 0 ? unknown_because("no experiment tells its irregular jumps from its scattered data")
               : learning > shrinking ? branches
                                      : memory;
    }
    bool is_far = copy.high * FAR_SLOWER < own.low;
    if (study->irregular && (learning + shrinking > 0 || is_far))
        return branches;
    if (study->far_reaching && (shrinking > 0 || (is_far && study->scattered)))
        return memory;
    return unknown_because("a copy of its loop takes far less time, and neither mispredictions nor misses show why");
}

static struct explanation limit_of(struct study *study) {
    struct finding *whole = tried(study, AS_IT_IS), *cached = tried(study, CACHED);
    struct finding *never = tried(study, NEVER_JUMPING), *always = tried(study, ALWAYS_JUMPING);
    if (!known(whole->value + never->value + always->value + cached->value))
        return unknown_because("a copy of it does not run with its jumps or its addresses fixed");
    if (has_time_outside(study))
        return limit_outside(study, *whole);
    if (is_below(never, MUCH_LESS, whole) && is_below(always, MUCH_LESS, whole))
        return whole->value - larger(never->value, always->value) >
                       __builtin_popcountll((uint64_t)study->jumps) +
                           __builtin_popcountll((uint64_t)(study->jumps >> 64))
                   ? mispredictions(study->jumps, (struct finding){(never->value + always->value) / 2,
                                                                   smaller(never->low, always->low),
                                                                   larger(never->high, always->high)})
                   : unknown_because("fixing its jumps saves under a cycle for each, as moving them could too");
    if (is_below(cached, MUCH_LESS, whole))
        return misses(study->accesses, *cached);
    bool is_close = study->own.value > LIFTED * whole->value; /* A shared core would not do that by chance. */
    if (is_below(whole, MUCH_LESS, &study->own) || (!is_close && is_below(&study->own, MUCH_LESS, whole)))
        return unknown_because("a copy of it takes another time, so experiments on the copy show nothing");
    return limit_in_core(study, whole);
}

struct explanation find_limit(struct study *study) {
    study->own.is_in_doubt = false;
    FOR_EACH_VARIANT (it, study)
        it->cycles.is_in_doubt = false;
    struct explanation found = limit_of(study);
    return study->variants->cycles.is_in_doubt
               ? unknown_because("the experiments vary too much; try a quieter machine, or a larger --budget")
               : found;
}
