/* A layout as its YAML document states it, parsed and not yet evaluated. */
#ifndef MULLION_SPEC_SPEC_H
#define MULLION_SPEC_SPEC_H

#include "analyzer/base/dtype.h"
#include "analyzer/base/vec.h"
#include "analyzer/python/parse.h"

typedef VEC(const PyNode *) Expressions;

typedef struct {
    const char *text;
    Span span;
} Word;

typedef VEC(Word) Words;

typedef enum {
    PARAM_DERIVED, /* fixed, or computed from earlier parameters */
    PARAM_RANGE,
    PARAM_VALUES
} ParamKind;

/* What the spec leaves out is NULL. */
typedef struct {
    Word name;
    ParamKind kind;
    const PyNode *value;                   /* PARAM_DERIVED */
    const PyNode *min, *max, *multiple_of; /* PARAM_RANGE */
    Expressions values;                    /* PARAM_VALUES */
    const PyNode *default_value;
} Param;

typedef enum {
    LAYOUT_CONTIGUOUS,
    LAYOUT_CHANNELS_LAST,
    LAYOUT_COLUMN_MAJOR,
    LAYOUT_STRIDED
} InputLayout;

typedef struct {
    Word name; /* of one under `tensors` */
    Span span; /* the shape: where findings about the input point */
    Expressions shape;
    Words axes; /* none, or one name per axis */
    DType dtype;
    InputLayout layout;
    Expressions strides; /* LAYOUT_STRIDED: one per axis */
    bool numpy;
} InputSpec;

/* Waives the rule for findings whose place, or a call that led there, overlaps the scope. */
typedef struct {
    Word rule;
    Span scope; /* zeroed for the whole layout */
} Waiver;

typedef VEC(Waiver) Waivers;

typedef struct {
    Excerpt code; /* as Python, whichever way the YAML wrote it */
    const PyNode *node;
    Span span; /* the step's YAML value, with its quotes and without its `allow` */
} StepItem;

/* A list of items, or one block of statements. */
typedef struct {
    Span span;
    VEC(StepItem) items;
    bool is_flow;        /* the list is written in brackets */
    const PyNode *block; /* NULL for a list */
    Excerpt block_code;
} Chain;

typedef struct {
    Span span;
    bool has_shape, has_contiguous, has_same_as;
    Expressions shape;
    bool contiguous;
    const PyNode *copies; /* or NULL */
    Chain same_as;        /* `round_trip: true` is an empty list */
} ExpectSpec;

typedef enum {
    BLEND_AVERAGE,
    BLEND_HANN,
    BLEND_GAUSSIAN
} Blend;

/* In its lowest terms. */
typedef struct {
    int64_t numerator, denominator;
} Ratio;

/* An integer `q` stands for `(q - zero_point) * scale`. */
typedef struct {
    double scale, zero_point;
} Quantization;

typedef struct {
    Span span, margin_span;
    bool present;
    Blend blend;
    double sigma;           /* of BLEND_GAUSSIAN, as a share of the window; 0.125 by default */
    const PyNode *channels; /* of the model's output; NULL: as its input */
    Ratio scale;            /* 1 by default */
    int64_t margin;         /* input elements thrown away at each side of a window */
    double fill;            /* for elements that no window covers */
    bool has_dtype;
    DType dtype; /* of the model's output */
    Quantization dequantize;
    bool bands; /* the budget has to hold a band of the image, not all of it */
} StitchSpec;

typedef struct {
    Span span;
    unsigned only; /* a gen_function_bit for each function that is listed */
    bool small, cuda;
} GenSpec;

typedef struct {
    int64_t budget;
    double max_expansion;
    int64_t large;
} Thresholds;

#define DEFAULT_THRESHOLDS ((Thresholds){(int64_t)8 << 30, 4, (int64_t)64 << 20})

typedef struct {
    const Source *source;
    Span span;
    Word name;
    const char *description; /* or NULL */
    VEC(Param) params;
    Expressions assume;
    InputSpec input;
    VEC(InputSpec) tensors; /* further inputs */
    int64_t overhead;       /* bytes that are always live and that the code does not show */
    Thresholds thresholds;
    Waivers waivers; /* the layout's and its items' */
    Chain steps;
    ExpectSpec expect;
    StitchSpec stitch;
    GenSpec gen;
    const PyNode *window_rank; /* trailing axes of the result that make one window; NULL: infer */
    Words python;              /* paths, as written */
    Words opaque;
} Spec;

/* Turns a file's bytes into a source: UTF-8, UTF-16, or what a Python file's coding line says. */
const Source *source_decode(Arena *arena, const char *path, const char *bytes, size_t length,
                            Error *error);

/* The bytes of `source` in the encoding that `like` was decoded from; NULL if it cannot hold them.
 */
const char *source_encode(Arena *arena, const Source *source, const Source *like, size_t *length);

/* The text with all that a C identifier cannot hold turned into `_`. */
const char *spec_identifier(Arena *arena, const char *text);

/* Reads `1024`, `8GB` or `1.5 GiB`. */
bool parse_byte_count(const char *text, int64_t *bytes);

typedef struct SpecReader SpecReader;

typedef enum {
    SPEC_END,
    SPEC_READ,
    SPEC_UNUSABLE, /* the error says why; later documents may still be read */
    SPEC_FOREIGN   /* other YAML, such as a workflow; the error says why it is no layout */
} SpecOutcome;

/* Reads a file a document at a time, so that memory does not grow with the number of layouts. */
SpecReader *spec_reader_open(Arena *arena, const Source *source, Thresholds defaults);
SpecOutcome spec_reader_next(SpecReader *reader, Arena *layout_arena, Spec *spec, Error *error);
void spec_reader_close(SpecReader *reader);

#endif
