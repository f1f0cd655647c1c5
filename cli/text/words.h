/* Lists of strings. */
#ifndef MULLION_CLI_TEXT_WORDS_H
#define MULLION_CLI_TEXT_WORDS_H

#include "analyzer/base/text.h"
#include "analyzer/base/vec.h"

typedef VEC(const char *) Strings;

/* The pieces between any of the separators, without the empty ones. */
Strings split_words(Arena *arena, const char *text, const char *separators);
const char *join_words(Arena *arena, const char *const *words, size_t count, const char *separator);

void sort_words(Strings words);

const char *lower_case(Arena *arena, const char *word);

#endif
