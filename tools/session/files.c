#include "tools/session/files.h"

#include "tools/formats/formats.h"
#include "tools/output/output.h"

static const struct format {
    enum setting_id setting;
    enum output_kind kind;
    void (*write)(const struct comparison *comparison, FILE *out);
} formats[] = {{SETTING_HTML, OUTPUT_PAGE, write_page}, {SETTING_CSV, OUTPUT_TABLE, write_csv}};

struct drawing {
    const struct format *format;
    const struct comparison *comparison;
};

static void draw(const void *ctx, FILE *out) {
    const struct drawing *drawing = ctx;
    drawing->format->write(drawing->comparison, out);
}

bool wants_files(const struct plan *plan) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (plan_given(plan, formats[i].setting))
            return true;
    return false;
}

void write_files(const struct plan *plan, const struct comparison *comparison) {
    for (const struct format *format = formats; format < formats + COUNT_OF(formats); format++)
        if (plan_given(plan, format->setting))
            output_write(plan_text(plan, format->setting), format->kind, draw, &(struct drawing){format, comparison});
}
