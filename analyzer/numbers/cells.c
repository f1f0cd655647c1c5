#include "analyzer/numbers/cells.h"

#include <math.h>

#include "analyzer/graph/resize.h"
#include "analyzer/numbers/compute.h"
#include "analyzer/numbers/promote.h"

int64_t simulation_fix(Simulation *simulation, Sym integer) {
    int64_t value = 0;
    if (sym_is_constant(integer) && wide_fits_int64(sym_value(integer))) {
        return (int64_t)sym_value(integer);
    }
    simulation->has_met_formula = true;
    if (simulation->work_left < 0 || !simulation->may_split || sym_has_index(integer) ||
        !path_constant(simulation->path, integer, &value)) {
        simulation->work_left = -1;
    }
    return value;
}

Cell *simulation_cells(Simulation *simulation, Wide count) {
    if (count > MAX_SIMULATED_CELLS || count > simulation->work_left) {
        simulation->work_left = -1;
        return NULL;
    }
    simulation->work_left -= (int64_t)count;
    simulation->work_done += (int64_t)count;
    return ARENA_ARRAY(simulation->arena, Cell, (size_t)count);
}

bool simulation_grid(Simulation *simulation, const Shape *shape, Grid *grid) {
    Wide count = 1;
    grid->rank = shape->rank;
    for (int axis = 0; axis < shape->rank; axis++) {
        grid->sizes[axis] = simulation_fix(simulation, shape->sizes[axis]);
        count = wide_mul(count, grid->sizes[axis]);
    }
    grid->cells = simulation_cells(simulation, count);
    grid->count = grid->cells ? (int64_t)count : 0;
    return grid->cells != NULL;
}

void grid_advance(const Grid *grid, int64_t *index) {
    for (int axis = grid->rank - 1; axis >= 0 && ++index[axis] == grid->sizes[axis]; axis--) {
        index[axis] = 0;
    }
}

/* One move while it is simulated. */
typedef struct {
    Simulation *simulation;
    const Step *step;
    const Move *move;
    Grid from, to;
    OperandReader *read;
    void *context;
} Moving;

static int64_t fix(const Moving *moving, Sym integer) {
    return simulation_fix(moving->simulation, integer);
}

static Cell cell_of(double value) {
    return (Cell){value, value, 0, 0};
}

static double rounded(const Moving *moving, double value, DType dtype) {
    bool is_real = moving->simulation->is_exact && dtype_is_inexact(dtype);
    return is_real ? value : constant_round_in(value, dtype, moving->step->numpy);
}

static double quantity_times(const Moving *moving, Quantity quantity, int64_t times) {
    if (!quantity.numerator) {
        return quantity.scale * (double)times;
    }
    double numerator = (double)fix(moving, quantity.numerator) * (double)times;
    return quantity.scale * numerator / (double)fix(moving, quantity.denominator);
}

/* The index lines up with the last axes, and axes of size 1 broadcast. */
static Cell *cell_at(const Grid *grid, const int64_t *index, int rank) {
    int64_t position = 0;
    for (int axis = 0; axis < grid->rank; axis++) {
        int64_t size = grid->sizes[axis];
        position = position * size + (size == 1 ? 0 : index[rank - grid->rank + axis]);
    }
    return &grid->cells[position];
}

/* A cell that depends on all that these two do. */
static Cell mixed(Simulation *simulation, Cell a, Cell b, double value) {
    Cell cell = {value, value, a.origin ? a.origin : b.origin, a.flags | b.flags};
    if (a.origin && b.origin && a.origin != b.origin) {
        cell.origin = (uint32_t)((size_t)simulation->input_places + 2 + simulation->origins.count);
        VEC_PUSH(simulation->arena, simulation->origins, (OriginPair){a.origin, b.origin});
    }
    return cell;
}

static int64_t window_start(const Moving *moving, int64_t number, int64_t count, int64_t length) {
    const WindowShape *window = &moving->move->window;
    int64_t last = length - (fix(moving, window->size) - 1) * fix(moving, window->dilation) - 1;
    int64_t even = number * fix(moving, window->step);
    if (window->starts == STARTS_SPREAD) {
        return count > 1 ? (int64_t)nearbyint((double)(number * last) / (double)(count - 1)) : 0;
    }
    return window->starts == STARTS_SHIFTED && even > last ? last : even;
}

/* Where on the move's axis an element comes from, or -1 for a fill. */
static int64_t place_read(const Moving *moving, const int64_t *index) {
    const Move *move = moving->move;
    int64_t place = index[move->axis];
    int64_t size = moving->from.sizes[move->axis];
    switch (move->kind) {
    case MOVE_SLICE:
        return fix(moving, move->slice.start) + fix(moving, move->slice.step) * place;
    case MOVE_WINDOW:
        return window_start(moving, place, moving->to.sizes[move->axis], size) +
               index[moving->from.rank] * fix(moving, move->window.dilation);
    case MOVE_ROLL:
        return pad_source(PAD_CIRCULAR, place - fix(moving, move->shift), size);
    case MOVE_PICK:
        return move->positions[place];
    case MOVE_RESIZE: {
        Resizing fixed = move->resize;
        fixed.numerator = sym_int(sym_pool(fixed.numerator), fix(moving, fixed.numerator));
        fixed.denominator = sym_int(sym_pool(fixed.numerator), fix(moving, fixed.denominator));
        return (int64_t)wide_min(resize_source(&fixed, place), size - 1);
    }
    default:
        place -= fix(moving, move->pad.before);
        if (place >= 0 && place < size) {
            return place;
        }
        return move->pad.mode == PAD_CONSTANT ? -1 : pad_source(move->pad.mode, place, size);
    }
}

static Cell gathered(const Moving *moving, const int64_t *index) {
    const Move *move = moving->move;
    int64_t source[MAX_RANK];
    for (int axis = 0; axis < moving->from.rank; axis++) {
        source[move->kind == MOVE_PERMUTE ? move->order[axis] : axis] = index[axis];
    }
    if (move->kind != MOVE_PERMUTE) {
        source[move->axis] = place_read(moving, index);
        if (source[move->axis] < 0 || moving->simulation->work_left < 0) {
            return cell_of(rounded(moving, move->pad.fill.real, moving->step->tensor.dtype));
        }
    }
    return *cell_at(&moving->from, source, moving->from.rank);
}

static Cell made(const Moving *moving, int64_t position) {
    const Making *making = &moving->move->making;
    double value = quantity_times(moving, making->first, 1);
    switch (making->kind) {
    case MADE_FILLED:
        break;
    case MADE_LISTED:
        value = quantity_times(moving, making->items[position], 1);
        break;
    case MADE_RAMP:
        value += quantity_times(moving, making->step, position);
        break;
    case MADE_TAPER:
        value = taper_at(making->taper, making->periodic, position, moving->to.count);
        break;
    case MADE_UNSET:
        return (Cell){NAN, NAN, 0, CELL_UNSET};
    case MADE_ANY:
        return (Cell){1, 1, 0, CELL_UNKNOWN};
    }
    DType dtype = moving->step->tensor.dtype;
    bool floors = making->rounds_down && !dtype_is_inexact(dtype);
    return cell_of(rounded(moving, floors ? floor(value) : value, dtype));
}

/* In exact arithmetic, a cast that keeps every value of the input changes no data. */
static Cell cast_exactly(const Moving *moving, Cell cell, DType from, DType to) {
    bool is_whole = fabs(cell.value - nearbyint(cell.value)) < 1e-6;
    bool keeps = dtype_holds_all(to, from) ||
                 ((!cell.origin || dtype_holds_all(to, moving->simulation->input_dtype)) &&
                  (dtype_is_inexact(to) || (is_whole && cell.origin)));
    if (!keeps) {
        cell.value = cell.bare = constant_round(cell.value, to);
        cell.flags |= cell.origin ? CELL_NONLINEAR : 0;
    }
    return cell;
}

static bool is_tiny(Cell cell) {
    return !cell.origin && cell.value > 0 && cell.value <= TINY_CONSTANT;
}

static Cell computed_exactly(const Moving *moving, Cell left, Cell right) {
    ValueOperation operation = moving->move->value.operation;
    Function function = moving->move->function;
    if (operation == VALUE_DIVIDE && right.bare > 0) {
        right.value = right.bare;
    }
    double value = function ? function_value(function, left.value, right.value)
                            : compute_operation(operation, left.value, right.value);
    Cell cell = mixed(moving->simulation, left, right, value);
    if (cell.origin && (function || operation > VALUE_DIVIDE)) {
        cell.flags |= CELL_NONLINEAR;
    }
    if (operation == VALUE_DIVIDE && right.value == 0 && !right.origin && !right.flags) {
        cell.flags |= CELL_BY_ZERO;
    }
    if (function == FUNCTION_NAN_TO) {
        cell.flags &= ~(unsigned)CELL_BY_ZERO;
    }
    if ((operation == VALUE_ADD || operation == VALUE_AT_LEAST) &&
        is_tiny(left) != is_tiny(right)) {
        cell.bare = is_tiny(left) ? right.bare : left.bare;
    }
    return cell;
}

static Cell changed(const Moving *moving, Cell own, Cell other, int other_rank) {
    const Move *move = moving->move;
    ValueChange change = move->value;
    if (moving->simulation->is_exact) {
        own = cast_exactly(moving, own, change.from, change.to);
        if (change.operation == VALUE_CAST && !move->function) {
            return own;
        }
        return computed_exactly(moving, change.reversed ? other : own,
                                change.reversed ? own : other);
    }
    Constant shape_alone = {.rank = other_rank};
    change.constant = move->operand ? &shape_alone : change.constant;
    double left = change.reversed ? other.value : own.value;
    double right = change.reversed ? own.value : other.value;
    double value = move->function
                       ? rounded(moving, function_value(move->function, left, right), change.to)
                       : compute_change(&change, own.value, other.value);
    return mixed(moving->simulation, own, other, value);
}

static Cell assigned(const Moving *moving, Cell own, Cell other, const Cell *mask) {
    const Move *move = moving->move;
    DType from = move->operand ? move->operand->tensor.dtype : DTYPE_FLOAT64;
    if (moving->simulation->is_exact) {
        other = cast_exactly(moving, other, from, move->value.to);
    } else {
        other.value = other.bare = rounded(moving, other.value, move->value.to);
    }
    if (!mask) {
        return other;
    }
    Cell chosen = mask->value != 0 ? other : own;
    if (mask->origin || (mask->flags & CELL_UNKNOWN)) {
        chosen = mixed(moving->simulation, mixed(moving->simulation, own, other, 0), *mask,
                       chosen.value);
        chosen.flags |= CELL_UNKNOWN;
    }
    return chosen;
}

static bool move_elementwise(Moving *moving) {
    const Move *move = moving->move;
    const Grid *operand = move->operand ? moving->read(moving->context, move->operand) : NULL;
    const Grid *mask = move->mask ? moving->read(moving->context, move->mask) : NULL;
    if ((move->operand && !operand) || (move->mask && !mask)) {
        return false;
    }
    Cell number = cell_of(quantity_times(moving, move->quantity, 1));
    int64_t index[MAX_RANK] = {0};
    int rank = moving->to.rank;
    for (int64_t i = 0; i < moving->to.count; i++, grid_advance(&moving->to, index)) {
        Cell own = moving->from.cells[i];
        Cell other = operand ? *cell_at(operand, index, rank) : number;
        moving->to.cells[i] =
            move->kind == MOVE_ASSIGN
                ? assigned(moving, own, other, mask ? cell_at(mask, index, rank) : NULL)
                : changed(moving, own, other, operand ? operand->rank : 0);
    }
    return true;
}

static Cell accumulated(const Moving *moving, Cell total, Cell next, bool is_first) {
    Reduction kind = moving->move->kind == MOVE_FOLD ? REDUCE_SUM : moving->move->reduce.kind;
    static const ValueOperation OPERATIONS[] = {[REDUCE_SUM] = VALUE_ADD,
                                                [REDUCE_MEAN] = VALUE_ADD,
                                                [REDUCE_PRODUCT] = VALUE_MULTIPLY,
                                                [REDUCE_MAX] = VALUE_AT_LEAST,
                                                [REDUCE_MIN] = VALUE_AT_MOST};
    if (is_first) {
        return next;
    }
    Cell cell = mixed(moving->simulation, total, next,
                      compute_operation(OPERATIONS[kind], total.value, next.value));
    cell.flags |= cell.origin && OPERATIONS[kind] > VALUE_DIVIDE ? CELL_NONLINEAR : 0;
    return cell;
}

/* A fold or a reduction. */
static bool move_summing(Moving *moving) {
    const Move *move = moving->move;
    const Grid *from = &moving->from;
    bool folds = move->kind == MOVE_FOLD;
    if (folds && moving->step->tensor.dtype == DTYPE_BOOL) {
        return false;
    }
    bool *begun = ARENA_ARRAY(moving->simulation->arena, bool, (size_t)moving->to.count);
    int64_t index[MAX_RANK] = {0};
    for (int64_t i = 0; i < from->count; i++, grid_advance(from, index)) {
        int64_t own = index[move->axis];
        if (folds) {
            index[move->axis] = own * fix(moving, move->window.step) +
                                index[from->rank - 1] * fix(moving, move->window.dilation);
        }
        Cell *total = cell_at(&moving->to, index, moving->to.rank);
        index[move->axis] = own;
        *total = accumulated(moving, *total, from->cells[i], !begun[total - moving->to.cells]);
        begun[total - moving->to.cells] = true;
    }
    for (int64_t i = 0; i < moving->to.count; i++) {
        Cell *cell = &moving->to.cells[i];
        if (!folds && move->reduce.kind == REDUCE_MEAN) {
            cell->value /= (double)from->count / (double)moving->to.count;
        } else if (!folds && move->reduce.kind == REDUCE_PRODUCT && !begun[i]) {
            cell->value = 1;
        }
        cell->value = cell->bare = moving->simulation->is_exact
                                       ? cell->value
                                       : rounded(moving, cell->value, moving->step->tensor.dtype);
    }
    return true;
}

static bool move_join(Moving *moving) {
    const Join *join = &moving->move->join;
    int axis = moving->move->axis;
    for (size_t p = 0; p < join->count; p++) {
        const Step *step = join->pieces[p].step;
        const Grid *piece = moving->read(moving->context, step);
        int64_t start = fix(moving, join->pieces[p].start);
        if (!piece || moving->simulation->work_left < 0) {
            return false;
        }
        int64_t index[MAX_RANK] = {0};
        for (int64_t i = 0; i < piece->count; i++, grid_advance(piece, index)) {
            int64_t place[MAX_RANK] = {0};
            for (int k = 0; k < piece->rank; k++) {
                place[k + (join->stacks && k >= axis)] = index[k];
            }
            place[axis] += start;
            *cell_at(&moving->to, place, moving->to.rank) = piece->cells[i];
        }
    }
    return true;
}

/* Each element is some function of all that the step reads. */
static bool move_unfollowed(Moving *moving) {
    Cell all = {1, 1, 0, CELL_UNKNOWN};
    const Steps *operands = &moving->step->operands;
    for (size_t k = 0; k <= operands->count; k++) {
        const Grid *grid =
            k < operands->count ? moving->read(moving->context, operands->items[k]) : &moving->from;
        for (int64_t i = 0; grid && i < grid->count; i++) {
            all = mixed(moving->simulation, all, grid->cells[i], 1);
        }
    }
    all.flags = CELL_UNKNOWN;
    for (int64_t i = 0; i < moving->to.count; i++) {
        moving->to.cells[i] = all;
    }
    return true;
}

static bool keeps_shape(const Grid *from, const Grid *to) {
    bool keeps = from->rank == to->rank;
    for (int axis = 0; keeps && axis < to->rank; axis++) {
        keeps = from->sizes[axis] == to->sizes[axis];
    }
    return keeps;
}

static bool move_cells(Moving *moving) {
    const Move *move = moving->move;
    int64_t index[MAX_RANK] = {0};
    if (move_interpolates(move)) {
        return move_unfollowed(moving);
    }
    switch (move->kind) {
    case MOVE_OPAQUE:
        if (!moving->simulation->is_exact || !keeps_shape(&moving->from, &moving->to)) {
            return move_unfollowed(moving);
        }
        moving->to.cells = moving->from.cells;
        return true;
    case MOVE_RESHAPE:
        moving->to.cells = moving->from.cells;
        return true;
    case MOVE_PERMUTE:
    case MOVE_SLICE:
    case MOVE_WINDOW:
    case MOVE_PAD:
    case MOVE_ROLL:
    case MOVE_PICK:
    case MOVE_RESIZE:
        for (int64_t i = 0; i < moving->to.count; i++, grid_advance(&moving->to, index)) {
            moving->to.cells[i] = gathered(moving, index);
        }
        return true;
    case MOVE_MAKE:
        for (int64_t i = 0; i < moving->to.count; i++) {
            moving->to.cells[i] = made(moving, i);
        }
        return true;
    case MOVE_VALUE:
    case MOVE_COMBINE:
    case MOVE_ASSIGN:
        return move_elementwise(moving);
    case MOVE_FOLD:
    case MOVE_REDUCE:
        return move_summing(moving);
    case MOVE_JOIN:
        return move_join(moving);
    case MOVE_TO_REAL:
    case MOVE_TO_COMPLEX:
    case MOVE_STRIDED:
        return false;
    default:
        return move_unfollowed(moving);
    }
}

bool simulate_move(Simulation *simulation, const Step *step, const Move *move, Grid *grid,
                   OperandReader *read, void *context) {
    Moving moving = {simulation, step, move, *grid, .read = read, .context = context};
    bool moved = simulation_grid(simulation, &move->to, &moving.to) && move_cells(&moving);
    *grid = moving.to;
    return moved && simulation->work_left >= 0;
}
