/* Writes `--shape` and `-e` out as a spec, so that they take the same way as a file does. */
#ifndef MULLION_CLI_LAYOUTS_INLINE_LAYOUT_H
#define MULLION_CLI_LAYOUTS_INLINE_LAYOUT_H

#include "cli/run.h"

/* NULL if the command line states no layout, or states one wrongly, which is then reported. */
const Source *inline_layout(Run *run);

bool is_inline(const Source *source);

/* An error's help in terms of options, where it speaks of a spec's keys. It may be NULL. */
const char *inline_help(const char *help);

#endif
