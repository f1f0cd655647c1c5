/* The listing and the starting specs behind `mullion init FILE.py`. */
#include <string.h>

#include "analyzer/discover/starter.h"
#include "tests/support/layout.h"
#include "tests/support/script.h"

static const char MODEL[] =
    "import numpy as np\n"
    "def cut(image, side, H, shift=0, mode='wrap', fill=FILL, *more, flip, **rest):\n"
    "    B, _, W, C = image.size()\n"
    "    if flip: image = image.flip(0)\n"
    "    return image.view(B, H // side, side, W, C).permute(0, 1, 3, 2, 4).reshape(-1, side)\n"
    "def only_flat(x): return x.view(-1)\n"
    "def nothing(): pass\n"
    "def frames(size: int, wave: np.ndarray, hops: tuple[int, int]):\n"
    "    '''Cuts.\n    wave: (channels, samples)'''\n"
    "    return np.pad(wave, size)[: wave.shape[-2], :: hops[1]]\n"
    "class Block:\n"
    "    scale = 2\n"
    "    def __init__(self, window=4, edge=None): self.pad = pad(window)\n"
    "    def size(self, x): return self.config.window[0] * self.scale\n"
    "    def forward(self, x):\n"
    "        self.last = x.permute(0, 2, 1)\n"
    "        if self.mode == 'same' or getattr(self, 'eager', True): x = self.norm(self.last, "
    "mask=self.mask)\n"
    "        return x.unfold(-1, self.size(x), *self.hop[:1])\n"
    "class Other:\n"
    "    @classmethod\n"
    "    def forward(cls, x): return x.roll(1), 1\n"
    "def checked(x): assert len(x.shape) == 5 or x.dim() > 5\n";

static const Source *model_in(Arena *arena) {
    return source_new(arena, "m.py", MODEL, strlen(MODEL));
}

static const char *starter_of(Arena *arena, const char *path, const char *name) {
    Error error = {0};
    const char *spec = starter_for_function(arena, model_in(arena), path, name, &error);
    return spec ? spec : str_format(arena, "%s (%s)", error.message, error.help ? error.help : "");
}

static void test_layout_functions_are_listed(void **state) {
    Arena *arena = *state;
    LayoutFunctions functions = {0};
    Error error = {0};
    assert_true(starter_functions(arena, model_in(arena), &functions, &error));
    Text text = {.arena = arena};
    for (size_t i = 0; i < functions.count; i++) {
        text_add_format(&text, "%s: %s; ", functions.items[i].name, functions.items[i].steps);
    }
    assert_string_equal(text_string(&text),
                        "cut: view, permute, reshape; frames: pad; "
                        "Block.forward: permute, unfold; Other.forward: roll; ");
    assert_string_equal(span_text(arena, functions.items[2].span), "forward");
    const Source *broken = source_new(arena, "b.py", "def (", strlen("def ("));
    assert_false(starter_functions(arena, broken, &functions, &error));
    assert_null(starter_for_function(arena, broken, "b.py", "f", &error));
}

static void assert_all_in(const char *text, const char *const *parts) {
    for (; *parts; parts++) {
        assert_contains(text, *parts);
    }
}

static void test_arguments_become_parameters(void **state) {
    assert_all_in(starter_of(*state, "../m.py", "cut"),
                  (const char *[]){"name: cut\npython: ../m.py\n", "  side: 8 ", "  H: {min: 8,",
                                   "  shift: 0 ", "  mode: \"'wrap'\" ", "  flip: False ",
                                   "  C: 3 ", "shape: [B, size1, W, C]",
                                   "x = cut(x, side, H, shift, mode, flip=flip)\n", NULL});
    const char *frames = starter_of(*state, "m.py", "frames");
    assert_all_in(frames, (const char *[]){"hops: (8, 8)", "shape: [size0, size1]",
                                           "library: numpy", "x = frames(size, x, hops)", NULL});
    assert_contains(starter_of(*state, "m.py", "checked"), "size3, size4]");
    assert_contains(outcome_of(*state, frames, MODEL), "input np.pad index ->");
}

static void test_attributes_become_parameters(void **state) {
    const char *spec = starter_of(*state, "m.py", "Block.forward");
    assert_all_in(spec,
                  (const char *[]){"name: Block_forward", "mode: \"'same'\"", "window: (4, 4)",
                                   "hop: (8, 8)", "size2: {min: 4, max: 128}", "eager: True",
                                   "opaque: [norm]", "[size0, size1, size2]",
                                   "x = Block.forward(self, x)", NULL});
    assert_null(strstr(spec, "scale"));
    assert_null(strstr(spec, "last"));
    assert_null(strstr(spec, "mask"));
    assert_contains(outcome_of(*state, spec, MODEL), "input permute opaque unfold ->");
    const char *other = starter_of(*state, "m.py", "Other.forward");
    assert_contains(outcome_of(*state, other, MODEL), "input roll -> [N, 3, H, W]");
}

static void test_awkward_names_and_defaults_still_make_a_spec(void **state) {
    static const char CODE[] = "class _9:\n"
                               "    def __init__(self, sides=(2, 3), hop=2, label='a b'): pass\n"
                               "    def f(self, input, x, größe=None):\n"
                               "        *lead, in_channels = input.shape\n"
                               "        rows, cols = self.sides\n"
                               "        if self.label and self.label > 1: raise Bad(self.why)\n"
                               "        return input.unfold(-1, cols, self.hop * x)\n";
    Error error = {0};
    const char *spec = starter_for_function(*state, source_new(*state, "m.py", CODE, strlen(CODE)),
                                            "m.py", "f", &error);
    assert_all_in(spec,
                  (const char *[]){"name: layout", "x_: 8 ", "sides: (2, 3)", "hop: 2 ",
                                   "label: 8 ", "[size0, in_channels]", "_9.f(self, x, x_)", NULL});
    assert_null(strstr(spec, "why"));
    assert_contains(outcome_of(*state, spec, CODE), "raises at step 1, m.py:6:43");
}

static void test_windows_that_are_put_back_fit_their_reshape(void **state) {
    static const char *const CASES[][3] = {
        {"k, H, W",
         "B = int(w.shape[0] / (H * W / k / k)); y = w.view(B, H // k, W // k, k, k, -1)",
         "[N * (H // k) * (W // k), k, k, C]"},
        {"k, size", "H, W = size; y = w.view(-1, H // k[0], W // k[1], k[0], k[1], w.shape[-1])",
         "[N * (size[0] // k[0]) * (size[1] // k[1]), k[0], k[1], C]"},
        {"k, H, W", "H, W = H // k, W // k; y = w.reshape((-1, H, W, 3, k, k))",
         "[N * (H // k) * (W // k), 3, k, k]"},
        {"k, B, D, H, W", "y = w.view(B, D // k, H // k, W // k, k, k, k, w.size(4))",
         "[B * (D // k) * (H // k) * (W // k), k, k, k, C]"},
        {"p",
         "a = b = int(w.shape[1] ** .5); assert a * b == w.shape[1]; "
         "y = w.reshape(shape=(w.shape[0], a, b, p, p, 3))",
         "[N, grid_side * grid_side, p * p * 3]"},
        {"k, H, W", "y = w.view(w.size(0), H // k, W // k, k, k, -1)",
         "[N, (H // k) * (W // k), k * k * C]"},
        {"k, H, W", "y = w.view(-1, H // k, k, W // k, k)", "[N, C, H, W]"},
        {"min, max", "y = w.view(w.size(0), min, max, -1)", "[N, C, H, W]"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *code =
            str_format(*state, "def f(w, %s): %s; return y\n", CASES[i][0], CASES[i][1]);
        const Source *source = source_new(*state, "m.py", code, strlen(code));
        const char *spec = starter_for_function(*state, source, "m.py", "f", &(Error){0});
        assert_contains(spec, CASES[i][2]);
        const Analysis *analysis =
            try_layout(*state, spec, code, (AnalysisOptions){0}, &(Error){0});
        bool runs_somewhere = false;
        for (size_t k = 0; analysis && k < analysis->parts.count; k++) {
            runs_somewhere |= !analysis->parts.items[k].trace->raised;
        }
        assert_true(runs_somewhere);
    }
}

static const char *starter_for_code(Arena *arena, const char *code) {
    const Source *source = source_new(arena, "m.py", code, strlen(code));
    return starter_for_function(arena, source, "m.py", "forward", &(Error){0});
}

static void test_no_guess_hides_a_fault(void **state) {
    static const char *const CASES[][2] = {
        {"class Patches:\n"
         "    def forward(self, x):\n"
         "        B, C, H, W = x.shape\n"
         "        if self.training: self.count.view(-1)\n"
         "        return x.permute(0, 2, 3, 1).view(B, H * W * C)\n",
         "view-fails"},
        {"def forward(x, patch=16): return x.unfold(2, patch, patch)\n", "dropped-edge"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *spec = starter_for_code(*state, CASES[i][0]);
        const Analysis *analysis =
            try_layout(*state, spec, CASES[i][0], (AnalysisOptions){0}, &(Error){0});
        assert_non_null(analysis);
        assert_contains(findings_text(analysis), CASES[i][1]);
    }
    const char *spec = starter_for_code(
        *state, "class A:\n    def forward(self, x): return self.norm(self.unfold(x))\n");
    assert_all_in(spec, (const char *[]){"opaque: [norm]", "unfold: None", NULL});
}

static void test_a_path_stays_text(void **state) {
    assert_contains(starter_of(*state, "a \"b\"\nsteps: c.py", "size"),
                    "python: \"a \\x22b\\x22\\x0Asteps: c.py\"\n");
}

static void test_a_wrong_name_gets_help(void **state) {
    assert_string_equal(starter_of(*state, "m.py", "frame"),
                        "there is no function `frame` (did you mean `frames`?)");
    assert_contains(starter_of(*state, "m.py", "forward"), "name the class too");
    assert_contains(starter_of(*state, "m.py", "Other"), "name a method, as in `Other.forward`");
    assert_contains(starter_of(*state, "m.py", "nothing"), "`nothing` takes no tensor");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_layout_functions_are_listed),
        ARENA_TEST(test_arguments_become_parameters),
        ARENA_TEST(test_attributes_become_parameters),
        ARENA_TEST(test_awkward_names_and_defaults_still_make_a_spec),
        ARENA_TEST(test_windows_that_are_put_back_fit_their_reshape),
        ARENA_TEST(test_no_guess_hides_a_fault),
        ARENA_TEST(test_a_path_stays_text),
        ARENA_TEST(test_a_wrong_name_gets_help),
    };
    return cmocka_run_group_tests_name("starter", tests, NULL, NULL);
}
