#include "codegen/entry/geometry.h"

#include "codegen/entry/api.h"
#include "codegen/entry/selection.h"

static const HelperDefinition CHECKED_ARITHMETIC[] = {
    {"checked_add", "static inline int64_t @(int64_t a, int64_t b, bool *overflow) {\n"
                    "    const bool fits = b < 0 ? a >= -INT64_MAX - b : a <= INT64_MAX - b;\n"
                    "    *overflow = *overflow || !fits;\n"
                    "    return fits ? a + b : 0;\n"
                    "}\n"},
    {"checked_mul",
     "static inline int64_t @(int64_t a, int64_t b, bool *overflow) {\n"
     "    const bool fits = b == 0 || (a < 0 ? -a : a) <= INT64_MAX / (b < 0 ? -b : b);\n"
     "    *overflow = *overflow || !fits;\n"
     "    return fits ? a * b : 0;\n"
     "}\n"},
};

static const char *safe_text(Scope *scope, Sym e);

static const char *checked_call(Scope *scope, const char *operation, const char *a, const char *b) {
    if (!a) {
        return b;
    }
    return str_format(scope->target->arena, "%schecked_%s(%s, %s, &overflow)",
                      scope->target->prefix, operation, a, b);
}

static const char *checked_term(Scope *scope, SymTerm term) {
    const char *product = NULL;
    if (wide_abs(term.coefficient) > INT64_MAX) {
        product = checked_call(scope, "add", "INT64_MAX", "1");
    } else if (term.coefficient != 1 || term.factor_count == 0) {
        product = c_integer(scope->target->arena, (int64_t)term.coefficient);
    }
    for (size_t i = 0; i < term.factor_count; i++) {
        product = checked_call(scope, "mul", product, safe_text(scope, term.factors[i]));
    }
    return product;
}

/* The normal form, with each sum and product checked. */
static const char *checked_text(Scope *scope, Sym e) {
    static const struct {
        bool is_helper;
        const char *start, *between, *end;
    } FORMS[] = {
        [SYM_QUOTIENT] = {true, "floor_div(", ", ", ")"},
        [SYM_MIN] = {true, "min(", ", ", ")"},
        [SYM_MAX] = {true, "max(", ", ", ")"},
        [SYM_ISQRT] = {true, "isqrt(", "", ")"},
        [SYM_SELECT] = {false, "(", " ? ", ")"},
        [SYM_NONNEGATIVE] = {false, "(", "", " >= 0)"},
        [SYM_ZERO] = {false, "(", "", " == 0)"},
        [SYM_NONZERO] = {false, "(", "", " != 0)"},
        [SYM_AND] = {false, "(", " && ", ")"},
        [SYM_OR] = {false, "(", " || ", ")"},
    };
    SymKind kind = sym_kind(e);
    if (kind == SYM_SUM) {
        const char *sum = NULL;
        for (size_t i = 0; i < sym_term_count(e); i++) {
            sum = checked_call(scope, "add", sum, checked_term(scope, sym_term(e, i)));
        }
        return sum;
    }
    Text text = {.arena = scope->target->arena};
    text_add(&text, FORMS[kind].is_helper ? scope->target->prefix : "");
    text_add(&text, FORMS[kind].start);
    for (size_t i = 0; i < sym_operand_count(e); i++) {
        if (i > 0) {
            text_add(&text, i == 2 && kind == SYM_SELECT ? " : " : FORMS[kind].between);
        }
        text_add(&text, safe_text(scope, sym_operand(e, i)));
    }
    text_add(&text, FORMS[kind].end);
    return text_string(&text);
}

/* The expression as it was written, unless sizes within their ranges could make that overflow. */
static const char *plain_or_checked(Scope *scope, Sym e, bool enclose) {
    scope->style.may_overflow = false;
    const char *plain = scope_text(scope, e);
    if (scope->style.may_overflow && sym_kind(e) != SYM_SIZE) {
        return checked_text(scope, e);
    }
    return enclose ? str_format(scope->target->arena, "(%s)", plain) : plain;
}

static const char *safe_text(Scope *scope, Sym e) {
    return plain_or_checked(scope, e, true);
}

/* `origin` reads the input's shape and strides where the map has no coordinates. */
static bool has_shapes(const Target *target) {
    return is_selected(target, "src_shape") || is_selected(target, "src_strides") ||
           is_selected(target, "dst_shape") || is_selected(target, "origin");
}

int64_t geometry_bytes(const Target *target) {
    int64_t shapes = 3 + 2 * target->src_rank + target->dst_rank;
    return 8 * (4 + (has_shapes(target) ? shapes : 0));
}

static void write_type(const Target *target, Writer *writer) {
    writer_comment(writer, "The layout's %s, in elements.",
                   has_shapes(target) ? "shapes and lengths" : "lengths");
    writer_open(writer, "typedef struct");
    if (target->variants.count > 1) {
        writer_line(writer, "int variant; /* which of the gathers serves these sizes */");
    }
    if (has_shapes(target)) {
        int src_room = (int)wide_max(target->src_rank, 1);
        writer_line(writer, "int dst_rank;\nint64_t src_shape[%d], src_strides[%d], dst_shape[%d];",
                    src_room, src_room, (int)wide_max(target->dst_rank, 1));
    }
    writer_line(writer, "int64_t src_len, window_count, window_len;");
    writer->depth--;
    writer_line(writer, "} $geometry;");
    writer_blank(writer);
}

static void write_list(Scope *scope, const char *member, const Sym *items, int count,
                       Writer *writer) {
    Text text = {.arena = scope->target->arena};
    for (int i = 0; i < count; i++) {
        text_add_format(&text, "%s%s", i ? ", " : "", plain_or_checked(scope, items[i], false));
    }
    writer_line(writer, "{%s}, /* %s */", count > 0 ? text_string(&text) : "0", member);
}

static void write_length(Scope *scope, const char *member, Sym length, Writer *writer) {
    writer_line(writer, "%s, /* %s */", plain_or_checked(scope, length, false), member);
}

/* Without designators, so that it is C++ too. */
static void write_members(Scope *scope, const Variant *variant, Writer *writer) {
    const Target *target = scope->target;
    const Tensor *input = &variant->input->tensor;
    const Shape *result = &variant->result->tensor.shape;
    writer->depth++;
    if (target->variants.count > 1) {
        writer_line(writer, "%td, /* variant */", variant - target->variants.items + 1);
    }
    if (has_shapes(target)) {
        writer_line(writer, "%d, /* dst_rank */", result->rank);
        write_list(scope, "src_shape", input->shape.sizes, input->shape.rank, writer);
        write_list(scope, "src_strides", input->strides, input->shape.rank, writer);
        write_list(scope, "dst_shape", result->sizes, result->rank, writer);
    }
    write_length(scope, "src_len", variant_src_len(variant), writer);
    write_length(scope, "window_count", variant_window_count(variant), writer);
    write_length(scope, "window_len", variant_window_len(variant), writer);
    writer->depth--;
    writer_add(writer, "};");
}

static void write_refusal(const char *condition, Writer *writer) {
    api_refuse(condition, "BAD_SIZES", writer);
}

static void write_range_checks(const Target *target, Writer *writer) {
    Arena *arena = target->arena;
    Text outside = {.arena = arena};
    for (size_t i = 0; i < target->fields.count; i++) {
        const char *name = target->fields.items[i].name;
        const FreeSize *size = target->fields.items[i].size;
        text_add_format(&outside, "%ssizes->%s < %s || sizes->%s > %s", i ? " ||\n    " : "", name,
                        c_integer(arena, size->low), name, c_integer(arena, size->high));
        if (size->multiple_of > 1) {
            text_add_format(&outside, " || sizes->%s %% %s != 0", name,
                            c_integer(arena, size->multiple_of));
        }
    }
    write_refusal(text_string(&outside), writer);
}

static void write_variants(Scope *scope, Writer *writer) {
    const Target *target = scope->target;
    size_t count = target->variants.count;
    for (size_t i = 0; i < count; i++) {
        const Variant *variant = &target->variants.items[i];
        const char *test =
            i + 1 < count ? plain_or_checked(scope, variant->condition, false) : NULL;
        if (test) {
            (i ? writer_reopen : writer_open)(writer, "%sif (%s)", i ? "else " : "", test);
        } else if (i > 0) {
            writer_reopen(writer, "else");
        }
        writer_line(writer, "const $geometry found = {");
        write_members(scope, variant, writer);
        writer_add(writer, "*g = found;");
    }
    if (count > 1) {
        writer_close(writer);
    }
}

static void write_measure(const Target *target, Writer *writer) {
    Scope *scope = scope_new(target, NULL);
    Writer rest = writer_new(target->arena, target->prefix);
    Sym allowed = prover_allowed(target->prover);
    if (!sym_is_true(allowed)) {
        write_refusal(str_format(target->arena, "!%s", safe_text(scope, allowed)), &rest);
    }
    write_variants(scope, &rest);
    bool checks = code_mentions(writer_string(&rest), "overflow");

    writer_open(writer, "static $status $measure(const $sizes *sizes, $geometry *g)");
    api_refuse("!sizes", "NULL_POINTER", writer);
    write_range_checks(target, writer);
    writer_add(writer, checks ? "bool overflow = false;" : "");
    writer_add(writer, writer_string(&rest));
    if (checks) {
        write_refusal("overflow", writer);
    }
    writer_line(writer, "return $STATUS_OK;");
    writer_close(writer);
}

void geometry_write(const Target *target, Definitions *definitions, Writer *writer) {
    for (size_t i = 0; i < COUNT_OF(CHECKED_ARITHMETIC); i++) {
        definitions_add(definitions, CHECKED_ARITHMETIC[i].name, CHECKED_ARITHMETIC[i].code);
    }
    write_type(target, writer);
    if (target_has_sizes(target)) {
        write_measure(target, writer);
    } else {
        writer_line(writer, "static const $geometry $fixed = {");
        write_members(scope_new(target, NULL), &target->variants.items[0], writer);
    }
    writer_blank(writer);
}

void geometry_write_lookup(const Target *target, const char *refusal, Writer *writer) {
    if (!target_has_sizes(target)) {
        writer_line(writer, "const $geometry g = $fixed;");
    } else if (refusal) {
        writer_line(writer,
                    "$geometry g;\n"
                    "if ($measure(sizes, &g) != $STATUS_OK) {\n"
                    "    return %s;\n"
                    "}",
                    refusal);
    } else {
        writer_line(writer, "$geometry g;\n"
                            "const $status measured = $measure(sizes, &g);\n"
                            "if (measured != $STATUS_OK) {\n"
                            "    return measured;\n"
                            "}");
    }
}

void geometry_write_dispatch(const Target *target, const char *const *statements, Writer *writer) {
    if (target->variants.count == 1) {
        writer_add(writer, statements[0] ? statements[0] : "");
        return;
    }
    for (size_t i = 0; i < target->variants.count; i++) {
        if (statements[i]) {
            writer_open(writer, "if (g.variant == %zu)", i + 1);
            writer_add(writer, statements[i]);
            writer_close(writer);
        }
    }
}
