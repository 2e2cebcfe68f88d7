/* The `nano` command: nanoBench's flags in, a plan through the one harness, nanoBench's lines out. */
#include <stdlib.h>

#include "tools/cli/commands.h"
#include "tools/cli/target.h"
#include "tools/compile/toolchain.h"
#include "tools/nano/output.h"

#define DEFAULT_UNROLL "1000"

static void set(struct plan *plan, enum setting_id id, const char *value, const char *what) {
    struct reason why;
    if (!plan_set(plan, id, span_of(value), SOURCE_ARGUMENTS, &why))
        die(EXIT_BAD_INPUT, "%s: %s", what, why.text);
}

static void choose_rings(struct plan *plan, const struct nano_request *request) {
    bool user = !request->usr || text_equal(request->usr, "1"), kernel = request->os && text_equal(request->os, "1");
    if (!user && !kernel)
        die(EXIT_BAD_INPUT, "-usr 0 without -os 1 would count nothing");
    if (plan_is(plan, SETTING_ON, "host") || plan_is(plan, SETTING_ON, "qemu-linux"))
        set(plan, SETTING_RINGS, !kernel ? "user" : user ? "all" : "kernel", "-usr");
    else if (!kernel && (request->usr || request->os))
        die(EXIT_BAD_INPUT, "%s cannot be honoured with --on %s: in the image the code runs, and is counted, in ring 0",
            request->os ? "-os 0" : "-usr without -os 1", plan_text(plan, SETTING_ON));
}

/* The largest files are mostly special events, so those give way. */
static void keep_within_limit(struct nano_event *events, size_t count) {
    for (size_t i = count; i-- > 0 && count > PMU_EVENTS_LIMIT;) {
        if (events[i].special) {
            events[i].obstacle = "a run counts 512 events at the most; put these in a file of their own";
            count--;
        }
    }
    if (count > PMU_EVENTS_LIMIT)
        die(EXIT_BAD_INPUT, "-config: there are more than %d events", PMU_EVENTS_LIMIT);
}

/* Names stay here, and only what can be counted travels. Cycles always do: they show whether there is a PMU. */
static void choose_events(struct plan *plan, const struct nano_output *output) {
    size_t capacity = sizeof NANO_FIXED_EVENTS + output->event_count * PMU_EVENT_LIMIT_BYTES;
    char *list = allocate(capacity, 1), *end = list;
    end = stpcpy(end, output->request->fixed_counters ? NANO_FIXED_EVENTS : "cycles");
    for (const struct nano_event *event = output->events; event < output->events + output->event_count; event++) {
        if (event->obstacle)
            continue;
        *end++ = ',';
        end = mempcpy(end, event->spec.start, event->spec.length);
    }
    set(plan, SETTING_EVENTS, list, "-config");
    free(list);
}

enum exit_status command_nano(const struct invocation *invocation) {
    static struct nano_event events[NANO_EVENTS_LIMIT];
    static struct nano_request request;
    static struct nano_output output;
    static struct live live;
    struct plan *plan = invocation->plan;
    struct reason why;
    nano_read_flags(invocation->operands, invocation->operand_count, plan, &request);
    request.inputs[SETTING_EVENTS] = request.config;
    prepare_outputs(plan, request.inputs, COUNT_OF(request.inputs));
    if (!plan_given(plan, SETTING_ASM_HEX))
        die(EXIT_BAD_INPUT, "there is no code to measure; give it with -asm or -code");
    if (!plan_given(plan, SETTING_UNROLL))
        set(plan, SETTING_UNROLL, DEFAULT_UNROLL, "-unroll_count");
    if (!request.config)
        request.fixed_counters = "";
    output = (struct nano_output){plan, &request, events};
    if (request.config && !nano_read_events(span_of(read_source(request.config)), events, &output.event_count, &why))
        die(EXIT_BAD_INPUT, "%s: %s", request.config, why.text);
    if (request.config && output.event_count == 0 && !request.fixed_counters)
        die(EXIT_BAD_INPUT, "%s names no events", request.config);
    choose_rings(plan, &request);
    keep_within_limit(events, output.event_count);
    choose_events(plan, &output);
    complete_plan(plan, NULL, 0);

    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        output.given[id] = plan_given(plan, id);
    live_begin(&live, plan);
    live.consume = nano_consume;
    live.ctx = &output;
    enum exit_status status = target_run(plan, invocation->after_dashes, &live);
    return output.refused ? EXIT_BAD_INPUT : status;
}
