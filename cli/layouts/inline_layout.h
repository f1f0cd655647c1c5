/*
 * Writes `--shape` and `-e` out as a spec, so that they take the same way as a file does. The user
 * never sees that spec: its places are shown in the options as they were typed, one on each line.
 */
#ifndef MULLION_CLI_LAYOUTS_INLINE_LAYOUT_H
#define MULLION_CLI_LAYOUTS_INLINE_LAYOUT_H

#include "analyzer/fixes/fix.h"
#include "cli/run.h"

/* NULL if the command line states no layout, or states one wrongly, which is then reported. */
const Source *inline_layout(Run *run);

bool is_inline(const Source *source);

/* An error's help in terms of options, where it speaks of a spec's keys. It may be NULL. */
const char *inline_help(const char *help);

/* The fix as one edit that replaces the `-e` options. */
Fix inline_fix(Arena *arena, const Spec *spec, Fix fix);

#endif
