/* Analyses a layout as it would be once a proposal is written to its file. */
#ifndef MULLION_FIXES_TRIAL_H
#define MULLION_FIXES_TRIAL_H

#include "analyzer/fixes/proposal.h"

typedef struct {
    const Analysis *analysis; /* NULL if the proposal cannot be written, or leaves it unusable */
    TextEdits edits;
    Span before; /* the whole lines that were read again: the document, or the Python file */
    const Source *after; /* the same with the edits made; abridged, if that does not raise */
} Trial;

Trial trial_of(Arena *arena, const Analysis *analysis, const Proposal *proposal,
               int64_t work_limit);

#endif
