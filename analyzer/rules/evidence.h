/* How the rules about elements ask: by proof where sizes are free, and by example where they are
 * fixed. */
#ifndef MULLION_RULES_EVIDENCE_H
#define MULLION_RULES_EVIDENCE_H

#include "analyzer/elements/claims.h"
#include "analyzer/elements/examples.h"
#include "analyzer/rules/rule.h"

typedef struct Evidence {
    Example example;
    RuleRun run; /* in which it was found: its loops may be unrolled where the asker's are not */
} Evidence;

typedef Example Examine(RuleRun *run, const Step *result);

/* At fixed sizes. It is worked out once for each rule and run. */
const Evidence *evidence_of(RuleRun *run, RuleId rule, Examine *examine);

/* These two give what a rule's `holds` returns, and leave the rest in `run->doubt`. */
Sym evidence_condition(RuleRun *run, const Evidence *evidence);
Sym claim_condition(RuleRun *run, Claim claim);

#endif
