/*
 * Changes that mostly keep an input well-formed, so that it gets past the parsers: another number,
 * a line less, or a line of another input. libFuzzer's own changes to bytes get the other turns.
 */
#include <ctype.h>
#include <string.h>

#include "analyzer/base/vec.h"
#include "tests/fuzz/harness.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t room, unsigned seed);

typedef struct {
    size_t start, end;
} Range;

static size_t below(unsigned *seed, size_t count) {
    *seed = *seed * 1103515245U + 12345U;
    return (*seed >> 8) % count;
}

static Range line_around(const uint8_t *data, size_t size, size_t at) {
    Range line = {at, at};
    while (line.start > 0 && data[line.start - 1] != '\n') {
        line.start--;
    }
    while (line.end < size && data[line.end++] != '\n') {
    }
    return line;
}

/* The digits at or after `at`; empty if there are none. */
static Range number_from(const uint8_t *data, size_t size, size_t at) {
    while (at < size && !isdigit(data[at])) {
        at++;
    }
    Range number = {at, at};
    while (number.start > 0 && isdigit(data[number.start - 1])) {
        number.start--;
    }
    while (number.end < size && isdigit(data[number.end])) {
        number.end++;
    }
    return number;
}

/* Gives the new size. Nothing changes if the result would not fit. */
static size_t replace(uint8_t *data, size_t size, size_t room, Range old, const void *text,
                      size_t length) {
    size_t changed = size - (old.end - old.start) + length;
    if (changed > room) {
        return size;
    }
    memmove(data + old.start + length, data + old.end, size - old.end);
    memcpy(data + old.start, text, length);
    return changed;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    static const char *const NUMBERS[] = {"0", "1",      "1",    "2",     "2",    "3",  "4",
                                          "5", "7",      "8",    "16",    "33",   "-1", "-2",
                                          "H", "H // 2", "4097", "2**31", "2**62"};
    size_t choice = size ? below(&seed, 8) : 0;
    if (choice < 2) {
        return LLVMFuzzerMutate(data, size, room);
    }
    size_t at = below(&seed, size);
    if (choice == 2) {
        return replace(data, size, room, line_around(data, size, at), "", 0);
    }
    const char *number = NUMBERS[below(&seed, COUNT_OF(NUMBERS))];
    return replace(data, size, room, number_from(data, size, at), number, strlen(number));
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t room, unsigned seed) {
    if (size == 0 || other_size == 0 || size > room) {
        return 0;
    }
    memcpy(out, data, size);
    Range taken = line_around(other, other_size, below(&seed, other_size));
    Range place = line_around(out, size, below(&seed, size));
    place.start = below(&seed, 2) ? place.end : place.start;
    return replace(out, size, room, place, other + taken.start, taken.end - taken.start);
}
