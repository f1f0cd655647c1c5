#include "analyzer/spec/recognize.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "analyzer/spec/keys.h"

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

typedef enum {
    MENTION_NONE,
    MENTION_NESTED,
    MENTION_OUTERMOST /* at the start of a line */
} Mention;

static Mention mention_of_key(Span document, const char *key) {
    const char *text = document.source->text;
    size_t length = strlen(key);
    Mention mention = MENTION_NONE;
    for (size_t at = document.start; at + length < document.end; at++) {
        if ((text[at] | 0x20) != key[0] || strncasecmp(text + at, key, length) != 0) {
            continue;
        }
        const char *after = text + at + length;
        char before = (char)(at == document.start ? '\n' : text[at - 1]);
        if (!isalnum((unsigned char)before) && before != '_' &&
            after[strspn(after, "\"' ")] == ':') {
            if (before == '\n' || before == '\r') {
                return MENTION_OUTERMOST;
            }
            mention = MENTION_NESTED;
        }
    }
    return mention;
}

bool spec_mentions_key(Span text, const char *key) {
    return mention_of_key(text, key) != MENTION_NONE;
}

/* The value of the key that is `name`, or a misspelling of it. */
static const YamlNode *value_near(const YamlNode *map, const char *name) {
    for (size_t i = 0; i < map->entries.count; i++) {
        const Key *key = nearest_key(LAYOUT_TYPE.keys, map->entries.items[i].key->scalar.text);
        if (key && str_equal(key->name, name)) {
            return map->entries.items[i].value;
        }
    }
    return NULL;
}

static bool has_only_layout_keys(const YamlNode *map) {
    for (size_t i = 0; i < map->entries.count; i++) {
        const char *key = map->entries.items[i].key->scalar.text;
        bool is_allowed = str_starts_with(key, "x-") || str_equal(key, "$schema");
        if (!is_allowed && !nearest_key(LAYOUT_TYPE.keys, key)) {
            return false;
        }
    }
    return true;
}

static const char *first_step(const YamlNode *steps) {
    const YamlNode *first = steps && list_length(steps) ? list_item(steps, 0) : NULL;
    return first && first->kind == YAML_SCALAR ? first->scalar.text : "";
}

/* The settings of a training run count their steps: `steps: 1000`, or `steps: [30000, 60000]`. */
static bool counts_steps(const YamlNode *steps) {
    const char *first = first_step(steps);
    return *first && first[strspn(first, "0123456789_.e+-")] == '\0';
}

/* As `unfold(0, 4, 4)`, `x[1:]` and `x = cut(x)` do. A pipeline's steps are words or commands. */
static bool starts_with_python(const YamlNode *steps) {
    const char *first = first_step(steps);
    size_t name = strspn(first, WORD_CHARACTERS ".");
    return str_starts_with(first, "x = ") || str_starts_with(first, "x[") ||
           (name > 0 && first[name] == '(');
}

static bool has_telling_key(const YamlNode *map) {
    const YamlEntry *expect = yaml_find(map, "expect");
    const YamlEntry *python = yaml_find(map, "python");
    return (expect &&
            (yaml_find(expect->value, "round_trip") || yaml_find(expect->value, "same_as") ||
             yaml_find(expect->value, "copies") || yaml_find(expect->value, "contiguous"))) ||
           (python && str_ends_with(first_step(python->value), ".py")) ||
           yaml_find(map, "max_expansion") || yaml_find(map, "window_rank");
}

static const YamlNode *find_layout(const YamlNode *node) {
    const YamlEntry *input = yaml_find(node, "input");
    const YamlEntry *steps = yaml_find(node, "steps");
    if (input && steps && yaml_find(input->value, "shape") && !counts_steps(steps->value) &&
        (has_only_layout_keys(node) || starts_with_python(steps->value))) {
        return node;
    }
    const YamlNode *found = NULL;
    for (size_t i = 0; !found && i < node->entries.count; i++) {
        found = find_layout(node->entries.items[i].value);
    }
    for (size_t i = 0; !found && i < node->items.count; i++) {
        found = find_layout(node->items.items[i]);
    }
    return found;
}

const YamlNode *nested_layout(const YamlNode *root) {
    return yaml_find(root, "steps") || yaml_find(root, "input") ? NULL : find_layout(root);
}

/*
 * One of `input`, `shape` and `steps` makes no layout: pipelines have `steps`, and the settings of
 * a model have `input`. It takes a second sign, and beside keys that no layout has, a strong one.
 */
static bool map_looks_like_layout(const YamlNode *root, bool has_shape) {
    const YamlNode *steps = value_near(root, "steps");
    bool has_steps = steps && !counts_steps(steps);
    bool has_input = value_near(root, "input") != NULL;
    bool is_exact = has_steps && yaml_find(root, "steps");
    if ((has_shape && is_exact) || (starts_with_python(steps) && (has_input || has_shape)) ||
        nested_layout(root)) {
        return true;
    }
    bool has_sign = has_input || starts_with_python(steps) || has_telling_key(root);
    return (has_shape || (has_steps && has_sign)) && has_only_layout_keys(root);
}

bool looks_like_layout(const YamlDocument *document) {
    Mention shape = mention_of_key(document->span, "shape");
    if (document->root && document->root->kind == YAML_MAP) {
        return map_looks_like_layout(document->root, shape != MENTION_NONE);
    }
    Mention input = mention_of_key(document->span, "input");
    Mention steps = mention_of_key(document->span, "steps");
    int outermost = (input == MENTION_OUTERMOST) + (steps == MENTION_OUTERMOST);
    return outermost == 2 || (shape && (outermost == 1 || (input && steps)));
}

bool may_hold_layouts(const Source *source) {
    Span all = {source, 0, source->length};
    return spec_mentions_key(all, "steps") &&
           (spec_mentions_key(all, "input") || spec_mentions_key(all, "shape"));
}
