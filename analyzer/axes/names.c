/*
 * Names for the input's axes where the spec gives none. They come from how the shape is written,
 * never from its values, so that they are the same at every size.
 */
#include <ctype.h>
#include <string.h>

#include "analyzer/axes/meaning.h"

typedef struct {
    int rank;
    Span sizes[MAX_RANK];
} WrittenShape;

static const char *start_of(Span span) {
    return span.source->text + span.start;
}

static bool written_alike(Span a, Span b) {
    return a.end - a.start == b.end - b.start &&
           memcmp(start_of(a), start_of(b), a.end - a.start) == 0;
}

static bool is_one_of(Span span, const char *characters) {
    return span.end - span.start == 1 && strchr(characters, *start_of(span));
}

/* The letter of a size that is a parameter such as `H`, and that no other axis has; else 0. */
static char own_letter(const WrittenShape *shape, int axis) {
    Span span = shape->sizes[axis];
    if (span.end - span.start != 1 || !isalpha((unsigned char)*start_of(span))) {
        return 0;
    }
    char letter = (char)tolower((unsigned char)*start_of(span));
    char cases[] = {letter, (char)toupper(letter), 0};
    for (int i = 0; i < shape->rank; i++) {
        if (i != axis && is_one_of(shape->sizes[i], cases)) {
            return 0;
        }
    }
    return letter;
}

/* Whether the axes from `first` on look like an image's rows and columns. */
static bool looks_like_image(const WrittenShape *shape, int first) {
    return written_alike(shape->sizes[first], shape->sizes[first + 1]) ||
           (is_one_of(shape->sizes[first], "Hh") && is_one_of(shape->sizes[first + 1], "Ww"));
}

/* The usual letters for a batch of images or volumes, if the shape looks like one; else NULL. */
static const char *usual_letters(const WrittenShape *shape) {
    int rank = shape->rank;
    if (rank != 4 && rank != 5) {
        return NULL;
    }
    bool first = is_one_of(shape->sizes[1], "134Cc"),
         last = is_one_of(shape->sizes[rank - 1], "134Cc");
    if (first == last) {
        first = looks_like_image(shape, rank - 2);
        last = looks_like_image(shape, rank - 3);
    }
    if (first == last) {
        return NULL;
    }
    if (rank == 4) {
        return first ? "nchw" : "nhwc";
    }
    return first ? "ncdhw" : "ndhwc";
}

static char default_letter(const WrittenShape *shape, int axis) {
    char letter = own_letter(shape, axis);
    const char *usual = usual_letters(shape);
    if (letter || !usual) {
        return letter;
    }
    for (int i = 0; i < shape->rank; i++) {
        if (own_letter(shape, i) == usual[axis]) {
            return 0;
        }
    }
    return usual[axis];
}

const char *meaning_input_name(Arena *arena, const Spec *spec, int axis) {
    const InputSpec *input = &spec->input;
    if ((size_t)axis < input->axes.count) {
        return input->axes.items[axis].text;
    }
    WrittenShape shape = {0};
    for (; shape.rank < MAX_RANK && (size_t)shape.rank < input->shape.count; shape.rank++) {
        shape.sizes[shape.rank] = py_span(input->shape.items[shape.rank]);
    }
    char letter = (char)(axis < shape.rank ? default_letter(&shape, axis) : 0);
    return letter ? str_copy(arena, &letter, 1) : str_format(arena, "d%d", axis);
}
