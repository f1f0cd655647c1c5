#include "analyzer/discover/window_input.h"

#include <string.h>

enum {
    MOST_NODES = 200 /* locals that use each other twice would double the text each time */
};

typedef struct {
    Arena *arena;
    const PyNodes *statements;
    const Names *parameters;
    int nodes;
} Speller;

static const char *spell(Speller *speller, const PyNode *node);

static const char *spell_item(Speller *speller, const PyNode *sequence, size_t index) {
    if (sequence->kind == PY_TUPLE) {
        return index < sequence->items.count ? spell(speller, sequence->items.items[index]) : NULL;
    }
    const char *whole = spell(speller, sequence);
    return whole ? str_format(speller->arena, "%s[%zu]", whole, index) : NULL;
}

static const char *spell_assigned(Speller *speller, const PyNode *assignment, const char *name) {
    if (assignment->kind != PY_ASSIGN) {
        return NULL;
    }
    const PyNode *target = assignment->items.items[0];
    for (size_t i = 0; target->kind == PY_TUPLE && i < target->items.count; i++) {
        const PyNode *item = target->items.items[i];
        if (item->kind == PY_NAME && str_equal(item->text, name)) {
            return spell_item(speller, assignment->right, i);
        }
    }
    return target->kind == PY_NAME ? spell(speller, assignment->right) : NULL;
}

static const char *spell_parameter(const Speller *speller, const char *name) {
    return names_include(speller->parameters, name) ? name : NULL;
}

/* A local variable stands for what the last statement before this use gave it. */
static const char *spell_name(Speller *speller, const PyNode *name) {
    for (size_t i = speller->statements->count; i-- > 0;) {
        const PyNode *statement = speller->statements->items[i];
        if (statement->span.end <= name->span.start && statement_binds(statement, name->text)) {
            return spell_assigned(speller, statement, name->text);
        }
    }
    return spell_parameter(speller, name->text);
}

static const char *spell_binary(Speller *speller, const PyNode *node) {
    bool is_whole = node->op == OP_ADD || node->op == OP_SUBTRACT || node->op == OP_STAR ||
                    node->op == OP_FLOOR_DIVIDE;
    const char *left = is_whole ? spell(speller, node->left) : NULL;
    const char *right = left ? spell(speller, node->right) : NULL;
    return right ? str_format(speller->arena, "(%s %s %s)", left, py_operator_text(node->op), right)
                 : NULL;
}

/* `int(n ** .5)`, `round(math.sqrt(n))` or `math.isqrt(n)`. */
static bool is_square_root(const PyNode *node) {
    while (node->kind == PY_CALL && node->items.count == 1 &&
           (str_equal(called_name(node), "int") || str_equal(called_name(node), "round"))) {
        node = node->items.items[0];
    }
    return str_ends_with(called_name(node), "sqrt") ||
           (node->kind == PY_BINARY && node->op == OP_DOUBLE_STAR &&
            node->right->kind == PY_FLOAT && node->right->real == 0.5);
}

/* The size in terms of the parameters alone, or NULL. */
static const char *spell(Speller *speller, const PyNode *node) {
    if (++speller->nodes > MOST_NODES) {
        return NULL;
    }
    switch (node->kind) {
    case PY_INT:
        return str_from_wide(speller->arena, node->integer);
    case PY_NAME:
        return spell_name(speller, node);
    case PY_ATTRIBUTE:
        return spell_parameter(speller, node->text);
    case PY_SUBSCRIPT:
        return node->right->kind == PY_INT && node->right->integer < MAX_RANK
                   ? spell_item(speller, node->left, (size_t)node->right->integer)
                   : NULL;
    case PY_BINARY:
        return spell_binary(speller, node);
    case PY_CALL:
        return is_square_root(node) ? GRID_SIDE : NULL;
    default:
        return NULL;
    }
}

static const PyNodes *sizes_given(const PyNode *reshape) {
    const PyNode *only = reshape->items.count == 1 ? reshape->items.items[0] : reshape;
    only = only->kind == PY_KEYWORD ? only->left : only;
    return only->kind == PY_TUPLE || only->kind == PY_LIST ? &only->items : &reshape->items;
}

/* `x.shape[0]` or `x.size(0)`. */
static bool is_first_size(const PyNode *node) {
    const PyNode *index = node->kind == PY_SUBSCRIPT ? node->right
                          : str_equal(called_name(node), "size") && node->items.count == 1
                              ? node->items.items[0]
                              : NULL;
    return index && index->kind == PY_INT && index->integer == 0 &&
           node->left->kind == PY_ATTRIBUTE &&
           (node->kind == PY_CALL || str_equal(node->left->text, "shape"));
}

static Names spell_sizes(Speller *speller, const PyNodes *given) {
    Names sizes = {0};
    for (size_t i = 0; i < given->count && given->count <= MAX_RANK; i++) {
        const char *size = spell(speller, given->items[i]);
        VEC_PUSH(speller->arena, sizes, size ? size : "");
    }
    return sizes;
}

/* A grid of at least two axes, then a window that is neither counted nor part of the grid. */
static bool is_grid_first(Names sizes, size_t grid_rank) {
    Names grid = sizes;
    grid.count = grid_rank;
    size_t unknown = 0;
    for (size_t i = grid_rank; i < sizes.count; i++) {
        unknown += sizes.items[i][0] == '\0';
        if (strstr(sizes.items[i], "//") || names_include(&grid, sizes.items[i])) {
            return false;
        }
    }
    return grid_rank >= 2 && unknown <= 1 && !names_include(&grid, "");
}

WindowInput window_input_of(Arena *arena, const PyNode *function, const PyNode *reshape,
                            const Names *parameters) {
    Speller speller = {arena, &function->body->items, parameters, 0};
    const PyNodes *given = sizes_given(reshape);
    Names all = spell_sizes(&speller, given);
    if (all.count == 0) {
        return (WindowInput){0};
    }
    Names sizes = {.items = all.items + 1, .count = all.count - 1};
    size_t grid_rank = sizes.count / 2;
    if (!is_grid_first(sizes, grid_rank)) {
        return (WindowInput){0};
    }
    Text windows = {.arena = arena};
    for (size_t i = 0; i < grid_rank; i++) {
        text_add_format(&windows, "%s%s", i ? " * " : "", sizes.items[i]);
    }
    return (WindowInput){all.items[0],
                         text_string(&windows),
                         {.items = sizes.items + grid_rank, .count = sizes.count - grid_rank},
                         is_first_size(given->items[0])};
}
