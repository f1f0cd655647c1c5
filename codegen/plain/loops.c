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
 *
 * A choice among pieces is made as far out as it can be, and each piece gets its own inner loops.
 * If it is only known in the innermost loop, that loop is cut into runs that stay in one piece.
 */
#include "codegen/plain/loops.h"

#include "codegen/plain/nest.h"

#include "codegen/plain/loops.c.inc"

enum {
    SHORTEST_CUT_LOOP = 16,
    SHORTEST_COPY_BYTES = 4096,
    STREAMING_BYTES = 8 << 20
};

typedef struct {
    PlainNest *nest;
    size_t resumed; /* leading loops that start at the first window, not at 0 */
    size_t variable_count;
    bool scatters;
    bool copies; /* long runs of the source may go through $copy_piece */
    Point typical;
    const char *run_end; /* of the innermost loop's present run, while it is cut into runs */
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
    for (size_t i = 0; i < nest->map->remaps.count; i++) {
        is_simple = is_simple && nest->remap_depths[i] <= number;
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

/* The first piece that the code around has not tested. If it knows which is chosen, gives NULL and
 * sets `known` to that. */
static const IndexMap *next_piece(const PlainNest *nest, const IndexMap **known) {
    size_t chosen = 0;
    size_t passed = 0;
    const IndexMap *map = nest->map;
    for (size_t i = 0; map->sum && map->sum->chooses;) {
        const IndexMap *piece = map->sum->terms.items[i++];
        bool is_chosen = chosen < nest->chosen.count && nest->chosen.items[chosen] == piece;
        if (is_chosen || i == map->sum->terms.count) {
            chosen += is_chosen;
            map = piece;
            i = 0;
        } else if (passed < nest->passed.count && nest->passed.items[passed] == piece) {
            passed++;
        } else {
            return piece;
        }
    }
    *known = map;
    return NULL;
}

static size_t depth_of_test(const PlainNest *nest, const IndexMap *piece) {
    size_t depth = 0;
    for (size_t i = 0; i < piece->remaps.count && piece->remaps.items[i].selects; i++) {
        size_t own = nest->remap_depths[plain_remap_number(nest, piece->remaps.items[i].index)];
        depth = own > depth ? own : depth;
    }
    return depth;
}

/* The form without the innermost loop's remaps, if it rises by 1 with that or stays; else NULL. */
static Sym straightened(const PlainNest *nest, Sym position) {
    size_t last = nest->loops.count - 1;
    for (size_t i = nest->map->remaps.count; i-- > 0;) {
        const IndexRemap *remap = &nest->map->remaps.items[i];
        if (nest->remap_depths[i] > last && sym_mentions(position, remap->index)) {
            if (!plain_is_inside(nest, remap->index)) {
                return NULL;
            }
            position = sym_substitute(position, &remap->index, &remap->position, 1);
        }
    }
    Sym slope = plain_slope(nest, position, last);
    return sym_is_int(slope, 0) || sym_is_int(slope, 1) ? position : NULL;
}

static bool can_cut_runs(const LoopPrinter *printer, const IndexMap *piece) {
    const PlainNest *nest = printer->nest;
    const IndexLoop *last = &nest->loops.items[nest->loops.count - 1];
    bool can = nest->loops.count > printer->resumed &&
               sym_evaluate(last->extent, printer->typical) >= SHORTEST_CUT_LOOP;
    for (size_t i = 0; i < piece->remaps.count && piece->remaps.items[i].selects; i++) {
        can = can && straightened(nest, piece->remaps.items[i].position);
    }
    return can;
}

/* Ends the run at the piece's next border, and gives the test of whether the run is outside it. */
static const char *write_cuts(LoopPrinter *printer, const IndexMap *piece, Writer *writer) {
    PlainNest *nest = printer->nest;
    Formulas *formulas = nest->formulas;
    Sym index = nest->loops.items[nest->loops.count - 1].index;
    const char *name = plain_name(nest, index);
    Text tests = {.arena = formulas->arena};
    for (size_t i = 0; i < piece->remaps.count && piece->remaps.items[i].selects; i++) {
        Sym position = straightened(nest, piece->remaps.items[i].position);
        Sym length = piece->remaps.items[i].length;
        const char *text = formula_text(formulas, position, "place");
        text_add_format(&tests, "%s%s < 0 || %s >= %s", i ? " || " : "", text, text,
                        formula_text(formulas, length, "piece length"));
        Sym borders[] = {sym_sub(index, position), sym_add(sym_sub(index, position), length)};
        for (size_t side = 0; side < 2 && sym_mentions(position, index); side++) {
            if (!path_proves(formulas->path, sym_le_int(borders[side], 0))) {
                const char *border = formula_text(formulas, borders[side], "border");
                writer_line(writer, "%s = %s < %s && %s < %s ? %s : %s;", printer->run_end, name,
                            border, border, printer->run_end, border, printer->run_end);
            }
        }
    }
    return text_string(&tests);
}

/* Writes the innermost loop as one copy, if it is a long run of the source as it is. */
static bool write_copy(LoopPrinter *printer, const IndexMap *piece, Writer *writer) {
    PlainNest *nest = printer->nest;
    size_t last = nest->loops.count - 1;
    const IndexLoop *loop = &nest->loops.items[last];
    Sym offset = piece->sum ? NULL : straightened(nest, piece->offset);
    Wide bytes = sym_evaluate(loop->extent, printer->typical) * dtype_size(nest->map->result_dtype);
    if (!offset || !sym_mentions(offset, loop->index) || last < printer->resumed ||
        bytes < SHORTEST_COPY_BYTES || !str_starts_with(plain_element(nest), "src[")) {
        return false;
    }
    const char *name = plain_name(nest, loop->index);
    const char *length = extent_text(nest, last);
    if (printer->run_end) {
        length = str_format(writer->text.arena, "(%s - %s)", printer->run_end, name);
    } else {
        offset = sym_sub(offset, loop->index);
    }
    writer_line(writer, "%s(dst, &src[%s], (size_t)%s * sizeof *dst, streaming);\ndst += %s;",
                definitions_add(nest->definitions, "copy_piece", COPY_PIECE),
                formula_text(nest->formulas, offset, "offset"), length, length);
    if (printer->run_end) {
        writer_line(writer, "%s = %s;", name, printer->run_end);
    }
    return true;
}

static const char *level_text(LoopPrinter *printer, size_t depth);
static void write_inner_loops(LoopPrinter *printer, size_t depth, Writer *writer);

static void write_choice(LoopPrinter *printer, size_t depth, const IndexMap *piece,
                         const char *is_passed, Writer *writer) {
    PlainNest *nest = printer->nest;
    writer_open(writer, "if (!(%s))", is_passed);
    VEC_PUSH(nest->formulas->arena, nest->chosen, piece);
    write_inner_loops(printer, depth, writer);
    nest->chosen.count--;
    writer_reopen(writer, "else");
    VEC_PUSH(nest->formulas->arena, nest->passed, piece);
    write_inner_loops(printer, depth, writer);
    nest->passed.count--;
    writer_close(writer);
}

static void write_inner_loops(LoopPrinter *printer, size_t depth, Writer *writer) {
    PlainNest *nest = printer->nest;
    const IndexMap *known = NULL;
    const IndexMap *piece = next_piece(nest, &known);
    const char *name = plain_name(nest, nest->loops.items[depth].index);
    bool cuts = piece && depth + 1 == nest->loops.count && can_cut_runs(printer, piece);
    if (piece && depth_of_test(nest, piece) <= depth) {
        write_choice(printer, depth, piece, plain_passed(nest, piece), writer);
    } else if (cuts && printer->run_end) {
        write_choice(printer, depth, piece, write_cuts(printer, piece, writer), writer);
    } else if (cuts) {
        const char *extent = extent_text(nest, depth);
        printer->run_end = formulas_claim(nest->formulas, "run end");
        writer_open(writer, "for (Index %s = 0; %s < %s;)", name, name, extent);
        writer_line(writer, "Index %s = %s;", printer->run_end, extent);
        write_inner_loops(printer, depth, writer);
        writer_close(writer);
        printer->run_end = NULL;
    } else if (!(known && printer->copies && depth + 1 == nest->loops.count &&
                 write_copy(printer, known, writer))) {
        if (printer->run_end) {
            writer_open(writer, "for (; %s < %s; %s++)", name, printer->run_end, name);
        } else {
            open_loop(printer, depth, writer);
        }
        writer_add(writer, level_text(printer, depth + 1));
        writer_close(writer);
    }
}

/* What runs where `depth` loops are open. */
static const char *level_text(LoopPrinter *printer, size_t depth) {
    PlainNest *nest = printer->nest;
    Arena *arena = nest->formulas->arena;
    Definitions variables = {.arena = arena};
    plain_declare_remaps(nest, depth, depth, &variables);
    if (nest->passed.count == 0) {
        printer->variable_count += variables.items.count + 1;
    }
    Writer inside = writer_new(arena, nest->definitions->prefix);
    if (depth < nest->loops.count) {
        write_inner_loops(printer, depth, &inside);
    } else if (printer->scatters) {
        writer_line(&inside,
                    "const Index at = %s;\n"
                    "if (at >= 0) {\n    $accumulate(&image[at], *windows);\n}\nwindows++;",
                    plain_source(nest, false));
    } else {
        writer_line(&inside, "*dst++ = %s;", plain_element(nest));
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

static const char *const PARAMETERS[] = {"sizes", "src",     "dst",   "first",
                                         "count", "windows", "image", NULL};

static LoopPrinter printer_for(const Target *target, const Variant *variant, int window_axes,
                               Definitions *definitions) {
    Formulas *formulas = formulas_new(target, variant, PARAMETERS + 1);
    formulas_claim(formulas, "at");
    formulas_claim(formulas, "streaming");
    PlainNest *nest = plain_nest(formulas, definitions, variant->map, window_axes);
    return (LoopPrinter){.nest = nest, .typical = variant->typical};
}

static Writer body_of(LoopPrinter *printer) {
    Formulas *formulas = printer->nest->formulas;
    Arena *arena = formulas->arena;
    Writer loops = writer_new(arena, NULL);
    write_start(printer, &loops);
    writer_add(&loops, level_text(printer, 0));

    Definitions variables = {.arena = arena};
    bool narrow = sym_is_true(formulas_fit_32_bits(formulas));
    const char *type = narrow ? "typedef int_fast32_t Index;" : "typedef int64_t Index;";
    VEC_PUSH(arena, variables.items, (HelperDefinition){"Index", type});
    for (size_t i = 0; i < formulas->sizes.count; i++) {
        const NamedValue *size = &formulas->sizes.items[i];
        const char *cast =
            str_format(arena, "(Index)%s", scope_operand(formulas->scope, size->value));
        plain_declare(&variables, size->name, narrow ? cast : size->text);
    }
    Writer body = writer_new(arena, NULL);
    definitions_write(&variables, writer_string(&loops), &body);
    writer_add(&body, writer_string(&loops));
    return body;
}

void plain_write_scatter(const Target *target, const Variant *variant, const char *function,
                         Definitions *definitions, Writer *writer) {
    LoopPrinter printer = printer_for(target, variant, 0, definitions);
    printer.scatters = true;
    Writer body = body_of(&printer);
    const char *head = str_format(
        target->arena, "void %s(%sconst $src_t *restrict windows, $src_t *restrict image)",
        function, target->sizes_parameter);
    write_static_function(writer, head, PARAMETERS, &body);
}

size_t plain_write_gather(const Target *target, const Variant *variant, const char *function,
                          bool in_ranges, Definitions *definitions, Writer *writer) {
    LoopPrinter printer = printer_for(target, variant, variant->window_axes, definitions);
    printer.resumed = in_ranges ? printer.nest->window_loops : 0;
    printer.copies = !target->options.small;
    Writer loops = body_of(&printer);
    Writer body = writer_new(target->arena, NULL);
    if (code_mentions(writer_string(&loops), "streaming")) {
        Scope *scope = printer.nest->formulas->scope;
        writer_line(&body, "const bool streaming = (int64_t)%s * %s >= %d;",
                    in_ranges ? "count" : scope_operand(scope, variant_window_count(variant)),
                    scope_operand(scope, variant_window_len(variant)),
                    STREAMING_BYTES / dtype_size(target->dst_dtype));
    }
    writer_add(&body, writer_string(&loops));
    const char *head = str_format(
        target->arena, "void %s(%sconst %s *restrict src, %s *restrict dst%s)", function,
        target->sizes_parameter, c_type(variant->map->source_dtype),
        c_type(variant->map->result_dtype), in_ranges ? ",\n    int64_t first, int64_t count" : "");
    write_static_function(writer, head, PARAMETERS, &body);
    return printer.variable_count + printer.nest->formulas->sizes.count;
}
