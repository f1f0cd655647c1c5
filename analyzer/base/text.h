/* Strings in an arena, and the ways that numbers are written in messages. */
#ifndef MULLION_BASE_TEXT_H
#define MULLION_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>

#include "analyzer/base/arena.h"
#include "analyzer/base/wide.h"

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* A growing string. Start one as `Text text = {.arena = arena};`. */
typedef struct {
    Arena *arena;
    char *data;
    size_t length, capacity;
} Text;

void text_add(Text *text, const char *string);
void text_add_bytes(Text *text, const char *bytes, size_t length);
void text_add_char(Text *text, char character);
void text_add_format(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_add_vformat(Text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* What has been added so far, ended by NUL. */
const char *text_string(const Text *text);

const char *str_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
const char *str_vformat(Arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
const char *str_copy(Arena *arena, const char *bytes, size_t length);
bool str_equal(const char *a, const char *b);
bool str_starts_with(const char *string, const char *prefix);
bool str_ends_with(const char *string, const char *suffix);

/* Whether `words`, which has spaces between them, has this one. */
bool str_lists(const char *words, const char *word);

const char *str_from_wide(Arena *arena, Wide number);

/* A count for people: "2,147,483,647". */
const char *str_from_count(Arena *arena, Wide count);

/* A byte count for people: "512 B", "1.50 KiB", "269 GiB". */
const char *str_from_bytes(Arena *arena, Wide bytes);

/* "" for one and "s" otherwise. */
const char *str_plural(Wide count);

/* What goes before an item of "a, b or c". */
const char *str_before_choice(size_t number, bool is_last);

/* FNV-1a, which is the same on every machine. */
uint64_t hash_string(const char *string);

#endif
