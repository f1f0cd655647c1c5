/* Starts the builder at a result, with an index for each of its axes and loops. */
#include "analyzer/elements/builder.h"
#include "analyzer/graph/instance.h"

enum {
    MAX_WORK = 6000, /* moves followed */
    MAX_PASSES = 4
};

static void enter_turns(Builder *builder, Where *where, Branch *all, const TurnCase *turn) {
    if (turn) {
        enter_turns(builder, where, all, turn->outer);
        builder_enter(builder, where, all, turn->turns);
        all->guard = sym_and(all->guard, substituted(turn->guard, &where->turn));
        where->context = sym_and(where->context, all->guard);
    }
}

static void add_digits(Builder *builder, Bounds *bounds, const Variable *loop) {
    if (loop->outer) {
        add_digits(builder, bounds, loop->outer);
        add_digits(builder, bounds, loop->inner);
    } else {
        VEC_PUSH(builder->arena, *bounds, (Bound){variable_index(loop), loop->extent, NULL});
    }
}

/* In a loop, an axis whose length depends on the turn gets an index that is not split into digits.
 */
static Coordinates any_position(Builder *builder, Where *where, Branch *all, const Shape *shape) {
    Coordinates at;
    for (int axis = 0; axis < shape->rank; axis++) {
        Sym size = path_simplify(builder->nest->path, shape->sizes[axis]);
        at.axes[axis] =
            sym_has_index(size)
                ? builder_known_within(builder,
                                       form_constant(builder_bind(builder, where, all, size)), size)
                : form_loop(builder->nest, size);
    }
    return at;
}

static Builder builder_for(Reasoner *reasoner, const Step *step) {
    Builder builder = {.reasoner = reasoner,
                       .arena = reasoner->arena,
                       .nest = nest_new(reasoner->arena, reasoner->path),
                       .work_left = MAX_WORK};
    builder.input_dtype = steps_behind(reasoner->arena, step).items[0]->tensor.dtype;
    return builder;
}

const Element *formula_at(Reasoner *reasoner, const Step *step, const int64_t *index) {
    Builder builder = builder_for(reasoner, step);
    Sym yes = sym_bool(reasoner->pool, true);
    Coordinates at;
    for (int axis = 0; axis < step->tensor.shape.rank; axis++) {
        at.axes[axis] = form_int(builder.nest, index[axis]);
    }
    const Element *element =
        build_tensor(&builder, (Where){.context = yes, .guards = yes}, step, at);
    return builder.work_left >= 0 && !nest_is_too_intricate(builder.nest, true) ? element : NULL;
}

/* A reshape may split an index into digits that earlier formulas lack, so it goes on until none
 * does. */
void formulas_of_steps(Reasoner *reasoner, const Step *const *steps, size_t count,
                       Formula *formulas) {
    Sym yes = sym_bool(reasoner->pool, true);
    Builder builder = builder_for(reasoner, steps[0]);
    Nest *nest = builder.nest;
    Where where = {.context = yes, .guards = yes};
    Branch all = {.guard = yes};
    enter_turns(&builder, &where, &all, steps[0]->turn);
    Shape shape = shape_substituted(&steps[0]->tensor.shape, &where.turn);
    nest->vacuous = shape_is_empty(nest->pool, &shape);
    Coordinates at = any_position(&builder, &where, &all, &shape);
    size_t splits = SIZE_MAX;
    int first_slot = reasoner->slots;
    for (int pass = 0; pass < MAX_PASSES && splits != nest->splits; pass++) {
        splits = nest->splits;
        builder.work_left = MAX_WORK;
        reasoner->slots = first_slot;
        for (size_t i = 0; i < count; i++) {
            formulas[i].element = build_tensor(&builder, where, steps[i], at);
        }
    }
    Formula shared = {.bounds = all.bounds};
    for (int axis = 0; axis < shape.rank; axis++) {
        shared.at[axis] = builder_sym(&builder, at.axes[axis]);
        if (at.axes[axis].count > 0 && !at.axes[axis].terms[0].variable->is_remap) {
            add_digits(&builder, &shared.bounds, at.axes[axis].terms[0].variable);
        }
    }
    shared.within = sym_and(all.guard, sym_not(nest->vacuous));
    bool is_whole =
        builder.work_left >= 0 && splits == nest->splits && !nest_is_too_intricate(nest, true);
    for (size_t i = 0; i < count; i++) {
        shared.element = is_whole ? formulas[i].element : NULL;
        formulas[i] = shared;
    }
}
