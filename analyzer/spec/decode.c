/* A file's bytes into UTF-8 text: byte order marks, UTF-16, and the limits on a file's size. */
#include <string.h>

#include "analyzer/base/unicode.h"
#include "analyzer/spec/limits.h"
#include "analyzer/spec/spec.h"

typedef enum {
    UTF_8,
    UTF_16_LITTLE,
    UTF_16_BIG
} Encoding;

typedef struct {
    Encoding encoding;
    size_t mark_length;
} FileForm;

static FileForm form_of(const char *bytes, size_t length) {
    if (length >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0) {
        return (FileForm){UTF_8, 3};
    }
    if (length < 2) {
        return (FileForm){UTF_8, 0};
    }
    if (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0) {
        return (FileForm){bytes[0] == '\xFF' ? UTF_16_LITTLE : UTF_16_BIG, 2};
    }
    /* Without a mark, the first character gives it away, as it is ASCII. */
    if ((bytes[0] == 0) != (bytes[1] == 0)) {
        return (FileForm){bytes[0] ? UTF_16_LITTLE : UTF_16_BIG, 0};
    }
    return (FileForm){UTF_8, 0};
}

static uint32_t unit_at(const char *bytes, Encoding encoding) {
    uint32_t first = (unsigned char)bytes[0];
    uint32_t second = (unsigned char)bytes[1];
    return encoding == UTF_16_LITTLE ? second << 8 | first : first << 8 | second;
}

/* Stops at the first fault, and says whether there was none. */
static bool from_utf16(Text *text, const char *bytes, size_t length, Encoding encoding) {
    for (size_t i = 0; i + 2 <= length; i += 2) {
        uint32_t value = unit_at(bytes + i, encoding);
        if (value >= 0xD800 && value <= 0xDFFF) {
            uint32_t low = i + 4 <= length ? unit_at(bytes + i + 2, encoding) : 0;
            if (value >= 0xDC00 || low < 0xDC00 || low > 0xDFFF) {
                return false;
            }
            value = 0x10000 + ((value - 0xD800) << 10) + (low - 0xDC00);
            i += 2;
        }
        text_add_code_point(text, value);
    }
    return length % 2 == 0;
}

/* The length of the part that is UTF-8 without NUL. */
static size_t valid_length(const char *bytes, size_t length) {
    size_t at = 0;
    while (at < length && bytes[at]) {
        if ((unsigned char)bytes[at] < 0x80) {
            at++;
            continue;
        }
        char padded[4] = {0};
        memcpy(padded, bytes + at, length - at < 4 ? length - at : 4);
        size_t width = code_point_at(padded).width;
        if (!width) {
            break;
        }
        at += width;
    }
    return at;
}

static size_t count_lines(const char *text, size_t length) {
    size_t lines = 0;
    for (size_t i = 0; i < length; i++) {
        lines += text[i] == '\n' || (text[i] == '\r' && (i + 1 == length || text[i + 1] != '\n'));
    }
    return lines;
}

static Span end_of(Arena *arena, const char *path, const char *text, size_t length) {
    return (Span){source_new(arena, path, text, length), length, length};
}

static const Source *checked_source(Arena *arena, const char *path, const char *text, size_t length,
                                    bool complete, Error *error) {
    if (count_lines(text, length) > MAX_SOURCE_LINES) {
        error_set(error, arena, end_of(arena, path, "", 0), "the file has more than %d lines",
                  MAX_SOURCE_LINES);
        return NULL;
    }
    size_t valid = valid_length(text, length);
    if (valid == length && complete) {
        return source_new(arena, path, text, length);
    }
    Span span = end_of(arena, path, text, valid);
    if (valid == length) {
        error_set(error, arena, span, "the file is not valid UTF-16 from here on");
    } else if (text[valid]) {
        error_set(error, arena, span, "byte 0x%02X is not UTF-8", (unsigned char)text[valid]);
    } else {
        error_set(error, arena, span, "a NUL byte: the file is binary, or UTF-32");
    }
    error->help = "save the file as UTF-8 text";
    return NULL;
}

const Source *source_decode(Arena *arena, const char *path, const char *bytes, size_t length,
                            Error *error) {
    if (length > MAX_SOURCE_BYTES) {
        error_set(error, arena, end_of(arena, path, "", 0), "the file is larger than %s",
                  str_from_bytes(arena, MAX_SOURCE_BYTES));
        return NULL;
    }
    FileForm form = form_of(bytes, length);
    bytes += form.mark_length;
    length -= form.mark_length;
    if (form.encoding == UTF_8) {
        return checked_source(arena, path, bytes, length, true, error);
    }
    /* No unit of UTF-16 takes more than three bytes of UTF-8. */
    Text text = {.arena = arena_child(arena), .capacity = length / 2 * 3 + 1};
    text.data = arena_alloc(text.arena, text.capacity, 1);
    bool complete = from_utf16(&text, bytes, length, form.encoding);
    const Source *source = checked_source(arena, path, text.data, text.length, complete, error);
    arena_free(text.arena);
    return source;
}
