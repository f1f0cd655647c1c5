/* The text helpers of the command line: escaping, JSON, wrapping and diffs. */
#include <math.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/fix/revision.h"
#include "cli/text/escape.h"
#include "cli/text/json.h"
#include "cli/text/prose.h"
#include "cli/text/table.h"
#include "tests/support/unit.h"

static void a_terminal_gets_no_controls(void **state) {
    static const struct {
        const char *text, *escaped;
        size_t width;
    } CASES[] = {{"plain", "plain", 5},
                 {"\033[2J\n\x7f", "\\x1b[2J\\x0a\\x7f", 15},
                 {"\xc2\x9b", "\\x9b", 4},
                 {"\xe2\x80\x8f", "\\u200f", 6},
                 {"\xff\xc0\x80", "\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd", 3},
                 {"e\xcc\x81", "e\xcc\x81", 1},
                 {"\xe7\xaa\x93\xf0\x9f\x98\x80", "\xe7\xaa\x93\xf0\x9f\x98\x80", 4},
                 {"\xf4\x8f\xbf\xbd", "\xf4\x8f\xbf\xbd", 1}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_string_equal(escape_terminal(*state, CASES[i].text), CASES[i].escaped);
        assert_int_equal(terminal_width(CASES[i].text), CASES[i].width);
    }
}

static void each_language_gets_its_own_escapes(void **state) {
    assert_string_equal(escape_xml(*state, "<a b='\"&\001\n##["),
                        "&lt;a b=&#39;&quot;&amp;\\x01&#10;##&#91;");
    assert_string_equal(escape_uri(*state, "a b/c:d#\xc3\xa9.py"), "a%20b/c%3Ad%23%C3%A9.py");
    assert_string_equal(escape_shell(*state, "a.py::f"), "a.py::f");
    assert_string_equal(escape_shell(*state, "it's $x"), "'it'\\''s $x'");
    assert_string_equal(escape_shell(*state, ""), "''");
}

static void json_breaks_only_its_outer_levels(void **state) {
    Text text = {.arena = *state};
    Json json = {.text = &text, .broken_levels = 1};
    json_open_object(&json, NULL);
    json_strings(&json, "s", (const char *[]){"\"\\\n\t</b><!a<", NULL}, 2);
    json_integer(&json, "n", -((Wide)1 << 64));
    json_real(&json, "r", 0.25);
    json_real(&json, "nan", NAN);
    json_open_object(&json, "empty");
    json_close_object(&json);
    json_close_object(&json);
    assert_string_equal(text_string(&text),
                        "{\n  \"s\": [\"\\\"\\\\\\n\\u0009\\u003c/b>\\u003c!a<\", null],\n"
                        "  \"n\": -18446744073709551616,\n  \"r\": 0.25,\n  \"nan\": null,\n"
                        "  \"empty\": {}\n}");
}

static void prose_breaks_between_words_and_not_in_code(void **state) {
    Text text = {.arena = *state};
    text_add(&text, "-x");
    add_wrapped(&text, "one two `a b c` three\nfour\n\nfive", 4, 14);
    assert_string_equal(text_string(&text),
                        "-x  one two\n    `a b c`\n    three four\n\n    five\n");
}

static void integers_are_whole_and_in_range(void **state) {
    (void)state;
    static const char *const WRONG[] = {"", "-", "_1", "1_", "1__0", "1e3", "9223372036854775808"};
    int64_t value = 0;
    assert_true(parse_integer("-1_024", &value) && value == -1024);
    assert_true(parse_integer("9223372036854775807", &value) && value == INT64_MAX);
    for (size_t i = 0; i < COUNT_OF(WRONG); i++) {
        assert_false(parse_integer(WRONG[i], &value));
    }
}

static void a_table_counts_each_key_as_it_grows(void **state) {
    Table table = {.arena = *state};
    for (int i = 0; i < 3000; i++) {
        assert_int_equal(table_use(&table, str_from_wide(*state, i % 1000))->uses, i / 1000 + 1);
    }
    /* The published value: fingerprints must not change between versions. */
    assert_int_equal(hash_string("foobar"), 0x85944171F73967E8U);
}

static const char *random_lines(Arena *arena, uint64_t *seed, int64_t longest) {
    Text text = {.arena = arena};
    for (int64_t left = random_between(seed, 0, longest); left > 0; left--) {
        text_add_char(&text, "ab\n"[random_between(seed, 0, 2)]);
    }
    return text_string(&text);
}

static Revision edited_at_random(Arena *arena, uint64_t *seed, Revision revision) {
    const Source *source = revision.current;
    VEC(TextEdit) edits = {0};
    for (size_t at = (size_t)random_between(seed, 0, 12); at <= source->length;) {
        size_t end = at + (size_t)random_between(seed, 0, 4);
        end = end < source->length ? end : source->length;
        VEC_PUSH(arena, edits, (TextEdit){{source, at, end}, random_lines(arena, seed, 4)});
        at = end + (size_t)random_between(seed, 1, 20);
    }
    return revision_edited(arena, revision, edits.items, edits.count);
}

static const char *diff_without(Arena *arena, Diff diff, char mark) {
    Text text = {.arena = arena};
    for (size_t i = 0; i < diff.count; i++) {
        text_add(&text, diff.items[i].mark == mark ? "" : span_text(arena, diff.items[i].line));
    }
    return text_string(&text);
}

static void a_diff_holds_both_texts_after_any_edits(void **state) {
    uint64_t seed = 1;
    for (int trial = 0; trial < 2000; trial++) {
        ArenaMark mark = arena_mark(*state);
        const char *text = random_lines(*state, &seed, 40);
        Revision revision = revision_of(*state, source_new(*state, "a", text, strlen(text)));
        for (int round = 0; round < trial % 4; round++) {
            revision = edited_at_random(*state, &seed, revision);
        }
        Diff diff = revision_diff(*state, revision);
        assert_string_equal(diff_without(*state, diff, '+'), text);
        assert_string_equal(diff_without(*state, diff, '-'), revision.current->text);
        arena_rewind(*state, mark);
    }
}

static void lines_that_are_written_again_are_no_change(void **state) {
    const char *text = "1\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7\r\n8\r\n9\r\n";
    const Source *source = source_new(*state, "a b", text, strlen(text));
    TextEdit edit = {{source, 0, strlen(text)}, "1\n2\r\n3\r4\nfive\n5.5\n6\n7\n8\n9\n"};
    Text diff = {.arena = *state};
    add_unified_diff(&diff, false, revision_edited(*state, revision_of(*state, source), &edit, 1));
    assert_string_equal(text_string(&diff),
                        "--- a b\t\n+++ a b\t\n@@ -2,7 +2,8 @@\n"
                        " 2\r\n 3\r\n 4\r\n-5\r\n+five\r\n+5.5\r\n 6\r\n 7\r\n 8\r\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_terminal_gets_no_controls),
        ARENA_TEST(each_language_gets_its_own_escapes),
        ARENA_TEST(json_breaks_only_its_outer_levels),
        ARENA_TEST(prose_breaks_between_words_and_not_in_code),
        ARENA_TEST(integers_are_whole_and_in_range),
        ARENA_TEST(a_table_counts_each_key_as_it_grows),
        ARENA_TEST(a_diff_holds_both_texts_after_any_edits),
        ARENA_TEST(lines_that_are_written_again_are_no_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
