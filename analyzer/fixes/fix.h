/* Changes to a spec that remove a finding. Each is analysed again before it is offered. */
#ifndef MULLION_FIXES_FIX_H
#define MULLION_FIXES_FIX_H

#include "analyzer/verdicts/analysis.h"

/* Each proposal costs an analysis of the whole layout. */
enum {
    MAX_FIXED_FINDINGS = 16, /* in a layout; later ones get their fixes once these are made */
    MAX_PROPOSALS = 3,       /* for a finding */
    MAX_RAISES_FIXED = 4     /* by one fix */
};

typedef struct {
    Span span; /* empty for an insertion */
    const char *replacement;
} TextEdit;

typedef VEC(TextEdit) TextEdits;

typedef struct {
    const char *summary;
    bool unsafe;             /* it may change what the code does */
    bool writable;           /* false for Python code, whose fixes are only shown */
    VEC(const char *) steps; /* the whole new list; for a block, its lines */
    TextEdits edits;         /* ascending and apart; quoted and indented for the file they are in */
} Fix;

/* NULL if no fix is known that leaves the finding gone and no step raising. */
const Fix *fix_for(const Analysis *analysis, const Finding *finding);

#endif
