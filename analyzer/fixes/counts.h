/* Later reshapes that have the number of windows written into them. */
#ifndef MULLION_FIXES_COUNTS_H
#define MULLION_FIXES_COUNTS_H

#include "analyzer/fixes/proposal.h"

/* Adds the changes that make room for one more window on each axis of the finding's step that has a
 * tail. `axes` has a bit for each. False if a size is out of date and cannot be changed. */
bool make_room_for_window(Repair *repair, Proposal *proposal, uint32_t axes);

#endif
