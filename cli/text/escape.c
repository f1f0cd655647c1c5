#include "cli/text/escape.h"

#include <string.h>
#include <utf8proc.h>

#include "analyzer/base/unicode.h"
#include "analyzer/base/vec.h"

typedef struct {
    uint32_t first, last;
} CharacterRange;

/* Controls, and the characters that break lines or reorder text without being seen. */
static const CharacterRange HIDDEN[] = {{0x00, 0x1F},     {0x7F, 0x9F},     {0x061C, 0x061C},
                                        {0x200E, 0x200F}, {0x2028, 0x202E}, {0x2066, 0x2069},
                                        {0xFFFE, 0xFFFF}};

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

static bool is_hidden(uint32_t character) {
    for (size_t i = 0; i < COUNT_OF(HIDDEN) && character >= HIDDEN[i].first; i++) {
        if (character <= HIDDEN[i].last) {
            return true;
        }
    }
    return false;
}

uint32_t utf8_next(const char **cursor) {
    CodePoint character = code_point_at(*cursor);
    *cursor += character.width ? character.width : 1;
    return character.width ? character.value : REPLACEMENT_CHARACTER;
}

void add_terminal_character(Text *text, uint32_t character) {
    if (!is_hidden(character)) {
        text_add_code_point(text, character);
    } else if (character <= 0xFF) {
        text_add_format(text, "\\x%02x", character);
    } else {
        text_add_format(text, "\\u%04x", character);
    }
}

/* How many bytes at its start are printable ASCII that neither a terminal nor JSON needs escaped.
 */
static size_t plain_length(const char *string) {
    const char *at = string;
    while (*at >= ' ' && *at <= '~' && *at != '"' && *at != '\\' && *at != '<' && *at != '[') {
        at++;
    }
    return (size_t)(at - string);
}

void add_terminal_string(Text *text, const char *string) {
    while (*string) {
        size_t plain = plain_length(string);
        text_add_bytes(text, string, plain);
        string += plain;
        if (*string) {
            add_terminal_character(text, utf8_next(&string));
        }
    }
}

const char *escape_terminal(Arena *arena, const char *string) {
    Text text = {.arena = arena};
    add_terminal_string(&text, string);
    return text_string(&text);
}

size_t terminal_width(const char *string) {
    size_t width = 0;
    while (*string) {
        uint32_t character = utf8_next(&string);
        if (is_hidden(character)) {
            width += character <= 0xFF ? strlen("\\x00") : strlen("\\u0000");
        } else {
            width += (size_t)utf8proc_charwidth((utf8proc_int32_t)character);
        }
    }
    return width;
}

static bool comes_after(const char *start, const char *at, const char *prefix) {
    size_t length = strlen(prefix);
    return (size_t)(at - start) >= length && memcmp(at - length, prefix, length) == 0;
}

bool opens_log_command(const char *start, const char *at) {
    return *at == '[' && (comes_after(start, at, "##") || comes_after(start, at, "##vso"));
}

void add_json_string(Text *text, const char *string) {
    const char *start = string;
    text_add_char(text, '"');
    while (*string) {
        size_t plain = plain_length(string);
        if (plain > 0) {
            text_add_bytes(text, string, plain);
            string += plain;
            continue;
        }
        bool opens_tag = string[0] == '<' && (string[1] == '/' || string[1] == '!');
        bool opens_command = opens_log_command(start, string);
        uint32_t character = utf8_next(&string);
        if (character == '"' || character == '\\') {
            text_add_format(text, "\\%c", (char)character);
        } else if (character == '\n') {
            text_add(text, "\\n");
        } else if (opens_tag || opens_command || is_hidden(character)) {
            text_add_format(text, "\\u%04x", character);
        } else {
            text_add_code_point(text, character);
        }
    }
    text_add_char(text, '"');
}

const char *escape_xml(Arena *arena, const char *string) {
    static const char *const ENTITIES[128] = {['&'] = "&amp;",  ['<'] = "&lt;",   ['>'] = "&gt;",
                                              ['"'] = "&quot;", ['\''] = "&#39;", ['\n'] = "&#10;"};
    Text text = {.arena = arena};
    for (const char *at = string; *at;) {
        bool opens_command = opens_log_command(string, at);
        uint32_t character = utf8_next(&at);
        if (opens_command) {
            text_add(&text, "&#91;");
        } else if (character < COUNT_OF(ENTITIES) && ENTITIES[character]) {
            text_add(&text, ENTITIES[character]);
        } else {
            add_terminal_character(&text, character);
        }
    }
    return text_string(&text);
}

const char *escape_uri(Arena *arena, const char *path) {
    Text text = {.arena = arena};
    for (; *path; path++) {
        if (strchr(ALPHANUMERIC "/-._~", *path)) {
            text_add_char(&text, *path);
        } else {
            text_add_format(&text, "%%%02X", (unsigned char)*path);
        }
    }
    return text_string(&text);
}

const char *escape_shell(Arena *arena, const char *word) {
    if (*word && !word[strspn(word, ALPHANUMERIC "/-._=,:+@%")]) {
        return word;
    }
    Text text = {.arena = arena};
    text_add_char(&text, '\'');
    for (; *word; word++) {
        if (*word == '\'') {
            text_add(&text, "'\\''");
        } else {
            text_add_char(&text, *word);
        }
    }
    text_add_char(&text, '\'');
    return text_string(&text);
}
