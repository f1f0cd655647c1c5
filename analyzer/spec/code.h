/* YAML values as Python text, in which each byte still knows its place in the source. */
#ifndef MULLION_SPEC_CODE_H
#define MULLION_SPEC_CODE_H

#include "analyzer/spec/keys.h"

/* Python text being put together. Start one with code_begin. */
typedef struct {
    const Source *source;
    Text text;
    VEC(size_t) offsets;
} Code;

Code code_begin(Arena *arena, const Source *source);

/* Adds text that the source does not have, and blames it on the byte at `offset`. */
void code_add(Code *code, const char *text, size_t offset);
void code_add_excerpt(Code *code, Excerpt excerpt);

/* Adds the text as a Python string. */
void code_add_string(Code *code, const YamlNode *scalar);

/* Adds a scalar by `add_scalar`, and a list as a tuple of what it holds. */
typedef void ScalarWriter(Reading *reading, Code *code, const YamlNode *scalar);
bool code_add_value(Reading *reading, Code *code, const YamlNode *node, ScalarWriter *add_scalar);

Excerpt code_end(Code *code);

/* The place of a value's last byte. */
size_t last_offset(const YamlNode *node);

/* With typographic quotes and minus signs made plain. */
Excerpt excerpt_straightened(Arena *arena, Excerpt excerpt);

/* A scalar as Python: YAML's true, false and null are Python's. */
Excerpt scalar_code(Arena *arena, const YamlNode *scalar);

bool is_identifier(const char *text);

/* Whether the layout has, so far, a parameter of this name. */
bool names_param(const Reading *reading, const char *name, size_t length);

bool parse_expression(Reading *reading, Excerpt code, const PyNode **expression);

extern const ValueType EXPRESSION_TYPE;  /* const PyNode * */
extern const ValueType EXPRESSIONS_TYPE; /* Expressions */
extern const ValueType SHAPE_TYPE;       /* Expressions */
extern const ValueType PARAMS_TYPE;      /* the params of a Spec */
extern const ValueType CHAIN_TYPE;       /* Chain */
extern const ValueType WAIVERS_TYPE;     /* Waivers, for the whole layout */

#endif
