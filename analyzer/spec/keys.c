/* Mappings and choices, and what to say when a key or a value is not in its table. */
#include "analyzer/spec/keys.h"

#include <ctype.h>
#include <string.h>

#include "analyzer/base/suggest.h"
#include "analyzer/base/unicode.h"

bool reading_fail(Reading *reading, Span span, const char *help, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    *reading->error = (Error){span, str_vformat(reading->arena, format, arguments), help};
    va_end(arguments);
    return false;
}

static const char *describe(Arena *arena, const YamlNode *node) {
    if (node->kind != YAML_SCALAR) {
        return node->kind == YAML_LIST ? "a list" : "a mapping";
    }
    if (node->scalar.length == 0) {
        return "nothing";
    }
    bool is_brief = node->scalar.length <= 60 && !strchr(node->scalar.text, '\n');
    return is_brief ? str_format(arena, "`%s`", node->scalar.text) : "this text";
}

bool reading_expected(Reading *reading, const YamlNode *node, const char *wanted) {
    const char *colon = node->style == WRITTEN_PLAIN ? strchr(node->scalar.text, ':') : NULL;
    return reading_fail(reading, node->span, colon ? "YAML needs a space after a colon" : NULL,
                        "`%s` needs %s, not %s", reading->key, wanted,
                        describe(reading->arena, node));
}

size_t list_length(const YamlNode *node) {
    return node->kind == YAML_LIST ? node->items.count : 1;
}

const YamlNode *list_item(const YamlNode *node, size_t i) {
    return node->kind == YAML_LIST ? node->items.items[i] : node;
}

enum {
    CURLY_QUOTE_BYTES = 3
};

Excerpt excerpt_trimmed(Arena *arena, Excerpt whole, size_t start, size_t end) {
    while (start < end && isspace((unsigned char)whole.text[start])) {
        start++;
    }
    while (start < end && isspace((unsigned char)whole.text[end - 1])) {
        end--;
    }
    return end - start == whole.length ? whole : yaml_part(arena, whole, start, end);
}

static bool is_curly_quote(const char *text) {
    char plain = ascii_look_alike(code_point_at(text).value);
    return plain == '"' || plain == '\'';
}

Excerpt scalar_content(Arena *arena, const YamlNode *scalar) {
    Excerpt text = scalar->scalar;
    bool is_wrapped = scalar->style == WRITTEN_PLAIN && text.length > CURLY_QUOTE_BYTES &&
                      is_curly_quote(text.text) &&
                      is_curly_quote(text.text + text.length - CURLY_QUOTE_BYTES);
    size_t margin = is_wrapped ? CURLY_QUOTE_BYTES : 0;
    return excerpt_trimmed(arena, text, margin, text.length - margin);
}

bool read_word(Reading *reading, const YamlNode *node, const char *wanted, Word *word) {
    *word = (Word){"", node->span};
    if (node->kind == YAML_SCALAR) {
        word->text = scalar_content(reading->arena, node).text;
    }
    return word->text[0] || reading_expected(reading, node, wanted);
}

static const Key *find_key(const Key *keys, const char *name) {
    for (const Key *key = keys; key && key->name; key++) {
        if (str_equal(key->name, name)) {
            return key;
        }
    }
    return NULL;
}

const Key *nearest_key(const Key *keys, const char *name) {
    const Key *exact = find_key(keys, name);
    if (exact) {
        return exact;
    }
    Suggestion suggestion = {.typed = name};
    for (const Key *key = keys; key->name; key++) {
        suggestion_offer(&suggestion, key->name);
    }
    return suggestion.best ? find_key(keys, suggestion.best) : NULL;
}

static const char *misplaced_key_help(const Reading *reading, const Key *keys, const char *name) {
    for (const Key *key = keys; key->name; key++) {
        if (find_key(key->type->keys, name)) {
            return str_format(reading->arena, "`%s` belongs under `%s`", name, key->name);
        }
    }
    if (find_key(reading->top_keys, name)) {
        return str_format(reading->arena, "`%s` belongs at the top level, not indented", name);
    }
    return NULL;
}

static const char *unknown_key_help(const Reading *reading, const Key *keys, const char *name) {
    for (const char *at = name; *at; at++) {
        if ((unsigned char)*at >= 0x80) {
            return str_format(reading->arena, "it holds the character U+%04X; keys are ASCII",
                              (unsigned)code_point_at(at).value);
        }
    }
    const char *misplaced = misplaced_key_help(reading, keys, name);
    if (misplaced) {
        return misplaced;
    }
    Text known = {.arena = reading->arena};
    for (const Key *key = keys; key->name; key++) {
        text_add_format(&known, "%s%s", key == keys ? "the keys here are " : ", ", key->name);
    }
    return text_string(&known);
}

static bool check_key(Reading *reading, const Key *keys, const YamlNode *key) {
    const char *name = key->scalar.text;
    /* Keys that start with `x-` are a place for anchors, and `$schema` is for editors. */
    if (find_key(keys, name) || str_starts_with(name, "x-") || str_equal(name, "$schema")) {
        return true;
    }
    const Key *near = nearest_key(keys, name);
    if (near && !misplaced_key_help(reading, keys, name) && !strpbrk(name, "\xE2\xEF")) {
        return reading_fail(reading, key->span, NULL, "unknown key `%s`; did you mean `%s`?", name,
                            near->name);
    }
    return reading_fail(reading, key->span, unknown_key_help(reading, keys, name), "unknown key %s",
                        describe(reading->arena, key));
}

static bool read_key(Reading *reading, const Key *key, const YamlNode *map, char *base) {
    const YamlEntry *entry = yaml_find(map, key->name);
    if (entry && !yaml_is_null(entry->value)) {
        Reading inner = *reading;
        inner.key = key->name;
        return key->type->read(&inner, key->type, entry->value, base + key->offset);
    }
    if (!key->required) {
        return true;
    }
    if (entry) {
        return reading_fail(reading, entry->key->span, NULL, "`%s` has no value", key->name);
    }
    Span span = map->entries.count ? map->entries.items[0].key->span : map->span;
    return reading->key
               ? reading_fail(reading, span, NULL, "`%s` has no `%s`", reading->key, key->name)
               : reading_fail(reading, span, NULL, "the layout has no `%s`", key->name);
}

bool read_mapping(Reading *reading, const ValueType *type, const YamlNode *node, void *field) {
    if (node->kind != YAML_MAP) {
        return reading_expected(
            reading, node, str_format(reading->arena, "keys such as `%s:`", type->keys[0].name));
    }
    for (size_t i = 0; i < node->entries.count; i++) {
        if (!check_key(reading, type->keys, node->entries.items[i].key)) {
            return false;
        }
    }
    for (const Key *key = type->keys; key->name; key++) {
        if (!read_key(reading, key, node, field)) {
            return false;
        }
    }
    return true;
}

static const char *choices_text(Arena *arena, const char *const *choices) {
    Text text = {.arena = arena};
    for (size_t i = 0; choices[i]; i++) {
        text_add_format(&text, "%s%s", str_before_choice(i, !choices[i + 1]), choices[i]);
    }
    return text_string(&text);
}

bool read_choice(Reading *reading, const ValueType *type, const YamlNode *node, void *field) {
    const char *text = node->kind == YAML_SCALAR ? scalar_content(reading->arena, node).text : "";
    Suggestion suggestion = {.typed = text + (str_starts_with(text, "torch.") ? 6 : 0)};
    for (unsigned i = 0; type->choices[i]; i++) {
        suggestion_offer(&suggestion, type->choices[i]);
        /* At a distance of 0, only the case or the kind of dash differs. */
        if (suggestion.best && suggestion.distance == 0) {
            memcpy(field, &i, sizeof i);
            return true;
        }
    }
    reading_expected(reading, node, choices_text(reading->arena, type->choices));
    reading->error->help = suggestion_help(reading->arena, &suggestion);
    return false;
}

const YamlNode *given_value(const YamlNode *map, const char *key) {
    const YamlEntry *entry = yaml_find(map, key);
    return entry && !yaml_is_null(entry->value) ? entry->value : NULL;
}
