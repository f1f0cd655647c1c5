/*
 * The edits say which lines changed, so a diff needs no search. Each current line keeps its number
 * in the original until an edit touches it, and the numbered lines are the diff's context:
 *
 *     original   a b c       current   a B x c
 *                            origins   1 0 0 3      diff   a -b +B +x c
 */
#include "cli/fix/revision.h"

#include <string.h>

#include "cli/text/escape.h"
#include "cli/text/style.h"

enum {
    CONTEXT_LINES = 3
};

/* Counts from 0, and keeps the line break. */
static Span whole_line(const Source *source, size_t index) {
    size_t end = index + 1 < source->line_count ? source->line_starts[index + 1] : source->length;
    return (Span){source, source->line_starts[index], end};
}

/* A source that ends in a line break has no line after it. */
static size_t count_lines(const Source *source) {
    return source->line_count - (source->line_starts[source->line_count - 1] == source->length);
}

static bool same_text(Span a, Span b) {
    return a.end - a.start == b.end - b.start &&
           memcmp(a.source->text + a.start, b.source->text + b.start, a.end - a.start) == 0;
}

Span without_line_break(Span line) {
    while (line.end > line.start && strchr("\r\n", line.source->text[line.end - 1])) {
        line.end--;
    }
    return line;
}

Revision revision_of(Arena *arena, const Source *source) {
    size_t *origins = ARENA_ARRAY(arena, size_t, source->line_count);
    for (size_t i = 0; i < source->line_count; i++) {
        origins[i] = i + 1;
    }
    return (Revision){source, source, origins};
}

/* That of the line that the offset is on, or of the one before if that is the last. */
static const char *line_break_near(Arena *arena, const Source *source, size_t offset) {
    size_t index = source_position(source, offset).line - 1;
    Span line = whole_line(source, index - (index > 0 && index + 1 == source->line_count));
    line.start = without_line_break(line).end;
    return line.end > line.start ? span_text(arena, line) : "\n";
}

static void add_replacement(Text *text, const char *replacement, const char *line_break) {
    for (const char *at = replacement; *at; at++) {
        if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
            text_add(text, line_break);
        } else if (*at != '\r') {
            text_add_char(text, *at);
        }
    }
}

/* `ends` has where each edit's replacement ends in the new text. */
static size_t *follow_lines(Arena *arena, Revision revision, const Source *after,
                            const TextEdit *edits, const size_t *ends, size_t count) {
    size_t *origins = ARENA_ARRAY(arena, size_t, after->line_count);
    size_t passed = 0;
    size_t target = 0;
    for (size_t i = 0; i < revision.current->line_count; i++) {
        Span line = whole_line(revision.current, i);
        while (passed < count && edits[passed].span.end <= line.start) {
            passed++;
        }
        if (passed < count && edits[passed].span.start < line.start) {
            continue;
        }
        size_t start =
            passed ? ends[passed - 1] + (line.start - edits[passed - 1].span.end) : line.start;
        while (target + 1 < after->line_count && after->line_starts[target] < start) {
            target++;
        }
        if (after->line_starts[target] == start && same_text(line, whole_line(after, target))) {
            origins[target] = revision.origins[i];
        }
    }
    return origins;
}

Revision revision_edited(Arena *arena, Revision revision, const TextEdit *edits, size_t count) {
    const Source *before = revision.current;
    Arena *scratch = arena_child(arena);
    Text text = {.arena = scratch};
    size_t *ends = ARENA_ARRAY(scratch, size_t, count);
    size_t copied = 0;
    for (size_t i = 0; i < count; i++) {
        text_add_bytes(&text, before->text + copied, edits[i].span.start - copied);
        add_replacement(&text, edits[i].replacement,
                        line_break_near(scratch, before, edits[i].span.start));
        ends[i] = text.length;
        copied = edits[i].span.end;
    }
    text_add_bytes(&text, before->text + copied, before->length - copied);
    const Source *after = source_new(arena, before->path, text_string(&text), text.length);
    const size_t *origins = follow_lines(arena, revision, after, edits, ends, count);
    arena_free(scratch);
    return (Revision){revision.original, after, origins};
}

typedef struct {
    const Source *source;
    size_t start, end;
} LineRange;

static void add_lines(Arena *arena, Diff *diff, char mark, LineRange range) {
    for (size_t i = range.start; i < range.end; i++) {
        VEC_PUSH(arena, *diff, (DiffLine){mark, whole_line(range.source, i)});
    }
}

/* Lines that an edit wrote again as they were do not count as changed. */
static void add_change(Arena *arena, Diff *diff, LineRange old, LineRange new) {
    while (old.start < old.end && new.start < new.end &&
           same_text(whole_line(old.source, old.start), whole_line(new.source, new.start))) {
        VEC_PUSH(arena, *diff, (DiffLine){' ', whole_line(old.source, old.start++)});
        new.start++;
    }
    LineRange tail = {old.source, old.end, old.end};
    while (old.start < old.end && new.start < new.end &&
           same_text(whole_line(old.source, old.end - 1), whole_line(new.source, new.end - 1))) {
        tail.start = --old.end;
        new.end--;
    }
    add_lines(arena, diff, '-', old);
    add_lines(arena, diff, '+', new);
    add_lines(arena, diff, ' ', tail);
}

Diff revision_diff(Arena *arena, Revision revision) {
    Diff diff = {0};
    LineRange old = {revision.original, 0, 0};
    LineRange new = {revision.current, 0, 0};
    for (; new.end < count_lines(new.source); new.end++) {
        if (revision.origins[new.end]) {
            old.end = revision.origins[new.end] - 1;
            add_change(arena, &diff, old, new);
            VEC_PUSH(arena, diff, (DiffLine){' ', whole_line(old.source, old.end)});
            old.start = old.end + 1;
            new.start = new.end + 1;
        }
    }
    old.end = count_lines(old.source);
    add_change(arena, &diff, old, new);
    return diff;
}

static Span line_at(const Source *source, size_t offset) {
    return whole_line(source, source_position(source, offset).line - 1);
}

static Diff diff_of_neighbours(Arena *arena, const TextEdit *given, size_t count) {
    TextEdit *edits = arena_copy(arena, given, count * sizeof *edits);
    const Source *source = edits[0].span.source;
    size_t start = line_at(source, edits[0].span.start).start;
    size_t end = line_at(source, edits[count - 1].span.end).end;
    const Source *part = source_new(arena, source->path, source->text + start, end - start);
    for (size_t i = 0; i < count; i++) {
        edits[i].span = (Span){part, edits[i].span.start - start, edits[i].span.end - start};
    }
    return revision_diff(arena, revision_edited(arena, revision_of(arena, part), edits, count));
}

/* An import that a fix adds may be far from its other edits. */
Diff fix_diff(Arena *arena, const Fix *fix) {
    const TextEdit *edits = fix->edits.items;
    Diff all = {0};
    for (size_t first = 0, i = 1; i <= fix->edits.count; i++) {
        if (i < fix->edits.count &&
            edits[i].span.start <= line_at(edits[i].span.source, edits[i - 1].span.end).end) {
            continue;
        }
        Diff part = diff_of_neighbours(arena, edits + first, i - first);
        for (size_t k = 0; k < part.count; k++) {
            VEC_PUSH(arena, all, part.items[k]);
        }
        first = i;
    }
    return all;
}

/* Tabs and line breaks stay as they are, so that `patch` takes the diff. */
static void add_diff_line(Text *text, bool colour, DiffLine line) {
    Span content = without_line_break(line.line);
    const char *source = content.source->text;
    Style style = change_style(line.mark);
    Text piece = {.arena = text->arena};
    text_add_char(&piece, line.mark);
    for (const char *at = source + content.start; at < source + content.end;) {
        uint32_t character = utf8_next(&at);
        if (character == '\t') {
            add_styled(text, colour, style, text_string(&piece));
            text_add_char(text, '\t');
            piece.length = 0;
        } else {
            add_terminal_character(&piece, character);
        }
    }
    add_styled(text, colour, style, text_string(&piece));
    if (line.line.end == content.end) {
        text_add(text, "\n\\ No newline at end of file\n");
    } else {
        text_add(text, line.line.end == content.end + 2 ? "\r\n" : "\n");
    }
}

/* Where the hunk that has the change at `first` ends. */
static size_t hunk_end(Diff diff, size_t first) {
    size_t last = first;
    for (size_t i = first; i < diff.count && i <= last + 2 * (size_t)CONTEXT_LINES + 1; i++) {
        last = diff.items[i].mark == ' ' ? last : i;
    }
    return last + CONTEXT_LINES + 1 < diff.count ? last + CONTEXT_LINES + 1 : diff.count;
}

void add_unified_diff(Text *text, bool colour, Revision revision) {
    Arena *arena = text->arena;
    Diff diff = revision_diff(arena, revision);
    size_t removed = 0;
    size_t added = 0;
    for (size_t i = 0; i < diff.count; i++) {
        if (diff.items[i].mark == ' ') {
            continue;
        }
        if (removed + added == 0) {
            const char *path = escape_terminal(arena, revision.original->path);
            text_add_format(text, "--- %s\t\n+++ %s\t\n", path, path);
        }
        size_t start = i > CONTEXT_LINES ? i - CONTEXT_LINES : 0;
        size_t end = hunk_end(diff, i);
        size_t old_start = start - added + 1;
        size_t new_start = start - removed + 1;
        Text body = {.arena = arena};
        for (i = start; i < end; i++) {
            removed += diff.items[i].mark == '-';
            added += diff.items[i].mark == '+';
            add_diff_line(&body, colour, diff.items[i]);
        }
        add_styled(text, colour, STYLE_CYAN,
                   str_format(arena, "@@ -%zu,%zu +%zu,%zu @@", old_start,
                              end - added + 1 - old_start, new_start,
                              end - removed + 1 - new_start));
        text_add_format(text, "\n%s", text_string(&body));
    }
}
