/* The meanings of a run's axes, worked out when a rule first asks. */
#ifndef MULLION_RULES_RUN_MEANINGS_H
#define MULLION_RULES_RUN_MEANINGS_H

#include "analyzer/axes/meaning.h"
#include "analyzer/rules/rule.h"

static inline const Meanings *run_meanings(RuleRun *run) {
    if (!run->meanings) {
        run->meanings = meanings_of(run->arena, run->path, run->spec, run->trace);
    }
    return run->meanings;
}

#endif
