/* Writes a pad at the ends of axes: as a new step, or into the pad that is there already. */
#ifndef MULLION_FIXES_PADS_H
#define MULLION_FIXES_PADS_H

#include "analyzer/fixes/proposal.h"

/* Python for the amount on each side of each axis; NULL for 0. */
typedef struct {
    const char *before[MAX_RANK], *after[MAX_RANK];
} PadAmounts;

/* Pads `padded`, the tensor that the call takes. */
void add_pad(Repair *repair, Proposal *proposal, const CallSite *call, const Step *padded,
             const PadAmounts *amounts);

/* The call and the amounts of a step that pads with zeros and lists its amounts; else NULL. */
const CallSite *read_pad(const Repair *repair, const Step *step, PadAmounts *amounts);

/* Gives a pad that read_pad has read other amounts. */
void change_pad(Repair *repair, Proposal *proposal, const CallSite *call, const Step *pad,
                const PadAmounts *amounts);

#endif
