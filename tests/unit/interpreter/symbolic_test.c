/* Python over free sizes: each part's formula must give what Python gives at every size in it. */
#include <math.h>
#include <string.h>

#include "tests/support/script.h"

enum {
    SIDE = 24,
    POINTS = SIDE * SIDE,
    RANDOM_EXPRESSIONS = 400
};

#define RAISES NAN

/* Python's text, and its value at each H and W from 1 to SIDE, found with C's doubles. */
typedef struct {
    const char *text;
    double values[POINTS];
} Sample;

typedef struct {
    int parts;
    double values[POINTS];
} Answers;

static const Analysis *layout_with(Arena *arena, long largest) {
    return layout_from(arena, str_format(arena,
                                         "params: {H: {min: 1, max: %ld}, W: {min: 1, max: %ld}}\n"
                                         "input: {shape: [1]}\nsteps: []\n",
                                         largest, largest));
}

static Answers answers_to(const Analysis *analysis, const char *text) {
    Arena *arena = analysis->arena;
    Error error = {0};
    const PyNode *node = py_parse_expression(
        arena, excerpt_of_source(source_new(arena, "e", text, strlen(text))), &error);
    Sym all = sym_bool(analysis->program->pool, true);
    Explorer *explorer =
        explorer_new(prover_new(sym_pool(all), all, 100 * (int64_t)DEFAULT_WORK_LIMIT), all);
    Answers answers = {0};
    for (Path *path; (path = explorer_next(explorer)); answers.parts++) {
        error = (Error){0};
        Sym value = trace_integer(analysis->parts.items[0].trace, node, path, &error);
        if (!value && (strstr(error.message, "too many") || strstr(error.message, "expected"))) {
            fail_msg("%s: %s", text, error.message);
        }
        for (int i = 0; i < POINTS; i++) {
            Point point = {(int64_t[]){i / SIDE + 1, i % SIDE + 1}, 2};
            if (sym_evaluate(path_condition(path), point)) {
                answers.values[i] = value ? (double)sym_evaluate(value, point) : RAISES;
            }
        }
    }
    assert_true(sym_is_false(explorer_unexplored(explorer)));
    return answers;
}

static void assert_agrees(const Analysis *analysis, const Sample *sample) {
    Answers answers = answers_to(analysis, sample->text);
    for (int i = 0; i < POINTS; i++) {
        double got = answers.values[i];
        if (isnan(got) ? !isnan(sample->values[i]) : got != sample->values[i]) {
            fail_msg("%s at H=%d, W=%d is %g, not %g", sample->text, i / SIDE + 1, i % SIDE + 1,
                     sample->values[i], got);
        }
    }
}

static Sample random_leaf(Arena *arena, uint64_t *seed, bool two_sizes) {
    static const double NUMBERS[] = {2, 3, 7, 49, 10, 0.5, 0.25, 1.5, 0.1, 0.3, 0.7, 0.8, 1.1};
    int64_t pick = random_between(seed, -12, COUNT_OF(NUMBERS) - 1);
    bool is_width = two_sizes && pick < -7;
    Sample leaf = {.text = pick >= 0  ? str_format(arena, "%g", NUMBERS[pick])
                           : is_width ? "W"
                                      : "H"};
    for (int i = 0; i < POINTS; i++) {
        int size = (is_width ? i % SIDE : i / SIDE) + 1;
        leaf.values[i] = pick >= 0 ? NUMBERS[pick] : size;
    }
    return leaf;
}

static double remainder_of(double a, double b) {
    double rest = fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static double floor_quotient(double a, double b) {
    double quotient = (a - fmod(a, b)) / b - (remainder_of(a, b) != fmod(a, b));
    return floor(quotient) + (quotient - floor(quotient) > 0.5);
}

static double apply(const char *op, double a, double b) {
    if (strchr("/%", op[0]) && b == 0) {
        return RAISES;
    }
    switch (op[0]) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    case '%':
        return remainder_of(a, b);
    default:
        return op[1] ? floor_quotient(a, b) : a / b;
    }
}

static Sample random_sample(Arena *arena, uint64_t *seed, int operations, bool two_sizes) {
    static const char *const OPERATORS[] = {"+", "-", "*", "*", "/", "/", "/", "//", "%", "root"};
    if (operations == 0) {
        return random_leaf(arena, seed, two_sizes);
    }
    const char *op = OPERATORS[random_between(seed, 0, COUNT_OF(OPERATORS) - 1)];
    bool is_root = op[0] == 'r';
    int on_right = is_root ? 0 : (int)random_between(seed, 0, operations - 1);
    Sample left = random_sample(arena, seed, operations - 1 - on_right, two_sizes);
    Sample right = random_sample(arena, seed, on_right, two_sizes);
    left.text = is_root ? str_format(arena, "math.sqrt(%s)", left.text)
                        : str_format(arena, "(%s %s %s)", left.text, op, right.text);
    for (int i = 0; i < POINTS; i++) {
        left.values[i] =
            is_root ? sqrt(left.values[i]) : apply(op, left.values[i], right.values[i]);
    }
    return left;
}

static double is_at_least_three(double number) {
    return isnan(number) ? number : number >= 3;
}

static void test_floats_end_in_the_integers_that_python_gets(void **state) {
    static const struct {
        const char *before, *after;
        double (*finish)(double);
    } ENDINGS[] = {{"int(", ")", trunc},
                   {"math.floor(", ")", floor},
                   {"math.ceil(", ")", ceil},
                   {"round(", ")", nearbyint},
                   {"int(", " >= 3)", is_at_least_three}};
    uint64_t seed = 5;
    for (int round = 0; round < RANDOM_EXPRESSIONS; round++) {
        Arena *arena = arena_child(*state);
        Sample sample = random_sample(arena, &seed, 1 + round % 4, round % 8 < 2);
        size_t ending = (size_t)round % COUNT_OF(ENDINGS);
        sample.text =
            str_format(arena, "%s%s%s", ENDINGS[ending].before, sample.text, ENDINGS[ending].after);
        for (int i = 0; i < POINTS; i++) {
            sample.values[i] = ENDINGS[ending].finish(sample.values[i]);
        }
        assert_agrees(layout_with(arena, SIDE), &sample);
        arena_free(arena);
    }
}

/* Both sides are Python, and the second has only integers. */
static void test_usual_idioms_need_no_split_by_value(void **state) {
    static const char *const SAME[][2] = {
        {"math.ceil(H / 7)", "(H + 6) // 7"},
        {"math.ceil(H / W)", "-(-H // W)"},
        {"math.floor((H - 3) / 5 + 1)", "(H + 2) // 5"},
        {"int(H / 6 + 0.5)", "(H + 3) // 6"},
        {"math.ceil(H / W - 1e-8)", "-(-H // W)"},
        {"math.floor(H / W - 1e-8)", "(H - 1) // W"},
        {"int((9 - H) / 4 + 1e-6)", "(9 - H) // 4 if H <= 9 else -((H - 10) // 4)"},
        {"round(H / 2 + 1e-6)", "(H + 1) // 2"},
        {"int(H * 0.75)", "3 * H // 4"},
        {"int(H * 0.8)", "4 * H // 5"},
        {"math.ceil(H * (1 / 3))", "(H + 2) // 3"},
        {"int(2 * H * W / (7 * H * 7 * W / 7 / 7))", "2"},
        {"int(H ** 0.5)", "math.isqrt(H)"},
        {"int(np.ceil(H / 16)) + np.floor(W / 2).astype(int)", "(H + 15) // 16 + W // 2"},
        {"int(H // 2.0 + H % 2.0)", "H // 2 + H % 2"},
        {"H ** 0.5 == int(H ** 0.5)", "math.isqrt(H) ** 2 == H"},
        {"W - 3 < math.sqrt(H)", "W < 3 or (W - 3) ** 2 < H"},
        {"math.ceil(np.log2(min(H, 99)))", "(min(H, 99) - 1).bit_length()"},
        {"int(math.log2(min(H, 99)))", "min(H, 99).bit_length() - 1"},
        {"int(np.round(np.sqrt(H)))", "(math.isqrt(4 * H) + 1) // 2"},
        {"round(math.log2(min(H, 5)))", "(H > 1) + (H > 2)"},
        {"H / W > 1.5", "2 * H > 3 * W"},
        {"(H & ~3) + (W >> 1)", "H - H % 4 + W // 2"},
        {"torch.div(5 - H, 2, rounding_mode='trunc')", "int((5 - H) / 2)"},
        {"(H, W) < (3, 4)", "H < 3 or H == 3 and W < 4"},
        {"H in (2, 5) and 2 < W <= H", "H == 5 and W > 2 and W < 6"},
        {"int(any(H > 2 // n for n in (1, 0)))", "1 if H > 2 else 1 // 0"},
        {"H - 1 and W // (H - 1)", "0 if H == 1 else W // (H - 1)"},
        {"H > 1 and W // (H - 1) > 2", "H > 1 and W >= 3 * H - 3"},
        {"(3, 4, 5)[H % 3] + len(range(0, min(W, 9), 4))", "3 + H % 3 + 1 + (W > 4) + (W > 8)"},
    };
    for (size_t i = 0; i < COUNT_OF(SAME); i++) {
        const Analysis *analysis = layout_with(*state, 1000000);
        Answers first = answers_to(analysis, SAME[i][0]);
        Answers second = answers_to(analysis, SAME[i][1]);
        assert_in_range(first.parts, 1, 9);
        assert_memory_equal(first.values, second.values, sizeof first.values);
    }
}

static void test_conditions_split_only_at_a_branch(void **state) {
    const Analysis *analysis = layout_with(*state, 100);
    assert_int_equal(answers_to(analysis, "H > 3 and not (W % 2 or 1 < H < W)").parts, 1);
    assert_int_equal(answers_to(analysis, "1 if H % 4 or W % 4 else 2").parts, 2);
}

static void test_a_float_that_cannot_be_settled_is_refused(void **state) {
    static const ScriptCase CASES[] = {
        {"x = x[: int(H * 0.7)]", "takes too many values to follow each one (narrow"},
        {"x = x[: int(H * H * H / 3)]", "takes too many values"},
        {"if H > 9: pass\nif H < 400: x = torch.eig(x)",
         "unknown step `torch.eig`, in a branch taken where H "},
        {"if H < 9:\n  if H > 2: n = 1 + ()", "(rule those sizes out with `assume`)"},
        {"n = H ** 17", "this number is too large"},
        {"n = int((H * 10**15) / 3)", "takes too many values"},
        {"n = (2**53 + 1) / 1", "a float cannot hold the integer 9007199254740993"},
        {"n = int(1e300)", "this number is too large"},
        {"n = int(math.inf)", "raises at step 1, layout.yaml:4:7: inf cannot be made an integer"},
        {"n = (-8) ** (1 / 3)", "has no value as a float"},

    };
    assert_blocks(*state, "params: {H: {min: 1, max: 1000000}}\ninput: {shape: [H]}\n", NULL, CASES,
                  COUNT_OF(CASES));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_floats_end_in_the_integers_that_python_gets),
        ARENA_TEST(test_usual_idioms_need_no_split_by_value),
        ARENA_TEST(test_conditions_split_only_at_a_branch),
        ARENA_TEST(test_a_float_that_cannot_be_settled_is_refused),
    };
    return cmocka_run_group_tests_name("python_symbolic", tests, NULL, NULL);
}
