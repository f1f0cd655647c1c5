/* Convolutions and tilings with a free kernel, stride, dilation or overlap are decided at the
 * default work limit, and the verdicts are those at fixed sizes. */
#include "tests/support/layout.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_SIZES = 16
};

/* Half of the values are near the lowest, where sizes of 1 and short axes are. */
static void draw_sizes(const Analysis *whole, uint64_t *seed, int64_t *sizes) {
    do {
        for (size_t i = 0; i < whole->program->sizes.count; i++) {
            const FreeSize *size = &whole->program->sizes.items[i];
            int64_t width = size->high - size->low;
            width >>= random_between(seed, 0, 1) ? random_between(seed, 0, 9) : 0;
            sizes[i] = size->low + random_between(seed, 0, width);
        }
    } while (!analysis_allows(whole, sizes));
}

static void compare_at(const Analysis *whole, const char *yaml, const int64_t *sizes) {
    Arena *arena = arena_child(whole->arena);
    size_t count = whole->program->sizes.count;
    Setting settings[MOST_SIZES];
    Text flags = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        settings[i] = (Setting){whole->program->sizes.items[i].name, sizes[i]};
        text_add_format(&flags, " %s=%d", settings[i].name, (int)sizes[i]);
    }
    Error error = {0};
    AnalysisOptions options = {.settings = settings, .setting_count = count, .verdicts_only = true};
    const Analysis *fixed = try_layout(arena, yaml, NULL, options, &error);
    assert_non_null(fixed);
    const Analysis *sides[] = {fixed, whole};
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        for (size_t i = 0; i < sides[side]->findings.count; i++) {
            const Finding *finding = &sides[side]->findings.items[i];
            const Finding *general = same_finding(whole, finding);
            bool holds = same_finding(fixed, finding);
            bool claimed = general && sym_evaluate(general->holds, (Point){sizes, count});
            bool agree = claimed == holds || (holds && general && !general->exact);
            if (!agree && !rule_get(finding->rule)->best_effort) {
                fail_msg("%s at%s of\n%s", rule_get(finding->rule)->name, flags.data, yaml);
            }
        }
    }
    arena_free(arena);
}

static void check_layout(Arena *outer, const char *yaml, int points) {
    Arena *arena = arena_child(outer);
    Error error = {0};
    const Analysis *whole =
        try_layout(arena, yaml, NULL, (AnalysisOptions){.verdicts_only = true}, &error);
    assert_non_null(whole);
    if (!sym_is_false(whole->unexplored) || strchr(findings_text(whole), '?')) {
        fail_msg("%s in\n%s", findings_text(whole), yaml);
    }
    for (uint64_t seed = 0; points > 0; points--) {
        int64_t sizes[MOST_SIZES];
        draw_sizes(whole, &seed, sizes);
        compare_at(whole, yaml, sizes);
    }
    arena_free(arena);
}

static void each_layout_is_decided(void **state) {
    static char text[1 << 16];
    FILE *file = fopen("tests/unit/verdicts/ordinary_layouts.txt", "r");
    assert_non_null(file);
    assert_in_range(fread(text, 1, sizeof text, file), 1, sizeof text - 1);
    assert_int_equal(fclose(file), 0);
    for (char *yaml = text, *end; (end = strstr(yaml, "---\n")); yaml = end + strlen("---\n")) {
        *end = '\0';
        check_layout(*state, yaml, 40);
    }
}

static void gaps_between_dilated_windows_are_exact(void **state) {
    const char *yaml = "params: {T: {min: 6, max: 24}, k: {min: 1, max: 7}, s: {min: 1, max: 6},\n"
                       "  d: {min: 1, max: 6}, a: {min: 0, max: 20}, b: {min: 0, max: 24}}\n"
                       "assume: ['T + b >= s + 5']\n"
                       "input: {shape: [T]}\n"
                       "steps: ['F.pad(x, (a, b))', 'window(0, k, s, d)']\n";
    assert_true(finding_of(layout_from(*state, yaml), RULE_GAP)->exact);
    check_layout(*state, yaml, 4000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_layout_is_decided),
        ARENA_TEST(gaps_between_dilated_windows_are_exact),
    };
    return cmocka_run_group_tests_name("ordinary layouts", tests, NULL, NULL);
}
