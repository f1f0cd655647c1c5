#include "cli/report/program.h"

#include <stdlib.h>

#include "analyzer/base/paths.h"
#include "analyzer/interpreter/files/project.h"
#include "analyzer/rules/call_site.h"
#include "analyzer/sym/print.h"
#include "cli/text/prose.h"

enum {
    MOST_LIVE_ROWS = 10,
    LONGEST_LINE = 56
};

static size_t line_of(Span span) {
    return span.source ? source_position(span.source, span.start).line : 0;
}

const char *line_text(Arena *arena, Span span) {
    return span.source ? str_format(arena, "%s:%zu", path_name(span.source->path), line_of(span))
                       : "";
}

typedef struct {
    const Source *source;
    size_t line, group; /* the group is the place of its function's first line to run */
    const char *function;
    const Step *largest;
    StepOverview highest;
    Wide bytes;
    size_t steps;
} CodeLine;

typedef VEC(CodeLine) CodeLines;

static CodeLine *line_for(const Figures *figures, CodeLines *lines, Span span) {
    size_t number = line_of(span);
    for (size_t i = lines->count; i-- > 0;) {
        if (lines->items[i].line == number && lines->items[i].source == span.source) {
            return &lines->items[i];
        }
    }
    CodeLine line = {span.source, number, lines->count,
                     .function = function_at(figures->analysis->program, span)};
    for (size_t i = 0; i < lines->count; i++) {
        const CodeLine *earlier = &lines->items[i];
        if (earlier->source == line.source && str_equal(earlier->function ? earlier->function : "",
                                                        line.function ? line.function : "")) {
            line.group = earlier->group;
        }
    }
    VEC_PUSH(figures->arena, *lines, line);
    return &lines->items[lines->count - 1];
}

static int compare_places(const void *left, const void *right) {
    const CodeLine *a = left;
    const CodeLine *b = right;
    if (a->group != b->group) {
        return a->group < b->group ? -1 : 1;
    }
    return (a->line > b->line) - (a->line < b->line);
}

static CodeLines lines_of(const Figures *figures) {
    const Overview *overview = figures->overview;
    CodeLines lines = {0};
    for (size_t i = 0; i < overview->all.count; i++) {
        const StepOverview *shown = &overview->all.items[i];
        const Step *step = shown->step;
        if (step->effect == EFFECT_INPUT || !step->site.span.source ||
            !(step->has_data || step->id == overview->peak_step->id)) {
            continue;
        }
        CodeLine *line = line_for(figures, &lines, step->site.span);
        Wide bytes = sym_value(step->bytes);
        if (!line->largest || bytes > line->bytes) {
            line->largest = step;
            line->bytes = bytes;
        }
        if (!line->highest.step || shown->live_bytes > line->highest.live_bytes) {
            line->highest = *shown;
        }
        line->steps++;
    }
    if (lines.count > 1) {
        qsort(lines.items, lines.count, sizeof(CodeLine), compare_places);
    }
    return lines;
}

TextTable lines_grid(const Figures *figures) {
    static const Column COLUMNS[] = {{"line", COLUMN_NUMBER},
                                     {"code", COLUMN_CODE},
                                     {"steps", COLUMN_NUMBER},
                                     {"largest", COLUMN_CODE},
                                     {"bytes", COLUMN_NUMBER},
                                     {"live", COLUMN_NUMBER},
                                     {0}};
    Arena *arena = figures->arena;
    TextTable grid = {.columns = COLUMNS,
                      .note =
                          "Each line has its largest tensor, and the most that is live. `--detail` "
                          "lists the steps."};
    CodeLines lines = lines_of(figures);
    for (size_t i = 0; i < lines.count; i++) {
        const CodeLine *line = &lines.items[i];
        Span code = source_line(line->source, line->line);
        const Shape *shape = &line->largest->tensor.shape;
        Row row = {{str_format(arena, "%zu", line->line),
                    on_one_line(arena, code.source->text + code.start, code.end - code.start,
                                LONGEST_LINE),
                    str_from_count(arena, line->steps), shape_text(arena, shape),
                    line->bytes > 0 ? str_from_bytes(arena, line->bytes) : "-",
                    str_from_bytes(arena, line->highest.live_bytes)},
                   NULL};
        if (i == 0 || line->group != line[-1].group) {
            const char *file = path_name(line->source->path);
            row.heading =
                line->function ? str_format(arena, "%s (%s)", line->function, file) : file;
        }
        VEC_PUSH(arena, grid.rows, row);
    }
    return grid;
}

StepOverviews highest_steps(const Figures *figures, size_t most) {
    CodeLines lines = lines_of(figures);
    StepOverviews steps = {0};
    for (size_t i = 0; i < lines.count; i++) {
        size_t higher = 0;
        for (size_t k = 0; k < lines.count; k++) {
            Wide difference = lines.items[k].highest.live_bytes - lines.items[i].highest.live_bytes;
            higher += difference > 0 || (difference == 0 && k < i);
        }
        if (higher < most) {
            VEC_PUSH(figures->arena, steps, lines.items[i].highest);
        }
    }
    return steps;
}

static const char *holder_text(Arena *arena, const Peak *peak, const PeakTensor *tensor) {
    if (tensor->made->id == peak->step->id && !tensor->made->is_stand_in) {
        return "(the new tensor)";
    }
    if (!tensor->variable) {
        return "(a temporary)";
    }
    return tensor->function ? str_format(arena, "%s in %s", tensor->variable, tensor->function)
                            : tensor->variable;
}

static void add_total(Arena *arena, TextTable *grid, const char *what, Wide bytes) {
    if (bytes > 0) {
        VEC_PUSH(arena, grid->rows, (Row){.cells = {what, "", "", str_from_bytes(arena, bytes)}});
    }
}

static const PeakTensor *best_to_drop(const Peak *peak) {
    for (size_t i = 0; i < peak->tensors.count; i++) {
        if (peak->tensors.items[i].unused_after && peak->tensors.items[i].bytes > 0) {
            return &peak->tensors.items[i];
        }
    }
    return NULL;
}

/* What the step reads and what it makes are plain from its own row. */
static bool holds_more(const Peak *peak) {
    return peak && (peak->tensors.count > 2 || peak->weight_bytes > 0 ||
                    peak->workspace_bytes > 0 || best_to_drop(peak));
}

TextTable live_grid(const Figures *figures) {
    static const Column COLUMNS[] = {{"live at the peak", COLUMN_TEXT},
                                     {"made at", COLUMN_TEXT},
                                     {"shape", COLUMN_CODE},
                                     {"bytes", COLUMN_NUMBER},
                                     {0}};
    Arena *arena = figures->arena;
    const Peak *peak = figures->peak;
    TextTable grid = {.columns = COLUMNS};
    if (!holds_more(peak)) {
        return grid;
    }
    size_t shown = peak->tensors.count > MOST_LIVE_ROWS ? MOST_LIVE_ROWS - 1 : peak->tensors.count;
    Wide rest = 0;
    for (size_t i = 0; i < peak->tensors.count; i++) {
        const PeakTensor *tensor = &peak->tensors.items[i];
        if (i >= shown) {
            rest += tensor->bytes;
            continue;
        }
        Row row = {.cells = {holder_text(arena, peak, tensor), "earlier turns", "",
                             str_from_bytes(arena, tensor->bytes)}};
        if (!tensor->made->is_stand_in) {
            row.cells[1] = line_text(arena, tensor->made->site.span);
            row.cells[2] = shape_text(arena, &tensor->made->tensor.shape);
        }
        VEC_PUSH(arena, grid.rows, row);
    }
    const Spec *spec = figures->analysis->spec;
    add_total(arena, &grid, str_format(arena, "(%zu smaller tensors)", peak->tensors.count - shown),
              rest);
    add_total(arena, &grid, "(the step's workspace)", peak->workspace_bytes);
    add_total(arena, &grid, "(weights)", peak->weight_bytes);
    add_total(arena, &grid, spec->tensors.count > 0 ? "(the inputs)" : "(the input)",
              peak->input_bytes);
    add_total(arena, &grid, "(overhead)", spec->overhead);
    return grid;
}

static const char *bytes_or_dash(Arena *arena, Wide bytes) {
    return bytes > 0 ? str_from_bytes(arena, bytes) : "-";
}

TextTable modules_grid(const Figures *figures) {
    static const Column COLUMNS[] = {{"module", COLUMN_CODE},
                                     {"weights", COLUMN_NUMBER},
                                     {"its tensors at the peak", COLUMN_NUMBER},
                                     {"peak while it runs", COLUMN_NUMBER},
                                     {0}};
    Arena *arena = figures->arena;
    TextTable grid = {.columns = COLUMNS};
    for (size_t i = 0;
         figures->peak && figures->peak->weight_bytes > 0 && i < figures->peak->modules.count;
         i++) {
        const PeakModule *module = &figures->peak->modules.items[i];
        VEC_PUSH(arena, grid.rows,
                 (Row){.cells = {module->path, bytes_or_dash(arena, module->weights),
                                 bytes_or_dash(arena, module->activations),
                                 bytes_or_dash(arena, module->highest)}});
    }
    return grid;
}

static const char *drop_text(Arena *arena, const Peak *peak, const PeakTensor *tensor) {
    const char *name = tensor->variable;
    const char *action = str_format(arena, "`del %s`, or a new value for it,", name);
    Span last = tensor->unused_after->site.span;
    Span now = peak->step->site.span;
    if (name[0] == '.') {
        action = str_format(arena, "setting `%s` to None", name);
    } else if (tensor->is_in_container) {
        action = str_format(arena, "taking the tensor out of `%s`", name);
    } else if (last.source == now.source && line_of(last) == line_of(now)) {
        action = str_format(arena, "splitting the line, with `del %s`", name);
    }
    return str_format(arena, "%s after its last use, at %s, frees %s of the peak", action,
                      line_text(arena, last), str_from_bytes(arena, tensor->bytes));
}

void add_peak_facts(const Figures *figures, Facts *facts) {
    Arena *arena = figures->arena;
    const Peak *peak = figures->peak;
    if (!holds_more(peak)) {
        return;
    }
    VEC_PUSH(arena, *facts,
             (Fact){"reached",
                    str_format(arena, "by `%s` at %s%s%s", peak->step->op,
                               line_text(arena, peak->step->site.span), peak->module ? ", in " : "",
                               peak->module ? peak->module : "")});
    const PeakTensor *unused = best_to_drop(peak);
    if (unused) {
        VEC_PUSH(arena, *facts, (Fact){"to lower it", drop_text(arena, peak, unused)});
    }
    VEC_PUSH(
        arena, *facts,
        (Fact){"left out",
               "operators' own workspace and the allocator's overhead, which `overhead:` can add"});
}
