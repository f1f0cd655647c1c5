/*
 * A fragment is a backward slice that stops at what it cannot follow. In
 *
 *     b, c, h, w = x.shape            1
 *     p = self.patch_size             2
 *     x = self.blocks(x, mask)        3
 *     x = x.view(b, h, w, p, p, -1)   4
 *     x = x.permute(0, 5, 1, 3, 2, 4) 5
 *
 * it is 2, 4 and 5. Line 3 makes `x` an input, so line 1, which reads an older `x`, is left out,
 * and `b`, `h` and `w` are inputs too.
 */
#include "analyzer/discover/fragment.h"

#define PLAIN_CALLS                                                                                \
    "size dim numel stride int float round len min max tuple list divmod ceil floor sqrt isqrt "   \
    "prod to_2tuple to_3tuple _pair _triple clone"
#define LIBRARIES "torch F nn np numpy math einops rearrange " PLAIN_CALLS
#define BUILT_INS "range slice sum abs zip map enumerate reversed isinstance bool getattr hasattr"

enum {
    MOST_STATEMENTS = 24,
    MOST_LOOKED_AT = 400
};

bool is_plain_call(const PyNode *call) {
    return str_lists(PLAIN_CALLS " " BUILT_INS " append extend", called_name(call));
}

/* As `rearrange(x, ...)`, `F.pad(x, ...)` and `self.norm(x)` are, and `x.view(...)` is not. */
static bool is_function(const PyNode *callee) {
    const PyNode *root = callee;
    while (root->kind == PY_ATTRIBUTE) {
        root = root->left;
    }
    return callee->kind != PY_ATTRIBUTE || is_self(callee->left) ||
           (root->kind == PY_NAME && str_lists(LIBRARIES, root->text));
}

const PyNode *chain_start(const PyNode *node) {
    for (;;) {
        if (node->kind == PY_SUBSCRIPT || node->kind == PY_KEYWORD) {
            node = node->left;
        } else if (node->kind == PY_CALL && !is_function(node->left)) {
            node = node->left->left;
        } else if (node->kind == PY_CALL && node->items.count > 0) {
            bool has_pattern = node->items.count > 1 && node->items.items[0]->kind == PY_STRING;
            node = node->items.items[has_pattern];
        } else {
            return node;
        }
    }
}

static bool is_plain(Arena *arena, const PyNode *statement) {
    if (statement->kind != PY_ASSIGN && statement->kind != PY_RETURN) {
        return false;
    }
    PyNodes calls = nodes_of_kind(arena, statement, PY_CALL);
    for (size_t i = 0; i < calls.count; i++) {
        const char *name = called_name(calls.items[i]);
        if (str_lists("cat concat concatenate stack chunk split unbind einsum", name) ||
            (!is_layout_call(calls.items[i]) && !str_lists(PLAIN_CALLS, name))) {
            return false;
        }
    }
    return true;
}

static void add_names(Arena *arena, NameList *names, const PyNode *root) {
    PyNodes found = root ? nodes_of_kind(arena, root, PY_NAME) : (PyNodes){0};
    for (size_t i = 0; i < found.count; i++) {
        if (!is_self(found.items[i])) {
            names_add(arena, names, found.items[i]->text);
        }
    }
}

/* With those of the statements inside it, and the tensors that it writes into. */
static NameList names_set_by(Arena *arena, const PyNode *statement) {
    NameList names = {0};
    PyNodes assignments = nodes_of_kind(arena, statement, PY_ASSIGN);
    for (size_t i = 0; i < assignments.count; i++) {
        for (size_t k = 0; k < assignments.items[i]->items.count; k++) {
            const PyNode *target = assignments.items[i]->items.items[k];
            add_names(arena, &names, target->kind == PY_SUBSCRIPT ? chain_start(target) : target);
        }
    }
    static const PyKind OTHERS[] = {PY_AUGMENT, PY_FOR};
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++) {
        PyNodes others = nodes_of_kind(arena, statement, OTHERS[i]);
        for (size_t k = 0; k < others.count; k++) {
            add_names(arena, &names, chain_start(others.items[k]->left));
        }
    }
    return names;
}

static NameList names_read_by(Arena *arena, const PyNode *statement) {
    NameList names = {0};
    add_names(arena, &names, statement->kind == PY_ASSIGN ? statement->right : statement);
    return names;
}

static bool overlap(NameList a, NameList b) {
    for (size_t i = 0; i < a.count; i++) {
        if (names_include(&b, a.items[i])) {
            return true;
        }
    }
    return false;
}

static void add_all(Arena *arena, NameList *names, NameList more) {
    for (size_t i = 0; i < more.count; i++) {
        names_add(arena, names, more.items[i]);
    }
}

static bool contains(const PyNode *outer, const PyNode *inner) {
    return outer->span.start <= inner->span.start && inner->span.end <= outer->span.end;
}

/* The statements that run before the site's in its own block and in those around it, nearest
 * first, after the site's own. `following` gets those after it in its block. */
static PyNodes statements_before(Arena *arena, const PyNode *function, const PyNode *site,
                                 PyNodes *following) {
    PyNodes blocks = nodes_of_kind(arena, function, PY_BLOCK), before = {0};
    for (size_t i = blocks.count; i-- > 0;) {
        const PyNodes items = blocks.items[i]->items;
        size_t at = 0;
        while (at < items.count && !contains(items.items[at], site)) {
            at++;
        }
        if (at == items.count) {
            continue;
        }
        if (before.count == 0) {
            *following = (PyNodes){.items = items.items + at + 1, .count = items.count - at - 1};
        }
        /* The statement around the block is among them: a loop may set what the site reads. */
        for (size_t k = at + 1; k-- > 0 && before.count < MOST_LOOKED_AT;) {
            VEC_PUSH(arena, before, items.items[k]);
        }
    }
    return before;
}

/* The last statement first. */
static PyNodes slice_backward(Arena *arena, PyNodes before) {
    PyNodes taken = {0};
    VEC_PUSH(arena, taken, before.items[0]);
    NameList wanted = names_read_by(arena, before.items[0]), outdated = {0};
    for (size_t i = 1; i < before.count && taken.count < MOST_STATEMENTS; i++) {
        const PyNode *statement = before.items[i];
        bool is_around = contains(statement, before.items[0]);
        if (is_around && statement->kind != PY_FOR && statement->kind != PY_WHILE) {
            continue;
        }
        NameList set = names_set_by(arena, statement), read = names_read_by(arena, statement);
        if (overlap(set, wanted) && is_plain(arena, statement) && !overlap(set, outdated) &&
            !overlap(read, outdated)) {
            VEC_PUSH(arena, taken, statement);
            add_all(arena, &wanted, read);
        } else {
            add_all(arena, &outdated, set);
        }
    }
    return taken;
}

static void find_inputs(Arena *arena, const Outline *outline, const PyNode *function,
                        Fragment *fragment) {
    NameList set = {0}, local = names_set_by(arena, function);
    for (size_t i = 0; i < function->items.count; i++) {
        names_add(arena, &local, function->items.items[i]->text);
    }
    for (size_t i = 0; i < fragment->statements.count; i++) {
        NameList read = names_read_by(arena, fragment->statements.items[i]);
        for (size_t k = 0; k < read.count; k++) {
            const char *name = read.items[k];
            bool is_global =
                outline_find(outline, name) || str_lists(LIBRARIES " " BUILT_INS, name);
            if (!names_include(&set, name) && (names_include(&local, name) || !is_global)) {
                names_add(arena, &fragment->inputs, name);
            }
        }
        add_all(arena, &set, names_set_by(arena, fragment->statements.items[i]));
    }
}

static const PyNode *find_tensor(Arena *arena, const Fragment *fragment, const PyNode *site) {
    const PyNode *start = chain_start(site);
    for (size_t i = fragment->statements.count; i-- > 0 && start->kind == PY_NAME;) {
        const PyNode *statement = fragment->statements.items[i];
        NameList set = names_set_by(arena, statement);
        if (statement->span.end <= start->span.start && names_include(&set, start->text)) {
            start = chain_start(statement->right);
        }
    }
    bool is_input = start->kind == PY_NAME && names_include(&fragment->inputs, start->text);
    return is_input || start->kind == PY_ATTRIBUTE ? start : NULL;
}

Fragment fragment_around(Arena *arena, const Outline *outline, const Callable *callable,
                         const PyNode *site) {
    Fragment fragment = {0};
    PyNodes following = {0};
    PyNodes before = statements_before(arena, callable->function, site, &following);
    const PyNode *own = before.count ? before.items[0] : NULL;
    if (!own || (own->kind > PY_MODULE && own->kind != PY_ASSIGN && own->kind != PY_RETURN)) {
        return fragment;
    }
    PyNodes taken = slice_backward(arena, before);
    for (size_t i = taken.count; i-- > 0;) {
        VEC_PUSH(arena, fragment.statements, taken.items[i]);
    }
    NameList made = names_set_by(arena, own);
    for (size_t i = 0; i < following.count && i < MOST_STATEMENTS; i++) {
        const PyNode *next = following.items[i];
        const PyNode *value = next->kind == PY_RETURN ? next->left : next->right;
        if (!is_plain(arena, next) || !value || value->kind != PY_CALL ||
            chain_start(value)->kind != PY_NAME ||
            !names_include(&made, chain_start(value)->text)) {
            break;
        }
        VEC_PUSH(arena, fragment.statements, next);
        add_all(arena, &made, names_set_by(arena, next));
    }
    find_inputs(arena, outline, callable->function, &fragment);
    fragment.tensor = find_tensor(arena, &fragment, site);
    return fragment;
}
