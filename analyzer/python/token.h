/* Python's tokens. No message from here quotes the text, which may turn out not to be Python. */
#ifndef MULLION_PYTHON_TOKEN_H
#define MULLION_PYTHON_TOKEN_H

#include "analyzer/base/source.h"
#include "analyzer/base/vec.h"

typedef enum {
    TOKEN_END,
    TOKEN_NEWLINE,
    TOKEN_INDENT,
    TOKEN_DEDENT,
    TOKEN_NAME,
    TOKEN_KEYWORD,
    TOKEN_NUMBER,
    TOKEN_SYMBOL,
    TOKEN_STRING_START, /* the prefix and the quotes */
    TOKEN_STRING_TEXT,  /* escapes not yet decoded */
    TOKEN_STRING_END,
    TOKEN_FIELD_START, /* the `{` in an f-string; the expression's tokens follow */
    TOKEN_FIELD_END,   /* from the expression's end to the `}`, with the format */
    TOKEN_COMMENT
} TokenKind;

typedef struct {
    TokenKind kind;
    char first;          /* of a name, keyword or symbol, to tell most apart at once; else 0 */
    uint32_t start, end; /* in the excerpt */
} Token;

typedef struct {
    VEC(Token) code;     /* ends with TOKEN_END */
    VEC(Token) comments; /* those that start with `mullion:`, from after the colon */
} Tokens;

/* With `one_line`, line breaks and indentation mean nothing, as between brackets. */
bool py_tokenize(Arena *arena, const Excerpt *excerpt, bool one_line, Tokens *tokens, Error *error);

#endif
