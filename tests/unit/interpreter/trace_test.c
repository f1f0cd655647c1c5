/* Specs as the evaluator sees them: parameters, lists of steps, files, `self` and the chain. */
#include <string.h>

#include "tests/support/script.h"

#define INPUT "input: {shape: [2, 3, 8]}\n"
#define WITH_FILE INPUT "python: models/m.py\n"

static void test_items_may_leave_out_x(void **state) {
    static const ScriptCase CASES[] = {
        {"steps: [contiguous, x, clone(), mT, x.flatten]",
         "input contiguous clone mT flatten -> [48]"},
        {"steps: ['unfold(2, k, k).permute(0, 2, 1, 3)[0]']", "unfold permute index -> [2, 3, 4]"},
        {"steps: ['F.pad((1, 1))', 'torch.nn.functional.pad(x, (1, 1))']", "-> [2, 3, 12]"},
        {"steps: ['pad((pad, pad))', 'x.pad((0, pad))']", "F.pad F.pad -> [2, 3, 11]"},
        {"steps: ['flatten()', 'view_as(input)']", "input flatten view_as -> [2, 3, 8]"},
        {"steps: ['torch.einsum(\"abc->cba\")', 'torch.Tensor.unfold(x, 0, 8, 1)']",
         "-> [1, 3, 2, 8]"},
        {"steps: ['float() / 255', 'sum((0, 1))']", "input float div sum -> [8]"},
        {"steps: ['torch.ones(8) * -x', '1 - x', '+x']", "input neg mul sub -> [2, 3, 8]"},
        {"steps: ['.transpose(0, 1)', 'x = unsqueeze(0)', 'return x[0]']", "-> [3, 2, 8]"},
        {"steps: ['flatten(1),', 't();']", "input flatten t -> [24, 2]"},
        {"steps: ['n = min(x.shape)', 'y = x.view(n, -1)', 'assert y is x', 'x += 1']",
         "input view add_ -> [2, 24]"},
        {"steps: ['nn.ZeroPad1d(1)', 'Rearrange(\"a b c -> c (a b)\")']", "-> [10, 6]"},
        {"steps: ['chunk(2, -1)[1]', 'max(0).values']", "input chunk max -> [3, 4]"},
        {"opaque: [norm, relu]\nsteps: [norm, relu(), F.relu(), 'x.mT.relu()']",
         "input opaque opaque opaque mT opaque -> [2, 8, 3]"},
        {"steps: ['unfodl(2, 4, 4)']", ":3:10: unknown step `unfodl` (did you mean `unfold`?)"},
        {"steps: [contigous]", "did you mean `contiguous`?"},
        {"steps: ['chunk(2)']", "the result is a tuple, not one tensor (pick the tensor"},
    };
    assert_specs(*state, INPUT "params: {k: 4, pad: 1}\n", NULL, CASES, COUNT_OF(CASES));
}

static void test_parameters(void **state) {
    static const ScriptCase CASES[] = {
        {"params: {k: 4, pair: '(k, k // 2)', H: 'pair[1] + 1'}", "-> [3]"},
        {"params: {k: 4, H: {min: k - 1, max: 2 * k + 1, multiple_of: k}}", "-> [H]"},
        {"params: {H: k + 1, k: 4}",
         "`k` is not defined yet (a parameter can use only those above"},
        {"params: {H: 1 // 0}", "refused at layout.yaml:3:13: division by zero"},
        {"params: {k: [0, 1], H: 1 // k}", "-> [1 // k]"},
        {"params: {H: -1}", "raises at step 0"},
        {"params: {H: {min: 1, max: 2^10 - 1}}", ":3:27: `^` is not a power in Python"},
        {"params: {k: 6, n: 3, H: k ^ n}", "-> [5]"},
        {"params: {k: 6, H: k ^ 1}", "-> [7]"},
        {"params: {H: 3 / 2}", "expected an integer, not a float"},
        {"params: {H: {min: 5, max: 4}}", "its min, 5, is over its max, 4"},
        {"params: {H: {min: 5, max: 7, multiple_of: 4}}", "no multiple of 4 is in 5..7"},
        {"params: {H: {min: 5, max: 7, multiple_of: 0}}", "`multiple_of` must be at least 1"},
        {"params: {H: {min: 1, max: 2**63}}", "does not fit in 63 bits"},
        {"params: {k: [1, 2], H: {min: k, max: 4}}", "cannot depend on the free parameter `k`"},
        {"params: {H: {min: 2, max: 9, multiple_of: 2, default: 3}}",
         "the default of `H`, 3, is not one of its values (`H` may be a multiple of 2 from 2 to "
         "8)"},
        {"params: {H: {values: [8, 2, 2, 3], default: 4}}", "(`H` may be 2, 3, 8)"},
        {"params: {H: {values: [1,2,3,4,5,6,7,8,9,10,11,12,14], default: 13}}", "11, 12, ...)"},
        {"params: {H: {min: 2, max: 9, default: 1}}", "(`H` may be from 2 to 9)"},
        {"params: {H: [1, 2]}\nassume: [W > 1]", "unknown name `W`"},
    };
    assert_specs(*state, "input: {shape: [H]}\nsteps: []\n", NULL, CASES, COUNT_OF(CASES));
}

static void test_the_allowed_sizes(void **state) {
    const Analysis *analysis = layout_from(
        *state,
        "params: {H: [4, 8, 12, 20], s: {min: 0, max: 5}, n: H // s}\n"
        "assume: [H % s == 0, 'n < 5 if s > 2 else True']\ninput: {shape: [n]}\nsteps: []\n");
    for (int64_t h = 4; h <= 20; h += 4) {
        for (int64_t s = 0; s <= 5; s++) {
            bool allowed = h != 16 && s > 0 && h % s == 0 && (s <= 2 || h / s < 5);
            assert_int_equal(analysis_allows(analysis, (int64_t[]){h, s}), allowed);
        }
    }
}

static const char *with_setting(Arena *arena, const char *name, int64_t value) {
    Error error = {0};
    AnalysisOptions options = {.settings = &(Setting){name, value}, .setting_count = 1};
    const Analysis *analysis =
        try_layout(arena, "params: {H: [4, 8, 20], k: 2}\ninput: {shape: [H]}\nsteps: []\n", NULL,
                   options, &error);
    return !analysis ? error.message : analysis_is_symbolic(analysis) ? "free" : "fixed";
}

static void test_settings(void **state) {
    assert_string_equal(with_setting(*state, "H", 8), "fixed");
    assert_string_equal(with_setting(*state, "W", 8), "free");
    assert_string_equal(with_setting(*state, "H", 12), "--set H=12 is not one of its values");
    assert_contains(with_setting(*state, "k", 3), "`k`, which is not a free parameter");
}

static const char MODEL[] =
    "import torch.nn.functional as fn, torch.nn as nn\n"
    "from torch import no_grad as quiet\n"
    "from .helpers import to_2tuple, resize, traced\n"
    "from typing import List\n"
    "SIDE = 2\n"
    "if flag(): FLAGGED = 1\n"
    "CHANGED = [1]\n"
    "CHANGED.append(2)\n"
    "COUNT = 0\n"
    "BROKEN = load('weights')\n"
    "def count():\n"
    "    global COUNT\n"
    "@quiet()\n"
    "def halve(x, side=SIDE):\n"
    "    with torch.no_grad(): return x.unflatten(-1, (side, -1))\n"
    "@traced\n"
    "def decorated(x): return x\n"
    "if __name__ == '__main__': SIDE = 3\n"
    "class Block(nn.Module):\n"
    "    depth = 2\n"
    "    width = 1\n"
    "    def __init__(self, width):\n"
    "        super().__init__()\n"
    "        self.width, self.mix = width, nn.Bilinear(4, 4, 4)\n"
    "    def cut(self, x): return x.unfold(-1, self.config.grid.side, self.depth)\n"
    "    def wide(self, x): return x[..., : self.width]\n"
    "    def forward(self, x): return self.mix(self.wide(x), mask=self.mask)\n"
    "    def deep(self, x): return x + self.layers[0](x.clone()) + self.bias\n"
    "class Plain: pass\n"
    "class Patched:\n"
    "    def f(x): return x\n"
    "Patched.f = resize\n";

static void test_names_in_a_file(void **state) {
    static const ScriptCase CASES[] = {
        {"x = fn.pad(halve(x), to_2tuple(SIDE))", "input unflatten F.pad -> [2, 3, 2, 8]"},
        {"x = halve(x, 3)", "raises at step 1, models/m.py:15:36"},
        {"x = halv(x)", "unknown name `halv` (did you mean `halve`?)"},
        {"x = resize(x)", "what `helpers.resize` does (list the file that defines it"},
        {"x = decorated(x)",
         "m.py:16:2: `decorated` is not known: Mullion does not know what this"},
        {"x = x[FLAGGED]",
         "m.py:6:4: `FLAGGED` is not known: unknown name `flag` (give its value as the"},
        {"x = x[:, : CHANGED[1]]", "-> [2, 2, 8]"},
        {"x = x[:COUNT]", "-> [0, 3, 8]"},
        {"x = Patched.f(x)", "does not know what `helpers.resize` does"},
        {"x = x[BROKEN]", "m.py:10:10: unknown name `load`"},
        {"x = Block.cut(x)", "not given its argument `x` (a method is called as"},
        {"x = Block.forwrad(self, x)", "`Block` has no `forwrad` (did you mean `forward`?)"},
        {"x = Block.cut(self, x)",
         "`self.config.grid.side` has no value (add `side` under `params`)"},
        {"x = Block.wide(self, x)", "`self.width` has no value"},
        {"x = Block(4).wide(x)", "-> [2, 3, 4]"},
        {"x = Block(4)(x)", "does not know what `torch.nn.Bilinear` does"},
        {"n = getattr(self, 'mask', None)", "`self.mask` has no value"},
        {"x = wide(x)", "call it as `Block.wide(self, ...)`"},
        {"n = Plain(1)", "a class that has no `__init__`"},
    };
    assert_blocks(*state, WITH_FILE, MODEL, CASES, COUNT_OF(CASES));
}

static void test_self_and_opaque_names(void **state) {
    static const ScriptCase CASES[] = {
        {"params: {side: 4, grid: 9}\nsteps: ['Block.cut(self)']", "-> [2, 3, 3, 4]"},
        {"params: {side: 4, depth: 4}\nsteps: ['Block.cut(self, x)']", "-> [2, 3, 2, 4]"},
        {"params: {width: 4}\nsteps: ['Block.forward(self, x)']",
         "add `opaque: [mix]` to the spec"},
        {"params: {width: 4}\nopaque: [self.mix]\nsteps: ['Block.forward(self, x)']",
         "input index opaque -> [2, 3, 4]"},
        {"params: {width: 4, mix: 'lambda y, mask: opaque(y, shape=(5,))'}\n"
         "steps: ['Block.forward(self, x)']",
         "opaque -> [5]"},
        {"opaque: [layers, add]\nsteps: ['Block.deep(self, x)']",
         "input clone opaque opaque opaque ->"},
        {"opaque: [add]\nsteps: ['x + x[:1]']", "tensors that differ in shape or dtype"},
        {"opaque: [traced, resize]\nsteps: [decorated, halve(4), 'x.view(resize(3))']",
         "`resize` is opaque, so what it returns is not known"},
        {"opaque: [mix]\nsteps: |\n  if self.mix and self.mix is not None: x = self.mix(x)",
         "input opaque ->"},
        {"opaque: [mix]\nsteps: |\n  layer = self.mix\n  x = layer(x)", "input opaque ->"},
        {"params: {FLAGGED: 1}\nsteps: |\n  from m import FLAGGED as n\n  x = x[n]", "-> [3, 8]"},
    };
    assert_specs(*state, WITH_FILE, MODEL, CASES, COUNT_OF(CASES));
}

static void test_objects_made_in_the_block(void **state) {
    static const char FILE_TEXT[] =
        "from dataclasses import dataclass\n"
        "@dataclass\n"
        "class Config:\n"
        "    side: int\n"
        "    hop: int = 2\n"
        "    def __post_init__(self): self.skip = self.hop - self.side\n"
        "class Embed(nn.Module):\n"
        "    def __init__(self, config):\n"
        "        self.pos = nn.Parameter(torch.eig(4))\n"
        "        self.register_buffer('mask', torch.zeros(4))\n"
        "        nn.init.normal_(self.pos)\n"
        "        self.side, self.hop = config.side, config.hop\n"
        "        self.count = 8 // config.side\n"
        "    def forward(self, x): return x.unfold(-1, self.side, self.hop)\n";
    static const ScriptCase CASES[] = {
        {"x = Embed(Config(4))(x)", "-> [2, 3, 3, 4]"},
        {"x = x[: Config(hop=5, side=4).skip]", "-> [1, 3, 8]"},
        {"x = x * Embed(Config(4)).pos", "`self.pos` is not known: unknown step `torch.eig`"},
        {"x = Embed(Config(0))(x)", "raises at step 1, models/m.py:13:22: division by zero"},
        {"n = Config(4, side=4)", "do not match the fields"},
        {"n = Config(size=4)", "do not match the fields"},
    };
    assert_blocks(*state, WITH_FILE, FILE_TEXT, CASES, COUNT_OF(CASES));
}

static void test_several_files(void **state) {
    const char *yaml = INPUT "python: [a.py, b.py]\nsteps: |\n  x = f(x)";
    assert_contains(outcome_of(*state, yaml, "def f(x): return x"),
                    "both a.py and b.py define `f`");
    const char *chosen = INPUT "python: [a.py, b.py]\nsteps: |\n  from b import f\n  x = f(x)";
    assert_contains(outcome_of(*state, chosen, "def f(x): return x.view(5)"), "step 1, b.py:1:20");
}

static void test_a_file_may_define_a_name_in_many_ways(void **state) {
    static const char FILE_TEXT[] = "from helpers import *\n"
                                    "for step in range(3): LOOPED = step\n"
                                    "if new_enough():\n"
                                    "    def once(x): return x.mT\n"
                                    "    def twice(x): return x\n"
                                    "    import math as lib, math as only\n"
                                    "else:\n"
                                    "    def twice(x): return x.mT\n"
                                    "    import cmath as lib\n"
                                    "GONE = TABLE = [1]\n"
                                    "del GONE\n"
                                    "TABLE[0] = 2\n"
                                    "once.tag = 1\n"
                                    "class Kept: side = 2\n"
                                    "Kept.__doc__ = 'text'\n"
                                    "Kept.register()\n"
                                    "'text'.upper()\n"
                                    "def starred(x): return from_elsewhere(x)\n";
    static const ScriptCase CASES[] = {
        {"x = once(x)[: only.isqrt(Kept.side)]", "-> [1, 8, 3]"},
        {"n = lib.sqrt(4)", "`lib` is not known"},
        {"x = twice(x)", "`twice` is not known: unknown name `new_enough`"},
        {"x = x[..., LOOPED : step + TABLE[0]]", "-> [2, 3, 2]"},
        {"x = x[GONE]", "`GONE` gets no value when its file is imported"},
        {"x = starred(x)", "unknown name `from_elsewhere` (list the file that defines it"},
    };
    assert_blocks(*state, WITH_FILE, FILE_TEXT, CASES, COUNT_OF(CASES));
}

static void test_files_have_one_limit_between_them(void **state) {
    const char *blank = str_format(*state, "%*s", PY_MAX_BYTES / 2 + 1, "");
    assert_contains(outcome_of(*state, INPUT "python: [a.py, b.py]\nsteps: []", blank),
                    "may add up to 4 MiB");
}

static void test_expectations_see_the_parameters_and_files(void **state) {
    static const char *const CASES[][2] = {
        {"{shape: [x.size(0), input.size(2), k], same_as: ['flipped()']}", ""},
        {"{same_as: ['flipped().flip(k - 1)']}", "expect-failed@2"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Error error = {0};
        const char *yaml = str_format(
            *state, WITH_FILE "params: {k: 3}\nsteps: [mT, contiguous]\nexpect: %s\n", CASES[i][0]);
        const Analysis *analysis =
            try_layout(*state, yaml, "def flipped(x): return x.permute(0, 2, 1)",
                       (AnalysisOptions){0}, &error);
        assert_non_null(analysis);
        assert_string_equal(findings_text(analysis), CASES[i][1]);
    }
}

static void test_a_file_that_is_not_python_is_not_quoted(void **state) {
    const char *outcome = outcome_of(*state, WITH_FILE "steps: []", "a = 1\npassword hunter2\n");
    assert_contains(outcome,
                    "refused at layout.yaml:2:9: cannot read models/m.py as Python: line 2");
    assert_null(strstr(outcome, "hunter2"));
    assert_contains(outcome_of(*state, WITH_FILE "steps: []", NULL), "cannot read");
}

static void test_the_chain_leads_to_the_result(void **state) {
    static const ScriptCase CASES[] = {
        {"a = x.mT\nb = x.flatten()\nx = a.clone()", "input mT clone -> [2, 8, 3]"},
        {"y = x.contiguous()\ny.unsqueeze_(0)", "input contiguous unsqueeze -> [1, 2, 3, 8]"},
        {"w = x.unfold(2, 4, 2)\nw.add_(1)", "input changed -> [2, 3, 8]"},
        {"x[0] = 1", "input changed -> [2, 3, 8]"},
        {"x[0] *= 2", "input changed -> [2, 3, 8]"},
        {"torch.save(x[0], 'f')", "input -> [2, 3, 8]"},
        {"x.clone().zero_()\nx = x.mT", "input mT -> [2, 8, 3]"},
        {"x[0].zero_()\nx = x.mT", "input changed mT -> [2, 8, 3]"},
        {"x = nn.Sequential(nn.Identity(), nn.ReflectionPad1d(2), nn.Flatten())(x)", "-> [2, 36]"},
        {"x = nn.Fold((3, 8), 2)(nn.Unfold(kernel_size=2)(x))", "F.unfold F.fold -> [2, 3, 8]"},
    };
    assert_blocks(*state, INPUT, NULL, CASES, COUNT_OF(CASES));
}

static void test_every_layer_recipe_runs(void **state) {
    static const ScriptCase CASES[] = {
        {"for layer in nn.ZeroPad1d, nn.ReflectionPad1d, nn.ReplicationPad1d: x = layer(1)(x)\n"
         "x = nn.ConstantPad1d(1, 0)(x)[None]\n"
         "for layer in nn.ZeroPad2d, nn.ReflectionPad2d, nn.ReplicationPad2d: x = layer(1)(x)\n"
         "x = nn.ConstantPad2d(1, 0)(x)\n"
         "for layer in nn.ZeroPad3d, nn.ReflectionPad3d, nn.ReplicationPad3d: x = layer(1)(x)\n"
         "x = nn.ConstantPad3d((0, 1, 0, 1, 0, 0), 0)(x)",
         "-> [1, 8, 18, 31]"},
        {"x = nn.PixelShuffle(2)(nn.PixelUnshuffle(2)(nn.Unflatten(2, (2, 4))(x)))",
         "-> [2, 3, 2, 4]"},
        {"from torch.nn.modules.utils import _single, _triple, _quadruple\n"
         "x = opaque(x, _single(1) + _triple(2) + _quadruple([3]))",
         "-> [1, 2, 2, 2, 3]"},
    };
    assert_blocks(*state, INPUT, NULL, CASES, COUNT_OF(CASES));
}

static const Trace *first_trace(Arena *arena, const char *block, const char *python) {
    Error error = {0};
    const Analysis *analysis = try_layout(arena, spec_with_block(arena, WITH_FILE, block), python,
                                          (AnalysisOptions){0}, &error);
    assert_non_null(analysis);
    return analysis->parts.items[0].trace;
}

static void test_sites_have_the_calls_that_led_there(void **state) {
    Arena *arena = *state;
    const Trace *trace = first_trace(arena, "x = outer(x)[1:] * 2",
                                     "def inner(x): return nn.Flatten()(x.mT.flip(0))\n"
                                     "def outer(x): return inner(x[0])\n");
    static const char *const TEXTS[] = {"x[0]", "mT", "flip(0)", "nn.Flatten()(x.mT.flip(0))",
                                        "[1:]", "* 2"};
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) {
        assert_string_equal(span_text(arena, trace->steps.items[i + 1]->site.span), TEXTS[i]);
    }
    const Site *caller = trace->steps.items[4]->site.caller;
    assert_string_equal(span_text(arena, caller->span), "inner(x[0])");
    assert_string_equal(span_text(arena, caller->caller->span), "outer(x)");
    assert_null(caller->caller->caller);
}

static void test_discarded_results(void **state) {
    const Trace *trace =
        first_trace(*state,
                    "'''text'''\nx\nx.permute(0, 2, "
                    "1)\nx.size()\nx.squeeze_()\nx.chunk(2)\nkeep(self, x)\nx = self.kept",
                    "def keep(self, x):\n    self.kept = x.mT\n    return self.kept\n");
    assert_int_equal(trace->discarded.count, 2);
    assert_string_equal(span_text(*state, trace->discarded.items[0].span), "x.permute(0, 2, 1)");
    assert_string_equal(span_text(*state, trace->discarded.items[1].span), "x.chunk(2)");
}

static void test_a_last_variable_that_is_not_x_is_discarded(void **state) {
    const Trace *trace = first_trace(*state, "rows = x.unfold(2, 5, 5)\nout = rows.flatten()", "");
    assert_int_equal(trace->discarded.count, 1);
    assert_string_equal(span_text(*state, trace->discarded.items[0].span), "out = rows.flatten()");
    assert_int_equal(first_trace(*state, "rows = x.mT\nx = rows", "")->discarded.count, 0);
    assert_int_equal(first_trace(*state, "a, b = x.chunk(2)\nx = a", "")->discarded.count, 0);
    assert_int_equal(first_trace(*state, "rows = x.mT\nreturn rows", "")->discarded.count, 0);
}

static void test_waivers_on_lines_that_ran(void **state) {
    Arena *arena = *state;
    const Trace *trace = first_trace(arena, "x = f(f(x))  # mullion: allow hidden-copy",
                                     "# mullion: is a checker\n"
                                     "def f(x):\n"
                                     "    if x is None:\n"
                                     "        return x  # mullion: allow row-spill\n"
                                     "    # mullion: allow gap, dropped-edge because it is meant\n"
                                     "    return x.unfold(0, 1, 3)\n");
    static const char *const RULES[] = {"hidden-copy", "gap", "dropped-edge"};
    assert_int_equal(trace->waivers.count, COUNT_OF(RULES));
    for (size_t i = 0; i < COUNT_OF(RULES); i++) {
        assert_string_equal(span_text(arena, trace->waivers.items[i].rule.span), RULES[i]);
    }
    assert_string_equal(span_text(arena, trace->waivers.items[1].scope),
                        "    return x.unfold(0, 1, 3)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_items_may_leave_out_x),
        ARENA_TEST(test_parameters),
        ARENA_TEST(test_the_allowed_sizes),
        ARENA_TEST(test_settings),
        ARENA_TEST(test_names_in_a_file),
        ARENA_TEST(test_self_and_opaque_names),
        ARENA_TEST(test_objects_made_in_the_block),
        ARENA_TEST(test_several_files),
        ARENA_TEST(test_a_file_may_define_a_name_in_many_ways),
        ARENA_TEST(test_files_have_one_limit_between_them),
        ARENA_TEST(test_expectations_see_the_parameters_and_files),
        ARENA_TEST(test_a_file_that_is_not_python_is_not_quoted),
        ARENA_TEST(test_the_chain_leads_to_the_result),
        ARENA_TEST(test_every_layer_recipe_runs),
        ARENA_TEST(test_sites_have_the_calls_that_led_there),
        ARENA_TEST(test_discarded_results),
        ARENA_TEST(test_a_last_variable_that_is_not_x_is_discarded),
        ARENA_TEST(test_waivers_on_lines_that_ran),
    };
    return cmocka_run_group_tests_name("trace", tests, NULL, NULL);
}
