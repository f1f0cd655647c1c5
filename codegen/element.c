#include "codegen/element.h"

#include <string.h>

#include "codegen/resizing.h"

static const char **operand_texts(const ElementParts *parts, const ValueSteps *steps) {
    const char **texts =
        ARENA_ARRAY(parts->definitions->arena, const char *, steps->operands.count);
    for (size_t i = 0; i < steps->operands.count; i++) {
        texts[i] = parts->operand(parts->context, &steps->operands.items[i]);
    }
    return texts;
}

const char *element_passed_text(const ElementParts *parts, const IndexMap *piece) {
    Text text = {.arena = parts->definitions->arena};
    for (size_t i = 0; i < piece->remaps.count && piece->remaps.items[i].selects; i++) {
        text_add(&text, i > 0 ? " || " : "");
        text_add(&text, parts->outside(parts->context, &piece->remaps.items[i]));
    }
    return text_string(&text);
}

typedef const char *PieceText(const ElementParts *parts, const IndexMap *piece);

static const char *choice_text(const ElementParts *parts, const IndexSum *choice,
                               PieceText *piece_text) {
    Text text = {.arena = parts->definitions->arena};
    for (size_t i = 0;; i++) {
        const IndexMap *piece = choice->terms.items[i];
        Answer chosen = parts->is_chosen ? parts->is_chosen(parts->context, piece) : ANSWER_UNKNOWN;
        if (chosen == ANSWER_YES || i + 1 == choice->terms.count) {
            const char *last = piece_text(parts, piece);
            bool is_bare = text.length == 0 && !strchr(last, '?');
            return is_bare ? last : str_format(text.arena, "(%s%s)", text_string(&text), last);
        }
        if (chosen == ANSWER_UNKNOWN) {
            text_add_format(&text, "!(%s) ? %s\n    : ", element_passed_text(parts, piece),
                            piece_text(parts, piece));
        }
    }
}

const char *element_source_text(const ElementParts *parts, const IndexMap *map) {
    Text text = {.arena = parts->definitions->arena};
    for (size_t i = 0; i < map->remaps.count; i++) {
        if (remap_is_own_fill(&map->remaps.items[i])) {
            text_add(&text, text.length ? " || " : "");
            text_add(&text, parts->outside(parts->context, &map->remaps.items[i]));
        }
    }
    text_add(&text, text.length ? " ? -1 : " : "");
    text_add(&text, map->sum ? choice_text(parts, map->sum, element_source_text)
                             : parts->read(parts->context, map));
    return text_string(&text);
}

static const char *sum_text(const ElementParts *parts, const IndexSum *sum) {
    Arena *arena = parts->definitions->arena;
    if (sum->chooses) {
        const char *choice = choice_text(parts, sum, element_text);
        return str_format(arena, "%s%s",
                          strchr(choice, '?') ? str_format(arena, "(%s)", c_type(sum->dtype)) : "",
                          choice);
    }
    const char **terms = ARENA_ARRAY(arena, const char *, sum->terms.count);
    for (size_t i = 0; i < sum->terms.count; i++) {
        const IndexMap *term = sum->terms.items[i];
        terms[i] = element_text(parts, term);
        if (term->remaps.count > 0) {
            terms[i] = str_format(arena, "(%s)(%s)", c_type(sum->dtype), terms[i]);
        }
    }
    const char *weight = sum->resize ? parts->weight(parts->context, sum) : NULL;
    return sum_of_terms(parts->definitions, sum->dtype, terms, sum->terms.count, weight);
}

const char *element_data_text(const ElementParts *parts, const IndexMap *map) {
    Arena *arena = parts->definitions->arena;
    const char *value = map->sum ? sum_text(parts, map->sum) : parts->read(parts->context, map);
    ValueSteps steps = values_of_map(parts->definitions, map);
    const char **operands = operand_texts(parts, &steps);
    for (size_t i = 0; i < steps.operands.count; i++) {
        value = str_format(arena, "%s, %s", value, operands[i]);
    }
    return steps.function ? str_format(arena, "%s(%s)", steps.function, value) : value;
}

const char *element_fill_text(const ElementParts *parts, const IndexMap *map,
                              const IndexRemap *fill) {
    ValueSteps steps = values_of_map(parts->definitions, map);
    return value_of_fill(parts->definitions, map, fill, operand_texts(parts, &steps));
}

/* Neighbouring pads with one fill share a choice. */
const char *element_text(const ElementParts *parts, const IndexMap *map) {
    Text text = {.arena = parts->definitions->arena};
    const char *type = c_type(map->result_dtype);
    const char *open = NULL;
    for (size_t i = 0; i < map->remaps.count; i++) {
        const IndexRemap *remap = &map->remaps.items[i];
        if (!remap_is_own_fill(remap)) {
            continue;
        }
        const char *fill = element_fill_text(parts, map, remap);
        if (!open && sym_is_int(remap->length, 0)) {
            return str_format(text.arena, "(%s)%s", type, fill);
        }
        if (open && str_equal(open, fill)) {
            text_add(&text, " || ");
        } else if (open) {
            text_add_format(&text, "\n    ? (%s)%s\n    : ", type, open);
        }
        text_add(&text, parts->outside(parts->context, remap));
        open = fill;
    }
    if (open) {
        text_add_format(&text, "\n    ? (%s)%s\n    : ", type, open);
    }
    text_add(&text, element_data_text(parts, map));
    return text_string(&text);
}
