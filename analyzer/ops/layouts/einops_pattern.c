#include "analyzer/ops/layouts/einops_pattern.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    Call *call;
    EinopsPattern *pattern;
    bool in_group;
} Reader;

int pattern_find(const EinopsPattern *pattern, const char *name) {
    for (int i = 0; name && i < pattern->count; i++) {
        if (pattern->axes[i].name && str_equal(pattern->axes[i].name, name)) {
            return i;
        }
    }
    return -1;
}

static bool end_group(Reader *reader) {
    return reader->in_group || call_allow_rank(reader->call, ++reader->pattern->groups);
}

static bool add_axis(Reader *reader, const char *name, Sym length) {
    EinopsPattern *pattern = reader->pattern;
    if (pattern_find(pattern, name) >= 0) {
        return call_invalid(reader->call, "`%s` appears twice on one side of the pattern", name);
    }
    if (!call_allow_rank(reader->call, pattern->count + 1)) {
        return false;
    }
    pattern->axes[pattern->count++] = (PatternAxis){name, pattern->groups, length};
    return end_group(reader);
}

static bool add_ellipsis(Reader *reader, int hidden) {
    if (reader->pattern->has_ellipsis) {
        return call_invalid(reader->call, "one side of a pattern can have only one `...`");
    }
    reader->pattern->has_ellipsis = true;
    reader->pattern->has_grouped_ellipsis = reader->in_group;
    bool done = true;
    for (int i = 0; done && i < hidden; i++) {
        done = add_axis(reader, str_format(reader->call->arena, "...%d", i), NULL);
    }
    return done;
}

/* A name, or a number: 1 is an axis that is made of nothing. */
static bool add_word(Reader *reader, const char *word) {
    Call *call = reader->call;
    size_t length = strlen(word);
    if (strspn(word, "0123456789") < length) {
        bool is_name =
            !isdigit((unsigned char)word[0]) && word[0] != '_' && word[length - 1] != '_';
        return is_name ? add_axis(reader, word, NULL)
                       : call_invalid(call, "`%s` cannot name an axis in a pattern", word);
    }
    Wide number = 0;
    for (size_t i = 0; i < length; i++) {
        number = wide_min(10 * number + word[i] - '0', (Wide)INT64_MAX + 1);
    }
    if (number == 0) {
        return call_invalid(call, "a number in a pattern must be positive");
    }
    return number == 1 ? end_group(reader) : add_axis(reader, NULL, call_int(call, number));
}

static bool is_word_character(char character) {
    return isalnum((unsigned char)character) || character == '_' ||
           (unsigned char)character >= 0x80;
}

static bool add_bracket(Reader *reader, char bracket) {
    if (reader->in_group == (bracket == '(')) {
        return call_invalid(reader->call,
                            "the brackets in a pattern must come in pairs, and cannot nest");
    }
    reader->in_group = !reader->in_group;
    return end_group(reader);
}

bool pattern_read(Call *call, const char *text, const char *end, int hidden,
                  EinopsPattern *pattern) {
    Reader reader = {.call = call, .pattern = pattern};
    *pattern = (EinopsPattern){0};
    bool done = true;
    while (done && text < end) {
        const char *start = text++;
        if (is_word_character(*start)) {
            while (text < end && is_word_character(*text)) {
                text++;
            }
            done = add_word(&reader, str_copy(call->arena, start, (size_t)(text - start)));
        } else if (strncmp(start, "...", 3) == 0) {
            done = add_ellipsis(&reader, hidden);
            text = start + 3;
        } else if (*start == '(' || *start == ')') {
            done = add_bracket(&reader, *start);
        } else if (*start != ' ') {
            done = call_invalid(call, "a pattern cannot hold `%c`", *start);
        }
    }
    return done && (!reader.in_group || add_bracket(&reader, '('));
}
