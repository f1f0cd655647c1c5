/* Whether a fix that adds or drops a copy leaves what the code does as it was. */
#ifndef MULLION_FIXES_SAFETY_H
#define MULLION_FIXES_SAFETY_H

#include "analyzer/verdicts/analysis.h"

/* True only if it is proved at every allowed size. `fixed` is of the edited spec or file. */
bool fix_keeps_behaviour(const Analysis *original, const Analysis *fixed);

#endif
