#include "cli/report/grid.h"

#include <string.h>

#include "analyzer/interpreter/files/project.h"
#include "analyzer/rules/call_site.h"
#include "analyzer/sym/print.h"
#include "cli/report/program.h"

static const Column STEP_COLUMNS[] = {
    {"#", COLUMN_NUMBER},     {"step", COLUMN_CODE},    {"shape", COLUMN_CODE},
    {"axes", COLUMN_BELOW},   {"strides", COLUMN_CODE}, {"effect", COLUMN_TEXT},
    {"bytes", COLUMN_NUMBER}, {"live", COLUMN_NUMBER},  {0}};

static const Column FORMULA_COLUMNS[] = {
    {"#", COLUMN_NUMBER}, {"of", COLUMN_TEXT}, {"formula", COLUMN_CODE}, {0}};

static const Column PEAK_COLUMNS[] = {{"", COLUMN_TEXT},
                                      {"eager PyTorch", COLUMN_NUMBER},
                                      {"generated gather", COLUMN_NUMBER},
                                      {"batches of one", COLUMN_NUMBER},
                                      {0}};

/* Empty if no axis has a known meaning, as for weights and a new canvas. */
static const char *axes_cell(Arena *arena, const StepOverview *shown) {
    const char *axes = list_text(arena, shown->axes, shown->step->tensor.shape.rank);
    return axes[strspn(axes, "[?, ]")] ? axes : "";
}

static Row step_row(const Figures *figures, const StepOverview *shown) {
    Arena *arena = figures->arena;
    const Step *step = shown->step;
    const Tensor *tensor = &step->tensor;
    int rank = tensor->shape.rank;
    bool allocates = step->effect == EFFECT_INPUT || step->effect == EFFECT_COPY;
    return (Row){.cells = {str_format(arena, "%d", step->number), step_text(figures, step),
                           sym_list_text(arena, tensor->shape.sizes, rank), axes_cell(arena, shown),
                           sym_list_text(arena, tensor->strides, rank), effect_text(step->effect),
                           allocates ? str_from_bytes(arena, sym_value(step->bytes)) : "-",
                           str_from_bytes(arena, shown->live_bytes)}};
}

/* The first plain use of a sign, as in `h/16`, or NULL. */
static const char *first_use(Arena *arena, const char *axes, char sign) {
    for (const char *at = axes; *at;) {
        at += strspn(at, "[](), ");
        size_t length = strcspn(at, "[](), ");
        size_t name = strcspn(at, "@+/%[](), ");
        if (name > 0 && at[name] == sign &&
            name + 1 + strspn(at + name + 1, "0123456789*") == length) {
            return str_copy(arena, at, length);
        }
        at += length;
    }
    return NULL;
}

/* Explains the signs that the axes use, by the layout's own axes. */
static const char *notation_note(const Figures *figures) {
    static const struct {
        char sign;
        const char *before, *after;
    } SIGNS[] = {{'@', "counts windows", " apart"},
                 {'+', "runs inside a window of", ""},
                 {'/', "counts blocks of", ""},
                 {'%', "runs inside a block of", ""}};
    Text all = {.arena = figures->arena};
    for (size_t i = 1; i < figures->overview->steps.count; i++) {
        const StepOverview *shown = &figures->overview->steps.items[i];
        text_add(&all, list_text(figures->arena, shown->axes, shown->step->tensor.shape.rank));
    }
    Text note = {.arena = figures->arena};
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++) {
        const char *use = first_use(figures->arena, text_string(&all), SIGNS[i].sign);
        if (use) {
            const char *number = strchr(use, SIGNS[i].sign) + 1;
            const char *dilation = strchr(number, '*');
            text_add_format(&note, "%s`%s` %s %.*s%s", note.length ? "; " : "Axes: ", use,
                            SIGNS[i].before, (int)strcspn(number, "*"), number,
                            dilation ? str_format(figures->arena, ", %s apart", dilation + 1)
                                     : SIGNS[i].after);
        }
    }
    return note.data;
}

/* The function that the step is in, if the one before was in another. */
static const char *heading_of(const Figures *figures, const Step *step, const char **last) {
    Span span = step->site.span;
    const char *function = function_at(figures->analysis->program, span);
    const char *name = function ? function : "the spec";
    bool is_new = *last ? !str_equal(name, *last) : function != NULL;
    *last = is_new ? name : *last;
    if (!is_new || !function) {
        return is_new ? name : NULL;
    }
    return str_format(figures->arena, "%s (%s)", name, line_text(figures->arena, span));
}

TextTable steps_grid(const Figures *figures) {
    return figures->is_brief ? lines_grid(figures) : every_step_grid(figures);
}

TextTable every_step_grid(const Figures *figures) {
    TextTable grid = {.columns = STEP_COLUMNS, .note = notation_note(figures)};
    const char *function = NULL;
    for (size_t i = 0; i < figures->steps.count; i++) {
        Row row = step_row(figures, &figures->steps.items[i]);
        row.heading = figures->is_program
                          ? heading_of(figures, figures->steps.items[i].step, &function)
                          : NULL;
        VEC_PUSH(figures->arena, grid.rows, row);
    }
    const Raise *raised = figures->overview->trace->raised;
    if (raised) {
        Step step = {.op = raised->op,
                     .site = raised->site,
                     .effect = EFFECT_VIEW,
                     .number = (int)figures->overview->steps.count};
        VEC_PUSH(figures->arena, grid.rows,
                 (Row){.cells = {str_format(figures->arena, "%d", step.number),
                                 step.number ? step_text(figures, &step) : "input", "", "", "",
                                 "raises", "", ""}});
    }
    return grid;
}

TextTable formulas_grid(const Figures *figures) {
    Arena *arena = figures->arena;
    TextTable grid = {.columns = FORMULA_COLUMNS};
    const char *where = "True";
    for (size_t i = 0; i < figures->overview->steps.count; i++) {
        const StepOverview *shown = &figures->overview->steps.items[i];
        const StepFormulas *formulas = shown->formulas;
        if (!formulas || figures->is_brief) {
            continue;
        }
        int rank = shown->step->tensor.shape.rank;
        VEC_PUSH(arena, grid.rows,
                 (Row){.cells = {str_format(arena, "%zu", i), "shape",
                                 list_text(arena, formulas->shape, rank)}});
        VEC_PUSH(arena, grid.rows,
                 (Row){.cells = {"", "strides", list_text(arena, formulas->strides, rank)}});
        if (formulas->bytes && !str_equal(formulas->bytes, "0")) {
            VEC_PUSH(arena, grid.rows, (Row){.cells = {"", "bytes", formulas->bytes}});
        }
        if (!str_equal(formulas->where, where)) {
            where = formulas->where;
            VEC_PUSH(arena, grid.rows, (Row){.cells = {"", "from here, if", where}});
        }
    }
    return grid;
}

TextTable peaks_grid(const Figures *figures) {
    Arena *arena = figures->arena;
    TextTable grid = {.columns = PEAK_COLUMNS};
    const Batches *batches = &figures->batches;
    if (!batches->is_gather) {
        return grid;
    }
    Wide peaks[] = {figures->digest.peak_bytes, batches->gather_peak_bytes,
                    batches->single_peak_bytes};
    Row bytes = {.cells = {"peak"}};
    Row shares = {.cells = {"of budget"}};
    for (size_t i = 0; i < COUNT_OF(peaks); i++) {
        bytes.cells[i + 1] = str_from_bytes(arena, peaks[i]);
        shares.cells[i + 1] = share_text(arena, peaks[i], figures->digest.budget);
    }
    VEC_PUSH(arena, grid.rows, bytes);
    VEC_PUSH(arena, grid.rows, shares);
    return grid;
}
