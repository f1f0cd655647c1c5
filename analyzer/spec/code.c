#include "analyzer/spec/code.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "analyzer/base/unicode.h"
#include "analyzer/python/tree.h"

Code code_begin(Arena *arena, const Source *source) {
    return (Code){.source = source, .text = {.arena = arena}};
}

static void add_byte(Code *code, char byte, size_t offset) {
    text_add_char(&code->text, byte);
    VEC_PUSH(code->text.arena, code->offsets, offset);
}

void code_add(Code *code, const char *text, size_t offset) {
    for (; *text; text++) {
        add_byte(code, *text, offset);
    }
}

void code_add_excerpt(Code *code, Excerpt excerpt) {
    for (size_t i = 0; i < excerpt.length; i++) {
        add_byte(code, excerpt.text[i], excerpt_offset(excerpt, i));
    }
}

size_t last_offset(const YamlNode *node) {
    return node->span.end - (node->span.end > 0);
}

void code_add_string(Code *code, const YamlNode *scalar) {
    Excerpt content = scalar_content(code->text.arena, scalar);
    add_byte(code, '\'', scalar->span.start);
    for (size_t i = 0; i < content.length; i++) {
        unsigned char byte = (unsigned char)content.text[i];
        if (byte < ' ' || byte == '\\' || byte == '\'') {
            code_add(code, str_format(code->text.arena, "\\x%02x", byte),
                     excerpt_offset(content, i));
        } else {
            add_byte(code, (char)byte, excerpt_offset(content, i));
        }
    }
    add_byte(code, '\'', last_offset(scalar));
}

bool code_add_value(Reading *reading, Code *code, const YamlNode *node, ScalarWriter *add_scalar) {
    if (node->kind == YAML_MAP) {
        return reading_expected(reading, node, "a value or a list");
    }
    if (node->kind == YAML_SCALAR) {
        add_scalar(reading, code, node);
        return true;
    }
    code_add(code, "(", node->span.start);
    for (size_t i = 0; i < node->items.count; i++) {
        const YamlNode *item = node->items.items[i];
        code_add(code, i ? ", " : "", item->span.start);
        if (!code_add_value(reading, code, item, add_scalar)) {
            return false;
        }
    }
    code_add(code, node->items.count == 1 ? ",)" : ")", last_offset(node));
    return true;
}

Excerpt code_end(Code *code) {
    size_t length = code->text.length;
    VEC_PUSH(code->text.arena, code->offsets, length ? code->offsets.items[length - 1] + 1 : 0);
    return (Excerpt){code->source, text_string(&code->text), length, code->offsets.items[0],
                     code->offsets.items};
}

Excerpt excerpt_straightened(Arena *arena, Excerpt excerpt) {
    /* Every look-alike starts with this byte. */
    if (!memchr(excerpt.text, '\xE2', excerpt.length)) {
        return excerpt;
    }
    Code code = code_begin(arena, excerpt.source);
    for (size_t i = 0; i < excerpt.length; i++) {
        CodePoint point = code_point_at(excerpt.text + i);
        char plain = ascii_look_alike(point.value);
        add_byte(&code, (char)(plain ? plain : excerpt.text[i]), excerpt_offset(excerpt, i));
        i += plain ? point.width - 1 : 0;
    }
    return code_end(&code);
}

Excerpt scalar_code(Arena *arena, const YamlNode *scalar) {
    Excerpt content = scalar_content(arena, scalar);
    const char *constant = NULL;
    if (yaml_is_null(scalar)) {
        constant = "None";
    } else if (strcasecmp(content.text, "true") == 0) {
        constant = "True";
    } else if (strcasecmp(content.text, "false") == 0) {
        constant = "False";
    }
    if (!constant) {
        return excerpt_straightened(arena, content);
    }
    Code code = code_begin(arena, content.source);
    code_add(&code, constant, scalar->span.start);
    code.offsets.items[code.offsets.count - 1] = last_offset(scalar);
    return code_end(&code);
}

bool is_identifier(const char *text) {
    const char *end = text;
    while (isalnum((unsigned char)*end) || *end == '_') {
        end++;
    }
    return end > text && !*end && !isdigit((unsigned char)*text);
}

bool names_param(const Reading *reading, const char *name, size_t length) {
    for (size_t i = 0; i < reading->spec->params.count; i++) {
        const char *known = reading->spec->params.items[i].name.text;
        if (known[0] == name[0] && strncmp(known, name, length) == 0 && !known[length]) {
            return true;
        }
    }
    return false;
}

/* `2^10` is 8 to Python, and no one who writes it as a size means that. `k ^ 1` flips a bit. */
static bool looks_like_base_or_exponent(const PyNode *node) {
    return node->kind == PY_INT && node->integer > 1;
}

static bool check_caret(void *context, const PyNode *node) {
    Reading *reading = context;
    if (node->kind == PY_BINARY && node->op == OP_BIT_XOR &&
        (looks_like_base_or_exponent(node->left) || looks_like_base_or_exponent(node->right))) {
        reading_fail(reading, node->span, "write a power with `**`, as in `2**10`",
                     "`^` is not a power in Python, but an exclusive or");
    }
    return !reading->error->message;
}

bool parse_expression(Reading *reading, Excerpt code, const PyNode **expression) {
    *expression = py_parse_expression(reading->arena, code, reading->error);
    if (*expression && memchr(code.text, '^', code.length)) {
        py_walk(reading->arena, *expression, check_caret, reading);
    }
    return *expression && !reading->error->message;
}

static bool read_expression(Reading *reading, const YamlNode *node, const PyNode **expression) {
    if (node->kind != YAML_SCALAR || node->scalar.length == 0) {
        return reading_expected(reading, node, "a number or an expression");
    }
    return parse_expression(reading, scalar_code(reading->arena, node), expression);
}

static bool read_one(Reading *reading, const ValueType *type, const YamlNode *node, void *field) {
    (void)type;
    return read_expression(reading, node, field);
}

static bool read_several(Reading *reading, const ValueType *type, const YamlNode *node,
                         void *field) {
    (void)type;
    Expressions *expressions = field;
    for (size_t i = 0; i < list_length(node); i++) {
        const PyNode *expression = NULL;
        if (!read_expression(reading, list_item(node, i), &expression)) {
            return false;
        }
        VEC_PUSH(reading->arena, *expressions, expression);
    }
    return true;
}

const ValueType EXPRESSION_TYPE = {read_one, .schema = "'type': ['integer', 'string']"};
const ValueType EXPRESSIONS_TYPE = {
    read_several,
    .schema = "'type': ['array', 'string'], 'items': {'type': ['integer', 'string']}"};
