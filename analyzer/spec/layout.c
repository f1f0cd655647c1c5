/* The keys of a layout, a table for each mapping, and the checks that involve more than one key. */
#include <ctype.h>
#include <string.h>

#include "analyzer/base/unicode.h"
#include "analyzer/python/tree.h"
#include "analyzer/spec/code.h"
#include "analyzer/spec/gen_keys.h"
#include "analyzer/spec/limits.h"

const char *spec_identifier(Arena *arena, const char *text) {
    Text name = {.arena = arena};
    if (!*text) {
        return "layout";
    }
    text_add(&name, isdigit((unsigned char)*text) ? "layout_" : "");
    while (*text && name.length < MAX_NAME_LENGTH) {
        text_add_char(&name, (char)(isalnum((unsigned char)*text) ? *text : '_'));
        size_t width = code_point_at(text).width;
        text += width ? width : 1;
    }
    return text_string(&name);
}

static bool read_name(Reading *reading, const ValueType *type, const YamlNode *node, void *field) {
    (void)type;
    Word *name = field;
    if (!read_word(reading, node, "a C identifier", name)) {
        return false;
    }
    if (strlen(name->text) > MAX_NAME_LENGTH) {
        return reading_fail(reading, node->span, NULL, "the name is longer than %d characters",
                            MAX_NAME_LENGTH);
    }
    if (!is_identifier(name->text)) {
        reading_expected(reading, node, "a C identifier, as it names files and functions");
        reading->error->help =
            str_format(reading->arena, "use ASCII letters, digits and `_`, as in `%s`",
                       spec_identifier(reading->arena, name->text));
        return false;
    }
    return true;
}

/* `n, c, h, w` and `n c h w` are four names, and so is `nchw` where the shape has four sizes. */
static void split_axes(Reading *reading, const YamlNode *scalar, Words *axes) {
    static const char SEPARATORS[] = " ,()[]";
    Excerpt text = scalar_content(reading->arena, scalar);
    bool by_letter = is_identifier(text.text) && text.length == reading->input->shape.count;
    for (size_t at = strspn(text.text, SEPARATORS); at < text.length;) {
        size_t length = by_letter ? 1 : strcspn(text.text + at, SEPARATORS);
        Word axis = {str_copy(reading->arena, text.text + at, length),
                     excerpt_span(&text, at, at + length)};
        VEC_PUSH(reading->arena, *axes, axis);
        at += length + strspn(text.text + at + length, SEPARATORS);
    }
}

static bool check_count(Reading *reading, const YamlNode *node, size_t count) {
    size_t rank = reading->input->shape.count;
    return count == rank ||
           reading_fail(reading, node->span, NULL, "`%s` has %zu item%s, but the shape has %zu",
                        reading->key, count, str_plural((Wide)count), rank);
}

static bool check_axis(Reading *reading, const Words *axes, size_t i) {
    Word axis = axes->items[i];
    if (strlen(axis.text) > MAX_NAME_LENGTH) {
        return reading_fail(reading, axis.span, NULL, "an axis's name is longer than %d bytes",
                            MAX_NAME_LENGTH);
    }
    for (size_t earlier = 0; earlier < i && i < MAX_MAPPING_KEYS; earlier++) {
        if (str_equal(axes->items[earlier].text, axis.text)) {
            return reading_fail(reading, axis.span, NULL, "two axes are named `%s`", axis.text);
        }
    }
    return true;
}

static bool read_axes(Reading *reading, const ValueType *type, const YamlNode *node, void *field) {
    Words *axes = field;
    if (node->kind == YAML_SCALAR) {
        split_axes(reading, node, axes);
    } else if (!WORDS_TYPE.read(reading, type, node, axes)) {
        return false;
    }
    bool valid = check_count(reading, node, axes->count);
    for (size_t i = 0; valid && i < axes->count; i++) {
        valid = check_axis(reading, axes, i);
    }
    return valid;
}

static bool read_layout(Reading *reading, const ValueType *type, const YamlNode *node,
                        void *field) {
    const InputSpec *input = reading->input;
    if (!read_choice(reading, type, node, field)) {
        return false;
    }
    size_t rank = input->shape.count;
    return input->layout != LAYOUT_CHANNELS_LAST || rank == 4 || rank == 5 ||
           reading_fail(reading, node->span, "give `strides` instead",
                        "channels_last needs a shape of 4 or 5 sizes, and this has %zu", rank);
}

static bool read_strides(Reading *reading, const ValueType *type, const YamlNode *node,
                         void *field) {
    reading->input->layout = LAYOUT_STRIDED;
    return SHAPE_TYPE.read(reading, type, node, field) &&
           check_count(reading, node, reading->input->strides.count);
}

static bool read_library(Reading *reading, const ValueType *type, const YamlNode *node,
                         void *field) {
    unsigned choice = 0;
    bool read = read_choice(reading, type, node, &choice);
    *(bool *)field = read && str_equal(type->choices[choice], "numpy");
    return read;
}

static bool check_apart(Reading *reading, const YamlNode *map, const char *one, const char *other) {
    return !given_value(map, one) || !given_value(map, other) ||
           reading_fail(reading, yaml_find(map, other)->key->span, "keep one of the two",
                        "`%s` and `%s` cannot both be given", one, other);
}

/* Other tools write None for a size that varies. */
static bool check_sizes_given(Reading *reading, const Expressions *shape, const char *help) {
    for (size_t i = 0; i < shape->count; i++) {
        if (shape->items[i]->kind == PY_NONE) {
            return reading_fail(reading, py_span(shape->items[i]), help, "a size cannot be None");
        }
    }
    return true;
}

static bool read_input(Reading *reading, const ValueType *type, const YamlNode *node, void *field) {
    reading->input = field;
    if (!read_mapping(reading, type, node, field) ||
        !check_sizes_given(reading, &reading->input->shape,
                           "name the size, and give its range under `params`, as in "
                           "`N: {min: 1, max: 64}`")) {
        return false;
    }
    reading->input->span = given_value(node, "shape")->span;
    return check_apart(reading, node, "layout", "strides");
}

static bool read_tensors(Reading *reading, const ValueType *type, const YamlNode *node,
                         void *field) {
    (void)field;
    Spec *spec = reading->spec;
    if (node->kind != YAML_MAP) {
        return reading_expected(reading, node, "names with keys, such as `mask: {shape: [4, 4]}`");
    }
    for (size_t i = 0; i < node->entries.count; i++) {
        YamlEntry entry = node->entries.items[i];
        Word name = {entry.key->scalar.text, entry.key->span};
        InputSpec tensor = {.name = name, .dtype = DTYPE_FLOAT32, .numpy = spec->input.numpy};
        reading->key = name.text;
        if (names_param(reading, name.text, strlen(name.text))) {
            return reading_fail(reading, name.span, "choose another name",
                                "`%s` names a parameter already", name.text);
        }
        if (!check_variable_name(reading, name, "tensor") ||
            !read_input(reading, type, entry.value, &tensor)) {
            return false;
        }
        VEC_PUSH(reading->arena, spec->tensors, tensor);
    }
    return true;
}

static bool read_expect(Reading *reading, const ValueType *type, const YamlNode *node,
                        void *field) {
    ExpectSpec *expect = field;
    if (!read_mapping(reading, type, node, field) ||
        !check_sizes_given(reading, &expect->shape, "write -1 for any size")) {
        return false;
    }
    /* So far, has_same_as holds the value of `round_trip`. */
    if (expect->has_same_as) {
        expect->same_as.span = given_value(node, "round_trip")->span;
        if (!check_apart(reading, node, "same_as", "round_trip")) {
            return false;
        }
    }
    expect->span = node->span;
    expect->has_shape = given_value(node, "shape") != NULL;
    expect->has_contiguous = given_value(node, "contiguous") != NULL;
    expect->has_same_as = expect->has_same_as || given_value(node, "same_as");
    return true;
}

static const ValueType NAME_TYPE = {
    read_name, .schema = "'type': 'string', 'pattern': '^[A-Za-z_][A-Za-z0-9_]*$'"};
static const ValueType AXES_TYPE = {read_axes,
                                    .schema = "'type': ['array', 'string'], 'uniqueItems': true"};
static const ValueType STRIDES_TYPE = {
    read_strides,
    .schema = "'type': ['array', 'string'], 'items': {'type': ['integer', 'string']}"};
static const ValueType MEMORY_LAYOUT_TYPE = {
    read_layout, "@",
    .choices = (const char *const[]){"contiguous", "channels_last", "column_major", NULL}};
static const ValueType LIBRARY_TYPE = {
    read_library, "@", .choices = (const char *const[]){"torch", "pytorch", "numpy", NULL}};

static const Key INPUT_KEYS[] = {
    {"shape", &SHAPE_TYPE, offsetof(InputSpec, shape), "The size of each axis.", true},
    {"axes", &AXES_TYPE, offsetof(InputSpec, axes),
     "A name for each axis, for messages and reports.", false},
    {"dtype", &DTYPE_TYPE, offsetof(InputSpec, dtype), "The element type. float32 by default.",
     false},
    {"layout", &MEMORY_LAYOUT_TYPE, offsetof(InputSpec, layout),
     "The order in memory. contiguous by default.", false},
    {"strides", &STRIDES_TYPE, offsetof(InputSpec, strides),
     "The stride of each axis in elements, instead of a layout.", false},
    {"library", &LIBRARY_TYPE, offsetof(InputSpec, numpy),
     "Whose meaning the steps have. torch by default.", false},
    {0},
};

static const Key EXPECT_KEYS[] = {
    {"shape", &SHAPE_TYPE, offsetof(ExpectSpec, shape), "The shape of the result; -1 is any size.",
     false},
    {"contiguous", &BOOLEAN_TYPE, offsetof(ExpectSpec, contiguous),
     "Whether the result is contiguous.", false},
    {"copies", &EXPRESSION_TYPE, offsetof(ExpectSpec, copies), "At most this many steps allocate.",
     false},
    {"same_as", &CHAIN_TYPE, offsetof(ExpectSpec, same_as),
     "Other steps that give the same elements from the same input.", false},
    {"round_trip", &BOOLEAN_TYPE, offsetof(ExpectSpec, has_same_as), "The result equals the input.",
     false},
    {0},
};

static const ValueType INPUT_TYPE = {read_input, "@", .keys = INPUT_KEYS};
static const ValueType TENSORS_TYPE = {
    read_tensors,
    "'type': 'object', 'propertyNames': {'pattern': '^[A-Za-z_][A-Za-z0-9_]*$'}, "
    "'additionalProperties': {@}",
    .keys = INPUT_KEYS};
static const ValueType EXPECT_TYPE = {read_expect, "@", .keys = EXPECT_KEYS};

/* The parameters come before all that may use them. */
static const Key LAYOUT_KEYS[] = {
    {"version", &VERSION_TYPE, 0, "The version of this format.", false},
    {"name", &NAME_TYPE, offsetof(Spec, name), "A C identifier. The file's stem by default.",
     false},
    {"description", &TEXT_TYPE, offsetof(Spec, description), "Shown in reports and generated code.",
     false},
    {"params", &PARAMS_TYPE, offsetof(Spec, params),
     "Named values: free over a range or a list, fixed, or derived from earlier ones.", false},
    {"assume", &EXPRESSIONS_TYPE, offsetof(Spec, assume),
     "Conditions that narrow the allowed sizes.", false},
    {"input", &INPUT_TYPE, offsetof(Spec, input), "The tensor that the steps start from.", true},
    {"tensors", &TENSORS_TYPE, offsetof(Spec, tensors),
     "Further inputs by name, each with the keys of `input`.", false},
    {"overhead", &BYTES_TYPE, offsetof(Spec, overhead),
     "Bytes that are always live and that the code does not show.", false},
    THRESHOLD_KEYS(offsetof(Spec, thresholds)),
    {"allow", &WAIVERS_TYPE, offsetof(Spec, waivers), "Rules that are waived for the whole layout.",
     false},
    {"python", &WORDS_TYPE, offsetof(Spec, python),
     "Python files whose functions the steps may call, from the spec's folder.", false},
    {"opaque", &WORDS_TYPE, offsetof(Spec, opaque), "Names whose calls stand for any computation.",
     false},
    {"steps", &CHAIN_TYPE, offsetof(Spec, steps),
     "A list of steps, each read as `x = ITEM`, or a block of Python statements.", true},
    {"expect", &EXPECT_TYPE, offsetof(Spec, expect), "What must hold of the result.", false},
    {"window_rank", &EXPRESSION_TYPE, offsetof(Spec, window_rank),
     "How many trailing axes of the result make one window. Inferred by default.", false},
    {"stitch", &STITCH_TYPE, offsetof(Spec, stitch),
     "Also generates the code that blends a model's outputs into one image.", false},
    {"gen", &GEN_TYPE, offsetof(Spec, gen), "What `mullion gen` writes.", false},
    {0},
};

const ValueType LAYOUT_TYPE = {read_mapping, "@", .keys = LAYOUT_KEYS};
