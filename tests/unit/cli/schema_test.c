/* Holds the JSON Schemas against specs/ and the readers, with a validator for the keywords used. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/spec/yaml.h"
#include "cli/commands/schema.h"
#include "cli/layouts/config_finder.h"
#include "cli/layouts/pattern.h"
#include "cli/system/files.h"
#include "tests/support/layout.h"
#include "tests/support/reading.h"

#include "cli/commands/starter.yaml.inc"

typedef struct {
    Arena *arena;
    const YamlNode *root;
} Validator;

static const YamlNode *tree_of(Arena *arena, const char *text) {
    YamlStream *stream = yaml_stream_open(arena, source_new(arena, "text", text, strlen(text)));
    YamlDocument document;
    assert_true(yaml_stream_next(stream, arena, &document, &(Error){0}) && document.root);
    return document.root;
}

static const char *type_of(const YamlNode *node) {
    const char *text = node->scalar.text;
    if (node->style != WRITTEN_PLAIN) {
        return node->kind == YAML_MAP ? "object" : node->kind == YAML_LIST ? "array" : "string";
    }
    if (yaml_is_null(node) || str_equal(text, "true") || str_equal(text, "false")) {
        return yaml_is_null(node) ? "null" : "boolean";
    }
    return !text[strspn(text, "-0123456789")]    ? "integer"
           : !text[strspn(text, "-0123456789.")] ? "number"
                                                 : "string";
}

static bool is_among(const YamlNode *choices, const char *text) {
    bool found = choices->kind == YAML_SCALAR && str_equal(choices->scalar.text, text);
    for (size_t i = 0; i < choices->items.count; i++) {
        found = found || is_among(choices->items.items[i], text);
    }
    return found;
}

static bool matches(Arena *arena, const YamlNode *pattern, const char *text) {
    Error error = {0};
    bool found = false;
    const Pattern *compiled =
        pattern_compile(arena, (Word){.text = pattern->scalar.text}, 1, &error);
    assert_true(compiled && pattern_search(compiled, arena, text, &found, &error));
    return found;
}

static bool is_valid(const Validator *validator, const YamlNode *schema, const YamlNode *node);

static bool has_valid_members(const Validator *validator, const YamlNode *schema,
                              const YamlNode *node) {
    const YamlEntry *properties = yaml_find(schema, "properties");
    const YamlEntry *patterns = yaml_find(schema, "patternProperties");
    const YamlEntry *names = yaml_find(schema, "propertyNames");
    const YamlEntry *items = yaml_find(schema, "items");
    bool valid = true;
    for (size_t i = 0; i < node->entries.count; i++) {
        YamlEntry member = node->entries.items[i];
        const YamlEntry *rule =
            properties ? yaml_find(properties->value, member.key->scalar.text) : NULL;
        if (!rule && !(patterns && matches(validator->arena, patterns->value->entries.items[0].key,
                                           member.key->scalar.text))) {
            rule = yaml_find(schema, "additionalProperties");
        }
        valid = valid && (!rule || is_valid(validator, rule->value, member.value)) &&
                (!names || is_valid(validator, names->value, member.key));
    }
    for (size_t i = 0; items && i < node->items.count; i++) {
        valid = valid && is_valid(validator, items->value, node->items.items[i]);
    }
    return valid;
}

static bool holds(const Validator *validator, const char *keyword, const YamlNode *value,
                  const YamlNode *node) {
    const char *type = type_of(node);
    bool is_number = str_equal(type, "integer") || str_equal(type, "number");
    size_t count = 0;
    if (str_equal(keyword, "$ref")) {
        const YamlNode *definitions = yaml_find(validator->root, "definitions")->value;
        return is_valid(validator,
                        yaml_find(definitions, strrchr(value->scalar.text, '/') + 1)->value, node);
    }
    if (str_ends_with(keyword, "Of")) {
        for (size_t i = 0; i < value->items.count; i++) {
            count += is_valid(validator, value->items.items[i], node);
        }
        return str_equal(keyword, "anyOf")
                   ? count > 0
                   : count == (str_equal(keyword, "oneOf") ? 1 : value->items.count);
    }
    if (str_equal(keyword, "required") && node->kind == YAML_MAP) {
        for (size_t i = 0; i < value->items.count; i++) {
            count += yaml_find(node, value->items.items[i]->scalar.text) != NULL;
        }
        return count == value->items.count;
    }
    if (str_equal(keyword, "type")) {
        return is_among(value, type) || (is_number && is_among(value, "number"));
    }
    if (str_equal(keyword, "enum") || str_equal(keyword, "const")) {
        return node->kind == YAML_SCALAR && is_among(value, node->scalar.text);
    }
    if (str_ends_with(keyword, "inimum") && is_number) {
        double above = strtod(node->scalar.text, NULL) - strtod(value->scalar.text, NULL);
        return str_equal(keyword, "minimum") ? above >= 0 : above > 0;
    }
    return !str_equal(keyword, "pattern") || !str_equal(type, "string") ||
           matches(validator->arena, value, node->scalar.text);
}

static bool is_valid(const Validator *validator, const YamlNode *schema, const YamlNode *node) {
    bool valid = !is_among(schema, "false") && has_valid_members(validator, schema, node);
    for (size_t i = 0; valid && i < schema->entries.count; i++) {
        YamlEntry entry = schema->entries.items[i];
        valid = holds(validator, entry.key->scalar.text, entry.value, node);
    }
    return valid;
}

static void every_shipped_spec_is_valid(void **state) {
    Validator validator = {*state, tree_of(*state, schema_of_spec(*state))};
    glob_t paths;
    assert_int_equal(glob("specs/*.yaml", 0, NULL, &paths), 0);
    assert_int_equal(glob("specs/*/*.yaml", GLOB_APPEND, NULL, &paths), 0);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        Error error = {0};
        YamlStream *stream =
            yaml_stream_open(*state, file_read_source(*state, paths.gl_pathv[i], &error));
        for (YamlDocument document; yaml_stream_next(stream, *state, &document, &error);) {
            if (!config_is_named(paths.gl_pathv[i]) &&
                !is_valid(&validator, validator.root, document.root)) {
                fail_msg("%s is not valid", paths.gl_pathv[i]);
            }
        }
    }
    globfree(&paths);
}

static void agrees_with_the_spec_reader(void **state) {
    static const char *const LINES[] = {
        "version: 1",
        "version: 2",
        "name: a_1",
        "name: a-1",
        "budget: 1.5 gib",
        "budget: 8G",
        "budget: -1",
        "large: 1024",
        "max_expansion: 2.5",
        "max_expansion: 0",
        "nmae: a",
        "x-base: {a: 1}",
        "description: [a]",
        "allow: [gap]",
        "allow: {a: b}",
        "params: {a: 1, b: [1], c: {min: 1, max: a}, d: {values: [1], default: 1}, e: null}",
        "params: {a: {min: 1}}",
        "params: {a: {min: 1, max: 2, values: [1]}}",
        "params: {a-b: 1}",
        "assume: [1 > 0]",
        "python: [a.py]",
        "opaque: {a: 1}",
        "expect: {shape: [1], copies: 0, same_as: [t], contiguous: true}",
        "expect: {round_trip: maybe}",
        "expect: {shap: [1]}",
        "window_rank: 1",
        "stitch: true",
        "stitch: {blend: hann, scale: 2}",
        "stitch: {blend: box}",
        "stitch: {margin: -1}"};
    Validator validator = {*state, tree_of(*state, schema_of_spec(*state))};
    for (size_t i = 0; i < COUNT_OF(LINES); i++) {
        const char *text = str_format(*state, "input: {shape: [1]}\nsteps: []\n%s", LINES[i]);
        Spec spec;
        bool read = read_first(*state, text, &spec, &(Error){0}) == SPEC_READ;
        if (read != is_valid(&validator, validator.root, tree_of(*state, text))) {
            fail_msg("only the %s takes `%s`", read ? "reader" : "schema", LINES[i]);
        }
    }
}

static void agrees_with_the_config_reader(void **state) {
    static const char *const FILES[] = {"budget: 6 GiB",
                                        "rules: {gap: off}",
                                        "rules: {gap: loud}",
                                        "rules: {gapp: off}",
                                        "rules: {view-fails: off}",
                                        "include: [a, b]",
                                        "waive: [{files: a, rules: [gap]}]",
                                        "waive: [{files: a}]",
                                        "exclud: a"};
    Validator validator = {*state, tree_of(*state, schema_of_config(*state))};
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        const Source *source = source_new(*state, CONFIG_FILE_NAME, FILES[i], strlen(FILES[i]));
        bool read = config_read(*state, source, &(Error){0}) != NULL;
        if (read != is_valid(&validator, validator.root, tree_of(*state, FILES[i]))) {
            fail_msg("only the %s takes `%s`", read ? "reader" : "schema", FILES[i]);
        }
    }
}

static void assert_documented(Arena *arena, const YamlNode *schema, const char *page) {
    const YamlEntry *properties = yaml_find(schema, "properties");
    for (size_t i = 0; properties && i < properties->value->entries.count; i++) {
        assert_contains(
            page, str_format(arena, "`%s`", properties->value->entries.items[i].key->scalar.text));
    }
    for (size_t i = 0; i < schema->entries.count; i++) {
        assert_documented(arena, schema->entries.items[i].value, page);
    }
    for (size_t i = 0; i < schema->items.count; i++) {
        assert_documented(arena, schema->items.items[i], page);
    }
}

static void every_key_is_documented(void **state) {
    Error error = {0};
    const char *specs = file_read_source(*state, "docs/reference/specs.md", &error)->text;
    const char *stitching = file_read_source(*state, "docs/reference/stitching.md", &error)->text;
    assert_documented(*state, tree_of(*state, schema_of_spec(*state)),
                      str_format(*state, "%s%s", specs, stitching));
    assert_documented(*state, tree_of(*state, schema_of_config(*state)),
                      file_read_source(*state, "docs/reference/configuration.md", &error)->text);
}

static void the_starter_is_valid_and_clean(void **state) {
    Validator validator = {*state, tree_of(*state, schema_of_spec(*state))};
    assert_true(is_valid(&validator, validator.root, tree_of(*state, STARTER)));
    assert_string_equal(findings_text(layout_from(*state, STARTER)), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_shipped_spec_is_valid),    ARENA_TEST(agrees_with_the_spec_reader),
        ARENA_TEST(agrees_with_the_config_reader),  ARENA_TEST(every_key_is_documented),
        ARENA_TEST(the_starter_is_valid_and_clean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
