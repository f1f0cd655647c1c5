
#include "analyzer/ops/constants.h"

#include <math.h>

#include "analyzer/ops/promote.h"

enum {
    MAX_CONSTANT_ELEMENTS = 1 << 20,
    MAX_SHAPES = 8192,
    SHORT_WORK = 1 << 15,
    LONG_WORK = 1 << 22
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

const Constant *constant_of(Arena *arena, Path *path, const Step *step, Listing listing) {
    if (step->has_data) {
        return NULL;
    }
    Arena *scratch = arena_child(arena);
    Simulation simulation = {.arena = scratch,
                             .path = path,
                             .work_left = listing == LIST_IF_SHORT ? SHORT_WORK : LONG_WORK};
    simulation.may_split =
        listing == LIST_FOR_EACH_SIZE && count_of_shapes(steps_behind(scratch, step)) <= MAX_SHAPES;
    Grid grid;
    bool is_known = simulate(&simulation, step, &grid) && grid.count <= MAX_CONSTANT_ELEMENTS;
    for (int64_t i = 0; is_known && i < grid.count; i++) {
        is_known = !(grid.cells[i].flags & (CELL_UNKNOWN | CELL_UNSET));
    }
    const Constant *constant = is_known ? constant_new(arena, step->tensor.dtype, &grid) : NULL;
    arena_free(scratch);
    return constant;
}

/* To a float with that many significant bits, whose smallest step is 2 to the `finest`. */
static double round_to_bits(double value, int bits, int finest, DType dtype) {
    int exponent = 0;
    frexp(value, &exponent);
    int step = exponent - bits > finest ? exponent - bits : finest;
    double rounded = isfinite(value) ? ldexp(nearbyint(ldexp(value, -step)), step) : value;
    return fabs(rounded) > dtype_largest(dtype) ? copysign(INFINITY, value) : rounded;
}

static double wrap_to_integer(double value, DType dtype) {
    double range = ldexp(1, 8 * dtype_size(dtype));
    double lowest = dtype_kind(dtype) == NUMBER_SIGNED ? -range / 2 : 0;
    double wrapped = isfinite(value) ? fmod(trunc(value), range) : 0;
    return wrapped < lowest            ? wrapped + range
           : wrapped >= lowest + range ? wrapped - range
                                       : wrapped + 0.0;
}

double constant_round(double value, DType dtype) {
    double single = (float)value;
    switch (dtype) {
    case DTYPE_BOOL:
        return value != 0;
    case DTYPE_FLOAT16:
        return round_to_bits(single, 11, -24, dtype);
    case DTYPE_BFLOAT16:
        return round_to_bits(single, 8, -133, dtype);
    case DTYPE_FLOAT32:
    case DTYPE_COMPLEX64:
        return single;
    case DTYPE_FLOAT64:
    case DTYPE_COMPLEX128:
        return value;
    default:
        return wrap_to_integer(value, dtype);
    }
}

double constant_round_in(double value, DType dtype, bool numpy) {
    return numpy && dtype == DTYPE_FLOAT16 ? round_to_bits(value, 11, -24, dtype)
                                           : constant_round(value, dtype);
}
