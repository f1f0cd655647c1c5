#include "analyzer/base/source.h"

#include "analyzer/base/vec.h"

const Source *source_new(Arena *arena, const char *path, const char *text, size_t length) {
    Source *source = ARENA_NEW(arena, Source);
    source->path = str_format(arena, "%s", path);
    source->text = str_copy(arena, text, length);
    source->length = length;
    VEC(size_t) starts = {0};
    VEC_PUSH(arena, starts, 0);
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '\n' || (text[i] == '\r' && source->text[i + 1] != '\n')) {
            VEC_PUSH(arena, starts, i + 1);
        }
    }
    source->line_starts = starts.items;
    source->line_count = starts.count;
    return source;
}

Position source_position(const Source *source, size_t offset) {
    size_t line = 0;
    size_t beyond = source->line_count;
    while (beyond - line > 1) {
        size_t middle = line + (beyond - line) / 2;
        if (source->line_starts[middle] <= offset) {
            line = middle;
        } else {
            beyond = middle;
        }
    }
    Position position = {line + 1, 1};
    for (size_t i = source->line_starts[line]; i < offset && i < source->length; i++) {
        position.column += ((unsigned char)source->text[i] & 0xC0) != 0x80;
    }
    return position;
}

Span source_line(const Source *source, size_t line) {
    size_t start = source->line_starts[line - 1];
    size_t end = line < source->line_count ? source->line_starts[line] : source->length;
    while (end > start && (source->text[end - 1] == '\n' || source->text[end - 1] == '\r')) {
        end--;
    }
    return (Span){source, start, end};
}

const char *span_text(Arena *arena, Span span) {
    return span.source ? str_copy(arena, span.source->text + span.start, span.end - span.start)
                       : "";
}

Excerpt excerpt_of_source(const Source *source) {
    return (Excerpt){.source = source, .text = source->text, .length = source->length};
}

Span excerpt_span(const Excerpt *excerpt, size_t start, size_t end) {
    if (!excerpt->offsets) {
        return (Span){excerpt->source, excerpt->start + start, excerpt->start + end};
    }
    size_t first = excerpt->offsets[start];
    size_t beyond = end > start ? excerpt->offsets[end - 1] + 1 : first;
    beyond = beyond < excerpt->source->length ? beyond : excerpt->source->length;
    return (Span){excerpt->source, first, beyond > first ? beyond : first};
}

bool error_set(Error *error, Arena *arena, Span span, const char *format, ...) {
    if (!error->message) {
        va_list arguments;
        va_start(arguments, format);
        *error = (Error){.span = span, .message = str_vformat(arena, format, arguments)};
        va_end(arguments);
    }
    return false;
}
