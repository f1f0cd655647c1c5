#include "codegen/origin.h"

#include "codegen/api.h"
#include "codegen/geometry.h"

static const char LOCATE[] =
    "/* The index of the element at an offset: the longest strides take their share first. */\n"
    "static void @(int64_t offset, const int64_t *shape, const int64_t *strides, int64_t *index) "
    "{\n"
    "    bool placed[$SRC_RANK] = {false};\n"
    "    for (int round = 0; round < $SRC_RANK; round++) {\n"
    "        int next = -1;\n"
    "        for (int axis = 0; axis < $SRC_RANK; axis++) {\n"
    "            if (!placed[axis] && (next < 0 || strides[axis] > strides[next])) {\n"
    "                next = axis;\n"
    "            }\n"
    "        }\n"
    "        placed[next] = true;\n"
    "        index[next] = shape[next] > 1 ? $floor_div(offset, strides[next]) : 0;\n"
    "        offset -= index[next] * strides[next];\n"
    "    }\n"
    "}\n";

Sym close_without_padding(const IndexMap *map, Sym e) {
    for (size_t i = map->bends.count; i-- > 0;) {
        const IndexBend *bend = &map->bends.items[i];
        e = sym_substitute(e, &bend->index, bend->is_padding ? &bend->position : &bend->formula, 1);
    }
    return e;
}

static Sym at_window_start(const Variant *variant, Sym e) {
    const IndexMap *map = variant->places;
    Sym zero = sym_int(sym_pool(e), 0);
    e = close_without_padding(map, e);
    for (size_t i = 0; i < map->loops.count; i++) {
        if (map->loops.items[i].axis >= variant->window_axes) {
            e = sym_substitute(e, &map->loops.items[i].index, &zero, 1);
        }
    }
    return e;
}

/* Declares those indices of the window's place in the grid that the statements use. */
static void write_grid_indices(Scope *scope, const Variant *variant, const char *statements,
                               Writer *writer) {
    const IndexMap *map = variant->places;
    Sym apart = sym_int(target_pool(scope->target), 1);
    for (size_t i = map->loops.count; i-- > 0;) {
        const IndexLoop *loop = &map->loops.items[i];
        if (loop->axis >= variant->window_axes) {
            continue;
        }
        const char *name = scope_text(scope, loop->index);
        if (code_mentions(statements, name)) {
            const char *divided = sym_is_int(apart, 1) ? ""
                                                       : str_format(scope->target->arena, " / %s",
                                                                    scope_operand(scope, apart));
            writer_line(writer, "const int64_t %s = (int64_t)window%s %% %s;", name, divided,
                        scope_operand(scope, loop->extent));
        }
        apart = sym_mul(apart, loop->extent);
    }
}

static const char *statements_for(const Target *target, const Variant *variant) {
    const IndexMap *map = variant->places;
    Scope *scope = scope_new(target, (const char *[]){"g", "measured", "window", "origin", NULL});
    for (size_t i = 0; i < map->loops.count; i++) {
        if (map->loops.items[i].axis < variant->window_axes) {
            scope_name_index(scope, map, map->loops.items[i].index, "window");
        }
    }
    Writer places = writer_new(target->arena, target->prefix);
    for (int axis = 0; map->coordinates && axis < target->src_rank; axis++) {
        writer_line(&places, "origin[%d] = %s;", axis,
                    scope_text(scope, at_window_start(variant, map->coordinates[axis])));
    }
    if (!map->coordinates && target->src_rank > 0) {
        Sym parts = sym_int(target_pool(target), map->source_dtype == target->src_dtype ? 1 : 2);
        writer_line(&places, "$locate(%s, g.src_shape, g.src_strides, origin);",
                    scope_text(scope, sym_floor_div(at_window_start(variant, map->offset), parts)));
    }
    Writer writer = writer_new(target->arena, target->prefix);
    write_grid_indices(scope, variant, writer_string(&places), &writer);
    writer_add(&writer, writer_string(&places));
    return writer_string(&writer);
}

void origin_write(const Target *target, Definitions *definitions, Writer *writer) {
    definitions_add(definitions, "locate", LOCATE);
    const char **statements = ARENA_ARRAY(target->arena, const char *, target->variants.count);
    for (size_t i = 0; i < target->variants.count; i++) {
        const Variant *variant = &target->variants.items[i];
        statements[i] = variant->map ? statements_for(target, variant) : NULL;
    }
    api_define(target, API_ORIGIN, writer);
    geometry_write_lookup(target, NULL, writer);
    api_refuse("!origin", "NULL_POINTER", writer);
    api_refuse("window >= $to_size(g.window_count) || g.window_len == 0", "BAD_RANGE", writer);
    geometry_write_dispatch(target, statements, writer);
    api_return("$STATUS_OK", writer);
}
