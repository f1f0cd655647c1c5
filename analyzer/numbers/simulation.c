#include "analyzer/numbers/simulation.h"

#include <math.h>

#include "analyzer/numbers/promote.h"

typedef struct {
    Simulation *simulation;
    Cell **storages; /* by the owner's id */
} Memory;

typedef enum {
    LOAD,
    STORE
} Direction;

/* Copies between a grid of the step's shape and the places that its strides name. */
static bool transfer(Memory *memory, const Step *step, Grid *grid, Direction direction) {
    Simulation *simulation = memory->simulation;
    int64_t strides[MAX_RANK];
    for (int axis = 0; axis < grid->rank; axis++) {
        bool matters = grid->sizes[axis] > 1 && grid->count > 0;
        strides[axis] = matters ? simulation_fix(simulation, step->tensor.strides[axis]) : 0;
    }
    int64_t offset = simulation_fix(simulation, step->tensor.offset);
    Cell *storage = memory->storages[step->owner->id];
    if (simulation->work_left < 0 || !storage || step->tensor.dtype != step->owner->tensor.dtype) {
        return false;
    }
    int64_t index[MAX_RANK] = {0};
    for (int64_t i = 0; i < grid->count; i++, grid_advance(grid, index)) {
        int64_t place = offset;
        for (int axis = 0; axis < grid->rank; axis++) {
            place += index[axis] * strides[axis];
        }
        if (direction == LOAD) {
            grid->cells[i] = storage[place];
        } else {
            storage[place] = grid->cells[i];
        }
    }
    return true;
}

static const Grid *load(void *context, const Step *step) {
    Memory *memory = context;
    Grid *grid = ARENA_NEW(memory->simulation->arena, Grid);
    bool loaded = simulation_grid(memory->simulation, &step->tensor.shape, grid) &&
                  transfer(memory, step, grid, LOAD);
    return loaded ? grid : NULL;
}

static bool allocate(Memory *memory, const Step *step) {
    int64_t bytes = simulation_fix(memory->simulation, step->bytes);
    memory->storages[step->id] =
        simulation_cells(memory->simulation, bytes / dtype_size(step->tensor.dtype));
    return memory->storages[step->id] != NULL;
}

/* A different number for each place, with no pattern that a sum of neighbours could match. */
static double arbitrary_number(int64_t place, int id, DType dtype) {
    enum {
        MASK = (1 << 24) - 1
    };
    uint32_t bits = ((uint32_t)place + (uint32_t)id * MAX_SIMULATED_CELLS) & MASK;
    for (int round = 0; round < 3; round++) {
        bits = ((bits ^ bits >> 11) * 0x9E3779U + 0x7F4A7CU) & MASK;
    }
    double whole = (double)bits - (dtype_kind(dtype) == NUMBER_UNSIGNED ? -1 : 0x1p23);
    return dtype_is_inexact(dtype) ? (whole + 0.3) / 0x1p21 : whole;
}

static bool fill_input(Memory *memory, const Step *step) {
    Simulation *simulation = memory->simulation;
    if (!allocate(memory, step)) {
        return false;
    }
    int64_t count = simulation_fix(simulation, step->bytes) / dtype_size(step->tensor.dtype);
    if (step->id == 0) {
        simulation->input_places = count;
        simulation->input_dtype = step->tensor.dtype;
    }
    for (int64_t i = 0; i < count; i++) {
        double value = arbitrary_number(i, step->id, step->tensor.dtype);
        /* The other inputs are data too, and share the origin of a place that does not exist. */
        int64_t place = step->id == 0 ? i : simulation->input_places;
        memory->storages[step->id][i] = (Cell){value, value, (uint32_t)place + 1, 0};
    }
    return true;
}

/* Where indices share a place, the outcome of a write depends on the order that the kernel takes.
 */
static void forget_shared_places(Memory *memory, const Step *step, Grid *written) {
    const Grid *after = load(memory, step);
    bool is_shared = false;
    for (int64_t i = 0; after && i < after->count; i++) {
        is_shared |= after->cells[i].origin != written->cells[i].origin ||
                     islessgreater(after->cells[i].value, written->cells[i].value);
    }
    is_shared |= step_makes_move(step, ~MOVE_BIT(MOVE_ASSIGN)) &&
                 written->count * dtype_size(step->tensor.dtype) >
                     simulation_fix(memory->simulation, step->owner->bytes);
    if (is_shared) {
        memory->simulation->work_left = -1;
    }
}

static bool run_step(Memory *memory, const Step *step) {
    bool writes = step->traits & TRAIT_WRITES;
    if (step->effect == EFFECT_INPUT) {
        return fill_input(memory, step);
    }
    if (step->effect != EFFECT_COPY && !writes) {
        return true;
    }
    Grid grid = {0};
    if (step->previous) {
        const Grid *source = load(memory, step->previous);
        if (!source) {
            return false;
        }
        grid = *source;
    }
    for (size_t i = 0; i < step->moves.count; i++) {
        if (!simulate_move(memory->simulation, step, step->moves.items[i], &grid, load, memory)) {
            return false;
        }
    }
    if (!(writes || allocate(memory, step)) || !transfer(memory, step, &grid, STORE)) {
        return false;
    }
    if (writes) {
        forget_shared_places(memory, step, &grid);
    }
    return memory->simulation->work_left >= 0;
}

bool simulate(Simulation *simulation, const Step *step, Grid *result) {
    Memory memory = {simulation, ARENA_ARRAY(simulation->arena, Cell *, (size_t)step->id + 1)};
    Steps steps = steps_behind(simulation->arena, step);
    for (size_t i = 0; i < steps.count; i++) {
        if (steps.items[i]->turn || !run_step(&memory, steps.items[i])) {
            return false;
        }
    }
    const Grid *grid = load(&memory, step);
    if (grid) {
        *result = *grid;
    }
    return grid != NULL;
}

const bool *simulation_reached(const Simulation *simulation, const Grid *grid) {
    size_t first_pair = (size_t)simulation->input_places + 2;
    bool *reached = ARENA_ARRAY(simulation->arena, bool, first_pair + simulation->origins.count);
    for (int64_t i = 0; i < grid->count; i++) {
        reached[grid->cells[i].origin] = true;
    }
    for (size_t i = simulation->origins.count; i-- > 0;) {
        if (reached[first_pair + i]) {
            reached[simulation->origins.items[i].first] = true;
            reached[simulation->origins.items[i].second] = true;
        }
    }
    return reached + 1;
}
