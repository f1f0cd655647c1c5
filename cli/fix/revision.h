/* A source under edit, which remembers where its lines came from so that it can give a diff. */
#ifndef MULLION_CLI_FIX_REVISION_H
#define MULLION_CLI_FIX_REVISION_H

#include "analyzer/fixes/fix.h"

typedef struct {
    const Source *original, *current;
    const size_t *origins; /* for each current line from 0, its number in the original, or 0 */
} Revision;

Revision revision_of(Arena *arena, const Source *source);

/* The edits are ascending and apart. Their line breaks become the source's own kind. */
Revision revision_edited(Arena *arena, Revision revision, const TextEdit *edits, size_t count);

typedef struct {
    char mark; /* ' ', '-' or '+' */
    Span line; /* with its line break */
} DiffLine;

typedef VEC(DiffLine) Diff;

/* Every line of the original and of the current text, in order. */
Diff revision_diff(Arena *arena, Revision revision);

/* The lines that a fix with edits touches, at a cost that does not grow with their file. */
Diff fix_diff(Arena *arena, const Fix *fix);

/* Adds nothing if there is no change. */
void add_unified_diff(Text *text, bool colour, Revision revision);

/* The span without the line break at its end. */
Span without_line_break(Span line);

#endif
