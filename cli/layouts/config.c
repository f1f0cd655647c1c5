#include "cli/layouts/config.h"

#include <string.h>

#include "analyzer/spec/keys.h"
#include "cli/layouts/pattern.h"

/* In one configuration. Aliases can repeat a list, so a limit for each would be none. */
enum {
    MAX_PATTERNS = 10000,
    MAX_PATTERN_BYTES = 16 << 20
};

typedef struct {
    Words texts;
    VEC(const Pattern *) compiled;
} Patterns;

typedef struct {
    Patterns files;
    bool rules[RULE_COUNT];
} FileWaiver;

typedef VEC(FileWaiver) FileWaivers;

struct Config {
    Thresholds thresholds;
    RuleLevel levels[RULE_COUNT];
    Patterns include, exclude;
    FileWaivers waivers;
};

static bool read_patterns(Reading *reading, const ValueType *type, const YamlNode *node,
                          void *field) {
    Words *words = &((Patterns *)field)->texts;
    if (!WORDS_TYPE.read(reading, type, node, words)) {
        return false;
    }
    for (size_t i = 0; i < words->count; i++) {
        /* As a pattern, this glob is valid and matches nothing. */
        if (strstr(words->items[i].text, "/*.")) {
            return reading_fail(reading, words->items[i].span, "write `.*` for any text",
                                "`%s` is a glob, but patterns are regular expressions",
                                words->items[i].text);
        }
    }
    return true;
}

static bool find_adjustable_rule(Reading *reading, Word name, RuleId *rule) {
    return rule_find(reading->arena, name, rule, reading->error) &&
           (!rule_raises(*rule) ||
            reading_fail(reading, name.span, NULL,
                         "`%s` means that PyTorch would raise, so it is always an error",
                         name.text));
}

static bool read_rule_set(Reading *reading, const ValueType *type, const YamlNode *node,
                          void *field) {
    Words names = {0};
    if (!RULES_TYPE.read(reading, type, node, &names)) {
        return false;
    }
    for (size_t i = 0; i < names.count; i++) {
        RuleId rule = RULE_COUNT;
        if (!find_adjustable_rule(reading, names.items[i], &rule)) {
            return false;
        }
        ((bool *)field)[rule] = true;
    }
    return true;
}

static bool read_levels(Reading *reading, const ValueType *type, const YamlNode *node,
                        void *field) {
    if (node->kind != YAML_MAP) {
        return reading_expected(reading, node, "rules with levels, such as `gap: error`");
    }
    for (size_t i = 0; i < node->entries.count; i++) {
        YamlEntry entry = node->entries.items[i];
        RuleId rule = RULE_COUNT;
        reading->key = entry.key->scalar.text;
        if (!find_adjustable_rule(reading, (Word){reading->key, entry.key->span}, &rule)) {
            return false;
        }
        RuleLevel *level = (RuleLevel *)field + rule;
        /* A tool that rewrites YAML 1.1 turns `off` into `false`. */
        if (entry.value->kind == YAML_SCALAR && str_equal(entry.value->scalar.text, "false")) {
            *level = LEVEL_OFF;
        } else if (!read_choice(reading, type, entry.value, level)) {
            return false;
        }
    }
    return true;
}

static bool read_waivers(Reading *reading, const ValueType *type, const YamlNode *node,
                         void *field) {
    FileWaivers *waivers = field;
    bool read = true;
    for (size_t i = 0; read && i < list_length(node); i++) {
        FileWaiver waiver = {0};
        read = read_mapping(reading, type, list_item(node, i), &waiver);
        VEC_PUSH(reading->arena, *waivers, waiver);
    }
    return read;
}

static const ValueType PATTERNS_TYPE = {
    read_patterns,
    .schema = "'type': ['string', 'array'], 'items': {'type': 'string', 'minLength': 1}"};
static const ValueType RULE_SET_TYPE = {read_rule_set,
                                        .schema = "'allOf': [{'$ref': '#/definitions/rules'}]"};
static const ValueType LEVELS_TYPE = {
    read_levels,
    "'type': 'object', 'propertyNames': {'$ref': '#/definitions/rule'}, "
    "'additionalProperties': {'anyOf': [{@}, {'const': false}]}",
    .choices = (const char *const[]){"default", "off", "note", "warning", "error", NULL}};

static const Key WAIVER_KEYS[] = {
    {"files", &PATTERNS_TYPE, offsetof(FileWaiver, files), "Patterns for the spec files.", true},
    {"rules", &RULE_SET_TYPE, offsetof(FileWaiver, rules), "The rules waived in them.", true},
    {0},
};

static const ValueType FILE_WAIVERS_TYPE = {read_waivers, "'type': 'array', 'items': {@}",
                                            .keys = WAIVER_KEYS};

static const Key CONFIG_KEYS[] = {
    {"version", &VERSION_TYPE, 0, "The version of this format.", false},
    THRESHOLD_KEYS(offsetof(Config, thresholds)),
    {"rules", &LEVELS_TYPE, offsetof(Config, levels), "The severity of each rule, or off.", false},
    {"include", &PATTERNS_TYPE, offsetof(Config, include),
     "In a folder, only the files that match one of these PCRE2 patterns are read.", false},
    {"exclude", &PATTERNS_TYPE, offsetof(Config, exclude),
     "In a folder, the files that match one of these PCRE2 patterns are passed over.", false},
    {"waive", &FILE_WAIVERS_TYPE, offsetof(Config, waivers), "Rules that are waived in some files.",
     false},
    {0},
};

const ValueType CONFIG_TYPE = {read_mapping, "@", .keys = CONFIG_KEYS};

typedef struct {
    Reading *reading;
    size_t total, done, bytes;
} Compiling;

static bool compile_list(Compiling *compiling, Patterns *patterns) {
    Reading *reading = compiling->reading;
    for (size_t i = 0; i < patterns->texts.count; i++) {
        Word text = patterns->texts.items[i];
        if (++compiling->done > MAX_PATTERNS || compiling->bytes > MAX_PATTERN_BYTES) {
            return reading_fail(reading, text.span, NULL,
                                "a configuration may have %d patterns, which compile to %s",
                                MAX_PATTERNS, str_from_bytes(reading->arena, MAX_PATTERN_BYTES));
        }
        const Pattern *pattern =
            pattern_compile(reading->arena, text, compiling->total, reading->error);
        if (!pattern) {
            return false;
        }
        compiling->bytes += pattern_bytes(pattern);
        VEC_PUSH(reading->arena, patterns->compiled, pattern);
    }
    return true;
}

static bool compile_patterns(Reading *reading, Config *config) {
    Compiling compiling = {.reading = reading,
                           .total = config->include.texts.count + config->exclude.texts.count};
    for (size_t i = 0; i < config->waivers.count; i++) {
        compiling.total += config->waivers.items[i].files.texts.count;
    }
    bool compiled =
        compile_list(&compiling, &config->include) && compile_list(&compiling, &config->exclude);
    for (size_t i = 0; compiled && i < config->waivers.count; i++) {
        compiled = compile_list(&compiling, &config->waivers.items[i].files);
    }
    return compiled;
}

static bool read_root(Reading *reading, const YamlNode *root, Config *config) {
    if (yaml_find(root, "steps")) {
        return reading_fail(
            reading, yaml_find(root, "steps")->key->span, "give the spec another file name",
            "this is a layout, but " CONFIG_FILE_NAME " is for a project's settings");
    }
    return read_mapping(reading, &CONFIG_TYPE, root, config) && compile_patterns(reading, config);
}

const Config *config_read(Arena *arena, const Source *source, Error *error) {
    Config *config = ARENA_NEW(arena, Config);
    config->thresholds = DEFAULT_THRESHOLDS;
    Reading reading = {.arena = arena, .error = error, .key = CONFIG_FILE_NAME};
    YamlStream *stream = yaml_stream_open(arena, source);
    YamlDocument document;
    if (!yaml_stream_next(stream, arena, &document, error)) {
        return config;
    }
    if (!document.root || !read_root(&reading, document.root, config)) {
        return NULL;
    }
    if (yaml_stream_next(stream, arena, &document, error)) {
        document.span.end = document.span.start;
        reading_fail(&reading, document.span, NULL, "a configuration is one YAML document");
        return NULL;
    }
    return config;
}

/* False on an error; a pattern that runs away must not pass for one that does not match. */
static bool matches_any(Patterns patterns, Arena *arena, const char *path, bool *found,
                        Error *error) {
    *found = false;
    for (size_t i = 0; i < patterns.compiled.count && !*found; i++) {
        if (!pattern_search(patterns.compiled.items[i], arena, path, found, error)) {
            return false;
        }
    }
    return true;
}

bool config_for_path(const Config *config, Arena *arena, const char *path, FileConfig *result,
                     Error *error) {
    *result = (FileConfig){.thresholds = config ? config->thresholds : DEFAULT_THRESHOLDS};
    if (!config) {
        return true;
    }
    memcpy(result->levels, config->levels, sizeof result->levels);
    if (!path) {
        return true;
    }
    bool included = false;
    if (!matches_any(config->include, arena, path, &included, error) ||
        !matches_any(config->exclude, arena, path, &result->excluded, error)) {
        return false;
    }
    result->not_included = config->include.texts.count > 0 && !included;
    for (size_t i = 0; i < config->waivers.count; i++) {
        const FileWaiver *waiver = &config->waivers.items[i];
        bool applies = false;
        if (!matches_any(waiver->files, arena, path, &applies, error)) {
            return false;
        }
        for (RuleId rule = 0; applies && rule < RULE_COUNT; rule++) {
            result->waived[rule] = result->waived[rule] || waiver->rules[rule];
        }
    }
    return true;
}

static void sort_finding(const FileConfig *config, Finding finding, bool waived, Analysis *into) {
    RuleLevel level = config->levels[finding.rule];
    if (level == LEVEL_OFF) {
        return;
    }
    if (level != LEVEL_DEFAULT) {
        finding.severity = (Severity)(SEVERITY_NOTE + (level - LEVEL_NOTE));
    }
    Findings *list = waived || config->waived[finding.rule] ? &into->waived : &into->findings;
    VEC_PUSH(into->arena, *list, finding);
}

const Analysis *config_apply(const FileConfig *config, const Analysis *analysis) {
    Analysis *graded = arena_copy(analysis->arena, analysis, sizeof *analysis);
    graded->findings = graded->waived = (Findings){0};
    for (size_t i = 0; i < analysis->waived.count; i++) {
        sort_finding(config, analysis->waived.items[i], true, graded);
    }
    for (size_t i = 0; i < analysis->findings.count; i++) {
        sort_finding(config, analysis->findings.items[i], false, graded);
    }
    return graded;
}
