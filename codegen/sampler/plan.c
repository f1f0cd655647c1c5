#include "codegen/sampler/plan.h"

enum {
    LONG_RUN = 48, /* columns, from which no more loops are taken into them */
    MANY_ROWS = 16 /* from which threads share rows, and not columns */
};

/* The variables are the loops and then the remaps. */
static size_t variable_count(const SamplerPlan *plan) {
    return (size_t)plan->loop_count + plan->map->remaps.count;
}

static Sym variable_at(const SamplerPlan *plan, size_t number) {
    size_t loops = (size_t)plan->loop_count;
    return number < loops ? plan->loops[number].loop.index
                          : plan->map->remaps.items[number - loops].index;
}

static Side side_at(const SamplerPlan *plan, size_t number) {
    size_t loops = (size_t)plan->loop_count;
    return number < loops ? plan->loops[number].side : plan->remap_sides[number - loops];
}

Sym sampler_part(const SamplerPlan *plan, Sym form, Side side) {
    Sym part = sym_int(sym_pool(form), 0);
    for (size_t v = 0; v < variable_count(plan); v++) {
        Sym variable = variable_at(plan, v);
        Sym coefficient = NULL;
        if (sym_mentions(form, variable) && sym_linear_in(form, variable, &coefficient, &form) &&
            side_at(plan, v) == side) {
            part = sym_add(part, sym_mul(coefficient, variable));
        }
    }
    return side == SIDE_ROW ? sym_add(part, form) : part;
}

Side sampler_side_of(const SamplerPlan *plan, const IndexRemap *remap) {
    size_t b = 0;
    while (plan->map->remaps.items[b].index != remap->index) {
        b++;
    }
    return plan->remap_sides[b];
}

static bool follows_loop(const IndexMap *map, size_t remap, Sym index) {
    Sym position = map->remaps.items[remap].position;
    bool follows = sym_mentions(position, index);
    for (size_t b = 0; !follows && b < remap; b++) {
        follows = sym_mentions(position, map->remaps.items[b].index) && follows_loop(map, b, index);
    }
    return follows;
}

static int fields_of(DType dtype) {
    NumberKind kind = dtype_kind(dtype);
    bool packs =
        (kind == NUMBER_SIGNED || kind == NUMBER_UNSIGNED) && dtype_size(dtype) < RECORD_BYTES;
    return packs ? RECORD_BYTES / dtype_size(dtype) : 1;
}

/* Shrinking by a whole factor is linear, but the planner's shuffles would load mostly what is
 * skipped. */
static bool shrinks_much(const IndexMap *map) {
    size_t last = map->loops.count;
    while (last > 0 && sym_bounds(map->loops.items[last - 1].extent).high <= RECORD_BYTES) {
        last--;
    }
    Sym offset = map->offset;
    for (size_t b = map->remaps.count; b-- > 0;) {
        offset =
            sym_substitute(offset, &map->remaps.items[b].index, &map->remaps.items[b].position, 1);
    }
    int fields = fields_of(map->source_dtype);
    Sym step = NULL;
    return map->resizes && fields > 1 && last > 0 &&
           sym_linear_in(offset, map->loops.items[last - 1].index, &step, &offset) &&
           sym_bounds(step).low > 2 * (Wide)fields;
}

/* The planner's loops cope with a lookup that is the same all along their last two. */
bool sampler_is_needed(const IndexMap *map) {
    size_t loops = map->loops.count;
    for (size_t b = 0; b < map->remaps.count; b++) {
        RemapKind kind = map->remaps.items[b].kind;
        bool looks_up = kind == REMAP_PICK || (kind == REMAP_QUOTIENT && map->resizes);
        for (size_t k = loops > 2 ? loops - 2 : 0; looks_up && k < loops; k++) {
            if (follows_loop(map, b, map->loops.items[k].index)) {
                return true;
            }
        }
    }
    return map->sum || shrinks_much(map);
}

static void read_loops(SamplerPlan *plan, Path *path, int window_axes) {
    const IndexMap *map = plan->map;
    Sym stride = sym_int(path_pool(path), 1);
    plan->loop_count = map->loops.count ? (int)map->loops.count : 1;
    plan->loops = ARENA_ARRAY(plan->arena, SampledLoop, (size_t)plan->loop_count);
    plan->loops[0] = (SampledLoop){{sym_index(INT16_MAX, stride), stride, 0}, stride, SIDE_ROW};
    for (size_t k = map->loops.count; k-- > 0;) {
        IndexLoop loop = map->loops.items[k];
        loop.extent = path_simplify(path, loop.extent);
        plan->loops[k] = (SampledLoop){loop, stride, SIDE_ROW};
        plan->ranged_loops += loop.axis < window_axes;
        stride = sym_mul(stride, loop.extent);
    }
}

/* Groups of variables that must be on one side, since a remap or a weight ties them. */

static void tie(const SamplerPlan *plan, size_t *groups, Sym form, size_t *group) {
    for (size_t v = 0; v < variable_count(plan); v++) {
        if (!sym_mentions(form, variable_at(plan, v))) {
            continue;
        }
        size_t joined = groups[v];
        *group = *group == SIZE_MAX ? joined : *group;
        for (size_t other = 0; other < variable_count(plan); other++) {
            groups[other] = groups[other] == joined ? *group : groups[other];
        }
    }
}

static const size_t *find_groups(const SamplerPlan *plan) {
    size_t *groups = ARENA_ARRAY(plan->arena, size_t, variable_count(plan));
    for (size_t v = 0; v < variable_count(plan); v++) {
        groups[v] = v;
    }
    for (size_t b = 0; b < plan->map->remaps.count; b++) {
        size_t group = groups[(size_t)plan->loop_count + b];
        tie(plan, groups, plan->map->remaps.items[b].position, &group);
    }
    for (size_t p = 0; p < plan->parts.count; p++) {
        const IndexSum *sum = plan->parts.items[p]->sum;
        size_t group = SIZE_MAX;
        if (sum && sum->resize) {
            tie(plan, groups, sum->position, &group);
        }
    }
    return groups;
}

static void set_side(SamplerPlan *plan, const size_t *groups, int loop, Side side) {
    for (size_t v = 0; v < variable_count(plan); v++) {
        if (groups[v] == groups[loop] && v < (size_t)plan->loop_count) {
            plan->loops[v].side = side;
        } else if (groups[v] == groups[loop]) {
            plan->remap_sides[v - (size_t)plan->loop_count] = side;
        }
    }
}

/* The plane. */

/* Widens the range to hold what the plane adds to the offset. False if that depends on the sizes.
 */
static bool plane_reach(const SamplerPlan *plan, Sym offset, Interval *range) {
    Sym part = index_map_close(plan->map, sampler_part(plan, offset, SIDE_PLANE));
    const IndexLoop *loop = plan->plane == NO_PLANE ? NULL : &plan->loops[plan->plane].loop;
    *range = (Interval){0, 0};
    for (Wide step = 0; loop && step < sym_value(loop->extent); step++) {
        Sym number = sym_int(sym_pool(part), step);
        Sym value = sym_substitute(part, &loop->index, &number, 1);
        if (!sym_is_constant(value)) {
            return false;
        }
        range->low = step ? wide_min(range->low, sym_value(value)) : sym_value(value);
        range->high = step ? wide_max(range->high, sym_value(value)) : sym_value(value);
    }
    return true;
}

/* Whether every term finds the elements for all steps of the plane in one record. */
static bool plane_fits(const SamplerPlan *plan) {
    bool fits = true;
    for (int k = 0; k < plan->loop_count; k++) {
        fits = fits && (k == plan->plane || plan->loops[k].side != SIDE_PLANE);
    }
    for (size_t b = 0; b < plan->map->remaps.count; b++) {
        fits = fits && (plan->remap_sides[b] != SIDE_PLANE ||
                        plan->map->remaps.items[b].kind != REMAP_FILL);
    }
    for (size_t p = 0; fits && p < plan->parts.count; p++) {
        const IndexMap *part = plan->parts.items[p];
        Interval range;
        if (!part->sum) {
            fits = plane_reach(plan, part->offset, &range) && range.high - range.low < plan->fields;
        } else if (part->sum->resize) {
            fits = sym_is_int(sampler_part(plan, part->sum->position, SIDE_PLANE), 0);
        }
    }
    return fits;
}

static void choose_plane(SamplerPlan *plan, const size_t *groups) {
    for (int k = plan->loop_count - 1; k >= 0 && plan->loop_count > 1 && plan->fields > 1; k--) {
        Sym extent = plan->loops[k].loop.extent;
        if (!sym_is_constant(extent) || sym_value(extent) > RECORD_BYTES) {
            continue;
        }
        plan->plane = k;
        set_side(plan, groups, k, SIDE_PLANE);
        if (plane_fits(plan)) {
            return;
        }
        set_side(plan, groups, k, SIDE_ROW);
    }
    plan->plane = NO_PLANE;
}

/* Columns and threads. */

static void choose_columns(SamplerPlan *plan, const size_t *groups, Point typical) {
    plan->end_column = plan->loop_count - (plan->plane == plan->loop_count - 1);
    Wide columns = 1;
    int k = plan->end_column;
    do {
        k--;
        set_side(plan, groups, k, SIDE_COLUMN);
        columns = wide_mul(columns, sym_evaluate(plan->loops[k].loop.extent, typical));
    } while (k > 0 && k - 1 != plan->plane && columns < LONG_RUN);
    plan->first_column = k;

    plan->shared_loop = k;
    Wide most = MANY_ROWS - 1;
    for (k = 0; k < plan->first_column; k++) {
        Wide steps = sym_evaluate(plan->loops[k].loop.extent, typical);
        if (steps > most) {
            plan->shared_loop = k;
            most = steps;
        }
    }
}

/* Records. */

/* A term's offset: the three sides' parts, with the constant of the rows' taken out. */
typedef struct {
    const IndexMap *term;
    Sym row, column, field;
    Interval range; /* of `field` */
} Parts;

static Parts parts_of(const SamplerPlan *plan, const IndexMap *term) {
    Parts parts = {.term = term,
                   .row = sampler_part(plan, term->offset, SIDE_ROW),
                   .column = sampler_part(plan, term->offset, SIDE_COLUMN)};
    size_t count = sym_term_count(parts.row);
    SymTerm last = count ? sym_term(parts.row, count - 1) : (SymTerm){0};
    Wide constant = last.factor_count == 0 ? last.coefficient : 0;
    parts.row = sym_add_int(parts.row, -constant);
    parts.field = sym_add_int(sampler_part(plan, term->offset, SIDE_PLANE), constant);
    plane_reach(plan, term->offset, &parts.range);
    parts.range = (Interval){parts.range.low + constant, parts.range.high + constant};
    return parts;
}

static size_t column_table(SamplerPlan *plan, Sym column) {
    for (size_t i = 0; i < plan->columns.count; i++) {
        if (plan->columns.items[i] == column) {
            return i;
        }
    }
    VEC_PUSH(plan->arena, plan->columns, column);
    return plan->columns.count - 1;
}

/* The term with the lowest fields starts a record, and all that fit in it share it. */
static void choose_records(SamplerPlan *plan) {
    VEC(Parts) left = {0};
    for (size_t p = 0; p < plan->parts.count; p++) {
        if (!plan->parts.items[p]->sum) {
            VEC_PUSH(plan->arena, left, parts_of(plan, plan->parts.items[p]));
        }
    }
    while (left.count > 0) {
        Parts first = left.items[0];
        for (size_t i = 1; i < left.count; i++) {
            first = left.items[i].range.low < first.range.low ? left.items[i] : first;
        }
        Wide start = first.range.low;
        size_t kept = 0;
        for (size_t i = 0; i < left.count; i++) {
            Parts parts = left.items[i];
            if (parts.row == first.row && parts.column == first.column &&
                parts.range.high - start < plan->fields) {
                VEC_PUSH(plan->arena, plan->reads,
                         (Read){parts.term, plan->records.count, sym_add_int(parts.field, -start)});
            } else {
                left.items[kept++] = parts;
            }
        }
        left.count = kept;
        VEC_PUSH(plan->arena, plan->records,
                 (Record){sym_add_int(first.row, start), column_table(plan, first.column)});
    }
}

/* The step, if all offsets move by a few bytes from one column to the next, and else 0. */
static int even_step(const SamplerPlan *plan) {
    Sym step = NULL;
    Sym rest = NULL;
    bool is_even = plan->fields > 1 && plan->columns.count == 1 &&
                   plan->first_column + 1 == plan->end_column &&
                   sym_linear_in(plan->columns.items[0], plan->loops[plan->first_column].loop.index,
                                 &step, &rest) &&
                   sym_is_int(rest, 0) && sym_is_constant(step);
    return is_even && sym_value(step) > 0 && sym_value(step) <= plan->fields ? (int)sym_value(step)
                                                                             : 0;
}

const Record *sampler_neighbour_of(const SamplerPlan *plan, const Record *record) {
    for (size_t r = 0; r < plan->records.count; r++) {
        const Record *other = &plan->records.items[r];
        if (other->row == record->row && other->table != record->table) {
            return other;
        }
    }
    return NULL;
}

/* Away from the edge, the two neighbours of linear resizing are a pixel apart. */
static int neighbour_step(const SamplerPlan *plan) {
    if (plan->columns.count != 2) {
        return 0;
    }
    Sym step = sym_sub(plan->columns.items[1], plan->columns.items[0]);
    for (size_t b = plan->map->remaps.count; b-- > 0;) {
        const IndexRemap *remap = &plan->map->remaps.items[b];
        step = remap->kind == REMAP_CLAMP ? sym_substitute(step, &remap->index, &remap->position, 1)
                                          : step;
    }
    bool are_pairs =
        sym_is_constant(step) && sym_value(step) > 0 && sym_value(step) <= plan->fields;
    for (size_t r = 0; are_pairs && r < plan->records.count; r++) {
        are_pairs = sampler_neighbour_of(plan, &plan->records.items[r]) != NULL;
    }
    return are_pairs ? (int)sym_value(step) : 0;
}

const SamplerPlan *plan_sampler(Arena *arena, Path *path, const IndexMap *map, int window_axes,
                                Point typical) {
    SamplerPlan *plan = ARENA_NEW(arena, SamplerPlan);
    *plan = (SamplerPlan){.arena = arena, .map = map, .parts = index_map_parts(arena, map)};
    plan->remap_sides = ARENA_ARRAY(arena, Side, map->remaps.count);
    plan->fields = fields_of(map->source_dtype);
    read_loops(plan, path, window_axes);
    const size_t *groups = find_groups(plan);
    choose_plane(plan, groups);
    choose_columns(plan, groups, typical);
    choose_records(plan);
    plan->even_step = even_step(plan);
    plan->neighbour_step = neighbour_step(plan);
    return plan;
}
