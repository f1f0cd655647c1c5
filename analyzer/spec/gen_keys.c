#include "analyzer/spec/gen_keys.h"

const char *const GEN_FUNCTIONS[] = {"gather",       "gather_range", "origin",    "scatter_add",
                                     "stitch",       "validate",     "src_len",   "dst_len",
                                     "window_count", "window_len",   "src_shape", "src_strides",
                                     "dst_shape",    "strerror",     NULL};

unsigned gen_function_bit(const char *name) {
    for (unsigned i = 0; GEN_FUNCTIONS[i]; i++) {
        if (str_equal(GEN_FUNCTIONS[i], name)) {
            return 1U << i;
        }
    }
    return 0;
}

static bool read_functions(Reading *reading, const ValueType *type, const YamlNode *node,
                           void *field) {
    if (list_length(node) == 0) {
        return reading_fail(reading, node->span, "leave it out to have every function",
                            "`only` lists no function");
    }
    for (size_t i = 0; i < list_length(node); i++) {
        unsigned number = 0;
        if (!read_choice(reading, type, list_item(node, i), &number)) {
            return false;
        }
        *(unsigned *)field |= 1U << number;
    }
    return true;
}

static bool read_gen(Reading *reading, const ValueType *type, const YamlNode *node, void *field) {
    ((GenSpec *)field)->span = node->span;
    return read_mapping(reading, type, node, field);
}

static const ValueType FUNCTIONS_TYPE = {
    read_functions, "'anyOf': [{@}, {'type': 'array', 'minItems': 1, 'items': {@}}]",
    .choices = GEN_FUNCTIONS};

static const Key GEN_KEYS[] = {
    {"only", &FUNCTIONS_TYPE, offsetof(GenSpec, only), "The functions to write. All by default.",
     false},
    {"small", &BOOLEAN_TYPE, offsetof(GenSpec, small),
     "Plain portable loops, with no intrinsics and little stack.", false},
    {"cuda", &BOOLEAN_TYPE, offsetof(GenSpec, cuda), "Also CUDA kernels, and their tests.", false},
    {0},
};

const ValueType GEN_TYPE = {read_gen, "@", .keys = GEN_KEYS};
