/* The report for a terminal. */
#include <string.h>

#include "cli/report/formats.h"
#include "cli/report/program.h"
#include "cli/report/tiles.h"
#include "cli/text/escape.h"
#include "cli/text/style.h"

enum {
    STRIP_CELLS = 64,
    LABEL_WIDTH = 13,
    WIDEST_COLUMN = 72 /* a wider cell pushes its own row out, and no other */
};

typedef struct {
    Text *text;
    bool colour;
    size_t pending; /* spaces owed, so that no line ends in them */
} Screen;

static void put(Screen *screen, Style style, const char *string) {
    if (*string) {
        text_add_format(screen->text, "%*s", (int)screen->pending, "");
        screen->pending = 0;
        add_styled(screen->text, screen->colour, style, string);
    }
}

static void end_line(Screen *screen) {
    text_add(screen->text, "\n");
    screen->pending = 0;
}

static void put_cell(Screen *screen, Style style, const char *cell, size_t width, bool right) {
    size_t used = terminal_width(cell);
    size_t slack = used < width ? width - used : 0;
    screen->pending += 2 + (right ? slack : 0);
    put(screen, style, cell);
    screen->pending += right ? 0 : slack;
}

static Style style_of_cell(const char *cell) {
    if (str_equal(cell, "copy")) {
        return STYLE_YELLOW;
    }
    return str_equal(cell, "raises") ? STYLE_RED : STYLE_PLAIN;
}

static void put_row(Screen *screen, const Column *columns, const size_t *widths, const Row *row,
                    bool is_title) {
    if (row->heading) {
        put_cell(screen, STYLE_CYAN, row->heading, 0, false);
        end_line(screen);
    }
    const char *below = "";
    size_t indent = 0;
    for (size_t i = 0, left = 0; columns[i].title; i++) {
        if (columns[i].kind == COLUMN_BELOW) {
            below = row->cells[i];
            indent = left - widths[i - 1];
        } else {
            put_cell(screen, is_title ? STYLE_BOLD : style_of_cell(row->cells[i]), row->cells[i],
                     widths[i], columns[i].kind == COLUMN_NUMBER);
            left += 2 + widths[i];
        }
    }
    end_line(screen);
    if (*below && !is_title) {
        screen->pending = indent;
        put(screen, STYLE_DIM, below);
        end_line(screen);
    }
}

static void put_grid(Screen *screen, TextTable grid) {
    if (grid.rows.count == 0) {
        return;
    }
    Row titles = {0};
    size_t widths[MAX_COLUMNS] = {0};
    for (size_t i = 0; grid.columns[i].title; i++) {
        titles.cells[i] = grid.columns[i].title;
        widths[i] = strlen(titles.cells[i]);
        for (size_t row = 0; row < grid.rows.count; row++) {
            size_t width = terminal_width(grid.rows.items[row].cells[i]);
            widths[i] = width > widths[i] && width <= WIDEST_COLUMN ? width : widths[i];
        }
    }
    end_line(screen);
    put_row(screen, grid.columns, widths, &titles, true);
    for (size_t row = 0; row < grid.rows.count; row++) {
        put_row(screen, grid.columns, widths, &grid.rows.items[row], false);
    }
    if (grid.note) {
        put_cell(screen, STYLE_DIM, grid.note, 0, false);
        end_line(screen);
    }
}

static void put_fact(Screen *screen, const char *label, Style style, const char *value) {
    put_cell(screen, STYLE_BOLD, label, LABEL_WIDTH, false);
    put_cell(screen, style, value, 0, false);
    end_line(screen);
}

static char strip_mark(ReadBucket bucket) {
    if (bucket.unread > 0) {
        return bucket.most > 0 ? ':' : '.';
    }
    return (char)(bucket.most > 9 ? '+' : '0' + bucket.most);
}

static Style strip_style(ReadBucket bucket) {
    if (bucket.unread > 0) {
        return STYLE_RED;
    }
    return bucket.most > 1 ? STYLE_CYAN : STYLE_GREEN;
}

static void put_strip(Screen *screen, const char *name, const AxisProfile *profile,
                      const char *caption) {
    put_cell(screen, STYLE_BOLD, name, LABEL_WIDTH, false);
    screen->pending += 2;
    if (profile->known) {
        put(screen, STYLE_DIM, "|");
        for (size_t i = 0; i < profile->buckets.count; i++) {
            ReadBucket bucket = profile->buckets.items[i];
            put(screen, strip_style(bucket), (char[]){strip_mark(bucket), '\0'});
        }
        put(screen, STYLE_DIM,
            str_format(screen->text->arena, "| %s",
                       str_from_count(screen->text->arena, profile->length)));
        end_line(screen);
        screen->pending = LABEL_WIDTH + 4;
    }
    put(screen, STYLE_PLAIN, caption);
    end_line(screen);
}

static bool put_tile_strips(Screen *screen, const Figures *figures) {
    const TiledAxis *axes = tiled_axes_of(figures);
    int rank = axes ? figures->overview->steps.items[0].step->tensor.shape.rank : 0;
    bool any = false;
    for (int axis = 0; axis < rank; axis++) {
        if (!axes[axis].is_cut) {
            continue;
        }
        if (!any) {
            end_line(screen);
            put_fact(screen, "tiles along", STYLE_DIM,
                     "(1-9 the most tiles, + more, : some in none, . in none)");
        }
        any = true;
        AxisProfile profile = {.known = true,
                               .length = axes[axis].length,
                               .buckets =
                                   tiled_axis_buckets(figures->arena, &axes[axis], STRIP_CELLS)};
        put_strip(screen, axis_name(figures, axis), &profile,
                  tiled_axis_text(figures->arena, &axes[axis]));
    }
    return any;
}

static void put_strips(Screen *screen, const Figures *figures) {
    if (put_tile_strips(screen, figures)) {
        return;
    }
    const AxisProfile *profiles = profiles_of(figures, STRIP_CELLS);
    bool any = false;
    for (int axis = 0; profiles && axis < figures->overview->steps.items[0].step->tensor.shape.rank;
         axis++) {
        if (!profiles[axis].windowed) {
            continue;
        }
        if (!any) {
            end_line(screen);
            put_fact(screen, "reads along", STYLE_DIM,
                     "(1-9 the most reads, + more, : some unread, . unread)");
        }
        any = true;
        put_strip(screen, axis_name(figures, axis), &profiles[axis],
                  profile_text(figures->arena, &profiles[axis]));
    }
}

static void put_findings(Screen *screen, const Figures *figures) {
    Findings findings = figures->findings;
    for (size_t i = 0; i < findings.count; i++) {
        const Finding *finding = &findings.items[i];
        if (i == 0) {
            end_line(screen);
        }
        screen->pending = 2;
        put(screen, severity_style(finding->severity),
            str_format(figures->arena, "%s[%s]", severity_name(finding->severity),
                       rule_get(finding->rule)->name));
        put(screen, STYLE_PLAIN,
            str_format(figures->arena, " step %d: %s", finding->step,
                       finding_headline(figures->layout, finding)));
        end_line(screen);
    }
}

static void put_heading(Screen *screen, const Figures *figures) {
    static const Style STYLES[] = {STYLE_GREEN, STYLE_YELLOW, STYLE_RED, STYLE_RED};
    const Digest *digest = &figures->digest;
    const char *sizes = sizes_text(figures, figures->overview->sizes);
    put(screen, STYLE_BOLD, digest->name);
    put(screen, STYLE_PLAIN, str_format(figures->arena, " (%s): ", digest->file));
    put(screen, STYLES[digest->standing], standing_text(digest->standing));
    put(screen, STYLE_PLAIN,
        str_format(figures->arena, ", %s", tally_text(figures->arena, digest->findings)));
    end_line(screen);
    if (figures->analysis->spec->description) {
        /* With a mark before it, as a CI log obeys a line that starts with `::`. */
        put_cell(screen, STYLE_DIM, str_format(figures->arena, "# %s", description_text(figures)),
                 0, false);
        end_line(screen);
    }
    if (sizes) {
        put_cell(screen, STYLE_PLAIN, str_format(figures->arena, "at %s", sizes), 0, false);
        end_line(screen);
    }
}

static void add_layout(Text *text, const Report *report, const Figures *figures) {
    Screen screen = {.text = text, .colour = report->options.colour};
    if (report->layouts > 0) {
        end_line(&screen);
    }
    put_heading(&screen, figures);
    put_grid(&screen, steps_grid(figures));
    put_grid(&screen, formulas_grid(figures));
    end_line(&screen);
    Facts facts = facts_of(figures);
    for (size_t i = 0; i < facts.count; i++) {
        put_fact(&screen, facts.items[i].label, STYLE_PLAIN, facts.items[i].value);
    }
    put_grid(&screen, live_grid(figures));
    put_grid(&screen, modules_grid(figures));
    put_grid(&screen, peaks_grid(figures));
    put_strips(&screen, figures);
    put_findings(&screen, figures);
}

static void add_end(Text *text, const Report *report) {
    const char *removed = report_removed(report);
    if (report->layouts > 1) {
        text_add_format(text, "\n%s.\n", report_verdict(report));
    }
    if (removed) {
        text_add_format(text, "Only in the old report: %s\n",
                        escape_terminal(text->arena, removed));
    }
}

const ReportWriter TEXT_REPORT = {false, add_layout, add_end};
