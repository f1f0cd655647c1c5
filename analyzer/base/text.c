#include "analyzer/base/text.h"

#include <stdio.h>
#include <string.h>

#include "analyzer/base/vec.h"

/* Returns the place for `length` more bytes, which count as added. */
static char *extend(Text *text, size_t length) {
    if (text->length + length >= text->capacity) {
        size_t needed = text->length + length + 1;
        text->capacity = needed > 2 * text->capacity ? needed : 2 * text->capacity;
        char *grown = arena_alloc(text->arena, text->capacity, 1);
        text->data = text->length ? memcpy(grown, text->data, text->length) : grown;
    }
    text->length += length;
    text->data[text->length] = '\0';
    return text->data + text->length - length;
}

void text_add(Text *text, const char *string) {
    text_add_bytes(text, string, strlen(string));
}

void text_add_bytes(Text *text, const char *bytes, size_t length) {
    if (length) {
        memcpy(extend(text, length), bytes, length);
    }
}

void text_add_char(Text *text, char character) {
    *extend(text, 1) = character;
}

void text_add_vformat(Text *text, const char *format, va_list arguments) {
    char brief[256];
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(brief, sizeof brief, format, arguments);
    if (length >= (int)sizeof brief) {
        vsnprintf(extend(text, (size_t)length), (size_t)length + 1, format, again);
    } else if (length > 0) {
        text_add_bytes(text, brief, (size_t)length);
    }
    va_end(again);
}

void text_add_format(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_add_vformat(text, format, arguments);
    va_end(arguments);
}

const char *text_string(const Text *text) {
    return text->length ? text->data : "";
}

const char *str_vformat(Arena *arena, const char *format, va_list arguments) {
    Text text = {.arena = arena};
    text_add_vformat(&text, format, arguments);
    return text_string(&text);
}

const char *str_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *string = str_vformat(arena, format, arguments);
    va_end(arguments);
    return string;
}

const char *str_copy(Arena *arena, const char *bytes, size_t length) {
    Text text = {.arena = arena};
    text_add_bytes(&text, bytes, length);
    return text_string(&text);
}

bool str_equal(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

bool str_starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool str_ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && str_equal(string + length - suffix_length, suffix);
}

bool str_lists(const char *words, const char *word) {
    for (const char *at = words; at; at = strchr(at, ' ')) {
        at += *at == ' ';
        size_t same = 0;
        while (word[same] && word[same] == at[same] && word[same] != ' ') {
            same++;
        }
        if (!word[same] && (at[same] == ' ' || !at[same])) {
            return true;
        }
    }
    return false;
}

const char *str_from_wide(Arena *arena, Wide number) {
    char digits[48];
    size_t start = sizeof digits;
    Wide rest = wide_abs(number);
    do {
        Wide higher = wide_floor_div(rest, 10);
        digits[--start] = (char)('0' + (int)(rest - 10 * higher));
        rest = higher;
    } while (rest > 0);
    if (number < 0) {
        digits[--start] = '-';
    }
    return str_copy(arena, digits + start, sizeof digits - start);
}

const char *str_from_count(Arena *arena, Wide count) {
    const char *digits = str_from_wide(arena, wide_abs(count));
    Text text = {.arena = arena};
    text_add(&text, count < 0 ? "-" : "");
    for (size_t left = strlen(digits); left > 0; left--) {
        text_add_char(&text, *digits++);
        text_add(&text, left > 1 && left % 3 == 1 ? "," : "");
    }
    return text_string(&text);
}

const char *str_from_bytes(Arena *arena, Wide bytes) {
    static const char *const UNITS[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    while (amount >= 1024 && unit + 1 < COUNT_OF(UNITS)) {
        amount /= 1024;
        unit++;
    }
    bool whole = amount >= 99.95 || amount == (double)(Wide)amount;
    int decimals = amount >= 9.995 ? 1 : 2;
    if (whole) {
        decimals = 0;
    }
    return str_format(arena, "%.*f %s", decimals, amount, UNITS[unit]);
}

const char *str_plural(Wide count) {
    return count == 1 ? "" : "s";
}

const char *str_before_choice(size_t number, bool is_last) {
    if (number == 0) {
        return "";
    }
    return is_last ? " or " : ", ";
}

uint64_t hash_string(const char *string) {
    uint64_t hash = 0xCBF29CE484222325U;
    for (; *string; string++) {
        hash = (hash ^ (unsigned char)*string) * 0x100000001B3U;
    }
    return hash;
}
