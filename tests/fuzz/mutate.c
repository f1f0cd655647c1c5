/*
 * Changes that mostly keep an input well-formed, so that it gets past the parsers and runs: another
 * number, operator or name, a line less, twice or in a block, or a line or a call of another input.
 * libFuzzer's own changes to bytes get the other turns.
 */
#include <ctype.h>
#include <stdio.h>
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

static bool is_digit(uint8_t byte) {
    return isdigit(byte);
}

static bool is_in_name(uint8_t byte) {
    return isalnum(byte) || byte == '_';
}

static bool is_in_operator(uint8_t byte) {
    return byte && strchr("+-*/%<>", byte);
}

/* The first run of such bytes at or after `at`; empty if there is none. */
static Range run_from(const uint8_t *data, size_t size, size_t at, bool (*is_in)(uint8_t)) {
    while (at < size && !is_in(data[at])) {
        at++;
    }
    Range run = {at, at};
    while (run.start > 0 && is_in(data[run.start - 1])) {
        run.start--;
    }
    while (run.end < size && is_in(data[run.end])) {
        run.end++;
    }
    return run;
}

/* The first name that is no attribute, keyword argument, key or function, nor a statement's first
 * word. */
static Range variable_from(const uint8_t *data, size_t size, size_t at) {
    for (;;) {
        Range name = run_from(data, size, at, is_in_name);
        if (name.end == size || (name.start > 1 && data[name.start - 1] != '.' &&
                                 data[name.start - 2] != ' ' && !strchr("(=:.", data[name.end]))) {
            return name;
        }
        at = name.end;
    }
}

/* The first `name(...)` or `name[...]` at or after `at`; empty if there is none. */
static Range call_from(const uint8_t *data, size_t size, size_t at) {
    while (at < size && data[at] != '(' && data[at] != '[') {
        at++;
    }
    Range call = {at, at};
    while (call.start > 0 && is_in_name(data[call.start - 1])) {
        call.start--;
    }
    for (int depth = 0; call.end < size;) {
        uint8_t byte = data[call.end++];
        depth += (byte == '(' || byte == '[') - (byte == ')' || byte == ']');
        if (depth == 0) {
            break;
        }
    }
    return call;
}

static Range without_indent(const uint8_t *data, Range line) {
    while (line.start < line.end && data[line.start] == ' ') {
        line.start++;
    }
    return line;
}

/* An input that is being changed. */
typedef struct {
    uint8_t *data;
    size_t size, room;
} Input;

/* Gives the new size. Nothing changes if the result would not fit. */
__attribute__((format(printf, 3, 4))) static size_t replace(Input input, Range old,
                                                            const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    size_t changed = input.size - (old.end - old.start) + length;
    if (length >= sizeof text || changed > input.room) {
        return input.size;
    }
    memmove(input.data + old.start + length, input.data + old.end, input.size - old.end);
    memcpy(input.data + old.start, text, length);
    return changed;
}

/* The arguments of a `%.*s`. */
#define TEXT_OF(data, range)                                                                       \
    (int)((range).end - (range).start), (const char *)(data) + (range).start
#define ONE_OF(seed, choices) (choices)[below(seed, COUNT_OF(choices))]

/* Puts a line before the one at `at`, with its indent. */
static size_t insert_line(Input input, size_t at, const uint8_t *from, Range line) {
    Range place = line_around(input.data, input.size, at);
    int indent = (int)(without_indent(input.data, place).start - place.start);
    place.end = place.start;
    return replace(input, place, "%*s%.*s", indent, "", TEXT_OF(from, without_indent(from, line)));
}

static const char *const NUMBERS[] = {"0",  "1", "1",    "2",    "2",     "3",     "4",     "5",
                                      "7",  "8", "16",   "33",   "-1",    "-2",    "600",   "0.5",
                                      "-3", "6", "None", "4097", "2**31", "2**62", "2**124"};
static const char *const OPERATORS[] = {"+", "-", "*", "//", "%", "/", "<", ">", "**", ">>", "@"};
static const char *const BLOCKS[] = {
    "for _ in range(2):",  "for _ in range(x.shape[-1]):", "for i in range(0, x.shape[-1], 3):",
    "if x.shape[-1] % 2:", "if x.shape[-1] > 6:",          "with torch.no_grad():"};
static const char *const JUMPS[] = {"break", "continue", "return x", "raise ValueError"};
static const char *const FUNCTIONS[] = {"min", "max", "ceil_div", "divmod", "range", "round", ""};
static const char *const VALUES[] = {
    "x",  "x.shape", "x.shape[-1]", "x.size(0)", "x[0]", "x.numpy()", "True",        "()",
    "[]", "{}",      "(1, 2)",      "[x, x]",    "'a'",  "...",       "(lambda: x)", "1e308"};

static size_t change_variable(Input input, size_t at, unsigned *seed) {
    const uint8_t *data = input.data;
    Range name = variable_from(data, input.size, at);
    Range other = variable_from(data, input.size, at - below(seed, at < 200 ? at + 1 : 200));
    switch (below(seed, 6)) {
    case 0:
        return replace(input, name, "(%.*s %s %s)", TEXT_OF(data, name), ONE_OF(seed, OPERATORS),
                       ONE_OF(seed, NUMBERS));
    case 1:
        return replace(input, name, "(%.*s %s %.*s)", TEXT_OF(data, name), ONE_OF(seed, OPERATORS),
                       TEXT_OF(data, other));
    case 2:
        return replace(input, name, "%s(%.*s, %.*s)", ONE_OF(seed, FUNCTIONS), TEXT_OF(data, name),
                       TEXT_OF(data, other));
    case 3:
        return replace(input, name, "%s", ONE_OF(seed, VALUES));
    default:
        return replace(input, name, "%.*s", TEXT_OF(data, other));
    }
}

static size_t change_line(Input input, size_t at, unsigned *seed) {
    const uint8_t *data = input.data;
    Range line = line_around(data, input.size, at);
    Range code = without_indent(data, line);
    Range before = {code.start, code.start};
    switch (below(seed, 6)) {
    case 0:
        return replace(input, before, "%s ", ONE_OF(seed, BLOCKS));
    case 1:
        return replace(input, before, "if %.*s > %s: %s\n%*s",
                       TEXT_OF(data, variable_from(data, input.size, at)), ONE_OF(seed, NUMBERS),
                       ONE_OF(seed, JUMPS), (int)(code.start - line.start), "");
    case 2:
        return insert_line(input, at, data, line);
    case 3:
        return insert_line(input, below(seed, input.size), data, line);
    default:
        return replace(input, line, "%s", "");
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    size_t choice = size ? below(&seed, 12) : 0;
    if (choice == 0) {
        return LLVMFuzzerMutate(data, size, room);
    }
    Input input = {data, size, room};
    size_t at = below(&seed, size);
    if (choice < 3) {
        return change_line(input, at, &seed);
    }
    if (choice < 7) {
        return change_variable(input, at, &seed);
    }
    if (choice == 7) {
        return replace(input, run_from(data, size, at, is_in_operator), "%s",
                       ONE_OF(&seed, OPERATORS));
    }
    return replace(input, run_from(data, size, at, is_digit), "%s", ONE_OF(&seed, NUMBERS));
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t room, unsigned seed) {
    if (size == 0 || other_size == 0 || size > room) {
        return 0;
    }
    Input input = {memcpy(out, data, size), size, room};
    size_t at = below(&seed, size);
    size_t from = below(&seed, other_size);
    if (below(&seed, 2)) {
        return insert_line(input, at, other, line_around(other, other_size, from));
    }
    return replace(input, call_from(out, size, at), "%.*s",
                   TEXT_OF(other, call_from(other, other_size, from)));
}
