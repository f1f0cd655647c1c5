/* Analyses a spec that a test gives as a string. */
#ifndef MULLION_TESTS_SUPPORT_LAYOUT_H
#define MULLION_TESTS_SUPPORT_LAYOUT_H

#include "analyzer/verdicts/analysis.h"
#include "tests/support/unit.h"

/* Any file that `python:` names has the text `python`. Gives NULL if the spec is unusable. */
const Analysis *try_layout(Arena *arena, const char *yaml, const char *python,
                           AnalysisOptions options, Error *error);

/* Fails the test if the spec is unusable. */
const Analysis *layout_from(Arena *arena, const char *yaml);

/* The first finding of the rule, or NULL. */
const Finding *finding_of(const Analysis *analysis, RuleId rule);

/* The finding with the rule and the step of one from another analysis, or NULL. */
const Finding *same_finding(const Analysis *analysis, const Finding *finding);

/* The findings as "dropped-edge@1 gap@2", with "~" after a `sometimes` and "?" after an `unknown`.
 */
const char *findings_text(const Analysis *analysis);

/* The last step of the first part. */
const Step *result_of(const Analysis *analysis);

#endif
