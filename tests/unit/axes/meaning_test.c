/* What axes mean, as reports show it. */
#include "analyzer/axes/axes.h"
#include "tests/support/short_spec.h"

#include <string.h>

#define NCHW "[2, 3, 32, 48], axes: [n, c, h, w]"
#define SIGNAL "[2, 100], axes: [n, t]"
#define PATCHES "unfold(2, 16, 16); unfold(3, 16, 16); "

typedef struct {
    const char *input, *steps, *axes;
    int window_rank;
} Case;

static const Case FIXED[] = {
    {NCHW, "permute(0, 2, 3, 1)", "[n, h, w, c]", 3},
    {NCHW, PATCHES, "[n, c, h/16, w/16, h%16, w%16]", 2},
    {NCHW, PATCHES "permute(0, 2, 3, 1, 4, 5); flatten(3)", "[n, h/16, w/16, (c, h%16, w%16)]", 1},
    {NCHW, PATCHES "permute(0, 2, 3, 1, 4, 5); reshape(-1, 3, 16, 16)",
     "[(n, h/16, w/16), c, h%16, w%16]", 3},
    {NCHW, PATCHES "transpose(3, 4); reshape_as(input)", "[n, c, h, w]", 3},
    {NCHW, PATCHES "mean((4, 5))", "[n, c, h/16, w/16]", 0},
    {NCHW, "rearrange(x, 'n c (h p) (w q) -> n (h w) (p q c)', p=8, q=4)",
     "[n, (h/8, w/4), (h%8, w%4, c)]", 1},
    {NCHW, "view(2, 3, 2, 4, 4, 48)", "[n, c, h/16, h/4%4, h%4, w]", 3},
    {NCHW, "F.unfold(x, 3, padding=1)", "[n, (c, h+3, w+3), (h@1, w@1)]", 0},
    {NCHW, "F.unfold(x, 4, stride=2); F.fold(x, (32, 48), 4, stride=2)", "[n, c, h, w]", 3},
    {NCHW, "F.pixel_unshuffle(x, 2)", "[n, (c, h%2, w%2), h/2, w/2]", 0},
    {NCHW, "F.pixel_unshuffle(x, 2); F.pixel_shuffle(x, 2)", "[n, c, h, w]", 3},
    {NCHW, "roll(3, 2); F.pad(x, (1, 1)); x[:, 1:]", "[n, c, h, w]", 3},
    {NCHW, "flatten(2); roll(1, 2); view(2, 3, 48, 32)", "[n, c, (h, w)/32, (h, w)%32]", 1},
    {NCHW, "opaque(x); float(); x * 2", "[n, c, h, w]", 3},
    {NCHW, "opaque(x, shape=(2, 10))", "[out0, out1]", 1},
    {NCHW, "x[0, :, None]", "[c, 1, h, w]", 3},
    {NCHW, "reshape(2, 32, 3, 48)", "[n, (c, h)/3, (c, h)%3, w]", 2},
    {NCHW, "reshape(2, 32, 3, 48); reshape(2, 96, 48)", "[n, (c, h), w]", 2},
    {NCHW, "x[:, :0]; reshape(0, 5)", "[?, ?]", 1},
    {SIGNAL, "unfold(1, 20, 10)", "[n, t@10, t+20]", 1},
    {SIGNAL, "window(1, 3, 2, dilation=4)", "[n, t@2, t+3*4]", 1},
    {SIGNAL, "window(1, 30, 30, edge='shift')", "[n, t@30, t+30]", 1},
    {SIGNAL, "window(1, 30, 30, edge='pad')", "[n, t/30, t%30]", 1},
    {SIGNAL, "unfold(1, 20, 1); x[:, ::5]", "[n, t@1[::5], t+20]", 1},
    {SIGNAL, "flip(1)", "[n, t[::-1]]", 1},
    {SIGNAL, "view(2, 10, 10)", "[n, t/10, t%10]", 1},
    {SIGNAL, "unsqueeze(0); expand(3, -1, -1)", "[repeat, n, t]", 2},
    {SIGNAL, "as_strided((2, 9, 20), (100, 10, 1))", "[n, t@10, t+20]", 1},
    {SIGNAL, "as_strided((4, 2, 30), (0, 100, 3))", "[repeat, n, t[::3]]", 2},
    {SIGNAL, "as_strided((200,), (1,))", "[?]", 0},
    {SIGNAL, "x[0, 0]", "[]", 0},
    {"[9, 9], axes: [h, w]", "as_strided((3, 3, 7, 7), (9, 1, 9, 1))", "[h+3, w+3, h@1, w@1]", 0},
    {"[9, 9], axes: [h, w], strides: [1, 1]", "as_strided((3, 3), (2, 1))", "[?, ?]", 1},
    {"[9, 9], axes: [h, w], layout: column_major", "as_strided((9, 4), (9, 1))", "[w, h]", 1},
    {"[4], axes: [f], dtype: complex64", "torch.view_as_real(x)", "[f, re_im]", 1},
    {"[4, 2], axes: [f, part]", "torch.view_as_complex(x)", "[f]", 0},
    {"[1, 3, 8, 8]", "view(1, 3, 64)", "[n, c, (h, w)]", 2},
    {"[2, 56, 56, 96]", "x", "[n, h, w, c]", 3},
    {"[2, 1, 8, 16, 16]", "x", "[n, c, d, h, w]", 4},
    {"[2, 8, 16, 16, 3]", "x", "[n, d, h, w, c]", 4},
    {"[8, 12, 196, 64]", "x", "[d0, d1, d2, d3]", 3},
};

#define FREE                                                                                       \
    "params: {N: {min: 2, max: 8}, H: {min: 32, max: 640, multiple_of: 16}, W: {min: 32, max: "    \
    "640}, k: [4, 8], S: 6}"

static const Case SYMBOLIC[] = {
    {"[N, 3, H, W]", PATCHES "permute(0, 2, 3, 1, 4, 5); reshape(N, -1, 768)",
     "[n, (h/16, w/16), (c, h%16, w%16)]", 1},
    {"[N, H, 5]", "view(N, H // k, k, 5)", "[n, h/k, h%k, d2]", 2},
    {"[N, W]", "unfold(1, 2 * k, k)", "[n, w@k, w+(2*k)]", 1},
    {"[N, W]", "as_strided((N, W - 3, 4), (W, 1, 1))", "[n, w@1, w+4]", 1},
    {"[H, W]", "flatten(); view(H, W)", "[h, w]", 1},
    {"[N, S, S, 3]", "x", "[n, h, w, c]", 3},
    {"[2, 3, N, W]", "x", "[d0, c, n, w]", 3},
};

static const Meanings *meanings_in(Arena *arena, const Analysis *analysis) {
    const Part *part = &analysis->parts.items[0];
    return meanings_of(arena, path_within(analysis->prover, part->condition), analysis->spec,
                       part->trace);
}

static void check_cases(Arena *arena, const char *head, const Case *cases, size_t count) {
    size_t wrong = 0;
    for (const Case *c = cases; c < cases + count; c++) {
        const Analysis *analysis = layout_from(arena, short_spec(arena, head, c->input, c->steps));
        const Meanings *meanings = meanings_in(arena, analysis);
        const char *axes = meaning_shape_text(meanings, result_of(analysis));
        int window_rank = meaning_window_rank(meanings, result_of(analysis));
        if (!str_equal(axes, c->axes) || window_rank != c->window_rank) {
            print_error("%s gives %s, %d, not %s, %d\n", c->steps, axes, window_rank, c->axes,
                        c->window_rank);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

static void axes_at_fixed_sizes(void **state) {
    check_cases(*state, "", FIXED, COUNT_OF(FIXED));
}

static void axes_at_free_sizes(void **state) {
    check_cases(*state, FREE, SYMBOLIC, COUNT_OF(SYMBOLIC));
}

static void one_axis_has_its_own_text(void **state) {
    const Analysis *analysis =
        layout_from(*state, short_spec(*state, "", NCHW, PATCHES "flatten(2, 3)"));
    assert_string_equal(meaning_axis_text(meanings_in(*state, analysis), result_of(analysis), 2),
                        "(h/16, w/16)");
}

static void text_stays_short_however_often_axes_are_recut(void **state) {
    Text steps = {.arena = *state};
    for (int i = 0; i < 100; i++) {
        text_add(&steps, "reshape(10, 21); t(); reshape(6, 35); t(); ");
    }
    const Analysis *analysis =
        layout_from(*state, short_spec(*state, "", "[14, 15]", text_string(&steps)));
    const char *text = meaning_shape_text(meanings_in(*state, analysis), result_of(analysis));
    assert_contains(text, "...");
    assert_true(strlen(text) < 500);
}

enum {
    ELEMENTS = 4 * 6 * 9
};

/* A small tensor that holds each element's place in the input, moved as PyTorch would move it. */
typedef struct {
    int rank, sizes[4];
    int values[ELEMENTS];
} Sample;

static void reshape_at_random(uint64_t *seed, Sample *sample, Text *steps) {
    sample->rank = (int)random_between(seed, 1, 4);
    text_add(steps, "reshape(");
    for (int i = 0, left = ELEMENTS; i < sample->rank; left /= sample->sizes[i++]) {
        do {
            sample->sizes[i] = i + 1 == sample->rank ? left : (int)random_between(seed, 1, 12);
        } while (left % sample->sizes[i] != 0);
        text_add_format(steps, "%d, ", sample->sizes[i]);
    }
    text_add(steps, "); ");
}

static void move_first_axis_last(Sample *sample, Text *steps) {
    Sample old = *sample;
    int rest = ELEMENTS / old.sizes[0];
    for (int i = 0; i < ELEMENTS; i++) {
        sample->values[i % rest * old.sizes[0] + i / rest] = old.values[i];
    }
    for (int i = 0; i < old.rank; i++) {
        sample->sizes[i] = old.sizes[(i + 1) % old.rank];
    }
    text_add(steps, "movedim(0, -1); ");
}

typedef struct {
    const Line *line;
    int position;
} Place;

typedef VEC(Place) Places;

static void add_digits(Arena *arena, Places *places, Factors factors, int position) {
    for (size_t i = factors.count; i-- > 0;) {
        Factor factor = factors.items[i];
        int size = (int)sym_value(factor.size);
        size_t k = 0;
        while (k < places->count && places->items[k].line != factor.line) {
            k++;
        }
        if (k == places->count) {
            VEC_PUSH(arena, *places, (Place){factor.line, 0});
        }
        places->items[k].position += position % size * (int)sym_value(factor.stride);
        position /= size;
    }
}

/* The input element that the meanings name. A recut line is made of older ones, so it goes first.
 */
static int element_meant(const Meanings *meanings, Factors factors, int position) {
    static const int STRIDES[] = {54, 9, 1};
    Places places = {0};
    add_digits(meanings->arena, &places, factors, position);
    for (size_t i = meanings->regroupings.count; i-- > 0;) {
        for (size_t k = 0; k < places.count; k++) {
            if (places.items[k].line == meanings->regroupings.items[i].recut) {
                add_digits(meanings->arena, &places, places.items[k].line->parts,
                           places.items[k].position);
            }
        }
    }
    int element = 0;
    for (const Place *place = places.items; place < places.items + places.count; place++) {
        element +=
            place->line->kind == LINE_NAMED ? place->position * STRIDES[place->line->origin] : 0;
    }
    return element;
}

static void meanings_name_the_right_elements(void **state) {
    uint64_t seed = 4;
    for (int round = 0; round < 500; round++) {
        Arena *arena = arena_child(*state);
        Sample sample = {3, {4, 6, 9}, {0}};
        for (int i = 0; i < ELEMENTS; i++) {
            sample.values[i] = i;
        }
        Text steps = {.arena = arena};
        for (int i = 0; i < 6; i++) {
            if (random_between(&seed, 0, 1)) {
                reshape_at_random(&seed, &sample, &steps);
            } else {
                move_first_axis_last(&sample, &steps);
            }
        }
        const Analysis *analysis =
            layout_from(arena, short_spec(arena, "", "[4, 6, 9]", text_string(&steps)));
        const Meanings *meanings = meanings_in(arena, analysis);
        Factors factors = axes_factors(arena, meanings->steps.items[6]);
        for (int i = 0; i < ELEMENTS; i++) {
            assert_int_equal(element_meant(meanings, factors, i), sample.values[i]);
        }
        arena_free(arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(axes_at_fixed_sizes),
        ARENA_TEST(axes_at_free_sizes),
        ARENA_TEST(meanings_name_the_right_elements),
        ARENA_TEST(one_axis_has_its_own_text),
        ARENA_TEST(text_stays_short_however_often_axes_are_recut),
    };
    return cmocka_run_group_tests_name("meaning", tests, NULL, NULL);
}
