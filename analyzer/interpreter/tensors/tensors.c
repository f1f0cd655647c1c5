/* Where Python's values meet the table of operations, and what code may ask about a tensor. */
#include <string.h>

#include "analyzer/graph/instance.h"
#include "analyzer/interpreter/library/library.h"
#include "analyzer/interpreter/lifetimes/lifetimes.h"
#include "analyzer/interpreter/loops/loops.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/objects/real.h"
#include "analyzer/interpreter/syntax/syntax.h"
#include "analyzer/interpreter/tensors/tensors.h"
#include "analyzer/ops/table.h"

enum {
    MANY_PIECES = 16
};

static void convert(Eval *eval, Value value, Arg *arg);

static void convert_items(Eval *eval, const Items *items, Arg *arg) {
    Arg *converted = ARENA_ARRAY(eval->arena, Arg, items->count);
    eval_descend(eval);
    eval_spend(eval, 4 * items->count);
    for (size_t i = 0; i < items->count; i++) {
        converted[i].span = arg->span;
        convert(eval, items->items[i], &converted[i]);
    }
    eval->place.depth--;
    arg->items = converted;
    arg->count = items->count;
}

static bool holds_tensors(const Items *items) {
    bool holds = true;
    for (size_t i = 0; i < items->count; i++) {
        Value entry = items->items[i];
        holds &= (entry.type == TYPE_FAMILY ? entry.family->item : entry).type == TYPE_TENSOR;
    }
    return holds;
}

static void convert(Eval *eval, Value value, Arg *arg) {
    value = value_plain(value);
    switch (value.type) {
    case TYPE_NONE:
    case TYPE_ELLIPSIS:
        arg->kind = value.type == TYPE_NONE ? ARG_NONE : ARG_ELLIPSIS;
        break;
    case TYPE_BOOL:
        arg->kind = ARG_BOOL;
        arg->boolean = eval_decide(eval, value.sym);
        break;
    case TYPE_INT:
        arg->kind = ARG_INT;
        arg->integer = value.sym;
        arg->is_negated = value.is_negated;
        break;
    case TYPE_FLOAT:
        arg->kind = ARG_FLOAT;
        if (!real_has_index(value.real) || !real_as_quantity(value.real, &arg->fraction)) {
            arg->real = real_value(eval, value);
        }
        break;
    case TYPE_STRING:
        arg->kind = ARG_STRING;
        arg->string = string_of(eval, value);
        break;
    case TYPE_TUPLE:
    case TYPE_LIST:
    case TYPE_SLICE:
        arg->kind = value.type == TYPE_SLICE ? ARG_SLICE : ARG_SEQUENCE;
        arg->is_list = value.type == TYPE_LIST;
        convert_items(eval, value.items, arg);
        break;
    case TYPE_FAMILY:
        convert(eval, value.family->item, arg);
        arg->kind = ARG_FAMILY;
        arg->turns = value.family->turns;
        break;
    case TYPE_SERIES:
        series_family(eval, value);
        if (holds_tensors(value.items)) {
            value.type = (Type)value.series_type;
            arg->kind = ARG_SEQUENCE;
            arg->is_list = value.type == TYPE_LIST;
            convert_items(eval, value.items, arg);
        } else {
            convert(eval, series_listed(eval, value), arg);
        }
        break;
    case TYPE_RANGE:
        convert(eval, collection_from(eval, TYPE_LIST, value), arg);
        break;
    case TYPE_TENSOR:
        arg->kind = ARG_TENSOR;
        arg->tensor = value.handle->step = graph_current(eval->graph, value.handle->step);
        break;
    case TYPE_DTYPE:
        arg->kind = ARG_DTYPE;
        arg->dtype = value.dtype;
        break;
    case TYPE_SYMBOL:
        arg->kind = library_type_dtype(value.text, &arg->dtype) ? ARG_DTYPE : ARG_SYMBOL;
        arg->string = value.text;
        break;
    default:
        eval_locate(eval, arg->span);
        eval_mismatch(eval, value, "an argument for a tensor operation");
    }
}

static void replace_step(Handle *handle, const Step *step) {
    Handle *alias = handle;
    do {
        if (alias->step->owner != step->owner) {
            holding_changed(alias->holding);
        }
        alias->step = step;
        alias = alias->next_alias;
    } while (alias != handle);
}

void tensor_set_data(Value tensor, Value data) {
    replace_step(tensor.handle, data.handle->step);
}

static Handle *handle_for(CallArguments arguments, const Step *step) {
    for (size_t i = 0; i < arguments.count; i++) {
        Value value = arguments.items[i].value;
        if (value.type == TYPE_TENSOR && value.handle->step == step) {
            return value.handle;
        }
    }
    return NULL;
}

static Value adopt_step(Eval *eval, const Step *step, CallArguments arguments) {
    size_t most = (size_t)MAX_OPERATIONS * (eval->is_model ? MODEL_ALLOWANCE : 1);
    if (++eval->operations > most) {
        eval->wants_summaries |= eval->strategy.loops == LOOPS_SHORT;
        eval_refuse(eval, NULL, "a layout may run at most %zu tensor operations", most);
    }
    note_live_bytes(eval, step);
    eval->latest = step->has_data ? step : eval->latest;
    Value value = value_tensor(eval->arena, step);
    Handle *given = handle_for(arguments, step->previous);
    if (given && step->effect == EFFECT_SAME) {
        value.handle->next_alias = given->next_alias;
        given->next_alias = value.handle;
    }
    const Step *owner = step->owner;
    if ((step->traits & TRAIT_WRITES) &&
        (owner->is_implicit || !graph_is_in_turn(eval->graph, owner) ||
         any_step_since(owner, step, MOVE_BIT(MOVE_INSTANCE), 0))) {
        eval_unsupported(eval, "a write to a tensor that an earlier loop has made");
    }
    if (step->traits & (TRAIT_WRITES | TRAIT_SAVES)) {
        eval->changes++;
    }
    if (given && (step->traits & TRAIT_WRITES)) {
        replace_step(given, step);
    }
    return value;
}

static _Noreturn void stop_with(Eval *eval, const Raise *raised) {
    Raise *placed = raised ? arena_copy(eval->arena, raised, sizeof *raised) : NULL;
    if (placed) {
        placed->turn = eval_turn_text(eval);
    }
    if (placed && (!placed->previous || !placed->previous->has_data)) {
        placed->previous = eval->latest;
        placed->moves = (Moves){0};
    }
    eval_stop(eval, placed);
}

/* `x.split(n, dim)` and `x.unbind(dim)` as a loop, if they make many pieces. Else None. */
static Value pieces_by_turns(Eval *eval, const Op *op, CallArguments arguments) {
    bool splits = str_equal(op->label, "split");
    Value given[] = {value_none(), eval_int(eval, splits), eval_int(eval, 0)};
    if (!(splits || str_equal(op->label, "unbind")) || arguments.count > 2U + splits ||
        arguments.count < 1U + splits) {
        return value_none();
    }
    for (size_t i = 0; i < arguments.count; i++) {
        const char *keyword = arguments.items[i].keyword;
        given[i] = arguments.items[i].value;
        if (given[i].type != (i ? TYPE_INT : TYPE_TENSOR) ||
            (keyword && (i != 1U + splits || !str_equal(keyword, "dim")))) {
            return value_none();
        }
    }
    const Shape *shape = &given[0].handle->step->tensor.shape;
    Sym dim = given[1 + splits].sym;
    if (!sym_is_constant(dim) || sym_value(dim) >= shape->rank || sym_value(dim) < -shape->rank ||
        (splits && given[0].handle->step->numpy)) {
        return value_none();
    }
    Sym length = shape->sizes[wide_floor_mod(sym_value(dim), shape->rank)];
    Sym count = splits ? sym_ceil_div(length, given[1].sym) : length;
    bool is_many =
        loop_is_worth_summary(eval, count) &&
        (eval->graph->has_summary || sym_bounds(count).high - sym_bounds(count).low > MANY_PIECES ||
         sym_bounds(count).low > MAX_OPERATIONS / 8);
    if (!is_many || !eval_decide(eval, sym_and(sym_gt_int(length, 0),
                                               sym_gt_int(splits ? given[1].sym : length, 0)))) {
        return value_none();
    }
    return call_with_all(
        eval, value_symbol(splits ? "mullion.split_by_turns" : "mullion.unbind_by_turns"), given,
        2U + splits);
}

Value tensor_apply(Eval *eval, const Op *op, CallArguments arguments) {
    eval_commit(eval);
    eval->graph->loop_start = eval->place.loop_start;
    Value many = pieces_by_turns(eval, op, arguments);
    if (many.type != TYPE_NONE) {
        return many;
    }
    Arg *args = ARENA_ARRAY(eval->arena, Arg, arguments.count);
    for (size_t i = 0; i < arguments.count; i++) {
        args[i] = (Arg){.keyword = arguments.items[i].keyword, .span = arguments.items[i].span};
        convert(eval, arguments.items[i].value, &args[i]);
    }
    OpRun run = {
        .arena = eval->arena, .path = eval->path, .graph = eval->graph, .error = &eval->error};
    Arg result = {0};
    if (!op_call(&run, op, args, arguments.count, eval_site(eval), &result)) {
        eval->wants_summaries |= run.has_too_many_pieces && eval->strategy.loops == LOOPS_SHORT;
        stop_with(eval, run.raised);
    }
    if (result.kind == ARG_TENSOR) {
        return adopt_step(eval, result.tensor, arguments);
    }
    bool are_arrays = result.count > 0 && result.items[0].tensor->numpy;
    Value pieces = value_collection(eval->arena, are_arrays ? TYPE_LIST : TYPE_TUPLE);
    for (size_t i = 0; i < result.count; i++) {
        collection_add(eval, pieces, adopt_step(eval, result.items[i].tensor, arguments));
    }
    return pieces;
}

/* In the spec, any step can be chained: `x.unfold(2, 3, 1).pad((1, 1))`. */
static const Op *find_method(const Eval *eval, Value tensor, const char *name) {
    bool numpy = tensor.handle->step->numpy;
    const Op *op = op_find(str_format(eval->arena, "%s.%s", numpy ? "ndarray" : "Tensor", name));
    return op || eval->place.env->module ? op : op_find_bare(name, numpy);
}

/* `unsqueeze_` is `unsqueeze`, after which the tensor itself has the new layout. */
static const Op *find_in_place_view(const Eval *eval, Value tensor, const char *name) {
    return str_lists("squeeze_ unsqueeze_ transpose_ t_ as_strided_ swapaxes_", name)
               ? find_method(eval, tensor, str_copy(eval->arena, name, strlen(name) - 1))
               : NULL;
}

void tensor_refuse_step(Eval *eval, const char *written, const char *name) {
    eval_spend(eval, SUGGESTION_WORK);
    Suggestion suggestion = {.typed = name};
    op_suggest(&suggestion, eval->program->spec->input.numpy);
    /* `abs` is no slip for `abs_`, which works in place. */
    bool is_slip = suggestion.best && !str_equal(suggestion.best, name) &&
                   str_ends_with(suggestion.best, "_") == str_ends_with(name, "_");
    const char *help = is_slip
                           ? suggestion_help(eval->arena, &suggestion)
                           : str_format(eval->arena,
                                        "if it keeps the shape, add `opaque: [%s]` to the spec; "
                                        "otherwise stand in for it with `opaque(x, shape=...)`",
                                        name);
    eval_refuse(eval, help, "unknown step `%s`", written);
}

Value tensor_call_method(Eval *eval, const char *name, CallArguments arguments) {
    Value tensor = arguments.items[0].value;
    const Op *op = find_method(eval, tensor, name);
    if (op) {
        return tensor_apply(eval, op, arguments);
    }
    op = find_in_place_view(eval, tensor, name);
    if (!op) {
        eval_refuse(eval,
                    !tensor.handle->step->has_data
                        ? "work on sizes one at a time, as in `[n // k for n in x.shape]`"
                        : "stand in for the computation with `opaque(x)`",
                    "Mullion does not follow this operator on a tensor");
    }
    replace_step(tensor.handle, tensor_apply(eval, op, arguments).handle->step);
    eval->changes++;
    return tensor;
}

Value tensor_operator(Eval *eval, const char *method, Value tensor, Value operand) {
    return call_with(eval, value_method(eval->arena, tensor, method, value_none()), operand);
}

Value tensor_compare(Eval *eval, PyOperator op, Value left, Value right) {
    static const char *const METHODS[][2] = {
        [OP_EQUAL] = {"__eq__", "__eq__"},   [OP_NOT_EQUAL] = {"__ne__", "__ne__"},
        [OP_LESS] = {"__lt__", "__gt__"},    [OP_LESS_EQUAL] = {"__le__", "__ge__"},
        [OP_GREATER] = {"__gt__", "__lt__"}, [OP_GREATER_EQUAL] = {"__ge__", "__le__"}};
    return left.type == TYPE_TENSOR ? tensor_operator(eval, METHODS[op][0], left, right)
                                    : tensor_operator(eval, METHODS[op][1], right, left);
}

void tensor_assign(Eval *eval, Value tensor, Value index, Value value) {
    bool is_mask = index.type == TYPE_TENSOR && index.handle->step->tensor.dtype == DTYPE_BOOL;
    if (is_mask && value_is_number(value)) {
        call_with_all(eval, value_symbol("mullion.fill_masked"), (Value[]){tensor, index, value},
                      3);
        return;
    }
    Value slice = tensor_operator(eval, "__getitem__", tensor, index);
    if (slice.handle->step->owner != tensor.handle->step->owner) {
        eval_unsupported(eval, "assigning to elements that are picked by a list or a tensor");
    }
    if (value_is_sequence(value)) {
        value = call_with(eval, value_symbol("numpy.array"), value);
    }
    /* PyTorch fills an expanded tensor, but does not assign to one. */
    bool fills = value.type != TYPE_TENSOR;
    const Tensor *target = &slice.handle->step->tensor;
    for (int axis = 0; axis < target->shape.rank; axis++) {
        fills &= !sym_is_int(target->strides[axis], 0) ||
                 sym_is_int(target->shape.sizes[axis], 1) || slice.handle->step->numpy;
    }
    tensor_operator(eval, fills ? "fill_" : "_assign", slice, value);
}

/* What the recipes for `size`, `stride` and the like are built on. */
static bool find_property(Eval *eval, const Step *step, const char *name, Value *found) {
    const Tensor *tensor = &step->tensor;
    if (str_equal(name, "shape")) {
        *found = collection_of_integers(eval, tensor->shape.sizes, tensor->shape.rank);
        found->origin = step->numpy ? FROM_PYTHON : FROM_TORCH;
    } else if (str_equal(name, "_strides")) {
        *found = collection_of_integers(eval, tensor->strides, tensor->shape.rank);
    } else if (str_equal(name, "ndim")) {
        *found = eval_int(eval, tensor->shape.rank);
    } else if (str_equal(name, "itemsize")) {
        *found = eval_int(eval, dtype_size(tensor->dtype));
    } else if (str_equal(name, "_offset")) {
        *found = value_int(tensor->offset);
    } else if (str_equal(name, "_contiguous")) {
        *found = value_bool(tensor_is_contiguous(tensor));
    } else if (str_equal(name, "dtype")) {
        *found = (Value){.type = TYPE_DTYPE, .dtype = tensor->dtype};
        found->origin = step->numpy ? FROM_NUMPY : FROM_TORCH;
    } else {
        return false;
    }
    return true;
}

bool tensor_attribute(Eval *eval, Value tensor, const char *name, Value *found) {
    if (find_property(eval, tensor.handle->step, name, found)) {
        return true;
    }
    const Op *op = find_method(eval, tensor, name);
    if (!op && !find_in_place_view(eval, tensor, name)) {
        return library_method(eval, tensor, name, found);
    }
    *found = value_method(eval->arena, tensor, name, value_none());
    if (op && op_is_attribute(op)) {
        *found = call_value(eval, *found, (CallArguments){0});
    }
    return true;
}
