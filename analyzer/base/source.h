/* Files, places in them, and errors that point at a place. */
#ifndef MULLION_BASE_SOURCE_H
#define MULLION_BASE_SOURCE_H

#include <stdint.h>

#include "analyzer/base/text.h"

typedef struct Source {
    const char *path;
    const char *text; /* UTF-8 without a byte order mark, followed by NUL */
    size_t length;
    const size_t *line_starts;
    size_t line_count;
    const char *encoding; /* of its file, as iconv names it; NULL if it is no file's text */
    bool has_mark;        /* its file starts with a byte order mark */
    /* If this text was written out from another that the user typed: that one, and where in it
     * each byte of this one, and its end, is to be shown. Else NULL. */
    const struct Source *typed;
    const size_t *typed_offsets;
} Source;

/* Bytes `start` up to `end` of a source. A zeroed span is no place at all. */
typedef struct {
    const Source *source;
    size_t start, end;
} Span;

/* Both count from 1, and columns count code points. */
typedef struct {
    size_t line, column;
} Position;

/* Copies the text. Lines end at LF, CRLF or CR. */
const Source *source_new(Arena *arena, const char *path, const char *text, size_t length);
Position source_position(const Source *source, size_t offset);

/* A line without its line break. */
Span source_line(const Source *source, size_t line);

const char *span_text(Arena *arena, Span span);

static inline bool span_equal(Span a, Span b) {
    return a.source == b.source && a.start == b.start && a.end == b.end;
}

static inline bool span_holds(Span outer, Span inner) {
    return outer.source == inner.source && outer.start <= inner.start && inner.end <= outer.end;
}

static inline bool span_overlaps(Span a, Span b) {
    return a.source == b.source && a.start < b.end && b.start < a.end;
}

/* Text taken out of a source, such as a YAML scalar without its quotes and indentation. */
typedef struct {
    const Source *source;
    const char *text;
    size_t length;
    size_t start;          /* where text[0] is in the source, if `offsets` is NULL */
    const size_t *offsets; /* else where each byte is, and one more entry for the end */
} Excerpt;

/* Where one of its bytes is in the source. */
static inline size_t excerpt_offset(Excerpt excerpt, size_t i) {
    return excerpt.offsets ? excerpt.offsets[i] : excerpt.start + i;
}

Excerpt excerpt_of_source(const Source *source);
Span excerpt_span(const Excerpt *excerpt, size_t start, size_t end);

/* Why an input cannot be used. */
typedef struct {
    Span span;
    const char *message; /* NULL while there is no error */
    const char *help;    /* the way out, or NULL */
} Error;

/* Fills in the error unless it holds one already. Returns false, for `return error_set(...)`. */
bool error_set(Error *error, Arena *arena, Span span, const char *format, ...) PRINTF_LIKE(4, 5);

#endif
