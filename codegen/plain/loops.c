/*
 * A run of windows resumes the loops that count windows at its first one, and leaves them after its
 * last, so that only the start needs a division:
 *
 *     Index i = first / 5, j = first % 5;
 *     for (; i < 4; i++, j = 0) {
 *         for (; j < 5; j++) {
 *             ...one window...
 *             if (--count == 0) {
 *                 return;
 */
#include "codegen/plain/loops.h"

#include "codegen/plain/nest.h"

static const char ROLLED_FOR[] =
    "#ifdef __clang__ /* which would unroll these loops, and spill kilobytes to the stack */\n"
    "#define @ _Pragma(\"clang loop unroll(disable) vectorize_width(1) interleave_count(1)\") for\n"
    "#else\n"
    "#define @ for\n"
    "#endif\n";

typedef struct {
    PlainNest *nest;
    size_t resumed; /* leading loops that start at the first window, not at 0 */
    size_t variable_count;
} LoopPrinter;

static const char *extent_text(PlainNest *nest, size_t number) {
    const IndexLoop *loop = &nest->loops.items[number];
    const char *role = str_format(nest->formulas->arena, "%s count", plain_name(nest, loop->index));
    return formula_text(nest->formulas, loop->extent, role);
}

/* Only a simple innermost loop is left for the compiler to unroll or vectorise. */
static bool stays_rolled(const PlainNest *nest, size_t number) {
    bool is_simple = number + 1 == nest->loops.count &&
                     sym_is_constant(plain_slope(nest, nest->map->offset, number));
    for (size_t i = 0; i < nest->map->bends.count; i++) {
        is_simple = is_simple && nest->bend_depths[i] <= number;
    }
    return !is_simple;
}

static void open_loop(LoopPrinter *printer, size_t number, Writer *writer) {
    PlainNest *nest = printer->nest;
    const char *name = plain_name(nest, nest->loops.items[number].index);
    const char *extent = extent_text(nest, number);
    const char *keyword =
        stays_rolled(nest, number) ? definitions_add(nest->definitions, "FOR", ROLLED_FOR) : "for";
    if (number >= printer->resumed) {
        writer_open(writer, "%s (Index %s = 0; %s < %s; %s++)", keyword, name, name, extent, name);
    } else if (number + 1 < printer->resumed) {
        writer_open(writer, "%s (; %s < %s; %s++, %s = 0)", keyword, name, extent, name,
                    plain_name(nest, nest->loops.items[number + 1].index));
    } else {
        writer_open(writer, "%s (; %s < %s; %s++)", keyword, name, extent, name);
    }
}

/* What runs where `depth` loops are open. */
static const char *level_text(LoopPrinter *printer, size_t depth) {
    PlainNest *nest = printer->nest;
    Arena *arena = nest->formulas->arena;
    Definitions variables = {.arena = arena};
    plain_declare_bends(nest, depth, depth, &variables);
    printer->variable_count += variables.items.count + 1;
    Writer inside = writer_new(arena, NULL);
    if (depth == nest->loops.count) {
        writer_line(&inside, "*dst++ = %s;", plain_element(nest));
    } else {
        open_loop(printer, depth, &inside);
        writer_add(&inside, level_text(printer, depth + 1));
        writer_close(&inside);
    }
    if (depth > 0 && depth == printer->resumed) {
        writer_add(&inside, "if (--count == 0) {\n    return;\n}");
    }
    Writer level = writer_new(arena, NULL);
    definitions_write(&variables, writer_string(&inside), &level);
    writer_add(&level, writer_string(&inside));
    return writer_string(&level);
}

static void write_start(LoopPrinter *printer, Writer *writer) {
    PlainNest *nest = printer->nest;
    Formulas *formulas = nest->formulas;
    formulas_must_hold(formulas, plain_steps(nest, 0, printer->resumed));
    for (size_t i = 0; i < printer->resumed; i++) {
        const IndexLoop *loop = &nest->loops.items[i];
        const char *name = plain_name(nest, loop->index);
        const char *start =
            formula_quotient(formulas, "(Index)first", plain_steps(nest, i + 1, printer->resumed),
                             str_format(formulas->arena, "%s apart", name));
        writer_line(writer, "Index %s = %s%s%s;", name, start, i > 0 ? " % " : "",
                    i > 0 ? extent_text(nest, i) : "");
    }
}

size_t plain_write_gather(const Target *target, const Variant *variant, const char *function,
                          bool in_ranges, Definitions *definitions, Writer *writer) {
    static const char *const PARAMETERS[] = {"sizes", "src", "dst", "first", "count", NULL};
    Arena *arena = target->arena;
    Formulas *formulas = formulas_new(target, variant, PARAMETERS + 1);
    PlainNest *nest = plain_nest(formulas, definitions, variant->map, variant->window_axes);
    LoopPrinter printer = {.nest = nest, .resumed = in_ranges ? nest->window_loops : 0};
    Writer loops = writer_new(arena, NULL);
    write_start(&printer, &loops);
    writer_add(&loops, level_text(&printer, 0));

    Definitions variables = {.arena = arena};
    bool narrow = sym_is_true(formulas_fit_32_bits(formulas));
    const char *type = narrow ? "typedef int_fast32_t Index;" : "typedef int64_t Index;";
    VEC_PUSH(arena, variables.items, (Definition){"Index", type});
    for (size_t i = 0; i < formulas->sizes.count; i++) {
        const NamedValue *size = &formulas->sizes.items[i];
        const char *cast =
            str_format(arena, "(Index)%s", scope_operand(formulas->scope, size->value));
        plain_declare(&variables, size->name, narrow ? cast : size->text);
    }
    Writer body = writer_new(arena, NULL);
    definitions_write(&variables, writer_string(&loops), &body);
    writer_add(&body, writer_string(&loops));
    const char *head = str_format(
        arena, "void %s(%sconst %s *restrict src, %s *restrict dst%s)", function,
        target->sizes_parameter, c_type(variant->map->source_dtype),
        c_type(variant->map->result_dtype), in_ranges ? ",\n    int64_t first, int64_t count" : "");
    write_static_function(writer, head, PARAMETERS, &body);
    return printer.variable_count + formulas->sizes.count;
}
