/*
 * Most patterns hold plain text that every match must contain: `^old/.*_v12\.yaml` has "old/" and
 * "_v12.yaml". Each pattern is filed in a trie under the piece that the fewest others share. A
 * search walks the trie from each place in the path, and tries the patterns that it meets. Those
 * with no such piece are at the root, and always tried.
 */
#include "cli/layouts/pattern_set.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "cli/layouts/pattern.h"
#include "cli/text/table.h"
#include "cli/text/words.h"

/* In one set. Aliases can repeat a list, so a limit for each list would be none. */
enum {
    MAX_PATTERNS = 10000,
    MAX_PATTERN_BYTES = 16 << 20,
    LONGEST_PIECE = 64
};

typedef struct TrieNode {
    struct TrieNode *child, *sibling;
    PatternNumbers patterns;
    char letter;
} TrieNode;

struct PatternSet {
    Arena *arena;
    Words texts;
    VEC(const Pattern *) compiled;
    TrieNode root;
};

/* Past the `]` that closes the class at `at`, or NULL. */
static const char *skip_class(const char *at) {
    at += 1 + (at[1] == '^');
    for (at += *at == ']'; *at && *at != ']'; at++) {
        if (*at == '[') {
            return NULL;
        }
        at += *at == '\\' && at[1];
    }
    return *at ? at + 1 : NULL;
}

/* Syntax that could change what plain text means, such as `(?i)`, gives no pieces at all. */
static bool is_plain_syntax(const char *pattern) {
    for (const char *at = pattern; *at; at++) {
        bool has_flags = at[0] == '(' && (at[1] == '*' || (at[1] == '?' && at[2] != ':'));
        if (has_flags || (*at == '\\' && (!*++at || (isalnum((unsigned char)*at) &&
                                                     !strchr("bBdDsSwWAzZ", *at))))) {
            return false;
        }
    }
    return true;
}

static void end_piece(Text *piece, Strings *pieces) {
    size_t dropped = piece->length > LONGEST_PIECE ? piece->length - LONGEST_PIECE : 0;
    if (piece->length > 0) {
        VEC_PUSH(piece->arena, *pieces,
                 str_copy(piece->arena, piece->data + dropped, piece->length - dropped));
    }
    piece->length = 0;
}

/* The plain text outside groups, without the characters that a repeat makes optional. */
static Strings required_pieces(Arena *arena, const char *pattern) {
    Strings pieces = {0};
    Text piece = {.arena = arena};
    int depth = 0;
    const char *at = is_plain_syntax(pattern) ? pattern : NULL;
    while (at && *at && (*at != '|' || depth > 0)) {
        bool is_escape = *at == '\\';
        unsigned char letter = (unsigned char)at[is_escape];
        bool is_plain = is_escape ? !isalnum(letter) : !strchr("^$.[]()|?*+{}", letter);
        if (is_plain && depth == 0 && letter < 0x80) {
            text_add_char(&piece, (char)letter);
        } else {
            piece.length -= piece.length > 0 && strchr("?*{", *at);
            end_piece(&piece, &pieces);
        }
        depth += (*at == '(') - (*at == ')');
        if (*at == '[') {
            at = skip_class(at);
        } else {
            at += 1 + is_escape + (*at == '{' ? strspn(at + 1, "0123456789, ") : 0);
        }
    }
    end_piece(&piece, &pieces);
    return at && !*at ? pieces : (Strings){0};
}

static TrieNode *child_with(const TrieNode *node, char letter) {
    TrieNode *child = node->child;
    while (child && child->letter != letter) {
        child = child->sibling;
    }
    return child;
}

static void file_under(PatternSet *set, const char *piece, size_t number) {
    TrieNode *node = &set->root;
    for (; *piece; piece++) {
        if (!child_with(node, *piece)) {
            TrieNode child = {.sibling = node->child, .letter = *piece};
            node->child = arena_copy(set->arena, &child, sizeof child);
        }
        node = child_with(node, *piece);
    }
    VEC_PUSH(set->arena, node->patterns, number);
}

static void file_patterns(PatternSet *set) {
    Arena *scratch = arena_child(set->arena);
    Table sharers = {.arena = scratch};
    Strings *pieces = ARENA_ARRAY(scratch, Strings, set->texts.count);
    for (size_t i = 0; i < set->texts.count; i++) {
        pieces[i] = required_pieces(scratch, set->texts.items[i].text);
        for (size_t k = 0; k < pieces[i].count; k++) {
            table_use(&sharers, pieces[i].items[k]);
        }
    }
    for (size_t i = 0; i < set->texts.count; i++) {
        const char *best = "";
        size_t fewest = SIZE_MAX;
        for (size_t k = 0; k < pieces[i].count; k++) {
            const char *piece = pieces[i].items[k];
            size_t uses = table_find(&sharers, piece)->uses;
            if (uses < fewest || (uses == fewest && strlen(piece) > strlen(best))) {
                best = piece;
                fewest = uses;
            }
        }
        file_under(set, best, i);
    }
    arena_free(scratch);
}

static bool refuse_glob(Arena *arena, Word glob, Error *error) {
    Text pattern = {.arena = arena};
    for (const char *at = glob.text + (str_starts_with(glob.text, "./") ? 2 : 0); *at; at++) {
        if (*at == '*' || *at == '?') {
            text_add(&pattern, *at == '*' ? ".*" : ".");
        } else {
            text_add_format(&pattern, "%s%c", strchr(".+(){}|$", *at) ? "\\" : "", *at);
        }
    }
    error_set(error, arena, glob.span, "`%s` is a glob, but patterns are regular expressions",
              glob.text);
    error->help = str_format(arena, "write '%s'", text_string(&pattern));
    return false;
}

const PatternSet *pattern_set_compile(Arena *arena, Words texts, Error *error) {
    PatternSet *set = arena_copy(arena, &(PatternSet){.arena = arena, .texts = texts}, sizeof *set);
    size_t bytes = 0;
    for (size_t i = 0; i < texts.count; i++) {
        if (i == MAX_PATTERNS || bytes > MAX_PATTERN_BYTES) {
            error_set(error, arena, texts.items[i].span,
                      "a configuration may have %d patterns, which compile to %s", MAX_PATTERNS,
                      str_from_bytes(arena, MAX_PATTERN_BYTES));
            return NULL;
        }
        if (strstr(texts.items[i].text, "/*.")) {
            refuse_glob(arena, texts.items[i], error);
            return NULL;
        }
        const Pattern *pattern = pattern_compile(arena, texts.items[i], texts.count, error);
        if (!pattern) {
            return NULL;
        }
        bytes += pattern_bytes(pattern);
        VEC_PUSH(arena, set->compiled, pattern);
    }
    file_patterns(set);
    return set;
}

/* Whether the glob names the file or a folder above it, from any folder of "./PATH" on. */
static bool matches_as_glob(Arena *scratch, const char *glob, const char *dotted) {
    if (!strpbrk(glob, "*?") && !str_starts_with(glob, "./")) {
        return false;
    }
    const char *below = str_format(scratch, "%s%s*", glob, str_ends_with(glob, "/") ? "" : "/");
    for (const char *at = dotted; at; at = strchr(at, '/') ? strchr(at, '/') + 1 : NULL) {
        bool may_start_here = at != dotted || str_starts_with(glob, "./");
        if (may_start_here && (fnmatch(glob, at, 0) == 0 || fnmatch(below, at, 0) == 0)) {
            return true;
        }
    }
    return false;
}

static bool try_patterns(const PatternSet *set, Arena *scratch, const TrieNode *node,
                         const char *dotted, PatternNumbers *found, Error *error) {
    for (size_t i = 0; i < node->patterns.count; i++) {
        size_t number = node->patterns.items[i];
        Word text = set->texts.items[number];
        bool matches = false;
        if (!pattern_search(set->compiled.items[number], set->arena, dotted + strlen("./"),
                            &matches, error)) {
            return false;
        }
        if (matches) {
            VEC_PUSH(scratch, *found, number);
        } else if (matches_as_glob(scratch, text.text, dotted)) {
            return refuse_glob(set->arena, text, error);
        }
    }
    return true;
}

bool pattern_set_search(const PatternSet *set, Arena *scratch, const char *path,
                        PatternNumbers *found, Error *error) {
    const char *dotted = str_format(scratch, "./%s", path);
    bool fine = try_patterns(set, scratch, &set->root, dotted, found, error);
    for (const char *start = dotted; fine && *start; start++) {
        const TrieNode *node = &set->root;
        for (const char *at = start; fine && *at && (node = child_with(node, *at)); at++) {
            /* A piece that the path has twice is tried at its first place. */
            bool is_first =
                node->patterns.count > 0 &&
                strstr(dotted, str_copy(scratch, start, (size_t)(at + 1 - start))) == start;
            fine = !is_first || try_patterns(set, scratch, node, dotted, found, error);
        }
    }
    return fine;
}
