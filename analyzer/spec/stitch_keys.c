/* The keys under `stitch`. */
#include <float.h>
#include <math.h>

#include "analyzer/spec/code.h"

static const ValueType BLEND_TYPE = {
    read_choice, "@", .choices = (const char *const[]){"average", "hann", "gaussian", NULL}};

static bool check_output_type(Reading *reading, const YamlNode *node, StitchSpec *stitch) {
    const YamlNode *dtype = given_value(node, "dtype");
    const YamlNode *dequantize = given_value(node, "dequantize");
    bool is_quantized = dtype && (stitch->dtype == DTYPE_INT8 || stitch->dtype == DTYPE_UINT8);
    stitch->has_dtype = dtype != NULL;
    if (dtype && !is_quantized && dtype_kind(stitch->dtype) != NUMBER_FLOAT) {
        return reading_fail(reading, dtype->span, NULL,
                            "a model's output is stitched from a float type, int8 or uint8, not %s",
                            dtype_name(stitch->dtype));
    }
    if (!dequantize) {
        return true;
    }
    if (!is_quantized) {
        return reading_fail(reading, dequantize->span, "add `dtype: int8` or `dtype: uint8`",
                            "`dequantize` is for a model whose output is 8-bit integers");
    }
    if (stitch->dequantize.scale < FLT_MIN || stitch->dequantize.scale > FLT_MAX / 256) {
        return reading_fail(reading, given_value(dequantize, "scale")->span, NULL,
                            "this `scale` is beyond what float32 can hold");
    }
    double zero = stitch->dequantize.zero_point;
    int lowest = stitch->dtype == DTYPE_INT8 ? INT8_MIN : 0;
    return (zero == floor(zero) && zero >= lowest && zero <= lowest + UINT8_MAX) ||
           reading_fail(reading, given_value(dequantize, "zero_point")->span, NULL,
                        "the `zero_point` of %s is a whole number from %d to %d",
                        dtype_name(stitch->dtype), lowest, lowest + UINT8_MAX);
}

/* `stitch: true` takes every default, and `stitch: hann` all but the blend. */
static bool read_stitch(Reading *reading, const ValueType *type, const YamlNode *node,
                        void *field) {
    StitchSpec *stitch = field;
    stitch->span = node->span;
    stitch->present = true;
    if (node->kind == YAML_MAP) {
        const YamlNode *margin = given_value(node, "margin");
        stitch->margin_span = margin ? margin->span : node->span;
        return read_mapping(reading, type, node, field) && check_output_type(reading, node, stitch);
    }
    Reading quiet = *reading;
    quiet.error = &(Error){0};
    return BOOLEAN_TYPE.read(&quiet, &BOOLEAN_TYPE, node, &stitch->present) ||
           read_choice(reading, &BLEND_TYPE, node, &stitch->blend);
}

static const Key DEQUANTIZE_KEYS[] = {
    {"scale", &RATIO_TYPE, offsetof(Quantization, scale), "What one step of the integers is worth.",
     true},
    {"zero_point", &NUMBER_TYPE, offsetof(Quantization, zero_point),
     "The integer that stands for 0. 0 by default.", false},
    {0},
};

static const ValueType DEQUANTIZE_TYPE = {read_mapping, "@", .keys = DEQUANTIZE_KEYS};

static const Key STITCH_KEYS[] = {
    {"blend", &BLEND_TYPE, offsetof(StitchSpec, blend),
     "How overlapping outputs are weighted. average by default.", false},
    {"sigma", &RATIO_TYPE, offsetof(StitchSpec, sigma),
     "The width of the gaussian, as a share of the window. 0.125 by default.", false},
    {"channels", &EXPRESSION_TYPE, offsetof(StitchSpec, channels),
     "The channels of the model's output. As its input by default.", false},
    {"scale", &FRACTION_TYPE, offsetof(StitchSpec, scale),
     "The output's size over the window's, on each windowed axis, such as 2 or 1/8. 1 by default.",
     false},
    {"margin", &COUNT_TYPE, offsetof(StitchSpec, margin),
     "Input elements thrown away at each side of a window. 0 by default.", false},
    {"fill", &NUMBER_TYPE, offsetof(StitchSpec, fill),
     "The value of elements that no window covers. 0 by default.", false},
    {"dtype", &DTYPE_TYPE, offsetof(StitchSpec, dtype),
     "The type of the model's output: a float type, int8 or uint8. float32 by default.", false},
    {"dequantize", &DEQUANTIZE_TYPE, offsetof(StitchSpec, dequantize),
     "What the integers of an 8-bit output stand for. Themselves by default.", false},
    {"bands", &BOOLEAN_TYPE, offsetof(StitchSpec, bands),
     "Whether the image is stitched in bands, so that the budget need hold only one.", false},
    {0},
};

const ValueType STITCH_TYPE = {read_stitch, "'anyOf': [{@}, {'type': ['boolean', 'string']}]",
                               .keys = STITCH_KEYS};
