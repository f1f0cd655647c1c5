/* Valid calls that the table of operations knows in another spelling. */
#include <string.h>

#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/objects/real.h"
#include "analyzer/interpreter/syntax/syntax.h"
#include "analyzer/interpreter/tensors/strict_call.h"

/* einops reduces with the library's own functions, and takes the mean of floats alone. */
static void respell_reduction(const StrictCall *call) {
    Argument *reduction = given(call, 2, "reduction");
    DType dtype = call->tensor->tensor.dtype;
    if (is_text(reduction, "any all") && dtype == DTYPE_BOOL) {
        reduction->value = value_string(is_text(reduction, "any") ? "max" : "min");
    } else if (is_text(reduction, "any all")) {
        eval_unsupported(call->eval, str_format(call->eval->arena, "the reduction '%s' of %s",
                                                reduction->value.text, dtype_name(dtype)));
    } else if (call->in_file &&
               ((is_text(reduction, "mean") && dtype_kind(dtype) != NUMBER_FLOAT) ||
                (is_text(reduction, "max min") && !call->tensor->numpy &&
                 (WIDE_UNSIGNED | COMPLEX) >> dtype & 1))) {
        eval_raise_as(call->eval, "NotImplementedError", "einops has no '%s' for %s",
                      reduction->value.text, dtype_name(dtype));
    }
}

static void respell_legacy_type(Argument *argument) {
    static const char *const TYPES[][2] = {
        {"FloatTensor", "float32"},     {"DoubleTensor", "float64"}, {"HalfTensor", "float16"},
        {"BFloat16Tensor", "bfloat16"}, {"ByteTensor", "uint8"},     {"CharTensor", "int8"},
        {"ShortTensor", "int16"},       {"IntTensor", "int32"},      {"LongTensor", "int64"},
        {"BoolTensor", "bool"}};
    bool is_named =
        argument && (argument->value.type == TYPE_SYMBOL || argument->value.type == TYPE_STRING);
    const char *name = is_named && str_starts_with(argument->value.text, "torch.")
                           ? strrchr(argument->value.text, '.') + 1
                           : "";
    for (size_t i = 0; argument && i < COUNT_OF(TYPES); i++) {
        if (str_equal(name, TYPES[i][0])) {
            argument->value = (Value){.type = TYPE_DTYPE, .origin = FROM_TORCH};
            dtype_from_name(TYPES[i][1], &argument->value.dtype);
        }
    }
}

/* NumPy takes a float for some counts, as in `np.split(x, 8 / 2)`. */
static void respell_count(Eval *eval, Argument *count) {
    for (size_t i = 0; count && value_is_sequence(count->value) && i < count->value.items->count;
         i++) {
        if (count->value.items->items[i].type == TYPE_FLOAT) {
            eval_unsupported(eval, "a float among these counts");
        }
    }
    if (count && count->value.type == TYPE_FLOAT) {
        Value whole = value_int(real_round(eval, count->value, ROUND_TOWARD_ZERO));
        if (!eval_decide(eval, compare_values(eval, OP_EQUAL, whole, count->value))) {
            eval_unsupported(eval, "a count that is not a whole number");
        }
        count->value = whole;
    }
}

/* NumPy takes an array for the list of its rows. */
static void respell_rows(Eval *eval, Argument *arrays) {
    if (arrays && arrays->value.type == TYPE_TENSOR &&
        arrays->value.handle->step->tensor.shape.rank > 0) {
        arrays->value = call_with(eval, value_symbol("mullion.rows"), arrays->value);
    }
}

static void respell_array(Eval *eval, Argument *array) {
    if (array && (value_is_sequence(array->value) || array->value.type == TYPE_SERIES)) {
        array->value = call_with(eval, value_symbol("mullion.array_of"), array->value);
    }
}

void respell(const StrictCall *call) {
    Argument *split = named(call, "sections") ? named(call, "sections") : named(call, "indices");
    if (split && str_equal(call->name, "tensor_split")) {
        if (str_equal(split->keyword, "sections") == value_is_sequence(split->value)) {
            reject(call, "takes a number of `sections`, or a list of `indices`");
        }
        split->keyword = "indices_or_sections";
    } else if (str_equal(call->full_name, "Tensor.type")) {
        respell_legacy_type(given(call, 1, "dtype"));
    } else if (str_equal(call->full_name, "numpy.reshape") &&
               is_text(positional(call, 2), "C F A")) {
        positional(call, 2)->keyword = "order";
    } else if (str_equal(call->full_name, "einops.reduce") && call->tensor) {
        respell_reduction(call);
    } else if (str_lists("numpy.concatenate numpy.stack", call->full_name)) {
        respell_rows(call->eval, positional(call, 0));
    } else if (str_equal(call->full_name, "numpy.outer")) {
        respell_array(call->eval, positional(call, 0));
        respell_array(call->eval, positional(call, 1));
    } else if (call->is_numpy && str_lists("split array_split repeat rot90 roll", call->name)) {
        respell_count(call->eval, positional(call, 1));
    }
    bool promotes = str_starts_with(call->name, "__")
                        ? !str_ends_with(call->name, "item__")
                        : str_lists("add subtract multiply divide true_divide floor_divide maximum "
                                    "minimum clip power where",
                                    call->name);
    for (size_t i = 0; call->is_numpy && promotes && call->tensor && i < call->arguments.count;
         i++) {
        Value *value = &call->arguments.items[i].value;
        *value = scalar_is_numpy(*value)
                     ? scalar_as_array(call->eval, *value, call->tensor->tensor.dtype)
                     : *value;
    }
}

Value split_at_series(const StrictCall *call) {
    if (!str_lists(call->is_numpy ? "split array_split" : "tensor_split", call->name)) {
        return value_none();
    }
    const Argument *tensor = positional(call, 0);
    const Argument *places = given(call, 1, "indices_or_sections");
    const Argument *axis = given(call, 2, call->is_numpy ? "axis" : "dim");
    if (!tensor || tensor->value.type != TYPE_TENSOR || !places ||
        value_refreshed(places->value).type != TYPE_SERIES ||
        call->arguments.count != (axis ? 3U : 2U)) {
        return value_none();
    }
    Value values[] = {tensor->value, places->value, axis ? axis->value : eval_int(call->eval, 0)};
    return call_with_all(call->eval, value_symbol("mullion.split_at"), values, COUNT_OF(values));
}

bool forbids_copy(StrictCall *call) {
    Argument *copy = call->is_numpy && str_lists("array asarray asanyarray reshape", call->name)
                         ? named(call, "copy")
                         : NULL;
    if (!copy) {
        return false;
    }
    bool is_given = copy->value.type != TYPE_NONE;
    bool copies = is_given && eval_decide(call->eval, truth_of(call->eval, copy->value));
    if (is_given && !copies && call->tensor && !call->tensor->numpy) {
        eval_unsupported(call->eval, "`copy=False` on a PyTorch tensor");
    }
    if (str_equal(call->name, "reshape")) {
        if (copies) {
            eval_unsupported(call->eval, "`reshape` with `copy=True`");
        }
        *copy = call->arguments.items[--call->arguments.count];
    }
    return is_given && !copies;
}
