
#include "analyzer/numbers/constants.h"

#include <math.h>

enum {
    MAX_CONSTANT_ELEMENTS = 1 << 20,
    MAX_SHAPES = 8192,
    SHORT_WORK = 1 << 15,
    LONG_WORK = 1 << 22,
    LONG_WORK_PER_RUN = 1 << 25
};

int64_t constant_count(const Constant *constant) {
    int64_t count = 1;
    for (int axis = 0; axis < constant->rank; axis++) {
        count *= constant->sizes[axis];
    }
    return count;
}

Constant *constant_new(Arena *arena, DType dtype, const Grid *grid) {
    Constant *constant = ARENA_NEW(arena, Constant);
    double *values = ARENA_ARRAY(arena, double, (size_t)grid->count + 1);
    *constant = (Constant){.dtype = dtype, .rank = grid->rank, .values = values};
    for (int axis = 0; axis < grid->rank; axis++) {
        constant->sizes[axis] = grid->sizes[axis];
    }
    for (int64_t i = 0; i < grid->count; i++) {
        values[i] = grid->cells[i].value;
    }
    return constant;
}

/* How many parts the sizes would have to be split into, or more. */
static Wide count_of_shapes(Steps steps) {
    Wide count = 1;
    Sym last = NULL;
    for (size_t i = 0; i < steps.count; i++) {
        const Shape *shape = &steps.items[i]->tensor.shape;
        for (int axis = 0; !steps.items[i]->previous && axis < shape->rank; axis++) {
            Interval range = sym_bounds(shape->sizes[axis]);
            if (shape->sizes[axis] != last && range.low < range.high) {
                last = shape->sizes[axis];
                count = wide_mul(
                    count, (range.high - range.low) / wide_abs(sym_term(last, 0).coefficient) + 1);
            }
        }
    }
    return count;
}

const Constant *constant_of(Graph *graph, Path *path, const Step *step, Listing listing) {
    if (step->has_data) {
        return NULL;
    }
    for (size_t i = 0; listing != LIST_IF_SHORT && i < graph->listed.count; i++) {
        if (graph->listed.items[i].step == step) {
            return graph->listed.items[i].constant;
        }
    }
    bool is_short = listing == LIST_IF_SHORT || graph->listing_work > LONG_WORK_PER_RUN;
    Arena *arena = graph->arena;
    Arena *scratch = arena_child(arena);
    Simulation simulation = {
        .arena = scratch, .path = path, .work_left = is_short ? SHORT_WORK : LONG_WORK};
    simulation.may_split =
        listing == LIST_FOR_EACH_SIZE && count_of_shapes(steps_behind(scratch, step)) <= MAX_SHAPES;
    Grid grid;
    bool is_known = simulate(&simulation, step, &grid) && grid.count <= MAX_CONSTANT_ELEMENTS;
    for (int64_t i = 0; is_known && i < grid.count; i++) {
        is_known = !(grid.cells[i].flags & (CELL_UNKNOWN | CELL_UNSET));
    }
    const Constant *constant = is_known ? constant_new(arena, step->tensor.dtype, &grid) : NULL;
    arena_free(scratch);
    graph->listing_work += simulation.work_done;
    if (simulation.work_done > SHORT_WORK && !simulation.has_met_formula) {
        VEC_PUSH(arena, graph->listed, {step, constant});
    }
    return constant;
}
