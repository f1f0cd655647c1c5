/* `mullion schema`. It comes from the tables that the readers go by, so the two cannot drift. */
#include "cli/commands/schema.h"

#include "analyzer/spec/keys.h"
#include "cli/commands/commands.h"
#include "cli/layouts/config.h"
#include "cli/text/escape.h"

static void add_type(Text *text, const ValueType *type);
static void add_keywords(Text *text, const char *keywords, const ValueType *type);

static void add_enum(Text *text, const char *const *choices) {
    text_add(text, "\"enum\": [");
    for (size_t i = 0; choices[i]; i++) {
        text_add_format(text, "%s\"%s\"", i ? ", " : "", choices[i]);
    }
    text_add(text, "]");
}

static void add_object(Text *text, const Key *keys) {
    Text required = {.arena = text->arena};
    add_keywords(text, "'type': 'object', 'properties': {", NULL);
    for (const Key *key = keys; key->name; key++) {
        text_add_format(text, "%s\"%s\": {\"description\": ", key == keys ? "" : ", ", key->name);
        add_json_string(text, key->summary);
        text_add(text, ", ");
        add_type(text, key->type);
        text_add(text, "}");
        if (key->required) {
            text_add_format(&required, "%s\"%s\"", required.length ? ", " : "", key->name);
        }
    }
    add_keywords(
        text, "}, 'patternProperties': {'^(x-|[$]schema$)': true}, 'additionalProperties': false",
        NULL);
    if (required.length) {
        text_add_format(text, ", \"required\": [%s]", required.data);
    }
}

static void add_keywords(Text *text, const char *keywords, const ValueType *type) {
    for (const char *at = keywords; *at; at++) {
        if (*at != '@' || !type) {
            text_add_char(text, (char)(*at == '\'' ? '"' : *at));
        } else if (type->keys) {
            add_object(text, type->keys);
        } else {
            add_enum(text, type->choices);
        }
    }
}

static void add_type(Text *text, const ValueType *type) {
    add_keywords(text, type->schema, type);
}

static void add_definitions(Text *text) {
    const char *rules[RULE_COUNT + 1] = {0};
    size_t count = 0;
    for (RuleId rule = 0; rule < RULE_COUNT; rule++) {
        if (!rule_raises(rule)) {
            rules[count++] = rule_get(rule)->name;
        }
    }
    const char *dtypes[DTYPE_COUNT + 1] = {0};
    for (DType dtype = 0; dtype < DTYPE_COUNT; dtype++) {
        dtypes[dtype] = dtype_name(dtype);
    }
    add_keywords(text,
                 "'definitions': {'rule': {@}, 'rules': {'anyOf': [{'$ref': '#/definitions/rule'}, "
                 "{'type': 'array', 'items': {'$ref': '#/definitions/rule'}}]}, ",
                 &(ValueType){.choices = rules});
    /* The list is for completion; aliases such as `half` and `np.float16` are allowed too. */
    add_keywords(text, "'dtype': {'anyOf': [{@}, {'type': 'string'}]}}",
                 &(ValueType){.choices = dtypes});
}

/* Gives each member of an object a line of its own. */
static const char *indented(Arena *arena, const char *json) {
    Text text = {.arena = arena};
    uint64_t in_object = 0; /* a bit for each open bracket, the innermost lowest */
    int depth = 0;
    bool in_string = false;
    for (const char *at = json; *at; at++) {
        in_string ^= *at == '"' && at[-1] != '\\';
        char mark = (char)(in_string ? 0 : *at);
        if (mark == '}') {
            text_add_format(&text, "\n%*s", 2 * --depth, "");
        }
        text_add_char(&text, *at);
        if (mark == '{' || mark == '[') {
            in_object = in_object << 1 | (mark == '{');
        }
        in_object >>= mark == '}' || mark == ']';
        if (mark == '{' || (mark == ',' && (in_object & 1))) {
            depth += mark == '{';
            at += mark == ',';
            text_add_format(&text, "\n%*s", 2 * depth, "");
        }
    }
    text_add(&text, "\n");
    return text_string(&text);
}

static const char *schema_of(Arena *arena, const char *title, const ValueType *type) {
    Text text = {.arena = arena};
    text_add_format(
        &text, "{\"$schema\": \"http://json-schema.org/draft-07/schema#\", \"title\": \"%s\", ",
        title);
    add_type(&text, type);
    text_add(&text, ", ");
    add_definitions(&text);
    text_add(&text, "}");
    return indented(arena, text_string(&text));
}

const char *schema_of_spec(Arena *arena) {
    return schema_of(arena, "Mullion layout", &LAYOUT_TYPE);
}

const char *schema_of_config(Arena *arena) {
    return schema_of(arena, "Mullion configuration", &CONFIG_TYPE);
}

void command_schema(Run *run) {
    Strings operands = run->arguments.operands;
    bool of_config = operands.count > 0 && str_equal(operands.items[0], "config");
    console_print_exactly(&run->console,
                          of_config ? schema_of_config(run->arena) : schema_of_spec(run->arena));
}
