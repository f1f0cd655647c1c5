/* Lists the moves that lead to a step, and finds the axes that a reshape regroups. */
#include "analyzer/index/route.h"

#include "analyzer/numbers/promote.h"

typedef VEC(Link) Links;

static DType dtype_before(const Move *move, DType after) {
    switch (move->kind) {
    case MOVE_VALUE:
        return move->value.from;
    case MOVE_REDUCE:
        return move->reduce.from;
    case MOVE_TO_REAL:
        return dtype_complex_of(after);
    case MOVE_TO_COMPLEX:
        return dtype_half_of(after);
    default:
        return after;
    }
}

/* Adds the step's links, last first. True if it reads its owner's storage. */
static bool add_links_backwards(Arena *arena, Links *links, const Step *step) {
    DType dtype = step->tensor.dtype;
    for (size_t i = step->moves.count; i-- > 0;) {
        const Move *move = step->moves.items[i];
        VEC_PUSH(arena, *links, (Link){move, step, dtype});
        if (move->kind == MOVE_STRIDED) {
            return true;
        }
        dtype = dtype_before(move, dtype);
    }
    return false;
}

/* The latest step that made or changed the storage that this one views. */
static const Step *storage_writer(const Step *view) {
    const Step *step = view->previous;
    while (step != view->owner && step->previous && !step->is_refresh &&
           !(step->traits & TRAIT_WRITES)) {
        step = step->previous;
    }
    return step;
}

Route route_to(Arena *arena, const Step *step) {
    Links links = {0};
    while (step->effect != EFFECT_INPUT) {
        const Step *before =
            add_links_backwards(arena, &links, step) ? storage_writer(step) : step->previous;
        if (!before) {
            break;
        }
        step = before;
    }
    for (size_t i = 0; i < links.count / 2; i++) {
        Link link = links.items[i];
        links.items[i] = links.items[links.count - 1 - i];
        links.items[links.count - 1 - i] = link;
    }
    return (Route){links.items, links.count, step};
}

bool route_is_whole(Route route) {
    for (size_t i = 0; i < route.count; i++) {
        const Link *link = &route.links[i];
        if (link->step->is_implicit || link->step->turn || link->move->kind == MOVE_JOIN) {
            return false;
        }
        for (size_t k = 0; k < link->step->operands.count; k++) {
            if (link->step->operands.items[k]->has_data) {
                return false;
            }
        }
    }
    return route.input->id == 0;
}

Route route_part(Route route, size_t start, size_t end) {
    return (Route){start < end ? route.links + start : NULL, end - start, route.input};
}

const Shape *link_source(const Link *link) {
    return link->move->kind == MOVE_STRIDED ? &link->step->owner->tensor.shape : &link->move->from;
}

/* Finds the fewest axes from the group's start on that have equal products. */
static bool close_group(Path *path, const Move *move, AxisGroup *group) {
    SymPool *pool = path_pool(path);
    Sym empty = shape_is_empty(pool, &move->to);
    Sym from = sym_int(pool, 1);
    for (int i = group->from_start; i < move->from.rank; i++) {
        from = sym_mul(from, move->from.sizes[i]);
        Sym to = sym_int(pool, 1);
        for (int j = group->to_start; j < move->to.rank; j++) {
            to = sym_mul(to, move->to.sizes[j]);
            if (from == to || (!(sym_is_constant(from) && sym_is_constant(to)) &&
                               path_proves(path, sym_or(empty, sym_eq(from, to))))) {
                group->from_end = i + 1;
                group->to_end = j + 1;
                return true;
            }
        }
    }
    return false;
}

static bool is_unit_axis(const Shape *shape, int axis) {
    return axis < shape->rank && sym_is_int(shape->sizes[axis], 1);
}

AxisGroups reshape_groups(Path *path, const Move *reshape) {
    AxisGroups groups = {.count = 0};
    int from = 0;
    int to = 0;
    while (from < reshape->from.rank || to < reshape->to.rank) {
        bool from_is_unit = is_unit_axis(&reshape->from, from);
        bool to_is_unit = is_unit_axis(&reshape->to, to);
        AxisGroup group = {from, from + from_is_unit, to, to + to_is_unit};
        if (!from_is_unit && !to_is_unit && !close_group(path, reshape, &group)) {
            group.from_end = reshape->from.rank;
            group.to_end = reshape->to.rank;
        }
        groups.items[groups.count++] = group;
        from = group.from_end;
        to = group.to_end;
    }
    return groups;
}
