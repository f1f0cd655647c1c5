#include "cli/layouts/config.h"

#include <string.h>
#include <sys/stat.h>

#include "analyzer/spec/keys.h"
#include "cli/layouts/pattern.h"
#include "cli/system/files.h"

enum {
    MAX_PATTERNS = 1000 /* in one list */
};

typedef VEC(const Pattern *) Patterns;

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

static bool check_length(Reading *reading, const YamlNode *list) {
    return list_length(list) <= MAX_PATTERNS ||
           reading_fail(reading, list->span, NULL, "`%s` has more than %d items", reading->key,
                        MAX_PATTERNS);
}

static bool read_patterns(Reading *reading, const ValueType *type, const YamlNode *node,
                          void *field) {
    Patterns *patterns = field;
    Words words = {0};
    if (!check_length(reading, node) || !WORDS_TYPE.read(reading, type, node, &words)) {
        return false;
    }
    for (size_t i = 0; i < words.count; i++) {
        /* As a pattern, this glob is valid and matches nothing. */
        if (strstr(words.items[i].text, "/*.")) {
            return reading_fail(reading, words.items[i].span, "write `.*` for any text",
                                "`%s` is a glob, but patterns are regular expressions",
                                words.items[i].text);
        }
        const Pattern *pattern = pattern_compile(reading->arena, words.items[i], reading->error);
        if (!pattern) {
            return false;
        }
        VEC_PUSH(reading->arena, *patterns, pattern);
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
    bool read = check_length(reading, node);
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

static bool read_root(Reading *reading, const YamlNode *root, Config *config) {
    if (yaml_find(root, "steps")) {
        return reading_fail(
            reading, yaml_find(root, "steps")->key->span, "give the spec another file name",
            "this is a layout, but " CONFIG_FILE_NAME " is for a project's settings");
    }
    return read_mapping(reading, &CONFIG_TYPE, root, config);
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
    for (size_t i = 0; i < patterns.count && !*found; i++) {
        if (!pattern_search(patterns.items[i], arena, path, found, error)) {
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
    result->excluded = result->excluded || (config->include.count > 0 && !included);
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

typedef struct {
    const char *folder; /* absolute, and ended by a slash */
    const Config *config;
    bool broken;
} Found;

struct ConfigFinder {
    Arena *arena;
    const char *forced;
    VEC(Found) found;
};

ConfigFinder *config_finder_new(Arena *arena, const char *forced) {
    return arena_copy(arena, &(ConfigFinder){.arena = arena, .forced = forced},
                      sizeof(ConfigFinder));
}

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool config_is_named(const char *path) {
    return str_equal(file_name(path), CONFIG_FILE_NAME) ||
           str_equal(file_name(path), "mullion.yml");
}

static const char *with_slash(Arena *arena, const char *folder) {
    return !folder ? "" : str_ends_with(folder, "/") ? folder : str_format(arena, "%s/", folder);
}

/* Empty if the folder does not exist. */
static const char *folder_of(Arena *arena, const char *path) {
    return with_slash(arena, path_resolve(arena, path_beside(arena, path, ".")));
}

static const char *without_prefix(const char *path, const char *folder) {
    return path + (str_starts_with(path, folder) ? strlen(folder) : 0);
}

static const char *config_in(Arena *arena, const char *folder) {
    static const char *const NAMES[] = {CONFIG_FILE_NAME, "mullion.yml"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        const char *path = str_format(arena, "%s%s", folder, NAMES[i]);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
            return without_prefix(path, folder_of(arena, "."));
        }
    }
    return NULL;
}

static Found load(ConfigFinder *finder, const char *folder, const char *path, Error *error) {
    for (size_t i = finder->found.count; i-- > 0;) {
        if (str_equal(finder->found.items[i].folder, folder)) {
            return finder->found.items[i];
        }
    }
    Arena *arena = finder->arena;
    const Source *source = file_read_source(arena, path, error);
    const Config *config = source ? config_read(arena, source, error) : NULL;
    Found found = {str_format(arena, "%s", folder), config, !config};
    VEC_PUSH(arena, finder->found, found);
    return found;
}

static Found find_upward(ConfigFinder *finder, Arena *scratch, const char *start, Error *error) {
    if (finder->forced) {
        return load(finder, folder_of(scratch, finder->forced), finder->forced, error);
    }
    for (size_t length = strlen(start); length > 0; length--) {
        if (start[length - 1] == '/') {
            const char *folder = str_copy(scratch, start, length);
            const char *path = config_in(scratch, folder);
            if (path) {
                return load(finder, folder, path, error);
            }
        }
    }
    return (Found){.folder = ""};
}

bool config_find(ConfigFinder *finder, const char *spec_path, FileConfig *result, Error *error) {
    Arena *scratch = arena_child(finder->arena);
    const char *folder = folder_of(scratch, spec_path ? spec_path : ".");
    Found found = find_upward(finder, scratch, folder, error);
    const char *path = spec_path ? str_format(scratch, "%s%s", without_prefix(folder, found.folder),
                                              file_name(spec_path))
                                 : NULL;
    bool usable =
        !found.broken && config_for_path(found.config, finder->arena, path, result, error);
    arena_free(scratch);
    return usable;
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
