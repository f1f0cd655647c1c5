/* The keys of a layout, in the forms that people write them. */
#include "analyzer/python/tree.h"
#include "tests/support/reading.h"
#include "tests/support/unit.h"

#define INPUT "input: {shape: [4, 8]}\n"
#define BODY INPUT "steps: []\n"

static const char *written(Arena *arena, const PyNode *node) {
    return span_text(arena, py_span(node));
}

static const char *joined(Arena *arena, Expressions expressions) {
    Text text = {.arena = arena};
    for (size_t i = 0; i < expressions.count; i++) {
        text_add_format(&text, "%s%s", i ? "|" : "", written(arena, expressions.items[i]));
    }
    return text_string(&text);
}

static void reads_every_key(void **state) {
    const Spec *spec = read_usable(
        *state,
        "version: 1\nname: tiles\ndescription: >\n  Two\n  lines\n"
        "params:\n  N: {min: 1, max: 8, multiple_of: 2, default: 4}\n  W: [16, 32]\n  k: N - 1\n"
        "assume: [N <= min(W, 4), W > 1]\n"
        "input:\n  shape: [N, 3, W, W]\n  axes: [n, c, h, w]\n  dtype: np.float16\n"
        "  layout: torch.channels_last\n  library: NumPy\n"
        "budget: 1 KiB\nmax_expansion: 2.5\nlarge: 10\nallow: gap\npython: a.py\nopaque: [attn, "
        "mlp]\n"
        "steps:\n  - step: 't()'\n    allow: [hidden-copy]\n"
        "expect: {shape: [-1, 3], contiguous: no, copies: 1, same_as: [t]}\nwindow_rank: 2\n"
        "stitch: {blend: gaussian, sigma: .25, channels: k, scale: 2, margin: 3, fill: -1.5}\n");
    assert_string_equal(spec->name.text, "tiles");
    assert_string_equal(spec->description, "Two lines");
    assert_int_equal(spec->params.items[0].kind, PARAM_RANGE);
    assert_string_equal(written(*state, spec->params.items[0].multiple_of), "2");
    assert_string_equal(written(*state, spec->params.items[0].default_value), "4");
    assert_string_equal(joined(*state, spec->params.items[1].values), "16|32");
    assert_string_equal(written(*state, spec->params.items[2].value), "N - 1");
    assert_string_equal(joined(*state, spec->assume), "N <= min(W, 4)|W > 1");
    assert_string_equal(span_text(*state, spec->input.span), "[N, 3, W, W]");
    assert_string_equal(spec->input.axes.items[3].text, "w");
    assert_int_equal(spec->input.dtype, DTYPE_FLOAT16);
    assert_int_equal(spec->input.layout, LAYOUT_CHANNELS_LAST);
    assert_true(spec->input.numpy);
    assert_true(spec->thresholds.budget == 1024 && spec->thresholds.large == 10);
    assert_true(spec->thresholds.max_expansion == 2.5);
    assert_null(spec->waivers.items[0].scope.source);
    assert_string_equal(spec->waivers.items[1].rule.text, "hidden-copy");
    assert_string_equal(span_text(*state, spec->waivers.items[1].scope), "t()");
    assert_string_equal(span_text(*state, spec->steps.items.items[0].span), "'t()'");
    assert_true(spec->python.count == 1 && spec->opaque.count == 2);
    assert_true(spec->expect.has_shape && spec->expect.has_contiguous && !spec->expect.contiguous);
    assert_true(spec->expect.has_same_as && spec->expect.same_as.is_flow);
    assert_string_equal(written(*state, spec->window_rank), "2");
    assert_true(spec->stitch.present && spec->stitch.blend == BLEND_GAUSSIAN);
    assert_true(spec->stitch.sigma == 0.25 && spec->stitch.fill == -1.5);
    assert_true(spec->stitch.scale.numerator == 2 && spec->stitch.margin == 3);
}

static void has_defaults(void **state) {
    const Spec *spec = read_usable(*state, BODY "expect:\nparams: ~\ndescription: ''\n");
    assert_string_equal(spec->name.text, "spec");
    assert_null(spec->description);
    assert_int_equal(spec->input.dtype, DTYPE_FLOAT32);
    assert_int_equal(spec->thresholds.budget, (int64_t)8 << 30);
    assert_false(spec->stitch.present || spec->expect.has_same_as);
    assert_true(read_usable(*state, BODY "stitch: true")->stitch.present);
    assert_false(read_usable(*state, BODY "stitch: false")->stitch.present);
    assert_int_equal(read_usable(*state, BODY "stitch: Hann")->stitch.blend, BLEND_HANN);
    assert_true(read_usable(*state, BODY "expect: {round_trip: true}")->expect.has_same_as);
    assert_false(read_usable(*state, BODY "expect: {round_trip: false}")->expect.has_same_as);
}

static void names_a_layout_after_its_file(void **state) {
    static const Example PATHS[] = {
        {"a/b.c/vit-b.16.yaml", "vit_b_16"}, {"3d.yml", "layout_3d"}, {"<stdin>", "stdin"},
        {"caf\xC3\xA9\xFF", "caf__"},        {".yaml", "_yaml"},      {"", "layout"}};
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
        const Source *source = source_new(*state, PATHS[i].text, BODY, sizeof BODY - 1);
        Spec spec;
        Error error;
        SpecReader *reader = spec_reader_open(*state, source, DEFAULT_THRESHOLDS);
        assert_int_equal(spec_reader_next(reader, *state, &spec, &error), SPEC_READ);
        assert_string_equal(spec.name.text, PATHS[i].expected);
    }
}

static void reads_shapes_as_they_are_pasted(void **state) {
    static const Example SHAPES[] = {{"(1, 3, 224)", "1|3|224"},
                                     {"1x3x224", "1|3|224"},
                                     {"1 × 3 X 1_024", "1|3|1_024"},
                                     {"torch.Size([1, 3])", "1|3"},
                                     {"'[1,3]'", "1|3"},
                                     {"1, max(H, 2)", "1|max(H, 2)"},
                                     {"(5,)", "5"},
                                     {"()", ""},
                                     {"1024", "1024"},
                                     {"Hx3xmax_x", "H|3|max_x"},
                                     {"2 * H, H - 1", "2 * H|H - 1"},
                                     {"['1', \"H\"]", "1|H"},
                                     {"[min(H, 3), 2]", "min(H, 3)|2"},
                                     {"!!python/tuple [1, 2]", "1|2"}};
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        const char *text = str_format(
            *state, "params: {H: 2, max_x: 1}\ninput:\n  shape: %s\nsteps: []", SHAPES[i].text);
        assert_string_equal(joined(*state, read_usable(*state, text)->input.shape),
                            SHAPES[i].expected);
    }
    assert_int_equal(
        read_usable(*state, "input: {shape: '(1 + 1) * 2, (3)'}\nsteps: []")->input.shape.count, 2);
}

static void reads_axes_in_one_word(void **state) {
    static const char *const FORMS[] = {"hw", "h w", "h, w", "(h, w)"};
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        const char *text =
            str_format(*state, "input:\n  shape: 2x3\n  axes: %s\nsteps: []", FORMS[i]);
        assert_string_equal(read_usable(*state, text)->input.axes.items[1].text, "w");
    }
}

static void reads_byte_counts(void **state) {
    static const Example SIZES[] = {{"8GB", "8000000000"},
                                    {"8 gib", "8589934592"},
                                    {"1.5 GiB", "1610612736"},
                                    {"'1_024'", "1024"},
                                    {"8e9", "8000000000"},
                                    {"2Mi", "2097152"},
                                    {"12 bytes", "12"},
                                    {"0.1 KiB", "102"},
                                    {"+1 TB", "1000000000000"},
                                    {"8\xC2\xA0KiB", "8192"},
                                    {"9223372036854775807 B", "9223372036854775807"},
                                    {"“1 kB”", "1000"}};
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        const Spec *spec =
            read_usable(*state, str_format(*state, BODY "budget: %s", SIZES[i].text));
        assert_string_equal(str_from_wide(*state, spec->thresholds.budget), SIZES[i].expected);
    }
    static const char *const FAULTY[] = {"-1", "lots", "1e999", "1.5", "9000 PiB", "8 XB", ""};
    for (size_t i = 0; i < COUNT_OF(FAULTY); i++) {
        assert_false(parse_byte_count(FAULTY[i], &(int64_t){0}));
    }
}

static void turns_items_into_python(void **state) {
    static const Example ITEMS[] = {
        {"unfold: {dimension: 1, size: k, step: 2}", "unfold(dimension=1, size=k, step=2)"},
        {"unfold:\n      dimension: 1\n      size: min(k, 2)",
         "unfold(dimension=1, size=min(k, 2))"},
        {"unfold: {dimension:1, size:k}", "unfold(dimension=1, size=k)"},
        {"reshape: [x.shape[0], -1]", "reshape(x.shape[0], -1)"},
        {"F.pad: {pad: [1, 1], mode: reflect}", "F.pad(pad=(1, 1), mode='reflect')"},
        {"F.pad: {pad: (1, 1), mode: \"'reflect'\"}", "F.pad(pad=(1, 1), mode='reflect')"},
        {"F.pad: [[1, 1], circular]", "F.pad((1, 1), 'circular')"},
        {"pad: [1, 2]", "pad((1, 2))"},
        {"pad: [(1, 2)]", "pad((1, 2))"},
        {"window: {size: shift, edge: typo}", "window(size=shift, edge='typo')"},
        {"sum: {dim: [1], keepdim: true}", "sum(dim=(1,), keepdim=True)"},
        {"rearrange: \"a' b -> (b a')\"", "rearrange('a\\x27 b -> (b a\\x27)')"},
        {"to: fp16", "to(torch.float16)"},
        {"clone: {memory_format: channels_last}", "clone(memory_format=torch.channels_last)"},
        {"contiguous:", "contiguous()"},
        {"flatten: 1\n    allow: gap", "flatten(1)"},
        {"step: {t: []}\n    allow:", "t()"},
        {"x[1: 3, :]", "x[1: 3, :]"},
        {"x[0][1: 3]", "x[0][1: 3]"},
        {"x = x.t()  # why", "x = x.t()"},
        {"\tt()", "t()"},
        {"pad((1, 1), ‘reflect’)", "pad((1, 1), 'reflect')"},
        {"“view(−1,\xC2\xA0k)”", "view(-1, k)"}};
    for (size_t i = 0; i < COUNT_OF(ITEMS); i++) {
        const char *text = str_format(*state, "params: {k: 2, shift: 1}\n" INPUT "steps:\n  - %s\n",
                                      ITEMS[i].text);
        assert_string_equal(read_usable(*state, text)->steps.items.items[0].code.text,
                            ITEMS[i].expected);
    }
    assert_int_equal(
        read_usable(*state, INPUT "steps: [unfold(1, 2, 2), x[:, 0]]")->steps.items.count, 2);
    assert_int_equal(read_usable(*state, INPUT "steps: contiguous")->steps.items.count, 1);
    assert_non_null(read_usable(*state, INPUT "steps: return x")->steps.block);
    assert_non_null(read_usable(*state, INPUT "steps: \"y = x\\nx = y\"")->steps.block);
}

static void tells_strings_from_quoted_expressions(void **state) {
    static const char *const STRINGS[] = {
        "'reflect'", "\"'reflect'\"", "'b c -> c b'", "'same-size'", "''", "“wrap”"};
    static const char *const OTHERS[] = {"'512'", "'k'",          "'k - 1'",     "'False'",
                                         "null",  "'torch.half'", "'min(1, 2)'", "word"};
    for (size_t i = 0; i < COUNT_OF(STRINGS) + COUNT_OF(OTHERS); i++) {
        bool is_string = i < COUNT_OF(STRINGS);
        const char *text = str_format(*state, BODY "params:\n  k: 1\n  v: %s",
                                      is_string ? STRINGS[i] : OTHERS[i - COUNT_OF(STRINGS)]);
        assert_int_equal(read_usable(*state, text)->params.items[1].value->kind == PY_STRING,
                         is_string);
    }
}

static void refuses_faulty_keys(void **state) {
    static const Example FAULTS[] = {
        {"budjet: 1", "1:1: unknown key `budjet`; did you mean `budget`?"},
        {"dtype: int8", "1:1: unknown key `dtype` (`dtype` belongs under `input`)"},
        {"expect: {allow: gap}", "1:10: unknown key `allow` (`allow` belongs at the top level"},
        {"zebra: 1", "1:1: unknown key `zebra` (the keys here are version, name,"},
        {"na\xE2\x80\x8Bme: a",
         "1:1: unknown key `na\xE2\x80\x8Bme` (it holds the character U+200B"},
        {"version: 2", "1:10: this is version 2"},
        {"version: 1.5", "1:10: `version` needs a whole number"},
        {"name: vit-b", "1:7: `name` needs a C identifier, as it names files and functions, not "
                        "`vit-b` (use ASCII letters, digits and `_`, as in `vit_b`)"},
        {"name: ../up", "1:7: `name` needs a C identifier"},
        {"name: [a]", "1:7: `name` needs a C identifier, not a list"},
        {"description: {a: b}", "1:14: `description` needs text, not a mapping"},
        {"budget: 8G",
         "1:9: `budget` needs a size such as `8 GiB`, below 2^63 bytes, not `8G` (the units"},
        {"large: 1,5 GiB",
         "1:8: `large` needs a size such as `8 GiB`, below 2^63 bytes, not `1,5 GiB` (a comma"},
        {"max_expansion: 0", "1:16: `max_expansion` needs a number above 0"},
        {"stitch: {fill: 1e399}", "1:16: `fill` needs a number"},
        {"stitch: {scale: 0}", "1:17: `scale` needs a number above 0"},
        {"stitch: {scale: 1/0}", "1:17: `scale` needs a number above 0"},
        {"stitch: {dtype: int32}", "1:17: a model's output is stitched from a float type, int8"},
        {"stitch: {dequantize: {scale: 2}}", "1:22: `dequantize` is for a model whose output is 8"},
        {"stitch: {dtype: int8, dequantize: {scale: 1e-50}}", "1:43: this `scale` is beyond"},
        {"stitch: {dtype: int8, dequantize: {scale: 1, zero_point: 128}}",
         "1:58: the `zero_point` of int8 is a whole number from -128 to 127"},
        {"stitch: hanm",
         "1:9: `stitch` needs average, hann or gaussian, not `hanm` (did you mean `hann`?)"},
        {"expect: {contiguous: maybe}", "1:22: `contiguous` needs true or false"},
        {"expect: {same_as: [], round_trip: true}", "1:23: `same_as` and `round_trip` cannot both"},
        {"expect: shape:1",
         "1:9: `expect` needs keys such as `shape:`, not `shape:1` (YAML needs a space"},
        {"allow: [[gap]]", "1:9: `allow` needs text"},
        {"assume: ['']", "1:10: `assume` needs a number or an expression, not nothing"},
        {"assume: [1 +* 2]", "1:13: "},
        {"params: [a]", "1:9: `params` needs names with values"},
        {"params: {x: 1}", "1:10: `x` has a meaning already"},
        {"params: {lambda: 1}", "1:10: `lambda` has a meaning"},
        {"params: {a-b: 1}", "1:10: a parameter's name"},
        {"params:\n  k:", "2:3: `k` has no value"},
        {"params: {H: {min: 1}}", "1:10: the range of `H` has no `max`"},
        {"params: {H: {max: 1}}", "1:10: the range of `H` has no `min`"},
        {"params: {H: {values: [1], max: 1}}", "1:10: `H` has both"},
        {"params: {H: 32..64}",
         "1:13: a range in a spec has `min` and `max` (write `{min: 32, max: 64}`)"},
        {"params: {H: 8 .. 64/8}", "1:13: a range in a spec has `min` and `max` (write `{min: 8, "
                                   "max: 64, multiple_of: 8}`)"},
        {"expect: {shape: [1, None]}", "1:21: a size cannot be None (write -1 for any size)"},
        {"expect: {shape: [1, *]}", "1:21: YAML takes `*` and `&` for the start of a name"},
        {"params: {H: []}", "1:13: the list of values of `H` is empty"}};
    assert_refusals(*state, "%s\n" BODY, FAULTS, COUNT_OF(FAULTS));
}

static void refuses_faulty_inputs(void **state) {
    static const Example FAULTS[] = {
        {"{}", "1:8: `input` has no `shape`"},
        {"{shape: }", "1:9: `shape` has no value"},
        {"{shape: {a: 1}}", "1:16: `shape` needs a list of sizes"},
        {"{shape: [null, 3]}", "1:17: a size cannot be None (name the size"},
        {"{shape: '1, 2)'}", "1:21: "},
        {"{shape: [1], axes: [a, b]}", "1:27: `axes` has 2 items, but the shape has 1"},
        {"{shape: [1, 2], axes: [a, a]}", "1:34: two axes are named `a`"},
        {"{shape: [1, 2], strides: [1]}", "1:33: `strides` has 1 item, but the shape has 2"},
        {"{shape: [1], strides: [1], layout: contiguous}",
         "1:21: `layout` and `strides` cannot both"},
        {"{shape: [1], layout: channels-last}", "1:29: channels_last needs a shape of 4 or 5"},
        {"{shape: [1], dtype: torch.flaot32}",
         "1:28: `dtype` needs a dtype such as float32 or uint8, not `torch.flaot32` (did you mean "
         "`float32`?)"},
        {"{shape: [1], library: [jax]}", "1:30: `library` needs torch,"}};
    assert_refusals(*state, "input: %s\nsteps: []", FAULTS, COUNT_OF(FAULTS));
}

static void refuses_faulty_steps(void **state) {
    static const Example FAULTS[] = {
        {"", "2:1: `steps` has no value"},
        {"{t: []}", "2:8: `steps` needs a list of steps"},
        {"[[t]]", "2:9: `steps` needs a step in each item"},
        {"\n  -\n", "3:4: `steps` needs a step"},
        {"[{allow: gap}]", "2:9: this item has no step"},
        {"[{step: t, alow: gap}]", "2:19: an item has one step and its `allow`, so `alow` is one "
                                   "key too many (did you mean `allow`?)"},
        {"\n  - unfold:\n    size: 2", "4:5: an item has one step"},
        {"[unfold: {1, 2}]", "2:18: an argument is written `name: value`"},
        {"[unfold: {allow: gap}]", "2:18: `allow` is among the step's arguments"},
        {"[unfold: [[{a: 1}]]]", "2:19: `unfold` needs a value or a list"},
        {"\n  - x if a: b", "3:5: YAML reads this step as a mapping"},
        {"\n  - unfold: {size: 1 +* 2}", "3:23: "},
        {"\n  -t()", "3:3: YAML does not take this dash for the start of a step (line up"},
        {"\n  - t()\n   - t()", "4:4: YAML does not take this dash"},
        {"\n  - t()\n    allow: gap", "4:5: `allow` cannot go under plain text (write the item"},
        {"\n  y = x.t()\n  x = y.t()", "4:3: expected an operator, or the end of the line (YAML "
                                       "joins these lines into one: write `steps: |`"},
        {">\n  y = x.t()\n  x = y.t()", "4:3: expected an operator, or the end of the line (YAML"},
        {"|\n  y = x\n  z = = 1", "4:7: "}};
    assert_refusals(*state, INPUT "steps: %s", FAULTS, COUNT_OF(FAULTS));
    const Spec *spec = read_usable(*state, INPUT "steps:\n  - -x\n  - view(33\n      - 1)");
    assert_int_equal(spec->steps.items.count, 2);
}

static void tells_layouts_from_other_yaml(void **state) {
    static const char *const FOREIGN[] = {
        "on: push\njobs:\n  a:\n    steps:\n      - run: make",
        "steps:\n  - script: make",
        "- a\n- b",
        "words",
        "input: {shape: [3]}\noptimizer: adam",
        "image: {{ .Values.image }}\n\t",
        "a: !Ref b\njob:\n  steps: []\n  input: c",
        "a: 1\na: 2",
        (INPUT "lr: 0.1\nsteps: 1e3"),
        "shape: [64]\nsteps: [300, 600]\nsolver: ddim",
        "input: data/\noutput: out/\nsteps: [resize, crop]",
        "name: build\nparams: {a: 1}\nsteps: [make all, make test]",
        "python: '3.12'\nsteps: [lint]",
        "steps: [login]\nexpect: {status: 200}",
        "model:\n  input: {shape: [3]}\n  steps: 50",
        "data: {shape: [3]}\nstep: fit\nlr: 1"};
    static const char *const FAULTY[] = {INPUT,
                                         (BODY "zebra: 1"),
                                         "input: [1, 2]\nsteps: [t]",
                                         (INPUT "step: []"),
                                         "inputs: {shape: [1]}\nsteps: []",
                                         "input:\n\tshape: [1]",
                                         "- input: {shape: [1]}\n  steps: []",
                                         "Input:\n  Shape: [4, 9]\nSteps:\n  - unfold(1, 4, 4)",
                                         "INPUT:\n\tSHAPE: [1]",
                                         "expect: {round_trip: true}\nsteps: [t]",
                                         "steps: ['unfold(0, 4, 4)']",
                                         "python: m.py\nsteps: |\n  y = f(x)",
                                         "input: [4, 9]\nstep: ['x.t()']\nauthor: me",
                                         "layouts:\n  - input: {shape: [1]}\n    steps: []",
                                         "tiles: {input: {shape: [1]}, steps: []}"};
    Spec spec;
    Error error;
    for (size_t i = 0; i < COUNT_OF(FOREIGN); i++) {
        assert_int_equal(read_first(*state, FOREIGN[i], &spec, &error), SPEC_FOREIGN);
        assert_non_null(error.message);
    }
    for (size_t i = 0; i < COUNT_OF(FAULTY); i++) {
        assert_int_equal(read_first(*state, FAULTY[i], &spec, &error), SPEC_UNUSABLE);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(reads_every_key),
        ARENA_TEST(has_defaults),
        ARENA_TEST(names_a_layout_after_its_file),
        ARENA_TEST(reads_shapes_as_they_are_pasted),
        ARENA_TEST(reads_axes_in_one_word),
        ARENA_TEST(reads_byte_counts),
        ARENA_TEST(turns_items_into_python),
        ARENA_TEST(tells_strings_from_quoted_expressions),
        ARENA_TEST(refuses_faulty_keys),
        ARENA_TEST(refuses_faulty_inputs),
        ARENA_TEST(refuses_faulty_steps),
        ARENA_TEST(tells_layouts_from_other_yaml),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
