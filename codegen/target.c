#include "codegen/target.h"

#include <string.h>

#include "analyzer/base/version.h"
#include "analyzer/stitch/stitching.h"
#include "codegen/definitions.h"
#include "codegen/generate.h"

bool target_has_sizes(const Target *target) {
    return target->fields.count > 0;
}

bool target_adds_terms(const Target *target) {
    for (size_t i = 0; i < target->variants.count; i++) {
        const IndexMap *map = target->variants.items[i].map;
        if (map && index_map_adds(target->arena, map)) {
            return true;
        }
    }
    return false;
}

bool target_has_arithmetic(const Target *target) {
    for (size_t i = 0; i < target->variants.count; i++) {
        const IndexMap *map = target->variants.items[i].map;
        IndexMaps parts = map ? index_map_parts(target->arena, map) : (IndexMaps){0};
        for (size_t k = 0; k < parts.count; k++) {
            if (parts.items[k]->changes.count > 0) {
                return true;
            }
        }
    }
    return target_adds_terms(target);
}

const char *target_left_to_caller(const Target *target) {
    for (size_t v = 0; v < target->variants.count; v++) {
        const Variant *variant = &target->variants.items[v];
        const char *names = NULL;
        for (const Step *step = trace_result(variant->trace); step != variant->result;
             step = step->previous) {
            if (step->traits & TRAIT_REDUCES) {
                names = str_format(target->arena, "`%s`%s%s", step->op, names ? ", then " : "",
                                   names ? names : "");
            }
        }
        if (names) {
            return str_format(target->arena,
                              "The last reduction (%s) is left to the caller: the gather's result "
                              "is the tensor to reduce. A sum or mean over a short axis is "
                              "generated if a step, such as `clone()`, follows it.",
                              names);
        }
    }
    return NULL;
}

size_t trace_move_count(const Trace *trace, MoveKind kind) {
    size_t count = 0;
    for (const Step *step = gathered_step(trace); step; step = step->previous) {
        for (size_t i = 0; i < step->moves.count; i++) {
            count += step->moves.items[i]->kind == kind;
        }
    }
    return count;
}

bool target_pairs_up(const Target *target) {
    for (size_t i = 0; i < target->variants.count; i++) {
        if (trace_move_count(target->variants.items[i].trace, MOVE_TO_COMPLEX) > 0) {
            return true;
        }
    }
    return false;
}

SymPool *target_pool(const Target *target) {
    return target->analysis->program->pool;
}

const Variant *target_variant_at(const Target *target, Point sizes) {
    size_t i = 0;
    while (i + 1 < target->variants.count &&
           !sym_evaluate(target->variants.items[i].condition, sizes)) {
        i++;
    }
    return &target->variants.items[i];
}

const Trace *target_trace_at(const Target *target, Point sizes) {
    if (!target_has_sizes(target)) {
        return target->variants.items[0].trace;
    }
    return analysis_trace_at(target->analysis, analysis_sizes_at(target->analysis, sizes));
}

Sym variant_src_len(const Variant *variant) {
    Sym bytes = variant->input->bytes;
    return sym_floor_div(bytes, sym_int(sym_pool(bytes), dtype_size(variant->input->tensor.dtype)));
}

Sym variant_window_count(const Variant *variant) {
    const Shape *shape = &variant->result->tensor.shape;
    return sym_product(sym_pool(variant->condition), shape->sizes, variant->window_axes);
}

Sym variant_window_len(const Variant *variant) {
    const Shape *shape = &variant->result->tensor.shape;
    return sym_product(sym_pool(variant->condition), shape->sizes + variant->window_axes,
                       shape->rank - variant->window_axes);
}

Sym variant_dst_len(const Variant *variant) {
    return sym_mul(variant_window_count(variant), variant_window_len(variant));
}

Wide variant_bytes_at(const Variant *variant, Point sizes) {
    const Tensor *result = &variant->result->tensor;
    Wide elements = sym_evaluate(shape_elements(sym_pool(result->offset), &result->shape), sizes);
    return wide_add(sym_evaluate(variant->input->bytes, sizes),
                    wide_mul(elements, dtype_size(result->dtype)));
}

const char *target_banner(const Target *target) {
    /* The folder is left out, so that the text does not depend on where `gen` was run from. */
    const char *path = target->spec->source->path;
    const char *slash = strrchr(path, '/');
    const char *file = slash ? slash + 1 : path;
    Text name = {.arena = target->arena};
    for (const char *at = file; *at; at++) {
        /* Python takes "coding:" or "coding=" in a first line for the file's encoding. */
        text_add_bytes(&name, strchr("\n:=", *at) ? "_" : at, 1);
    }
    return comment_text(target->arena,
                        str_format(target->arena, "%s %s from %s. Do not edit.", GENERATED_MARK,
                                   MULLION_VERSION, text_string(&name)));
}

static const char *name_in_scope(void *context, Sym e) {
    const Scope *scope = context;
    for (size_t i = scope->indices.count; i-- > 0;) {
        if (scope->indices.items[i] == e) {
            return scope->index_names.items[i];
        }
    }
    return NULL;
}

void target_write_template(const Target *target, const char *lines, Writer *writer) {
    lines = code_replace(target->arena, lines, "@", target->sizes_argument);
    writer_template(writer, code_replace(target->arena, lines, "`", target->sizes_parameter));
}

Scope *scope_new(const Target *target, const char *const *taken) {
    Scope *scope = ARENA_NEW(target->arena, Scope);
    *scope = (Scope){
        .target = target,
        .names = {.arena = target->arena, .prefix = target->prefix},
        .style = {.name = name_in_scope, .context = scope, .helper_prefix = target->prefix},
    };
    names_claim(&scope->names, "sizes");
    for (; taken && *taken; taken++) {
        names_claim(&scope->names, *taken);
    }
    for (size_t i = 0; i < target->fields.count; i++) {
        const SizeField *field = &target->fields.items[i];
        scope_bind(scope, field->size->symbol, str_format(target->arena, "sizes->%s", field->name));
    }
    return scope;
}

void scope_bind(Scope *scope, Sym index, const char *name) {
    VEC_PUSH(scope->target->arena, scope->indices, index);
    VEC_PUSH(scope->target->arena, scope->index_names, name);
}

const char *scope_name_index(Scope *scope, const IndexMap *map, Sym index, const char *role) {
    const Words *axes = &scope->target->spec->input.axes;
    const char *axis_name = "i";
    for (int axis = 0; map->coordinates && axis < scope->target->src_rank; axis++) {
        Sym coordinate = map->coordinates[axis];
        for (size_t i = map->remaps.count; i-- > 0 && !sym_mentions(coordinate, index);) {
            const IndexRemap *remap = &map->remaps.items[i];
            coordinate = sym_substitute(coordinate, &remap->index, &remap->position, 1);
        }
        if (sym_mentions(coordinate, index)) {
            axis_name = axes->count ? axes->items[axis].text
                                    : str_format(scope->target->arena, "axis%d", axis);
        }
    }
    const char *name =
        names_claim(&scope->names, str_format(scope->target->arena, "%s %s", axis_name, role));
    scope_bind(scope, index, name);
    return name;
}

const char *scope_text(Scope *scope, Sym e) {
    return sym_c_text(e, &scope->style);
}

const char *scope_operand(Scope *scope, Sym e) {
    const char *text = scope_text(scope, e);
    return strchr(text, ' ') ? str_format(scope->target->arena, "(%s)", text) : text;
}
