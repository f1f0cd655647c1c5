/* Words advice so that it can be followed where the step is: in a spec, or in a Python file that
 * has its own imports and names and nothing of Mullion's. */
#ifndef MULLION_RULES_ADVICE_H
#define MULLION_RULES_ADVICE_H

#include "analyzer/rules/rule.h"

#define FUNCTIONAL "torch.nn.functional"

typedef struct {
    const char *name;   /* "F.pad", or "torch.nn.functional.pad" if the file has no `F` */
    const char *import; /* a statement that the file must be given for it, or NULL */
} LibraryName;

/* What the code at the site calls a function of PyTorch or NumPy, given by its full name. */
LibraryName library_name_at(Arena *arena, const Program *program, Site site, const char *full_name);

/* Python for the amount on each side of each axis; NULL for 0. */
typedef struct {
    const char *before[MAX_RANK], *after[MAX_RANK];
} PadAmounts;

/* The function that pads the step's result, by its full name, and its second argument. */
const char *pad_function(const Step *padded);
const char *pad_amounts_text(Arena *arena, const PadAmounts *amounts, const Step *padded);

/* A call on the tensor that the step takes, as in "F.pad(image, (0, 2))". `rest` may be NULL. */
const char *advice_call(const RuleRun *run, const Step *step, const char *full_name,
                        const char *rest);

/* "`clone()`", or for an array "`copy()`". */
const char *advice_copy(const Step *step);

/* "`allow: [gap]`", or in a Python file the comment. */
const char *advice_waiver(const RuleRun *run, const Step *step, const Rule *rule);

/* What makes the step's tensor large, and what to do about that. It ends with raising `key`. */
const char *advice_on_size(const RuleRun *run, const Step *step, const char *key);

/* A Python file cannot call `opaque`, so a refusal there says where the stand-in goes. */
void advise_on_refusal(Arena *arena, const Spec *spec, Error *error);

#endif
