/* Turns a walk from the result to the input into an index map. */
#include "analyzer/index/map.h"

#include "analyzer/index/walk.h"
#include "analyzer/ops/promote.h"

static DType counted_dtype(DType dtype, bool halves) {
    return halves && dtype_kind(dtype) == NUMBER_COMPLEX ? dtype_half_of(dtype) : dtype;
}

static void add_loops(Arena *arena, IndexMap *map, const Variable *loop, int axis) {
    if (loop->outer) {
        add_loops(arena, map, loop->outer, axis);
        add_loops(arena, map, loop->inner, axis);
    } else {
        VEC_PUSH(arena, map->loops, (IndexLoop){variable_index(loop), loop->extent, axis});
    }
}

/* The variables that the offset, the fills and the constants depend on. */
static bool *needed_variables(const Walk *walk, Form offset) {
    Nest *nest = walk->nest;
    bool *needed = ARENA_ARRAY(nest->arena, bool, nest->variables.count);
    nest_mark_used(nest, offset, needed);
    for (size_t i = 0; i < walk->guards.count; i++) {
        nest_mark_used(nest, form_of(nest, walk->guards.items[i].bend), needed);
    }
    for (size_t i = 0; i < walk->changes.count; i++) {
        nest_mark_used(nest, walk->changes.items[i].constant_offset, needed);
    }
    return needed;
}

static IndexBend export_bend(const Walk *walk, const Variable *variable) {
    IndexBend bend = {.kind = variable->kind, .index = variable_index(variable)};
    bend.position = form_sym(walk->nest, variable->position, NULL);
    bend.length = variable->length;
    bend.is_padding = variable->is_padding;
    bend.formula = bend_formula(variable, bend.position);
    for (size_t i = 0; i < walk->guards.count; i++) {
        const Guard *guard = &walk->guards.items[i];
        if (guard->bend == variable) {
            bend.fill = guard->fill;
            bend.fill_dtype = counted_dtype(guard->dtype, walk->options.counts_halves);
            bend.changes_before = walk->changes.count - guard->changes_after;
            break;
        }
    }
    return bend;
}

/* Gives each variable's value: its index, or the formula of a bend that the map leaves out. */
static const Sym *add_bends(IndexMap *map, const Walk *walk, const bool *needed) {
    Nest *nest = walk->nest;
    Sym *values = ARENA_ARRAY(nest->arena, Sym, nest->variables.count);
    for (size_t i = 0; i < nest->variables.count; i++) {
        values[i] = variable_index(nest->variables.items[i]);
    }
    for (size_t i = 0; i < nest->variables.count; i++) {
        const Variable *variable = nest->variables.items[i];
        if (variable->is_bend && needed[i]) {
            VEC_PUSH(nest->arena, map->bends, export_bend(walk, variable));
        } else if (variable->is_bend) {
            values[i] = bend_formula(variable, form_sym(nest, variable->position, values));
        }
    }
    return values;
}

static void add_changes(IndexMap *map, const Walk *walk) {
    for (size_t i = walk->changes.count; i-- > 0;) {
        WalkChange change = walk->changes.items[i];
        Sym offset =
            change.value->constant ? form_sym(walk->nest, change.constant_offset, NULL) : NULL;
        VEC_PUSH(walk->nest->arena, map->changes, (IndexChange){*change.value, offset});
    }
}

static void add_source(IndexMap *map, const Walk *walk, const Tensor *input, IndexOptions options) {
    Nest *nest = walk->nest;
    Form offset = walk_offset(walk, input);
    map->offset = form_sym(nest, offset, NULL);
    int rank = walk->only_offset ? 0 : input->shape.rank;
    bool *needed = needed_variables(walk, offset);
    for (int axis = 0; options.linear_coordinates && axis < rank; axis++) {
        nest_mark_used(nest, walk->at[axis], needed);
    }
    const Sym *values = add_bends(map, walk, needed);
    map->coordinates = walk->only_offset ? NULL : ARENA_ARRAY(nest->arena, Sym, (size_t)rank);
    for (int axis = 0; axis < rank; axis++) {
        map->coordinates[axis] = form_sym(nest, walk->at[axis], values);
    }
}

const IndexMap *index_map_build(Arena *arena, Path *path, const Step *result, IndexOptions options,
                                NotAGather *why) {
    Route route = route_to(arena, result);
    const Tensor *input = &route.input->tensor;
    const Tensor *output = &result->tensor;
    bool halves = route_has_halves(route);
    Nest *nest = nest_new(arena, path);
    WalkOptions how = {.counts_halves = halves};
    const Walk start = walk_start(nest, &output->shape, output->dtype, how);
    Walk walk = start;
    if (!walk_back(&walk, route)) {
        *why = walk.failure;
        return NULL;
    }
    IndexMap *map = ARENA_NEW(arena, IndexMap);
    map->counts_halves = halves;
    map->source_dtype = counted_dtype(input->dtype, halves);
    map->result_dtype = counted_dtype(output->dtype, halves);
    for (int axis = 0; axis <= output->shape.rank; axis++) {
        Form loop = axis < output->shape.rank ? start.at[axis] : start.half;
        if (loop.count > 0) {
            add_loops(arena, map, loop.terms[0].variable, axis);
        }
    }
    add_source(map, &walk, input, options);
    add_changes(map, &walk);
    if (nest_is_too_intricate(nest, true)) {
        *why = (NotAGather){route.input, TOO_INTRICATE};
        return NULL;
    }
    return map;
}

Sym index_map_close(const IndexMap *map, Sym e) {
    for (size_t i = map->bends.count; i-- > 0;) {
        const IndexBend *bend = &map->bends.items[i];
        e = sym_substitute(e, &bend->index, &bend->formula, 1);
    }
    return e;
}
