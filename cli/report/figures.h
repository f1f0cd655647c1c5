/* What a report says about one layout, whatever its format. Nothing here is escaped. */
#ifndef MULLION_CLI_REPORT_FIGURES_H
#define MULLION_CLI_REPORT_FIGURES_H

#include "analyzer/coverage/profile.h"
#include "analyzer/memory/batches.h"
#include "analyzer/memory/peak.h"
#include "cli/formats/finding.h"
#include "cli/report/baseline.h"

/* From best to worst. */
typedef enum {
    STANDING_FITS,
    STANDING_UNDECIDED, /* no peak over the budget was found before the work limit ran out */
    STANDING_OVER_BUDGET,
    STANDING_RAISES,
    STANDING_COUNT
} Standing;

/* A layout's line in a summary. */
typedef struct {
    const char *name, *file;
    Standing standing;
    Wide peak_bytes, worst_bytes, budget;
    double expansion; /* negative if the chain raises or the input is empty */
    size_t findings[SEVERITY_ERROR + 1];
    bool compared;
    PeakChange change;
} Digest;

typedef struct {
    Arena *arena;
    const Layout *layout;
    const Analysis *analysis; /* the layout's */
    const Overview *overview;
    Batches batches;
    Digest digest;
    const Peak *peak;    /* or NULL */
    StepOverviews steps; /* those of the chain and those beside it, in the order of running */
    bool is_program;     /* some are beside the chain or in Python files, so they need places */
    bool is_brief;       /* and too many to list unless that is asked for */
    Findings findings;   /* if so, one for each cause */
} Figures;

/* `against` may be NULL. */
Figures figures_of(const Layout *layout, const Overview *overview, Baseline *against,
                   bool in_detail);

const char *standing_text(Standing standing);

/* "48%", and "2.25x"; "-" where there is none. */
const char *share_text(Arena *arena, Wide part, Wide whole);
const char *expansion_text(Arena *arena, const Digest *digest);

/* "N=1, H=4096", or NULL if the layout has no free size. */
const char *sizes_text(const Figures *figures, const int64_t *sizes);

/* On one line; NULL if the layout has none. */
const char *description_text(const Figures *figures);

/* A step as it is written, on one line. */
const char *step_text(const Figures *figures, const Step *step);
const char *axis_name(const Figures *figures, int axis);

/* "[a, b]" */
const char *list_text(Arena *arena, const char *const *items, int count);

typedef struct {
    const char *text;
    bool is_code;
} Phrase;

/* Takes a message's next run of words, or of code in backticks. */
Phrase next_phrase(Arena *arena, const char **message);

typedef struct {
    const char *label, *value; /* with code in backticks */
} Fact;

typedef VEC(Fact) Facts;

/* Expansion, peaks, the largest batch and coverage, a line each. */
Facts facts_of(const Figures *figures);

/* One for each input axis, or NULL if the chain raises at the sizes shown. */
const AxisProfile *profiles_of(const Figures *figures, size_t max_buckets);

/* "10 windows of 512, step 384; last 128 unread" */
const char *profile_text(Arena *arena, const AxisProfile *profile);

#endif
