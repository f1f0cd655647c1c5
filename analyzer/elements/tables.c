/* Rows of weights that are listed, where their formulas would tell the prover nothing. */
#include <math.h>

#include "analyzer/elements/builder.h"
#include "analyzer/numbers/simulation.h"

enum {
    TABLE_WORK = 1 << 17
};

/* A row of weights that is not a product of others, as `0.5 - 0.5 * cos(t)` is not. */
static bool is_worth_listing(Builder *builder, const Step *step) {
    Sym count = shape_elements(builder->nest->pool, &step->tensor.shape);
    const Move *last = step->moves.count ? step->moves.items[step->moves.count - 1] : NULL;
    if (step->has_data || !sym_is_constant(count) || !last ||
        (last->kind != MOVE_VALUE && last->kind != MOVE_COMBINE)) {
        return false;
    }
    bool is_row = false;
    for (int axis = 0; axis < step->tensor.shape.rank; axis++) {
        is_row |= step->tensor.shape.sizes[axis] == count;
    }
    bool multiplies = last->function ? last->function == FUNCTION_POWER && last->quantity.scale == 2
                                     : last->value.operation == VALUE_MULTIPLY ||
                                           last->value.operation == VALUE_DIVIDE ||
                                           last->value.operation == VALUE_CAST;
    Steps behind = is_row && !multiplies ? steps_behind(builder->arena, step) : (Steps){0};
    for (size_t i = 0; i < behind.count; i++) {
        if (behind.items[i]->written || step_makes_move(behind.items[i], MOVE_BIT(MOVE_FOLD))) {
            return false;
        }
    }
    return behind.count > 0;
}

const double *builder_table(Builder *builder, const Step *step) {
    for (size_t i = 0; i < builder->tables.count; i++) {
        if (builder->tables.items[i]->step == step) {
            return builder->tables.items[i]->table;
        }
    }
    if (!is_worth_listing(builder, step)) {
        return NULL;
    }
    Arena *scratch = arena_child(builder->arena);
    Simulation simulation = {
        .arena = scratch, .path = builder->nest->path, .is_exact = true, .work_left = TABLE_WORK};
    Grid grid = {0};
    bool is_known = simulate(&simulation, step, &grid);
    double *table = ARENA_ARRAY(builder->arena, double, (size_t)grid.count);
    for (int64_t i = 0; is_known && i < grid.count; i++) {
        table[i] = grid.cells[i].value;
        is_known = !grid.cells[i].flags && isfinite(table[i]);
    }
    arena_free(scratch);
    Element listed = {.kind = ELEMENT_TABLE, .step = step, .table = is_known ? table : NULL};
    VEC_PUSH(builder->arena, builder->tables, element_new(builder->arena, listed));
    return listed.table;
}
