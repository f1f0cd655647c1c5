#include "codegen/entry/origin.h"

#include "codegen/entry/api.h"
#include "codegen/entry/geometry.h"
#include "codegen/resizing.h"

static const char LOCATE[] =
    "/* The index of the element at an offset: the longest strides take their share first. */\n"
    "static void @(int64_t offset, const int64_t *shape, const int64_t *strides, int64_t *index) "
    "{\n"
    "    bool placed[$SRC_RANK] = {false};\n"
    "    for (int round = 0; round < $SRC_RANK; round++) {\n"
    "        int next = 0;\n"
    "        for (int axis = 1; axis < $SRC_RANK; axis++) {\n"
    "            if (placed[next] || (!placed[axis] && strides[axis] > strides[next])) {\n"
    "                next = axis;\n"
    "            }\n"
    "        }\n"
    "        placed[next] = true;\n"
    "        index[next] = shape[next] > 1 ? $floor_div(offset, strides[next]) : 0;\n"
    "        offset -= index[next] * strides[next];\n"
    "    }\n"
    "}\n";

/* What is known at a window's first element, as a substitution, and the variables that are left. */
typedef struct {
    Scope *scope;
    VEC(Sym) known;
    VEC(Sym) values;
    Definitions variables; /* only those that the origin needs are declared */
} Start;

static Sym at_start(const Start *start, Sym e) {
    return sym_substitute(e, start->known.items, start->values.items, start->known.count);
}

static void know(Start *start, Sym index, Sym value) {
    VEC_PUSH(start->variables.arena, start->known, index);
    VEC_PUSH(start->variables.arena, start->values, value);
}

static void declare(Start *start, const char *name, const char *value) {
    Arena *arena = start->variables.arena;
    VEC_PUSH(arena, start->variables.items,
             (HelperDefinition){name, str_format(arena, "const int64_t %s = %s;", name, value)});
}

static void find_loops(Start *start, const Variant *variant) {
    const IndexMap *map = variant->places;
    Arena *arena = start->variables.arena;
    SymPool *pool = sym_pool(map->offset);
    Sym apart = sym_int(pool, 1);
    for (size_t i = map->loops.count; i-- > 0;) {
        const IndexLoop *loop = &map->loops.items[i];
        if (loop->axis >= variant->window_axes) {
            know(start, loop->index, sym_int(pool, 0));
            continue;
        }
        const char *divided = sym_is_int(apart, 1)
                                  ? ""
                                  : str_format(arena, " / %s", scope_operand(start->scope, apart));
        declare(start, scope_name_index(start->scope, map, loop->index, "window"),
                str_format(arena, "(int64_t)window%s %% %s", divided,
                           scope_operand(start->scope, loop->extent)));
        apart = sym_mul(apart, loop->extent);
    }
}

/* A place in padding stays outside the input, where it would lie. */
static void find_remaps(Start *start, const IndexMap *map, Definitions *definitions) {
    for (size_t i = 0; i < map->remaps.count; i++) {
        const IndexRemap *remap = &map->remaps.items[i];
        IndexRemap there = *remap;
        there.position = at_start(start, remap->position);
        there.formula = at_start(start, remap->formula);
        if (remap->is_padding || sym_is_constant(there.formula)) {
            know(start, remap->index, remap->is_padding ? there.position : there.formula);
        } else {
            const char *value = scope_remap_text(start->scope, definitions, &there);
            declare(start, scope_name_index(start->scope, map, remap->index, "at"), value);
        }
    }
}

static const char *statements_for(const Target *target, const Variant *variant,
                                  Definitions *definitions) {
    const IndexMap *map = variant->places;
    Start start = {
        .scope = scope_new(target, (const char *[]){"g", "measured", "window", "origin", NULL}),
        .variables = {.arena = target->arena},
    };
    find_loops(&start, variant);
    find_remaps(&start, map, definitions);
    Writer places = writer_new(target->arena, target->prefix);
    for (int axis = 0; map->coordinates && axis < target->src_rank; axis++) {
        writer_line(&places, "origin[%d] = %s;", axis,
                    scope_text(start.scope, at_start(&start, map->coordinates[axis])));
    }
    if (!map->coordinates && target->src_rank > 0) {
        Sym parts = sym_int(target_pool(target), map->source_dtype == target->src_dtype ? 1 : 2);
        writer_line(
            &places, "$locate(%s, g.src_shape, g.src_strides, origin);",
            scope_text(start.scope, sym_floor_div(at_start(&start, map->chosen_offset), parts)));
    }
    Writer writer = writer_new(target->arena, target->prefix);
    definitions_write(&start.variables, writer_string(&places), &writer);
    writer_add(&writer, writer_string(&places));
    return writer_string(&writer);
}

void origin_write(const Target *target, Definitions *definitions, Writer *writer) {
    definitions_add(definitions, "locate", LOCATE);
    const char **statements = ARENA_ARRAY(target->arena, const char *, target->variants.count);
    for (size_t i = 0; i < target->variants.count; i++) {
        const Variant *variant = &target->variants.items[i];
        statements[i] = variant->map ? statements_for(target, variant, definitions) : NULL;
    }
    api_define(target, API_ORIGIN, writer);
    geometry_write_lookup(target, NULL, writer);
    api_refuse("!origin", "NULL_POINTER", writer);
    api_refuse("window >= $to_size(g.window_count) || g.window_len == 0", "BAD_RANGE", writer);
    geometry_write_dispatch(target, statements, writer);
    api_return("$STATUS_OK", writer);
}
