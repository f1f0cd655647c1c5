/*
 * This is the value that GitHub's upload action fills in where it is missing, and it warns of any
 * other. It is a polynomial in the first 100 UTF-16 units from the line's start, without spaces and
 * tabs, and then the number of lines up to this one that have the same.
 */
#include "cli/formats/line_hash.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cli/text/escape.h"

enum {
    UNITS = 100,
    FACTOR = 37,
    END_OF_FILE = 0xFFFF,
    BYTE_ORDER_MARK = 0xFEFF
};

typedef struct {
    uint64_t value;
    uint32_t line, repeat;
} LineHash;

typedef struct {
    uint64_t value;
    int units;
} Polynomial;

static void add_unit(Polynomial *hash, uint32_t unit) {
    if (hash->units++ < UNITS) {
        hash->value = hash->value * FACTOR + unit;
    }
}

static uint64_t hash_of_line(const Source *source, size_t index) {
    Polynomial hash = {0};
    if (index == 0 && source->has_mark) {
        add_unit(&hash, BYTE_ORDER_MARK);
    }
    for (const char *at = source->text + source->line_starts[index]; *at && hash.units < UNITS;) {
        uint32_t character = utf8_next(&at);
        if (character > 0xFFFF) {
            add_unit(&hash, 0xD800 + ((character - 0x10000) >> 10));
            add_unit(&hash, 0xDC00 + (character & 0x3FF));
        } else if (character == '\r') {
            add_unit(&hash, '\n');
            at += *at == '\n';
        } else if (character != ' ' && character != '\t') {
            add_unit(&hash, character);
        }
    }
    add_unit(&hash, END_OF_FILE);
    while (hash.units < UNITS) {
        add_unit(&hash, 0);
    }
    return hash.value;
}

static int compare_lines(const void *a, const void *b) {
    const LineHash *first = a, *second = b;
    return (first->line > second->line) - (first->line < second->line);
}

static int compare_values(const void *a, const void *b) {
    const LineHash *first = a, *second = b;
    int order = (first->value > second->value) - (first->value < second->value);
    return order ? order : compare_lines(a, b);
}

static LineHash *hash_lines(Arena *arena, const Source *source) {
    size_t count = source->line_count;
    LineHash *hashes = ARENA_ARRAY(arena, LineHash, count);
    for (size_t i = 0; i < count; i++) {
        hashes[i] = (LineHash){hash_of_line(source, i), (uint32_t)i, 1};
    }
    qsort(hashes, count, sizeof *hashes, compare_values);
    for (size_t i = 1; i < count; i++) {
        hashes[i].repeat += hashes[i].value == hashes[i - 1].value ? hashes[i - 1].repeat : 0;
    }
    qsort(hashes, count, sizeof *hashes, compare_lines);
    return hashes;
}

const char *line_hash(Table *files, Arena *arena, const Source *source, size_t line) {
    TableEntry *entry =
        table_use(files, str_format(arena, "%zu %s", source->line_count, source->path));
    entry->value = entry->value ? entry->value : hash_lines(files->arena, source);
    const LineHash *hash = (const LineHash *)entry->value + line - 1;
    return str_format(arena, "%" PRIx64 ":%" PRIu32, hash->value, hash->repeat);
}
