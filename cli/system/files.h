/* Reads files without hanging or running out of memory, whatever a path turns out to be. */
#ifndef MULLION_CLI_SYSTEM_FILES_H
#define MULLION_CLI_SYSTEM_FILES_H

#include "analyzer/base/paths.h"
#include "analyzer/spec/limits.h"
#include "analyzer/spec/spec.h"

#define STDIN_PATH "<stdin>"

typedef struct {
    const char *data; /* followed by NUL */
    size_t length;
} Bytes;

bool has_yaml_extension(const char *path);
bool has_json_extension(const char *path);
bool has_spec_extension(const char *path);

/* Whether JSON has a spec's keys, and is not one of Mullion's own reports, which has them too. */
bool looks_like_json_spec(const Source *source);

/* Whether a path that is named like a spec is a link to a file that is not. A pull request could
 * add such a link to get the file quoted in a log, so it is never read. */
bool is_disguised(Arena *arena, const char *path);

/* Each gives false or NULL and sets the error on failure. A NULL path is standard input. */
bool file_read(Arena *arena, const char *path, Bytes *bytes, Error *error);
const Source *file_read_source(Arena *arena, const char *path, Error *error);

/* Whether the start of a file can be read and lacks the word, in any case, in ASCII or UTF-16. */
bool file_start_lacks(const char *path, const char *word);

/* Whether its start has the words of a spec. */
bool starts_like_spec(const char *path);

/* The place of an error that is about a whole file. */
Span file_span(Arena *arena, const char *path);

/* The absolute path with links followed, or NULL with errno set. */
const char *path_resolve(Arena *arena, const char *path);

/* The same with a slash at the end; empty if the folder does not exist. */
const char *path_resolve_folder(Arena *arena, const char *folder);

/* The way to `file` from the folder that `other` is in. */
const char *path_from(Arena *arena, const char *other, const char *file);

/* Reads a Python file. Anything else is refused unread, so that it cannot be quoted in a log. */
const Source *file_read_python(Arena *arena, const char *path, Span named_at, Error *error);

#endif
