/* The step rules over free sizes: exact at every size, with few splits and plain formulas. */
#include "tests/support/ops_cases.h"

typedef struct {
    const char *input, *step;
} Chainlet;

/* clang-format off */
static const Chainlet SMALL_CHAINS[] = {
    {"[A, B, C]", "permute(2, 0, 1).reshape(C, -1).view(-1)"},
    {"[A, B, C]", "x[:, 1:, :-1].reshape(A, -1).t().flatten()"},
    {"[A, B, C]", "x[::2, -2:].clone().view(-1, 2)"},
    {"[A, B, C]", "view(A, B // 2, 2, C // 2, 2).transpose(2, 3).reshape(-1, 4)"},
    {"[A, B, C]", "unfold(1, 2, 1).unfold(2, A, 2).clone().flatten(1)"},
    {"[A, 2, B, C], layout: channels_last", "F.pad(x, (0, C % 2, 0, B - 2)).roll(1, 2).flip(1)"},
    {"[A, 2, B, C]",
     "F.pad(x, (0, C % 2, 0, B % 2)).contiguous(memory_format=torch.channels_last)"},
    {"[2, B, C, A]", "F.pad(x.permute(0, 3, 1, 2), (1, 1, 1, 0), 'reflect').roll(A, 3)"},
    {"[2, B, C]", "F.pad(x, (A - 2, 1), 'circular').squeeze().unsqueeze(1)"},
    {"[A, B, C], dtype: uint8",
     "(x.permute(1, 2, 0)[::2] / 255 - torch.tensor([[1.0], [2.0]])).half()"},
    {"[A, 1, B]", "expand(-1, C, -1).transpose(0, 2).clone().reshape(B, -1)"},
    {"[B, C]", "window(x, 0, 2, A + 1, edge='pad').window(1, 2, 2, edge='spread').diagonal(1)"},
    {"[1, B, C]", "F.fold(F.unfold(x, 2, 1, A % 2), (B, C), 2, 1, 0)"},
    {"[A, 4, B, C], layout: channels_last", "F.pixel_unshuffle(F.pixel_shuffle(x, 2), 4)"},
    {"[A, B], strides: [C, 1]", "reshape(-1).as_strided((B, 2), (A, 1)).chunk(3)[-1]"},
    {"[A, B, C], library: numpy",
     "np.pad(x[::-1].T, ((0, 3), (A, 0), (0, 0)), 'reflect').ravel('F')"},
    {"[A * B, C]", "rearrange(x, '(a b) c -> (b c) a', a=2).tensor_split(2)[1]"},
};
/* clang-format on */

static void assert_same_at(Point point, Sym formula, Sym number) {
    assert_int_equal((int64_t)sym_evaluate(formula, point), (int64_t)sym_value(number));
}

static void assert_steps_agree(Point point, const Step *symbolic, const Step *fixed) {
    assert_int_equal(symbolic->effect, fixed->effect);
    assert_int_equal(symbolic->tensor.shape.rank, fixed->tensor.shape.rank);
    assert_same_at(point, symbolic->bytes, fixed->bytes);
    assert_same_at(point, symbolic->tensor.offset, fixed->tensor.offset);
    for (int axis = 0; axis < fixed->tensor.shape.rank; axis++) {
        assert_same_at(point, symbolic->tensor.shape.sizes[axis], fixed->tensor.shape.sizes[axis]);
        assert_same_at(point, symbolic->tensor.strides[axis], fixed->tensor.strides[axis]);
    }
}

static void assert_traces_agree(const Analysis *analysis, const int64_t *sizes) {
    Point point = analysis_point_at(analysis, sizes);
    const Trace *symbolic = analysis_part_at(analysis, point)->trace;
    const Trace *fixed = analysis_trace_at(analysis, sizes);
    assert_int_equal(symbolic->steps.count, fixed->steps.count);
    assert_int_equal(symbolic->raised ? (int)symbolic->raised->kind : -1,
                     fixed->raised ? (int)fixed->raised->kind : -1);
    for (size_t i = 0; i < fixed->steps.count; i++) {
        assert_steps_agree(point, symbolic->steps.items[i], fixed->steps.items[i]);
    }
}

/* The strides of empty tensors and of axes of size 1 included. */
static void formulas_give_the_fixed_results_at_every_size(void **state) {
    const char *params = "A: {min: 0, max: 3}, B: {min: 0, max: 4}, C: {min: 1, max: 4}";
    for (size_t i = 0; i < COUNT_OF(SMALL_CHAINS); i++) {
        const Analysis *analysis = layout_from(
            *state, step_spec(*state, params, SMALL_CHAINS[i].input, SMALL_CHAINS[i].step));
        assert_true(sym_is_false(analysis->unexplored));
        for (int64_t n = 0; n < 80; n++) {
            assert_traces_agree(analysis, (int64_t[]){n % 4, n / 4 % 5, n / 20 + 1});
        }
    }
}

static const char WIDE_PARAMS[] =
    "N: {min: 1, max: 64}, H: {min: 512, max: 100000}, W: {min: 512, max: 100000}";

static void common_layouts_split_only_where_the_outcome_differs(void **state) {
    static const struct {
        const char *step;
        size_t parts;
    } CASES[] = {
        {"unfold(2, 16, 16).unfold(3, 16, 16).permute(0, 2, 3, 1, 4, 5).reshape(N, -1, 768)", 1},
        {"unfold(2, 16, 16).unfold(3, 16, 16).float().half()", 1},
        {"F.pad(x, (0, -W % 7, 0, -H % 7)).roll((-3, -3), (2, 3))", 1},
        {"view(N, 3, H // 7, 7, W // 7, 7)", 2},
        {"(x / 255 - torch.tensor([1.0, 2.0, 3.0]).view(3, 1, 1)).flatten(2)", 1},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Analysis *analysis =
            layout_from(*state, step_spec(*state, WIDE_PARAMS, "[N, 3, H, W]", CASES[i].step));
        assert_int_equal(analysis->parts.count, CASES[i].parts);
    }
}

static void formulas_stay_plain(void **state) {
    static const StepCase CASES[] = {
        {"[H, W]", "unfold(0, 512, 384)", "[(H - 512) // 384 + 1, W, 512] strides [384*W, 1, W]"},
        {"[H]", "window(0, 512, 384, edge='shift')", "[ceil_div(H - 512, 384) + 1, 512]"},
        {"[N, H, W]", "reshape(N, -1)", "[N, H*W] strides [H*W, 1]"},
        {"[H, W]", "x[1:-1, ::2]", "[H - 2, ceil_div(W, 2)] strides [W, 2] offset W"},
        {"[H]", "x * H", "copy float32 [H] strides [1]"},
    };
    check_step_cases(*state, WIDE_PARAMS, CASES, COUNT_OF(CASES));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(formulas_give_the_fixed_results_at_every_size),
        ARENA_TEST(common_layouts_split_only_where_the_outcome_differs),
        ARENA_TEST(formulas_stay_plain),
    };
    return cmocka_run_group_tests_name("ops over free sizes", tests, NULL, NULL);
}
