#include "codegen/checks/corners.h"

#include <string.h>

#include "analyzer/base/text.h"

typedef struct {
    Arena *arena;
    int rank, window_axes;
    int64_t last[MAX_RANK];
    Corner next;
    Corners corners;
} Picker;

static void add_corner(Picker *picker) {
    for (size_t i = 0; i < picker->corners.count; i++) {
        if (!memcmp(picker->corners.items[i].index, picker->next.index,
                    sizeof picker->next.index)) {
            return;
        }
    }
    VEC_PUSH(picker->arena, picker->corners, picker->next);
    picker->next.title = NULL;
}

/* The window's first element, the end of each of its axes, and its last element. */
static void add_window(Picker *picker, const char *title) {
    picker->next.title = title;
    for (int end = picker->window_axes - 1; end <= picker->rank; end++) {
        for (int axis = picker->window_axes; axis < picker->rank; axis++) {
            picker->next.index[axis] = axis == end || end == picker->rank ? picker->last[axis] : 0;
        }
        add_corner(picker);
    }
}

Corners corners_of(Arena *arena, const Shape *shape, int window_axes) {
    Picker picker = {.arena = arena, .rank = shape->rank, .window_axes = window_axes};
    for (int axis = 0; axis < shape->rank; axis++) {
        picker.last[axis] = (int64_t)sym_value(shape->sizes[axis]) - 1;
        if (picker.last[axis] < 0) {
            return picker.corners;
        }
    }
    int64_t *index = picker.next.index;
    add_window(&picker, "The first window.");
    for (int axis = 0; axis < window_axes; axis++) {
        index[axis] = picker.last[axis];
        add_window(&picker, str_format(arena, "The last window on axis %d.", axis));
        index[axis] = 0;
    }
    memcpy(index, picker.last, sizeof picker.last);
    add_window(&picker, "The last window of all.");
    for (int axis = 0; axis < window_axes; axis++) {
        index[axis] = picker.last[axis] / 2;
    }
    add_window(&picker, "A window in the middle.");
    for (int axis = 0; axis < shape->rank; axis++) {
        index[axis] = (picker.last[axis] + 1) / (2 + axis % 3);
    }
    picker.next.title = "An element away from the corners.";
    add_corner(&picker);
    return picker.corners;
}

const char *index_text(Arena *arena, const int64_t *index, int rank) {
    Text list = {.arena = arena};
    for (int axis = 0; axis < rank; axis++) {
        text_add_format(&list, "%s%s", axis ? ", " : "", str_from_wide(arena, index[axis]));
    }
    return text_string(&list);
}
