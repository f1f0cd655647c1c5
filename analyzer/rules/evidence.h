/* What the rules know of a run: the meanings of its axes, and of its elements a proof where sizes
 * are free, or an example where they are fixed. */
#ifndef MULLION_RULES_EVIDENCE_H
#define MULLION_RULES_EVIDENCE_H

#include "analyzer/axes/meaning.h"
#include "analyzer/elements/claims.h"
#include "analyzer/elements/examples.h"
#include "analyzer/rules/rule.h"

/* Worked out when a rule first asks. */
const Meanings *run_meanings(RuleRun *run);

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
