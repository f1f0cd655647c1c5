/* File paths as text. Nothing here looks at a file. */
#ifndef MULLION_BASE_PATHS_H
#define MULLION_BASE_PATHS_H

#include "analyzer/base/text.h"

const char *path_join(Arena *arena, const char *folder, const char *name);

/* `name` in the folder that `path` is in, unless `name` is absolute. */
const char *path_beside(Arena *arena, const char *path, const char *name);

/* What follows the last slash. */
const char *path_name(const char *path);

/* Without `.`, `folder/..` and doubled slashes. Past a link, that may be another file. */
const char *path_tidy(Arena *arena, const char *path);

#endif
