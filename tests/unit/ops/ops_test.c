/*
 * The step rules at fixed sizes: spellings, messages, refusals and limits. Shapes and strides in
 * bulk are held against PyTorch by the cases in tests/torch/recorded/.
 */
#include "analyzer/numbers/constants.h"
#include "analyzer/ops/table.h"
#include "tests/support/ops_cases.h"

#define CHECK(cases) check_step_cases(*state, "", cases, COUNT_OF(cases))
#define NUMPY ", library: numpy"
#define ONES_8 "1, 1, 1, 1, 1, 1, 1, 1"
#define ONES_32 ONES_8 ", " ONES_8 ", " ONES_8 ", " ONES_8

/* clang-format off */
static void binds_arguments_as_python_does(void **state) {
    static const StepCase CASES[] = {
        {"[6]", "unfold(step=2, dimension=0, size=3)", "view float32 [2, 3] strides [2, 1]"},
        {"[2, 3]", "torch.permute(input=x, dims=(1, 0))", "[3, 2] strides [1, 3]"},
        {"[2]", "window(0, size=8, step=2, edge='pad')", "copy float32 [1, 8]"},
        {"[2, 3]", "x.view(size=[6])", "[6] strides [1]"},
        {"[2, 3]", "x.sum(axis=1, keepdims=True)", "copy float32 [2, 1]"},
        {"[6]", "unfold(0, 3)", "refused: `unfold` needs its argument `step` | its arguments are"},
        {"[6]", "unfold(0, 3, 1, 1)", "refused: too many arguments for `unfold`"},
        {"[6]", "unfold(0, 3, stpe=1)", "no argument `stpe` | did you mean `step`?"},
        {"[6]", "unfold(0, 3, 1, size=1)", "refused: `unfold` gets `size` twice"},
        {"[6]", "x.t(colour=1)", "| it takes no arguments besides the tensor"},
        {"[6]", "x.clone(torch.channels_last)", "refused: too many arguments"},
        {"[6]", "rearrange(x, 'a -> a', 2)", "refused: too many arguments"},
        {"[6]", "unfold(0, 'a', 1)", "`size` of `unfold` must be an integer, not a string"},
        {"[6]", "view(6 / 2, 2)", "invalid-step: `size` of `view` must be an integer, not a float"},
        {"[6]", "view_as(3)", "must be a tensor, not an integer"},
        {"[6]", "unsqueeze((0, 1))", "must be an integer, not a sequence"},
        {"[6]", "x.sum(0, 'yes')", "must be True or False, not a string"},
        {"[6]", "x.max((0,))", "must be an integer, not a sequence"},
        {"[6]", "F.pad(x, (1, 1), 3)", "must be a string, not an integer"},
        {"[6]", "F.pad(x, (1, 1), value='a')", "must be a number, not a string"},
        {"[6]", "clone(memory_format=3)", "must be a format such as torch.channels_last"},
        {"[6]", "x.to(dtype=[1])", "must be a dtype, not a sequence"},
        {"[6]", "x.to('float128')", "refused: unknown dtype `float128`"},
        {"[6]", "x.mul('a')", "must be a number or a tensor, not a string"},
        {"[6]", "rearrange(x, 3)", "must be a string, not an integer"},
    };
    CHECK(CASES);
}

static void says_why_pytorch_raises(void **state) {
    static const StepCase CASES[] = {
        {"[2, 5]", "unfold(1, 8, 1)",
         "window-too-large: a window of 8 does not fit in axis 1, whose size is 5 | "
         "the shape is [2, 5] | check the axis, or pad it by 3"},
        {"[5]", "window(0, 3, dilation=3)", "a window of 7 (3 elements, 3 apart) does not fit"},
        {"[5]", "window(0, 3, edge='wrap')", "| use 'drop', 'pad', 'shift' or 'spread'"},
        {"[5]", "unfold(0, 9, 0)", "invalid-step: `step` of `unfold` must be at least 1, not 0"},
        {"[2, 5]", "unfold(2, 1, 1)",
         "no axis 2 in a tensor of shape [2, 5] | `dimension` must be from -2 to 1"},
        {"[2, 5]", "view(3, -1)",
         "shape-mismatch: the 10 elements of [2, 5] do not fit the shape [3, -1] | "
         "10 is not a multiple of 3"},
        {"[2, 5]", "view(3, 4)", "| that shape has 12 elements"},
        {"[0, 5]", "view(0, -1)", "| beside a size of 0, -1 could stand for anything"},
        {"[2, 5]", "view(-2, 5)", "invalid-step: a size cannot be -2"},
        {"[2, 5]", "unflatten(0, ())", "invalid-step: `sizes` of `unflatten` is empty"},
        {"[2, 1, 5]", "permute(2, 1, 0).view(10)",
         "view-fails: [5, 1, 2] with strides [1, 5, 5] cannot be viewed as [10] | "
         "to merge axes 0 and 2, the stride of axis 0 must be 10, not 1"},
        {"[10]", "as_strided((3, 4), (3, 1), 1)",
         "out-of-bounds: the view reaches element 10 of a storage of 10"},
        {"[10]", "as_strided((3, 4), (3,))", "invalid-step: the view has 2 sizes but 1 stride |"},
        {"[10]", "as_strided((3,), (-1,))",
         "invalid-step: `stride` of `as_strided` must be at least 0"},
        {"[2, 3]", "expand(3)", "shape-mismatch: [3] has fewer axes than the tensor"},
        {"[3]", "expand(-1, 3)", "invalid-step: a new axis cannot have size -1"},
        {"[3]", "x[::0]", "invalid-step: the step of a slice cannot be 0"},
        {"[3]", "x[::-1]", "| reverse the axis with `flip(0)`"},
        {"[3]", "x[0, 0]", "invalid-step: the index names 2 axes, but the tensor has 1"},
        {"[3]", "x[1.0:]", "invalid-step: `start` of `index` must be an integer, not a float"},
        {"[2, 3]", "movedim((0, 1), 0)", "`source` names 2 axes, but `destination` names 1"},
        {"[2, 3]", "roll((1, 2), 0)", "invalid-step: `roll` has 2 shifts for 1 axis"},
        {"[2, 3, 4]", "rot90(1, (0, 1, 2))", "invalid-step: `rot90` needs 2 axes, not 3"},
        {"[2, 3]", "F.pad(x, (1, 1, 1))",
         "invalid-step: `pad` has 3 numbers for a tensor with 2 axes"},
        {"[2, 3]", "F.pad(x, (1, 1), 'reflect', 1)",
         "invalid-step: reflect padding takes no `value`"},
        {"[2, 3]", "F.pad(x, (3, 1), 'reflect')", "| each side can take at most 2"},
        {"[2, 3]", "F.pad(x, (-2, 2), 'circular')", "| each side can take at most 1"},
        {"[3], dtype: uint8", "F.pad(x, (1, 1), value=256)", "the value 256 does not fit in uint8"},
        {"[3], dtype: int8", "F.pad(x, (1, 1), value=-129)", "the value -129 does not fit in int8"},
        {"[3]", "F.pad(x, (1, 1), value=1e39)", "the value 1e+39 does not fit in float32"},
        {"[3], dtype: half", "F.pad(x, (1, 1), value=-1e9)",
         "the value -1e+09 does not fit in float16"},
        {"[3], dtype: uint8", "x.fill_(-1).fill_(256)", "the value 256 does not fit in uint8"},
        {"[1, 4, 4]", "F.unfold(x, (2, 2, 2))", "must be one number or two, not 3"},
        {"[4, 9]", "F.fold(x, 1, 2)",
         "shape-mismatch: a window of 2 does not fit in the output's height of 1"},
        {"[4, 9]", "F.fold(x, 5, 2)",
         "the output has room for 4 x 4 windows, but the tensor holds 9"},
        {"[2, 3]", "sliding_window_view(x, 2)", "invalid-step: the window has 1 size for 2 axes"},
        {"[1]", "expand(4).add_(1)", "invalid-step: PyTorch refuses `add_` on an expanded tensor"},
        {"[3]", "x.add_(torch.ones(2, 3))", "invalid-step: [2, 3] cannot be written into [3]"},
        {"[3], dtype: uint16", "x + torch.tensor([1, 2, 3])",
         "no common dtype for uint16 and int64"},
        {"[0]", "x.amax(0)", "invalid-step: axis 0 is empty"},
        {"[2, 3]", "x.t().contiguous(memory_format=torch.preserve_format)", "cannot copy with"},
        {"[2, -1]", "x", "invalid-step: axis 1 of the input has a negative size, -1"},
        {"[2], strides: [-1]", "x", "invalid-step: axis 0 of the input has a negative stride, -1"},
    };
    CHECK(CASES);
}

static void raises_where_a_write_cannot_be_made(void **state) {
    static const StepCase CASES[] = {
        {"[4], dtype: half", "x.masked_fill_(torch.tensor([True]), -1e9)",
         "invalid-step: the value -1e+09 does not fit in float16"},
        {"[4]", "x.masked_fill_(torch.tensor([True]), -1e9)", "same float32"},
        {"[4]", "x.masked_fill_(torch.tensor([True, False]), 1)", "[2] cannot be written into [4]"},
{"[4]", "x.masked_fill_(torch.ones(4), 1)", "a mask must be of bools, not float32"},
        {"[4]", "x.masked_fill_(opaque(x), 1)", "same float32"},
        {"[4]", "x.fill_(torch.ones(4))", "`fill_` takes one value, not a tensor of shape [4]"},
        {"[4]", "x.fill_(torch.tensor(2))", "same float32"},
        {"[4], dtype: int32", "x.sqrt_()", "a result of float32 cannot be written into a tensor of int32"},
        {"[4], dtype: int32", "x.clamp_(max=0.5)", "a result of float32 cannot be written"},
        {"[4], dtype: int32", "x.add_(1, alpha=0.5)", "a result of float32 cannot be written"},
        {"[4], dtype: int32", "x.clamp_(0, 2).pow_(2).floor_()", "same int32"},
        {"[4], dtype: uint8" NUMPY, "x.fill(-1)", "the value -1 does not fit in uint8"},
        {"[8]" NUMPY, "sliding_window_view(x, 2)[::2].fill(0)", "this view, which is read-only"},
        {"[8]" NUMPY, "sliding_window_view(x, 2, writeable=True).fill(0)", "same float32"},
        {"[8]" NUMPY, "sliding_window_view(x, 2).reshape(-1).fill(0)", "same float32"},
        {"[8]" NUMPY, "np.broadcast_to(x, (8,)).fill(0)", "which is read-only"},
        {"[3, 3]" NUMPY, "x.diagonal().fill(0)", "which is read-only"},
        {"[8]" NUMPY, "np.lib.stride_tricks.as_strided(x, writeable=False).fill(0)", "read-only"},
    };
    CHECK(CASES);
}

static void reads_patterns_and_equations(void **state) {
    static const StepCase CASES[] = {
        {"[2, 3, 4]", "rearrange(x, '... c -> c (...)')", "view float32 [4, 6] strides [1, 4]"},
        {"[2, 1, 4]", "rearrange(x, 'a 1 c -> c a')", "[4, 2] strides [1, 4]"},
        {"[2, 3]", "einops.repeat(x, 'a b -> a 2 b')", "view float32 [2, 2, 3] strides [3, 0, 1]"},
        {"[2, 6]", "einops.reduce(x, 'a (b 2) -> a b', 'mean')", "copy float32 [2, 3]"},
        {"[2, 3]", "rearrange(x, 'a b')", "invalid-step: the pattern 'a b' has no `->`"},
        {"[2, 3]", "rearrange(x, 'a a -> a')", "`a` appears twice"},
        {"[2, 3]", "rearrange(x, 'a b -> a')", "`b` is only on the left"},
        {"[2, 3]", "rearrange(x, 'a b -> a b 2')", "`2` is only on the right"},
        {"[2, 3]", "rearrange(x, 'a ... -> a')", "`...` is only on the left"},
        {"[2, 3]", "rearrange(x, 'a b -> a b ...')", "needs it on the left, outside brackets"},
        {"[2, 3]", "rearrange(x, '... ... -> ...')", "can have only one `...`"},
        {"[2, 3]", "rearrange(x, 'a ((b)) -> a b')", "cannot nest"},
        {"[2, 3]", "rearrange(x, 'a b -> (a b')", "must come in pairs"},
        {"[2, 3]", "rearrange(x, 'a, b -> a b')", "a pattern cannot hold `,`"},
        {"[2, 3]", "rearrange(x, 'a _ -> a _')", "`_` cannot name an axis"},
        {"[2, 3]", "rearrange(x, 'a 0 -> a')", "a number in a pattern must be positive"},
        {"[2, 3]", "rearrange(x, 'a b -> b a', c=2)", "the pattern has no axis `c`"},
        {"[2, 3]", "rearrange(x, 'a b -> b a', a=3)",
         "shape-mismatch: axis 0 has size 2, which is not 3"},
        {"[6]", "rearrange(x, '(a b) -> a b')", "`a` and `b` cannot both be worked out"},
        {"[6]", "rearrange(x, 'a b -> b a')", "shape-mismatch: the pattern is for 2 axes"},
        {"[6]", "einops.repeat(x, 'a -> a b')", "the new axis `b` needs a length"},
        {"[2, 3]", "torch.einsum('abc->cba', x)", "invalid-step: 'abc->cba' names 3 axes"},
        {"[2, 3]", "torch.einsum('ab->bc', x)", "`c` after `->` must name an axis"},
        {"[2, 3]", "torch.einsum('a,b', x)", "is not an equation for 1 operand"},
        {"[2, 3]", "torch.einsum('ab->a', x)", "copy float32 [2]"},
        {"[2, 3]", "torch.einsum('ab,ab->ab', x, x)", "copy float32 [2, 3] strides [3, 1]"},
    };
    CHECK(CASES);
}

static void follows_the_rarer_steps(void **state) {
    static const StepCase CASES[] = {
        {"[3]", "F.pad(x, (3, 1), mode='symmetric')", "copy float32 [7]"},
        {"[3]", "F.pad(x, (4, 1), mode='symmetric')", "| each side can take at most 3"},
        {"[2, 3]", "x.t().to('cuda', torch.half)", "copy float16 [3, 2] strides [1, 3]"},
        {"[2, 3]", "x.to(x.device).cpu()", "same float32"},
        {"[2, 3]", "x.to(torch.float32, copy=True)", "copy float32"},
        {"[2, 3]", "x.byte().type_as(input)", "copy float32"},
        {"[2, 3]", "opaque(x.t())", "copy float32 [3, 2] strides [2, 1]"},
        {"[2, 3]", "opaque(x, (5, 1), torch.int8)", "copy int8 [5, 1] strides [1, 1]"},
        {"[2, 3]", "torch.sub(torch.ones(3, 2).t(), x)", "copy float32 [2, 3] strides [1, 2]"},
        {"[3, 4]", "torch.view_as_complex(x[1:, :2])", "view complex64 [2] strides [2] offset 2"},
        {"[3, 3]", "torch.view_as_complex(x[:, :2])",
         "`view_as_complex` needs an even stride, not 3"},
        {"[3, 4]", "torch.view_as_complex(x[:, 1:3])",
         "`view_as_complex` needs an even offset, not 1"},
        {"[2, 3]", "x.max(1)[1]", "copy int64 [2]"},
        {"[2, 3]", "x.min()", "copy float32 []"},
        {"[2, 3], dtype: uint8", "x.mean((), dtype=torch.float64)", "copy float64 []"},
        {"[2, 3], dtype: uint8", "x.mean(1)", "invalid-step: a mean needs floats, not uint8"},
        {"[2, 3], dtype: uint8" NUMPY, "x.mean(1)", "copy float64 [2]"},
        {"[2]", "x * torch.tensor([300], dtype=torch.uint8)", "300 does not fit in uint8"},
        {"[2]", "x * torch.tensor([-1], dtype=torch.uint8)", "copy float32 [2]"},
        {"[2]" NUMPY, "x * np.array([-1], dtype=np.uint8)", "-1 does not fit in uint8"},
        {"[2]" NUMPY, "x * np.array([-0.5], dtype=np.uint8)", "copy float32 [2]"},
        {"[2, 3]" NUMPY, "np.roll(x, (1, 2))", "copy float32 [2, 3]"},
        {"[2, 3]", "x[:1].expand_as(input)", "[2, 3] strides [0, 1]"},
        {"[2, 3]", "x[:10 ** 30]", "[2, 3] strides [3, 1]"},
        {"[2, 3]", "x[0].copy_(input[1])", "same float32 [3]"},
        {"[3]", "torch.outer(x, torch.hann_window(4))", "copy float32 [3, 4]"},
        {"[2, 3]", "x.numpy().transpose()", "view float32 [3, 2] strides [1, 3]"},
        {"[2, 3]" NUMPY, "torch.from_numpy(x).transpose(0, 1)", "[3, 2] strides [1, 3]"},
        {"[2, 3]" NUMPY, "torch.tensor(x.T)", "copy float32 [3, 2] strides [1, 3]"},
        {"[2, 3]" NUMPY, "torch.from_numpy(x[::-1])",
         "invalid-step: axis 0 has the negative stride -3"},
        {"[2, 3]" NUMPY, "x.T.copy('A')", "copy float32 [3, 2] strides [1, 3]"},
        {"[]" NUMPY, "x.squeeze(0).sum(-1).max(0)", "copy float32 []"},
        {"[]" NUMPY, "x.mean(0)", "invalid-step: there is no axis 0"},
        {"[]" NUMPY, "np.flip(x, 0)", "invalid-step: there is no axis 0"},
        {"[2, 3]" NUMPY, "x.astype(float)", "copy float64"},
        {"[2, 3]" NUMPY, "np.roll(x, 1, (0, 1))", "copy float32 [2, 3]"},
        {"[2, 3]" NUMPY, "np.pad(x, ((1, 1),) * 3)",
         "invalid-step: `pad_width` has 3 pairs for 2 axes"},
        {"[2, 3]" NUMPY, "np.pad(x, (1, 2, 3))", "needs one number or two for an axis, not 3"},
        {"[2, 3]" NUMPY, "x[..., ...]", "invalid-step: an index can have only one `...`"},
        {"[3], dtype: uint8" NUMPY, "x + 256", "invalid-step: 256 does not fit in uint8"},
        {"[9]" NUMPY, "np.lib.stride_tricks.as_strided(x[1:], (3, 4), (8, 4))",
         "[3, 4] strides [2, 1] offset 1"},
        {"[9]" NUMPY, "np.lib.stride_tricks.as_strided(x, strides=(0,))", "[9] strides [0]"},
        {"[9]" NUMPY, "np.lib.stride_tricks.as_strided(x[1:], (3,), (-4,))",
         "out-of-bounds: the view reaches element -1"},
    };
    CHECK(CASES);
}

static void refuses_what_it_cannot_follow(void **state) {
    static const StepCase CASES[] = {
        {"[4]", "x[x]", "refused: only integers, slices"},
        {"[4, 4]", "x[..., ...]", "refused: an index with more than one `...`"},
        {"[4]", "x.view(torch.int32)", "refused: viewing the bytes as another dtype"},
        
        {"[2, 2]" NUMPY, "np.outer(x, np.ones(2))", "refused: `outer` is supported with a vector"},
        {"[2], dtype: half", "torch.view_as_complex(x)", "refused: complex32"},
        {"[2], dtype: half", "x + torch.tensor(1, dtype=torch.complex64)",
         "refused: the result would be complex32"},
        
        {"[4]" NUMPY, "np.pad(x, 1, 'median')", "refused: padding with mode 'median'"},
        {"[4]" NUMPY, "x.ravel('K')", "refused: `ravel` is supported with order 'C' or 'F'"},
        {"[4]" NUMPY, "np.lib.stride_tricks.as_strided(x, (2,), (2,))",
         "| NumPy counts strides in bytes"},
        {"[4]" NUMPY, "np.lib.stride_tricks.as_strided(x, (2,))",
         "refused: `as_strided` with a shape needs"},
    };
    CHECK(CASES);
}

static void keeps_to_its_limits(void **state) {
    static const StepCase CASES[] = {
        {"[" ONES_32 "]", "flip(31).sum(31).unfold(0, 1, 1)", "view float32 [" ONES_32 "]"},
        {"[" ONES_32 "]", "unsqueeze(0)",
         "refused: `unsqueeze` needs 33 axes, and the limit is 32"},
        {"[" ONES_32 "]", "x[None]", "needs 33 axes"},
        {"[" ONES_32 "]", "unfold(0, 1, 1)", "needs 33 axes"},
        {"[" ONES_32 "]", "unfold(0, 2, 1)", "needs 33 axes"},
        {"[" ONES_32 "]", "unflatten(0, (1, 1))", "needs 33 axes"},
        {"[" ONES_32 "]", "F.pixel_shuffle(x, 1)", "needs 34 axes"},
        {"[" ONES_32 "]", "repeat_interleave(2, 0)", "needs 33 axes"},
        {"[" ONES_32 "]", "rearrange(x, '... -> ... 1')", "needs 33 axes"},
        {"[" ONES_32 "], dtype: complex64", "x.real", "needs 33 axes"},
        {"[1]", "view(" ONES_32 ", 1)",
         "refused: `size` of `view` has 33 items, and the limit is 32"},
        {"[5000]", "x.unbind()[0]", "view float32 [] strides [] offset 0"},
{"[5000]", "x.tensor_split(5000)[0]", "refused: `tensor_split` makes 5000 pieces, and the limit is 4096"},
        {"[1]", "x * torch.tensor([[0] * 2048] * 1024)", "runs for too long"},
        {"[1]", "x * torch.tensor([2 ** 53])",
         "refused: integers in a constant must be below 2**53"},
        {"[2 ** 61]", "x",
         "size-overflow: the number of bytes does not fit in 63 bits: 9223372036854775808"},
        {"[2 ** 61 - 1]", "x[:]", "view float32 [2305843009213693951]"},
        {"[2 ** 60, 2 ** 60, 2 ** 60]", "x", "size-overflow"},
        {"[1]", "expand(2 ** 62)", "view float32 [4611686018427387904] strides [0]"},
        {"[1]", "expand(2 ** 62).clone()", "size-overflow: the number of bytes"},
        {"[1]", "expand(2 ** 32, 2 ** 31)", "size-overflow: the number of elements"},
        {"[1]", "expand(2 ** 63)", "size-overflow: an argument"},
        {"[2, 4]", "unfold(0, 1, 2 ** 62)", "size-overflow: a stride"},
        {"[4]", "F.pad(x, (2 ** 62, 2 ** 62))", "size-overflow: a size"},
        {"[1, 1, 1]", "F.unfold(x, 1, 1, 2 ** 62, 2 ** 62)", "size-overflow: a size"},
        {"[4]", "as_strided((3,), (2 ** 62,))", "size-overflow: the last byte's place"},
        {"[4]", "view(2 ** 62, 2 ** 62, 2 ** 62)", "size-overflow"},
    };
    CHECK(CASES);
}

static void checks_constants(void **state) {
    static const StepCase CASES[] = {
        {"[2]", "x * torch.tensor([[1, 2], [3]])",
         "invalid-step: the lists of a constant must be equally long"},
        {"[2]", "x * torch.tensor([1, [2]])", "invalid-step: the lists of a constant"},
        {"[2], dtype: bool", "x * torch.tensor([True, False])", "copy bool [2]"},
        {"[2]", "x * torch.hann_window(2, dtype=torch.int32)",
         "invalid-step: `hann_window` needs a float dtype"},
        {"[3, 4, 4]", "x - torch.tensor([1., 2., 3.])",
         "do not broadcast | on axis -1, 4 meets 3 | shapes line up"},
    };
    CHECK(CASES);
}
/* clang-format on */

/* The values of the constant that `x * constant` multiplies by. */
static void assert_values(Arena *arena, const char *constant, const char *expected) {
    const char *step = str_format(arena, "x * (%s)", constant);
    const Moves *moves = &result_of(layout_from(arena, step_spec(arena, "", "[1]", step)))->moves;
    const Constant *values = moves->items[moves->count - 1]->value.constant;
    Text text = {.arena = arena};
    for (int64_t i = 0; i < constant_count(values); i++) {
        text_add_format(&text, "%s%.8g", i ? " " : "", values->values[i]);
    }
    assert_string_equal(text_string(&text), expected);
}

/* As PyTorch and NumPy print them. */
static void carries_the_values_of_constants(void **state) {
    static const char *const CASES[][2] = {
        {"torch.tensor([[1, 2, 3], [4, 5, 6]]).T", "1 4 2 5 3 6"},
        {"torch.tensor([1, 2, 3, 4]).flip(0)[::2]", "4 2"},
        {"torch.tensor([1, 2, 3]).roll(1)", "3 1 2"},
        {"torch.tensor([1, 2]).repeat(2)", "1 2 1 2"},
        {"F.pad(torch.tensor([[1, 2, 3]]), (2, 1), 'reflect')", "3 2 1 2 3 2"},
        {"F.pad(torch.tensor([[1, 2, 3]]), (1, 2), 'circular')", "3 1 2 3 1 2"},
        {"F.pad(torch.tensor([[1, 2]]), (1, 1), 'replicate')", "1 1 2 2"},
        {"F.pad(torch.tensor([1, 2]), (1, -1), value=7)", "7 1"},
        {"np.pad(np.array([1, 2]), (3, 1), 'symmetric')", "2 2 1 1 2 2"},
        {"torch.tensor([0.1, 7e4, 1e-7]).half()", "0.099975586 inf 1.1920929e-07"},
        {"torch.tensor([0.1, 257]).bfloat16()", "0.10009766 256"},
        {"torch.tensor([-1, 300]).byte()", "255 44"},
        {"torch.tensor([-129, 200]).char()", "127 -56"},
        {"torch.tensor([0, 0.5]).bool()", "0 1"},
        {"torch.tensor([-1.7, 2.7]).long()", "-1 2"},
        {"1 - torch.tensor([0.1]) * 3 + 2", "2.7"},
        {"3 / torch.tensor([7.0])", "0.42857146"},
        {"torch.tensor([0.3]).half() * 0.1", "0.029998779"},
        {"torch.tensor([1.0]) / torch.tensor([3, 4]) - 1", "-0.66666663 -0.75"},
        {"torch.outer(torch.tensor([1, 2]), torch.tensor([3, 4]))", "3 4 6 8"},
        {"torch.ones(2)", "1 1"},
        {"torch.hann_window(4)", "0 0.5 1 0.5"},
        {"torch.hann_window(1)", "1"},
        {"torch.bartlett_window(5, False)", "0 0.5 1 0.5 0"},
        {"np.hamming(3)", "0.08 1 0.08"},
        {"np.blackman(5)[1:4]", "0.34 1 0.34"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_values(*state, CASES[i][0], CASES[i][1]);
    }
}

static void finds_operations_by_name(void **state) {
    (void)state;
    assert_ptr_not_equal(op_find("Tensor.unfold"), op_find("torch.nn.functional.unfold"));
    assert_ptr_equal(op_find_bare("unfold", false), op_find("Tensor.unfold"));
    assert_ptr_equal(op_find_bare("pad", false), op_find("torch.nn.functional.pad"));
    assert_ptr_equal(op_find_bare("pad", true), op_find("numpy.pad"));
    assert_ptr_equal(op_find_bare("permute", true), op_find("Tensor.permute"));
    assert_null(op_find("unfold"));
    assert_null(op_find("torch.unfold"));
    assert_null(op_find("torch.nn.pad"));
    assert_null(op_find_bare("sort", false));
    Suggestion torch = {.typed = "expand_dim"};
    Suggestion numpy = torch;
    op_suggest(&torch, false);
    op_suggest(&numpy, true);
    assert_string_equal(numpy.best, "expand_dims");
    assert_false(torch.best && str_equal(torch.best, "expand_dims"));
}

static void no_row_hides_another(void **state) {
    /* In the order of Home's bits. */
    static const char *const MODULES[] = {
        "Tensor",  "mullion", "torch.nn.functional",    "torch", "einops",
        "ndarray", "numpy",   "numpy.lib.stride_tricks"};
    for (size_t row = 0; op_at(row); row++) {
        const Op *op = op_at(row);
        for (size_t home = 0; home < COUNT_OF(MODULES); home++) {
            for (size_t i = 0; (op->homes >> home & 1) && i < MAX_NAMES && op->names[i]; i++) {
                assert_ptr_equal(op_find(str_format(*state, "%s.%s", MODULES[home], op->names[i])),
                                 op);
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(binds_arguments_as_python_does),
        ARENA_TEST(says_why_pytorch_raises),
        ARENA_TEST(raises_where_a_write_cannot_be_made),
        ARENA_TEST(reads_patterns_and_equations),
        ARENA_TEST(follows_the_rarer_steps),
        ARENA_TEST(refuses_what_it_cannot_follow),
        ARENA_TEST(keeps_to_its_limits),
        ARENA_TEST(checks_constants),
        ARENA_TEST(carries_the_values_of_constants),
        cmocka_unit_test(finds_operations_by_name),
        ARENA_TEST(no_row_hides_another),
    };
    return cmocka_run_group_tests_name("ops", tests, NULL, NULL);
}
