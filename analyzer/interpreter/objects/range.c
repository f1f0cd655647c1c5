/* Ranges. Their items are never stored, so a length may depend on the sizes until a loop needs it.
 */
#include "analyzer/interpreter/eval.h"
#include "analyzer/interpreter/objects/objects.h"

Value range_new(Eval *eval, Sym start, Sym stop, Sym step) {
    if (!eval_decide(eval, sym_ne_int(step, 0))) {
        eval_raise_as(eval, "ValueError", "the step of a range cannot be zero");
    }
    Sym length = sym_max(sym_ceil_div(sym_sub(stop, start), step), sym_int(eval->pool, 0));
    Range range = {start, stop, step, length};
    return (Value){.type = TYPE_RANGE, .range = arena_copy(eval->arena, &range, sizeof range)};
}

Value range_item(const Range *range, Sym position) {
    return value_int(sym_add(range->start, sym_mul(range->step, position)));
}

static Sym from_the_front(Eval *eval, Sym position, Sym length) {
    return path_select(eval->path, sym_lt_int(position, 0), sym_add(position, length), position);
}

/* The item at which a slice starts or stops, which may be one past either end. */
static Sym slice_end(Eval *eval, const Range *range, Value end, bool backward, Sym missing) {
    Sym position = missing;
    if (end.type != TYPE_NONE) {
        position = from_the_front(eval, integer_of(eval, end), range->length);
        position = path_min(eval->path, position, sym_add_int(range->length, -backward));
        position = path_max(eval->path, position, sym_int(eval->pool, -backward));
    }
    return range_item(range, position).sym;
}

static Value range_slice(Eval *eval, const Range *range, const Value *parts) {
    Sym step = parts[2].type == TYPE_NONE ? sym_int(eval->pool, 1) : integer_of(eval, parts[2]);
    bool backward = eval_decide(eval, sym_lt_int(step, 0));
    Sym low = sym_int(eval->pool, -backward);
    Sym high = sym_add_int(range->length, -backward);
    Sym start = slice_end(eval, range, parts[0], backward, backward ? high : low);
    Sym stop = slice_end(eval, range, parts[1], backward, backward ? low : high);
    return range_new(eval, start, stop, sym_mul(range->step, step));
}

Value range_get(Eval *eval, const Range *range, Value index) {
    if (index.type == TYPE_SLICE) {
        return range_slice(eval, range, index.items->items);
    }
    Sym position = integer_of(eval, index);
    Sym inside = sym_and(sym_ge(position, sym_neg(range->length)), sym_lt(position, range->length));
    if (!eval_decide(eval, inside)) {
        eval_raise_as(eval, "IndexError", "index %s is out of range for a range of length %s",
                      string_from(eval, index).text,
                      string_from(eval, value_int(range->length)).text);
    }
    return range_item(range, from_the_front(eval, position, range->length));
}

Sym range_contains(Eval *eval, const Range *range, Sym integer) {
    Sym distance = sym_sub(integer, range->start);
    Sym position = path_floor_div(eval->path, distance, range->step);
    return sym_and(sym_eq_int(path_mod(eval->path, distance, range->step), 0),
                   sym_in_range(position, range->length));
}

Sym range_equal(const Range *a, const Range *b) {
    Sym starts = sym_or(sym_eq_int(a->length, 0), sym_eq(a->start, b->start));
    Sym steps = sym_or(sym_le_int(a->length, 1), sym_eq(a->step, b->step));
    return sym_and(sym_eq(a->length, b->length), sym_and(starts, steps));
}
