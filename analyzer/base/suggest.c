#include "analyzer/base/suggest.h"

#include <ctype.h>
#include <string.h>

#include "analyzer/base/text.h"

enum {
    LONGEST_NAME = 48
};

static bool alike(char a, char b) {
    bool both_separators = (a == '-' || a == '_') && (b == '-' || b == '_');
    return both_separators || tolower((unsigned char)a) == tolower((unsigned char)b);
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Edits from `a` to `b`, where swapping two neighbours is one edit. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                                 cost[i - 1][j - 1] + !alike(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1])) {
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost[a_length][b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *known) {
    size_t typed_length = strlen(suggestion->typed);
    size_t known_length = strlen(known);
    size_t farthest = (typed_length + 1) / 3;
    if (typed_length > LONGEST_NAME || known_length > LONGEST_NAME ||
        known_length > typed_length + farthest || typed_length > known_length + farthest) {
        return;
    }
    size_t distance = edit_distance(suggestion->typed, typed_length, known, known_length);
    if (distance <= farthest && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = known;
        suggestion->distance = distance;
    }
}

const char *suggestion_help(Arena *arena, const Suggestion *suggestion) {
    return suggestion->best ? str_format(arena, "did you mean `%s`?", suggestion->best) : NULL;
}
