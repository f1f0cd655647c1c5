/* Turns a walk from the result to the input into an index map. */
#include "analyzer/index/map.h"

#include "analyzer/index/terms.h"
#include "analyzer/numbers/promote.h"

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

static const Walk *first_reader(const WalkTree *tree) {
    const Walk *reader = tree->terms.count ? first_reader(&tree->terms.items[0]) : &tree->walk;
    for (size_t i = 1; tree->chooses && reader->reads_nothing && i < tree->terms.count; i++) {
        reader = first_reader(&tree->terms.items[i]);
    }
    return reader;
}

/* Whether as_strided leaves no piece without coordinates. */
static bool has_coordinates(const WalkTree *tree) {
    bool has = !tree->walk.only_offset;
    for (size_t i = 0; i < tree->terms.count; i++) {
        has = has && has_coordinates(&tree->terms.items[i]);
    }
    return has;
}

/* A coordinate in the input, or for an axis of -1 the offset, of whichever piece is chosen. */
static Sym chosen_place(const WalkTree *tree, const Tensor *input, int axis, const Sym *values) {
    Nest *nest = tree->walk.nest;
    if (tree->terms.count == 0) {
        return form_sym(nest, axis < 0 ? walk_offset(&tree->walk, input) : tree->walk.at[axis],
                        values);
    }
    size_t last = tree->chooses ? tree->terms.count - 1 : 0;
    Sym place = chosen_place(&tree->terms.items[last], input, axis, values);
    for (size_t i = last; i-- > 0;) {
        const Walk *walk = &tree->terms.items[i].walk;
        Sym chosen = sym_bool(nest->pool, true);
        for (size_t k = 0; k < walk->guards.count && walk->guards.items[k].selects; k++) {
            const Variable *remap = walk->guards.items[k].remap;
            Sym position = form_sym(nest, remap->position, values);
            chosen = sym_and(chosen, sym_in_range(position, remap->length));
        }
        place = sym_select(chosen, chosen_place(&tree->terms.items[i], input, axis, values), place);
    }
    return place;
}

/* Marks the variables that the offsets, the fills, the constants and the weights depend on. */
static void mark_needed(const WalkTree *tree, const Tensor *input, bool *needed) {
    const Walk *walk = &tree->walk;
    Nest *nest = walk->nest;
    nest_mark_used(nest, walk_offset(first_reader(tree), input), needed);
    for (size_t i = 0; i < walk->guards.count; i++) {
        nest_mark_used(nest, form_of(nest, walk->guards.items[i].remap), needed);
    }
    for (size_t i = 0; i < walk->changes.count; i++) {
        nest_mark_used(nest, walk->changes.items[i].constant_offset, needed);
    }
    if (tree->resize) {
        nest_mark_used(nest, tree->position, needed);
    }
    for (size_t i = 0; i < tree->terms.count; i++) {
        mark_needed(&tree->terms.items[i], input, needed);
    }
}

static const Guard *guard_of(const Walk *walk, const Variable *variable) {
    for (size_t i = 0; i < walk->guards.count; i++) {
        if (walk->guards.items[i].remap == variable) {
            return &walk->guards.items[i];
        }
    }
    return NULL;
}

static IndexRemap export_remap(const Walk *walk, const Variable *variable) {
    IndexRemap remap = {.kind = variable->kind, .index = variable_index(variable)};
    remap.position = form_sym(walk->nest, variable->position, NULL);
    remap.length = variable->length;
    remap.pick = variable->pick;
    remap.is_padding = variable->is_padding;
    remap.formula = remap_formula(variable, remap.position);
    const Guard *guard = guard_of(walk, variable);
    remap.in_term = remap.kind == REMAP_FILL && !guard;
    if (guard) {
        remap.selects = guard->selects;
        remap.fill = guard->fill;
        remap.fill_dtype = counted_dtype(guard->dtype, walk->options.counts_halves);
        remap.changes_before = walk->changes.count - guard->changes_after;
    }
    return remap;
}

/* Gives each variable's value: its index, or the formula of a remap that the map leaves out. */
static const Sym *add_remaps(IndexMap *map, const Walk *walk, const bool *needed) {
    Nest *nest = walk->nest;
    Sym *values = ARENA_ARRAY(nest->arena, Sym, nest->variables.count);
    for (size_t i = 0; i < nest->variables.count; i++) {
        values[i] = variable_index(nest->variables.items[i]);
    }
    for (size_t i = 0; i < nest->variables.count; i++) {
        const Variable *variable = nest->variables.items[i];
        if (variable->is_remap && needed[i]) {
            VEC_PUSH(nest->arena, map->remaps, export_remap(walk, variable));
        } else if (variable->is_remap) {
            values[i] = remap_formula(variable, form_sym(nest, variable->position, values));
        }
    }
    return values;
}

static void add_variables(IndexMap *map, const WalkTree *tree, const Tensor *input,
                          IndexOptions options) {
    const Walk *reader = first_reader(tree);
    Nest *nest = reader->nest;
    bool is_placed = has_coordinates(tree);
    int rank = !is_placed ? 0 : input->shape.rank;
    bool *needed = ARENA_ARRAY(nest->arena, bool, nest->variables.count);
    mark_needed(tree, input, needed);
    for (int axis = 0; options.linear_coordinates && axis < rank; axis++) {
        nest_mark_used(nest, reader->at[axis], needed);
    }
    const Sym *values = add_remaps(map, &tree->walk, needed);
    map->chosen_offset = chosen_place(tree, input, -1, values);
    map->coordinates = !is_placed ? NULL : ARENA_ARRAY(nest->arena, Sym, (size_t)rank);
    for (int axis = 0; axis < rank; axis++) {
        map->coordinates[axis] = chosen_place(tree, input, axis, values);
    }
}

static const IndexSum *export_sum(const IndexMap *map, const WalkTree *tree, const Tensor *input);

/* What is read, and what is made of it. */
static void add_element(IndexMap *map, const WalkTree *tree, const Tensor *input) {
    const Walk *walk = &tree->walk;
    map->offset = form_sym(walk->nest, walk_offset(first_reader(tree), input), NULL);
    for (size_t i = walk->changes.count; i-- > 0;) {
        WalkChange change = walk->changes.items[i];
        Sym offset =
            change.value->constant ? form_sym(walk->nest, change.constant_offset, NULL) : NULL;
        VEC_PUSH(walk->nest->arena, map->changes, (IndexChange){*change.value, offset, NULL});
    }
    map->sum = tree->terms.count ? export_sum(map, tree, input) : NULL;
}

static const IndexSum *export_sum(const IndexMap *map, const WalkTree *tree, const Tensor *input) {
    Nest *nest = tree->walk.nest;
    IndexSum *sum = ARENA_NEW(nest->arena, IndexSum);
    *sum = (IndexSum){.dtype = tree->dtype, .resize = tree->resize, .chooses = tree->chooses};
    sum->position = tree->resize ? form_sym(nest, tree->position, NULL) : NULL;
    for (size_t i = 0; i < tree->terms.count; i++) {
        const Walk *walk = &tree->terms.items[i].walk;
        IndexMap *term = ARENA_NEW(nest->arena, IndexMap);
        *term = (IndexMap){.counts_halves = map->counts_halves,
                           .source_dtype = map->source_dtype,
                           .result_dtype = sum->dtype};
        for (size_t k = 0; k < walk->guards.count; k++) {
            VEC_PUSH(nest->arena, term->remaps, export_remap(walk, walk->guards.items[k].remap));
        }
        add_element(term, &tree->terms.items[i], input);
        VEC_PUSH(nest->arena, sum->terms, term);
    }
    return sum;
}

const IndexMap *index_map_build(Arena *arena, Path *path, const Step *result, IndexOptions options,
                                NotAGather *why) {
    Route route = route_to(arena, result);
    const Tensor *input = &(options.input ? options.input : route.input)->tensor;
    if (options.input && route.input->effect == EFFECT_INPUT &&
        route.input->id != options.input->id) {
        *why = (NotAGather){route.input, "it reads another input"};
        return NULL;
    }
    const Tensor *output = &result->tensor;
    bool halves = route_has_halves(route);
    Nest *nest = nest_new(arena, path);
    WalkOptions how = {.counts_halves = halves};
    const Walk start = walk_start(nest, &output->shape, output->dtype, how);
    WalkTree tree = {.walk = start};
    Forking forking = {.input = options.input, .terms = 1};
    if (!tree_walk_back(&forking, &tree, route)) {
        *why = forking.why;
        return NULL;
    }
    IndexMap *map = ARENA_NEW(arena, IndexMap);
    map->counts_halves = halves;
    map->resizes = forking.resizes;
    map->source_dtype = counted_dtype(input->dtype, halves);
    map->result_dtype = counted_dtype(output->dtype, halves);
    for (int axis = 0; axis <= output->shape.rank; axis++) {
        Form loop = axis < output->shape.rank ? start.at[axis] : start.half;
        if (loop.count > 0) {
            add_loops(arena, map, loop.terms[0].variable, axis);
        }
    }
    add_variables(map, &tree, input, options);
    add_element(map, &tree, input);
    if (nest_is_too_intricate(nest, true)) {
        *why = (NotAGather){route.input, TOO_INTRICATE};
        return NULL;
    }
    return map;
}

static void add_parts(Arena *arena, const IndexMap *map, IndexMaps *parts) {
    VEC_PUSH(arena, *parts, map);
    for (size_t i = 0; map->sum && i < map->sum->terms.count; i++) {
        add_parts(arena, map->sum->terms.items[i], parts);
    }
}

IndexMaps index_map_parts(Arena *arena, const IndexMap *map) {
    IndexMaps parts = {0};
    add_parts(arena, map, &parts);
    return parts;
}

static bool has_sum(Arena *arena, const IndexMap *map, bool chooses) {
    IndexMaps parts = index_map_parts(arena, map);
    for (size_t i = 0; i < parts.count; i++) {
        if (parts.items[i]->sum && parts.items[i]->sum->chooses == chooses) {
            return true;
        }
    }
    return false;
}

bool index_map_chooses(Arena *arena, const IndexMap *map) {
    return has_sum(arena, map, true);
}

bool index_map_adds(Arena *arena, const IndexMap *map) {
    return has_sum(arena, map, false);
}

bool feeds_a_remap(const IndexMap *map, Sym index) {
    for (size_t i = 0; i < map->remaps.count; i++) {
        if (sym_mentions(map->remaps.items[i].position, index)) {
            return true;
        }
    }
    return false;
}

bool runs_on(Sym form, const IndexLoop *outer, const IndexLoop *inner) {
    Sym outer_step;
    Sym inner_step;
    Sym rest;
    return sym_linear_in(form, outer->index, &outer_step, &rest) &&
           sym_linear_in(form, inner->index, &inner_step, &rest) &&
           outer_step == sym_mul(inner_step, inner->extent);
}

Sym index_map_close(const IndexMap *map, Sym e) {
    for (size_t i = map->remaps.count; i-- > 0;) {
        const IndexRemap *remap = &map->remaps.items[i];
        e = sym_substitute(e, &remap->index, &remap->formula, 1);
    }
    return e;
}
