/* One side of an einops pattern, such as `b c (h p1) (w p2)`. */
#ifndef MULLION_OPS_LAYOUTS_EINOPS_PATTERN_H
#define MULLION_OPS_LAYOUTS_EINOPS_PATTERN_H

#include "analyzer/ops/call.h"

typedef struct {
    const char *name; /* those of `...` are "...0", "...1" and so on; a number's is NULL */
    int group;        /* the tensor's axis that it is part of */
    Sym length;       /* NULL while it is not known */
} PatternAxis;

typedef struct {
    PatternAxis axes[MAX_RANK];
    int count, groups;
    bool has_ellipsis, has_grouped_ellipsis;
} EinopsPattern;

/* Reads the text up to `end`, with `...` standing for `hidden` axes. */
bool pattern_read(Call *call, const char *text, const char *end, int hidden,
                  EinopsPattern *pattern);

/* The axis with that name, or -1. */
int pattern_find(const EinopsPattern *pattern, const char *name);

#endif
