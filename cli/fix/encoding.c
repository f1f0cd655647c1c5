#include "cli/fix/encoding.h"

#include <string.h>

#include "analyzer/base/unicode.h"
#include "cli/text/escape.h"

static void add_unit(Text *text, CodeUnits units, uint32_t unit) {
    int first_shift = units == UNITS_UTF16_BIG ? 8 : 0;
    text_add_char(text, (char)(unit >> first_shift & 0xFF));
    text_add_char(text, (char)(unit >> (8 - first_shift) & 0xFF));
}

static void add_character(Text *text, CodeUnits units, uint32_t character) {
    if (units == UNITS_UTF8) {
        text_add_code_point(text, character);
    } else if (character < 0x10000) {
        add_unit(text, units, character);
    } else {
        add_unit(text, units, 0xD800 + ((character - 0x10000) >> 10));
        add_unit(text, units, 0xDC00 + (character & 0x3FF));
    }
}

Bytes encode(Arena *arena, const Source *source, Encoding encoding) {
    Text text = {.arena = arena};
    if (encoding.has_mark) {
        add_character(&text, encoding.units, BYTE_ORDER_MARK);
    }
    for (const char *at = source->text; at < source->text + source->length;) {
        add_character(&text, encoding.units, utf8_next(&at));
    }
    return (Bytes){text_string(&text), text.length};
}

bool encoding_of(Arena *arena, Bytes bytes, const Source *source, Encoding *encoding) {
    bool found = false;
    for (int i = 0; i < 2 * UNITS_COUNT && !found; i++) {
        Arena *scratch = arena_child(arena);
        *encoding = (Encoding){(CodeUnits)(i / 2), i % 2};
        Bytes again = encode(scratch, source, *encoding);
        found = again.length == bytes.length && memcmp(again.data, bytes.data, bytes.length) == 0;
        arena_free(scratch);
    }
    return found;
}
