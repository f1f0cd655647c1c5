/* Where a step is written: its call, taken apart so that help can quote a piece of it
 * and a fix can change one. */
#ifndef MULLION_RULES_CALL_SITE_H
#define MULLION_RULES_CALL_SITE_H

#include "analyzer/interpreter/trace.h"
#include "analyzer/python/tree.h"

/* Bytes of a call's `code`. */
typedef struct {
    size_t start, end;
} CodeRange;

typedef struct {
    Excerpt code;       /* an item of `steps`, the block, or a whole Python file */
    int piece;          /* which item; 0 for the block, and -1 for a Python file */
    const PyNode *node; /* the spans of these nodes count bytes of `code` */
    CodeRange name;
    bool is_method;
    CodeRange tensor;   /* the receiver or first argument; empty if the item leaves `x` out */
    bool tensor_is_sum; /* it needs parentheses before a method */
    size_t dot;         /* of a method: the `.` before its name */
    PyNodes arguments;  /* after the tensor */
    bool opens_item;    /* it is the first step of a list's item, and takes `x` as it comes */
    bool closes_item;   /* it is the last */
} CallSite;

/* NULL unless the site is a call, or a bare name that stands for one. */
const CallSite *call_site_at(Arena *arena, const Program *program, Site site, const Step *previous);

/* The same for `x[...]`. It has only its `code`, `piece` and `node`. */
const CallSite *subscript_site_at(Arena *arena, const Program *program, Site site);

/* An argument's value, by its place after the tensor or by its keyword; NULL if it is not given. */
const PyNode *call_site_argument(const CallSite *call, size_t position, const char *keyword);

/* A call's sizes or dimensions, loose or in a sequence; none unless there is one per axis. */
PyNodes one_per_axis(PyNodes nodes, int rank);

CodeRange range_of(const PyNode *node);
const char *call_site_text(Arena *arena, const CallSite *call, CodeRange range);

/* The node's text, in parentheses if an operator next to it would need them. */
const char *call_site_operand(Arena *arena, const CallSite *call, const PyNode *node);

/* The tensor that the step takes, as an operand. */
const char *call_site_tensor(Arena *arena, const CallSite *call);

/* The code of a list's item, or of the block. */
Excerpt piece_code(const Chain *chain, size_t piece);
size_t piece_count(const Chain *chain);

#endif
