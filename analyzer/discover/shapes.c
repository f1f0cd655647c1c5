/* The shapes that the input may have: those that the code states, then the usual ones. */
#include <ctype.h>
#include <string.h>

#include "analyzer/discover/survey.h"
#include "analyzer/spec/code.h"

enum {
    MOST_NODES = 200, /* locals that use each other twice would double the text each time */
    IMAGE_RANK = 4,
    MOST_USUAL_RANK = 6
};

bool survey_name_is_taken(const Survey *survey, const char *name) {
    return str_lists("x y input self result min max ceil_div opaque window F nn np torch math "
                     "len int range",
                     name) ||
           (survey->subject.constructs && str_equal(name, "model")) || !is_identifier(name) ||
           outline_find(survey->subject.outline, name);
}

/* A need that has the name, and is not that size. */
static bool is_other_need(const Survey *survey, const char *name) {
    for (size_t i = 0; i < survey->needs.count; i++) {
        const Need *need = survey->needs.items[i];
        if (need->kind != NEED_OF_INVERSE && need != survey->tensor &&
            str_equal(need->spec_name, name) &&
            (need->role < ROLE_BATCH || need->kind != NEED_ARGUMENT ||
             (need->parameter && need->parameter->left) || (need->usage & ~USED_AS_NUMBER))) {
            return true;
        }
    }
    return false;
}

const char *survey_size(Survey *survey, const char *name, NameRole role) {
    static const char *const USUAL[] = {
        [ROLE_BATCH] = "B",  [ROLE_CHANNELS] = "C", [ROLE_DEPTH] = "D",
        [ROLE_HEIGHT] = "H", [ROLE_WIDTH] = "W",    [ROLE_LENGTH] = "L"};
    for (size_t i = 0; !name && i < survey->sizes.count; i++) {
        if (survey->sizes.items[i].role == role) {
            return survey->sizes.items[i].name;
        }
    }
    name = name && is_identifier(name) ? name : USUAL[role];
    while (survey_name_is_taken(survey, name) || is_other_need(survey, name)) {
        name = str_format(survey->arena, "%s_", name);
    }
    for (size_t i = 0; i < survey->sizes.count; i++) {
        if (str_equal(survey->sizes.items[i].name, name) || i + 1 == MAX_SIZES) {
            return survey->sizes.items[i].name;
        }
    }
    VEC_PUSH(survey->arena, survey->sizes, {name, role});
    return name;
}

static void add_shape(Survey *survey, NameList axes, bool is_stated) {
    for (size_t i = 0; i < survey->shapes.count; i++) {
        if (str_equal(names_joined(survey->arena, survey->shapes.items[i].axes, ","),
                      names_joined(survey->arena, axes, ","))) {
            return;
        }
    }
    VEC_PUSH(survey->arena, survey->shapes, {axes, is_stated});
}

static NameRole usual_role(size_t axis, size_t rank) {
    static const NameRole ROLES[][MOST_USUAL_RANK] = {
        {ROLE_LENGTH},
        {ROLE_BATCH, ROLE_LENGTH},
        {ROLE_BATCH, ROLE_DEPTH, ROLE_LENGTH},
        {ROLE_BATCH, ROLE_CHANNELS, ROLE_HEIGHT, ROLE_WIDTH},
        {ROLE_BATCH, ROLE_CHANNELS, ROLE_DEPTH, ROLE_HEIGHT, ROLE_WIDTH},
        {ROLE_BATCH, ROLE_CHANNELS, ROLE_LENGTH, ROLE_DEPTH, ROLE_HEIGHT, ROLE_WIDTH}};
    return rank <= MOST_USUAL_RANK ? ROLES[rank - 1][axis] : ROLE_BATCH;
}

/* A size for each axis. `L` of tokens that the code also has `H` and `W` for is their product. */
static void add_named_shape(Survey *survey, NameList names, bool is_stated) {
    Arena *arena = survey->arena;
    NameList axes = {0};
    size_t tokens = names.count;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i] + strspn(names.items[i], "_");
        NameRole role = role_of(arena, name);
        bool is_batch = i == 0 && names.count > 2 && (role == ROLE_LENGTH || role == ROLE_NONE);
        if (is_batch || role < ROLE_BATCH) {
            role = role == ROLE_WINDOW && i > 0 ? ROLE_DEPTH : usual_role(i, names.count);
        }
        if (!*name && names.count == 3 && i == 1 && !is_stated) {
            role = ROLE_CHANNELS;
        }
        const char *size = survey_size(survey, *name ? name : NULL, role);
        while (names_include(&axes, size) && survey->sizes.count < MAX_SIZES) {
            size = survey_size(survey, str_format(arena, "%s%zu", size, i), role);
        }
        tokens = names.count == 3 && i == 1 && role == ROLE_LENGTH ? i : tokens;
        VEC_PUSH(arena, axes, size);
    }
    bool has_grid = false;
    for (size_t i = 0; i < survey->needs.count; i++) {
        const Need *need = survey->needs.items[i];
        has_grid |= need->kind != NEED_OF_INVERSE &&
                    (need->role == ROLE_HEIGHT || need->role == ROLE_EXTENT);
    }
    if (has_grid && tokens < names.count) {
        NameList grid = {
            arena_copy(arena, (const void *)axes.items, axes.count * sizeof *axes.items),
            axes.count, axes.count};
        const char *height = survey_size(survey, NULL, ROLE_HEIGHT);
        grid.items[tokens] =
            str_format(arena, "%s * %s", height, survey_size(survey, NULL, ROLE_WIDTH));
        add_shape(survey, grid, is_stated);
    }
    add_shape(survey, axes, is_stated);
}

/* Writes the sizes of the first reshape in terms of the spec's parameters. */
typedef struct {
    Survey *survey;
    PyNodes statements;
    int nodes;
} Speller;

static const char *spell(Speller *speller, const PyNode *node);

static const char *spell_item(Speller *speller, const PyNode *sequence, size_t index) {
    if (sequence->kind == PY_TUPLE) {
        return index < sequence->items.count ? spell(speller, sequence->items.items[index]) : NULL;
    }
    const char *whole = spell(speller, sequence);
    return whole ? str_format(speller->survey->arena, "%s[%zu]", whole, index) : NULL;
}

static const char *spell_need(const Speller *speller, NeedKind kind, const char *name) {
    for (size_t i = 0; i < speller->survey->needs.count; i++) {
        const Need *need = speller->survey->needs.items[i];
        if (need->kind == kind && need != speller->survey->tensor && str_equal(need->name, name)) {
            return need->spec_name;
        }
    }
    return NULL;
}

/* A local variable stands for what the last assignment before this use gave it. */
static const char *spell_name(Speller *speller, const PyNode *name) {
    for (size_t i = speller->statements.count; i-- > 0;) {
        const PyNode *statement = speller->statements.items[i];
        for (size_t k = 0; statement->span.end <= name->span.start && k < statement->items.count;
             k++) {
            const PyNode *target = statement->items.items[k];
            if (target->kind == PY_NAME && str_equal(target->text, name->text)) {
                return spell(speller, statement->right);
            }
            for (size_t n = 0; target->kind == PY_TUPLE && n < target->items.count; n++) {
                const PyNode *item = target->items.items[n];
                if (item->kind == PY_NAME && str_equal(item->text, name->text)) {
                    return spell_item(speller, statement->right, n);
                }
            }
        }
    }
    return spell_need(speller, NEED_ARGUMENT, name->text);
}

static const char *spell_call(Speller *speller, const PyNode *node) {
    const PyNode *inner = node;
    while (str_lists("int round", called_name(inner)) && inner->items.count == 1) {
        inner = inner->items.items[0];
    }
    bool is_root = str_ends_with(called_name(inner), "sqrt") ||
                   (inner->kind == PY_BINARY && inner->op == OP_DOUBLE_STAR &&
                    inner->right->kind == PY_FLOAT && inner->right->real == 0.5);
    if (is_root) {
        return survey_size(speller->survey, "side", ROLE_HEIGHT);
    }
    return inner != node ? spell(speller, inner) : NULL;
}

/* NULL if only the tensor tells the size. */
static const char *spell(Speller *speller, const PyNode *node) {
    Arena *arena = speller->survey->arena;
    if (++speller->nodes > MOST_NODES) {
        return NULL;
    }
    switch (node->kind) {
    case PY_INT:
        return str_from_wide(arena, node->integer);
    case PY_NAME:
        return spell_name(speller, node);
    case PY_ATTRIBUTE:
        return spell_need(speller, NEED_ATTRIBUTE, node->text);
    case PY_SUBSCRIPT:
        return node->right->kind == PY_INT && node->right->integer < MAX_RANK
                   ? spell_item(speller, node->left, (size_t)node->right->integer)
                   : NULL;
    case PY_BINARY: {
        const char *sign = py_operator_text(node->op);
        const char *left = str_lists("+ - * // **", sign) ? spell(speller, node->left) : NULL;
        const char *right = left ? spell(speller, node->right) : NULL;
        return right ? str_format(arena, "(%s %s %s)", left, sign, right) : NULL;
    }
    case PY_CALL:
        return spell_call(speller, node);
    default:
        return NULL;
    }
}

static NameList spell_reshape(Survey *survey, const PyNode *reshape) {
    Arena *arena = survey->arena;
    Speller speller = {survey, survey->subject.fragment.statements, 0};
    if (speller.statements.count == 0) {
        speller.statements = nodes_of_kind(arena, survey->subject.callable->function, PY_ASSIGN);
    }
    PyNodes given = listed_arguments(reshape);
    NameList sizes = {0};
    for (size_t i = 0; i < given.count && given.count <= MAX_RANK; i++) {
        if (given.items[i]->kind == PY_STAR) {
            return (NameList){0};
        }
        const char *size = spell(&speller, given.items[i]);
        if (!size) {
            const char *name = given.items[i]->kind == PY_NAME ? given.items[i]->text : NULL;
            NameRole role = name ? role_of(arena, name) : ROLE_NONE;
            NameRole usual = i ? ROLE_CHANNELS : ROLE_BATCH;
            size = survey_size(survey, name, role >= ROLE_BATCH ? role : usual);
        }
        VEC_PUSH(arena, sizes, size);
    }
    return sizes;
}

static const char *product(Arena *arena, NameList sizes, size_t first, size_t end) {
    return names_joined(arena, (NameList){.items = sizes.items + first, .count = end - first},
                        " * ");
}

/*
 * The tensors that `view(B, H // k, k, W // k, k)` and `view(B, H // k, W // k, k, k, C)` are meant
 * for: an image, and its windows as a batch or as tokens. Last comes the reshape's own shape.
 */
static void add_reshaped_shapes(Survey *survey, NameList sizes) {
    Arena *arena = survey->arena;
    NameList image = {0};
    if (sizes.count == 0) {
        return;
    }
    for (size_t i = 0; i < sizes.count; i++) {
        const char *size = sizes.items[i];
        const char *end =
            i + 1 < sizes.count ? str_format(arena, " // %s)", sizes.items[i + 1]) : "?";
        bool is_cut =
            str_ends_with(size, end) && strncmp(size, sizes.items[i + 1], strlen(size)) != 0;
        VEC_PUSH(arena, image,
                 is_cut ? str_copy(arena, size + 1, strlen(size) - strlen(end) - 1) : size);
        i += is_cut;
    }
    if (image.count + 1 < sizes.count ||
        (image.count < sizes.count && sizes.count < MOST_USUAL_RANK)) {
        add_shape(survey, image, true);
    }
    size_t grid_end = 1 + (sizes.count - 1) / 2;
    if (grid_end > 2) {
        NameList batch = {0}, tokens = {0};
        VEC_PUSH(arena, batch, product(arena, sizes, 0, grid_end));
        for (size_t i = grid_end; i < sizes.count; i++) {
            VEC_PUSH(arena, batch, sizes.items[i]);
        }
        VEC_PUSH(arena, tokens, sizes.items[0]);
        VEC_PUSH(arena, tokens, product(arena, sizes, 1, grid_end));
        VEC_PUSH(arena, tokens, product(arena, sizes, grid_end, sizes.count));
        bool is_batch = has_word(arena, survey->tensor->name, "windows window");
        add_shape(survey, is_batch ? batch : tokens, true);
        add_shape(survey, is_batch ? tokens : batch, true);
    }
    add_shape(survey, sizes, true);
}

/* Attributes cannot be renamed, so the others give way to them. */
static void name_needs(Survey *survey) {
    NameList taken = {0};
    for (size_t i = 0; i < survey->needs.count; i++) {
        if (survey->needs.items[i]->kind == NEED_ATTRIBUTE) {
            VEC_PUSH(survey->arena, taken, survey->needs.items[i]->name);
        }
    }
    for (size_t i = 0; i < survey->needs.count; i++) {
        Need *need = survey->needs.items[i];
        if (need->kind == NEED_ATTRIBUTE || need->kind == NEED_OF_INVERSE) {
            continue;
        }
        need->spec_name = is_identifier(need->name) ? need->name : "value";
        while (names_include(&taken, need->spec_name) ||
               survey_name_is_taken(survey, need->spec_name)) {
            need->spec_name = str_format(survey->arena, "%s_", need->spec_name);
        }
        VEC_PUSH(survey->arena, taken, need->spec_name);
        if (need->role >= ROLE_BATCH && need != survey->tensor &&
            !is_other_need(survey, need->spec_name)) {
            survey_size(survey, need->spec_name, need->role);
        }
    }
}

static void add_unnamed_shape(Survey *survey, size_t rank) {
    NameList axes = {0};
    while (axes.count < rank) {
        VEC_PUSH(survey->arena, axes, "");
    }
    add_named_shape(survey, axes, false);
}

static bool has_names(NameList axes) {
    return axes.count > 0 && *axes.items[axes.count - 1];
}

void survey_guess_shapes(Survey *survey) {
    name_needs(survey);
    const Need *tensor = survey->tensor;
    uint64_t ranks = 0;
    for (int with_names = 1; tensor && with_names >= 0; with_names--) {
        for (size_t i = 0; i < tensor->shapes.count; i++) {
            NameList axes = tensor->shapes.items[i];
            if (has_names(axes) == with_names && !(ranks >> axes.count & 1)) {
                add_named_shape(survey, axes, true);
                ranks |= (uint64_t)1 << axes.count;
            }
        }
    }
    if (ranks) {
        return;
    }
    if (tensor && tensor->cut_axes.count >= tensor->least_rank && tensor->cut_axes.count > 0) {
        add_named_shape(survey, tensor->cut_axes, false);
    }
    /* Code that reads four of the tensor's sizes takes an image, whatever it reshapes it to. */
    if (tensor && tensor->least_rank >= IMAGE_RANK) {
        add_unnamed_shape(survey, tensor->least_rank);
    }
    if (tensor && tensor->first_use && str_lists("view reshape", called_name(tensor->first_use))) {
        survey_size(survey, NULL, ROLE_HEIGHT); /* so that no count of windows is taken for it */
        survey_size(survey, NULL, ROLE_WIDTH);
        add_reshaped_shapes(survey, spell_reshape(survey, tensor->first_use));
    }
    if (survey->later_shapes.count > 0) {
        add_named_shape(survey, survey->later_shapes.items[0], false);
    }
    size_t least = tensor ? tensor->least_rank : 0;
    /* What is cut along its last axis alone is more often a signal than an image. */
    bool is_signal = tensor && tensor->first_use && least <= 3 &&
                     survey->subject.callable->sites.count == 1 &&
                     str_equal(called_name(tensor->first_use), "unfold") &&
                     chain_start(tensor->first_use) == tensor->first_use->left->left;
    const size_t tried[] = {is_signal ? (size_t)wide_max((Wide)least, 2) : 0, 4, 3, 2, 5, 1, least};
    for (size_t i = 0; i < COUNT_OF(tried); i++) {
        if (tried[i] >= least && tried[i] > 0) {
            add_unnamed_shape(survey, tried[i]);
        }
    }
}
