#include "cli/layouts/config.h"

#include <string.h>

#include "analyzer/spec/keys.h"
#include "cli/layouts/pattern_set.h"
#include "cli/system/files.h"

typedef struct {
    Words files;
    bool rules[RULE_COUNT];
} FileWaiver;

typedef VEC(FileWaiver) FileWaivers;

struct Config {
    Thresholds thresholds;
    RuleLevel levels[RULE_COUNT];
    Words include, exclude;
    FileWaivers waivers;
    const PatternSet *patterns;        /* `include`, then `exclude`, then those of the waivers */
    VEC(const FileWaiver *) waiver_of; /* for each of the last */
    bool *has_included;                /* for each of the first: whether a path has matched it */
};

static bool read_patterns(Reading *reading, const ValueType *type, const YamlNode *node,
                          void *field) {
    return WORDS_TYPE.read(reading, type, node, field);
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
    {"files", &PATTERNS_TYPE, offsetof(FileWaiver, files), "Patterns for specs and Python files.",
     true},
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
     "In a folder, the files that match one of these PCRE2 patterns are skipped.", false},
    {"waive", &FILE_WAIVERS_TYPE, offsetof(Config, waivers), "Rules that are waived in some files.",
     false},
    {0},
};

const ValueType CONFIG_TYPE = {read_mapping, "@", .keys = CONFIG_KEYS};

static void add_words(Arena *arena, Words *all, Words more) {
    for (size_t i = 0; i < more.count; i++) {
        VEC_PUSH(arena, *all, more.items[i]);
    }
}

static bool compile_patterns(Reading *reading, Config *config) {
    Words all = {0};
    add_words(reading->arena, &all, config->include);
    add_words(reading->arena, &all, config->exclude);
    for (size_t i = 0; i < config->waivers.count; i++) {
        const FileWaiver *waiver = &config->waivers.items[i];
        add_words(reading->arena, &all, waiver->files);
        for (size_t k = 0; k < waiver->files.count; k++) {
            VEC_PUSH(reading->arena, config->waiver_of, waiver);
        }
    }
    config->has_included = ARENA_ARRAY(reading->arena, bool, config->include.count);
    config->patterns = pattern_set_compile(reading->arena, all, reading->error);
    return config->patterns != NULL;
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

/* Adds what the patterns say of the file, which they see from the configuration's folder. */
static bool apply_patterns(FileConfig *file, Arena *scratch, const char *path, Error *error) {
    const Config *config = file->config;
    const char *slash = str_ends_with(path, "/") ? "/" : "";
    path = str_copy(scratch, path, strlen(path) - strlen(slash));
    const char *folder = path_resolve_folder(scratch, path_beside(scratch, path, "."));
    folder += str_starts_with(folder, file->folder) ? strlen(file->folder) : 0;
    PatternNumbers found = {0};
    if (!pattern_set_search(config->patterns, scratch,
                            str_format(scratch, "%s%s%s", folder, path_name(path), slash), &found,
                            error)) {
        return false;
    }
    size_t first_waiver = config->include.count + config->exclude.count;
    file->not_included = config->include.count > 0;
    for (size_t i = 0; i < found.count; i++) {
        size_t number = found.items[i];
        if (number < config->include.count) {
            file->not_included = false;
            config->has_included[number] = true;
        } else if (number < first_waiver) {
            file->excluded = true;
        }
        for (RuleId rule = 0; number >= first_waiver && rule < RULE_COUNT; rule++) {
            file->waived[rule] |= config->waiver_of.items[number - first_waiver]->rules[rule];
        }
    }
    return true;
}

bool config_for_path(const Config *config, const char *folder, Arena *scratch, const char *path,
                     FileConfig *result, Error *error) {
    *result = (FileConfig){config, folder, .thresholds = DEFAULT_THRESHOLDS};
    if (!config) {
        return true;
    }
    result->thresholds = config->thresholds;
    memcpy(result->levels, config->levels, sizeof result->levels);
    return !path || !config->patterns || apply_patterns(result, scratch, path, error);
}

const Word *config_unused_include(const Config *config) {
    for (size_t i = 0; i < config->include.count; i++) {
        if (!config->has_included[i]) {
            return &config->include.items[i];
        }
    }
    return NULL;
}

/* A finding is waived for its spec's path, and for that of the Python file that it shows. */
static bool sort_findings(const FileConfig *config, Findings findings, bool waived, Analysis *into,
                          Error *error) {
    for (size_t i = 0; i < findings.count; i++) {
        Finding finding = findings.items[i];
        RuleLevel level = config->levels[finding.rule];
        if (level == LEVEL_OFF) {
            continue;
        }
        if (level != LEVEL_DEFAULT) {
            finding.severity = (Severity)(SEVERITY_NOTE + (level - LEVEL_NOTE));
            finding.holds_when_large = finding.holds;
        }
        FileConfig shown = *config;
        const Source *source = finding.site.span.source;
        if (config->config && config->config->waivers.count > 0 && source &&
            source != into->spec->source &&
            !apply_patterns(&shown, into->arena, source->path, error)) {
            return false;
        }
        Findings *list = waived || shown.waived[finding.rule] ? &into->waived : &into->findings;
        VEC_PUSH(into->arena, *list, finding);
    }
    return true;
}

const Analysis *config_apply(const FileConfig *config, const Analysis *analysis, Error *error) {
    Analysis *graded = arena_copy(analysis->arena, analysis, sizeof *analysis);
    graded->findings = graded->waived = (Findings){0};
    bool sorted = sort_findings(config, analysis->waived, true, graded, error) &&
                  sort_findings(config, analysis->findings, false, graded, error);
    return sorted ? graded : NULL;
}
