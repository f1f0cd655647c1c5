#include "analyzer/ops/args.h"

size_t arg_item_count(const Arg *arg) {
    return arg->kind == ARG_SEQUENCE ? arg->count : 1;
}

Arg arg_item(const Arg *arg, size_t i) {
    Arg item = arg->kind == ARG_SEQUENCE ? arg->items[i] : *arg;
    item.keyword = arg->keyword;
    return item;
}

bool arg_refuse(Call *call, const Arg *arg, const char *wanted) {
    static const char *const KINDS[] = {
        [ARG_NONE] = "None",     [ARG_BOOL] = "True or False", [ARG_INT] = "an integer",
        [ARG_FLOAT] = "a float", [ARG_STRING] = "a string",    [ARG_SEQUENCE] = "a sequence",
        [ARG_SLICE] = "a slice", [ARG_ELLIPSIS] = "`...`",     [ARG_TENSOR] = "a tensor",
        [ARG_DTYPE] = "a dtype",
    };
    return call_refuse(call, arg, "`%s` of `%s` must be %s, not %s", arg->keyword, call->op->label,
                       wanted, arg->kind == ARG_SYMBOL ? arg->string : KINDS[arg->kind]);
}

bool arg_integer(Call *call, const Arg *arg, Sym *value) {
    if (arg->kind == ARG_FLOAT) {
        call_invalid(call, "`%s` of `%s` must be an integer, not a float", arg->keyword,
                     call->op->label);
        return call_help(call, "`/` always gives a float; divide with `//`");
    }
    if (arg->kind != ARG_INT) {
        return arg_refuse(call, arg, "an integer");
    }
    *value = arg->integer;
    return call_check_fits(call, *value, "an argument");
}

static bool check_at_least(Call *call, const Arg *arg, int lowest, Sym value) {
    if (call_decide(call, sym_ge_int(value, lowest))) {
        return true;
    }
    return call_invalid(call, "`%s` of `%s` must be at least %d, not %s", arg->keyword,
                        call->op->label, lowest, sym_text(value));
}

bool arg_at_least(Call *call, const Arg *arg, int lowest, Sym *value) {
    return arg_integer(call, arg, value) && check_at_least(call, arg, lowest, *value);
}

static bool read_items(Call *call, const Arg *arg, size_t most, Sym *items, int *count) {
    if (arg_item_count(arg) > most) {
        return call_refuse(call, arg, "`%s` of `%s` has %zu items, and the limit is %zu",
                           arg->keyword, call->op->label, arg->count, most);
    }
    *count = (int)arg_item_count(arg);
    for (int i = 0; i < *count; i++) {
        Arg item = arg_item(arg, (size_t)i);
        if (!arg_integer(call, &item, &items[i])) {
            return false;
        }
    }
    return true;
}

bool arg_integers(Call *call, const Arg *arg, Integers *values) {
    return read_items(call, arg, COUNT_OF(values->items), values->items, &values->count);
}

bool arg_shape(Call *call, const Arg *arg, Shape *shape) {
    *shape = (Shape){0};
    return read_items(call, arg, MAX_RANK, shape->sizes, &shape->rank);
}

bool arg_sizes(Call *call, const Arg *arg, Shape *shape) {
    bool valid = arg_shape(call, arg, shape);
    for (int axis = 0; valid && axis < shape->rank; axis++) {
        valid = check_at_least(call, arg, 0, shape->sizes[axis]);
    }
    return valid;
}

bool arg_flag(Call *call, const Arg *arg, bool *flag) {
    if (arg->kind == ARG_INT) {
        *flag = call_decide(call, sym_ne_int(arg->integer, 0));
        return true;
    }
    *flag = arg->boolean;
    return arg->kind == ARG_BOOL || arg_refuse(call, arg, "True or False");
}

bool arg_writeable(Call *call, const Arg *arg) {
    bool writeable = false;
    if (!arg_flag(call, arg, &writeable)) {
        return false;
    }
    call->read_only |= call->numpy && !writeable;
    return true;
}

bool arg_number(Call *call, const Arg *arg, Scalar *number) {
    if (arg->kind == ARG_FLOAT && arg->fraction.numerator) {
        return arg_refuse(call, arg, "the same number in each turn of the loop");
    }
    if (arg->kind == ARG_FLOAT) {
        *number = (Scalar){.is_float = true, .real = arg->real};
        return true;
    }
    int64_t integer = arg->boolean;
    Sym value = NULL;
    if (arg->kind != ARG_BOOL && arg->kind != ARG_INT) {
        return arg_refuse(call, arg, "a number");
    }
    if (arg->kind == ARG_INT &&
        !(arg_integer(call, arg, &value) && call_settle(call, value, "a number", &integer))) {
        return false;
    }
    *number = (Scalar){.integer = integer, .real = (double)integer};
    return true;
}

bool arg_quantity(Call *call, const Arg *arg, Quantity *number) {
    if (arg->kind == ARG_FLOAT && arg->fraction.numerator) {
        *number = arg->fraction;
        return true;
    }
    if (arg->kind == ARG_INT && !sym_is_constant(arg->integer)) {
        *number = quantity_of_integer(arg->integer);
        return true;
    }
    Scalar scalar = {0};
    bool is_number = arg_number(call, arg, &scalar);
    *number = (Quantity){.scale = scalar.real};
    return is_number;
}

bool arg_tensor(Call *call, const Arg *arg, const Step **tensor) {
    *tensor = arg->tensor;
    return arg->kind == ARG_TENSOR || arg_refuse(call, arg, "a tensor");
}

bool arg_dtype(Call *call, const Arg *arg, DType *dtype) {
    if (arg->kind == ARG_DTYPE) {
        *dtype = arg->dtype;
        return true;
    }
    if (arg->kind != ARG_STRING && arg->kind != ARG_SYMBOL) {
        return arg_is_none(arg) || arg_refuse(call, arg, "a dtype");
    }
    /* Python's own `float` and `int` are 64 bits wide in both libraries. */
    const char *name = arg->string;
    if (str_equal(name, "float") || str_equal(name, "int")) {
        name = str_format(call->arena, "%s64", name);
    }
    return dtype_from_name(name, dtype) || call_refuse(call, arg, "unknown dtype `%s`", name);
}

bool arg_choice(Call *call, const Arg *arg, const char *const *choices, int *choice) {
    if (arg->kind != ARG_STRING) {
        return arg_refuse(call, arg, "a string");
    }
    Text all = {.arena = call->arena};
    for (*choice = 0; choices[*choice]; ++*choice) {
        if (str_equal(arg->string, choices[*choice])) {
            return true;
        }
    }
    for (int i = 0; choices[i]; i++) {
        text_add_format(&all, "%s'%s'", str_before_choice((size_t)i, !choices[i + 1]), choices[i]);
    }
    call_invalid(call, "`%s` of `%s` cannot be '%s'", arg->keyword, call->op->label, arg->string);
    return call_help(call, "use %s", text_string(&all));
}

static bool arg_axis_of(Call *call, const Arg *arg, int rank, int *axis) {
    Sym value = NULL;
    if (!arg_integer(call, arg, &value)) {
        return false;
    }
    if (!call_decide(call, sym_and(sym_ge_int(value, -rank), sym_lt_int(value, rank)))) {
        call_invalid(call, "there is no axis %s in a tensor of shape %s", sym_text(value),
                     shape_text(call->arena, &call->tensor.shape));
        return rank > 0 &&
               call_label(call, "`%s` must be from %d to %d", arg->keyword, -rank, rank - 1);
    }
    int64_t settled = 0;
    if (!call_settle(call, value, "an axis", &settled)) {
        return false;
    }
    *axis = (int)(settled < 0 ? settled + rank : settled);
    return true;
}

bool arg_axis(Call *call, const Arg *arg, int *axis) {
    return arg_axis_of(call, arg, call_rank(call), axis);
}

/* To PyTorch, a tensor with no axes passes for one with one. */
static int lenient_rank(const Call *call) {
    return call_rank(call) > 0 || call->numpy ? call_rank(call) : 1;
}

bool arg_axis_or_scalar(Call *call, const Arg *arg, int *axis) {
    return arg_axis_of(call, arg, lenient_rank(call), axis);
}

bool arg_axes_of(Call *call, const Arg *arg, int rank, AxisList *axes) {
    *axes = (AxisList){0};
    for (size_t i = 0; i < arg_item_count(arg); i++) {
        Arg item = arg_item(arg, i);
        int axis = 0;
        if (!arg_axis_of(call, &item, rank, &axis)) {
            return false;
        }
        if (axes->mask >> axis & 1) {
            return call_invalid(call, "`%s` of `%s` names axis %d twice", arg->keyword,
                                call->op->label, axis);
        }
        axes->mask |= 1U << axis;
        axes->items[axes->count++] = axis;
    }
    return true;
}

bool arg_axes(Call *call, const Arg *arg, AxisList *axes) {
    int rank = call_rank(call);
    if (!arg_is_none(arg) && !arg_axes_of(call, arg, lenient_rank(call), axes)) {
        return false;
    }
    if (arg_is_none(arg) || rank == 0) {
        *axes = (AxisList){.count = rank};
        for (int axis = 0; axis < rank; axis++) {
            axes->items[axis] = axis;
            axes->mask |= 1U << axis;
        }
    }
    return true;
}

bool arg_names_no_axis(const Call *call, const Arg *arg) {
    return call_rank(call) == 0 && arg->kind == ARG_INT &&
           (sym_is_int(arg->integer, 0) || sym_is_int(arg->integer, -1));
}

bool call_settle(Call *call, Sym value, const char *what, int64_t *settled) {
    if (path_constant(call->path, value, settled)) {
        return true;
    }
    call_refuse(call, NULL, "`%s` takes too many values to be %s in `%s`", sym_text(value), what,
                call->op->label);
    return call_help(call, "fix the parameters in it, or give them a short list of values");
}
