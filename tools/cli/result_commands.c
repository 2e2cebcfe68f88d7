/* The commands that start from records: show and compare. */
#include <stdlib.h>

#include "tools/cli/commands.h"
#include "tools/formats/formats.h"
#include "tools/output/output.h"
#include "tools/results/gate.h"
#include "tools/session/files.h"

/* As they were written, so that nothing is lost that this release does not understand. */
static void write_records(const char *path, const struct recorded_run *run, const struct recorded_run *end) {
    FILE *out = output_begin(path, OUTPUT_RECORDS);
    for (; run < end; run++)
        for (size_t i = 0; i < run->count; i++)
            (void)fprintf(out, "%s\n", run->records[i]->json);
    output_end(out, path);
}

enum exit_status command_show(const struct invocation *invocation) {
    static struct runs runs;
    static struct comparison comparison;
    const struct plan *plan = invocation->plan;
    const char *path = invocation->operands[0];
    prepare_outputs(plan, &path, 1);
    if (!runs_load(&runs, path))
        die(EXIT_BAD_INPUT, "%s", runs.refusal.text);
    const struct recorded_run *first = runs.runs, *end = runs.runs + runs.count;
    if (plan_given(plan, SETTING_BOOT)) {
        if (plan_number(plan, SETTING_BOOT) > (double)runs.count)
            die(EXIT_BAD_INPUT, "there is no boot %s: %s holds %zu", plan_text(plan, SETTING_BOOT), path, runs.count);
        end = runs.runs + (size_t)plan_number(plan, SETTING_BOOT);
        first = end - 1;
    }
    if (wants_files(plan)) {
        for (const struct recorded_run *run = first; run < end; run++)
            comparison_add_side(&comparison, path, run);
        comparison_match(&comparison);
        write_files(plan, &comparison);
    }
    if (plan_given(plan, SETTING_OUTPUT))
        write_records(plan_text(plan, SETTING_OUTPUT), first, end);
    for (const struct recorded_run *run = first; run < end; run++) {
        if (end - first > 1)
            printf("%s=== Boot %td of %zu ===\n", run > first ? "\n" : "", run - runs.runs + 1, runs.count);
        struct renderer *renderer = allocate(1, sizeof *renderer);
        renderer_init(renderer, file_sink(stdout), render_wishes(plan));
        for (size_t i = 0; i < run->count; i++)
            if (run->records[i]->result)
                render_result(renderer, run->records[i]->result);
            else
                render_record(renderer, run->records[i]->value);
        render_finish(renderer);
        free(renderer);
    }
    if ((plan_given(plan, SETTING_BOOT) ? first->problems : runs.problems) == 0)
        return EXIT_DONE;
    warn("%s is incomplete, as noted above%s", path, end - first > 1 ? "; --boot N shows one boot alone" : "");
    return EXIT_FELL_SHORT;
}

/* The last run that reached its end. A gate takes the very last, or an earlier boot would pass for one that broke. */
static size_t pick_run(struct runs *runs, bool for_gate) {
    for (size_t i = runs->count; !for_gate && i-- > 0;)
        if (runs->runs[i].end)
            return i;
    runs->runs[runs->count - 1].problems += runs->problems_since_end;
    return runs->count - 1;
}

enum exit_status command_compare(const struct invocation *invocation) {
    static struct comparison comparison;
    static struct runs files[SIDE_LIMIT];
    const struct plan *plan = invocation->plan;
    bool fell_short = false;
    if (invocation->operand_count > SIDE_LIMIT)
        die(EXIT_BAD_INPUT, "at most %d files fit side by side", SIDE_LIMIT);
    prepare_outputs(plan, invocation->operands, invocation->operand_count);
    for (size_t i = 0; i < invocation->operand_count; i++) {
        if (!runs_load(&files[i], invocation->operands[i]))
            die(EXIT_BAD_INPUT, "%s", files[i].refusal.text);
        size_t picked = pick_run(&files[i], plan_given(plan, SETTING_FAIL_ABOVE));
        comparison_add_side(&comparison, invocation->operands[i], &files[i].runs[picked]);
        if (files[i].count > 1)
            comparison_warn(&comparison,
                            "%c is boot %zu of the %zu in its file; 'show --boot N -o FILE' takes another.",
                            side_letter(i), picked + 1, files[i].count);
        fell_short |= files[i].runs[picked].problems > 0;
    }
    comparison_match(&comparison);
    write_files(plan, &comparison);
    struct sink sink = file_sink(stdout);
    write_comparison_text(&comparison, plan_flag(plan, SETTING_VERBOSE), &sink);
    if (plan_given(plan, SETTING_FAIL_ABOVE) && !passes_gate(&comparison, plan_number(plan, SETTING_FAIL_ABOVE), &sink))
        fell_short = true;
    return fell_short ? EXIT_FELL_SHORT : EXIT_DONE;
}
