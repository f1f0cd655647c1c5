/* One report for each cause, where several findings would say the same thing. */
#ifndef MULLION_VERDICTS_CAUSES_H
#define MULLION_VERDICTS_CAUSES_H

#include "analyzer/verdicts/analysis.h"

/* One finding for each cause, in the order of their first findings. It is the most severe of them,
 * and has the others in `likewise`. */
Findings findings_by_cause(const Analysis *analysis);

#endif
