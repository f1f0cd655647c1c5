/* Files as they are saved: encodings, documents, anchors, the places of text, and the limits. */
#include <string.h>

#include "analyzer/spec/limits.h"
#include "tests/support/reading.h"
#include "tests/support/unit.h"

#define INPUT "input: {shape: [4, 8]}\n"
#define BODY INPUT "steps: []\n"
#define BYTES(literal) literal, sizeof(literal) - 1

static const char *decoded(Arena *arena, const char *bytes, size_t length) {
    Error error = {0};
    const Source *source = source_decode(arena, "spec.yaml", bytes, length, &error);
    return source ? source->text : error_text(arena, &error);
}

static void decodes_utf8_and_utf16(void **state) {
    assert_string_equal(decoded(*state, BYTES("\xEF\xBB\xBFk")), "k");
    assert_string_equal(decoded(*state, BYTES("\xFF\xFEk\0\xE9\0\xAC\x20")), "ké€");
    assert_string_equal(decoded(*state, BYTES("\xFE\xFF\xD8\x3D\xDE\x00")), "\xF0\x9F\x98\x80");
    assert_string_equal(decoded(*state, BYTES("k\0:\0")), "k:");
    assert_string_equal(decoded(*state, BYTES("\0k\0:")), "k:");
    assert_string_equal(decoded(*state, BYTES("")), "");
}

static const char *decoded_python(Arena *arena, const char *bytes) {
    Error error = {0};
    const Source *source = source_decode(arena, "code.py", bytes, strlen(bytes), &error);
    return source ? source->text : error_text(arena, &error);
}

static void follows_a_coding_line(void **state) {
    static const Example FILES[] = {
        {"# -*- coding: latin-1 -*-\n'\xE9'", "'é'"},
        {"#!/bin/python\r\n# vim: set fileencoding=cp1252 :\r\n'\x80'", "'€'"},
        {"\n#coding=GBK\n'\xD6\xD0'", "'中'"},
        {"# coding: shift_jis\n'\x82\xA0\\n'", "'あ\\n'"},
        {"# coding: iso8859_15\n'\xA4'", "'€'"},
        {"# encoding: utf_8_sig\n'é'", "'é'"},
        {"# decoding is hard; coding: koi8-r\n'\xC1'", "'а'"},
        {"x = 1\n# coding: latin-1\n'\xE9'", "3:2: byte 0xE9 is not UTF-8"},
        {"\n\n# coding: latin-1\n'\xE9'", "4:2: byte 0xE9 is not UTF-8"},
        {"# coding: ascii\n'\xE9'", "2:2: byte 0xE9 is not ASCII"},
        {"# coding: klingon\n", "the encoding KLINGON is unknown"}};
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        assert_contains(decoded_python(*state, FILES[i].text), FILES[i].expected);
    }
    assert_contains(decoded(*state, BYTES("# coding: latin-1\n\xE9")), "is not UTF-8");
}

static void joins_surrogate_pairs_in_double_quotes(void **state) {
    static const Example TEXTS[] = {
        {"\"a \\ud83e\\udde9\\uD83D\\uDE00 (b, c)\"", "a 🧩😀 (b, c)"},
        {"'a \\ud83e\\udde9'", "a \\ud83e\\udde9"},
        {"\"\\\\ud83e\\\\udde9\"", "\\ud83e\\udde9"}};
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) {
        Spec spec;
        Error error;
        const char *text = str_format(*state, "description: %s\n" BODY, TEXTS[i].text);
        assert_int_equal(read_first(*state, text, &spec, &error), SPEC_READ);
        assert_string_equal(spec.description, TEXTS[i].expected);
    }
}

static void names_a_bad_encoding(void **state) {
    assert_contains(decoded(*state, BYTES("a\né caf\xE9!")), "2:6: byte 0xE9 is not UTF-8");
    assert_contains(decoded(*state, BYTES("ab\xC0\x80")), "1:3: byte 0xC0");
    assert_contains(decoded(*state, BYTES("ab\xED\xA0\x80")), "1:3: byte 0xED");
    assert_contains(decoded(*state, BYTES("ab\xF4\x90\x80\x80")), "1:3: byte 0xF4");
    assert_contains(decoded(*state, BYTES("ab\x80")), "1:3: byte 0x80");
    assert_contains(decoded(*state, BYTES("ab\0")), "1:3: a NUL byte");
    assert_contains(decoded(*state, BYTES("\xFF\xFEk\0:")), "1:2: the file is not valid UTF-16");
    assert_contains(decoded(*state, BYTES("\xFF\xFEk\0\x3D\xD8")),
                    "1:2: the file is not valid UTF-16");
    assert_contains(decoded(*state, BYTES("\xFF\xFE\x00\xDC\x00\xDC")),
                    "1:1: the file is not valid UTF-16");
}

/* A letter for each document: Read, Unusable or Foreign. */
static const char *outcomes(Arena *arena, const char *text) {
    const Source *source = source_new(arena, "spec.yaml", text, strlen(text));
    SpecReader *reader = spec_reader_open(arena, source, DEFAULT_THRESHOLDS);
    Text letters = {.arena = arena};
    Spec spec;
    Error error;
    for (SpecOutcome outcome;
         (outcome = spec_reader_next(reader, arena, &spec, &error)) != SPEC_END;) {
        text_add_char(&letters, " RUF"[outcome]);
    }
    spec_reader_close(reader);
    return text_string(&letters);
}

static void reads_a_document_at_a_time(void **state) {
    static const Example FILES[] = {
        {"", ""},
        {"# only this\n", ""},
        {"---\n---\n...\n...\n", ""},
        {"%YAML 1.2\n---\n" BODY "...\n%YAML 1.1\n--- # next\n" BODY "---", "RR"},
        {BODY "...\n" BODY, "RR"},
        {BODY "\xEF\xBB\xBF---\n" BODY, "RR"},
        {BODY "---\ninput: [\n---\n" BODY "---\nname: a\n", "RURU"},
        {"kind: Pod\n---\n" BODY, "FR"},
        {"input: {shape: [1]}\r\n\t\r\nsteps: []\r\n---\r\ninput: {shape: [1]}\rsteps: []", "RR"},
        {"{\n\t\"$schema\": \"s.json\",\n\t\"input\":{\"shape\":[1]},\n\t\"description\": "
         "\"\\\"a(\", \"steps\": [\"t()\", \"t()\"]}",
         "R"},
        {"input:\n\xC2\xA0\xC2\xA0shape:\xC2\xA0[1]\n\t# tab\nsteps:\t[]", "R"}};
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        assert_string_equal(outcomes(*state, FILES[i].text), FILES[i].expected);
    }
}

static void stops_at_too_many_documents(void **state) {
    const char *faulty = str_format(*state, BODY "%s", repeated(*state, "---\na\n", 2000));
    assert_int_equal(strlen(outcomes(*state, faulty)), 1 + MAX_FAULTY_DOCUMENTS + 1);
    const char *empty =
        str_format(*state, BODY "%s" BODY, repeated(*state, "...\n", MAX_DOCUMENTS + 1));
    assert_string_equal(outcomes(*state, empty), "RU");
    assert_string_equal(outcomes(*state, "a: 1\n---\nb: 2"), "F");
}

static void resolves_anchors_and_merges(void **state) {
    const Spec *spec = read_usable(
        *state,
        "x-a: &a {H: 1, k: 2}\nx-b: &b {k: 3, s: 4}\nparams: {N: 5, <<: [*a, *b], s: 6}\n" INPUT
        "steps:\n  - &turn !!str t()\n  - *turn\n");
    Text params = {.arena = *state};
    for (size_t i = 0; i < spec->params.count; i++) {
        const Param *param = &spec->params.items[i];
        text_add_format(&params, "%s=%s ", param->name.text,
                        span_text(*state, py_span(param->value)));
    }
    assert_string_equal(text_string(&params), "N=5 H=1 k=2 s=6 ");
    assert_string_equal(span_text(*state, spec->steps.items.items[0].span), "t()");
    assert_string_equal(span_text(*state, spec->steps.items.items[1].span), "*turn");
    assert_string_equal(span_text(*state, spec->steps.span), "- &turn !!str t()\n  - *turn");
}

static void keeps_the_place_of_each_byte(void **state) {
    static const char *const FORMS[] = {
        "\n  - f('é', mark)",
        "\n  - 'f(''é'', mark)'",
        "\n  - f(1,\n      mark)",
        "\n  - \"f(\\\"\\u00e9\\x41\\U0001F600\\\",\\t\\x20\\n mark)\"",
        "\n  - \"f(1, \\\n     \\ mark)\"",
        "\n  - >-\n    f(1,\n\n    mark)",
        "\n  - f: {a: [1, mark]}",
        " [f(‘q’,\xC2\xA0mark)]",
        " |  # a (b, c)\r\n  if a[1: 2]:\r\n\r\n      y = mark\r\n",
        " &s\n  # c\n  - !!str f(mark)"};
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        const char *text = str_format(*state, "# \xF0\x9F\x98\x80\r\n" INPUT "steps:%s", FORMS[i]);
        const Chain *chain = &read_usable(*state, text)->steps;
        Excerpt code = chain->block ? chain->block_code : chain->items.items[0].code;
        size_t at = (size_t)(strstr(code.text, "mark") - code.text);
        assert_string_equal(span_text(*state, excerpt_span(&code, at, at + 4)), "mark");
        assert_null(strchr(code.text, '_'));
    }
}

static void explains_faulty_yaml(void **state) {
    static const Example FAULTS[] = {
        {"input:\n\tshape: [1]", "2:1: a tab cannot indent YAML"},
        {"input:\n  shape: [1]\n  \tdtype: int8", "3:3: a tab cannot indent YAML"},
        {"input:\n  shape: [1]\n  dtype:int8\nsteps: []",
         "3:8: YAML needs a space after this colon"},
        {"name:a\nsteps: []", "1:5: YAML needs a space after this colon"},
        {"a: [1, 2\nb: 3", "1:4: this `[` is not closed"},
        {"a: {b: 1\n", "1:4: this `{` is not closed"},
        {"a: 'b\nc: d", "1:4: this quote is not closed"},
        {"a: b: c", "1:5: YAML does not allow a `: ` here"},
        {"a: 1\nb\nc: 2", "2:1: this line is neither"},
        {"a: \"\\d\"", "1:5: YAML does not know this escape"},
        {"```yaml\na: 1\n```", "1:1: this is a Markdown code fence"},
        {"// note\n{\"a\": 1}", "1:1: `//` does not start a comment"},
        {"a: `b`", "1:4: a value cannot start with"},
        {"%YAML 3.0\n---\na: 1", "1:1: this is not YAML"},
        {"a: 1\nb: 2\n'a': 3", "3:1: duplicate key `a`: it is on line 1 already"},
        {"a: &a [*a]", "1:8: the alias `*a` is inside its own anchor"},
        {"a: *b", "1:4: no anchor `&b`"},
        {"<<: 1", "1:5: `<<` takes a mapping"},
        {"<<: [1]", "1:6: `<<` takes a mapping"},
        {"[a]: 1", "1:1: a key cannot be a list"},
        {"a: \"\\0\"", "1:4: text cannot hold a NUL"},
        {"a: é\x1B", "1:5: YAML does not allow the character U+001B"},
        {"a: !include b", "1:13: the YAML tag `!include`"}};
    assert_refusals(*state, "%s", FAULTS, COUNT_OF(FAULTS));
}

/* The line `count` times, with its number twice and then the one before twice. */
static const char *numbered(Arena *arena, const char *format, int count) {
    Text text = {.arena = arena};
    for (int i = 0; i < count; i++) {
        text_add_format(&text, format, i + 1, i + 1, i, i);
    }
    return text_string(&text);
}

static void assert_refused(Arena *arena, const char *text, const char *message) {
    Spec spec;
    Error error;
    assert_int_not_equal(read_first(arena, text, &spec, &error), SPEC_READ);
    assert_contains(error.message, message);
}

static void refuses_what_is_past_a_limit(void **state) {
    Arena *arena = *state;
    assert_refused(arena, repeated(arena, "[", 100000), "nested more than 64 deep");
    assert_refused(arena,
                   str_format(arena, "a0: &a0 1\n%s", numbered(arena, "a%d: &a%d [*a%d]\n", 70)),
                   "nested more than 64 deep");
    assert_refused(
        arena, str_format(arena, "a0: &a0 1\n%s", numbered(arena, "a%d: &a%d [*a%d, *a%d]\n", 40)),
        "more than 100000 values");
    assert_refused(arena,
                   str_format(arena, "- &a %s\n%s", repeated(arena, "a", 9000),
                              repeated(arena, "- *a\n", 200)),
                   "or 1 MiB");
    assert_refused(arena, numbered(arena, "- &a%d 1\n", MAX_YAML_ANCHORS + 1), "1000 anchors");
    assert_refused(arena, numbered(arena, "a%d: 1\n", MAX_MAPPING_KEYS + 1), "more than 1000 keys");
    assert_refused(arena, repeated(arena, "# comment\n", MAX_DOCUMENT_BYTES / 9),
                   "larger than 1 MiB");
    assert_refused(arena,
                   str_format(arena, BODY "allow: [%s]", repeated(arena, "a,", MAX_WAIVERS + 1)),
                   "10000 waivers");
    assert_refused(arena, repeated(arena, "\r", MAX_SOURCE_LINES + 1), "more than 2000000 lines");
    assert_refused(arena, str_format(arena, BODY "name: %s", repeated(arena, "a", 101)),
                   "longer than 100");
    assert_contains(
        decoded(arena, arena_alloc(arena, MAX_SOURCE_BYTES + 1, 1), MAX_SOURCE_BYTES + 1),
        "larger than 32 MiB");
}

/* However a spec is damaged, its error or its steps lie within the file. */
static void survives_random_damage(void **state) {
    static const char SPEC[] =
        "params: {k: &k 2, m: 'a''b'}\ninput:\n  shape: (4, 8)\nsteps:\n"
        "  - \"t(\\x20)\"\n  - unfold: [0, *k, x.shape[1]]\n  - >\n    t()\n";
    static const char MARKS[] = " \t\r\n:-,[]{}()'\"\\&*!|>#_x1";
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        Arena *arena = arena_child(*state);
        char *text = arena_copy(arena, SPEC, sizeof SPEC);
        for (int edit = 0; edit <= round % 3; edit++) {
            char mark = MARKS[random_between(&seed, 0, sizeof MARKS - 2)];
            text[random_between(&seed, 0, sizeof SPEC - 2)] = mark;
        }
        Spec spec;
        Error error;
        Span span =
            read_first(arena, text, &spec, &error) == SPEC_READ ? spec.steps.span : error.span;
        assert_true(span.source && span.start <= span.end && span.end < sizeof SPEC);
        arena_free(arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(decodes_utf8_and_utf16),      ARENA_TEST(names_a_bad_encoding),
        ARENA_TEST(follows_a_coding_line),       ARENA_TEST(joins_surrogate_pairs_in_double_quotes),
        ARENA_TEST(reads_a_document_at_a_time),  ARENA_TEST(stops_at_too_many_documents),
        ARENA_TEST(resolves_anchors_and_merges), ARENA_TEST(keeps_the_place_of_each_byte),
        ARENA_TEST(explains_faulty_yaml),        ARENA_TEST(refuses_what_is_past_a_limit),
        ARENA_TEST(survives_random_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
