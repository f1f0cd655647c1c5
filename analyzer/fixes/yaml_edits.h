/* Edits that add and remove whole items of a YAML list, and leave its comments where they are. */
#ifndef MULLION_FIXES_YAML_EDITS_H
#define MULLION_FIXES_YAML_EDITS_H

#include "analyzer/fixes/fix.h"

/* Makes the code the list's item at `place`. The replacement is NULL if that cannot be done. */
TextEdit item_inserted(Arena *arena, const Chain *chain, size_t place, const char *code);

/* Takes a value out with its comma, or with its line if only a dash or `key:` is left of that. */
TextEdit value_removed(Span value);

/* The text as it is written between two of these quotes; any other character stands for none. */
const char *yaml_escaped(Arena *arena, const char *text, char quote);

/* In single quotes if `like` is, and else in double quotes, which JSON has too. */
const char *yaml_quoted(Arena *arena, const char *text, Span like);

#endif
