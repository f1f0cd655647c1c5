/* Arenas, wide integers, strings and sources. */
#include "tests/support/unit.h"

#include <string.h>

#include "analyzer/base/dtype.h"
#include "analyzer/base/source.h"
#include "analyzer/base/suggest.h"
#include "analyzer/base/vec.h"

static void jump_back(void *context) {
    longjmp(*(jmp_buf *)context, 1);
}

static bool runs_out(Arena *parent, size_t count, size_t size) {
    jmp_buf escape;
    Arena *arena = arena_child(parent);
    arena_on_exhausted(arena, jump_back, &escape);
    arena_set_limit(arena, 1 << 20);
    if (setjmp(escape)) {
        arena_free(arena);
        return true;
    }
    arena_alloc(arena_child(arena), count, size);
    arena_free(arena);
    return false;
}

static void an_arena_refuses_past_its_limit(void **state) {
    assert_false(runs_out(*state, 1000, 1000));
    assert_true(runs_out(*state, 2000, 1000));
    assert_true(runs_out(*state, SIZE_MAX / 2, 1));
    assert_true(runs_out(*state, SIZE_MAX / 2, 4));
}

static void a_freed_child_no_longer_counts(void **state) {
    Arena *parent = arena_child(*state);
    arena_set_limit(parent, 1500000);
    for (int round = 0; round < 3; round++) {
        assert_false(runs_out(parent, 1000, 1000));
    }
}

static void rewinding_reuses_memory_and_zeroes_it(void **state) {
    Arena *arena = arena_child(*state);
    arena_set_limit(arena, 1 << 18); /* room for three rounds, if none is taken back */
    for (int round = 0; round < 50; round++) {
        ArenaMark mark = arena_mark(arena);
        VEC(int) numbers = {0};
        for (int i = 0; i < 5000; i++) {
            VEC_PUSH(arena, numbers, i + 1);
        }
        assert_int_equal(numbers.items[4999], 5000);
        assert_int_equal(ARENA_ARRAY(arena, int, 9)[8], 0);
        arena_rewind(arena, mark);
    }
}

static void wide_arithmetic_is_pythons_and_stops_at_the_limit(void **state) {
    Wide huge = (Wide)1 << 100;
    assert_true(wide_floor_div(-7, 2) == -4 && wide_floor_mod(-7, 2) == 1);
    assert_true(wide_floor_div(7, -2) == -4 && wide_floor_mod(7, -2) == -1);
    assert_true(wide_ceil_div(7, 2) == 4 && wide_ceil_div(-7, 2) == -3);
    assert_true(wide_floor_div(-huge - 1, 2) == -huge / 2 - 1);
    assert_true(wide_gcd(-12, 18) == 6 && wide_isqrt(huge - 1) == ((Wide)1 << 50) - 1);
    assert_true(wide_mul(huge, -huge) == -WIDE_LIMIT && wide_mul(huge, 0) == 0);
    assert_true(wide_add(WIDE_LIMIT, -5) == WIDE_LIMIT);
    assert_string_equal(str_from_wide(*state, -huge), "-1267650600228229401496703205376");
}

static void byte_counts_have_three_digits(void **state) {
    assert_string_equal(str_from_bytes(*state, 1023), "1023 B");
    assert_string_equal(str_from_bytes(*state, 1536), "1.50 KiB");
    assert_string_equal(str_from_bytes(*state, 32000000), "30.5 MiB");
    assert_string_equal(str_from_bytes(*state, (Wide)8 << 30), "8 GiB");
    assert_string_equal(str_from_bytes(*state, 289104080000), "269 GiB");
    assert_string_equal(str_from_count(*state, -123456), "-123,456");
    assert_string_equal(str_from_count(*state, INT32_MAX), "2,147,483,647");
    assert_int_equal(strlen(str_format(*state, "%1000d", 1)), 1000);
}

static void columns_count_code_points_on_any_line_ending(void **state) {
    const char text[] = "a\r\n\xC3\xA9x\ry\n";
    const Source *source = source_new(*state, "s", text, strlen(text));
    Position position = source_position(source, 5);
    assert_int_equal(position.line, 2);
    assert_int_equal(position.column, 2);
    assert_string_equal(span_text(*state, source_line(source, 1)), "a");
    assert_string_equal(span_text(*state, source_line(source, 3)), "y");
}

static void only_near_names_are_suggested(void **state) {
    Suggestion near = {.typed = "unflod"};
    Suggestion far = {.typed = "softmax"};
    static const char *const KNOWN[] = {"fold", "unfold", "unflatten"};
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++) {
        suggestion_offer(&near, KNOWN[i]);
        suggestion_offer(&far, KNOWN[i]);
    }
    assert_string_equal(suggestion_help(*state, &near), "did you mean `unfold`?");
    assert_null(suggestion_help(*state, &far));

    DType dtype = DTYPE_BOOL;
    assert_true(dtype_from_name("torch.Half", &dtype));
    assert_int_equal(dtype, DTYPE_FLOAT16);
    assert_false(dtype_from_name("float8", &dtype));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(an_arena_refuses_past_its_limit),
        ARENA_TEST(a_freed_child_no_longer_counts),
        ARENA_TEST(rewinding_reuses_memory_and_zeroes_it),
        ARENA_TEST(wide_arithmetic_is_pythons_and_stops_at_the_limit),
        ARENA_TEST(byte_counts_have_three_digits),
        ARENA_TEST(columns_count_code_points_on_any_line_ending),
        ARENA_TEST(only_near_names_are_suggested),
    };
    return cmocka_run_group_tests_name("base", tests, NULL, NULL);
}
