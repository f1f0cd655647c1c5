/* Writes files so that a full disk, an error or a kill leaves each one whole: old or new. */
#ifndef MULLION_CLI_SYSTEM_WRITER_H
#define MULLION_CLI_SYSTEM_WRITER_H

#include <stdio.h>

#include "cli/system/files.h"

typedef struct {
    const char *path;
    Bytes content;
    FILE *draft; /* from draft_open, in place of `content`; else NULL */
} FileWrite;

typedef VEC(FileWrite) FileWrites;

/*
 * Writes every file beside its place, and renames them only once all are on the disk. A file that
 * is replaced keeps its mode and, if that is allowed, its owner. A link is replaced, not followed.
 */
bool files_replace(Arena *arena, const FileWrite *writes, size_t count, Error *error);

/*
 * A nameless file for output that is too long to keep in memory, and is to replace `path`. NULL if
 * that must be written in place: it is a link, a device or a pipe, it has another owner or a second
 * name, or its folder is closed.
 */
FILE *draft_open(Arena *arena, const char *path);

/* Makes the folder and those above it, where they are missing. */
bool folder_make(Arena *arena, const char *path, Error *error);

#endif
