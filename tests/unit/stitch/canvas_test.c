/* The image and the tiles that a chain's windows and its `stitch` give, or why they give none. */
#include <string.h>

#include "analyzer/stitch/stitching.h"
#include "analyzer/sym/print.h"
#include "tests/support/short_spec.h"

/* `said` is part of what canvas_text gives. */
typedef struct {
    const char *stitch, *input, *steps, *said;
} Case;

#define PICTURE "[3, 16, 24], axes: [c, h, w]"
#define TILES "unfold(1, 8, 8); unfold(2, 8, 8); permute(1, 2, 0, 3, 4)"

/* "[3, 8, 8] into [3, 16, 24], rows end at 24", or the reason. */
static const char *canvas_text(Arena *arena, const Case *asked) {
    const char *head = str_format(arena, "stitch: %s\n", asked->stitch);
    const Analysis *analysis =
        layout_from(arena, short_spec(arena, head, asked->input, asked->steps));
    const Trace *trace = analysis->parts.items[0].trace;
    Error error = {0};
    Path *path = path_within(analysis->prover, analysis->parts.items[0].condition);
    StitchRequest request = {arena, analysis->spec,       path,
                             trace, gathered_step(trace), .error = &error};
    request.window_axes = window_axes_of(arena, path, analysis->spec, trace, &error);
    const Canvas *canvas = canvas_of(&request);
    if (!canvas) {
        return error.message;
    }
    for (size_t i = 0; i < canvas->requirements.count; i++) {
        if (sym_is_false(canvas->requirements.items[i].condition)) {
            return canvas->requirements.items[i].reason;
        }
    }
    Shape image = {.rank = canvas->rank};
    for (int axis = 0; axis < canvas->rank; axis++) {
        image.sizes[canvas->axes[axis].place] = canvas->axes[axis].length;
    }
    return str_format(arena, "%s into %s, rows end at %s", shape_text(arena, &canvas->tile_shape),
                      shape_text(arena, &image), sym_text(canvas->axes[canvas->row_axis].high));
}

static void check_cases(Arena *arena, const Case *cases, size_t count) {
    int wrong = 0;
    for (size_t i = 0; i < count; i++) {
        const char *said = canvas_text(arena, &cases[i]);
        if (!strstr(said, cases[i].said)) {
            print_error("%s\nwants: %s\nsays: %s\n\n", cases[i].steps, cases[i].said, said);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

static void tiles_and_images_have_the_models_scale_and_channels(void **state) {
    static const Case CASES[] = {
        {"true", PICTURE, TILES, "[3, 8, 8] into [3, 16, 24]"},
        {"{channels: 5, scale: 2}", PICTURE, TILES, "[5, 16, 16] into [5, 32, 48]"},
        {"{margin: 3}", PICTURE, TILES, "[3, 8, 8] into [3, 16, 24]"},
        /* The first cell of 4 starts 1 early, so 20 elements touch 6 cells. */
        {"{scale: 1/4}", "[20]", "F.pad(x, (1, 3)); unfold(0, 8, 8)", "[2] into [6]"},
        {"{scale: 1/4}", "[22]", "F.pad(x, (1, 1)); unfold(0, 8, 8)", "[2] into [6]"},
        {"{scale: 1/4}", "[22]", "F.pad(x, (3, 7)); unfold(0, 8, 8)",
         "[2] into [7], rows end at 7"},
        {"{channels: 2}", "[16, 24]", "unfold(0, 8, 8); unfold(1, 8, 8)",
         "[2, 8, 8] into [2, 16, 24]"},
        /* The rows are one window, which only their name shows. */
        {"{scale: 2}", "[3, 8, 24], axes: [c, h, w]", "view(3, 1, 8, 3, 8); permute(1, 3, 0, 2, 4)",
         "[3, 16, 16] into [3, 16, 48]"},
        {"true", "[2, 6, 8]", "F.pad(x, (1, 1))", "[6, 10] into [2, 6, 8]"},
        {"{scale: 2}", "[2, 8]", "F.pad(x, (1, 1))", "[20] into [2, 16]"},
    };
    check_cases(*state, CASES, COUNT_OF(CASES));
}

static void channels_that_were_picked_or_summed(void **state) {
    static const Case CASES[] = {
        {"true", PICTURE, "x[[2, 1, 0]]; " TILES, "[3, 8, 8] into [3, 16, 24]"},
        {"true", PICTURE, "x[[0, 1]]; " TILES, "[2, 8, 8] into [3, 16, 24]"},
        {"true", PICTURE, "x[[1]]; " TILES, "[1, 8, 8] into [3, 16, 24]"},
        {"true", PICTURE, "x[[0, 2, 1, 1]]; " TILES, "[4, 8, 8] into [4, 16, 24]"},
        {"true", PICTURE, "x.mean(0, keepdim=True); " TILES, "[1, 8, 8] into [1, 16, 24]"},
    };
    check_cases(*state, CASES, COUNT_OF(CASES));
}

static void what_cannot_be_stitched_has_its_reason(void **state) {
    static const Case CASES[] = {
        {"{margin: 4}", PICTURE, TILES, "`margin` leaves nothing"},
        {"{channels: 0}", PICTURE, TILES, "`channels` must be at least 1"},
        {"{scale: 1/3}", PICTURE, TILES, "a window's size must be a multiple of 3"},
        {"{channels: 2}", "[3, 4, 16]", "unfold(2, 8, 8); permute(2, 0, 1, 3)",
         "several axes could"},
        {"{scale: 2}", "[3, 4, 16]", "unfold(2, 8, 8); permute(2, 0, 1, 3)", "several axes could"},
        {"{scale: 2}", "[2, 6, 8]", "F.pad(x, (1, 1))", "nothing shows which axes"},
        {"true", PICTURE, "F.pad(x, (1, 1))", "each channel counts as a window"},
        {"true", PICTURE, "x[:, [0, 0, 1, 5, 2, 2, 3, 9]]; " TILES, "repeats, sums or picks"},
        {"true", PICTURE, TILES "; x[:, :, :, :1].expand(-1, -1, -1, 4, -1).roll(1, 4)",
         "cannot be"},
        {"true", PICTURE, TILES "; F.interpolate(x.flatten(0, 1), 4)", "cannot be stitched"},
    };
    check_cases(*state, CASES, COUNT_OF(CASES));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(tiles_and_images_have_the_models_scale_and_channels),
        ARENA_TEST(channels_that_were_picked_or_summed),
        ARENA_TEST(what_cannot_be_stitched_has_its_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
