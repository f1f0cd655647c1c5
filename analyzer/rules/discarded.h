/* discarded-result. Its steps are not in the chain, so it is about a site and not about a step. */
#ifndef MULLION_RULES_DISCARDED_H
#define MULLION_RULES_DISCARDED_H

#include "analyzer/python/tree.h"
#include "analyzer/rules/rule.h"

/* The number that a finding at the site goes by: that of the chain's step before it. */
int discarded_step_number(const Trace *trace, const Site *site);

Remark discarded_remark(const RuleRun *run, const Site *site);

/* The block's last statement, if the site is in it and it assigns to one name; else NULL. */
const PyNode *closing_assignment(const Spec *spec, const Site *site);

#endif
