/* Specs in a short form, for tables of many layouts. */
#ifndef MULLION_TESTS_SUPPORT_SHORT_SPEC_H
#define MULLION_TESTS_SUPPORT_SHORT_SPEC_H

#include "tests/support/layout.h"

/* `input` is a shape, perhaps with more keys after it: "[4, 4], axes: [h, w]". A `;` ends a step.
 */
const char *short_spec(Arena *arena, const char *head, const char *input, const char *steps);

/* As findings_text, for the rules in the list alone. */
const char *findings_among(const Analysis *analysis, const RuleId *rules, size_t count);

#endif
