/* The values to try for each need: what the code states, then guesses by its name and its uses. */
#include <inttypes.h>
#include <string.h>

#include "analyzer/discover/survey.h"

enum {
    MOST_CHOICES = 12,
    MOST_CALL_SITES = 8,
    LONGEST_VALUE = 400
};

Need *survey_need(Survey *survey, NeedKind kind, const char *name) {
    for (size_t i = 0; i < survey->needs.count; i++) {
        Need *need = survey->needs.items[i];
        if (need->kind == kind && str_equal(need->name, name)) {
            return need;
        }
    }
    if (survey->needs.count == MAX_NEEDS) {
        return NULL;
    }
    Need *need = ARENA_NEW(survey->arena, Need);
    *need = (Need){kind, name, name, .role = role_of(survey->arena, name)};
    /* To `__init__`, a depth is a number of layers. */
    if (kind == NEED_OF_CONSTRUCTOR && has_word(survey->arena, name, "depth depths")) {
        need->role = ROLE_COUNT;
    }
    VEC_PUSH(survey->arena, survey->needs, need);
    return need;
}

static void offer(Survey *survey, Need *need, Choice choice) {
    for (size_t i = 0; i < need->choices.count; i++) {
        if (str_equal(need->choices.items[i].text, choice.text)) {
            return;
        }
    }
    if (need->choices.count < MOST_CHOICES) {
        VEC_PUSH(survey->arena, need->choices, choice);
    }
}

static void offer_guess(Survey *survey, Need *need, const char *text) {
    offer(survey, need, (Choice){.text = text});
}

static const char *repeated(Arena *arena, const char *item, size_t count) {
    NameList items = {0};
    while (items.count < count) {
        VEC_PUSH(arena, items, item);
    }
    return count ? str_format(arena, "(%s%s)", names_joined(arena, items, ", "),
                              count == 1 ? "," : "")
                 : item;
}

/* As one number or as a tuple of it, whichever the code's uses suit first. */
static void offer_forms(Survey *survey, Need *need, Choice choice) {
    bool is_sequence = need->usage & USED_AS_SEQUENCE;
    size_t first = is_sequence ? (size_t)wide_max((Wide)need->length, 2) : 0;
    const size_t lengths[] = {first, is_sequence ? 2 : 0, is_sequence ? 3 : 2, 0};
    size_t count = need->role == ROLE_WINDOW || is_sequence ? COUNT_OF(lengths) : 1;
    for (size_t i = 0; i < count; i++) {
        Choice formed = choice;
        formed.text = repeated(survey->arena, choice.text, lengths[i]);
        offer(survey, need, formed);
    }
}

static void offer_number(Survey *survey, Need *need, int64_t number) {
    offer_forms(survey, need, (Choice){str_from_wide(survey->arena, number), number, false});
}

/* On one line, and with a list as a tuple, since brackets mean a choice of values in a spec. */
static const char *code_text(Arena *arena, const PyNode *node) {
    Span span = node->span;
    size_t length = span.end - span.start;
    char *code = arena_copy(arena, span.source->text + span.start, length + 1);
    code[length] = '\0';
    for (char *at = code; (at = strpbrk(at, "\r\n\t"));) {
        *at = ' ';
    }
    if (strchr(code, '#') || length > LONGEST_VALUE) {
        return NULL;
    }
    bool needs_comma = node->items.count == 1 && !strchr(code, ',');
    return node->kind == PY_LIST
               ? str_format(arena, "(%.*s%s)", (int)length - 2, code + 1, needs_comma ? "," : "")
               : code;
}

static bool is_literal(const PyNode *node, int64_t *largest) {
    bool literal = node->kind == PY_TUPLE || node->kind == PY_LIST;
    for (size_t i = 0; literal && i < node->items.count; i++) {
        literal = is_literal(node->items.items[i], largest);
    }
    if (node->kind == PY_INT && node->integer <= INT32_MAX) {
        *largest = (int64_t)wide_max(*largest, node->integer);
    }
    return literal || (node->kind == PY_UNARY && is_literal(node->left, &(int64_t){0})) ||
           (node->kind >= PY_INT && node->kind <= PY_STRING) ||
           (node->kind >= PY_TRUE && node->kind <= PY_NONE);
}

/* A literal, or a constant of the file that is one. */
static bool offer_stated(Survey *survey, Need *need, const PyNode *node) {
    const Entry *entry =
        node && node->kind == PY_NAME ? outline_find(survey->subject.outline, node->text) : NULL;
    node = entry && entry->node->kind == PY_ASSIGN ? entry->node->right : node;
    Choice choice = {.is_stated = true};
    choice.text = node && is_literal(node, &choice.number) ? code_text(survey->arena, node) : NULL;
    if (!choice.text) {
        return false;
    }
    if (node->kind == PY_INT && (need->usage & USED_AS_SEQUENCE) && need->kind == NEED_ATTRIBUTE) {
        offer_forms(survey, need, choice);
    } else {
        offer(survey, need, choice);
    }
    return true;
}

static void offer_arguments(Survey *survey, Need *need, const Callable *callee, const char *name) {
    const PyNodes parameters = callee->function->items;
    size_t position = 0;
    while (position < parameters.count && !str_equal(parameters.items[position]->text, name)) {
        position++;
    }
    if (position == parameters.count) {
        return;
    }
    offer_stated(survey, need, parameters.items[position]->left);
    position -= callee->owner && !is_decorated(callee->function, "staticmethod");
    for (size_t i = 0; i < callee->callers.count && i < MOST_CALL_SITES; i++) {
        const Callable *caller = callee->callers.items[i];
        PyNodes calls = nodes_of_kind(survey->arena, caller->function, PY_CALL);
        for (size_t k = 0; k < calls.count; k++) {
            const PyNode *call = calls.items[k];
            const char *called = called_name(call);
            bool is_it = (str_equal(called, callee->function->text) ||
                          (callee->owner && str_equal(called, callee->owner->text))) &&
                         outline_callee(survey->subject.outline, survey->arena, caller->owner,
                                        call) == callee;
            for (size_t n = 0; is_it && n < call->items.count; n++) {
                const PyNode *given = call->items.items[n];
                if (given->kind == PY_KEYWORD ? str_equal(given->text, name) : n == position) {
                    offer_stated(survey, need, given->kind == PY_KEYWORD ? given->left : given);
                }
            }
        }
    }
}

/* `nn.Unfold(size)` as `__init__` has it. The names in it become needs. */
static bool offer_layer(Survey *survey, Need *need, const PyNode *value) {
    Arena *arena = survey->arena;
    const char *text = code_text(arena, value);
    if (!text || (!makes_window_layer(arena, value) && !strstr(called_name(value), "Pad") &&
                  !str_starts_with(called_name(value), "Pixel"))) {
        return false;
    }
    PyNodes names = nodes_of_kind(arena, value, PY_NAME);
    PyNodes attributes = nodes_of_kind(arena, value, PY_ATTRIBUTE);
    for (size_t i = 0; i < names.count + attributes.count; i++) {
        const PyNode *node = i < names.count ? names.items[i] : attributes.items[i - names.count];
        bool is_need = node->kind == PY_NAME
                           ? !is_self(node) && !survey_name_is_taken(survey, node->text)
                           : is_self(node->left);
        if (is_need) {
            survey_need(survey, NEED_ATTRIBUTE, node->text);
        }
    }
    offer(survey, need, (Choice){.text = text, .is_stated = true});
    return true;
}

static void offer_attribute(Survey *survey, Need *need) {
    Arena *arena = survey->arena;
    const Outline *outline = survey->subject.outline;
    const PyNode *owner = survey->subject.callable->owner;
    const Callable *init = outline_method(outline, arena, owner, "__init__");
    const PyNode *value = outline_attribute(outline, arena, owner, need->name);
    if (value && offer_layer(survey, need, value)) {
        return;
    }
    if (value && value->kind == PY_CALL && value->items.count == 1 &&
        (strstr(called_name(value), "tuple") || str_lists("_pair pair int", called_name(value)))) {
        value = value->items.items[0];
    }
    if (init && (!value || value->kind == PY_NAME)) {
        offer_arguments(survey, need, init, value ? value->text : need->name);
    }
    offer_stated(survey, need, value);
    for (size_t i = 0; owner && i < owner->body->items.count; i++) {
        const PyNode *member = owner->body->items.items[i];
        if (member->kind == PY_ASSIGN && member->items.items[0]->kind == PY_NAME &&
            str_equal(member->items.items[0]->text, need->name)) {
            offer_stated(survey, need, member->right);
        }
    }
}

static const char *sizes_text(Survey *survey, const char *roles) {
    static const char LETTERS[] = "BCDHWL";
    NameList sizes = {0};
    for (; *roles; roles++) {
        NameRole role = (NameRole)(ROLE_BATCH + (strchr(LETTERS, *roles) - LETTERS));
        VEC_PUSH(survey->arena, sizes, survey_size(survey, NULL, role));
    }
    return str_format(survey->arena, "(%s)", names_joined(survey->arena, sizes, ", "));
}

/* `(H, W)` for one that the code unpacks as `height, width = size`, and the like. */
static void offer_extents(Survey *survey, Need *need) {
    Arena *arena = survey->arena;
    for (size_t i = 0; i < need->unpackings.count; i++) {
        NameList names = need->unpackings.items[i], sizes = {0};
        for (size_t k = 0; k < names.count && role_of(arena, names.items[k]) >= ROLE_BATCH; k++) {
            NameRole role = role_of(arena, names.items[k]);
            if (role == ROLE_LENGTH && names.count > 2) {
                role = k == 0 && names.count > 3 ? ROLE_BATCH : ROLE_DEPTH;
            }
            VEC_PUSH(arena, sizes, survey_size(survey, NULL, role));
        }
        if (sizes.count == names.count) {
            offer_guess(survey, need, str_format(arena, "(%s)", names_joined(arena, sizes, ", ")));
        }
    }
    if (need->role != ROLE_EXTENT) {
        return;
    }
    if (need->usage == USED_AS_NUMBER) {
        offer_guess(survey, need, survey_size(survey, NULL, ROLE_HEIGHT));
    }
    if (need->length <= 2) {
        offer_guess(survey, need, sizes_text(survey, "HW"));
    }
    if (need->kind == NEED_OF_INVERSE || need->length > 3) {
        offer_guess(survey, need, "x.shape");
    }
    if (need->length == 3 || survey->shapes.items[0].axes.count == 5) {
        offer_guess(survey, need, sizes_text(survey, "DHW"));
    }
    offer_guess(survey, need, survey_size(survey, NULL, ROLE_HEIGHT));
}

/* Tiles are larger than windows, so that overlaps and margins fit in them, also those that the code
 * gives as numbers. */
static void offer_by_role(Survey *survey, Need *need) {
    bool is_tiler = survey->subject.is_tiler;
    int64_t unit = (int64_t)(2 + survey->subject.variant) * (is_tiler ? 2 : 1);
    while (is_tiler && unit < 2 * survey->largest_literal) {
        unit *= 2;
    }
    switch (need->role) {
    case ROLE_WINDOW:
        offer_number(survey, need, 2 * unit);
        break;
    case ROLE_STRIDE:
        offer_number(survey, need, is_tiler ? unit * 3 / 2 : unit);
        offer_number(survey, need, 2 * unit);
        break;
    case ROLE_OVERLAP:
        offer_number(survey, need, is_tiler ? unit / 2 : unit);
        offer_number(survey, need, 0);
        break;
    case ROLE_SHARE:
        offer_guess(survey, need, "0.25");
        break;
    case ROLE_SHIFT:
        offer_number(survey, need, unit);
        break;
    case ROLE_SCALE:
        offer_number(survey, need, is_tiler || need->kind == NEED_OF_INVERSE ? 1 : unit);
        offer_number(survey, need, is_tiler || need->kind == NEED_OF_INVERSE ? 2 : 1);
        break;
    case ROLE_AXIS:
        offer_guess(survey, need, "-1");
        offer_guess(survey, need, "1");
        break;
    case ROLE_COUNT:
        offer_number(survey, need, 2 + survey->subject.variant);
        offer_number(survey, need, 1);
        break;
    default:
        if (need->role >= ROLE_BATCH) {
            bool is_own =
                need->kind == NEED_ARGUMENT && !(need->parameter && need->parameter->left);
            offer_guess(survey, need,
                        survey_size(survey, is_own ? need->spec_name : NULL, need->role));
        }
        if (str_equal(need->name, "dim")) {
            offer_guess(survey, need, "-1");
        }
    }
}

static void offer_guesses(Survey *survey, Need *need) {
    unsigned usage = need->usage;
    for (size_t i = 0; i < need->words.count; i++) {
        if (!strpbrk(need->words.items[i], "'\\\r\n")) {
            offer_guess(survey, need, str_format(survey->arena, "'%s'", need->words.items[i]));
        }
    }
    if (usage & USED_AS_FUNCTION) {
        if (need->results > 1) {
            const char *rest = repeated(survey->arena, "None", need->results - 1);
            offer_guess(
                survey, need,
                str_format(survey->arena, "lambda y, *more, **named: (opaque(y), *%s)", rest));
        }
        bool is_simple = need->kind != NEED_ATTRIBUTE && !(usage & USED_WITH_MORE);
        offer_guess(survey, need, is_simple ? "opaque" : ANY_COMPUTATION);
    } else if (usage & USED_AS_OBJECT) {
        offer_guess(survey, need, "self");
    } else if (need->role == ROLE_FLAG || (usage == USED_AS_CONDITION && need->role == ROLE_NONE)) {
        offer_guess(survey, need, "False");
        offer_guess(survey, need, "True");
    } else if ((usage & USED_AS_TENSOR) && need->role != ROLE_EXTENT) {
        offer_guess(survey, need, usage & USED_AS_CONDITION ? "None" : "opaque(x)");
        offer_guess(survey, need, "opaque(x)");
    } else {
        offer_extents(survey, need);
        offer_by_role(survey, need);
    }
    if (need->choices.count == 0 || need->role == ROLE_NONE) {
        if (usage & USED_AS_SEQUENCE && need->length == 0) {
            offer_guess(survey, need, str_format(survey->arena, "(%s,)", ANY_COMPUTATION));
        }
        if (usage & (USED_AS_NUMBER | USED_AS_SEQUENCE) || need->choices.count == 0) {
            offer_number(survey, need, 2 + survey->subject.variant);
            offer_number(survey, need, 1);
        }
    }
    offer_guess(survey, need, "None");
    if (usage & USED_AS_CONDITION) {
        offer_guess(survey, need, "False");
    }
}

static void offer_alike(Survey *survey, Need *need, bool by_name) {
    for (size_t i = 0; i < survey->needs.count; i++) {
        const Need *other = survey->needs.items[i];
        bool is_alike = by_name ? str_equal(other->name, need->name)
                                : other->role == need->role && need->role != ROLE_NONE;
        if (is_alike && other != survey->tensor &&
            (other->kind == NEED_ARGUMENT || other->kind == NEED_ATTRIBUTE)) {
            offer(survey, need, (Choice){.text = other->spec_name, .is_stated = true});
        }
    }
}

/* What the first function was given or has returned beside its windows, for its inverse. */
static void offer_counterparts(Survey *survey, Need *need) {
    Arena *arena = survey->arena;
    for (size_t i = 1; i < survey->returned.count; i++) {
        const PyNode *item = survey->returned.items[i];
        if ((item->kind == PY_NAME && str_equal(item->text, need->name)) ||
            (need->keys.count > 0 && item->kind != PY_TUPLE)) {
            offer_guess(survey, need, str_format(arena, "result[%zu]", i));
        }
    }
    for (size_t i = 0; i < survey->sizes.count; i++) {
        if (str_equal(survey->sizes.items[i].name, need->name)) {
            offer_guess(survey, need, need->name);
        }
    }
    for (size_t i = 1; i < survey->returned.count; i++) {
        const PyNode *item = survey->returned.items[i];
        bool is_named = item->kind == PY_NAME;
        if ((is_named && need->role && role_of(arena, item->text) == need->role) ||
            (need->role == ROLE_EXTENT && !is_named) ||
            (item->kind == PY_TUPLE && (need->usage & USED_AS_SEQUENCE) &&
             need->role != ROLE_WINDOW)) {
            offer_guess(survey, need, str_format(arena, "result[%zu]", i));
        }
        for (size_t k = 0; item->kind == PY_TUPLE && k < item->items.count; k++) {
            if (need->role >= ROLE_BATCH && item->items.items[k]->kind == PY_NAME &&
                role_of(arena, item->items.items[k]->text) == need->role) {
                offer_guess(survey, need, str_format(arena, "result[%zu][%zu]", i, k));
            }
        }
    }
    offer_alike(survey, need, true);
    if (need->choices.count == 0) {
        offer_alike(survey, need, false);
    }
}

/* An inverse may take the image's side, or the number of windows along it. */
static void offer_counts(Survey *survey, Need *need, NameRole role) {
    const char *side = survey_size(survey, NULL, role);
    const Need *window = NULL;
    for (size_t i = 0; i < survey->needs.count; i++) {
        const Need *other = survey->needs.items[i];
        bool is_for_time = has_word(survey->arena, other->name, "t temporal time");
        if (other->role == ROLE_WINDOW && other->kind != NEED_OF_INVERSE &&
            (!window || is_for_time == (role == ROLE_DEPTH))) {
            window = other;
        }
    }
    const char *divisor = window ? window->spec_name : "2";
    if (window && window->length > 0) {
        divisor = str_format(survey->arena, "%s[%d]", divisor,
                             role == ROLE_LENGTH ? -1 : (int)role - ROLE_LENGTH);
    }
    offer_guess(survey, need, side);
    offer_guess(survey, need, str_format(survey->arena, "%s // %s", side, divisor));
}

static bool offer_setting(Survey *survey, Need *need) {
    for (size_t i = 0; i < survey->subject.setting_count; i++) {
        const Setting *setting = &survey->subject.settings[i];
        if (str_equal(setting->name, need->name) && need->kind != NEED_OF_INVERSE &&
            need->role < ROLE_BATCH) {
            offer_forms(
                survey, need,
                (Choice){str_from_wide(survey->arena, setting->value), setting->value, true});
        }
    }
    return need->choices.count > 0;
}

static void offer_all(Survey *survey, Need *need) {
    const Subject *subject = &survey->subject;
    if (offer_setting(survey, need)) {
        return;
    }
    if (need->keys.count > 0 && (need->kind != NEED_OF_INVERSE || survey->returned.count < 2)) {
        NameList items = {0};
        for (size_t i = 0; i < need->keys.count; i++) {
            VEC_PUSH(survey->arena, items,
                     str_format(survey->arena, "%s=%s", need->keys.items[i], need->keys.items[i]));
        }
        const char *dict =
            str_format(survey->arena, "dict(%s)", names_joined(survey->arena, items, ", "));
        offer(survey, need, (Choice){.text = dict, .is_stated = true});
        return;
    }
    const Callable *callee = need->kind == NEED_OF_INVERSE ? subject->inverse : subject->callable;
    if (need->kind == NEED_OF_CONSTRUCTOR) {
        callee = outline_method(subject->outline, survey->arena, callee->owner, "__init__");
    } else if (need->kind == NEED_OF_INVERSE) {
        offer_counterparts(survey, need);
    }
    if (need->kind == NEED_OF_INVERSE && need->role >= ROLE_DEPTH) {
        offer_counts(survey, need, need->role);
    } else if (need->kind == NEED_OF_INVERSE &&
               has_word(survey->arena, need->name, "height width")) {
        offer_counts(survey, need,
                     has_word(survey->arena, need->name, "height") ? ROLE_HEIGHT : ROLE_WIDTH);
    }
    if (str_equal(need->name, "return_dict")) {
        offer(survey, need,
              (Choice){.text = "False", .is_stated = true}); /* its class is seldom in sight */
    }
    bool is_tied =
        need->choices.count > 0 && need->role != ROLE_EXTENT && need->role != ROLE_CHANNELS;
    if (need->kind == NEED_ATTRIBUTE) {
        offer_attribute(survey, need);
    } else if (!is_tied) {
        offer_arguments(survey, need, callee, need->name);
    }
    if (need->parameter && need->parameter->left && need->choices.count == 0) {
        offer(survey, need, (Choice){.text = "", .is_stated = true});
    }
    if (!is_tied) {
        offer_guesses(survey, need);
    }
    /* Windows of one element, or no shift, would hide every fault. */
    Choice *choices = need->choices.items, first = choices[0];
    bool is_trivial = need->role == ROLE_SHIFT
                          ? first.number == 0 && first.is_stated
                          : need->role == ROLE_WINDOW && first.number == 1 && subject->inverse;
    for (size_t i = 1; is_trivial && i < need->choices.count; i++) {
        if (choices[i].number > first.number) {
            choices[0] = choices[i];
            choices[i] = first;
            break;
        }
    }
}

void survey_guess_values(Survey *survey) {
    for (size_t i = 0; i < survey->needs.count; i++) {
        Need *need = survey->needs.items[i];
        if (need == survey->tensor) {
            offer_guess(survey, need, "x");
        } else if (need == survey->inverse_tensor) {
            offer_guess(survey, need, "result");
            offer_guess(survey, need, "result[0]");
        } else if (need->usage & USED_AS_TARGET) {
            offer_guess(survey, need, "");
        } else {
            offer_all(survey, need);
        }
    }
}
