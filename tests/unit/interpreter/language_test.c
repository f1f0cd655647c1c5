/* The evaluator at fixed sizes: what it computes, where it raises, and what it refuses. */
#include <stdio.h>
#include <string.h>

#include "tests/support/script.h"

#define HEAD "input: {shape: [2, 3, 8]}\n"
#define FINE "input -> [2, 3, 8]"

static const char *read_checks(Arena *arena, const char *path) {
    enum {
        ROOM = 1 << 16
    };
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    char *text = ARENA_ARRAY(arena, char, ROOM);
    assert_in_range(fread(text, 1, ROOM, file), 1, ROOM - 1);
    fclose(file);
    return text;
}

static void assert_checks_pass(Arena *arena, const char *path) {
    const char *subset = read_checks(arena, path);
    VEC(ScriptCase) cases = {0};
    for (const char *at = subset; (at = strstr(at, "\ndef check_")); at++) {
        const char *name = at + strlen("\ndef ");
        VEC_PUSH(arena, cases, {str_copy(arena, name, strcspn(name, ":")), FINE});
    }
    assert_true(cases.count > 5);
    assert_blocks(arena, HEAD "python: m.py\n", subset, cases.items, cases.count);
}

static void test_the_checks_that_cpython_passes(void **state) {
    assert_checks_pass(*state, "tests/python/subset.py");
    assert_checks_pass(*state, "tests/python/protocols.py");
}

static void test_the_checks_that_pytorch_passes(void **state) {
    assert_checks_pass(*state, "tests/python/modules.py");
}

static void test_newer_syntax(void **state) {
    static const ScriptCase CASES[] = {
        {"def kind(value):\n"
         "  match value:\n"
         "    case 0 | 1: return 'small'\n"
         "    case (a, 0) if a > 5: return 'wide'\n"
         "    case [_, _]: return 'pair'\n"
         "    case None: return 'none'\n"
         "  return 'other'\n"
         "assert [kind(v) for v in (1, (6, 0), [5, 0], None, 'a', (1,))] == \\\n"
         "  ['small', 'wide', 'pair', 'none', 'other', 'other']",
         FINE},
        {"import collections\n"
         "match [collections.namedtuple('Span', 'start stop')(1, 2), 3, 4]:\n"
         "  case [tuple((1, int() as stop)), *rest]: pass\n"
         "assert stop == 2 and rest == [3, 4]",
         FINE},
        {"assert isinstance(None, int | float | None) and not isinstance(1, str | list)", FINE},
    };
    assert_blocks(*state, HEAD, NULL, CASES, COUNT_OF(CASES));
}

static void test_questions_about_a_tensor(void **state) {
    static const ScriptCase CASES[] = {
        {"assert x.size() == x.shape == torch.Size([2, 3, 8]) and x.size(dim=-1) == 8\n"
         "assert x.stride() == (24, 8, 1) and x[:, 1:].storage_offset() == 8\n"
         "assert x.dim() == x.ndim == 3 and x.numel() == x.shape.numel() == 48 and len(x) == 2\n"
         "assert x.is_contiguous() and not x.mT.is_contiguous() and x.element_size() == 4\n"
         "assert x.dtype == torch.float and x.is_floating_point() and not torch.is_complex(x)\n"
         "assert torch.is_tensor(x) and not isinstance(x, np.ndarray) and type(x) is Tensor\n"
         "assert x is input and x.contiguous() is x and x.clone() is not x and x is not None\n"
         "assert [row.shape for row in x] == [(3, 8)] * 2 and not torch.jit.is_scripting()",
         FINE},
        {"a = x.numpy()\n"
         "assert a.strides == (96, 32, 4) and a.size == 48 and np.shape(a) == (2, 3, 8)\n"
         "assert a.stride(0) == 24 and a[np.newaxis].ndim == 4 and isinstance(a, np.ndarray)\n"
         "assert a.astype(float).dtype == np.float64 and len([row for row in a]) == 2",
         FINE},
        {"a = x.numpy()\n"
         "assert a.dtype == 'float32' and a.dtype != float and a.astype(bool).dtype == bool\n"
         "assert a.dtype != torch.float32 and x.dtype != np.float32 and x.dtype != 'float32'\n"
         "assert isinstance(x.shape[1:] + (1,), torch.Size) and type(x.shape) is not tuple\n"
         "assert not isinstance((1,), torch.Size) and type(a.shape) is tuple and np.prod(3) == 3",
         FINE},
        {"x = (x * 0.5).sum(1, keepdim=len(x) == 2)[..., : ceil_div(x.size(2), 3)]",
         "-> [2, 1, 3]"},
        {"x = x.permute(*range(3)).split([1, 1])[1].to(torch.device('cpu'))", "-> [1, 3, 8]"},
        {"x = x.to(x.device).to(dtype=float16)", "-> [2, 3, 8]"},
    };
    assert_blocks(*state, HEAD, NULL, CASES, COUNT_OF(CASES));
}

static void test_where_python_would_raise(void **state) {
    static const ScriptCase CASES[] = {
        {"y = x.mT\nassert y.shape[1] == 3, f'got {y.shape}, {[0.5, x.dtype, 1 < 2]} in {x}'",
         "raises at step 2, layout.yaml:4:3: the assertion fails: got (2, 8, 3), "
         "[0.5, float32, True] in a tensor"},
        {"assert 0, unknown_name", "the assertion fails"},
        {"torch._assert(x.ndim == 4, 'four axes')", ":3:3: the assertion fails: four axes"},
        {"raise ValueError('bad %d' % 3)", "the code raises ValueError: bad 3"},
        {"raise errors.Bad", "the code raises errors.Bad"},
        {"raise", "the code raises an exception"},
        {"n, c, h, w = x.shape", "raises at step 1, layout.yaml:3:3: 3 values cannot be unpacked"},
        {"a, b, c, d, *e = x.shape", "into 4 names or more"},
        {"a, b = 7", "an int has no items to unpack"},
        {"n = 1 + x.size(3)", ":3:13: index 3 is out of range for a tuple of 3 items"},
        {"n = 1 + 4 // (x.ndim - 3)", ":3:11: division by zero"},
        {"n = 4 % 0", "division by zero"},
        {"n = 4 / 0.0", "division by zero"},
        {"n = ceil_div(4, 0)", "division by zero"},
        {"n = 1 << -1", "a shift cannot be negative"},
        {"n = math.sqrt(-1)", "the square root of a negative number"},
        {"n = math.isqrt(-1)", "a negative number has no square root"},
        {"n = math.log2(0)", "only a positive number has a logarithm"},
        {"n = [1] + x.shape", "a tuple cannot be joined to a list"},
        {"x.shape[0] = 1", "the items of a tuple or a shape cannot be changed"},
        {"a = [1, 2, 3]\na[::2] = [0]", "1 items cannot replace a slice of 2"},
        {"n = x.shape[::0]", "the step of a slice cannot be zero"},
        {"n = range(1, 2, 0)", "the step of a range cannot be zero"},
        {"n = {'a': 1}['b']", "the dict has no key b"},
        {"n = dict([(1, 2, 3)])", "a dict is made of pairs"},
        {"n = len(None)", "None has no length"},
        {"n = len(zip())", "an iterator has no length"},
        {"a, b = None", "None has no items"},
        {"raise ValueError()", "the code raises ValueError"},
        {"assert 0, 'long' * 99", "the assertion fails"},
        {"n = len(3)", "an int has no length"},
        {"n = max([])", "an empty sequence"},
        {"n = next(iter([]))", "the iterator has no more items"},
        {"n = all(4 // d for d in (2, 0))", "division by zero"},
        {"n = list(4 // d for d in (2, 0))", "division by zero"},
        {"n = [*zip([], [1], strict=True)]", "differ in length"},
        {"n = [1].index(2)", "2 is not in [1]"},
        {"n = [*zip([1], [], strict=True)]", "differ in length"},
        {"if x.ndim > 3: pad = 1\nn = pad", "`pad` is read before it has a value"},
        {"for i, *rest in []: pass\nn = rest", "`rest` is read before it has a value"},
        {"x = x.mT * torch.ones(2).view(3)", "raises at step 2"},
    };
    assert_blocks(*state, HEAD, NULL, CASES, COUNT_OF(CASES));
}

static void test_what_is_not_understood_is_refused(void **state) {
    static const ScriptCase CASES[] = {
        {"side = 2\nx = x[:sied]", ":4:10: unknown name `sied` (did you mean `side`?)"},
        {"x = x[:T]", "unknown name `T` (add it under `params`"},
        {"x = x.permutte(0, 1, 2)", "unknown step `permutte` (did you mean `permute`?)"},
        {"x = F.affine_grid(x)", "add `opaque: [affine_grid]`"},

        {"x = x ^ x", "does not follow this operator on a tensor"},
        {"if x: pass", "a branch on a tensor's values"},
        {"if torch.backends.on == True: pass", "does not know the value of `torch.backends.on`"},
        {"if np.some_flag: pass", "expected a condition"},
        {"n = isinstance(np.some_flag, int)", "expected a value"},
        {"n = isinstance(x.shape, torch.layout)", "`isinstance` with this type"},
        {"n = x.numpy().dtype == 'u8'", "this name for a NumPy dtype"},
        {"class A: pass\nclass B(A): pass\nclass C(A, B): pass\nC()", "no consistent order"},
        {"n = super(int, 1)", "`super` with these arguments"},
        {"n = type(len)", "the type of this value"},
        {"n = hasattr(x, 'names')", "this test for an attribute"},
        {"n = x.shape[4 / 2]", "expected an integer, not a float (`/` gives a float"},
        {"n = 1 + 'a'", "expected a number for `+`, not a string"},
        {"n = math.floor('a')", "expected a number, not a string"},
        {"n = 1 in 'a'", "expected a string, not an int"},
        {"n = mullion.is_float(1)", "expected a dtype"},
        {"n = x.is_contiguous(torch.channels_last)", "`is_contiguous` with this memory format"},
        {"n = -'a'", "expected a number, not a string"},
        {"n = 1 < 'a'", "expected a number to compare"},
        {"n = 1 is 1", "this comparison with an int"},
        {"n = list({2, 1})[0] + 1", "the order of a set"},
        {"n = list(len)", "expected a sequence"},
        {"n = 3[0]", "expected a tuple or a list to index"},
        {"'a'[0] = 1", "expected a list to assign into"},
        {"n = 3(4)", "expected something to call"},
        {"n = next([1])", "expected an iterator"},
        {"n = (1).imag", "no attribute `imag` of an int"},
        {"n = slice(1).end", "no attribute `end` of a slice"},
        {"n = f'{1:>3}' == '1'", "the exact text of this formatted string"},
        {"n = float('one')", "reading this string as a number"},
        {"n = float('1x')", "reading this string as a number"},
        {"n = float('0x1')", "reading this string as a number"},
        {"n = len()", "`len` with 0 arguments"},
        {"n = isinstance(self.side, int)", "`self.side` has no value"},
        {"n = type(zip())", "the type of this value"},
        {"n = getattr(self.config, 'side', 1)", "`self.config.side` has no value"},
        {"x = x.lgamma()", "add `opaque: [lgamma]`"},
        {"n = np.array(x.shape) ^ 2", "work on sizes one at a time"},
        {"return x.shape", "expected a tensor as the result, not a tuple"},
        {"n = 2 @ 3", "does not follow `@`"},
        {"with (0 or 1): pass", "this context manager"},
        {"match 1:\n  case {}: pass", "this pattern"},
        {"continue", "this is not inside a loop"},
        {"n = b'a', 1j", "a bytes literal"},
        {"n = *x.shape", "this expression here"},
        {"*a, *b = 1, 2", "only one name may have a `*`"},
        {"x.shape = 48", "this assignment"},
        {"x = x.view({1: 2})", "expected an argument for a tensor operation, not a dict"},
        {"break", "this is not inside a loop"},
        {"async def f(): pass\nf()", "an async function"},
        {"def f(a): pass\nf(1, 2)", "`f` takes at most 1 positional argument"},
        {"def f(a): pass\nf(1, a=2)", "`f` is given `a` twice"},
        {"def f(side): pass\nf(sied=2)", "`f` has no parameter `sied` (did you mean `side`?)"},
        {"def f(a): pass\nf()", "`f` is not given its argument `a`"},
        {"n = super()", "`super()` outside a method"},
        {"return x.unbind()", "the result is a tuple, not one tensor"},
        {"return 3", "expected a tensor as the result, not an int"},
    };
    assert_blocks(*state, HEAD, NULL, CASES, COUNT_OF(CASES));
}

static void test_limits_are_refusals(void **state) {
    Arena *arena = *state;
    Text chain = {.arena = arena};
    Text variables = {.arena = arena};
    Text decorators = {.arena = arena};
    Text waivers = {.arena = arena};
    text_add(&chain, "n = 1");
    for (int i = 0; i < 1100; i++) {
        text_add(&chain, " + 1");
        text_add(&decorators, "@torch.compile\n");
        text_add(&waivers, "# mullion: allow gap\n");
        text_add_format(&variables, "v%d = 0\n", i);
    }
    const ScriptCase cases[] = {
        {"def f(n): return f(n + 1)\nf(0)", "calls are nested more than 64 deep"},
        {"while True: pass", "a loop may have at most 10000 turns"},
        {"a = [0]\nfor i in a: a.append(i)", "at most 10000 items"},
        {"n = max([*range(10**12)])", "at most 10000 items"},
        {"n = [0] * 10**12", "at most 10000 items"},
        {"n = [] * 10**12", "runs for too long"},
        {"n = 'a'\nwhile n: n += n", "a string may have at most 10000 bytes"},
        {"n = 1\nfor i in range(9999):\n  for k in range(9999): n = n * 3 % 7",
         "runs for too long"},
        {"for i in range(5000): x = x.mT", "at most 4096 tensor operations"},
        {"a = []\na.append(a)\nn = a == a", "nested more than 1000 deep"},
        {"a = []\na.append(a)\nx = x.view(a)", "nested more than 1000 deep"},
        {"a = []\na.append(a)\nn = str(a)", "nested more than 1000 deep"},
        {"class A: pass\nA.__new__ = A\nA()", "nested more than 1000 deep"},
        {"n = 2**10**9", "this number is too large"},
        {"n = 10**30 * 10**30", "this number is too large"},
        {"n = 1000000000000000000000000000000000000000000", "this number is too large"},
        {str_format(arena, "%sdef f(): pass", text_string(&decorators)), "at most 64 decorators"},
        {text_string(&waivers), "at most 1000 waivers"},
        {str_format(arena, "n%01000d = 1", 0), "this name is too long"},
        {text_string(&chain), "nested more than 1000 deep"},
        {text_string(&variables), "at most 1000 variables"},
    };
    assert_blocks(arena, HEAD, NULL, cases, COUNT_OF(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_the_checks_that_cpython_passes),
        ARENA_TEST(test_the_checks_that_pytorch_passes),
        ARENA_TEST(test_newer_syntax),
        ARENA_TEST(test_questions_about_a_tensor),
        ARENA_TEST(test_where_python_would_raise),
        ARENA_TEST(test_what_is_not_understood_is_refused),
        ARENA_TEST(test_limits_are_refusals),
    };
    return cmocka_run_group_tests_name("python_language", tests, NULL, NULL);
}
