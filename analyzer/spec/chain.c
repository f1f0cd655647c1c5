/* `steps` and `same_as`. A step written as a mapping becomes the Python call that it stands for. */
#include <string.h>

#include "analyzer/base/suggest.h"
#include "analyzer/spec/code.h"
#include "analyzer/spec/limits.h"

/* YAML has no way to tell `mode: reflect` from `size: k`, so the words decide. */
static bool is_string_argument(const Reading *reading, const char *text) {
    static const char OPTIONS[] =
        "constant reflect replicate circular symmetric wrap edge drop pad shift spread";
    if (text[0] == '\'' || text[0] == '"') {
        return false;
    }
    return strstr(text, "->") || str_lists(OPTIONS, text) ||
           (str_lists("mode edge order", reading->key) && is_identifier(text));
}

static void add_argument(Reading *reading, Code *code, const YamlNode *scalar) {
    static const char FORMATS[] =
        "channels_last channels_last_3d contiguous_format preserve_format";
    Excerpt text = scalar_code(reading->arena, scalar);
    DType dtype = DTYPE_FLOAT32;
    bool is_param = names_param(reading, text.text, text.length);
    if (!is_param && is_string_argument(reading, text.text)) {
        code_add_string(code, scalar);
    } else if (!is_param && is_identifier(text.text) && dtype_from_name(text.text, &dtype)) {
        code_add(code, "torch.", scalar->span.start);
        code_add(code, dtype_name(dtype), last_offset(scalar));
    } else {
        code_add(code, !is_param && str_lists(FORMATS, text.text) ? "torch." : "",
                 scalar->span.start);
        code_add_excerpt(code, text);
    }
}

static bool add_named_arguments(Reading *reading, Code *code, const YamlNode *map) {
    for (size_t i = 0; i < map->entries.count; i++) {
        YamlEntry entry = map->entries.items[i];
        Reading inner = *reading;
        inner.key = entry.key->scalar.text;
        if (str_equal(inner.key, "allow")) {
            return reading_fail(reading, entry.key->span, "line it up with the step's name",
                                "`allow` is among the step's arguments");
        }
        if (!is_identifier(inner.key) || entry.value->span.start == entry.value->span.end) {
            return reading_fail(reading, entry.key->span, "positional arguments go in a list",
                                "an argument is written `name: value`");
        }
        code_add(code, i ? ", " : "", entry.key->span.start);
        code_add_excerpt(code, entry.key->scalar);
        code_add(code, "=", last_offset(entry.key));
        if (!code_add_value(&inner, code, entry.value, add_argument)) {
            return false;
        }
    }
    return true;
}

/* `pad: [1, 1]` can only mean the amounts, which are one argument. */
static bool is_list_of_amounts(const char *name, const YamlNode *list) {
    bool flat = list->kind == YAML_LIST && (str_equal(name, "pad") || str_ends_with(name, ".pad"));
    for (size_t i = 0; flat && i < list->items.count; i++) {
        const YamlNode *item = list->items.items[i];
        flat = item->kind == YAML_SCALAR && !strchr(item->scalar.text, ',');
    }
    return flat;
}

static bool add_arguments(Reading *reading, Code *code, const YamlNode *arguments) {
    if (arguments->kind == YAML_MAP) {
        return add_named_arguments(reading, code, arguments);
    }
    if (is_list_of_amounts(reading->key, arguments)) {
        return code_add_value(reading, code, arguments, add_argument);
    }
    for (size_t i = 0; !yaml_is_null(arguments) && i < list_length(arguments); i++) {
        code_add(code, i ? ", " : "", list_item(arguments, i)->span.start);
        if (!code_add_value(reading, code, list_item(arguments, i), add_argument)) {
            return false;
        }
    }
    return true;
}

static bool call_code(Reading *reading, YamlEntry call, Excerpt *excerpt) {
    Reading inner = *reading;
    inner.key = call.key->scalar.text;
    if (strpbrk(inner.key, "([ ")) {
        return reading_fail(reading, call.key->span, "put the whole step in quotes",
                            "YAML reads this step as a mapping, because of the `: ` after this");
    }
    Code code = code_begin(reading->arena, call.key->span.source);
    code_add_excerpt(&code, call.key->scalar);
    code_add(&code, "(", last_offset(call.key));
    if (!add_arguments(&inner, &code, call.value)) {
        return false;
    }
    code_add(&code, ")", last_offset(call.value));
    *excerpt = code_end(&code);
    return true;
}

/* The entry of a mapping that is not its `allow`. */
static const YamlEntry *find_call(Reading *reading, const YamlNode *map) {
    const YamlEntry *call = NULL;
    for (size_t i = 0; i < map->entries.count; i++) {
        const YamlEntry *entry = &map->entries.items[i];
        Suggestion suggestion = {.typed = entry->key->scalar.text};
        suggestion_offer(&suggestion, "allow");
        if (str_equal(suggestion.typed, "allow")) {
            continue;
        }
        if (call) {
            const char *help = suggestion_help(reading->arena, &suggestion);
            reading_fail(reading, entry->key->span,
                         help ? help
                              : "indent an argument under its step; start another step with `- `",
                         "an item has one step and its `allow`, so `%s` is one key too many",
                         suggestion.typed);
            return NULL;
        }
        call = entry;
    }
    if (!call) {
        reading_fail(reading, map->span, "write `- step: ...` with `allow:` under it",
                     "this item has no step");
    }
    return call;
}

/*
 * YAML takes a dash that is out of line, or has no space after it, for part of the text, and Python
 * would then subtract one step from another. Inside brackets, that is what is meant.
 */
static bool check_dashes(Reading *reading, const YamlNode *scalar) {
    const char *text = scalar->span.source->text;
    size_t start = scalar->span.start;
    while (start > 0 && text[start - 1] == ' ') {
        start--;
    }
    bool starts_line = start > 0 && strchr("\r\n", text[start - 1]);
    int depth = 0;
    for (size_t at = scalar->span.start; at < scalar->span.end; at++) {
        if (text[at] == '-' && starts_line && depth == 0) {
            return reading_fail(reading, (Span){scalar->span.source, at, at + 1},
                                "line up the dashes of the list, and put a space after each",
                                "YAML does not take this dash for the start of a step");
        }
        depth += (strchr("([{", text[at]) != NULL) - (strchr(")]}", text[at]) != NULL);
        starts_line = strchr("\r\n", text[at]) || (starts_line && text[at] == ' ');
    }
    return true;
}

static bool read_code(Reading *reading, const YamlNode *node, StepItem *item) {
    item->span = node->span;
    if (node->kind == YAML_SCALAR && !yaml_is_null(node)) {
        item->code = scalar_code(reading->arena, node);
        return node->style != WRITTEN_PLAIN || check_dashes(reading, node);
    }
    if (node->kind != YAML_MAP) {
        return reading_expected(reading, node, "a step in each item, such as `unfold(2, 16, 16)`");
    }
    const YamlEntry *call = find_call(reading, node);
    if (!call) {
        return false;
    }
    if (str_equal(call->key->scalar.text, "step")) {
        return read_code(reading, call->value, item);
    }
    if (node->entries.count > 1 && span_overlaps(node->span, call->key->span)) {
        item->span = (Span){node->span.source, call->key->span.start, last_offset(call->value) + 1};
    }
    return call_code(reading, *call, &item->code);
}

static bool add_waivers(Reading *reading, const YamlNode *node, Span scope) {
    Reading inner = *reading;
    inner.key = "allow";
    Words rules = {0};
    if (!yaml_is_null(node) && !RULES_TYPE.read(&inner, &RULES_TYPE, node, &rules)) {
        return false;
    }
    if (reading->spec->waivers.count + rules.count > MAX_WAIVERS) {
        return reading_fail(reading, node->span, NULL, "a layout has more than %d waivers",
                            MAX_WAIVERS);
    }
    for (size_t i = 0; i < rules.count; i++) {
        VEC_PUSH(reading->arena, reading->spec->waivers, (Waiver){rules.items[i], scope});
    }
    return true;
}

static bool read_item(Reading *reading, const YamlNode *node, Chain *chain) {
    StepItem item = {0};
    if (!read_code(reading, node, &item)) {
        return false;
    }
    item.node = py_parse_step(reading->arena, item.code, reading->error);
    if (!item.node) {
        return false;
    }
    VEC_PUSH(reading->arena, chain->items, item);
    /* The scope is the code and not the item, which may be an alias of code elsewhere. */
    Span scope = excerpt_span(&item.code, 0, item.code.length);
    const YamlEntry *allow = yaml_find(node, "allow");
    return !allow || add_waivers(reading, allow->value, scope);
}

/* One expression on the key's own line is a list of one step. */
static bool is_block(const YamlNode *node) {
    const char *text = node->scalar.text;
    return node->kind == YAML_SCALAR && (node->style == WRITTEN_BLOCK || strpbrk(text, "\n;") ||
                                         str_starts_with(text, "return "));
}

/* Without `|`, YAML joins the lines of a block, and the parser stops where one of them starts. */
static bool explain_joined_lines(Reading *reading, const YamlNode *node) {
    Span at = reading->error->span;
    if (node->kind != YAML_SCALAR || at.source != node->span.source) {
        return false;
    }
    const char *text = at.source->text;
    size_t start = at.start;
    while (start > node->span.start && text[start - 1] == ' ') {
        start--;
    }
    if (start > node->span.start && strchr("\r\n", text[start - 1]) &&
        text[node->span.start] != '|' && text[at.start] != '-') {
        reading->error->help =
            str_format(reading->arena, "YAML joins these lines into one: write `%s: |` above them",
                       reading->key);
    }
    return false;
}

static bool read_chain(Reading *reading, const ValueType *type, const YamlNode *node, void *field) {
    (void)type;
    Chain *chain = field;
    chain->span = node->span;
    chain->is_flow = node->style == WRITTEN_FLOW;
    if (node->kind == YAML_MAP) {
        reading_expected(reading, node, "a list of steps, or a block of Python");
        reading->error->help = "start each step with `- `, or write `|` after the key";
        return false;
    }
    if (is_block(node)) {
        chain->block_code = excerpt_straightened(reading->arena, node->scalar);
        chain->block = py_parse_block(reading->arena, chain->block_code, reading->error);
        return chain->block || explain_joined_lines(reading, node);
    }
    for (size_t i = 0; i < list_length(node); i++) {
        if (!read_item(reading, list_item(node, i), chain)) {
            return explain_joined_lines(reading, node);
        }
    }
    return true;
}

static bool read_waivers(Reading *reading, const ValueType *type, const YamlNode *node,
                         void *field) {
    (void)type;
    (void)field;
    return add_waivers(reading, node, (Span){0});
}

const ValueType CHAIN_TYPE = {
    read_chain,
    .schema = "'type': ['array', 'string'], 'items': {'type': ['string', 'object'], "
              "'minProperties': 1, 'maxProperties': 2, 'properties': {"
              "'step': {'type': ['string', 'object']}, 'allow': {'$ref': '#/definitions/rules'}}}"};
const ValueType WAIVERS_TYPE = {read_waivers,
                                .schema = "'allOf': [{'$ref': '#/definitions/rules'}]"};
