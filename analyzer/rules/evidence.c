#include "analyzer/rules/evidence.h"

const Meanings *run_meanings(RuleRun *run) {
    if (!run->meanings) {
        run->meanings = meanings_of(run->arena, run->path, run->spec, run->trace);
    }
    return run->meanings;
}

const Evidence *evidence_of(RuleRun *run, RuleId rule, Examine *examine) {
    if (run->evidence[rule]) {
        return run->evidence[rule];
    }
    Evidence *evidence = ARENA_NEW(run->arena, Evidence);
    *evidence = (Evidence){examine(run, trace_result(run->trace)), *run};
    const Trace *other = evidence->example.answer == ANSWER_UNKNOWN
                             ? trace_with_other_loops(run->trace, run->path)
                             : NULL;
    if (other && trace_result(other)) {
        evidence->run.trace = other;
        evidence->run.meanings = NULL;
        evidence->example = examine(&evidence->run, trace_result(other));
    }
    run->evidence[rule] = evidence;
    return evidence;
}

Sym evidence_condition(RuleRun *run, const Evidence *evidence) {
    SymPool *pool = path_pool(run->path);
    Answer answer = evidence->example.answer;
    return claim_condition(run, (Claim){.sure = sym_bool(pool, answer == ANSWER_YES),
                                        .doubt = sym_bool(pool, answer == ANSWER_UNKNOWN)});
}

Sym claim_condition(RuleRun *run, Claim claim) {
    if (!sym_is_false(claim.doubt)) {
        run->doubt = run->doubt ? sym_or(run->doubt, claim.doubt) : claim.doubt;
    }
    return claim.sure;
}
