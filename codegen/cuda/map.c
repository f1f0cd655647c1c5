#include "codegen/cuda/map.h"

Formulas *cuda_formulas(const Target *target, const Variant *variant) {
    static const char *const TAKEN[] = {
        "piece_at", "BLOCK",    "LANES",  "ahead",  "COLUMNS",  "Divisor",  "Dst",     "EVEN",
        "Gather",   "PACKS",    "PITCH",  "ROWS",   "RUN",      "Row",      "Scatter", "Src",
        "Sum",      "add",      "added",  "at",     "column",   "columns",  "element", "into",
        "k",        "load_run", "modulo", "number", "position", "quotient", "read",    "row",
        "row_at",   "row_of",   "run",    "src",    "sum",      "windows",  NULL};
    Formulas *formulas = formulas_new(target, variant, TAKEN);
    formulas_claim(formulas, str_format(target->arena, "Gather%s", variant->suffix));
    formulas_claim(formulas, str_format(target->arena, "Scatter%s", variant->suffix));
    formulas->on_device = true;
    return formulas;
}

void cuda_write_map(const Formulas *formulas, const char *name, const char *constants,
                    const char *functions, Writer *writer) {
    Text values = {.arena = formulas->arena};
    writer_open(writer, "template <typename Index> struct %s", name);
    writer_add(writer, constants);
    for (size_t i = 0; i < formulas->sizes.count; i++) {
        const NamedValue *size = &formulas->sizes.items[i];
        writer_line(writer, "Index %s;", size->name);
        text_add_format(&values, "%s %s((Index)%s)",
                        values.length ? ",\n     " : "\n    :", size->name,
                        text_operand(formulas->arena, size->text));
    }
    for (size_t i = 0; i < formulas->divisors.count; i++) {
        const NamedValue *divisor = &formulas->divisors.items[i];
        writer_line(writer, "Divisor<Index> %s;", divisor->name);
        text_add_format(&values, "%s %s(%s)", values.length ? ",\n     " : "\n    :", divisor->name,
                        divisor->text);
    }
    writer_blank(writer);
    if (values.length > 0) {
        writer_line(writer, "explicit %s(const $sizes *sizes)%s {}\n\n", name,
                    text_string(&values));
    }
    writer_add(writer, functions);
    writer->depth--;
    writer_add(writer, "};\n\n");
}

const char *cuda_start_text(const Formulas *formulas, const char *start, const char *name,
                            const char *arguments) {
    Writer writer = writer_new(formulas->arena, formulas->scope->target->prefix);
    const char *sizes = formulas->sizes.count + formulas->divisors.count > 0 ? "sizes" : "";
    Sym fit = formulas_fit_32_bits(formulas);
    if (!sym_is_true(fit) && !sym_is_false(fit)) {
        writer_open(&writer, "if (%s)", scope_text(formulas->scope, fit));
        writer_line(&writer, "return %s(%s<int32_t>(%s),\n    %s);", start, name, sizes, arguments);
        writer_close(&writer);
    }
    writer_line(&writer, "return %s(%s<int%d_t>(%s),\n    %s);", start, name,
                sym_is_true(fit) ? 32 : 64, sizes, arguments);
    return writer_string(&writer);
}

const char *cuda_index_text(const Formulas *formulas) {
    Sym fit = formulas_fit_32_bits(formulas);
    if (sym_is_false(fit)) {
        return "64-bit indices";
    }
    return sym_is_true(fit) ? "32-bit indices" : "32-bit indices at the sizes where they suffice";
}
