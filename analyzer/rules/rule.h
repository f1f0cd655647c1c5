/* The table of rules. A rule states a condition on the sizes; verdicts/ decides it for them all. */
#ifndef MULLION_RULES_RULE_H
#define MULLION_RULES_RULE_H

#include "analyzer/interpreter/trace.h"

typedef enum {
    SEVERITY_NOTE,
    SEVERITY_WARNING,
    SEVERITY_ERROR
} Severity;

/* Each X(NAME) is RULE_NAME, defined as `const Rule NAME_RULE` in its family's file. The first six
 * are in the order of RaiseKind. */
/* clang-format off */
#define FOR_EACH_RULE(X) \
    X(WINDOW_TOO_LARGE) X(SHAPE_MISMATCH) X(VIEW_FAILS) X(OUT_OF_BOUNDS) \
    X(SIZE_OVERFLOW) X(INVALID_STEP) X(OVER_BUDGET) X(OVERLAPPING_WRITE) \
    X(EXPECT_FAILED) X(HIDDEN_COPY) X(DROPPED_EDGE) X(GAP) \
    X(MEMORY_BLOWUP) X(INDEX_OVERFLOW) X(TRANSPOSED_WINDOW) X(WINDOW_OF_WINDOW) \
    X(SCRAMBLED_AXES) X(ROW_SPILL) X(MISALIGNED_RESIDUAL) X(LOST_WRITE) X(STORAGE_RETAINED) \
    X(CAST_OVERFLOW) X(UNCOVERED) X(ZERO_DIVISOR) X(EMPTY_SLICE) \
    X(DISCARDED_RESULT) X(UNUSED_ALLOW) X(SUMMED_OVERLAP) X(NON_CONTIGUOUS) \
    X(REDUNDANT_COPY) X(ALIASED_WRITE) X(PREFER_NATIVE_OP)
/* clang-format on */

#define RULE_ENUMERATOR(NAME) RULE_##NAME,
typedef enum {
    FOR_EACH_RULE(RULE_ENUMERATOR) RULE_COUNT
} RuleId;

/* One trace on one path. */
typedef struct {
    Arena *arena;
    const Program *program;
    const Spec *spec;
    Path *path;
    const Trace *trace;
    Error *error; /* for a spec that turns out to be unusable, such as a bad `same_as` */
    const struct Meanings *meanings; /* filled in on first use */
    bool is_fixed;                   /* no size is free */
    Sym doubt; /* where the rule that was just asked may hold too, for all that it can tell; or NULL
                */
    const struct Evidence *evidence[RULE_COUNT];
} RuleRun;

/* What `holds` gives where the rule holds at no size. */
static inline Sym run_never(const RuleRun *run) {
    return sym_bool(path_pool(run->path), false);
}

typedef struct {
    const char *name;
    Severity severity;
    bool by_size;     /* a warning if the step can allocate `large` bytes, else a note */
    bool best_effort; /* silence is no proof, so it is never `unknown` */
    unsigned traits;  /* it is asked only about steps with one of these; 0: about every step */
    MoveKinds moves;  /* and that make one of these moves; 0: any or none */
    bool needs_copy;  /* past the input, it holds only at a step that allocates */
    bool any_tensor;  /* it is asked about tensors that hold no data, too */
    bool last_only;   /* it is asked only about the result of a chain that does not raise */

    /*
     * The condition under which the rule holds at the step, or NULL if that cannot be told. With
     * indices in it, it holds where some index makes it true. It may split the path, at a cost.
     */
    Sym (*holds)(RuleRun *run, const Step *step);

    /* Where it is more than a note. If NULL, that goes by the step's bytes, or is everywhere. */
    Sym (*is_severe)(RuleRun *run, const Step *step);

    /* False if no sizes could make it hold at this step, so it is never `unknown`. May be NULL. */
    bool (*may_hold)(const Spec *spec, const Step *step);

    /* What to say. Called only at fixed sizes at which the rule holds. */
    Remark (*describe)(RuleRun *run, const Step *step);

    /* For a rule about the result: the step that its finding is placed at. May be NULL. */
    const Step *(*points_at)(RuleRun *run, const Step *result);

    /* For `explain`, SARIF and the reference page. Plain sentences, with `code` in backticks. */
    const char *summary; /* one line */
    const char *details;
    const char *example; /* a whole spec that shows it */
    const char *remedy;
} Rule;

#define RULE_DECLARATION(NAME) extern const Rule NAME##_RULE;
FOR_EACH_RULE(RULE_DECLARATION)

const Rule *rule_get(RuleId id);

/* Sets the error, with "did you mean", if there is no such rule. */
bool rule_find(Arena *arena, Word name, RuleId *id, Error *error);

/* Whether it means that PyTorch would raise. Such a rule cannot be waived. */
bool rule_raises(RuleId id);
const char *severity_name(Severity severity);

#endif
