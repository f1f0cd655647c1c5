/* Which added and dropped copies leave what the code does as it was. */
#include "analyzer/fixes/safety.h"

#include <string.h>

#include "analyzer/fixes/fix.h"
#include "tests/support/script.h"

#define TENSOR "params: {N: [1, 4]}\ninput: {shape: [N, 6]}\n"
#define ARRAY "input: {shape: [4, 6], dtype: uint8, library: numpy}\n"

/* The code has `%s` where the old one makes a call and the new one does not. */
static const struct {
    bool is_safe;
    const char *head, *code, *call;
} DROPS[] = {
    {true, TENSOR, "x = x.t()%s.flip(0).contiguous()", ".contiguous()"},
    {true, TENSOR, "y = x%s; y.add_(y.stride(0)); x = y.sum(1)", ".contiguous()"},
    {true, TENSOR, "x.add_(1); x = (x.t()%s * 2).contiguous().sum(1)", ".contiguous()"},
    {false, TENSOR, "x = x.t()%s.clone()", ".contiguous()"},
    {false, TENSOR, "x = x%s", ".clone()"},
    {false, TENSOR, "x = x%s.flip(0)", ".double()"},
    {false, TENSOR, "x = x.t()%s.sum(1)", ".contiguous()"},
    {false, TENSOR, "x = opaque(x.t()%s)", ".contiguous()"},
    {false, TENSOR, "x = x.t()%s.view(-1)", ".contiguous()"},
    {false, TENSOR, "x = x.t()%s.as_strided((2,), (1,)).clone()", ".contiguous()"},
    {false, TENSOR, "y = x%s; x.zero_(); x = y.flip(0)", ".clone()"},
    {false, TENSOR, "y = x.t()%s; x = x.roll(y.stride(0), 1)", ".contiguous()"},
    {false, TENSOR, "y = x.t()%s; x = x * (2 if y.is_contiguous() else 3)", ".contiguous()"},
    {false, TENSOR, "y = x[:, 1:]%s; x = x + y.storage_offset()", ".clone()"},
    {false, TENSOR, "y = x%s; x = x * (2 if y is x else 3)", ".clone()"},
    {false, TENSOR, "y = x.t(); z = y%s; x = x * (2 if y is z else 3)", ".contiguous()"},
    {false, ARRAY, "x = x%s.copy('K')", ".copy('F')"},
};

static void a_drop_is_safe_only_if_nothing_notices(void **state) {
    for (size_t i = 0; i < COUNT_OF(DROPS); i++) {
        const Analysis *versions[2];
        for (size_t k = 0; k < 2; k++) {
            const char *code = DROPS[i].code, *mark = strstr(code, "%s");
            const char *block = str_format(*state, "%.*s%s%s", (int)(mark - code), code,
                                           k == 0 ? DROPS[i].call : "", mark + strlen("%s"));
            versions[k] = layout_from(*state, spec_with_block(*state, DROPS[i].head, block));
        }
        if (fix_keeps_behaviour(versions[0], versions[1]) != DROPS[i].is_safe) {
            fail_msg("wrong about %s", DROPS[i].code);
        }
    }
}

static void a_copy_that_does_more_is_not_redundant(void **state) {
    static const char *const CASES[][2] = {
        {ARRAY, "x = np.pad(np.ascontiguousarray(x.T, dtype=np.float32), 1) - 128"},
        {"input: {shape: [4, 6]}\n",
         "y = x.t().contiguous()\nx = y.t().contiguous().roll(y.stride(0), 1)"},
        {"input: {shape: [4, 6]}\n",
         "y = x.t().contiguous()\nif y.is_contiguous(): y = y.flip(0)\nx = y.t().contiguous()"},
        {"input: {shape: [4, 6]}\n", "y = x.t().contiguous()\nx.zero_()\nx = y.t().contiguous()"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *spec = spec_with_block(*state, CASES[i][0], CASES[i][1]);
        const Finding *finding = finding_of(layout_from(*state, spec), RULE_REDUNDANT_COPY);
        assert_true(!finding || finding->at->id != 2);
    }
}

static void a_reshape_is_unsafe_if_a_write_was_meant_for_the_view(void **state) {
    const char *block = "y = x.t().view(-1)\ny.zero_()\nx = y.flip(0)";
    const Analysis *analysis = layout_from(*state, spec_with_block(*state, TENSOR, block));
    assert_true(fix_for(analysis, finding_of(analysis, RULE_VIEW_FAILS))->unsafe);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_drop_is_safe_only_if_nothing_notices),
        ARENA_TEST(a_copy_that_does_more_is_not_redundant),
        ARENA_TEST(a_reshape_is_unsafe_if_a_write_was_meant_for_the_view),
    };
    return cmocka_run_group_tests_name("safe fixes", tests, NULL, NULL);
}
