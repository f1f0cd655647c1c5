/* Small tensors are simulated. For large ones the prover names an element, and its formula is
 * evaluated. */
#include "analyzer/elements/examples.h"

#include <math.h>
#include <string.h>

#include "analyzer/elements/claims.h"
#include "analyzer/elements/sample.h"
#include "analyzer/numbers/simulation.h"

enum {
    FEW_CELLS = 1 << 17, /* are simulated sooner than proved */
    MANY_CELLS = 1 << 22,
    CELLS_PER_STEP = 256
};

typedef struct {
    Arena *arena;
    Path *path;
    const Step *result, *other;
} Question;

/* One kind of fault. */
typedef struct {
    Claim (*claim)(const Question *question);
    Example (*in_grid)(const Question *question, Simulation *simulation, const Grid *result);
    Answer (*at_element)(const Question *question, const int64_t *index); /* or NULL */
    bool is_about_input;
} Fault;

static Wide cells_behind(Arena *arena, const Step *step) {
    Steps behind = steps_behind(arena, step);
    Wide cells = 0;
    for (size_t i = 0; i < behind.count; i++) {
        const Step *next = behind.items[i];
        Sym count = shape_elements(sym_pool(next->bytes), &next->tensor.shape);
        if (next->turn || !sym_is_constant(count)) {
            return WIDE_LIMIT;
        }
        bool is_run = next->owner == next || (next->traits & TRAIT_WRITES);
        cells += is_run ? 2 * sym_value(count) : 0;
    }
    return cells;
}

static Example by_simulation(const Question *question, const Fault *fault) {
    Simulation simulation = {.arena = arena_child(question->arena),
                             .path = question->path,
                             .is_exact = true,
                             .work_left = MANY_CELLS};
    Grid grid = {0};
    Example example = {.answer = ANSWER_UNKNOWN};
    if (simulate(&simulation, question->result, &grid)) {
        example = fault->in_grid(question, &simulation, &grid);
    }
    prover_spend(path_prover(question->path), (MANY_CELLS - simulation.work_left) / CELLS_PER_STEP);
    arena_free(simulation.arena);
    return example;
}

static bool find_element(const Question *question, const Claim *claim, Sym condition, int rank,
                         Example *example) {
    Point point;
    Prover *prover = path_prover(question->path);
    if (prover_find_smallest(prover, condition, claim->at, claim->at ? (size_t)rank : 0, &point) !=
        ANSWER_YES) {
        return false;
    }
    example->has_element = claim->at != NULL;
    for (int axis = 0; claim->at && axis < rank; axis++) {
        example->first[axis] = example->last[axis] = (int64_t)sym_evaluate(claim->at[axis], point);
    }
    return true;
}

static void measure_hole(const Question *question, const Claim *claim, const Shape *shape,
                         Example *example) {
    for (int axis = 0; axis < shape->rank; axis++) {
        Sym beyond = sym_and(claim->opposite, sym_gt_int(claim->at[axis], example->first[axis]));
        for (int other = 0; other < shape->rank; other++) {
            beyond = other == axis
                         ? beyond
                         : sym_and(beyond, sym_eq_int(claim->at[other], example->first[other]));
        }
        Point point;
        Answer answer =
            prover_find_smallest(path_prover(question->path), beyond, &claim->at[axis], 1, &point);
        if (answer != ANSWER_UNKNOWN) {
            example->last[axis] =
                (int64_t)sym_evaluate(answer ? claim->at[axis] : shape->sizes[axis],
                                      answer ? point : (Point){0}) -
                1;
        }
    }
}

/* Faults gather at the two ends and in the middle. */
static bool try_landmarks(const Question *question, const Fault *fault, Example *example) {
    const Shape *shape = &question->result->tensor.shape;
    for (int half = 0; half <= 2 && sym_is_false(shape_is_empty(path_pool(question->path), shape));
         half++) {
        for (int axis = 0; axis < shape->rank; axis++) {
            example->first[axis] = ((int64_t)sym_value(shape->sizes[axis]) - 1) * half / 2;
        }
        if (fault->at_element(question, example->first) == ANSWER_YES) {
            example->has_element = true;
            return true;
        }
    }
    return false;
}

static Example by_proof(const Question *question, const Fault *fault) {
    const Shape *shape =
        &(fault->is_about_input ? question->other : question->result)->tensor.shape;
    Claim claim = fault->claim(question);
    Example example = {.answer = ANSWER_YES};
    if (find_element(question, &claim, claim.sure, shape->rank, &example)) {
        if (claim.opposite) {
            measure_hole(question, &claim, shape, &example);
        }
        return example;
    }
    if (path_find(question->path, sym_or(claim.sure, claim.doubt), NULL) == ANSWER_NO) {
        return (Example){.answer = ANSWER_NO};
    }
    if (fault->at_element && claim.at &&
        find_element(question, &claim, claim.doubt, shape->rank, &example) &&
        fault->at_element(question, example.first) == ANSWER_YES) {
        return example;
    }
    return fault->at_element && try_landmarks(question, fault, &example)
               ? example
               : (Example){.answer = ANSWER_UNKNOWN};
}

static Example settle(const Question *question, const Fault *fault) {
    Wide cells = cells_behind(question->arena, question->result);
    Example example =
        cells <= FEW_CELLS ? by_simulation(question, fault) : (Example){.answer = ANSWER_UNKNOWN};
    if (example.answer == ANSWER_UNKNOWN) {
        example = by_proof(question, fault);
    }
    bool may_simulate =
        example.answer == ANSWER_UNKNOWN && cells > FEW_CELLS && cells <= MANY_CELLS;
    return may_simulate ? by_simulation(question, fault) : example;
}

typedef Answer CellTest(const Cell *own, const Cell *other);

static Example first_cell(const Grid *grid, const Grid *other, CellTest *test) {
    Example example = {.answer = ANSWER_NO, .has_element = true};
    for (int64_t i = 0; i < grid->count; i++, grid_advance(grid, example.first)) {
        Answer answer = test(&grid->cells[i], &other->cells[i]);
        example.answer = answer == ANSWER_NO ? example.answer : answer;
        if (answer == ANSWER_YES) {
            break;
        }
    }
    return example;
}

/* Sums and products that agree on arbitrary numbers agree on all. */
static Answer cells_differ(const Cell *own, const Cell *other) {
    unsigned flags = own->flags | other->flags;
    if (flags & (CELL_BY_ZERO | CELL_UNSET | CELL_UNKNOWN)) {
        return flags & (CELL_BY_ZERO | CELL_UNSET) ? ANSWER_YES : ANSWER_UNKNOWN;
    }
    if (own->value != other->value &&
        !(fabs(own->value - other->value) <= 1e-9 * (fabs(own->value) + fabs(other->value)))) {
        return ANSWER_YES;
    }
    return flags & CELL_NONLINEAR ? ANSWER_UNKNOWN : ANSWER_NO;
}

static Example difference_in_grid(const Question *question, Simulation *simulation,
                                  const Grid *result) {
    Grid wanted = {0};
    return simulate(simulation, question->other, &wanted)
               ? first_cell(result, &wanted, cells_differ)
               : (Example){.answer = ANSWER_UNKNOWN};
}

static Answer difference_at(const Question *question, const int64_t *index) {
    return samples_differ(question->arena,
                          sample_of(question->arena, question->path, question->result, index),
                          sample_of(question->arena, question->path, question->other, index));
}

static Claim difference_claim(const Question *question) {
    return claim_differs(question->arena, question->path, question->result, question->other);
}

Example example_differs(Arena *arena, Path *path, const Step *result, const Step *wanted) {
    return settle(&(Question){arena, path, result, wanted},
                  &(Fault){difference_claim, difference_in_grid, difference_at, false});
}

static Answer cell_is_by_zero(const Cell *own, const Cell *other) {
    (void)other;
    if (own->flags & CELL_BY_ZERO) {
        return ANSWER_YES;
    }
    return own->flags & CELL_UNKNOWN ? ANSWER_UNKNOWN : ANSWER_NO;
}

static Example by_zero_in_grid(const Question *question, Simulation *simulation,
                               const Grid *result) {
    (void)question;
    (void)simulation;
    return first_cell(result, result, cell_is_by_zero);
}

static Answer by_zero_at(const Question *question, const int64_t *index) {
    return sample_of(question->arena, question->path, question->result, index).kind ==
                   SAMPLE_BY_ZERO
               ? ANSWER_YES
               : ANSWER_UNKNOWN;
}

static Claim by_zero_claim(const Question *question) {
    return claim_by_zero(question->arena, question->path, question->result);
}

Example example_by_zero(Arena *arena, Path *path, const Step *result) {
    return settle(&(Question){arena, path, result, NULL},
                  &(Fault){by_zero_claim, by_zero_in_grid, by_zero_at, false});
}

static bool is_reached(const Tensor *input, const bool *reached, const int64_t *index) {
    Wide place = sym_value(input->offset);
    for (int axis = 0; axis < input->shape.rank; axis++) {
        place += index[axis] * sym_value(input->strides[axis]);
    }
    return reached[place];
}

static Example unreached_in_grid(const Question *question, Simulation *simulation,
                                 const Grid *result) {
    const Tensor *input = &question->other->tensor;
    Grid grid = {0};
    if (!simulate(simulation, question->other, &grid)) {
        return (Example){.answer = ANSWER_UNKNOWN};
    }
    const bool *reached = simulation_reached(simulation, result);
    Example example = {.answer = ANSWER_YES, .has_element = true};
    int64_t passed = 0;
    for (; passed < grid.count && is_reached(input, reached, example.first); passed++) {
        grid_advance(&grid, example.first);
    }
    for (int axis = 0; axis < grid.rank && passed < grid.count; axis++) {
        int64_t index[MAX_RANK];
        memcpy(index, example.first, sizeof index);
        while (index[axis] < grid.sizes[axis] && !is_reached(input, reached, index)) {
            example.last[axis] = index[axis]++;
        }
    }
    return passed < grid.count ? example : (Example){.answer = ANSWER_NO};
}

static Claim unreached_claim(const Question *question) {
    return claim_unreached(question->arena, question->path, question->result, question->other);
}

Example example_unreached(Arena *arena, Path *path, const Step *result, const Step *input) {
    return settle(&(Question){arena, path, result, input},
                  &(Fault){unreached_claim, unreached_in_grid, NULL, true});
}
