/* Runs Python through a spec, and puts what came of it into one line. */
#ifndef MULLION_TESTS_SUPPORT_SCRIPT_H
#define MULLION_TESTS_SUPPORT_SCRIPT_H

#include "tests/support/layout.h"

typedef struct {
    const char *code;
    const char *outcome; /* a part of what outcome_of gives */
} ScriptCase;

/*
 * For the first part of the sizes, one of:
 *     "input unfold permute -> [2, 3]"
 *     "raises at step 2, m.py:3:5: message"
 *     "refused at layout.yaml:4:3: message (help)"
 */
const char *outcome_of(Arena *arena, const char *yaml, const char *python);

/* `head`, then `block` as its steps. */
const char *spec_with_block(Arena *arena, const char *head, const char *block);

/* Holds each case, as the block after `head`, to its outcome. */
void assert_blocks(Arena *arena, const char *head, const char *python, const ScriptCase *cases,
                   size_t count);

/* As assert_blocks, where each case's code is YAML that follows `head`. */
void assert_specs(Arena *arena, const char *head, const char *python, const ScriptCase *cases,
                  size_t count);

#endif
