/* The bar charts. They are boxes and not SVG, so that their labels stay legible at any width. */
#include "cli/report/html/html.h"
#include "cli/report/program.h"

enum {
    MOST_LINE_BARS = 20
};

void add_key(Text *text, const char *swatch, const char *label) {
    text_add_format(text, "<span><i class=\"%s\"></i>%s</span>", swatch, label);
}

static double percent(Wide part, Wide whole) {
    return 100 * (double)part / (double)wide_max(whole, 1);
}

static void add_bar(Text *text, const char *paint, Wide part, Wide whole) {
    if (part > 0) {
        text_add_format(text, "<i class=\"%s\" style=\"width:%.2f%%\"></i>", paint,
                        percent(part, whole));
    }
}

static void add_budget_line(Text *text, Wide budget, Wide whole) {
    text_add_format(text, "<u style=\"left:%.2f%%\"></u>", percent(budget, whole));
}

void add_meter(Text *text, const Digest *digest) {
    Wide whole = wide_max(digest->worst_bytes, digest->budget);
    text_add(text, "<div class=\"meter\">");
    add_bar(text, "shown", digest->peak_bytes, whole);
    add_bar(text, "worst", digest->worst_bytes - digest->peak_bytes, whole);
    add_budget_line(text, digest->budget, whole);
    text_add(text, "</div>");
}

void add_live_bytes_chart(Text *text, const Figures *figures) {
    const Overview *overview = figures->overview;
    Wide budget = figures->digest.budget;
    if (overview->steps.count == 0) {
        return;
    }
    /* A budget far above the peak would flatten the bars. */
    bool shows_budget = budget / 3 <= overview->peak_bytes;
    Wide whole = wide_max(overview->peak_bytes, shows_budget ? budget : 0);
    text_add_format(text, "<figure><h3>Live bytes, %s</h3><div class=\"bars\">\n",
                    figures->is_brief ? "at the highest lines" : "step by step");
    StepOverviews steps =
        figures->is_brief ? highest_steps(figures, MOST_LINE_BARS) : figures->steps;
    for (size_t i = 0; i < steps.count; i++) {
        const StepOverview *shown = &steps.items[i];
        const char *place = figures->is_brief ? line_text(text->arena, shown->step->site.span)
                                              : str_format(text->arena, "%d", shown->step->number);
        Wide fresh = shown->step->effect == EFFECT_COPY ? sym_value(shown->step->bytes) : 0;
        text_add_format(text, "<code>%s %s</code><div class=\"bar\">",
                        escape_xml(text->arena, place),
                        escape_xml(text->arena, step_text(figures, shown->step)));
        add_bar(text, "input", overview->input_bytes, whole);
        add_bar(text, "held", shown->live_bytes - overview->input_bytes - fresh, whole);
        add_bar(text, "new", fresh, whole);
        if (shows_budget) {
            add_budget_line(text, budget, whole);
        }
        text_add_format(text, "</div><span>%s</span>\n",
                        str_from_bytes(text->arena, shown->live_bytes));
    }
    text_add(text, "</div><figcaption class=\"keys\">");
    add_key(text, "input", "input");
    add_key(text, "held", "an earlier copy");
    add_key(text, "new", "newly allocated");
    if (shows_budget) {
        add_key(text, "budget", "budget");
    }
    text_add(text, "</figcaption></figure>\n");
}
