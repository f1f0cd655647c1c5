/* Tells window code from the rest of a file, and pairs functions whose names are opposites. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/discover/outline.h"

#define CUTTING_STEPS "unfold fold as_strided sliding_window_view view_as_windows"
#define REORDERING_STEPS "permute transpose einsum swapaxes movedim moveaxis"
#define REGROUPING_STEPS "view reshape unflatten"
#define OTHER_STEPS                                                                                \
    "flatten rearrange roll pad contiguous narrow flip squeeze unsqueeze expand cat concat "       \
    "concatenate stack chunk split unbind pixel_shuffle pixel_unshuffle view_as reshape_as"

#define WINDOW_NAMES                                                                               \
    "window windows windowing partition unpartition patch patches patchify unpatchify patching "   \
    "tile tiles untile blocks unblock block blockify unblockify unshuffle"
#define TILER_NAMES                                                                                \
    "tile tiles tiled tiling sliding slide stitch chop overlap patch patches patchwise"
#define TILER_WORDS TILER_NAMES " stride hop window win roi crop segment chunk"

enum {
    MOST_SITES = 64,
    LONGEST_LAYER = 1000, /* bytes, of one that is made and called at once */
    BLOCK_RANK = 6        /* a batch and channels, and two axes that are each cut in two */
};

bool is_layout_call(const PyNode *call) {
    return str_lists(CUTTING_STEPS " " REORDERING_STEPS " " REGROUPING_STEPS " " OTHER_STEPS,
                     called_name(call));
}

static const char *pattern_of(const PyNode *call) {
    for (size_t i = 0; i < call->items.count; i++) {
        const PyNode *argument = call->items.items[i];
        if (argument->kind == PY_STRING && strstr(argument->text, "->")) {
            return argument->text;
        }
    }
    return NULL;
}

/* `(h p1) (w p2)` on one side and not on the other, or a group with a window's side in it. */
static bool pattern_cuts_windows(Arena *arena, const char *pattern) {
    const char *arrow = strstr(pattern, "->");
    int changed[2] = {0, 0};
    for (const char *at = pattern; (at = strchr(at, '(')); at++) {
        const char *group = str_copy(arena, at, strcspn(at, ")"));
        NameList axes = words_of(arena, group);
        const char *other =
            at < arrow ? arrow : str_copy(arena, pattern, (size_t)(arrow - pattern));
        bool is_heads = has_word(arena, group, "head heads qkv b") || strstr(group, "h d") ||
                        strstr(group, "h c");
        if (axes.count != 2 || strstr(other, group) || is_heads) {
            continue;
        }
        if (role_of(arena, axes.items[1]) == ROLE_WINDOW &&
            role_of(arena, axes.items[0]) != ROLE_WINDOW) {
            return true;
        }
        changed[at > arrow]++;
    }
    return changed[0] >= 2 || changed[1] >= 2;
}

bool makes_window_layer(Arena *arena, const PyNode *value) {
    PyNodes calls = nodes_of_kind(arena, value, PY_CALL);
    for (size_t i = 0; i < calls.count; i++) {
        const char *name = called_name(calls.items[i]);
        const char *pattern = str_equal(name, "Rearrange") ? pattern_of(calls.items[i]) : NULL;
        if (str_lists("Unfold Fold", name) || (pattern && pattern_cuts_windows(arena, pattern))) {
            return true;
        }
    }
    return false;
}

static size_t reordered_rank(const PyNode *call) {
    if (!str_equal(called_name(call), "einsum")) {
        return listed_arguments(call).count;
    }
    const char *pattern = pattern_of(call);
    size_t letters = 0;
    for (const char *at = pattern; at && !strchr(pattern, ',') && *at != '-'; at++) {
        letters += isalpha((unsigned char)*at) != 0;
    }
    return letters;
}

/* `view(..., H // k, k, ...)`, where k is no count of heads or groups. */
static bool splits_by_window(Arena *arena, const PyNode *call) {
    PyNodes sizes = listed_arguments(call);
    for (size_t i = 0; i + 1 < sizes.count; i++) {
        const PyNode *size = sizes.items[i];
        if (size->kind != PY_BINARY || size->op != OP_FLOOR_DIVIDE) {
            continue;
        }
        const char *side = span_text(arena, size->right->span);
        if (str_equal(side, span_text(arena, sizes.items[i + 1]->span)) &&
            role_of(arena, side) == ROLE_WINDOW) {
            return true;
        }
    }
    return false;
}

typedef struct {
    Arena *arena, *scratch;
    const Outline *outline;
    Callable *callable;
    bool regroups, is_named, makes_slices;
    NameList layers;
} Search;

/* The attributes that `__init__` gives such a layer. `owner` may be NULL. */
static NameList window_layers(Arena *arena, const Outline *outline, const PyNode *owner) {
    const Callable *init = outline_method(outline, arena, owner, "__init__");
    PyNodes assignments = init ? nodes_of_kind(arena, init->function, PY_ASSIGN) : (PyNodes){0};
    NameList layers = {0};
    for (size_t i = 0; i < assignments.count && layers.count < MOST_SITES; i++) {
        const PyNode *target = assignments.items[i]->items.items[0];
        if (target->kind == PY_ATTRIBUTE && is_self(target->left) &&
            makes_window_layer(arena, assignments.items[i]->right)) {
            names_add(arena, &layers, target->text);
        }
    }
    return layers;
}

static bool is_site(Search *search, const PyNode *call) {
    const char *name = called_name(call);
    if (call->left->kind == PY_ATTRIBUTE && is_self(call->left->left)) {
        return names_include(&search->layers, name);
    }
    if (str_lists(CUTTING_STEPS, name)) {
        return call->items.count + (call->left->kind == PY_ATTRIBUTE) > 1 &&
               !outline_callee(search->outline, search->scratch, NULL, call);
    }
    if (str_equal(name, "rearrange")) {
        return pattern_of(call) && pattern_cuts_windows(search->scratch, pattern_of(call));
    }
    if (call->left->kind == PY_CALL) {
        return call->left->span.end - call->left->span.start <= LONGEST_LAYER &&
               makes_window_layer(search->scratch, call->left);
    }
    return search->regroups && str_lists(REORDERING_STEPS, name) &&
           (reordered_rank(call) >= BLOCK_RANK || (search->is_named && reordered_rank(call) > 0));
}

bool has_moving_bounds(const PyNode *index) {
    return index->kind == PY_SLICE && index->left && index->right && index->left->kind != PY_INT &&
           index->left->kind != PY_UNARY;
}

/* `x[..., top:top + size]`. A slice of one axis may be of a list, so it takes a telling name. Where
 * the code makes slices as values, any variable may hold one. */
static bool cuts_tile(const PyNode *subscript, bool is_named, bool has_slices) {
    const PyNode *index = subscript->right;
    for (size_t i = 0; index->kind == PY_TUPLE && i < index->items.count; i++) {
        const PyNode *item = index->items.items[i];
        if (has_moving_bounds(item) || (has_slices && item->kind == PY_NAME)) {
            return true;
        }
    }
    return (is_named && has_moving_bounds(index)) ||
           (has_slices && (index->kind == PY_NAME || index->kind == PY_CALL));
}

/* It calls `slice(a, b)`, or adds into a part of something: `total[box] += tile`. */
static bool has_slice_values(const Search *search, const PyNode *loop, bool is_named) {
    if (search->makes_slices) {
        return true;
    }
    PyNodes sums = is_named ? nodes_of_kind(search->scratch, loop, PY_AUGMENT) : (PyNodes){0};
    for (size_t i = 0; i < sums.count; i++) {
        if (sums.items[i]->left->kind == PY_SUBSCRIPT && sums.items[i]->right->kind != PY_INT) {
            return true;
        }
    }
    return false;
}

static bool speaks_of_tiles(Arena *arena, const PyNode *code) {
    PyNodes names = nodes_of_kind(arena, code, PY_NAME);
    PyNodes attributes = nodes_of_kind(arena, code, PY_ATTRIBUTE);
    for (size_t i = 0; i < names.count + attributes.count; i++) {
        const PyNode *node = i < names.count ? names.items[i] : attributes.items[i - names.count];
        if (has_word(arena, node->text, TILER_WORDS) ||
            (node->kind == PY_NAME && str_equal(node->text, "size"))) {
            return true;
        }
    }
    return false;
}

/* The loop reads one slice and writes another. */
static bool writes_tiles(Arena *arena, const PyNode *loop, PyNodes cuts) {
    static const PyKind WRITES[] = {PY_ASSIGN, PY_AUGMENT};
    for (size_t i = 0; cuts.count > 1 && i < COUNT_OF(WRITES); i++) {
        PyNodes writes = nodes_of_kind(arena, loop, WRITES[i]);
        for (size_t k = 0; k < writes.count; k++) {
            const PyNode *target = i == 0 ? writes.items[k]->items.items[0] : writes.items[k]->left;
            if (target->kind == PY_SUBSCRIPT && target->right->kind == PY_TUPLE &&
                cuts_tile(target, false, false)) {
                return true;
            }
        }
    }
    return false;
}

static bool find_tiles(void *context, const PyNode *node) {
    Search *search = context;
    if (node->kind != PY_FOR && node->kind != PY_WHILE && node->kind != PY_COMPREHENSION) {
        return true;
    }
    Arena *scratch = search->scratch;
    const char *name = search->callable->function->text;
    bool is_named = has_word(scratch, name, TILER_NAMES " frame frames windows");
    PyNodes subscripts = nodes_of_kind(scratch, node, PY_SUBSCRIPT), cuts = {0};
    bool has_slices = subscripts.count > 0 && has_slice_values(search, node, is_named);
    for (size_t i = 0; i < subscripts.count; i++) {
        if (cuts_tile(subscripts.items[i],
                      is_named || (has_moving_bounds(subscripts.items[i]->right) &&
                                   speaks_of_tiles(scratch, subscripts.items[i]->right)),
                      has_slices)) {
            VEC_PUSH(scratch, cuts, subscripts.items[i]);
        }
    }
    PyNodes calls = nodes_of_kind(scratch, node, PY_CALL);
    for (size_t i = 0; i < calls.count; i++) {
        if (str_equal(called_name(calls.items[i]), "narrow")) {
            VEC_PUSH(scratch, cuts, calls.items[i]);
        }
    }
    is_named = is_named || (cuts.count > 0 &&
                            (writes_tiles(scratch, node, cuts) || speaks_of_tiles(scratch, node)));
    for (size_t i = 0; is_named && i < cuts.count; i++) {
        VEC_PUSH(search->arena, search->callable->sites, cuts.items[i]);
        search->callable->is_tiler = true;
    }
    return false;
}

/* Fills in `sites` and `is_tiler`. */
static void find_sites(Arena *arena, const Outline *outline, NameList layers, Callable *callable) {
    const PyNode *function = callable->function;
    if (str_equal(function->text, "__init__")) {
        return;
    }
    Search search = {arena, arena_child(arena), outline, callable, .layers = layers};
    PyNodes calls = nodes_of_kind(search.scratch, function->body, PY_CALL);
    for (size_t i = 0; i < calls.count; i++) {
        search.makes_slices |=
            str_equal(called_name(calls.items[i]), "slice") && calls.items[i]->items.count > 1;
        if (str_lists(REGROUPING_STEPS, called_name(calls.items[i]))) {
            search.regroups = true;
            search.is_named = search.is_named || splits_by_window(search.scratch, calls.items[i]);
        }
    }
    search.is_named |= search.regroups && has_word(search.scratch, function->text, WINDOW_NAMES);
    for (size_t i = 0; i < calls.count; i++) {
        if (is_site(&search, calls.items[i])) {
            VEC_PUSH(arena, callable->sites, calls.items[i]);
        }
    }
    if (callable->sites.count == 0) {
        py_walk(search.scratch, function->body, find_tiles, &search);
    }
    callable->sites.count = callable->sites.count < MOST_SITES ? callable->sites.count : MOST_SITES;
    arena_free(search.scratch);
}

#define CUTTING_VERBS                                                                              \
    "partition split extract cut divide unfold unfolding make create get to patching"
#define JOINING_VERBS                                                                              \
    "reverse unpartition departition merge combine join stitch restore undo inverse inv revert "   \
    "reconstruct assemble reassemble fold folding from put back"
#define UNDONE_VERBS "patchify patch pack shuffle window tile block blockify chunk frame squeeze"
#define PIECES "window windows patch patches seq tokens tiles blocks depth frames"

/* A name as what it has in common with its opposite, and which of the two it is. */
typedef struct {
    const char *stem;
    bool joins;
    Callable *callable;
} Opposite;

static int compare_words(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static Opposite opposite_of(Arena *arena, Callable *callable) {
    Opposite opposite = {.callable = callable};
    NameList words = words_of(arena, callable->function->text), kept = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        bool is_undone = (str_starts_with(word, "un") || str_starts_with(word, "de")) &&
                         str_lists(UNDONE_VERBS, word + 2);
        opposite.joins |= is_undone || str_lists(JOINING_VERBS, word);
        opposite.joins |= str_equal(word, "to") && i > 0 && str_lists(PIECES, words.items[i - 1]);
        if (!str_lists(CUTTING_VERBS " " JOINING_VERBS " and", word)) {
            word += is_undone ? 2 : 0;
            names_add(arena, &kept, str_copy(arena, word, strlen(word) - str_ends_with(word, "s")));
        }
    }
    if (kept.count > 0) {
        qsort((void *)kept.items, kept.count, sizeof *kept.items, compare_words);
    }
    const char *name = callable->function->text;
    opposite.stem = str_format(arena, "%s.%s %.2s", callable->owner ? callable->owner->text : "",
                               names_joined(arena, kept, " "),
                               strstr(name, "3d") || strstr(name, "3D") ? "3d" : "");
    return opposite;
}

static int compare_opposites(const void *a, const void *b) {
    const Opposite *first = a, *second = b;
    int order = strcmp(first->stem, second->stem);
    size_t first_at = first->callable->function->pivot,
           second_at = second->callable->function->pivot;
    return order ? order : (first_at > second_at) - (first_at < second_at);
}

static bool is_called_by(const Callable *callee, const Callable *caller) {
    for (size_t i = 0; i < callee->callers.count; i++) {
        if (callee->callers.items[i] == caller) {
            return true;
        }
    }
    return false;
}

/* Whatever their names, it undoes the one other window function that its first caller calls. */
static void pair_by_caller(Callable *joining, const Opposite *all, size_t count) {
    const Opposite *cutting = NULL;
    size_t called = 0;
    for (size_t i = 0; joining->callers.count > 0 && i < count; i++) {
        if (all[i].callable != joining &&
            is_called_by(all[i].callable, joining->callers.items[0])) {
            cutting = &all[i];
            called++;
        }
    }
    joining->undoes = called == 1 && !cutting->joins ? cutting->callable : NULL;
}

/* Of several with one stem, a function undoes the nearest before it, or else the first after. */
static void find_inverses(Arena *arena, const Outline *outline) {
    Arena *scratch = arena_child(arena);
    VEC(Opposite) all = {0};
    for (size_t i = 0; i < outline->callables.count; i++) {
        if (outline->callables.items[i]->sites.count > 0) {
            VEC_PUSH(scratch, all, opposite_of(scratch, outline->callables.items[i]));
        }
    }
    if (all.count > 0) {
        qsort(all.items, all.count, sizeof *all.items, compare_opposites);
    }
    for (size_t pass = 0; pass < 2; pass++) {
        const Opposite *cutting = NULL;
        for (size_t i = 0; i < all.count; i++) {
            const Opposite *next = &all.items[pass ? all.count - 1 - i : i];
            if (!next->joins) {
                cutting = next;
            } else if (cutting && str_equal(cutting->stem, next->stem) && !next->callable->undoes) {
                next->callable->undoes = cutting->callable;
            }
        }
    }
    for (size_t i = 0; all.count <= MOST_SITES && i < all.count; i++) {
        if (all.items[i].joins && !all.items[i].callable->undoes) {
            pair_by_caller(all.items[i].callable, all.items, all.count);
        }
    }
    arena_free(scratch);
}

static void note_calls(Arena *arena, Arena *scratch, const Outline *outline,
                       const Callable *caller) {
    PyNodes calls = nodes_of_kind(scratch, caller->function, PY_CALL);
    for (size_t i = 0; i < calls.count; i++) {
        Callable *callee =
            (Callable *)outline_callee(outline, scratch, caller->owner, calls.items[i]);
        size_t count = callee ? callee->callers.count : 0;
        if (callee && callee != caller && (!count || callee->callers.items[count - 1] != caller)) {
            VEC_PUSH(arena, callee->callers, caller);
        }
    }
}

const Outline *module_outline(Arena *arena, const Module *module) {
    Outline *outline = outline_names(arena, module);
    bool has_sites = false;
    NameList layers = {0};
    for (size_t i = 0; i < outline->callables.count; i++) {
        const PyNode *owner = outline->callables.items[i]->owner;
        if (i == 0 || owner != outline->callables.items[i - 1]->owner) {
            layers = window_layers(arena, outline, owner);
        }
        find_sites(arena, outline, layers, outline->callables.items[i]);
        has_sites = has_sites || outline->callables.items[i]->sites.count > 0;
    }
    for (size_t i = 0; has_sites && i < outline->callables.count; i++) {
        Arena *scratch = arena_child(arena);
        note_calls(arena, scratch, outline, outline->callables.items[i]);
        arena_free(scratch);
    }
    if (has_sites) {
        find_inverses(arena, outline);
    }
    return outline;
}
