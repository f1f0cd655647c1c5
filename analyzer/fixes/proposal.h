/* A fix before it is written out and checked: a few changes to the Python of the steps. */
#ifndef MULLION_FIXES_PROPOSAL_H
#define MULLION_FIXES_PROPOSAL_H

#include "analyzer/axes/meaning.h"
#include "analyzer/fixes/fix.h"
#include "analyzer/rules/call_site.h"

typedef enum {
    CHANGE_REPLACE, /* `range` by `text` */
    CHANGE_BEFORE,  /* a new step, which the call's takes instead of its tensor */
    CHANGE_AFTER,   /* a new step, which takes the call's result */
    CHANGE_REMOVE   /* the call's step */
} ChangeKind;

/* A new step is `function`, then its tensor, then `text`: "F.pad(" and ", (0, 2))", or "" and
 * ".t()". */
typedef struct {
    ChangeKind kind;
    const CallSite *call;
    CodeRange range;
    const char *function, *text;
} Change;

typedef struct {
    const char *summary;
    bool unsafe;         /* it is meant to change the result; if not, that is still to be proved */
    const char *import;  /* a statement that the Python file needs for the changes, or NULL */
    VEC(Change) changes; /* in one file */
    TextEdit edit; /* instead of changes, for what is not a step; else its replacement is NULL */
    bool edits_comment; /* all others must leave each comment whole */
} Proposal;

/* What is known of a finding, and the proposals for it, the best first. */
typedef struct {
    Arena *arena;
    const Analysis *analysis;
    const Finding *finding;
    const Step *step;     /* at the witness; NULL if it raises */
    const Step *previous; /* at the witness */
    const char *op;
    const CallSite *call; /* NULL if the step is not a call */
    VEC(Proposal *) proposals;
} Repair;

Proposal *propose(Repair *repair, bool unsafe, const char *format, ...) PRINTF_LIKE(3, 4);

/* Takes back the latest. */
void withdraw_proposal(Repair *repair);

void change_text(Repair *repair, Proposal *proposal, const CallSite *call, CodeRange range,
                 const char *text);
void change_argument(Repair *repair, Proposal *proposal, size_t position, const char *keyword,
                     const char *text);
void change_keyword(Repair *repair, Proposal *proposal, const char *keyword, const char *text);
void change_view_to_reshape(Repair *repair, Proposal *proposal);
void add_step(Repair *repair, Proposal *proposal, ChangeKind kind, const CallSite *call,
              const char *function, const char *text);

const CallSite *call_of_step(const Repair *repair, const Step *step);
const Meanings *meanings_at_witness(const Repair *repair);

/* Whether a number would not do: there are free sizes, or the code is a function in a Python file,
 * which serves other sizes than this spec's. */
bool needs_formula(const Repair *repair);

/* One per rule that has fixes. */
void propose_fitting(Repair *repair);
void propose_closing_gap(Repair *repair);
void propose_window_order(Repair *repair);
void propose_other_dimension(Repair *repair);
void propose_unscrambling(Repair *repair);
void propose_reshape(Repair *repair);
void propose_clone(Repair *repair);
void propose_clamp(Repair *repair);
void propose_open_end(Repair *repair);
void propose_dropping_copy(Repair *repair);
void propose_dropping_waiver(Repair *repair);
void propose_keeping_result(Repair *repair);

#endif
