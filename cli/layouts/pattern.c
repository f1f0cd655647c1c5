#include "cli/layouts/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

/* Subjects are paths and names, for which a sound pattern needs a thousandth of this. */
enum {
    MATCH_LIMIT = 1000000,
    SHARED_MATCH_LIMIT = 100000000, /* for all the patterns that one subject meets */
    DEPTH_LIMIT = 10000,
    HEAP_LIMIT_KIB = 8192,
    LONGEST_PATTERN = 4096
};

/* A value of PCRE2_INFO_FIRSTCODETYPE. */
enum {
    STARTS_A_LINE = 2
};

struct Pattern {
    Word text;
    const pcre2_code *code;
    size_t sharers;
};

static void *allocate(size_t bytes, void *arena) {
    return arena_alloc(arena, 1, bytes);
}

static void leave_to_arena(void *memory, void *arena) {
    (void)memory;
    (void)arena;
}

static const char *reason_for(Arena *arena, int code) {
    PCRE2_UCHAR reason[256] = {0};
    pcre2_get_error_message(code, reason, sizeof reason);
    return str_format(arena, "%s", (const char *)reason);
}

const Pattern *pattern_compile(Arena *arena, Word text, size_t sharers, Error *error) {
    if (strlen(text.text) > LONGEST_PATTERN) {
        error_set(error, arena, text.span, "a pattern is longer than %d bytes", LONGEST_PATTERN);
        return NULL;
    }
    pcre2_general_context *memory = pcre2_general_context_create(allocate, leave_to_arena, arena);
    int fault = 0;
    PCRE2_SIZE offset = 0;
    const pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)text.text, PCRE2_ZERO_TERMINATED,
                      PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C, &fault,
                      &offset, pcre2_compile_context_create(memory));
    if (!code) {
        error_set(error, arena, text.span, "the pattern `%s` is faulty at offset %zu: %s",
                  text.text, (size_t)offset, reason_for(arena, fault));
        if (strchr(text.text, '*')) {
            error->help = "patterns are regular expressions, not globs: write `.*` for any text";
        }
        return NULL;
    }
    return arena_copy(arena, &(Pattern){text, code, sharers}, sizeof(Pattern));
}

size_t pattern_bytes(const Pattern *pattern) {
    size_t bytes = 0;
    pcre2_pattern_info(pattern->code, PCRE2_INFO_SIZE, &bytes);
    return bytes;
}

/* After `^` or `.*`, a match can start only where a line does, or a run of valid UTF-8. */
static size_t count_starts(const Pattern *pattern, const char *subject) {
    uint32_t options = 0, first_code = 0;
    pcre2_pattern_info(pattern->code, PCRE2_INFO_ALLOPTIONS, &options);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_FIRSTCODETYPE, &first_code);
    bool anywhere = !(options & PCRE2_ANCHORED) && first_code != STARTS_A_LINE;
    size_t starts = 1;
    for (const unsigned char *at = (const unsigned char *)subject; *at; at++) {
        starts += anywhere || *at < ' ' || *at > '~';
    }
    return starts;
}

/* PCRE2 counts anew at each place where a match could start, so the limits are shared out. */
static uint32_t match_limit(const Pattern *pattern, const char *subject) {
    size_t own = MATCH_LIMIT / (1 + strlen(subject) / 16);
    size_t share = SHARED_MATCH_LIMIT / pattern->sharers / count_starts(pattern, subject);
    return (uint32_t)(share < own ? share : own);
}

bool pattern_search(const Pattern *pattern, Arena *arena, const char *subject, bool *found,
                    Error *error) {
    Arena *scratch = arena_child(arena);
    pcre2_general_context *memory = pcre2_general_context_create(allocate, leave_to_arena, scratch);
    pcre2_match_context *limits = pcre2_match_context_create(memory);
    pcre2_set_match_limit(limits, match_limit(pattern, subject));
    pcre2_set_depth_limit(limits, DEPTH_LIMIT);
    pcre2_set_heap_limit(limits, HEAP_LIMIT_KIB);
    int result = pcre2_match(pattern->code, (PCRE2_SPTR)subject, strlen(subject), 0, 0,
                             pcre2_match_data_create(1, memory), limits);
    arena_free(scratch);
    *found = result >= 0;
    if (result >= PCRE2_ERROR_NOMATCH) {
        return true;
    }
    error_set(error, arena, pattern->text.span, "the pattern `%s` runs away on `%s`: %s",
              pattern->text.text, subject, reason_for(arena, result));
    error->help = "avoid a repeat inside a repeat, such as `(a+)+`";
    return false;
}
