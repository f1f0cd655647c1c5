/* A file's bytes into UTF-8 text and back, and the limits on a file's size. */
#include <ctype.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>

#include "analyzer/base/unicode.h"
#include "analyzer/spec/limits.h"
#include "analyzer/spec/spec.h"

#define UTF8_MARK "\xEF\xBB\xBF"

enum {
    MOST_GROWTH = 3 /* no byte of one encoding takes more bytes than this in another */
};

typedef struct {
    char *data; /* followed by NUL; NULL if iconv lacks the encoding */
    size_t length;
    bool whole; /* else it ends at the first fault */
    size_t read;
} Converted;

static Converted convert(Arena *arena, const char *from, const char *to, const char *bytes,
                         size_t length) {
    size_t left = length, room = length * (str_equal(from, to) ? 1 : MOST_GROWTH);
    char *data = arena_alloc(arena, room + 1, 1), *end = data;
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1) {
        return (Converted){0};
    }
    iconv(converter, (char **)&bytes, &left, &end, &room);
    iconv_close(converter);
    return (Converted){data, (size_t)(end - data), left == 0, length - left};
}

/* What a Python file declares in a comment on one of its first two lines, or NULL. */
static const char *declared_coding(Arena *arena, const char *bytes, size_t length) {
    const char *line = str_copy(arena, bytes, length < 1024 ? length : 1024);
    for (int number = 1; number <= 2 && strchr("#\r\n", line[strspn(line, " \t\f")]); number++) {
        const char *end = line + strcspn(line, "\r\n");
        for (const char *at = line; (at = strstr(at, "coding")) && at < end;) {
            at += strlen("coding");
            if (*at != ':' && *at != '=') {
                continue;
            }
            Text name = {.arena = arena};
            at += 1 + strspn(at + 1, " \t");
            for (; isalnum((unsigned char)*at) || (*at && strchr("-_.", *at)); at++) {
                text_add_char(&name, (char)(*at == '_' ? '-' : toupper((unsigned char)*at)));
            }
            if (name.length > 0) {
                return name.data;
            }
        }
        line = end + (str_starts_with(end, "\r\n") ? 2 : *end != '\0');
    }
    return NULL;
}

/* Where iconv spells one of Python's names otherwise, or means something else by it. */
static const char *iconv_name(const char *coding) {
    static const char *const NAMES[][2] = {
        {"UTF-8", "UTF-8"},     {"UTF8", "UTF-8"}, {"LATIN-1", "LATIN1"}, {"ISO-LATIN-1", "LATIN1"},
        {"SHIFT-JIS", "CP932"}, {"SJIS", "CP932"}, {"MAC-ROMAN", "MAC"}};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (str_starts_with(coding, NAMES[i][0]) && strchr("-", coding[strlen(NAMES[i][0])])) {
            return NAMES[i][1];
        }
    }
    return coding;
}

/* As YAML and Python define it. UTF-16 without a mark shows in its first character, an ASCII one.
 */
static const char *encoding_of(Arena *arena, const char *path, const char *bytes, size_t length) {
    if (length >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || (bytes[0] && !bytes[1]))) {
        return "UTF-16LE";
    }
    if (length >= 2 && (memcmp(bytes, "\xFE\xFF", 2) == 0 || (!bytes[0] && bytes[1]))) {
        return "UTF-16BE";
    }
    const char *coding = str_ends_with(path, ".py") ? declared_coding(arena, bytes, length) : NULL;
    return coding ? iconv_name(coding) : "UTF-8";
}

/* The length of the part before a NUL, or a code past Unicode's last, which iconv lets through. */
static size_t valid_length(const char *text) {
    const char *at = text;
    for (size_t width = 1; *at && width; at += width) {
        width = (unsigned char)*at < 0xF4 ? 1 : code_point_at(at).width;
    }
    return (size_t)(at - text);
}

static size_t count_lines(const char *text, size_t length) {
    size_t lines = 0;
    for (size_t i = 0; i < length; i++) {
        lines += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
    }
    return lines;
}

static Span end_of(Arena *arena, const char *path, const char *text, size_t length) {
    return (Span){source_new(arena, path, text, length), length, length};
}

static const Source *decode(Arena *arena, Arena *scratch, const char *path, const char *bytes,
                            size_t length, Error *error) {
    const char *encoding = str_format(arena, "%s", encoding_of(scratch, path, bytes, length));
    Converted text = convert(scratch, encoding, "UTF-8", bytes, length);
    if (!text.data) {
        error_set(error, arena, end_of(arena, path, "", 0), "the encoding %s is unknown", encoding);
        error->help = "save the file as UTF-8 text";
        return NULL;
    }
    size_t mark = str_starts_with(text.data, UTF8_MARK) ? strlen(UTF8_MARK) : 0;
    text.data += mark;
    text.length -= mark;
    if (count_lines(text.data, text.length) > MAX_SOURCE_LINES) {
        error_set(error, arena, end_of(arena, path, "", 0), "the file has more than %d lines",
                  MAX_SOURCE_LINES);
        return NULL;
    }
    size_t valid = valid_length(text.data);
    Source *source = (Source *)source_new(arena, path, text.data, valid);
    source->encoding = encoding;
    source->has_mark = mark > 0;
    if (valid == text.length && text.whole) {
        return source;
    }
    Span span = {source, valid, valid};
    unsigned char byte = (unsigned char)(valid < text.length ? text.data[valid] : bytes[text.read]);
    if (valid < text.length && !byte) {
        error_set(error, arena, span, "a NUL byte: the file is binary, or UTF-32");
    } else if (str_starts_with(encoding, "UTF-16")) {
        error_set(error, arena, span, "the file is not valid UTF-16 from here on");
    } else {
        error_set(error, arena, span, "byte 0x%02X is not %s", byte, encoding);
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
    Arena *scratch = arena_child(arena);
    const Source *source = decode(arena, scratch, path, bytes, length, error);
    arena_free(scratch);
    return source;
}

const char *source_encode(Arena *arena, const Source *source, const Source *like, size_t *length) {
    const char *text = str_format(arena, "%s%s", like->has_mark ? UTF8_MARK : "", source->text);
    Converted bytes = convert(arena, "UTF-8", like->encoding, text, strlen(text));
    *length = bytes.length;
    return bytes.whole ? bytes.data : NULL;
}
