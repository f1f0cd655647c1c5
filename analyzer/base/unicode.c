#include "analyzer/base/unicode.h"

#include <utf8proc.h>

CodePoint code_point_at(const char *text) {
    if ((unsigned char)text[0] < 0x80) {
        return (CodePoint){(unsigned char)text[0], 1};
    }
    utf8proc_int32_t value = 0;
    utf8proc_ssize_t width = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &value);
    if (width <= 0) {
        return (CodePoint){(unsigned char)text[0], 0};
    }
    return (CodePoint){(uint32_t)value, (size_t)width};
}

void text_add_code_point(Text *text, uint32_t value) {
    utf8proc_uint8_t bytes[4];
    utf8proc_ssize_t width = utf8proc_encode_char((utf8proc_int32_t)value, bytes);
    text_add_bytes(text, (const char *)bytes, (size_t)width);
}

bool is_unusual_space(uint32_t value) {
    return value == 0x85 || value == 0xA0 || (value >= 0x2000 && value <= 0x200A) ||
           value == 0x2028 || value == 0x2029 || value == 0x202F || value == 0x3000;
}

char ascii_look_alike(uint32_t value) {
    switch (value) {
    case 0x2018:
    case 0x2019:
        return '\'';
    case 0x201C:
    case 0x201D:
    case 0x201E:
        return '"';
    case 0x2013:
    case 0x2212:
        return '-';
    default:
        return 0;
    }
}
