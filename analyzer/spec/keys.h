/*
 * Reads YAML into C structures by tables. A key is one row, from which come its reading, the
 * message for a misspelling of it and its part of the JSON Schema.
 */
#ifndef MULLION_SPEC_KEYS_H
#define MULLION_SPEC_KEYS_H

#include "analyzer/spec/spec.h"
#include "analyzer/spec/yaml.h"

typedef struct {
    Arena *arena;
    Error *error;
    Spec *spec;                 /* as far as it is read; NULL in a configuration */
    InputSpec *input;           /* whose keys are being read */
    const char *key;            /* whose value is being read */
    const struct Key *top_keys; /* of a layout; NULL in a configuration */
} Reading;

typedef struct ValueType ValueType;

typedef struct Key {
    const char *name; /* NULL ends a table */
    const ValueType *type;
    size_t offset; /* of the field to fill */
    const char *summary;
    bool required;
} Key;

struct ValueType {
    bool (*read)(Reading *reading, const ValueType *type, const YamlNode *node, void *field);
    /* JSON Schema keywords, with ' for ". An @ stands for those that the next two fields give. */
    const char *schema;
    const Key *keys;            /* read in this order */
    const char *const *choices; /* in the order of their enum, and ended by NULL */
};

/* Reads by the type's keys. A key without a value counts as left out. */
bool read_mapping(Reading *reading, const ValueType *type, const YamlNode *node, void *field);

/* Reads one of the type's choices into an enum. */
bool read_choice(Reading *reading, const ValueType *type, const YamlNode *node, void *field);

/* A scalar's text without the space, or the curly quotes, around it. */
Excerpt scalar_content(Arena *arena, const YamlNode *scalar);
Excerpt excerpt_trimmed(Arena *arena, Excerpt whole, size_t start, size_t end);

/* A scalar without the space or the curly quotes around it. `wanted` is for the error. */
bool read_word(Reading *reading, const YamlNode *node, const char *wanted, Word *word);

/* Whether it may name a parameter or a tensor, which `what` says. */
bool check_variable_name(Reading *reading, Word name, const char *what);

/* Both set the error and give false. `help` may be NULL. */
bool reading_fail(Reading *reading, Span span, const char *help, const char *format, ...)
    PRINTF_LIKE(4, 5);
bool reading_expected(Reading *reading, const YamlNode *node, const char *wanted);

/* The value of a mapping's key; NULL if it is left out or has none. */
const YamlNode *given_value(const YamlNode *map, const char *key);

/* Where a list is wanted, a lone value is a list of one. */
size_t list_length(const YamlNode *node);
const YamlNode *list_item(const YamlNode *node, size_t i);

/* The key of that name, or else the one that it may be a misspelling of, or NULL. */
const Key *nearest_key(const Key *keys, const char *name);

extern const ValueType BOOLEAN_TYPE;  /* bool */
extern const ValueType TEXT_TYPE;     /* const char * */
extern const ValueType WORDS_TYPE;    /* Words */
extern const ValueType RULES_TYPE;    /* Words */
extern const ValueType NUMBER_TYPE;   /* double */
extern const ValueType RATIO_TYPE;    /* double, above 0 */
extern const ValueType COUNT_TYPE;    /* int64_t, from 0 */
extern const ValueType FRACTION_TYPE; /* Ratio, above 0 */
extern const ValueType DTYPE_TYPE;    /* DType */
extern const ValueType STITCH_TYPE;   /* StitchSpec */
extern const ValueType BYTES_TYPE;    /* int64_t */
extern const ValueType VERSION_TYPE;  /* fills nothing */

/* The rows for a `Thresholds` at this offset, which a spec and a configuration both have. */
#define THRESHOLD_KEYS(at)                                                                         \
    {"budget", &BYTES_TYPE, (at) + offsetof(Thresholds, budget),                                   \
     "The most bytes that may be live at once. 8 GiB by default.", false},                         \
        {"max_expansion", &RATIO_TYPE, (at) + offsetof(Thresholds, max_expansion),                 \
         "A step that allocates more than this many times the input is reported. 4 by default.",   \
         false},                                                                                   \
    {                                                                                              \
        "large", &BYTES_TYPE, (at) + offsetof(Thresholds, large),                                  \
            "A copy below this size is a note, not a warning. 64 MiB by default.", false           \
    }

/* A whole layout, read into a Spec. */
extern const ValueType LAYOUT_TYPE;

#endif
