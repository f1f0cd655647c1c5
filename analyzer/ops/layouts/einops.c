/*
 * einops' rearrange, repeat and reduce. As einops does, each opens the groups on the left,
 * permutes, reduces, adds axes and closes the groups on the right, leaving out the stages that it
 * needs not.
 */
#include <ctype.h>
#include <string.h>

#include "analyzer/ops/args.h"
#include "analyzer/ops/families.h"
#include "analyzer/ops/layouts/layouts.h"
#include "analyzer/ops/strides.h"
#include "analyzer/ops/values/values.h"

typedef struct {
    const char *name; /* those of `...` are "...0", "...1" and so on; a number's is NULL */
    int group;        /* the tensor's axis that it is part of */
    Sym length;       /* NULL while it is not known */
} PatternAxis;

/* One side of a pattern, such as `b c (h p1) (w p2)`. */
typedef struct {
    PatternAxis axes[MAX_RANK];
    int count, groups;
    bool has_ellipsis, has_grouped_ellipsis;
} EinopsPattern;

typedef struct {
    Call *call;
    EinopsPattern *pattern;
    bool in_group;
} Reader;

/* The axis with that name, or -1. */
static int pattern_find(const EinopsPattern *pattern, const char *name) {
    for (int i = 0; name && i < pattern->count; i++) {
        if (pattern->axes[i].name && str_equal(pattern->axes[i].name, name)) {
            return i;
        }
    }
    return -1;
}

static bool end_group(Reader *reader) {
    return reader->in_group || call_allow_rank(reader->call, ++reader->pattern->groups);
}

static bool add_axis(Reader *reader, const char *name, Sym length) {
    EinopsPattern *pattern = reader->pattern;
    if (pattern_find(pattern, name) >= 0) {
        return call_invalid(reader->call, "`%s` appears twice on one side of the pattern", name);
    }
    if (!call_allow_rank(reader->call, pattern->count + 1)) {
        return false;
    }
    pattern->axes[pattern->count++] = (PatternAxis){name, pattern->groups, length};
    return end_group(reader);
}

static bool add_ellipsis(Reader *reader, int hidden) {
    if (reader->pattern->has_ellipsis) {
        return call_invalid(reader->call, "one side of a pattern can have only one `...`");
    }
    reader->pattern->has_ellipsis = true;
    reader->pattern->has_grouped_ellipsis = reader->in_group;
    bool done = true;
    for (int i = 0; done && i < hidden; i++) {
        done = add_axis(reader, str_format(reader->call->arena, "...%d", i), NULL);
    }
    return done;
}

/* A name, or a number: 1 is an axis that is made of nothing. */
static bool add_word(Reader *reader, const char *word) {
    Call *call = reader->call;
    size_t length = strlen(word);
    if (strspn(word, "0123456789") < length) {
        bool is_name =
            !isdigit((unsigned char)word[0]) && word[0] != '_' && word[length - 1] != '_';
        return is_name ? add_axis(reader, word, NULL)
                       : call_invalid(call, "`%s` cannot name an axis in a pattern", word);
    }
    Wide number = 0;
    for (size_t i = 0; i < length; i++) {
        number = wide_min(10 * number + word[i] - '0', (Wide)INT64_MAX + 1);
    }
    if (number == 0) {
        return call_invalid(call, "a number in a pattern must be positive");
    }
    return number == 1 ? end_group(reader) : add_axis(reader, NULL, call_int(call, number));
}

static bool is_word_character(char character) {
    return isalnum((unsigned char)character) || character == '_' ||
           (unsigned char)character >= 0x80;
}

static bool add_bracket(Reader *reader, char bracket) {
    if (reader->in_group == (bracket == '(')) {
        return call_invalid(reader->call,
                            "the brackets in a pattern must come in pairs, and cannot nest");
    }
    reader->in_group = !reader->in_group;
    return end_group(reader);
}

/* Reads the text up to `end`, with `...` standing for `hidden` axes. */
static bool pattern_read(Call *call, const char *text, const char *end, int hidden,
                         EinopsPattern *pattern) {
    Reader reader = {.call = call, .pattern = pattern};
    *pattern = (EinopsPattern){0};
    bool done = true;
    while (done && text < end) {
        const char *start = text++;
        if (is_word_character(*start)) {
            while (text < end && is_word_character(*text)) {
                text++;
            }
            done = add_word(&reader, str_copy(call->arena, start, (size_t)(text - start)));
        } else if (strncmp(start, "...", 3) == 0) {
            done = add_ellipsis(&reader, hidden);
            text = start + 3;
        } else if (*start == '(' || *start == ')') {
            done = add_bracket(&reader, *start);
        } else if (*start != ' ') {
            done = call_invalid(call, "a pattern cannot hold `%c`", *start);
        }
    }
    return done && (!reader.in_group || add_bracket(&reader, '('));
}

typedef struct {
    EinopsPattern left, right;
} EinopsPlan;

static const char *axis_text(const PatternAxis *axis) {
    if (!axis->name) {
        return sym_text(axis->length);
    }
    return axis->name[0] == '.' ? "..." : axis->name;
}

static bool check_all_in(Call *call, const EinopsPattern *side, const EinopsPattern *other,
                         const char *side_name) {
    for (int i = 0; i < side->count; i++) {
        if (pattern_find(other, side->axes[i].name) < 0) {
            return call_invalid(call, "`%s` is only on the %s of the pattern",
                                axis_text(&side->axes[i]), side_name);
        }
    }
    return true;
}

static bool read_recipe(Call *call, const Arg *arg, EinopsPlan *recipe) {
    if (arg->kind != ARG_STRING) {
        return arg_refuse(call, arg, "a string");
    }
    const char *text = arg->string;
    const char *arrow = strstr(text, "->");
    if (!arrow) {
        return call_invalid(call, "the pattern '%s' has no `->`", text);
    }
    EinopsPattern *left = &recipe->left;
    if (!pattern_read(call, text, arrow, 0, left)) {
        return false;
    }
    int hidden = left->has_ellipsis ? call_rank(call) - left->groups : 0;
    if (!pattern_read(call, text, arrow, hidden, left) ||
        !pattern_read(call, arrow + 2, text + strlen(text), hidden, &recipe->right)) {
        return false;
    }
    if (left->has_grouped_ellipsis || (recipe->right.has_ellipsis && !left->has_ellipsis)) {
        return call_invalid(call, "a pattern with `...` needs it on the left, outside brackets");
    }
    int kind = call->op->variant;
    return (kind == EINOPS_REDUCE || check_all_in(call, left, &recipe->right, "left")) &&
           (kind == EINOPS_REPEAT || check_all_in(call, &recipe->right, left, "right"));
}

static bool read_lengths(Call *call, const Arg *lengths, EinopsPlan *recipe) {
    for (size_t i = 0; i < lengths->count; i++) {
        const Arg *length = &lengths->items[i];
        EinopsPattern *side =
            pattern_find(&recipe->left, length->keyword) >= 0 ? &recipe->left : &recipe->right;
        int axis = pattern_find(side, length->keyword);
        if (axis < 0) {
            return call_invalid(call, "the pattern has no axis `%s`", length->keyword);
        }
        if (!arg_at_least(call, length, 0, &side->axes[axis].length)) {
            return false;
        }
    }
    return true;
}

/* Works out the one length in the group that is not given. */
static bool solve_group(Call *call, EinopsPattern *left, int group) {
    Sym size = call_size(call, group);
    Sym known = call_int(call, 1);
    PatternAxis *unknown = NULL;
    for (PatternAxis *axis = left->axes; axis < left->axes + left->count; axis++) {
        if (axis->group != group) {
            continue;
        }
        if (!axis->length && unknown) {
            call_invalid(call, "the lengths of `%s` and `%s` cannot both be worked out",
                         unknown->name, axis->name);
            return call_help(call, "give one of them, as in `%s=2`", axis->name);
        }
        unknown = axis->length ? unknown : axis;
        known = axis->length ? sym_mul(known, axis->length) : known;
    }
    Sym fits = unknown
                   ? sym_and(sym_gt_int(known, 0), sym_eq_int(path_mod(call->path, size, known), 0))
                   : sym_eq(size, known);
    if (!call_decide(call, fits)) {
        call_raise(call, RAISE_SHAPE_MISMATCH, "axis %d has size %s, which is not %s%s", group,
                   sym_text(size), unknown ? "a multiple of " : "", sym_text(known));
        return call_label(call, "the shape is %s", shape_text(call->arena, &call->tensor.shape));
    }
    if (unknown) {
        unknown->length = path_floor_div(call->path, size, known);
    }
    return true;
}

static bool solve_lengths(Call *call, EinopsPlan *recipe) {
    if (recipe->left.groups != call_rank(call)) {
        call_raise(call, RAISE_SHAPE_MISMATCH, "the pattern is for %d axes, but the tensor has %d",
                   recipe->left.groups, call_rank(call));
        return call_label(call, "the shape is %s", shape_text(call->arena, &call->tensor.shape));
    }
    for (int group = 0; group < recipe->left.groups; group++) {
        if (!solve_group(call, &recipe->left, group)) {
            return false;
        }
    }
    for (int i = 0; i < recipe->right.count; i++) {
        PatternAxis *axis = &recipe->right.axes[i];
        int place = pattern_find(&recipe->left, axis->name);
        axis->length = place >= 0 ? recipe->left.axes[place].length : axis->length;
        if (!axis->length) {
            return call_invalid(call, "the new axis `%s` needs a length, as in `%s=2`", axis->name,
                                axis->name);
        }
    }
    return true;
}

static bool has_groups(const EinopsPattern *pattern) {
    for (int i = 0; i < pattern->count; i++) {
        if (pattern->axes[i].group != i) {
            return true;
        }
    }
    return pattern->count != pattern->groups;
}

static Shape open_shape(const EinopsPattern *pattern) {
    Shape shape = {.rank = pattern->count};
    for (int i = 0; i < pattern->count; i++) {
        shape.sizes[i] = pattern->axes[i].length;
    }
    return shape;
}

static Shape closed_shape(Call *call, const EinopsPattern *pattern) {
    Shape shape = {.rank = pattern->groups};
    for (int group = 0; group < shape.rank; group++) {
        shape.sizes[group] = call_int(call, 1);
    }
    for (int i = 0; i < pattern->count; i++) {
        Sym *size = &shape.sizes[pattern->axes[i].group];
        *size = sym_mul(*size, pattern->axes[i].length);
    }
    return shape;
}

/* Into the order of the right side, with the axes that it lacks last. Gives those, as a mask. */
static uint32_t permute_to_right(Call *call, const EinopsPlan *recipe) {
    int order[MAX_RANK] = {0};
    int count = 0;
    uint32_t left_over = 0;
    for (int i = 0; i < recipe->right.count; i++) {
        int place = pattern_find(&recipe->left, recipe->right.axes[i].name);
        if (place >= 0) {
            order[count++] = place;
        }
    }
    for (int place = 0; place < recipe->left.count; place++) {
        if (pattern_find(&recipe->right, recipe->left.axes[place].name) < 0) {
            left_over |= 1U << count;
            order[count++] = place;
        }
    }
    for (int axis = 0; axis < count; axis++) {
        if (order[axis] != axis) {
            call_permute(call, order);
            break;
        }
    }
    return left_over;
}

static bool reduce_left_over(Call *call, uint32_t axes) {
    static const char *const NAMES[] = {"sum", "prod", "mean",
                                        "max", "min",  NULL}; /* as Reduction */
    int choice = 0;
    if (!arg_choice(call, &call->args[1], NAMES, &choice) ||
        (axes && !call_reduce_axes(call, axes, (Reduction)choice, NULL))) {
        return false;
    }
    call_drop_axes(call, axes);
    return true;
}

static bool add_new_axes(Call *call, const EinopsPlan *recipe) {
    Shape shape = open_shape(&recipe->right);
    int rank = call_rank(call);
    bool done = true;
    for (int axis = 0; done && axis < shape.rank; axis++) {
        done = pattern_find(&recipe->left, recipe->right.axes[axis].name) >= 0 ||
               call_insert_axis(call, axis);
    }
    Tensor before = call->tensor;
    if (!done || !call_expand_to(call, &shape)) {
        return false;
    }
    /* On an array, einops tiles where it would expand a tensor. */
    return !call->numpy || rank == shape.rank || allocate_tiled(call, &before);
}

bool step_einops(Call *call) {
    bool reduces = call->op->variant == EINOPS_REDUCE;
    EinopsPlan recipe;
    if (!read_recipe(call, &call->args[0], &recipe) ||
        !read_lengths(call, &call->args[reduces ? 2 : 1], &recipe) ||
        !solve_lengths(call, &recipe)) {
        return false;
    }
    Shape open = open_shape(&recipe.left);
    Shape closed = closed_shape(call, &recipe.right);
    if (has_groups(&recipe.left) && !call_reshape_to(call, &open)) {
        return false;
    }
    uint32_t left_over = permute_to_right(call, &recipe);
    if ((reduces && !reduce_left_over(call, left_over)) || !add_new_axes(call, &recipe) ||
        (has_groups(&recipe.right) && !call_reshape_to(call, &closed))) {
        return false;
    }
    return call->moves.count > 0 || step_same(call);
}
