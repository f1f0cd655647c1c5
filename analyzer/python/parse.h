/* One parser for size expressions, steps, blocks of statements and whole Python files. */
#ifndef MULLION_PYTHON_PARSE_H
#define MULLION_PYTHON_PARSE_H

#include "analyzer/base/source.h"

typedef struct PyNode PyNode;

enum {
    PY_MAX_BYTES = 4 << 20,
    PY_MAX_TOKENS = 500000,
    PY_MAX_NAME_BYTES = 1000,
    PY_MAX_NESTING = 200 /* CPython's own limit on brackets */
};

/* Each returns NULL and sets the error if the text is not Python. */

PyNode *py_parse_expression(Arena *arena, Excerpt excerpt, Error *error);

/* An item of `steps`: an expression, or a pasted statement such as `x = x.unfold(2, 3, 1)`. */
PyNode *py_parse_step(Arena *arena, Excerpt excerpt, Error *error);

PyNode *py_parse_block(Arena *arena, Excerpt excerpt, Error *error);

Span py_span(const PyNode *node);
bool py_is_keyword(const char *word, size_t length);

#endif
