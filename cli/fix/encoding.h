/* Turns a source back into the bytes of its file, so that a fix leaves the rest as it was. */
#ifndef MULLION_CLI_FIX_ENCODING_H
#define MULLION_CLI_FIX_ENCODING_H

#include "cli/system/files.h"

typedef enum {
    UNITS_UTF8,
    UNITS_UTF16_LITTLE,
    UNITS_UTF16_BIG,
    UNITS_COUNT
} CodeUnits;

typedef struct {
    CodeUnits units;
    bool has_mark; /* a byte order mark */
} Encoding;

Bytes encode(Arena *arena, const Source *source, Encoding encoding);

/* The encoding in which the source is exactly these bytes. False if there is none. */
bool encoding_of(Arena *arena, Bytes bytes, const Source *source, Encoding *encoding);

#endif
