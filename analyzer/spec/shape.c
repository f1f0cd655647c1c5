/* A shape in the forms that people paste: a list, `(1, 3, 8)`, `torch.Size([1, 3, 8])`, `1x3x8`. */
#include <string.h>

#include "analyzer/spec/code.h"

enum {
    MOST_FACTORS = 1000 /* far past any rank, as each is held against every parameter */
};

/* The place of the first comma or unopened closing bracket from `at` on, or the length. */
static size_t end_of_item(Excerpt text, size_t at) {
    for (size_t depth = 0; at < text.length; at++) {
        bool closes = text.text[at] == ')' || text.text[at] == ']';
        if (depth == 0 && (closes || text.text[at] == ',')) {
            break;
        }
        depth += text.text[at] == '(' || text.text[at] == '[';
        depth -= closes;
    }
    return at;
}

static Excerpt inside(Arena *arena, Excerpt text, const char *opening, char closing) {
    if (!str_starts_with(text.text, opening)) {
        return text;
    }
    size_t end = end_of_item(text, strlen(opening));
    while (text.text[end] == ',') {
        end = end_of_item(text, end + 1);
    }
    bool encloses = end + 1 == text.length && text.text[end] == closing;
    return encloses ? excerpt_trimmed(arena, text, strlen(opening), end) : text;
}

static bool add_size(Reading *reading, Excerpt size, Expressions *shape) {
    const PyNode *expression = NULL;
    if (!parse_expression(reading, size, &expression)) {
        return false;
    }
    VEC_PUSH(reading->arena, *shape, expression);
    return true;
}

static bool read_with_commas(Reading *reading, Excerpt text, Expressions *shape) {
    for (size_t at = 0; at < text.length;) {
        size_t end = end_of_item(text, at);
        end = text.text[end] == ',' ? end : text.length;
        if (!add_size(reading, excerpt_trimmed(reading->arena, text, at, end), shape)) {
            return false;
        }
        at = end + 1;
    }
    return true;
}

/* The length of the `x` or the multiplication sign here, with the spaces around it, or 0. */
static size_t cross_length(const char *text) {
    size_t at = strspn(text, " ");
    size_t sign = text[at] == 'x' || text[at] == 'X';
    if (str_starts_with(text + at, "\xC3\x97")) {
        sign = 2;
    }
    return sign ? at + sign + strspn(text + at + sign, " ") : 0;
}

/* The length of the number, or of the longest parameter, that is followed by a cross or the end. */
static size_t factor_length(const Reading *reading, const char *text) {
    size_t longest = strspn(text, "0123456789_");
    longest = !text[longest] || cross_length(text + longest) ? longest : 0;
    for (size_t i = 0; i < reading->spec->params.count; i++) {
        const char *name = reading->spec->params.items[i].name.text;
        size_t length = name[0] == text[0] && str_starts_with(text, name) ? strlen(name) : 0;
        if (length > longest && (!text[length] || cross_length(text + length))) {
            longest = length;
        }
    }
    return longest;
}

static bool is_crossed(const Reading *reading, const char *text) {
    for (int factors = 0; factors < MOST_FACTORS; factors++) {
        size_t length = factor_length(reading, text);
        if (length == 0 || !text[length]) {
            return length > 0;
        }
        text += length + cross_length(text + length);
    }
    return false;
}

static bool read_crossed(Reading *reading, Excerpt text, Expressions *shape) {
    for (size_t at = 0; at < text.length;) {
        size_t end = at + factor_length(reading, text.text + at);
        if (!add_size(reading, yaml_part(reading->arena, text, at, end), shape)) {
            return false;
        }
        at = end + cross_length(text.text + end);
    }
    return true;
}

static bool read_shape(Reading *reading, const ValueType *type, const YamlNode *node, void *field) {
    if (node->kind == YAML_LIST) {
        return EXPRESSIONS_TYPE.read(reading, type, node, field);
    }
    if (node->kind == YAML_MAP || node->scalar.length == 0) {
        return reading_expected(reading, node, "a list of sizes, such as [1, 3, 224, 224]");
    }
    Arena *arena = reading->arena;
    Excerpt text = inside(arena, scalar_code(arena, node), "torch.Size(", ')');
    text = inside(arena, inside(arena, text, "(", ')'), "[", ']');
    return is_crossed(reading, text.text) ? read_crossed(reading, text, field)
                                          : read_with_commas(reading, text, field);
}

const ValueType SHAPE_TYPE = {
    read_shape,
    .schema = "'type': ['array', 'string', 'integer'], 'items': {'type': ['integer', 'string']}"};
