/* `params`: sizes that are free over a range or a list, and values that are fixed or derived. */
#include <ctype.h>
#include <string.h>

#include "analyzer/spec/code.h"
#include "analyzer/spec/limits.h"

static const Key FREE_KEYS[] = {
    {"min", &EXPRESSION_TYPE, offsetof(Param, min), "The smallest value of a range.", false},
    {"max", &EXPRESSION_TYPE, offsetof(Param, max), "The largest value of a range.", false},
    {"multiple_of", &EXPRESSION_TYPE, offsetof(Param, multiple_of),
     "Keeps only the multiples of this in the range.", false},
    {"values", &SHAPE_TYPE, offsetof(Param, values), "The allowed values, instead of a range.",
     false},
    {"default", &EXPRESSION_TYPE, offsetof(Param, default_value),
     "The value that reports show. Without it, the one that makes the peak highest.", false},
    {0},
};

bool check_variable_name(Reading *reading, Word name, const char *what) {
    size_t length = strlen(name.text);
    if (!is_identifier(name.text) || length > MAX_NAME_LENGTH) {
        return reading_fail(reading, name.span, NULL,
                            "a %s's name is up to %d letters, digits and `_`, and does not "
                            "start with a digit",
                            what, MAX_NAME_LENGTH);
    }
    if (py_is_keyword(name.text, length) || str_lists("x input self min max ceil_div", name.text)) {
        return reading_fail(reading, name.span, "choose another name",
                            "`%s` has a meaning already, so it cannot name a %s", name.text, what);
    }
    return true;
}

/* Whether the text has names in it, none of which is a parameter, a keyword or a call. */
static bool has_only_strange_names(const Reading *reading, const char *text) {
    bool strange = false;
    for (const char *at = text; *at && *at != '\'' && *at != '"';) {
        size_t length = 0;
        while (isalnum((unsigned char)at[length]) || at[length] == '_') {
            length++;
        }
        if (length && !isdigit((unsigned char)*at) && !py_is_keyword(at, length)) {
            if (names_param(reading, at, length) || at[length] == '(' || at[length] == '.') {
                return false;
            }
            strange = true;
        }
        at += length ? length : 1;
    }
    return strange;
}

/* Quotes may be only YAML's, as in `"k - 128"`, or make a string, as in `"reflect"`. */
static void add_param_scalar(Reading *reading, Code *code, const YamlNode *scalar) {
    Excerpt text = scalar_code(reading->arena, scalar);
    Error ignored = {0};
    bool is_quoted = scalar->style == WRITTEN_QUOTED || scalar->scalar.text[0] == '\xE2';
    if (is_quoted && (has_only_strange_names(reading, text.text) ||
                      !py_parse_expression(reading->arena, text, &ignored))) {
        code_add_string(code, scalar);
    } else {
        code_add_excerpt(code, text);
    }
}

/* The command line's `32..4096` and `32..4096/32`, as a spec writes them; else NULL. */
static const char *range_help(Arena *arena, const char *text) {
    int digits = (int)strspn(text, "0123456789_ ");
    if (digits == 0 || !str_starts_with(text + digits, "..")) {
        return NULL;
    }
    const char *max = text + digits + strspn(text + digits, ". ");
    const char *slash = strchr(max, '/');
    return str_format(arena, "write `{min: %.*s, max: %.*s%s%s}`", (int)strcspn(text, " ."), text,
                      (int)strcspn(max, "/"), max, slash ? ", multiple_of: " : "",
                      slash ? slash + 1 : "");
}

static bool read_derived(Reading *reading, const YamlNode *node, Param *param) {
    if (node->span.start == node->span.end) {
        return reading_fail(reading, param->name.span, NULL, "`%s` has no value", param->name.text);
    }
    const char *help = range_help(reading->arena, node->scalar.text);
    if (help && node->style == WRITTEN_PLAIN) {
        return reading_fail(reading, node->span, help, "a range in a spec has `min` and `max`");
    }
    Code code = code_begin(reading->arena, node->span.source);
    add_param_scalar(reading, &code, node);
    return parse_expression(reading, code_end(&code), &param->value);
}

static bool check_free(Reading *reading, const YamlNode *node, Param *param) {
    bool is_list = node->kind == YAML_LIST || yaml_find(node, "values");
    const char *name = param->name.text;
    param->kind = is_list ? PARAM_VALUES : PARAM_RANGE;
    if (!is_list) {
        return (param->min && param->max) ||
               reading_fail(reading, param->name.span, "give `min` and `max`, or `values`",
                            "the range of `%s` has no `%s`", name, param->min ? "max" : "min");
    }
    if (param->min || param->max || param->multiple_of) {
        return reading_fail(reading, param->name.span, "keep one of the two",
                            "`%s` has both `values` and a range", name);
    }
    return param->values.count > 0 ||
           reading_fail(reading, node->span, NULL, "the list of values of `%s` is empty", name);
}

static bool read_param(Reading *reading, const ValueType *type, const YamlNode *node,
                       Param *param) {
    if (node->kind == YAML_SCALAR) {
        return read_derived(reading, node, param);
    }
    bool read = node->kind == YAML_MAP ? read_mapping(reading, type, node, param)
                                       : SHAPE_TYPE.read(reading, type, node, &param->values);
    return read && check_free(reading, node, param);
}

static bool read_params(Reading *reading, const ValueType *type, const YamlNode *node,
                        void *field) {
    (void)field;
    if (node->kind != YAML_MAP) {
        return reading_expected(reading, node, "names with values, such as `k: 16`");
    }
    for (size_t i = 0; i < node->entries.count; i++) {
        YamlEntry entry = node->entries.items[i];
        Param param = {.name = {entry.key->scalar.text, entry.key->span}};
        reading->key = param.name.text;
        if (!check_variable_name(reading, param.name, "parameter") ||
            !read_param(reading, type, entry.value, &param)) {
            return false;
        }
        VEC_PUSH(reading->arena, reading->spec->params, param);
    }
    return true;
}

const ValueType PARAMS_TYPE = {
    read_params,
    .schema = "'type': 'object', 'propertyNames': {'pattern': '^[A-Za-z_][A-Za-z0-9_]*$'}, "
              "'additionalProperties': {'anyOf': ["
              "{'type': ['number', 'string', 'boolean', 'null']}, "
              "{'type': 'array', 'minItems': 1, 'items': {'type': ['integer', 'string']}}, "
              "{@, 'oneOf': [{'required': ['min', 'max']}, {'required': ['values']}]}]}",
    .keys = FREE_KEYS};
