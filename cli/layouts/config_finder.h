/* Looks upward from each spec for the nearest mullion.yaml, and reads each of those once. */
#ifndef MULLION_CLI_LAYOUTS_CONFIG_FINDER_H
#define MULLION_CLI_LAYOUTS_CONFIG_FINDER_H

#include "cli/layouts/config.h"
#include "cli/run.h"

typedef struct ConfigFinder ConfigFinder;

/* `forced` is a file to use instead (`--config`), or NULL. */
ConfigFinder *config_finder_new(Arena *arena, const char *forced);

/*
 * `path` is NULL for a spec that is no file, which gets the working folder's configuration.
 * A broken configuration gives false each time, and sets the error only the first time.
 */
bool config_find(ConfigFinder *finder, const char *path, FileConfig *result, Error *error);

/* As config_find, for a folder: patterns see its path with a slash at the end. */
bool config_find_for_folder(ConfigFinder *finder, const char *path, FileConfig *result,
                            Error *error);

/* Whether the file is a configuration, and so no spec. */
bool config_is_named(const char *path);

/* Whether its name is nearly that of one, as `.mullion.yaml` is. */
bool config_is_misnamed(const char *path);

/* A pattern under `include` that matches nothing is an error if a spec was left out. */
void config_note_left_out(ConfigFinder *finder, const char *path);
void config_check_includes(const ConfigFinder *finder, Run *run);

#endif
