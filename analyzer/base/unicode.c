#include "analyzer/base/unicode.h"

static const uint32_t SMALLEST_OF_WIDTH[] = {0, 0, 0x80, 0x800, 0x10000};

CodePoint code_point_at(const char *text) {
    unsigned char lead = (unsigned char)text[0];
    if (lead < 0x80) {
        return (CodePoint){lead, 1};
    }
    if (lead < 0xC0 || lead > 0xF4) {
        return (CodePoint){lead, 0};
    }
    size_t width = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    uint32_t value = lead & (0x7FU >> width);
    for (size_t i = 1; i < width; i++) {
        if (((unsigned char)text[i] & 0xC0) != 0x80) {
            return (CodePoint){lead, 0};
        }
        value = value << 6 | ((unsigned char)text[i] & 0x3F);
    }
    bool is_surrogate = value >= 0xD800 && value <= 0xDFFF;
    bool valid = value >= SMALLEST_OF_WIDTH[width] && value <= 0x10FFFF && !is_surrogate;
    return valid ? (CodePoint){value, width} : (CodePoint){lead, 0};
}

void text_add_code_point(Text *text, uint32_t value) {
    static const uint32_t LEAD[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t width = 4;
    while (width > 1 && value < SMALLEST_OF_WIDTH[width]) {
        width--;
    }
    text_add_char(text, (char)(LEAD[width] | value >> 6 * (width - 1)));
    while (--width > 0) {
        text_add_char(text, (char)(0x80 | (value >> 6 * (width - 1) & 0x3F)));
    }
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
