/* What the rules' files offer to verdicts and fixes, besides their rows of the table. */
#ifndef MULLION_RULES_FAMILIES_H
#define MULLION_RULES_FAMILIES_H

#include "analyzer/python/tree.h"
#include "analyzer/rules/rule.h"

/* casts.c */

/* The call that makes a cast saturate, as in "clamp(-128, 127)". */
const char *saturating_call(Arena *arena, const Step *cast);

/* copies.c */

/* Whether a `contiguous` does nothing, or its copy is only copied again. */
bool copy_is_needless(const Trace *trace, const Step *step);

/* margin.c */

/* The condition under which `margin` leaves holes, which are a `gap`; NULL if it cannot be told. */
Sym margin_leaves_holes(const RuleRun *run);

/* At fixed sizes. False if there is no hole. */
bool margin_describe_holes(const RuleRun *run, Remark *remark);

/* needless.c: discarded-result is about a site, since its steps are not in the chain */

/* The number that a finding at the site goes by: that of the chain's step before it. */
int discarded_step_number(const Trace *trace, const Site *site);

Remark discarded_remark(const RuleRun *run, const Site *site);

/* The block's last statement, if the site is in it and it assigns to one name; else NULL. */
const PyNode *closing_assignment(const Spec *spec, const Site *site);

#endif
