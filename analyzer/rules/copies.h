/* What the rules about copies need besides their rows in the table. */
#ifndef MULLION_RULES_COPIES_H
#define MULLION_RULES_COPIES_H

#include "analyzer/verdicts/analysis.h"

/* A finding is worded at one size. This takes back its advice where others need the copy. */
void advise_on_redundant_copies(Analysis *analysis);

#endif
