#include "tools/code/assemble.h"

#include "tools/code/build.h"
#include "tools/compile/assembler.h"
#include "tools/compile/snippet_file.h"
#include "tools/suite/pack.h"

void assemble_plan(struct plan *plan) {
    for (enum setting_id from = 0; from < SETTING_COUNT; from++) {
        enum setting_id to = settings[from].carrier;
        char flag[32];
        text_format(flag, sizeof flag, "--%s", settings[from].name);
        if (!to || !plan_given(plan, from))
            continue;
        if (plan->values[to].source == SOURCE_ARGUMENTS)
            die(EXIT_BAD_INPUT, "give either %s or --%s, not both", flag, settings[to].name);
        if (from == SETTING_C)
            build_plan_code(plan, (const char *const[]){plan_text(plan, from)}, 1);
        else if (from == SETTING_SUITE)
            suite_pack(plan, (const char *const[]){plan_text(plan, from)}, 1);
        else if (from == SETTING_SNIPPETS)
            assemble_snippet_file(plan);
        else
            assemble_into(plan, to, flag, plan_text(plan, from), false);
    }
}
