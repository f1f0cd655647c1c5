/* Calls every row of the table with seeded random arguments, most of which make no sense. */
#include "analyzer/ops/table.h"
#include "tests/support/unit.h"

enum {
    CALLS_PER_ROW = 1500,
    MOST_ARGUMENTS = 5
};

typedef struct {
    OpRun run;
    SymPool *pool;
    uint64_t seed;
} Trial;

static int64_t pick(Trial *trial, int64_t low, int64_t high) {
    return random_between(&trial->seed, low, high);
}

static const Step *random_input(Trial *trial, bool numpy) {
    Shape shape = {.rank = (int)pick(trial, 0, 5)};
    for (int axis = 0; axis < shape.rank; axis++) {
        shape.sizes[axis] = sym_int(trial->pool, pick(trial, 0, 30) ? 1 << pick(trial, 0, 2) : 0);
    }
    InputSpec input = {.dtype = (DType)pick(trial, 0, DTYPE_COUNT - 1),
                       .layout = pick(trial, 0, 2) ? LAYOUT_CONTIGUOUS : LAYOUT_COLUMN_MAJOR,
                       .numpy = numpy};
    return op_input(&trial->run, &input, &shape, NULL);
}

static Arg random_integer(Trial *trial) {
    Wide value =
        pick(trial, 0, 40) ? pick(trial, -1, 3) : (Wide)pick(trial, -2, 2) * ((Wide)1 << 62);
    return (Arg){.kind = ARG_INT, .integer = sym_int(trial->pool, value)};
}

static Arg random_argument(Trial *trial, bool numpy, int depth) {
    static const char *const WORDS[] = {"reflect",
                                        "wrap",
                                        "pad",
                                        "F",
                                        "A",
                                        "int",
                                        "max",
                                        "ab->ba",
                                        "a b -> (b a)",
                                        "... a -> ...",
                                        "torch.channels_last"};
    Arg arg = {.kind = (ArgKind)pick(trial, ARG_NONE, ARG_SYMBOL),
               .real = 0.5,
               .string = WORDS[pick(trial, 0, COUNT_OF(WORDS) - 1)],
               .dtype = (DType)pick(trial, 0, DTYPE_COUNT - 1)};
    arg.kind = pick(trial, 0, 4) ? arg.kind : ARG_SEQUENCE;
    if (arg.kind == ARG_INT || depth > 2 || pick(trial, 0, 2 + 2 * depth) > 1) {
        return random_integer(trial);
    }
    if (arg.kind == ARG_TENSOR) {
        arg.tensor = random_input(trial, numpy);
    } else if (arg.kind == ARG_SEQUENCE || arg.kind == ARG_SLICE) {
        arg.count = arg.kind == ARG_SLICE ? 3 : (size_t)pick(trial, 0, 4);
        Arg *items = ARENA_ARRAY(trial->run.arena, Arg, arg.count);
        for (size_t i = 0; i < arg.count; i++) {
            items[i] = random_argument(trial, numpy, depth + 1);
        }
        arg.items = items;
    }
    return arg;
}

static void assert_same_shape(Trial *trial, const Shape *a, const Shape *b) {
    assert_true(sym_is_true(shapes_equal(trial->pool, a, b)));
}

/* The moves lead from the source's shape to the result's, which lies within its storage. */
static void assert_sound(Trial *trial, const Step *step) {
    const Shape *shape = step->previous ? &step->previous->tensor.shape : &step->tensor.shape;
    for (size_t i = 0; i < step->moves.count; i++) {
        assert_same_shape(trial, shape, &step->moves.items[i]->from);
        shape = &step->moves.items[i]->to;
    }
    assert_same_shape(trial, shape, &step->tensor.shape);
    Wide span = sym_value(tensor_span(trial->run.path, &step->tensor));
    assert_true(span * dtype_size(step->tensor.dtype) <= sym_value(step->owner->bytes));
    assert_int_equal(step->owner == step, step->effect == EFFECT_COPY);
    assert_false(step->effect == EFFECT_COPY && (step->traits & TRAIT_NEVER_COPIES));
}

/* Gives whether the call made a result. */
static bool try_call(Trial *trial, const Op *op) {
    static const char *const KEYWORDS[] = {"dtype",           "memory_format", "order", "copy",
                                           "constant_values", "keepdims",      "a"};
    Error error = {0};
    trial->run.error = &error;
    trial->run.raised = NULL;
    bool numpy = op_is_numpy(op) || (op->homes & HOME_NDARRAY && pick(trial, 0, 1));
    Arg args[MOST_ARGUMENTS];
    size_t count = (size_t)pick(trial, 1, pick(trial, 2, MOST_ARGUMENTS));
    for (size_t i = 0; i < count; i++) {
        args[i] = random_argument(trial, numpy, 0);
    }
    if (op_tensor_position(op) >= 0 && pick(trial, 0, 30)) {
        args[op_tensor_position(op)] =
            (Arg){.kind = ARG_TENSOR, .tensor = random_input(trial, numpy)};
    }
    if (pick(trial, 0, 4) == 0) {
        args[count - 1].keyword = KEYWORDS[pick(trial, 0, COUNT_OF(KEYWORDS) - 1)];
    }
    Arg result = {0};
    bool done = op_call(&trial->run, op, args, count, (Site){0}, &result);
    assert_int_equal(done + (error.message != NULL) + (trial->run.raised != NULL), 1);
    for (size_t i = 0; done && i < (result.kind == ARG_TENSOR ? 1 : result.count); i++) {
        assert_sound(trial, result.kind == ARG_TENSOR ? result.tensor : result.items[i].tensor);
    }
    return done;
}

static void each_call_raises_is_refused_or_gives_a_sound_step(void **state) {
    size_t results = 0;
    size_t row = 0;
    for (; op_at(row); row++) {
        Arena *arena = arena_child(*state);
        SymPool *pool = sym_pool_new(arena);
        Sym all = sym_bool(pool, true);
        Path *path = explorer_next(explorer_new(prover_new(pool, all, DEFAULT_WORK_LIMIT), all));
        Trial trial = {.run = {.arena = arena, .path = path, .graph = graph_new(arena)},
                       .pool = pool,
                       .seed = row + 1};
        for (int i = 0; i < CALLS_PER_ROW; i++) {
            results += try_call(&trial, op_at(row));
        }
        arena_free(arena);
    }
    assert_true(results > row * CALLS_PER_ROW / 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_call_raises_is_refused_or_gives_a_sound_step),
    };
    return cmocka_run_group_tests_name("ops with random arguments", tests, NULL, NULL);
}
