#include "cli/text/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

Strings split_words(Arena *arena, const char *text, const char *separators) {
    Strings words = {0};
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        size_t length = strcspn(text, separators);
        VEC_PUSH(arena, words, str_copy(arena, text, length));
        text += length;
    }
    return words;
}

const char *join_words(Arena *arena, const char *const *words, size_t count,
                       const char *separator) {
    Text text = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        text_add_format(&text, "%s%s", i ? separator : "", words[i]);
    }
    return text_string(&text);
}

static int compare_words(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void sort_words(Strings words) {
    if (words.count > 0) {
        qsort((void *)words.items, words.count, sizeof *words.items, compare_words);
    }
}

const char *lower_case(Arena *arena, const char *word) {
    Text text = {.arena = arena};
    for (; *word; word++) {
        text_add_char(&text, (char)tolower((unsigned char)*word));
    }
    return text_string(&text);
}
