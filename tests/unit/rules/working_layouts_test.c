/* Layouts that work. No rule about meaning may fire on them, at any size: 1s and coincidences too.
 */
#include "tests/support/short_spec.h"

typedef struct {
    const char *name, *input, *steps;
} Layout;

/* A grid of A x B windows of P x P, with C channels, in a batch of N. */
#define NCHW "[N, C, A * P, B * P]"
#define NHWC "[N, A * P, B * P, C]"
#define TOKENS "[N, A * P, C * B]"
#define UNFOLDS "unfold(2, P, P); unfold(3, P, P); "
#define HALOS "F.pad(x, (1, 1, 1, 1)); unfold(2, P + 2, P); unfold(3, P + 2, P); "
#define BLOCKS "view(N, A, P, B, P, C); "
#define PARTITION BLOCKS "transpose(2, 3); reshape(-1, P * P, C); "
#define REVERSE "reshape(N, A, B, P, P, -1); transpose(2, 3); reshape(N, A * P, B * P, -1); "
#define VIT UNFOLDS "permute(0, 2, 3, 1, 4, 5); reshape(N, A * B, -1); "

static const Layout LAYOUTS[] = {
    {"ViT", NCHW, VIT},
    {"ViT with heads", "[N, C, 2 * A * P, 2 * B * P]",
     "unfold(2, 2 * P, 2 * P); unfold(3, 2 * P, 2 * P); permute(0, 2, 3, 1, 4, 5); reshape(N, A * "
     "B, -1); opaque(x); view(N, A * B, 4, -1); transpose(1, 2); reshape(-1, C * P * P)"},
    {"ViT by rearrange", NCHW, "rearrange(x, 'n c (h p) (w q) -> n (h w) (p q c)', p=P, q=P)"},
    {"ViT and back", NCHW,
     VIT "view(N, A, B, C, P, P); permute(0, 3, 1, 4, 2, 5); reshape_as(input)"},
    {"patches per channel", NCHW, UNFOLDS "reshape(N, C, -1, P, P); transpose(1, 2)"},
    {"patches as images", NCHW, UNFOLDS "reshape(-1, 1, P, P)"},
    {"patches as vectors", NCHW, UNFOLDS "reshape(N, C, A * B, P * P)"},
    {"lines of patches", NCHW, UNFOLDS "reshape(-1, P)"},
    {"patches in turn", NCHW, UNFOLDS "reshape(N, C, -1)"},
    {"channels last by unfold", "[C, A * P, B * P]",
     "unfold(1, P, P); unfold(2, P, P); unfold(0, C, C)"},
    {"cubes and back", NCHW,
     "unfold(1, C, C); " UNFOLDS "reshape(-1, C, P, P); view(N, 1, A, B, C, P, P); permute(0, 1, "
     "4, 2, 5, 3, 6); reshape_as(input)"},
    {"frames flattened", "[N, C, A * P + P]", "unfold(-1, 2 * P, P); flatten(2)"},
    {"tiles in batches", "[2 * N, C, A * P, B * P]",
     UNFOLDS "permute(0, 2, 3, 1, 4, 5); reshape(-1, 2, C, P, P)"},
    {"mosaic of tiles", NCHW, HALOS "transpose(3, 4); reshape(N, C, A * (P + 2), B * (P + 2))"},
    {"tiles cropped and stitched", NCHW,
     HALOS "opaque(x); x[..., 1:-1, 1:-1]; transpose(3, 4); reshape_as(input)"},
    {"patches of tiles", "[N, C, 2 * A * P, 2 * B * P]",
     "unfold(2, 2 * P, 2 * P); unfold(3, 2 * P, 2 * P); unfold(4, P, P); unfold(5, P, P)"},
    {"TNT", NCHW, VIT "reshape(-1, C, P, P); F.unfold(x, 3, padding=1); transpose(1, 2)"},
    {"turned image", NCHW,
     "transpose(2, 3); " UNFOLDS "permute(0, 2, 3, 1, 4, 5); reshape(N, A * B, -1)"},
    {"turned patches", NCHW, UNFOLDS "permute(0, 1, 3, 2, 5, 4)"},
    {"column pass", NCHW, UNFOLDS "transpose(4, 5); opaque(x); transpose(4, 5)"},
    {"MAE", NCHW,
     "reshape(N, C, A, P, B, P); torch.einsum('nchpwq->nhwpqc', x); reshape(N, A * B, -1)"},
    {"MAE's way back", "[N, A * B, P * P * C]",
     "reshape(N, A, B, P, P, C); torch.einsum('nhwpqc->nchpwq', x); reshape(N, C, A * P, B * P)"},
    {"MAE's way back, cut again", "[N, A * B, P * P * C]",
     "reshape(N, A, B, P, P, C); torch.einsum('nhwpqc->nchpwq', x); reshape(N, C, A * P, B * P); "
     "view(N, C, P, A, P, B); permute(0, 2, 4, 1, 3, 5); reshape(N, P * P, -1)"},
    {"a head with its own order", NCHW,
     VIT "opaque(x); reshape(N, A, B, P, P, C); torch.einsum('nhwpqc->nchpwq', x); "
         "reshape_as(input)"},
    {"heads of patches, time first", NCHW,
     VIT "opaque(x); transpose(0, 1); reshape(A * B, N * P, -1)"},
    {"tokens to tokens", NCHW,
     "F.unfold(x, 3, padding=1); transpose(1, 2); opaque(x); transpose(1, 2); "
     "reshape(N, -1, A * P, B * P); F.unfold(x, 3, padding=1, stride=2)"},
    {"space to depth, then im2col", NCHW,
     "view(N, C, A, P, B, P); permute(0, 1, 3, 5, 2, 4); reshape(N, -1, A, B); "
     "F.unfold(x, 3, padding=1)"},
    {"blocks of patches", "[N, C, 2 * A * P, 2 * B * P]",
     UNFOLDS "unfold(2, 2, 2); unfold(3, 2, 2)"},
    {"clips of tokens", "[N, 4, C, A * P, B * P]",
     "unfold(3, P, P); unfold(4, P, P); permute(0, 1, 3, 4, 2, 5, 6); flatten(4); "
     "unfold(1, 2, 1)"},
    {"Swin", NHWC,
     "roll((-1, -1), (1, 2)); " PARTITION "opaque(x); " REVERSE "roll((1, 1), (1, 2))"},
    {"Swin's reverse alone", "[N * A * B, P * P, C]", REVERSE},
    {"Swin's mask", NHWC, PARTITION "view(N, A * B, P * P, C); view(-1, P * P, C)"},
    {"Swin with heads", "[N, A * P, B * P, 2 * C]",
     "view(N, A, P, B, P, 2, C); permute(0, 1, 3, 5, 2, 4, 6); reshape(-1, P * P, C)"},
    {"Swin from tokens", "[N, A * P * B * P, C]",
     "view(N, A * P, B * P, C); " PARTITION REVERSE "flatten(1, 2)"},
    {"Swin twice", NHWC,
     PARTITION REVERSE "view(N, P, A, P, B, C); transpose(2, 3); reshape(-1, A * B, C)"},
    {"SAM", "[N, A * P + 1, B * P + 1, C]",
     "F.pad(x, (0, 0, 0, P - 1, 0, P - 1)); view(N, A + 1, P, B + 1, P, C); transpose(2, 3); "
     "reshape(-1, P, P, C)"},
    {"patch merging", NHWC, BLOCKS "permute(0, 1, 3, 4, 2, 5); flatten(3)"},
    {"patch merging by unfold", NHWC,
     "unfold(1, P, P); unfold(2, P, P); permute(0, 1, 2, 5, 4, 3); reshape(N, A * B, -1)"},
    {"patch merging by rearrange", NHWC,
     "rearrange(x, 'n (h p) (w q) c -> n h w (q p c)', p=P, q=P)"},
    {"MaxViT's grid", NHWC, BLOCKS "permute(0, 2, 4, 1, 3, 5); reshape(-1, A * B, C)"},
    {"columns of windows", NHWC, BLOCKS "permute(0, 1, 3, 4, 2, 5); reshape(-1, P, C)"},
    {"tokens in window order", NHWC, BLOCKS "transpose(2, 3); reshape(N, -1, C)"},
    {"Hiera", NHWC, BLOCKS "permute(0, 2, 4, 1, 3, 5); flatten(0, 2); reshape(N, -1, C)"},
    {"CSWin's stripes", NCHW,
     "view(N, C, 1, A * P, B, P); permute(0, 2, 4, 3, 5, 1); reshape(-1, A * P * P, C)"},
    {"MobileViT", NCHW,
     "reshape(N * C * A, P, B, P); transpose(1, 2); reshape(N, C, A * B, P * P); transpose(1, 3); "
     "reshape(N * P * P, A * B, C); view(N, P * P, A * B, C); transpose(1, 3); reshape(N * C * A, "
     "B, P, P); transpose(1, 2); reshape_as(input)"},
    {"InternVL's shuffle", NHWC,
     "view(N, A * P, B, P * C); transpose(1, 2); reshape(N, B, A, P * P * C); transpose(1, 2)"},
    {"pixel unshuffle", NCHW,
     "view(N, C, A, P, B, P); permute(0, 1, 3, 5, 2, 4); reshape(N, -1, A, B)"},
    {"pixel shuffle", "[N, C * P * P, A, B]",
     "view(N, C, P, P, A, B); permute(0, 1, 4, 2, 5, 3); reshape(N, C, A * P, B * P)"},
    {"depth to space", "[N, P * P * C, A, B]",
     "view(N, P, P, C, A, B); permute(0, 3, 4, 1, 5, 2); reshape(N, C, A * P, B * P)"},
    {"shuffle, then windows", "[N, C * P * P, A, B]",
     "F.pixel_shuffle(x, P); view(N, C, P, A, P, B); permute(0, 2, 4, 3, 5, 1); reshape(-1, A * B, "
     "C)"},
    {"channel shuffle", "[N, C * P, A, B]",
     "view(N, C, P, A, B); transpose(1, 2); reshape_as(input)"},
    {"group norm", "[N, C * P, A, B]", "view(N, C, -1); opaque(x); view_as(input)"},
    {"quantised blocks", "[2 * A, 3 * B]", "view(-1, 6); opaque(x); view_as(input)"},
    {"video tubelets", "[N, C, 2 * N, A * P, B * P]",
     "unfold(2, 2, 2); unfold(3, P, P); unfold(4, P, P); permute(0, 2, 3, 4, 1, 5, 6, 7); "
     "reshape(N, N * A * B, -1)"},
    {"patches of clips", "[N, C, 4, A * P, B * P]",
     "unfold(2, 2, 2); unfold(3, P, P); unfold(4, P, P); permute(0, 2, 5, 3, 4, 1, 6, 7); "
     "reshape(2 * N, 2 * A * B, -1)"},
    {"merged groups of patches", "[N, C, 2 * A * P, 2 * B * P]",
     "reshape(N, C, A, 2, P, B, 2, P); permute(0, 2, 5, 3, 6, 1, 4, 7); reshape(-1, C * P * P)"},
    {"pairs of patches", "[N, C, 2 * A * P, 2 * B * P]",
     UNFOLDS
     "reshape(N, C, A, 2, B, 2, P, P); permute(0, 2, 4, 3, 5, 1, 6, 7); reshape(N, A * B, -1)"},
    {"HaloNet", NCHW, HALOS "reshape(N * C, 1, A * B, -1); permute(0, 2, 3, 1)"},
    {"HaloNet by F.unfold", NCHW,
     "F.unfold(x, P + 2, padding=1, stride=P); rearrange(x, 'b (c j) i -> (b i) j c', c=C)"},
    {"HaloNet's queries", "[N, 2 * C, A * P, B * P]",
     "reshape(-1, C, A, P, B, P); permute(0, 1, 3, 5, 2, 4); reshape(2 * N, C, -1, A * B); "
     "transpose(1, 3)"},
    {"relative to absolute", "[N, A, 2 * A - 1]",
     "F.pad(x, (0, 1)); flatten(1); F.pad(x, (0, A - 1)); reshape(N, A + 1, 2 * A - 1); x[:, :A, A "
     "- 1:]"},
    {"relative shift", "[N, C, A, B]",
     "F.pad(x, (1, 0)); view(N, C, B + 1, A); x[:, :, 1:]; reshape_as(input)"},
    {"relative shift by strides", "[C, A, 2 * A - 1]",
     "as_strided((C, A, A), (x.stride(0), 2 * A - 2, 1), A - 1)"},
    {"Longformer's chunks", "[N, 2 * A * P, C]",
     "view(N, A, 2 * P, C); as_strided((N, 2 * A - 1, 2 * P, C), (2 * A * P * C, P * C, C, 1))"},
    {"Longformer from chunks", "[N, A, 2 * P, 2 * C]",
     "as_strided((N, 2 * A - 1, 2 * P, 2 * C), (4 * A * P * C, 2 * P * C, 2 * C, 1))"},
    {"Longformer's skew", "[N, A, 2 * P, 2 * P]",
     "F.pad(x, (0, 0, 0, 1)); view(N, A, 2 * P, 2 * P + 1)"},
    {"Longformer's diagonals", "[N, A, P, 2 * P + 1]",
     "F.pad(x, (0, P + 1)); view(N, A, -1); x[:, :, :-P]; reshape(N, A, P, 3 * P + 1)"},
    {"PatchTST", "[N, A * P + P, C]",
     "transpose(1, 2); F.pad(x, (0, P), mode='replicate'); unfold(-1, 2 * P, P); reshape(N * C, "
     "-1, 2 * P)"},
    {"PatchTST's head", "[N, C, A * P + P]", "unfold(-1, 2 * P, P); transpose(2, 3); flatten(2)"},
    {"windows of a table", "[N, A + P, C]", "unfold(1, P, 1); reshape(N, A + 1, C * P)"},
    {"spliced frames", "[A + P, C]", "as_strided((A + 1, P * C), (C, 1))"},
    {"stacked frames", "[N, A * P, C]", "reshape(N, A, P * C)"},
    {"STFT", "[N, C, A * P + P]",
     "view(N * C, -1); unfold(-1, 2 * P, P); x * 2; reshape(N, C, A, 2 * P); transpose(2, 3)"},
    {"STFT by strides", "[N, A * P + P]", "as_strided((N, A, 2 * P), (A * P + P, P, 1))"},
    {"context of frames", "[N, (A + B) * P]",
     "unfold(1, 2 * P, P); unfold(1, B, 1); transpose(2, 3); flatten(2)"},
    {"pairs of frames", "[N, 2 * A * P + P]", "unfold(1, 2 * P, P); reshape(N, A, -1)"},
    {"a stream in frames", "[N + 1, A * P]",
     "flatten(); as_strided(((N + 1) * A - 1, 2 * P), (P, 1))"},
    {"a stream in chunks", "[N * A, B * P]", "flatten(); view(-1, A * P * N * B)"},
    {"im2col", NCHW, "F.unfold(x, 3, padding=1); transpose(1, 2); reshape(-1, 9 * C)"},
    {"im2col in groups", "[N, 2 * C, A, B]",
     "F.unfold(x, 3, padding=1); view(N, 2, C, 9, A, B); permute(0, 1, 4, 5, 3, 2); reshape(N * 2, "
     "A * B, 9, C)"},
    {"im2col by strides", "[N, C, A + P, B + P]",
     "as_strided((N, C, P, P, A + 1, B + 1), (x.stride(0), x.stride(1), B + P, 1, B + P, 1)); "
     "reshape(N, C * P * P, -1)"},
    {"im2row by strides", "[N, A + P, B + P, C]",
     "as_strided((N, A + 1, B + 1, P, P, C), (x.stride(0), x.stride(1), C, x.stride(1), C, 1)); "
     "reshape(-1, P * P * C)"},
    {"diagonal blocks", "[A * P, A * P]", "as_strided((A, P, P), (P * (A * P + 1), A * P, 1))"},
    {"antidiagonals", "[A + 3, B + 3]", "as_strided((A, B, 4), (B + 3, 1, B + 2), 3)"},
    {"heads", TOKENS,
     "view(N, -1, C, B); transpose(1, 2); reshape(N * C, -1, B); view(N, C, -1, B); transpose(1, "
     "2); reshape_as(input)"},
    {"heads, time first", "[A, N, C * B]", "view(A, N * C, B); transpose(0, 1)"},
    {"local attention", TOKENS, "view(N, A, P, C, B); permute(0, 3, 1, 2, 4); reshape(-1, P, B)"},
    {"keys of local attention", "[2, A * P, C * B]", "view(2, A, P, C, B); permute(0, 1, 3, 4, 2)"},
    {"stripes with heads", "[N, 5 * C, A * P, B]",
     "view(N, C, 5, A, P, B); permute(0, 1, 3, 4, 5, 2); flatten(3, 4)"},
    {"dilated attention", TOKENS, "view(N, A, P, C, B); permute(0, 2, 3, 1, 4); reshape(-1, A, B)"},
    {"heads of windows", TOKENS,
     "unfold(1, P, P); reshape(N, A, C, B, P); permute(0, 2, 1, 4, 3); reshape(N * C, A, P, B)"},
};

static const RuleId ALARMS[] = {RULE_TRANSPOSED_WINDOW, RULE_WINDOW_OF_WINDOW, RULE_SCRAMBLED_AXES,
                                RULE_ROW_SPILL,
                                /* A layout that raises would pass for quiet. */
                                RULE_WINDOW_TOO_LARGE, RULE_SHAPE_MISMATCH, RULE_VIEW_FAILS,
                                RULE_OUT_OF_BOUNDS, RULE_INVALID_STEP};

static bool is_quiet(Arena *parent, const Layout *layout, const char *params) {
    Arena *arena = arena_child(parent);
    const Analysis *analysis =
        layout_from(arena, short_spec(arena, params, layout->input, layout->steps));
    const char *alarms = findings_among(analysis, ALARMS, COUNT_OF(ALARMS));
    bool quiet = !*alarms;
    if (!quiet) {
        print_error("%s with %s: %s\n", layout->name, params, alarms);
    }
    arena_free(arena);
    return quiet;
}

static void quiet_at_each_small_size(void **state) {
    const char *params[4 * 4 * 4 * 4];
    for (int i = 0; i < (int)COUNT_OF(params); i++) {
        int c = i / 64, a = i / 16 % 4, b = i / 4 % 4, p = i % 4, n = (c + a + b + p) % 3;
        params[i] = str_format(*state, "params: {N: %d, C: %d, A: %d, B: %d, P: %d}", n + 1, c + 1,
                               a + 1, b + 1, p + 1);
    }
    size_t noisy = 0;
    for (const Layout *layout = LAYOUTS; layout < LAYOUTS + COUNT_OF(LAYOUTS); layout++) {
        size_t i = 0;
        while (i < COUNT_OF(params) && is_quiet(*state, layout, params[i])) {
            i++;
        }
        noisy += i < COUNT_OF(params);
    }
    assert_int_equal(noisy, 0);
}

/* One channel in a grid as wide as a patch, as many channels as patches, and 2 x 2 heads. */
static void quiet_where_sizes_coincide(void **state) {
    static const char *const SIZES[] = {"C: 1, A: 3, B: 2, P: 2", "C: 1, A: 3, B: 4, P: 4",
                                        "C: 6, A: 2, B: 3, P: 4", "C: 3, A: 2, B: 3, P: 1"};
    size_t noisy = 0;
    for (const Layout *layout = LAYOUTS; layout < LAYOUTS + COUNT_OF(LAYOUTS); layout++) {
        for (size_t i = 0; i < 3 * COUNT_OF(SIZES); i++) {
            noisy += !is_quiet(*state, layout,
                               str_format(*state, "params: {N: %zu, %s}", 1 + i % 3, SIZES[i / 3]));
        }
    }
    assert_int_equal(noisy, 0);
}

static void quiet_at_free_sizes(void **state) {
    size_t noisy = 0;
    for (const Layout *layout = LAYOUTS; layout < LAYOUTS + COUNT_OF(LAYOUTS); layout++) {
        noisy +=
            !is_quiet(*state, layout,
                      "params: {N: 2, C: 3, A: {min: 1, max: 40}, B: {min: 1, max: 40}, P: 4}");
        noisy += !is_quiet(
            *state, layout,
            "params: {N: {min: 1, max: 3}, C: {min: 1, max: 5}, A: 2, B: 3, P: {min: 1, max: 4}}");
    }
    assert_int_equal(noisy, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(quiet_at_each_small_size),
        ARENA_TEST(quiet_where_sizes_coincide),
        ARENA_TEST(quiet_at_free_sizes),
    };
    return cmocka_run_group_tests_name("working layouts", tests, NULL, NULL);
}
