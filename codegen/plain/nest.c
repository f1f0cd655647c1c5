#include "codegen/plain/nest.h"

#include "codegen/element.h"
#include "codegen/resizing.h"

enum {
    POSITION_SLOT = 8192 /* above those of any map */
};

const char *plain_name(const PlainNest *nest, Sym index) {
    return formulas_variable(nest->formulas, index)->name;
}

Sym plain_steps(const PlainNest *nest, size_t first, size_t end) {
    Sym steps = sym_int(sym_pool(nest->map->offset), 1);
    for (size_t i = first; i < end; i++) {
        steps = sym_mul(steps, nest->loops.items[i].extent);
    }
    return steps;
}

Sym plain_slope(const PlainNest *nest, Sym form, size_t loop) {
    for (size_t i = nest->map->remaps.count; i-- > 0;) {
        const IndexRemap *remap = &nest->map->remaps.items[i];
        form = sym_substitute(form, &remap->index, &remap->position, 1);
    }
    Sym slope = NULL;
    sym_linear_in(form, nest->loops.items[loop].index, &slope, &form);
    return slope;
}

static bool move_as_one(const IndexMap *map, const IndexLoop *outer, const IndexLoop *inner) {
    bool as_one = runs_on(map->offset, outer, inner);
    for (size_t i = 0; i < map->remaps.count; i++) {
        as_one = as_one && runs_on(map->remaps.items[i].position, outer, inner);
    }
    for (size_t i = 0; i < map->changes.count; i++) {
        Sym offset = map->changes.items[i].constant_offset;
        as_one = as_one && (!offset || runs_on(offset, outer, inner));
    }
    for (size_t i = 0; map->sum && i < map->sum->terms.count; i++) {
        as_one = as_one && move_as_one(map->sum->terms.items[i], outer, inner);
    }
    return as_one && (!map->sum || !map->sum->resize || runs_on(map->sum->position, outer, inner));
}

/* A merged loop is its innermost one, run for longer. The others stay at 0. */
static void add_loops(PlainNest *nest, int window_axes) {
    const IndexMap *map = nest->map;
    Formulas *formulas = nest->formulas;
    for (size_t i = 0; i < map->loops.count; i++) {
        IndexLoop loop = map->loops.items[i];
        bool counts_windows = loop.axis < window_axes;
        while (i + 1 < map->loops.count) {
            const IndexLoop *next = &map->loops.items[i + 1];
            if ((next->axis < window_axes) != counts_windows || !move_as_one(map, &loop, next)) {
                break;
            }
            formulas_bind(formulas, (FormulaVariable){.index = loop.index});
            loop = (IndexLoop){next->index, sym_mul(loop.extent, next->extent), next->axis};
            i++;
        }
        const char *name =
            scope_name_index(formulas->scope, map, loop.index, counts_windows ? "window" : "");
        formulas_bind(formulas,
                      (FormulaVariable){loop.index, name, sym_add_int(loop.extent, -1), false});
        VEC_PUSH(formulas->arena, nest->loops, loop);
        nest->window_loops += counts_windows;
    }
}

static size_t depth_of(const PlainNest *nest, Sym e, size_t remaps_known) {
    size_t depth = 0;
    for (size_t i = 0; i < nest->loops.count; i++) {
        depth = sym_mentions(e, nest->loops.items[i].index) ? i + 1 : depth;
    }
    for (size_t i = 0; i < remaps_known; i++) {
        if (sym_mentions(e, nest->map->remaps.items[i].index) && nest->remap_depths[i] > depth) {
            depth = nest->remap_depths[i];
        }
    }
    return depth;
}

/* A place in constant padding is its own value, which nothing then reads. Only where further remaps
 * are worked out from it does it need a second variable, which stays inside. */
static void add_remap(PlainNest *nest, size_t number) {
    Formulas *formulas = nest->formulas;
    const IndexRemap *remap = &nest->map->remaps.items[number];
    const char *name = scope_name_index(formulas->scope, nest->map, remap->index, "at");
    Sym reach =
        sym_max(sym_add_int(sym_operand(remap->index, 0), -1), sym_int(sym_pool(remap->index), 0));
    nest->remap_depths[number] = depth_of(nest, remap->position, number);
    nest->positions[number] = remap->index;
    if (remap->kind == REMAP_FILL && feeds_a_remap(nest->map, remap->index)) {
        nest->positions[number] = sym_index(POSITION_SLOT + (int)number, remap->length);
        const char *padded = formulas_claim(formulas, str_format(formulas->arena, "%s raw", name));
        formulas_bind(formulas, (FormulaVariable){nest->positions[number], padded,
                                                  formula_reach(formulas, remap->position), false});
    } else if (remap->kind == REMAP_FILL) {
        reach = formula_reach(formulas, remap->position);
    }
    formulas_bind(formulas, (FormulaVariable){remap->index, name, reach, false});
}

PlainNest *plain_nest(Formulas *formulas, Definitions *definitions, const IndexMap *map,
                      int window_axes) {
    PlainNest *nest = ARENA_NEW(formulas->arena, PlainNest);
    *nest = (PlainNest){.map = map,
                        .formulas = formulas,
                        .definitions = definitions,
                        .remap_depths = ARENA_ARRAY(formulas->arena, size_t, map->remaps.count),
                        .positions = ARENA_ARRAY(formulas->arena, Sym, map->remaps.count)};
    formulas->definitions = definitions;
    add_loops(nest, window_axes);
    for (size_t i = 0; i < map->remaps.count; i++) {
        add_remap(nest, i);
    }
    return nest;
}

void plain_declare(Definitions *variables, const char *name, const char *value) {
    const char *line = str_format(variables->arena, "const Index %s = %s;", name, value);
    VEC_PUSH(variables->arena, variables->items, (HelperDefinition){name, line});
}

void plain_declare_loops(PlainNest *nest, size_t first, size_t end, const char *number,
                         const char *ahead, Definitions *variables) {
    Formulas *formulas = nest->formulas;
    Arena *arena = formulas->arena;
    for (size_t i = end; i-- > first;) {
        const IndexLoop *loop = &nest->loops.items[i];
        const char *name = plain_name(nest, loop->index);
        const char *value = number;
        const char *further = ahead;
        if (i > first) {
            const char *role = str_format(arena, "%s count", name);
            const char *extent = formula_text(formulas, loop->extent, role);
            const char *rest = formulas_claim(formulas, str_format(arena, "above %s", name));
            plain_declare(variables, rest, formula_quotient(formulas, number, loop->extent, role));
            value = str_format(arena, "%s - %s * %s", number, rest, extent);
            number = rest;
            further = ahead ? str_format(arena, "%s %% %s", ahead, extent) : NULL;
            ahead = ahead ? str_format(arena, "%s / %s", ahead, extent) : NULL;
        }
        plain_declare(variables, name,
                      further ? str_format(arena, "%s + %s", value, further) : value);
    }
}

static bool may_be_below(const Formulas *formulas, const IndexRemap *remap, Wide lengths) {
    return !path_proves(formulas->path,
                        sym_ge(remap->position, sym_mul_int(remap->length, lengths)));
}

static bool may_reach(const Formulas *formulas, const IndexRemap *remap, Wide lengths) {
    return !path_proves(formulas->path,
                        sym_lt(remap->position, sym_mul_int(remap->length, lengths)));
}

static const char *length_text(Formulas *formulas, Sym length, const char *name) {
    return formula_text(formulas, length, str_format(formulas->arena, "%s limit", name));
}

/* The position where it is inside, and else one of the other two. */
static const char *by_side(Formulas *formulas, const IndexRemap *remap, const char *position,
                           const char *before, const char *after, const char *role) {
    Text text = {.arena = formulas->arena};
    if (may_be_below(formulas, remap, 0)) {
        text_add_format(&text, "%s < 0 ? %s : ", position, before);
    }
    if (may_reach(formulas, remap, 1)) {
        text_add_format(&text, "%s >= %s ? %s : ", position,
                        length_text(formulas, remap->length, role), after);
    }
    text_add(&text, position);
    return text_string(&text);
}

static const char *wrapped(Formulas *formulas, const IndexRemap *remap, const char *position,
                           const char *role) {
    Arena *arena = formulas->arena;
    const char *length = length_text(formulas, remap->length, role);
    if (!may_be_below(formulas, remap, -1) && !may_reach(formulas, remap, 2)) {
        return by_side(formulas, remap, position, str_format(arena, "%s + %s", position, length),
                       str_format(arena, "%s - %s", position, length), role);
    }
    const char *ahead = formula_remainder(formulas, position, remap->length, role);
    if (!may_be_below(formulas, remap, 0)) {
        return ahead;
    }
    const char *behind =
        formula_remainder(formulas, str_format(arena, "-1 - %s", position), remap->length, role);
    return str_format(arena, "%s < 0 ? %s - 1 - %s : %s", position, length, behind, ahead);
}

static const char *scale_part_text(void *formulas, Sym size) {
    return formula_text(formulas, size, "resized");
}

const char *plain_remap_value(Formulas *formulas, const IndexRemap *remap, const char *position,
                              const char *role) {
    Arena *arena = formulas->arena;
    switch (remap->kind) {
    case REMAP_FILL:
        return by_side(formulas, remap, position, "0", "0", role);
    case REMAP_REFLECT:
    case REMAP_SYMMETRIC: {
        bool repeats = remap->kind == REMAP_SYMMETRIC;
        Sym mirror = sym_add_int(sym_mul_int(remap->length, 2), repeats ? -1 : -2);
        const char *name = formula_text(formulas, mirror, str_format(arena, "%s mirror", role));
        return by_side(formulas, remap, position,
                       str_format(arena, "%s%s", repeats ? "-1 - " : "-", position),
                       str_format(arena, "%s - %s", name, position), role);
    }
    case REMAP_CLAMP:
        return by_side(formulas, remap, position, "0",
                       formula_text(formulas, sym_add_int(remap->length, -1),
                                    str_format(arena, "%s last", role)),
                       role);
    case REMAP_WRAP:
        return wrapped(formulas, remap, position, role);
    case REMAP_QUOTIENT:
        return formula_quotient(formulas, position, remap->length, role);
    case REMAP_REMAINDER:
        return formula_remainder(formulas, position, remap->length, role);
    case REMAP_PICK:
        return str_format(arena, "(Index)%s",
                          pick_text(formulas->definitions, remap->pick, position,
                                    (SizePrinter){scale_part_text, formulas}));
    }
    return position;
}

size_t plain_remap_number(const PlainNest *nest, Sym index) {
    size_t number = 0;
    while (nest->map->remaps.items[number].index != index) {
        number++;
    }
    return number;
}

bool plain_is_inside(const PlainNest *nest, Sym index) {
    for (size_t i = 0; i < nest->chosen.count; i++) {
        const IndexMap *piece = nest->chosen.items[i];
        for (size_t k = 0; k < piece->remaps.count; k++) {
            if (piece->remaps.items[k].selects && piece->remaps.items[k].index == index) {
                return true;
            }
        }
    }
    return false;
}

static void declare_remap(PlainNest *nest, size_t number, Definitions *variables) {
    Formulas *formulas = nest->formulas;
    const IndexRemap *remap = &nest->map->remaps.items[number];
    const char *name = plain_name(nest, remap->index);
    const char *role = str_format(formulas->arena, "%s raw", name);
    const char *position = formula_text(formulas, remap->position, role);
    if (remap->kind == REMAP_FILL && nest->positions[number] == remap->index) {
        plain_declare(variables, name, position);
        return;
    }
    if (remap->kind == REMAP_FILL || text_operand(formulas->arena, position) != position) {
        const char *raw = remap->kind == REMAP_FILL ? plain_name(nest, nest->positions[number])
                                                    : formulas_claim(formulas, role);
        plain_declare(variables, raw, position);
        position = raw;
    }
    bool is_inside = plain_is_inside(nest, remap->index);
    plain_declare(variables, name,
                  is_inside ? position : plain_remap_value(formulas, remap, position, name));
}

void plain_declare_remaps(PlainNest *nest, size_t least, size_t most, Definitions *variables) {
    for (size_t i = 0; i < nest->map->remaps.count; i++) {
        if (nest->remap_depths[i] >= least && nest->remap_depths[i] <= most) {
            declare_remap(nest, i, variables);
        }
    }
}

void plain_add_outside(PlainNest *nest, size_t number, Text *tests) {
    Formulas *formulas = nest->formulas;
    const IndexRemap *remap = &nest->map->remaps.items[number];
    const char *name = plain_name(nest, remap->index);
    if (sym_is_int(remap->length, 0)) {
        text_add(tests, tests->length ? " || true" : "true");
        return;
    }
    const char *position = formula_text(formulas, nest->positions[number], name);
    bool below = may_be_below(formulas, remap, 0);
    if (below) {
        text_add_format(tests, "%s%s < 0", tests->length ? " || " : "", position);
    }
    if (!below || may_reach(formulas, remap, 1)) {
        text_add_format(tests, "%s%s >= %s", tests->length ? " || " : "", position,
                        length_text(formulas, remap->length, name));
    }
}

static const char *operand_text(void *context, const ValueOperand *operand) {
    Formulas *formulas = ((PlainNest *)context)->formulas;
    return str_format(formulas->arena, "%s[%s]", operand->table,
                      formula_text(formulas, operand->offset, "entry"));
}

const char *plain_changed(PlainNest *nest, const char *element, Sym ahead) {
    ValueSteps steps = values_of_map(nest->definitions, nest->map);
    if (!steps.function) {
        return element;
    }
    Text call = {.arena = nest->formulas->arena};
    text_add_format(&call, "%s(%s", steps.function, element);
    for (size_t i = 0; i < steps.operands.count; i++) {
        ValueOperand operand = steps.operands.items[i];
        if (ahead) {
            Sym slope = plain_slope(nest, operand.offset, nest->loops.count - 1);
            operand.offset = sym_add(operand.offset, sym_mul(ahead, slope));
        }
        text_add_format(&call, ", %s", operand_text(nest, &operand));
    }
    text_add_char(&call, ')');
    return text_string(&call);
}

static const char *outside_text(void *context, const IndexRemap *fill) {
    PlainNest *nest = context;
    Text tests = {.arena = nest->formulas->arena};
    plain_add_outside(nest, plain_remap_number(nest, fill->index), &tests);
    return text_string(&tests);
}

static const char *read_text(void *context, const IndexMap *term) {
    Formulas *formulas = ((PlainNest *)context)->formulas;
    return str_format(formulas->arena, "src[%s]", formula_text(formulas, term->offset, "offset"));
}

static const char *sum_weight_text(void *context, const IndexSum *sum) {
    Formulas *formulas = ((PlainNest *)context)->formulas;
    return weight_text(formulas->definitions, sum->resize, sum->dtype,
                       formula_text(formulas, sum->position, "place"),
                       (SizePrinter){scale_part_text, formulas});
}

static bool lists(const IndexMaps *pieces, const IndexMap *piece) {
    for (size_t i = 0; i < pieces->count; i++) {
        if (pieces->items[i] == piece) {
            return true;
        }
    }
    return false;
}

static Answer is_chosen(void *context, const IndexMap *piece) {
    const PlainNest *nest = context;
    if (lists(&nest->chosen, piece)) {
        return ANSWER_YES;
    }
    return lists(&nest->passed, piece) ? ANSWER_NO : ANSWER_UNKNOWN;
}

static ElementParts parts_of(PlainNest *nest) {
    return (ElementParts){nest->definitions, nest,     read_text, operand_text, outside_text,
                          sum_weight_text,   is_chosen};
}

const char *plain_element(PlainNest *nest) {
    ElementParts parts = parts_of(nest);
    return element_text(&parts, nest->map);
}

const char *plain_passed(PlainNest *nest, const IndexMap *piece) {
    ElementParts parts = parts_of(nest);
    return element_passed_text(&parts, piece);
}

static const char *offset_text(void *context, const IndexMap *term) {
    return formula_text(((PlainNest *)context)->formulas, term->offset, "offset");
}

static const char *number_text(void *context, const IndexMap *term) {
    const PlainNest *nest = context;
    IndexMaps parts = index_map_parts(nest->formulas->arena, nest->map);
    size_t number = 0;
    while (parts.items[number] != term) {
        number++;
    }
    return str_format(nest->formulas->arena, "%zu", number);
}

const char *plain_source(PlainNest *nest, bool by_number) {
    ElementParts parts = parts_of(nest);
    parts.read = by_number ? number_text : offset_text;
    return element_source_text(&parts, nest->map);
}
