/* `# mullion: allow` comments, and the code that each of them covers. */
#include <string.h>

#include "analyzer/interpreter/files/module.h"

enum {
    MAX_FILE_WAIVERS = 1000
};

static const char *after_indent(Span line) {
    const char *text = line.source->text + line.start;
    return text + strspn(text, " \t");
}

static bool has_code(Span line) {
    return !strchr("#\r\n", *after_indent(line));
}

/* The line that the comment is on or, if it stands alone, the next that has code. */
static Span line_spoken_of(Span comment) {
    const Source *source = comment.source;
    size_t number = source_position(source, comment.start).line;
    while (!has_code(source_line(source, number)) && number < source->line_count) {
        number++;
    }
    return source_line(source, number);
}

/* Whether the line is like `y = (` or `)`, so that a comment on it cannot mean the line alone. */
static bool is_only_bracket(Span line) {
    const char *code = after_indent(line);
    size_t length = strcspn(code, "#\r\n"), first = strcspn(code, "([{");
    return strspn(code, ")]} \t") >= length ||
           (first < length && first + strspn(code + first, "([{ \t") >= length);
}

typedef struct {
    Waivers *waivers;
    size_t next; /* the first whose line does not end before the statement at hand */
} Widening;

/* A simple statement may have several lines. A comment above the first covers them all. */
static bool widen_to_statements(void *context, const PyNode *node) {
    Widening *widening = context;
    Waivers *waivers = widening->waivers;
    if (node->kind == PY_BLOCK || node->body || node->kind == PY_MATCH) {
        return widening->next < waivers->count;
    }
    Span statement = node->span;
    while (widening->next < waivers->count &&
           waivers->items[widening->next].scope.end <= statement.start) {
        widening->next++;
    }
    for (size_t i = widening->next;
         i < waivers->count && waivers->items[i].scope.start < statement.end; i++) {
        Span *scope = &waivers->items[i].scope;
        bool opens = scope->start <= statement.start, closes = scope->end >= statement.end;
        bool is_above = waivers->items[i].rule.span.start < scope->start;
        if (opens && !closes && (is_above || is_only_bracket(*scope))) {
            scope->end = statement.end;
        } else if (closes && !opens && is_only_bracket(*scope)) {
            scope->start = statement.start;
        }
    }
    return false;
}

/* `allow RULE, RULE`, and after that any text, such as the reason. */
static void add_waivers(Arena *arena, const PyNode *comment, Waivers *waivers) {
    static const char RULE_CHARACTERS[] = "abcdefghijklmnopqrstuvwxyz-_";
    const char *at = comment->text + strspn(comment->text, " ");
    if (!str_starts_with(at, "allow ")) {
        return;
    }
    Span scope = line_spoken_of(comment->span);
    at += strlen("allow");
    do {
        at += strspn(at, ", ");
        size_t length = strspn(at, RULE_CHARACTERS);
        size_t start = comment->span.start + (size_t)(at - comment->text);
        if (length > 0 && start + length <= comment->span.end) {
            Word rule = {str_copy(arena, at, length), {scope.source, start, start + length}};
            VEC_PUSH(arena, *waivers, {rule, scope});
        }
        at += length;
    } while (*at == ',');
}

bool waivers_in_comments(Arena *arena, const PyNode *tree, Waivers *waivers, Error *error) {
    for (size_t i = 0; i < tree->items.count; i++) {
        add_waivers(arena, tree->items.items[i], waivers);
        if (waivers->count > MAX_FILE_WAIVERS) {
            return error_set(error, arena, waivers->items[MAX_FILE_WAIVERS].rule.span,
                             "a file may have at most %d waivers", MAX_FILE_WAIVERS);
        }
    }
    py_walk(arena, tree->body, widen_to_statements, &(Widening){waivers, 0});
    return true;
}
