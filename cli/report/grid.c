#include "cli/report/grid.h"

#include <string.h>

#include "analyzer/sym/print.h"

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

static Row step_row(const Figures *figures, const StepOverview *shown) {
    Arena *arena = figures->arena;
    const Step *step = shown->step;
    const Tensor *tensor = &step->tensor;
    int rank = tensor->shape.rank;
    bool allocates = step->effect == EFFECT_INPUT || step->effect == EFFECT_COPY;
    return (Row){{str_format(arena, "%d", step->number), step_text(figures, step),
                  sym_list_text(arena, tensor->shape.sizes, rank),
                  list_text(arena, shown->axes, rank), sym_list_text(arena, tensor->strides, rank),
                  effect_text(step->effect),
                  allocates ? str_from_bytes(arena, sym_value(step->bytes)) : "-",
                  str_from_bytes(arena, shown->live_bytes)}};
}

/* Explains the signs that the axes use. */
static const char *notation_note(const Figures *figures) {
    static const struct {
        char sign;
        const char *meaning;
    } SIGNS[] = {{'@', "`h@8` counts windows 8 apart on h"},
                 {'+', "`h+16` runs inside a window of 16"},
                 {'/', "`h/16` counts blocks of 16"},
                 {'%', "`h%16` runs inside a block"}};
    Text all = {.arena = figures->arena};
    for (size_t i = 1; i < figures->overview->steps.count; i++) {
        const StepOverview *shown = &figures->overview->steps.items[i];
        text_add(&all, list_text(figures->arena, shown->axes, shown->step->tensor.shape.rank));
    }
    Text note = {.arena = figures->arena};
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++) {
        if (strchr(text_string(&all), SIGNS[i].sign)) {
            text_add_format(&note, "%s%s", note.length ? "; " : "Axes: ", SIGNS[i].meaning);
        }
    }
    return note.data;
}

Grid steps_grid(const Figures *figures) {
    Grid grid = {.columns = STEP_COLUMNS, .note = notation_note(figures)};
    for (size_t i = 0; i < figures->overview->steps.count; i++) {
        VEC_PUSH(figures->arena, grid.rows, step_row(figures, &figures->overview->steps.items[i]));
    }
    const Raise *raised = figures->overview->trace->raised;
    if (raised) {
        Step step = {.op = raised->op, .site = raised->site, .number = (int)grid.rows.count};
        VEC_PUSH(figures->arena, grid.rows,
                 (Row){{str_format(figures->arena, "%d", step.number),
                        step.number ? step_text(figures, &step) : "input", "", "", "", "raises", "",
                        ""}});
    }
    return grid;
}

Grid formulas_grid(const Figures *figures) {
    Arena *arena = figures->arena;
    Grid grid = {.columns = FORMULA_COLUMNS};
    const char *where = "True";
    for (size_t i = 0; i < figures->overview->steps.count; i++) {
        const StepOverview *shown = &figures->overview->steps.items[i];
        const StepFormulas *formulas = shown->formulas;
        if (!formulas) {
            continue;
        }
        int rank = shown->step->tensor.shape.rank;
        VEC_PUSH(
            arena, grid.rows,
            (Row){{str_format(arena, "%zu", i), "shape", list_text(arena, formulas->shape, rank)}});
        VEC_PUSH(arena, grid.rows,
                 (Row){{"", "strides", list_text(arena, formulas->strides, rank)}});
        if (formulas->bytes && !str_equal(formulas->bytes, "0")) {
            VEC_PUSH(arena, grid.rows, (Row){{"", "bytes", formulas->bytes}});
        }
        if (!str_equal(formulas->where, where)) {
            where = formulas->where;
            VEC_PUSH(arena, grid.rows, (Row){{"", "from here, if", where}});
        }
    }
    return grid;
}

Grid peaks_grid(const Figures *figures) {
    Arena *arena = figures->arena;
    Grid grid = {.columns = PEAK_COLUMNS};
    const Batches *batches = &figures->batches;
    if (!batches->is_gather) {
        return grid;
    }
    Wide peaks[] = {figures->digest.peak_bytes, batches->gather_peak_bytes,
                    batches->single_peak_bytes};
    Row bytes = {{"peak"}};
    Row shares = {{"of budget"}};
    for (size_t i = 0; i < COUNT_OF(peaks); i++) {
        bytes.cells[i + 1] = str_from_bytes(arena, peaks[i]);
        shares.cells[i + 1] = share_text(arena, peaks[i], figures->digest.budget);
    }
    VEC_PUSH(arena, grid.rows, bytes);
    VEC_PUSH(arena, grid.rows, shares);
    return grid;
}
