/* A proposal as edits to its file. */
#ifndef MULLION_FIXES_EDIT_PLAN_H
#define MULLION_FIXES_EDIT_PLAN_H

#include "analyzer/fixes/proposal.h"

/*
 * YAML has too many ways to write a step for one way of editing to suit them all. These are tried
 * in turn, the neatest first, until the edited file reads back as the steps that were meant.
 */
typedef enum {
    EDIT_ITEMS,   /* a new step is a new item */
    EDIT_CHAINED, /* a new step is chained inside its neighbour's item */
    EDIT_QUOTED,  /* the same, and the item is written anew as a quoted string */
    EDIT_KEYED,   /* the same, after `step:`, for an item that has an `allow` */
    EDIT_STYLE_COUNT
} EditStyle;

typedef struct {
    bool possible;
    TextEdits edits;
    VEC(const char *) pieces; /* the code that each item, or the block, must then have; NULL: any */
} EditPlan;

EditPlan edit_plan_of(Arena *arena, const Program *program, const Proposal *proposal,
                      EditStyle style);

/* The span's text with the edits made. They are ascending, apart and inside it. */
const char *edited_text(Arena *arena, Span span, TextEdits edits);

#endif
