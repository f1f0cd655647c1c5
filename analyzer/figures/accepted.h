/* The sizes at which the steps run without raising. */
#ifndef MULLION_FIGURES_ACCEPTED_H
#define MULLION_FIGURES_ACCEPTED_H

#include "analyzer/verdicts/analysis.h"

/* Python that is true at just those of the allowed sizes; NULL if they are not known, or
 * unreadable. */
const char *accepted_sizes(const Analysis *analysis, int64_t work_limit);

#endif
