#include "tools/session/files.h"

#include "tools/formats/formats.h"
#include "tools/output/output.h"

static const struct format {
    enum setting_id setting;
    enum output_kind kind;
    void (*write)(const struct comparison *comparison, FILE *out);
} formats[] = {{SETTING_HTML, OUTPUT_PAGE, write_page},
               {SETTING_CSV, OUTPUT_TABLE, write_csv},
               {SETTING_MARKDOWN, OUTPUT_COMMENT, write_markdown},
               {SETTING_BENCHMARK_JSON, OUTPUT_BENCHMARKS, write_benchmark_json}};

bool wants_files(const struct plan *plan) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (plan_given(plan, formats[i].setting))
            return true;
    return false;
}

void write_files(const struct plan *plan, struct comparison *comparison) {
    comparison->fail_above = plan_number(plan, SETTING_FAIL_ABOVE);
    for (const struct format *format = formats; format < formats + COUNT_OF(formats); format++) {
        if (!plan_given(plan, format->setting))
            continue;
        FILE *out = output_begin(plan_text(plan, format->setting), format->kind);
        format->write(comparison, out);
        output_end(out, plan_text(plan, format->setting));
    }
}
