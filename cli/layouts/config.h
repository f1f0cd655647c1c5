/* mullion.yaml: what a project sets for all the specs at and below its folder. */
#ifndef MULLION_CLI_LAYOUTS_CONFIG_H
#define MULLION_CLI_LAYOUTS_CONFIG_H

#include "analyzer/verdicts/analysis.h"

#define CONFIG_FILE_NAME "mullion.yaml"

typedef enum {
    LEVEL_DEFAULT,
    LEVEL_OFF,
    LEVEL_NOTE,
    LEVEL_WARNING,
    LEVEL_ERROR
} RuleLevel;

typedef struct Config Config;

/* What the configuration says about one file. */
typedef struct {
    const Config *config; /* or NULL */
    const char *folder;   /* of the configuration, as path_resolve_folder gives it */
    bool excluded, not_included;
    Thresholds thresholds; /* for spec_reader_open */
    RuleLevel levels[RULE_COUNT];
    bool waived[RULE_COUNT];
} FileConfig;

/* The table of its keys. */
extern const struct ValueType CONFIG_TYPE;

/* Gives NULL and sets the error if the file cannot be used. */
const Config *config_read(Arena *arena, const Source *source, Error *error);

/* `path` may be NULL, and a folder's ends in a slash. A NULL config gives the defaults. */
bool config_for_path(const Config *config, const char *folder, Arena *scratch, const char *path,
                     FileConfig *result, Error *error);

/* A pattern under `include` that no path has matched so far, or NULL. */
const Word *config_unused_include(const Config *config);

/* The analysis with its findings regraded, waived or dropped as the configuration says. Gives NULL
 * and sets the error if a pattern fails. */
const Analysis *config_apply(const FileConfig *config, const Analysis *analysis, Error *error);

#endif
