/* Mistakes that raise nothing, and the rule and step at which each is caught. */
#include <string.h>

#include "tests/support/short_spec.h"

typedef struct {
    const char *input, *steps, *findings;
    const char *says; /* a part of the first finding's message or help, or NULL */
} Case;

#define IMAGE "[2, 3, 32, 48]"
#define MAP "[2, 32, 32, 16]"
#define GRID "[6, 6], axes: [h, w]"
#define PATCHES "unfold(2, 8, 8); unfold(3, 8, 8); "
#define WINDOWS "view(2, 8, 4, 8, 4, 16); transpose(2, 3); reshape(-1, 16, 16); "
#define SWAPPED_GRID(n)                                                                            \
    "view(" n ", 2, 8, 3, 8); transpose(2, 3); flatten(1, 2); view(" n ", 3, 2, 8, 8)"

static const Case TRANSPOSED[] = {
    {IMAGE, "unfold(3, 8, 8); unfold(2, 8, 8)", "transposed-window@2", "cut along h before w"},
    {IMAGE, "unfold(-1, 3, 1); unfold(-3, 5, 1)", "transposed-window@2", "it has w before h"},
    {IMAGE, "unfold(3, 2, 2); unfold(2, 2, 2); permute(0, 2, 3, 1, 4, 5); reshape(2, -1, 12)",
     "transposed-window@2", NULL},
    {IMAGE, "unfold(3, 48, 48); unfold(2, 8, 8); reshape(2, 3, 4, 48, 8)", "transposed-window@2",
     NULL},
    {IMAGE, PATCHES "permute(0, 2, 3, 1, 5, 4)", "transposed-window@3", "put h%8 before w%8"},
    {IMAGE, "unfold(2, 2, 1); unfold(3, 2, 1); transpose(4, 5); flatten(4)", "transposed-window@3",
     NULL},
    {IMAGE, "view(2, 3, 4, 8, 6, 8); permute(0, 2, 4, 5, 3, 1); flatten(3)", "transposed-window@2",
     NULL},
    {IMAGE, "sliding_window_view(x, (3, 3), (3, 2))", "transposed-window@1", NULL},
    {GRID, "as_strided((4, 4, 3, 3), (6, 1, 1, 6))", "transposed-window@1", NULL},
    {"[8, 8, 8]", "unfold(0, 4, 4); unfold(2, 4, 4); unfold(1, 4, 4)", "transposed-window@3", NULL},
    {IMAGE, "unfold(3, 8, 8); unfold(2, 8, 8); permute(0, 2, 3, 1, 5, 4)", "", NULL},
    {IMAGE, "unfold(3, 8, 8); unfold(2, 8, 8); permute(0, 1)", "", NULL},
    {IMAGE, "rearrange(x, 'n c (h p) (w q) -> n (h w) (q p c)', p=8, q=8)", "", NULL},
    {IMAGE, "unfold(3, 8, 8); unfold(2, 1, 1)", "", NULL},
};

static const Case NESTED[] = {
    {IMAGE, "unfold(-2, 8, 8); unfold(-1, 8, 8)", "window-of-window@2",
     "h%8, the inside of the windows of step 1"},
    {IMAGE, "unfold(-1, 8, 4); unfold(-1, 4, 4)", "window-of-window@2", NULL},
    {IMAGE, "window(-2, 8, 4); contiguous(); window(-1, 3)", "window-of-window@3", NULL},
    {"[8, 8, 8]", "unfold(-3, 4, 4); unfold(-2, 4, 4); unfold(-1, 4, 4)", "window-of-window@3",
     NULL},
    {"[100]", "unfold(0, 20, 10); unfold(1, 4, 2)", "window-of-window@2", NULL},
    {"[100]", "unfold(0, 20, 10); opaque(x); unfold(1, 4, 2)", "", NULL},
    {"[2, 50, 64]", "view(2, 50, 4, 16); unfold(3, 2, 2)", "", NULL},
};

static const Case SCRAMBLED[] = {
    {IMAGE, PATCHES "reshape(2, -1, 192)", "scrambled-axes@3", "mixes parts of different windows"},
    {"[2, 3, 32, 32]", PATCHES "reshape(2, -1, 192)", "scrambled-axes@3", "rows end in the middle"},
    {"[1, 4, 32, 32]", PATCHES "reshape(1, 16, 256)", "scrambled-axes@3", "(w/8, h%8, w%8)"},
    {IMAGE, PATCHES "reshape(-1, 3, 8, 8)", "scrambled-axes@3", "of size 3 is not c"},
    {"[3, 32, 32]", "unfold(1, 8, 8); unfold(2, 8, 8); reshape(-1, 3, 8, 8)", "scrambled-axes@3",
     NULL},
    {"[1, 1, 32, 32]", PATCHES "reshape_as(input)", "scrambled-axes@3", NULL},
    {IMAGE, PATCHES "permute(0, 1, 2, 5, 3, 4); reshape_as(input)", "scrambled-axes@4",
     "mixes parts"},
    {IMAGE, "F.unfold(x, 8, stride=8); view(2, 24, 192)", "scrambled-axes@2", NULL},
    {"[1, 4, 16, 16]", "F.unfold(x, 4, stride=4); view(1, 16, 64)", "scrambled-axes@2", NULL},
    {"[1, 3, 9, 9]", "F.unfold(x, 3); reshape(-1, 27)", "scrambled-axes@2", NULL},
    {"[2, 64, 4]", "unfold(1, 16, 8); reshape(2, 7, 16, 4)", "scrambled-axes@2", NULL},
    {"[2, 64, 8]", "unfold(1, 4, 4); reshape_as(input)", "scrambled-axes@2",
     "of size 64 is not d1"},
    {"[100]", "unfold(0, 20, 10); reshape(20, 9)", "scrambled-axes@2", "wrong order"},
    {"[2, 56, 56, 96]", "view(2, 8, 7, 8, 7, 96); view(-1, 7, 7, 96)", "scrambled-axes@2", NULL},
    {MAP, "view(2, 8, 4, 8, 4, 16); view(-1, 16, 16)", "scrambled-axes@2", "merged as they lie"},
    {"[1, 4, 32, 32]", "view(1, 4, 4, 8, 4, 8); view(1, 16, 256)", "scrambled-axes@2", NULL},
    {MAP, WINDOWS "opaque(x); view(2, 8, 8, 4, 4, 16); view(2, 32, 32, 16)", "scrambled-axes@6",
     NULL},
    {"[1, 8, 16, 3]",
     "view(1, 2, 4, 4, 4, 3); transpose(2, 3); reshape(-1, 4, 4, 3); view(1, 4, 2, 4, 4, 3); "
     "transpose(2, 3); reshape_as(input)",
     "scrambled-axes@4", "wrong order"},
    {"[1, 36, 48, 384]", "view(1, 4, 9, 4, 9, -1)", "scrambled-axes@1", "48 x 384"},
    {IMAGE, "view(2, 32, 48, 3)", "scrambled-axes@1", "wrong order"},
    {"[2, 64, 32, 32]", "view(2, 32, 32, 64)", "scrambled-axes@1", "wrong order"},
    /* With as many channels as patches, this is also each channel's patches in turn. */
    {"[2, 4, 16, 16]", PATCHES "reshape(2, 4, -1)", "", NULL},
    {"[2, 4, 16, 16]", PATCHES "reshape(2, -1, 256)", "scrambled-axes@3", "(h/8, w/8, h%8, w%8)"},
    {IMAGE, PATCHES "permute(0, 2, 3, 1, 4, 5); flatten(3); opaque(x); reshape_as(input)",
     "scrambled-axes@6", NULL},
    {"[2, 16, 24], axes: [n, h, w]", SWAPPED_GRID("2"), "scrambled-axes@4", "wrong order"},
    {"[3, 16, 24]", SWAPPED_GRID("3"), "scrambled-axes@4", "wrong order"},
    {"[2, 16, 24]", SWAPPED_GRID("2"), "scrambled-axes@4", "wrong order"},
    {"[2, 16, 16]", "view(2, 2, 8, 2, 8); transpose(2, 3); reshape(2, 16, 16)", "scrambled-axes@3",
     NULL},
    {"[2, 32, 32]", "view(2, 4, 8, 4, 8); view(-1, 64)", "scrambled-axes@2", "merged as they lie"},
    {"[1, 8, 16, 16]", PATCHES "reshape(1, 4, 512)", "scrambled-axes@3",
     "(c%2, h/8, w/8, h%8, w%8)"},
    {"[5, 2, 40]", "unfold(2, 16, 8); reshape(5, 4, 32)", "scrambled-axes@2", NULL},
    {"[5, 2, 32]", "unfold(2, 8, 8); reshape(-1, 16)", "scrambled-axes@2", NULL},
    {"[2, 4, 9, 9]", "F.unfold(x, 3); transpose(1, 2); reshape(2, 49, 9, 4)", "scrambled-axes@3",
     "is not c"},
    {IMAGE, "rearrange(x, 'n c (h p) (w q) -> (n h w) c p q', p=8, q=8); view(2, 6, 4, 3, 8, 8)",
     "scrambled-axes@2", "wrong order"},
    {IMAGE, "flatten(2); view(2, 3, 48, 32)", "scrambled-axes@2", NULL},
    {"[6, 4]", "reshape(3, 8); t(); reshape(6, 4); t(); reshape(3, 8)", "scrambled-axes@3", NULL},
    {MAP, "view(2, 8, 4, 8, 4, 16); view_as(input)", "", NULL},
};

static const Case SPILLS[] = {
    {GRID, "as_strided((3, 5, 3, 3), (6, 1, 6, 1))", "row-spill@1", "axis w"},
    {GRID, "as_strided((16, 3, 3), (1, 6, 1))", "row-spill@1", NULL},
    {GRID, "as_strided((3, 3), (6, 1), 4)", "row-spill@1", NULL},
    {GRID, "as_strided((2, 2, 4, 4), (6, 4, 6, 1))", "row-spill@1", NULL},
    {GRID, "as_strided((2, 3, 3, 3), (6, 3, 6, 1))", "row-spill@1", NULL},
    {GRID, "F.pad(x, (1, 1, 1, 1)); as_strided((6, 6, 3, 3), (6, 1, 6, 1))", "row-spill@2",
     "[8, 1]"},
    {"[2, 8, 8, 3]", "as_strided((5, 7, 3, 3, 3), (24, 3, 24, 3, 1))", "row-spill@1", NULL},
    {"[4, 10]", "as_strided((12, 4), (3, 1))", "row-spill@1", NULL},
    {"[4, 10]", "as_strided((3, 4, 4), (10, 3, 1))", "row-spill@1", NULL},
    {GRID, "as_strided((4, 4, 3, 3), (6, 1, 6, 1))", "", NULL},
    {GRID, "as_strided((3, 12), (12, 1))", "", NULL},
    {GRID, "as_strided((36,), (1,))", "", NULL},
    {GRID, "as_strided((5, 3), (7, 1))", "", NULL},
    {GRID, "as_strided((0, 9), (6, 1))", "", NULL},
};

static const Case USES[] = {
    {GRID, "t(); reshape(-1); x[:3]; add_(1)", "lost-write@4", "`reshape` made at step 2"},
    {GRID, "rearrange(x, 'h w -> (w h)'); zero_()", "lost-write@2", NULL},
    {GRID, "t(); flatten(); sub_(1); div_(2)", "lost-write@3 lost-write@4", NULL},
    {GRID, "t(); flatten(); sub_(1); div_(2); unsqueeze(0)", "", NULL},
    {GRID, "clone(); t(); flatten(); zero_()", "", NULL},
    {GRID, "t(); contiguous(); zero_()", "", NULL},
    {GRID, "flatten(); zero_()", "aliased-write@2", "changes the input"},
    {GRID, "zero_()", "", NULL},
    {GRID, "x[:0]; zero_()", "", NULL},
    {GRID, "x[:2]; contiguous(); torch.save(x)", "storage-retained@3",
     "144 B of the storage for a view of 48 B"},
    {GRID, "x[:3]; torch.save(x)", "", NULL},
    {GRID, "x[:2]; numpy(); torch.save(x)", "", NULL},
    {GRID, "x[0]; clone(); torch.save(x)", "", NULL},
    {IMAGE, PATCHES "mean((4, 5))", "prefer-native-op@3", "F.avg_pool2d"},
    {IMAGE, PATCHES "flatten(4); amax(-1)", "prefer-native-op@4", "F.max_pool2d"},
    {IMAGE, "unfold(3, 4, 2); sum(-1)", "prefer-native-op@2", "F.avg_pool1d, times"},
    {IMAGE, "view(2, 3, 16, 2, 24, 2); mean((3, 5))", "prefer-native-op@2", NULL},
    {IMAGE, "window(3, 3, dilation=2); amax(-1)", "prefer-native-op@2", NULL},
    {IMAGE, "window(3, 3, dilation=2); mean(-1)", "", NULL},
    {IMAGE, "window(3, 5, 4, edge='shift'); mean(-1)", "", NULL},
    {IMAGE, PATCHES "einops.reduce(x, 'n c h w p q -> n c h w', 'max')", "prefer-native-op@3",
     "F.max_pool2d"},
    {IMAGE, PATCHES "einops.reduce(x, 'n c h w p q -> n c h w', 'prod')", "", NULL},
    {IMAGE, PATCHES "amin((4, 5))", "", NULL},
    {IMAGE, PATCHES "mean((1, 4, 5))", "", NULL},
    {IMAGE, PATCHES "mean((2, 3))", "", NULL},
    {IMAGE, PATCHES "mean(-1)", "", NULL},
    {IMAGE, "unfold(3, 4, 2); x * torch.hann_window(4); sum(-1)", "", NULL},
};

#define FREE                                                                                       \
    "params: {H: {min: 16, max: 512, multiple_of: 8}, W: {min: 16, max: 512, multiple_of: 8}}"

static const Case AT_FREE_SIZES[] = {
    {"[2, 3, H, W]", "unfold(3, 8, 8); unfold(2, 8, 8)", "transposed-window@2", NULL},
    {"[2, 3, H, W]", "unfold(-2, 8, 8); unfold(-1, 8, 8)", "window-of-window@2", NULL},
    {"[2, 3, H, W]", PATCHES "reshape(2, -1, 192)", "scrambled-axes@3~", NULL},
    {"[2, 3, H, W]", PATCHES "flatten(2, 3); reshape(2, 3, W // 8, H // 8, 8, 8)",
     "scrambled-axes@4~", "wrong order"},
    {"[2, H, W, 3]", "view(2, H // 8, 8, W // 8, 8, 3); view(-1, 64, 3)", "scrambled-axes@2", NULL},
    {"[H, W]", "as_strided((H - 3, W, 3, 3), (W, 1, W, 1))", "row-spill@1", NULL},
    {"[H, W]", "as_strided((4, 20, 3, 3), (W, 1, W, 1))", "row-spill@1~", NULL},
    {"[H, W]", "x[:16]; torch.save(x)", "storage-retained@2~", NULL},
    {"[H, W]", "x[:, :16]; flatten(); zero_()", "lost-write@3~ aliased-write@3~", NULL},
};

static const RuleId RULES[] = {RULE_TRANSPOSED_WINDOW, RULE_WINDOW_OF_WINDOW, RULE_SCRAMBLED_AXES,
                               RULE_ROW_SPILL,         RULE_LOST_WRITE,       RULE_STORAGE_RETAINED,
                               RULE_ALIASED_WRITE,     RULE_PREFER_NATIVE_OP};

static const char *first_remark(const Analysis *analysis) {
    for (size_t i = 0; i < COUNT_OF(RULES); i++) {
        const Finding *finding = finding_of(analysis, RULES[i]);
        if (finding) {
            return str_format(analysis->arena, "%s; %s", finding->remark.message,
                              finding->remark.help);
        }
    }
    return "";
}

static void check_cases(Arena *arena, const char *head, const Case *cases, size_t count) {
    size_t wrong = 0;
    for (const Case *c = cases; c < cases + count; c++) {
        const Analysis *analysis = layout_from(arena, short_spec(arena, head, c->input, c->steps));
        const char *findings = findings_among(analysis, RULES, COUNT_OF(RULES));
        const char *remark = first_remark(analysis);
        if (!str_equal(findings, c->findings) || (c->says && !strstr(remark, c->says))) {
            print_error("%s %s: `%s` (%s), not `%s`\n", c->input, c->steps, findings_text(analysis),
                        remark, c->findings);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

#define TABLE_TEST(name, head, table)                                                              \
    static void name(void **state) {                                                               \
        check_cases(*state, head, table, COUNT_OF(table));                                         \
    }

TABLE_TEST(transposed_windows, "", TRANSPOSED)
TABLE_TEST(windows_of_windows, "", NESTED)
TABLE_TEST(scrambled_axes, "", SCRAMBLED)
TABLE_TEST(row_spills, "", SPILLS)
TABLE_TEST(writes_saves_and_reductions, "", USES)
TABLE_TEST(mistakes_at_free_sizes, FREE, AT_FREE_SIZES)

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(transposed_windows),
        ARENA_TEST(windows_of_windows),
        ARENA_TEST(scrambled_axes),
        ARENA_TEST(row_spills),
        ARENA_TEST(writes_saves_and_reductions),
        ARENA_TEST(mistakes_at_free_sizes),
    };
    return cmocka_run_group_tests_name("rules about meaning", tests, NULL, NULL);
}
