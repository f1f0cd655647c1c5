/* The tokenizer and the parser: what they accept, the trees they build, and where they stop. */
#include <string.h>

#include "analyzer/python/tree.h"
#include "tests/support/unit.h"

static Excerpt excerpt_from(Arena *arena, const char *text) {
    return excerpt_of_source(source_new(arena, "t.py", text, strlen(text)));
}

/* "LINE:COLUMN message", or "" if the text is Python. */
static const char *complaint_about(Arena *arena, const char *text) {
    Error error = {0};
    if (py_parse_block(arena, excerpt_from(arena, text), &error)) {
        return "";
    }
    Position at = source_position(error.span.source, error.span.start);
    return str_format(arena, "%zu:%zu %s", at.line, at.column, error.message);
}

static void test_all_of_the_grammar_is_accepted(void **state) {
    static const char *const PROGRAMS[] = {
        "",
        "# only a comment",
        "  a = 1\n  b = 2\n",
        "a = 1\r\nif a:\r\n\tb = 2 \\\r\n + 3\r\n\f\n",
        "a = 1; b = 2;\nc: int\nd: list[int] = []\ne @= f\n*g, h = i = j, *k\n",
        "import a.b as c, d.e\nfrom . import f\nfrom ...g.h import (i as j, k,)\nfrom l import *\n",
        "type Pair[T: int = int, *Ts, **P] = tuple[T, *Ts]\ntype = 3\ntype(a)\n",
        "@a.b(c)\n@(lambda f: f)\nasync def f[T](a, /, b: int = 1, *c: *Ts, d, **e) -> T:\n"
        "    async with a as (b, c), d: await e\n    async for a in b: yield\n"
        "    return [x async for x in y if x if y]\n",
        "def f(*, a):\n    global b, c\n    nonlocal d\n    x = yield from a\n    y = (yield 1, "
        "2)\n"
        "    raise a from b\n    raise\n    del a[0], b.c\n    return\n",
        "class A[T](B, metaclass=C, **d): ...\nclass E: pass\n",
        "try: a\nexcept (B, C) as d: e\nexcept: f\nelse: g\nfinally: h\n"
        "try: a\nexcept* B: c\ntry: a\nfinally: b\n",
        "with (a as b, c,): pass\nwith (a, b) as c: pass\nwith (a).b(): pass\nwith (yield): pass\n",
        "while a := b: break\nelse: continue\nfor *a, b in *c, d: pass\nelse: pass\n"
        "if a: b\nelif c: d\nelse: e\n",
        "match a, b:\n    case [1 | -2 as c, *_] if d: pass\n    case {'k': v, **r}: pass\n"
        "    case P(x=0, y=E.V) | 1 + 2j: pass\nmatch = case = 1\nmatch(a)\nmatch[a]: int = 1\n",
        "f'{a!r:>{w}.{p}} {b = } {{}} {\"n\" f'{c}'} {d:%H:%M} {e!s} {f != g} \\N{EM DASH} "
        "\\{h}'\n",
        "f'''{\n  a  # why\n}''' rf'\\{a}' Rb'\\'' u'a' \"\"\"\"a\" \"\"\"\n",
        "a[1:2, ::3, ..., *b, c:=1,]; a[:]; {**a, b: c}; {*a}; {a for a in b}; {a: b for a in c}\n",
        "f(a for a in b); f(*a, b=c, *d, **e,); lambda: 0; lambda a=1, *b, **c: a if b else c\n",
        "1_0.e-3j + 0XF_F + 1if a else 0b1; a is not b not in c; ~-+a ** -b; naïve = 变量\n",
        "def f[*Ts = *tuple[int]](): pass\ntry: a\nexcept A, B: t'{a!r} b' rt'{c}'\n",
        "a\xC2\xA0= 1\nif a:\n\xC2\xA0\xC2\xA0pass\n",
    };
    for (size_t i = 0; i < COUNT_OF(PROGRAMS); i++) {
        assert_string_equal(complaint_about(*state, PROGRAMS[i]), "");
    }
}

static void test_mistakes_are_named_with_their_place(void **state) {
    static const char *const CASES[][2] = {
        {"f(1, 2", "1:2 this `(` is never closed"},
        {"a = [1)", "1:7 unmatched `)`"},
        {"}", "1:1 unmatched `}`"},
        {"a = 'b\nc'", "1:5 this string is never closed"},
        {"'''a\\", "1:1 this string is never closed"},
        {"f'{a'", "1:5 this string is never closed"},
        {"f'{a", "1:3 this `{` is never closed"},
        {"f'{a:>4'", "1:3 this `{` is never closed"},
        {"f'{a:{b'", "1:7 this string is never closed"},
        {"f'{a b}'", "1:6 expected `}`"},
        {"pad(mode=‘edge’)", "1:10 this is a curly quote; write '"},
        {"H × W", "1:3 this is a multiplication sign; write *"},
        {"a $ b", "1:3 Python has no use for this character"},
        {"a = 012", "1:5 a number cannot start with 0"},
        {"0b12", "1:1 this is not a valid number"},
        {"0x", "1:1 this is not a valid number"},
        {"a +", "1:4 expected an expression"},
        {"a b", "1:3 expected an operator, or the end of the line"},
        {"f(a b)", "1:5 expected `,` or `)`"},
        {"f(a=1, b)", "1:8 a positional argument follows a named one"},
        {"a.1", "1:2 expected an operator, or the end of the line"},
        {"a.if", "1:3 expected a name"},
        {"{a: b, c}", "1:8 this mixes a dict and a set"},
        {"a, f() = 1", "1:1 this cannot be assigned to"},
        {"[a async if b]", "1:10 expected `for`"},
        {"a if b", "1:7 expected `else`"},
        {"if a\n  b", "1:5 expected `:`"},
        {"if a:\nb", "2:1 expected an indented block"},
        {"a\n  b", "2:3 this line is indented more than the one above it"},
        {"if a:\n    b\n  c", "3:3 this line's indentation matches no block above it"},
        {"try: a\nb", "2:1 expected `finally`"},
        {"@a\nb", "2:1 expected `def`"},
        {"@a b", "1:4 expected the end of the line"},
        {"match a:\n  b", "2:3 expected `case`"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_string_equal(complaint_about(*state, CASES[i][0]), CASES[i][1]);
    }
}

static const char *repeated(Arena *arena, const char *piece, size_t count) {
    Text text = {.arena = arena};
    while (count-- > 0) {
        text_add(&text, piece);
    }
    return text_string(&text);
}

static void test_limits_are_refusals(void **state) {
    Arena *arena = *state;
    const char *deepest = str_format(arena, "%s1%s", repeated(arena, "(-", PY_MAX_NESTING),
                                     repeated(arena, ")", PY_MAX_NESTING));
    assert_string_equal(complaint_about(arena, deepest), "");
    assert_contains(complaint_about(arena, repeated(arena, "[", 5000)), "nested too deeply");
    assert_contains(complaint_about(arena, repeated(arena, "f'{", 5000)), "nested too deeply");
    static const char *const PREFIXES[] = {"-",        "not ",         "2 ** ",
                                           "lambda: ", "a if b else ", "await "};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++) {
        assert_contains(complaint_about(arena, repeated(arena, PREFIXES[i], 5000)), "too deeply");
    }
    Text blocks = {.arena = arena};
    for (int depth = 0; depth < 200; depth++) {
        text_add_format(&blocks, "%*sif a:\n", depth, "");
    }
    assert_contains(complaint_about(arena, text_string(&blocks)), "blocks are nested too deeply");
    assert_contains(complaint_about(arena, repeated(arena, "a,", PY_MAX_TOKENS)), "tokens");
    assert_contains(complaint_about(arena, repeated(arena, "    ", PY_MAX_BYTES / 4 + 1)), "4 MiB");
}

static bool count_node(void *context, const PyNode *node) {
    (void)node;
    ++*(size_t *)context;
    return true;
}

static void test_long_flat_code_needs_no_stack(void **state) {
    Arena *arena = *state;
    Error error = {0};
    const char *sum = str_format(arena, "1%s", repeated(arena, "+1", 50000));
    size_t nodes = 0;
    py_walk(arena, py_parse_expression(arena, excerpt_from(arena, sum), &error), count_node,
            &nodes);
    assert_int_equal(nodes, 100001);
    const char *ladder = str_format(arena, "if a: b\n%s", repeated(arena, "elif a: b\n", 20000));
    assert_string_equal(complaint_about(arena, ladder), "");
}

static void test_spans_cover_each_part(void **state) {
    Arena *arena = *state;
    Error error = {0};
    const char *text = " (a + b) * x.t()\n  .view(-1, k=2)[1:] ";
    const PyNode *product = py_parse_expression(arena, excerpt_from(arena, text), &error);
    assert_int_equal(product->op, OP_STAR);
    assert_string_equal(span_text(arena, py_span(product)),
                        "(a + b) * x.t()\n  .view(-1, k=2)[1:]");
    assert_string_equal(span_text(arena, product->left->span), "a + b");
    const PyNode *call = product->right->left;
    assert_string_equal(text + call->left->pivot, "view(-1, k=2)[1:] ");
    assert_string_equal(span_text(arena, call->items.items[1]->span), "k=2");
    assert_null(py_dotted_name(arena, call->left));
    assert_string_equal(py_dotted_name(arena, call->left->left->left), "x.t");
    assert_null(py_parse_expression(arena, excerpt_from(arena, "a = 1"), &error));
    assert_string_equal(error.message, "expected an operator, or the end of the expression");
}

static void test_odd_escapes(void **state) {
    static const char *const CASES[][2] = {
        {"'a\\\r\nb\\\rc'", "abc"},
        {"'\\d\\8\\xg'", "\\d\\8\xEF\xBF\xBDg"},
        {"'\\0\\ud800\\UFFFFFFFF'", "\xEF\xBF\xBD\xEF\xBF\xBD\xEF\xBF\xBD"},
        {"'\\ue000\\7'", "\xEE\x80\x80\a"},
        {"F'{{a}}}}' R'\\t'", "{a}}\\t"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Error error = {0};
        const PyNode *string =
            py_parse_expression(*state, excerpt_from(*state, CASES[i][0]), &error);
        assert_string_equal(string->text, CASES[i][1]);
    }
}

static void test_a_step_is_an_expression_or_statements(void **state) {
    Arena *arena = *state;
    Error error = {0};
    assert_int_equal(py_parse_step(arena, excerpt_from(arena, ".t()"), &error)->kind, PY_CALL);
    const char *text = "x = x.t()  # noqa # mullion: allow gap\n# not mullion: this";
    const PyNode *pasted = py_parse_step(arena, excerpt_from(arena, text), &error);
    assert_int_equal(pasted->body->items.items[0]->kind, PY_ASSIGN);
    assert_int_equal(pasted->items.count, 1);
    assert_string_equal(pasted->items.items[0]->text, " allow gap");
    assert_null(error.message);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_all_of_the_grammar_is_accepted),
        ARENA_TEST(test_mistakes_are_named_with_their_place),
        ARENA_TEST(test_limits_are_refusals),
        ARENA_TEST(test_long_flat_code_needs_no_stack),
        ARENA_TEST(test_spans_cover_each_part),
        ARENA_TEST(test_odd_escapes),
        ARENA_TEST(test_a_step_is_an_expression_or_statements),
    };
    return cmocka_run_group_tests_name("python_parse", tests, NULL, NULL);
}
