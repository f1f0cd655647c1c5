/* A long Python file without the definitions that a layout cannot reach, for trials of its fixes.
 */
#ifndef MULLION_FIXES_ABRIDGE_H
#define MULLION_FIXES_ABRIDGE_H

#include "analyzer/fixes/proposal.h"
#include "analyzer/interpreter/files/module.h"

/* With the edits made. NULL if the file is short, or cannot be cut between its statements. */
const Source *abridged_source(Arena *arena, const Spec *spec, const Module *module,
                              TextEdits edits);

#endif
