/* The builder's place: its indices, what it may assume of them, and one move backwards. */
#include "analyzer/elements/builder.h"
#include "analyzer/graph/instance.h"

const Element *builder_give_up(Builder *builder) {
    builder->work_left = -1;
    return element_of_kind(builder->arena, ELEMENT_UNKNOWN, NULL);
}

Sym builder_sym(Builder *builder, Form form) {
    form = form_tidy(builder->nest, form);
    Sym sum = form.constant;
    for (size_t i = 0; i < form.count; i++) {
        const Variable *variable = form.terms[i].variable;
        Sym value = variable->is_remap
                        ? remap_formula(variable, builder_sym(builder, variable->position))
                        : variable_index(variable);
        if (!value) {
            builder_give_up(builder);
            return sum;
        }
        sum = sym_add(sum, sym_mul(form.terms[i].coefficient, value));
    }
    return sum;
}

Form builder_known_within(Builder *builder, Form form, Sym length) {
    if (sym_is_int(length, 1)) {
        return form_int(builder->nest, 0);
    }
    Variable remap = {
        .is_remap = true, .kind = REMAP_FILL, .position = form, .length = length, .extent = length};
    return form_of(builder->nest, nest_add(builder->nest, remap));
}

Form builder_within(Builder *builder, Form form, Sym length, Sym *guard) {
    if (form_is_within(builder->nest, form, length)) {
        return form;
    }
    *guard = sym_and(*guard, sym_in_range(builder_sym(builder, form), length));
    return builder_known_within(builder, form, length);
}

void builder_use_context(Builder *builder, const Where *where) {
    Path *path = builder->reasoner->path;
    Sym region = sym_and(path_condition(path), where->context);
    if (path_condition(builder->nest->path) != region) {
        builder->nest->path = path_within(path_prover(path), region);
    }
}

Sym builder_bind(Builder *builder, Where *where, Branch *branch, Sym count) {
    Bound bound = {reasoner_index(builder->reasoner, count), count, NULL};
    VEC_PUSH(builder->arena, branch->bounds, bound);
    where->bounds = bounds_joined(builder->arena, where->bounds, (Bounds){&bound, 1, 1});
    where->context = sym_and(where->context, sym_lt(bound.index, count));
    builder_use_context(builder, where);
    return bound.index;
}

void builder_enter(Builder *builder, Where *where, Branch *branch, const Turns *turns) {
    const Substitution outer = where->turn;
    for (int i = 0; i < turns->rank; i++) {
        Sym index = builder_bind(builder, where, branch, substituted(turns->counts[i], &outer));
        substitution_add(&where->turn, turns->indices[i], index);
    }
    if (turns->position) {
        Sym number =
            builder_bind(builder, where, branch, substituted(turns_full_count(turns), &outer));
        Sym equals = substituted(turns_full_number(turns), &where->turn);
        branch->bounds.items[branch->bounds.count - 1].equals = equals;
        where->bounds.items[where->bounds.count - 1].equals = equals;
        Sym position = sym_sub(number, substituted(turns->first, &outer));
        substitution_add(&where->turn, turns->position, position);
        Sym taken = sym_in_range(position, substituted(turns->length, &outer));
        branch->guard = sym_and(branch->guard, taken);
        where->context = sym_and(where->context, taken);
    }
}

Sym builder_move(Builder *builder, const Where *where, const Step *step, const Move *move,
                 Coordinates *at) {
    builder_use_context(builder, where);
    Link link = {move,
                 move->kind == MOVE_STRIDED ? step_substituted(builder->arena, step, &where->turn)
                                            : step,
                 step->tensor.dtype};
    Walk walk = {.nest = builder->nest, .half = form_int(builder->nest, 0)};
    for (int axis = 0; axis < move->to.rank; axis++) {
        walk.at[axis] = at->axes[axis];
    }
    bool has_halves = route_has_halves((Route){&link, 1, NULL});
    if (--builder->work_left < 0 || has_halves || !walk_back(&walk, (Route){&link, 1, NULL}) ||
        walk.only_offset) {
        return NULL;
    }
    for (int axis = 0; axis < link_source(&link)->rank; axis++) {
        at->axes[axis] = walk.at[axis];
    }
    Sym reads = sym_bool(builder->nest->pool, !walk.reads_nothing);
    for (size_t i = 0; i < walk.guards.count; i++) {
        const Variable *remap = walk.guards.items[i].remap;
        reads = sym_and(reads, sym_in_range(builder_sym(builder, remap->position), remap->length));
    }
    return reads;
}
