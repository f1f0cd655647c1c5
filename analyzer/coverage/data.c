/* Carries an interval of data per axis forwards through the moves, for as long as one will do. */
#include "analyzer/coverage/data.h"

#include "analyzer/graph/resize.h"

static DataAxis whole_axis(DataKind kind, Sym size) {
    return (DataAxis){kind, sym_int(sym_pool(size), 0), size};
}

static void set_all_axes(DataRegion *data, DataKind kind, const Shape *shape) {
    for (int axis = 0; axis < shape->rank; axis++) {
        data->axes[axis] = whole_axis(kind, shape->sizes[axis]);
    }
}

static void set_interval(Path *path, DataRegion *data, const Move *move, Sym low, Sym high) {
    Sym size = move->to.sizes[move->axis];
    low = path_max(path, low, sym_int(path_pool(path), 0));
    high = path_min(path, high, size);
    bool is_all = sym_is_int(low, 0) && high == size;
    data->axes[move->axis] = (DataAxis){is_all ? DATA_ALL : DATA_INTERVAL, low, high};
}

static void tangle(DataRegion *data, const Move *move) {
    data->axes[move->axis] = whole_axis(DATA_TANGLED, move->to.sizes[move->axis]);
}

static void through_pad(Path *path, DataRegion *data, const Move *move) {
    DataAxis axis = data->axes[move->axis];
    Sym before = move->pad.before;
    if (axis.kind == DATA_TANGLED) {
        tangle(data, move);
    } else {
        set_interval(path, data, move, sym_add(axis.low, before), sym_add(axis.high, before));
    }
}

static void through_slice(Path *path, DataRegion *data, const Move *move) {
    DataAxis axis = data->axes[move->axis];
    Sym step = move->slice.step;
    Sym low = sym_sub(axis.low, move->slice.start);
    Sym high = sym_sub(axis.high, move->slice.start);
    Sym size = move->to.sizes[move->axis];
    if (axis.kind == DATA_ALL || sym_is_int(move->from.sizes[move->axis], 1)) {
        data->axes[move->axis] = whole_axis(DATA_ALL, size);
    } else if (axis.kind == DATA_INTERVAL && path_proves(path, sym_gt_int(step, 0))) {
        set_interval(path, data, move, sym_ceil_div(low, step), sym_ceil_div(high, step));
    } else if (axis.kind == DATA_INTERVAL && sym_is_int(step, -1)) {
        set_interval(path, data, move, sym_add_int(sym_neg(high), 1), sym_add_int(sym_neg(low), 1));
    } else {
        tangle(data, move);
    }
}

static void through_window(DataRegion *data, const Move *move) {
    DataKind kind = data->axes[move->axis].kind == DATA_ALL ? DATA_ALL : DATA_TANGLED;
    data->axes[move->axis] = whole_axis(kind, move->to.sizes[move->axis]);
    data->axes[move->to.rank - 1] = whole_axis(kind, move->window.size);
}

static void through_permute(DataRegion *data, const Move *move) {
    const DataRegion before = *data;
    for (int axis = 0; axis < move->to.rank; axis++) {
        data->axes[axis] = before.axes[move->order[axis]];
    }
}

static bool is_all_data(const DataRegion *data, const Shape *shape, int start, int end) {
    for (int axis = start; axis < end; axis++) {
        if (data->axes[axis].kind != DATA_ALL && !sym_is_int(shape->sizes[axis], 1)) {
            return false;
        }
    }
    return true;
}

static DataAxis regrouped_axis(const DataRegion *data, const Move *move, AxisGroup group,
                               Sym size) {
    if (is_all_data(data, &move->from, group.from_start, group.from_end)) {
        return whole_axis(DATA_ALL, size);
    }
    DataAxis outer = data->axes[group.from_start];
    if (outer.kind != DATA_INTERVAL || group.to_end - group.to_start != 1 ||
        !is_all_data(data, &move->from, group.from_start + 1, group.from_end)) {
        return whole_axis(DATA_TANGLED, size);
    }
    Sym inner = sym_product(sym_pool(size), move->from.sizes + group.from_start + 1,
                            group.from_end - group.from_start - 1);
    return (DataAxis){DATA_INTERVAL, sym_mul(outer.low, inner), sym_mul(outer.high, inner)};
}

static void through_reshape(Path *path, DataRegion *data, const Move *move) {
    const DataRegion before = *data;
    AxisGroups groups = reshape_groups(path, move);
    for (int g = 0; g < groups.count; g++) {
        AxisGroup group = groups.items[g];
        for (int axis = group.to_start; axis < group.to_end; axis++) {
            data->axes[axis] = regrouped_axis(&before, move, group, move->to.sizes[axis]);
        }
    }
}

static void through_move(Path *path, DataRegion *data, const Move *move) {
    switch (move->kind) {
    case MOVE_PERMUTE:
        through_permute(data, move);
        break;
    case MOVE_RESHAPE:
        through_reshape(path, data, move);
        break;
    case MOVE_SLICE:
        through_slice(path, data, move);
        break;
    case MOVE_WINDOW:
        through_window(data, move);
        break;
    case MOVE_PAD:
        through_pad(path, data, move);
        break;
    case MOVE_PICK:
    case MOVE_RESIZE:
        if (data->axes[move->axis].kind == DATA_ALL) {
            data->axes[move->axis] = whole_axis(DATA_ALL, move->to.sizes[move->axis]);
        } else {
            tangle(data, move);
        }
        break;
    case MOVE_ROLL:
        if (data->axes[move->axis].kind != DATA_ALL) {
            tangle(data, move);
        }
        break;
    case MOVE_STRIDED:
        set_all_axes(data, DATA_TANGLED, &move->to);
        break;
    case MOVE_TO_REAL:
        data->axes[move->from.rank] = whole_axis(DATA_ALL, move->to.sizes[move->from.rank]);
        break;
    default:
        break;
    }
}

static bool keeps_every_axis(const Move *layer) {
    bool keeps = layer->from.rank == layer->to.rank;
    for (int axis = 0; keeps && axis < layer->to.rank; axis++) {
        keeps = layer->order[axis] == axis && layer->from.sizes[axis] == layer->to.sizes[axis];
    }
    return keeps;
}

static bool makes_all_data(Path *path, const Move *move) {
    if (move->kind == MOVE_LAYER) {
        return !keeps_every_axis(move);
    }
    if (move->kind == MOVE_OPAQUE) {
        return !path_proves(path, shapes_equal(path_pool(path), &move->from, &move->to));
    }
    return move->kind == MOVE_FOLD || move->kind == MOVE_REDUCE || move->kind == MOVE_WRITE ||
           move->kind == MOVE_ASSIGN || move->kind == MOVE_JOIN || move->kind == MOVE_MAKE ||
           move_interpolates(move);
}

static Route padded_part(Arena *arena, Path *path, Route route) {
    VEC(Link) links = {0};
    for (size_t i = 0; i < route.count; i++) {
        const Move *move = route.links[i].move;
        if (makes_all_data(path, move)) {
            links.count = 0;
        } else if (move->kind == MOVE_PAD ||
                   (links.count > 0 && move->kind != MOVE_VALUE && move->kind != MOVE_COMBINE &&
                    move->kind != MOVE_OPAQUE && move->kind != MOVE_LAYER)) {
            VEC_PUSH(arena, links, route.links[i]);
        }
    }
    return (Route){links.items, links.count, route.input};
}

DataRegion data_region(Arena *arena, Path *path, Route route, const Shape *shape) {
    DataRegion data = {.padded = padded_part(arena, path, route)};
    const Shape *unpadded = data.padded.count ? &data.padded.links[0].move->from : shape;
    set_all_axes(&data, DATA_ALL, unpadded);
    for (size_t i = 0; i < data.padded.count; i++) {
        through_move(path, &data, data.padded.links[i].move);
    }
    return data;
}
