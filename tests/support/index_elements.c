/* Shares no code with analyzer/index: it is what that is held against. */
#include "tests/support/index_elements.h"

#include <math.h>

static int64_t fixed(Sym e) {
    return (int64_t)sym_value(e);
}

int64_t elements_in(const Shape *shape) {
    int64_t count = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        count *= fixed(shape->sizes[axis]);
    }
    return count;
}

void unravel(int64_t position, const Shape *shape, int64_t *index) {
    for (int axis = shape->rank; axis-- > 0;) {
        index[axis] = position % fixed(shape->sizes[axis]);
        position /= fixed(shape->sizes[axis]);
    }
}

static int64_t ravel(const int64_t *index, const Shape *shape) {
    int64_t position = 0;
    for (int axis = 0; axis < shape->rank; axis++) {
        position = position * fixed(shape->sizes[axis]) + index[axis];
    }
    return position;
}

int64_t storage_offset(const Tensor *tensor, int64_t position) {
    int64_t index[MAX_RANK] = {0};
    unravel(position, &tensor->shape, index);
    int64_t offset = fixed(tensor->offset);
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        offset += index[axis] * fixed(tensor->strides[axis]);
    }
    return offset;
}

int64_t window_position(const Move *move, int64_t i, int64_t k) {
    int64_t dilation = fixed(move->window.dilation);
    int64_t start = i * fixed(move->window.step);
    int64_t last =
        fixed(move->from.sizes[move->axis]) - (fixed(move->window.size) - 1) * dilation - 1;
    if (move->window.starts == STARTS_SHIFTED && start > last) {
        start = last;
    } else if (move->window.starts == STARTS_SPREAD && i > 0) {
        double gaps = (double)fixed(move->to.sizes[move->axis]) - 1;
        start = (int64_t)nearbyint((double)(i * last) / gaps);
    }
    return start + k * dilation;
}

static Elements new_elements(Arena *arena, int64_t count, Element each) {
    Elements elements = {ARENA_ARRAY(arena, Element, (size_t)count), count, false};
    for (int64_t i = 0; i < count; i++) {
        elements.items[i] = each;
    }
    return elements;
}

static Element padded_element(Elements source, const Move *move, int64_t *index) {
    int64_t length = fixed(move->from.sizes[move->axis]);
    int64_t at = index[move->axis] - fixed(move->pad.before);
    bool is_inside = at >= 0 && at < length;
    if (!is_inside && move->pad.mode == PAD_CONSTANT) {
        Scalar fill = move->pad.fill;
        return (Element){-1, -1, fill.is_float ? fill.real : (double)fill.integer, false};
    }
    const int64_t sources[] = {
        [PAD_REFLECT] = at < 0 ? -at : 2 * length - 2 - at,
        [PAD_SYMMETRIC] = at < 0 ? -at - 1 : 2 * length - 1 - at,
        [PAD_REPLICATE] = at < 0 ? 0 : length - 1,
        [PAD_CIRCULAR] = at < 0 ? at + length : at - length,
    };
    index[move->axis] = is_inside ? at : sources[move->pad.mode];
    Element element = source.items[ravel(index, &move->from)];
    element.is_data &= is_inside;
    return element;
}

static Element moved_element(Elements source, const Move *move, int64_t position) {
    int64_t out[MAX_RANK] = {0};
    int64_t in[MAX_RANK] = {0};
    unravel(position, &move->to, out);
    unravel(position, &move->to, in);
    switch (move->kind) {
    case MOVE_PERMUTE:
        for (int axis = 0; axis < move->to.rank; axis++) {
            in[move->order[axis]] = out[axis];
        }
        break;
    case MOVE_SLICE:
        in[move->axis] = fixed(move->slice.start) + fixed(move->slice.step) * out[move->axis];
        break;
    case MOVE_WINDOW:
        in[move->axis] = window_position(move, out[move->axis], out[move->to.rank - 1]);
        break;
    case MOVE_ROLL:
        in[move->axis] = (int64_t)wide_floor_mod(out[move->axis] - fixed(move->shift),
                                                 fixed(move->to.sizes[move->axis]));
        break;
    case MOVE_PAD:
        return padded_element(source, move, in);
    default:
        return source.items[position];
    }
    return source.items[ravel(in, &move->from)];
}

static Elements folded(Arena *arena, Elements source, const Move *move) {
    Elements result = new_elements(arena, elements_in(&move->to), (Element){-1, -1, 0, true});
    bool *is_taken = ARENA_ARRAY(arena, bool, (size_t)result.count);
    result.has_sums = source.has_sums;
    for (int64_t i = 0; i < source.count; i++) {
        int64_t index[MAX_RANK] = {0};
        unravel(i, &move->from, index);
        index[move->axis] = window_position(move, index[move->axis], index[move->from.rank - 1]);
        int64_t position = ravel(index, &move->to);
        result.has_sums |= is_taken[position];
        is_taken[position] = true;
        result.items[position] = source.items[i];
        result.items[position].is_data = true;
    }
    return result;
}

static Elements restrided(Arena *arena, const Step *step) {
    Elements owned = elements_of(arena, step->owner);
    int64_t length = fixed(step->owner->bytes) / dtype_size(step->tensor.dtype);
    Element *storage = ARENA_ARRAY(arena, Element, (size_t)length);
    for (int64_t i = 0; i < length; i++) {
        storage[i] = (Element){i, -1, 0, true};
    }
    for (int64_t i = 0; i < owned.count; i++) {
        storage[storage_offset(&step->owner->tensor, i)] = owned.items[i];
    }
    Elements result = new_elements(arena, elements_in(&step->tensor.shape), (Element){0});
    for (int64_t i = 0; i < result.count; i++) {
        result.items[i] = storage[storage_offset(&step->tensor, i)];
    }
    result.has_sums = owned.has_sums;
    return result;
}

static Elements moved(Arena *arena, Elements source, const Move *move) {
    Elements result = new_elements(arena, elements_in(&move->to), (Element){0});
    for (int64_t i = 0; i < result.count; i++) {
        result.items[i] = moved_element(source, move, i);
    }
    result.has_sums = source.has_sums;
    return result;
}

Elements elements_within(Arena *arena, const Step *step, size_t moves) {
    if (!step->previous) {
        Elements input = new_elements(arena, elements_in(&step->tensor.shape), (Element){0});
        for (int64_t i = 0; i < input.count; i++) {
            input.items[i] = (Element){storage_offset(&step->tensor, i), i, 0, true};
        }
        return input;
    }
    if (moves == 0) {
        return elements_of(arena, step->previous);
    }
    const Move *move = step->moves.items[moves - 1];
    if (move->kind == MOVE_STRIDED) {
        return restrided(arena, step);
    }
    Elements source = elements_within(arena, step, moves - 1);
    return move->kind == MOVE_FOLD ? folded(arena, source, move) : moved(arena, source, move);
}

Elements elements_of(Arena *arena, const Step *step) {
    return elements_within(arena, step, step->moves.count);
}
