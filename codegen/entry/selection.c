#include "codegen/entry/selection.h"

#include "analyzer/spec/gen_keys.h"

static const char MODULE_CALLS[] = "gather_range origin validate src_len dst_len window_count "
                                   "window_len src_shape src_strides dst_shape strerror";

static bool scatter_is_offered(const Target *target) {
    DType dtype = target->src_dtype;
    return !target_pairs_up(target) && !target_adds_terms(target) &&
           (dtype == DTYPE_FLOAT32 || dtype == DTYPE_FLOAT64 || dtype == DTYPE_INT32 ||
            dtype == DTYPE_INT64);
}

/* Why the layout cannot have the function, or NULL. */
static const char *obstacle(const Target *target, const char *function) {
    if (str_equal(function, "scatter_add") && !scatter_is_offered(target)) {
        return "it is for inputs of float32, float64, int32 and int64 whose elements are only "
               "moved";
    }
    if (str_equal(function, "stitch") && !target->spec->stitch.present) {
        return "the spec has no `stitch`";
    }
    if (str_equal(function, "validate") && !target_has_sizes(target)) {
        return "no size is free";
    }
    return NULL;
}

/* With free sizes, no macro tells how long the buffers must be. */
static bool comes_along(const Target *target, GenerateOptions options, const char *function) {
    unsigned with_buffers = gen_function_bit("gather") | gen_function_bit("gather_range") |
                            gen_function_bit("scatter_add");
    bool is_needed = str_lists("src_len dst_len", function) && options.only & with_buffers;
    is_needed = is_needed || (str_lists("window_count window_len", function) &&
                              options.only & gen_function_bit("gather_range"));
    return options.only == 0 || (is_needed && target_has_sizes(target)) ||
           (options.python && str_lists(MODULE_CALLS, function));
}

bool selection_make(Target *target, GenerateOptions flags, Error *error) {
    const GenSpec *spec = &target->spec->gen;
    GenerateOptions options = flags;
    options.small = flags.small || spec->small;
    options.cuda = flags.cuda || (spec->cuda && !flags.benchmark);
    options.only = flags.only || flags.benchmark ? flags.only : spec->only;
    target->options = options;
    for (const char *const *function = GEN_FUNCTIONS; *function; function++) {
        const char *reason = obstacle(target, *function);
        if (reason && options.only & gen_function_bit(*function)) {
            return error_set(error, target->arena, flags.only ? target->spec->span : spec->span,
                             "`%s` has no %s to write: %s", target->name, *function, reason);
        }
        if (!reason && comes_along(target, options, *function)) {
            target->options.only |= gen_function_bit(*function);
        }
    }
    target->options.only &= ~options.without;
    return true;
}

bool is_selected(const Target *target, const char *function) {
    return target->options.only &
           gen_function_bit(str_starts_with(function, "stitch") ? "stitch" : function);
}
