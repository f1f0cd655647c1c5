/* The keys under `stitch`. */
#include "analyzer/spec/code.h"

static const ValueType BLEND_TYPE = {
    read_choice, "@", .choices = (const char *const[]){"average", "hann", "gaussian", NULL}};

/* `stitch: true` takes every default, and `stitch: hann` all but the blend. */
static bool read_stitch(Reading *reading, const ValueType *type, const YamlNode *node,
                        void *field) {
    StitchSpec *stitch = field;
    stitch->span = node->span;
    stitch->present = true;
    if (node->kind == YAML_MAP) {
        const YamlEntry *margin = yaml_find(node, "margin");
        stitch->margin_span = margin ? margin->value->span : node->span;
        return read_mapping(reading, type, node, field);
    }
    Reading quiet = *reading;
    quiet.error = &(Error){0};
    return BOOLEAN_TYPE.read(&quiet, &BOOLEAN_TYPE, node, &stitch->present) ||
           read_choice(reading, &BLEND_TYPE, node, &stitch->blend);
}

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
    {0},
};

const ValueType STITCH_TYPE = {read_stitch, "'anyOf': [{@}, {'type': ['boolean', 'string']}]",
                               .keys = STITCH_KEYS};
