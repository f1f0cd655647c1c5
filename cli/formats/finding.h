/* What several formats say about findings, errors and steps. Nothing here is escaped. */
#ifndef MULLION_CLI_FORMATS_FINDING_H
#define MULLION_CLI_FORMATS_FINDING_H

#include "cli/formats/format.h"

typedef struct {
    const char *file;
    Position start, end;
} Location;

Location place_of(Span span);
Location problem_place(const Problem *problem);

/* "FILE:LINE:COLUMN", or the program's name for an error in the call. */
const char *problem_place_text(Arena *arena, const Problem *problem);

/* Where a finding points: its step, or else its layout. */
Span finding_span(const Layout *layout, const Finding *finding);

const char *when_name(When when);
const char *effect_text(Effect effect);

/* "1 error, 2 notes", or "no findings", from a count for each severity. */
const char *tally_text(Arena *arena, const size_t *findings);

/* The `--set` flags for the sizes that a finding's numbers are from; NULL if none is free. */
const char *witness_flags(const Layout *layout, const Finding *finding);

/* The message, with the sizes at which it holds if that is not all of them. */
const char *finding_headline(const Layout *layout, const Finding *finding);

/* The other rules or steps that a finding of `layout->reported` speaks for; NULL if none. */
const char *finding_likewise(const Layout *layout, const Finding *finding);

/* The headline, then a line each for the label, those, the condition, the calls and the help. */
const char *finding_paragraph(const Layout *layout, const Finding *finding);

/* An error's message, then a line for its help. */
const char *problem_paragraph(Arena *arena, const Problem *problem);

void add_json_finding(Json *json, const Layout *layout, const Finding *finding, bool waived);

/* The member `errors`. */
void add_json_problems(Json *json, const Run *run);

/* The path as CI services want it: from the working folder, without `.` and `..`. */
const char *project_path(Arena *arena, const char *path);

/*
 * Names a finding by its file, layout, rule and the text of its step, and by no line number, so it
 * lasts when lines move. Findings that are alike in all of those are told apart by their order.
 */
const char *finding_fingerprint(Printer *printer, const Layout *layout, const Finding *finding);
const char *problem_fingerprint(Printer *printer, const Problem *problem);

/* The name of an unusable spec's error in formats that want a rule for everything. */
#define UNUSABLE_SPEC "unusable-spec"

#endif
