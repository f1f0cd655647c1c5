/* mullion.yaml: what a project sets for all the specs at and below its folder. */
#ifndef MULLION_CLI_LAYOUTS_CONFIG_H
#define MULLION_CLI_LAYOUTS_CONFIG_H

#include "analyzer/rules/analysis.h"

#define CONFIG_FILE_NAME "mullion.yaml"

typedef enum {
    LEVEL_DEFAULT,
    LEVEL_OFF,
    LEVEL_NOTE,
    LEVEL_WARNING,
    LEVEL_ERROR
} RuleLevel;

/* What the configuration says about one spec file. */
typedef struct {
    bool excluded, not_included;
    Thresholds thresholds; /* for spec_reader_open */
    RuleLevel levels[RULE_COUNT];
    bool waived[RULE_COUNT];
} FileConfig;

typedef struct Config Config;

/* The table of its keys. */
extern const struct ValueType CONFIG_TYPE;

/* Gives NULL and sets the error if the file cannot be used. */
const Config *config_read(Arena *arena, const Source *source, Error *error);

/* `path` is from the configuration's folder, or NULL. A NULL config gives the defaults. */
bool config_for_path(const Config *config, Arena *arena, const char *path, FileConfig *result,
                     Error *error);

/* The analysis with its findings regraded, waived or dropped as the configuration says. */
const Analysis *config_apply(const FileConfig *config, const Analysis *analysis);

#endif
