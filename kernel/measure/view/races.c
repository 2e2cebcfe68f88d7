/* Verdicts. A race is the `versus` records of one name and timer: a sentence for each rival, a table with a row for
 * each value and a column for each rival, and one chart. */
#include "kernel/measure/view/parts.h"

static const char *verdict_line(struct view *view, const char *label, const struct judgement *it, const char *old,
                                const char *new) {
    return view_text(view, "%s%s%s%s%s", label, label[0] ? ": " : "", judgement_verdict(it, old, new).text,
                     it->reason ? "; " : "", text_or(it->reason, ""));
}

static struct curve_dot cost_of(const struct contender *rival, double x, bool noisy) {
    return known(rival->cycles) ? (struct curve_dot){NULL, x, rival->cycles, rival->low, rival->high, noisy}
                                : (struct curve_dot){NULL, x, rival->ticks, UNKNOWN, UNKNOWN, noisy};
}

static void add_to_table(struct table_row *row, const struct judgement *it, const char *unit) {
    row->table->is_terse = true;
    row_put(row, (struct heading){unit, it->old.name}, figure_fitted(cost_of(&it->old, 0, false).y).text);
    row_put(row, (struct heading){unit, it->new.name}, figure_fitted(cost_of(&it->new, 0, false).y).text);
    row_put(row, (struct heading){"winner", .rank = 1, .holds_words = true}, it->winner);
    struct heading heading = {"speed", it->new.name};
    struct curve_dot speed = {NULL, 0, 1 / it->ratio, 1 / it->ratio_high, 1 / it->ratio_low};
    if (!known(speed.y) || text_equal(it->verdict, "differs")) {
        row_put(row, heading, it->verdict);
        return;
    }
    struct table_cell *cell = row_put_estimate(row, heading, speed);
    cell->text = view_text(row->table->view, "%sx", figure(speed.y, speed.y < 2 ? 3 : speed.y < 10 ? 2 : 1).text);
    cell->marks = text_equal(it->verdict, "undecided") ? "?" : text_equal(it->verdict, "same") ? "=" : "";
}

static void add_to_chart(struct view_section *section, struct sweep_place place, const struct judgement *it,
                         const char *unit) {
    bool undecided = text_equal(it->verdict, "undecided");
    struct curve_dot old = cost_of(&it->old, place.x, false), new = cost_of(&it->new, place.x, undecided);
    if (text_equal(it->verdict, "differs") || !known(larger(new.y, it->ratio)))
        return;
    if (!known(old.y + new.y)) {
        unit = "time, as a multiple of the first's";
        old = (struct curve_dot){NULL, place.x, 1, UNKNOWN, UNKNOWN};
        new = (struct curve_dot){NULL, place.x, it->ratio, it->ratio_low, it->ratio_high, undecided};
    }
    struct view_curve *curve = section_curve(section, unit, text_or(place.axis, ""));
    curve->x_in_bytes = text_equal(curve->x_title, "bytes");
    curve_add(curve, it->old.name, old);
    curve_add(curve, it->new.name, new);
}

/* Replaces that of an earlier value. True if the rival had none. */
static bool set_sentence(struct view_section *section, const char *rival, const char *text) {
    FOR_EACH_LINK (block, section->blocks) {
        if (block->note && block->note->key && text_equal(block->note->key, rival)) {
            block->note->text = text;
            return false;
        }
    }
    section_say(section, TONE_ANSWER, "", "%s", text);
    if (!section->view->arena.refused)
        section->blocks.last->note->key = view_text(section->view, "%s", rival);
    return true;
}

static void add_to_race(struct layout *layout, struct view_section *section, struct sweep_place place,
                        const char *label, struct judgement it) {
    struct view *view = layout->view;
    const char *unit = known(it.new.ticks) ? "ticks" : "cycles";
    bool is_first = section->blocks.count == 0, is_a_file;
    it.old.name = text_or(it.old.name, "old");
    it.new.name = text_or(it.new.name, "new");
    if (text_equal(it.old.name, it.new.name))
        it.new.name = view_text(view, "%s again", it.new.name);
    span_cut(&(struct span){it.new.name, strlen(it.new.name)}, ".", &is_a_file);
    section->gist = is_first && !layout->whole
                        ? verdict_line(view, place.axis ? label : "", &it, is_a_file ? "old" : it.old.name,
                                       is_a_file ? "new" : it.new.name)
                        : NULL;
    struct view_table *table = section_table(section, text_or(place.axis, ""));
    add_to_table(table_row_for(table, place.axis ? figure_exact(place.x).text : "", place.x), &it, unit);
    add_to_chart(section, place, &it, unit);
    if (is_first)
        section_say(section, TONE_ASIDE, "", "speed: how many times as fast as %s; = the same, ? undecided",
                    it.old.name);
    if (place.axis && it.reason) {
        bool is_status = list_holds("differs undecided", span_of(it.verdict));
        section_remark(section, is_status ? it.verdict : "note", view_text(view, "%s, %s", label, it.new.name),
                       it.reason, false);
        it.reason = NULL;
    }
    if (set_sentence(section, it.new.name, verdict_line(view, place.axis ? label : "", &it, it.old.name, it.new.name)))
        layout->title = is_first ? view_text(view, "%s against %s", it.old.name, it.new.name)
                                 : view_text(view, "%s, %s", text_or(layout->title, ""), it.new.name);
}

/* A suite has many races, so each gets one row. */
static void add_to_suite(struct view_section *section, const char *label, const struct judgement *it) {
    const char *unit = known(it->new.ticks) ? "ticks" : "cycles";
    struct table_row *row = table_row_add(section_table(section, "Per iteration"), label, 0);
    row_put(row, (struct heading){unit, "old"}, figure_fitted(cost_of(&it->old, 0, false).y).text);
    row_put(row, (struct heading){unit, "new"}, figure_fitted(cost_of(&it->new, 0, false).y).text);
    row_put(row, (struct heading){"", .rank = 1, .holds_words = true}, judgement_verdict(it, "old", "").text);
    if (it->reason)
        section_remark(section, text_equal(it->verdict, "undecided") ? it->verdict : "note", label, it->reason, false);
}

void layout_judgement(struct layout *layout, const struct run_terms *run, const struct judgement *judgement) {
    struct view *view = layout->view;
    const char *timer = run->has_several_timers ? view_text(view, " under %s", layout->timer) : "";
    const char *label =
        view_text(view, "%s%s", run_label(run, label_with(judgement->name, judgement->params).text).text, timer);
    struct sweep_place place = sweep_place_of(run, judgement->params);
    struct view_section *section;
    if (is_of_suite(judgement->name)) {
        section = section_for(view, PLACE_VERDICTS, "");
        add_to_suite(section, label, judgement);
    } else if (text_equal(judgement->type, "versus")) {
        const char *race = place.axis ? view_text(view, "%s by %s%s%s%s", run_label(run, judgement->name).text,
                                                  place.axis, place.numbers[0] ? ", " : "", place.numbers, timer)
                                      : label;
        section = section_for(view, PLACE_VERDICTS, race);
        add_to_race(layout, section, place, label, *judgement);
    } else {
        section = section_for(view, PLACE_VERDICTS, "");
        section_say(section, TONE_ANSWER, "", "%s", verdict_line(view, label, judgement, "", ""));
    }
    const char *name = judgement->new.name ? view_text(view, "%s, %s", label, judgement->new.name) : label;
    if (judgement->warning)
        section_remark(section, "warning", name, judgement->warning, false);
    if (judgement->note)
        section_remark(section, "note", name, judgement->note, false);
}
