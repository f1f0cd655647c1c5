/* The plain kinds of value: truth, text, numbers and byte counts, as people write them. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "analyzer/base/suggest.h"
#include "analyzer/spec/keys.h"

static bool read_boolean(Reading *reading, const ValueType *type, const YamlNode *node,
                         void *field) {
    (void)type;
    static const char *const WORDS[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    Word word;
    if (!read_word(reading, node, "true or false", &word)) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        if (strcasecmp(word.text, WORDS[i]) == 0) {
            *(bool *)field = i % 2 == 1;
            return true;
        }
    }
    return reading_expected(reading, node, "true or false");
}

static bool read_text(Reading *reading, const ValueType *type, const YamlNode *node, void *field) {
    (void)type;
    if (node->kind != YAML_SCALAR) {
        return reading_expected(reading, node, "text");
    }
    size_t length = node->scalar.length;
    while (length > 0 && isspace((unsigned char)node->scalar.text[length - 1])) {
        length--;
    }
    *(const char **)field = length ? str_copy(reading->arena, node->scalar.text, length) : NULL;
    return true;
}

static bool read_words(Reading *reading, const ValueType *type, const YamlNode *node, void *field) {
    (void)type;
    Words *words = field;
    for (size_t i = 0; i < list_length(node); i++) {
        Word word;
        if (!read_word(reading, list_item(node, i), "text, or a list of texts", &word)) {
            return false;
        }
        VEC_PUSH(reading->arena, *words, word);
    }
    return true;
}

/* A decimal number, which is `digits` times ten to the `exponent`, and the text after it. */
typedef struct {
    Wide digits;
    long exponent;
    const char *rest;
} Decimal;

static const char *add_digits(Decimal *decimal, const char *text, int exponent_per_digit) {
    for (; isdigit((unsigned char)*text) || (*text == '_' && isdigit((unsigned char)text[1]));
         text++) {
        if (*text != '_') {
            decimal->digits = wide_add(wide_mul(decimal->digits, 10), *text - '0');
            decimal->exponent += exponent_per_digit;
        }
    }
    return text;
}

static bool parse_decimal(const char *text, Decimal *decimal) {
    *decimal = (Decimal){0};
    bool negative = *text == '-';
    text += negative || *text == '+';
    if (!isdigit((unsigned char)text[*text == '.'])) {
        return false;
    }
    text = add_digits(decimal, text, 0);
    text = *text == '.' ? add_digits(decimal, text + 1, -1) : text;
    if (tolower((unsigned char)*text) == 'e') {
        char *end = NULL;
        long exponent = strtol(text + 1, &end, 10);
        if (labs(exponent / 400) > 0) {
            return false;
        }
        decimal->exponent += exponent;
        text = end > text + 1 ? end : text;
    }
    decimal->digits *= negative ? -1 : 1;
    decimal->rest = text + strspn(text, " ");
    return wide_is_exact(decimal->digits);
}

static bool read_decimal(Reading *reading, const YamlNode *node, const char *wanted,
                         Decimal *decimal) {
    Word word;
    return read_word(reading, node, wanted, &word) &&
           (parse_decimal(word.text, decimal) || reading_expected(reading, node, wanted));
}

/* The decimal times the factor, rounded down. */
static Wide whole_part(Decimal decimal, Wide factor) {
    Wide value = wide_mul(decimal.digits, factor);
    for (long i = 0; i < labs(decimal.exponent) && wide_is_exact(value); i++) {
        value = decimal.exponent > 0 ? wide_mul(value, 10) : wide_floor_div(value, 10);
    }
    return value;
}

static double real_value(Arena *arena, Decimal decimal) {
    return strtod(
        str_format(arena, "%se%ld", str_from_wide(arena, decimal.digits), decimal.exponent), NULL);
}

static bool read_number(Reading *reading, const ValueType *type, const YamlNode *node,
                        void *field) {
    bool is_ratio = type == &RATIO_TYPE;
    const char *wanted = is_ratio ? "a number above 0" : "a number";
    Decimal decimal;
    if (!read_decimal(reading, node, wanted, &decimal)) {
        return false;
    }
    double value = real_value(reading->arena, decimal);
    bool ends = !*decimal.rest || (is_ratio && str_equal(decimal.rest, "x"));
    *(double *)field = value;
    return (ends && isfinite(value) && (!is_ratio || value > 0)) ||
           reading_expected(reading, node, wanted);
}

static bool read_count(Reading *reading, const ValueType *type, const YamlNode *node, void *field) {
    int lowest = type == &COUNT_TYPE ? 0 : 1;
    const char *wanted = lowest ? "a whole number from 1" : "a whole number from 0";
    Decimal decimal;
    if (!read_decimal(reading, node, wanted, &decimal)) {
        return false;
    }
    Wide value = whole_part(decimal, 1);
    if (*decimal.rest || value < lowest || !wide_fits_int64(value) ||
        value != -whole_part(decimal, -1)) {
        return reading_expected(reading, node, wanted);
    }
    *(int64_t *)field = (int64_t)value;
    return true;
}

/* `2`, `0.25` or `1/3`, exactly. */
static bool read_fraction(Reading *reading, const ValueType *type, const YamlNode *node,
                          void *field) {
    (void)type;
    const char *wanted = "a number above 0, such as 2, 0.25 or 1/8";
    Decimal above;
    Decimal below = {.digits = 1};
    if (!read_decimal(reading, node, wanted, &above)) {
        return false;
    }
    const char *rest = above.rest;
    if (*rest == '/' && parse_decimal(rest + 1 + strspn(rest + 1, " "), &below)) {
        rest = below.rest;
    }
    long exponent = above.exponent - below.exponent;
    Wide numerator =
        whole_part((Decimal){above.digits, .exponent = exponent > 0 ? exponent : 0}, 1);
    Wide denominator =
        whole_part((Decimal){below.digits, .exponent = exponent < 0 ? -exponent : 0}, 1);
    if (*rest || numerator < 1 || denominator < 1 || !wide_fits_int64(numerator) ||
        !wide_fits_int64(denominator)) {
        return reading_expected(reading, node, wanted);
    }
    Wide common = wide_gcd(numerator, denominator);
    *(Ratio *)field = (Ratio){(int64_t)(numerator / common), (int64_t)(denominator / common)};
    return true;
}

/* The bytes in a unit, or 0. */
static Wide unit_bytes(const char *unit) {
    static const char PREFIXES[] = "kmgtp";
    if (!*unit || strcasecmp(unit, "B") == 0 || strcasecmp(unit, "bytes") == 0) {
        return 1;
    }
    const char *prefix = strchr(PREFIXES, tolower((unsigned char)*unit));
    bool is_binary = strcasecmp(unit + 1, "iB") == 0 || strcasecmp(unit + 1, "i") == 0;
    if (!prefix || (!is_binary && strcasecmp(unit + 1, "B") != 0)) {
        return 0;
    }
    Wide bytes = 1;
    for (const char *step = PREFIXES; step <= prefix; step++) {
        bytes *= is_binary ? 1024 : 1000;
    }
    return bytes;
}

static const char *unit_help(const char *text) {
    if (strchr(text, ',')) {
        return "a comma is ambiguous: write 1.5 GiB, or 1_500 MB";
    }
    return "the units are B, then KB, MB, GB and TB (of 1000), and KiB, MiB, GiB and TiB (of 1024)";
}

bool parse_byte_count(const char *text, int64_t *bytes) {
    Decimal decimal;
    Wide unit = parse_decimal(text, &decimal) ? unit_bytes(decimal.rest) : 0;
    Wide count = whole_part(decimal, unit);
    /* `1.5` is a unit forgotten, not a byte and a half. */
    bool is_whole = unit > 1 || count == -whole_part(decimal, -1);
    if (!unit || !is_whole || count < 0 || !wide_fits_int64(count)) {
        return false;
    }
    *bytes = (int64_t)count;
    return true;
}

static bool read_bytes(Reading *reading, const ValueType *type, const YamlNode *node, void *field) {
    (void)type;
    const char *wanted = "a size such as `8 GiB`, below 2^63 bytes";
    Word word;
    if (!read_word(reading, node, wanted, &word)) {
        return false;
    }
    if (parse_byte_count(word.text, field)) {
        return true;
    }
    reading_expected(reading, node, wanted);
    reading->error->help = unit_help(word.text);
    return false;
}

static bool read_version(Reading *reading, const ValueType *type, const YamlNode *node,
                         void *field) {
    (void)field;
    int64_t version = 0;
    return read_count(reading, type, node, &version) &&
           (version == 1 || reading_fail(reading, node->span, "a newer Mullion may read it",
                                         "this is version %s, and only version 1 is known",
                                         str_from_wide(reading->arena, version)));
}

const ValueType BOOLEAN_TYPE = {read_boolean, .schema = "'type': 'boolean'"};
const ValueType TEXT_TYPE = {read_text, .schema = "'type': 'string'"};
const ValueType WORDS_TYPE = {read_words,
                              .schema = "'type': ['string', 'array'], 'items': {'type': 'string'}"};
const ValueType RULES_TYPE = {read_words, .schema = "'allOf': [{'$ref': '#/definitions/rules'}]"};
const ValueType NUMBER_TYPE = {read_number, .schema = "'type': 'number'"};
const ValueType RATIO_TYPE = {read_number, .schema = "'type': 'number', 'exclusiveMinimum': 0"};
const ValueType COUNT_TYPE = {read_count, .schema = "'type': 'integer', 'minimum': 0"};
const ValueType FRACTION_TYPE = {read_fraction,
                                 .schema = "'type': ['number', 'string'], 'exclusiveMinimum': 0, "
                                           "'pattern': '^[0-9._]+( */ *[0-9._]+)?$'"};
const ValueType BYTES_TYPE = {
    read_bytes,
    .schema =
        "'type': ['integer', 'string'], 'minimum': 0, 'examples': ['8 GiB'], "
        "'pattern': '^[0-9._]+([eE][+-]?[0-9]+)? *([kKmMgGtTpP]([iI]|[iI]?[bB])|[bB](ytes)?)?$'"};
const ValueType VERSION_TYPE = {read_version, .schema = "'enum': [1]"};

static bool read_dtype(Reading *reading, const ValueType *type, const YamlNode *node, void *field) {
    (void)type;
    Word word;
    if (!read_word(reading, node, "a dtype", &word)) {
        return false;
    }
    if (dtype_from_name(word.text, field)) {
        return true;
    }
    const char *dot = strrchr(word.text, '.');
    Suggestion suggestion = {.typed = dot ? dot + 1 : word.text};
    for (DType dtype = 0; dtype < DTYPE_COUNT; dtype++) {
        suggestion_offer(&suggestion, dtype_name(dtype));
    }
    reading_expected(reading, node, "a dtype such as float32 or uint8");
    reading->error->help = suggestion_help(reading->arena, &suggestion);
    return false;
}

const ValueType DTYPE_TYPE = {read_dtype, .schema = "'allOf': [{'$ref': '#/definitions/dtype'}]"};
