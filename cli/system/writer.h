/* Writes files so that a full disk, an error or a kill leaves each one whole: old or new. */
#ifndef MULLION_CLI_SYSTEM_WRITER_H
#define MULLION_CLI_SYSTEM_WRITER_H

#include "cli/system/files.h"

typedef struct {
    const char *path;
    Bytes content;
} FileWrite;

typedef VEC(FileWrite) FileWrites;

/*
 * Writes every file beside its place, and renames them only once all are on the disk. A file that
 * is replaced keeps its mode and, if that is allowed, its owner. A link is replaced, not followed.
 */
bool files_replace(Arena *arena, const FileWrite *writes, size_t count, Error *error);

/* Makes the folder and those above it, where they are missing. */
bool folder_make(Arena *arena, const char *path, Error *error);

#endif
