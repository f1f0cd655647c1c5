/* Changes to a spec that remove a finding. Each is analysed again before it is offered. */
#ifndef MULLION_RULES_FIX_H
#define MULLION_RULES_FIX_H

#include "analyzer/rules/analysis.h"

typedef struct {
    Span span; /* empty for an insertion */
    const char *replacement;
} TextEdit;

typedef struct {
    const char *summary;
    bool unsafe;             /* it changes the result's values or shape */
    bool writable;           /* false for Python code, whose fixes are only shown */
    VEC(const char *) steps; /* the whole new list; for a block, its lines */
    VEC(TextEdit) edits;     /* ascending and apart; quoted and indented for the file they are in */
} Fix;

/* NULL if no fix is known that leaves the finding gone and no step raising. */
const Fix *fix_for(const Analysis *analysis, const Finding *finding);

#endif
