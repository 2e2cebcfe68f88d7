#include "tools/session/files.h"

#include "tools/formats/formats.h"
#include "tools/output/output.h"

static void write_file(const char *path, enum output_kind kind, void (*write)(const struct comparison *, FILE *),
                       const struct comparison *comparison) {
    FILE *out = output_begin(path, kind);
    write(comparison, out);
    output_end(out, path);
}

bool wants_files(const struct plan *plan) {
    return plan_given(plan, SETTING_HTML) || plan_given(plan, SETTING_CSV);
}

void write_files(const struct plan *plan, const struct comparison *comparison) {
    if (plan_given(plan, SETTING_HTML))
        write_file(plan_text(plan, SETTING_HTML), OUTPUT_PAGE, write_page, comparison);
    if (plan_given(plan, SETTING_CSV))
        write_file(plan_text(plan, SETTING_CSV), OUTPUT_TABLE, write_csv, comparison);
}
