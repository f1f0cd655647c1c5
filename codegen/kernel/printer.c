/* Names and expressions in a gather. Arithmetic on the text folds away zeros, ones and numbers. */
#include "codegen/kernel/printer.h"

#include <stdlib.h>
#include <string.h>

static const char *const OWN_NAMES[] = {
    "sizes",   "src",     "dst",  "low",   "high",         "streaming", "thread",       "threads",
    "share",   "stage",   "raw",  "out",   "to",           "pitch",     "ahead",        "row",
    "held",    "inside",  "fits", "meets", "group_blocks", "large",     "joined",       "columns",
    "column",  "element", "run",  "at",    "step",         "next",      "first",        "count",
    "extents", "left",    "fill", "steps", "along",        "lines",     "first_window",
};

static const char *const REMAP_HINTS[] = {
    [REMAP_FILL] = "padded",       [REMAP_REFLECT] = "reflected", [REMAP_SYMMETRIC] = "mirrored",
    [REMAP_CLAMP] = "clamped",     [REMAP_WRAP] = "wrapped",      [REMAP_QUOTIENT] = "quotient",
    [REMAP_REMAINDER] = "residue", [REMAP_PICK] = "picked",
};

static const char *claim(KernelPrinter *printer, const char *stem, const char *suffix) {
    return names_claim(&printer->names, FORMAT(printer, "%s%s", stem, suffix));
}

/* "h/16" counts windows and becomes "h_outer"; "h%16" runs inside one and becomes "h_inner". */
static const char *factor_hint(const KernelPrinter *printer, const char *factor) {
    int length = (int)strcspn(factor, "/%,)");
    const char *side = "";
    if (factor[length] == '/' || factor[length] == '%') {
        side = factor[length] == '/' ? "_outer" : "_inner";
    }
    return FORMAT(printer, "%.*s%s", length, factor, side);
}

/* An axis such as "(c, h%16, w%16)" names its loops, if it has as many factors as loops. */
static const char *part_hint(const KernelPrinter *printer, const KernelRequest *request, int part) {
    const IndexLoop *loops = request->map->loops.items;
    int axis = loops[part].axis;
    if (axis >= request->axis_count) {
        return "half";
    }
    const char *factor = request->axis_names[axis];
    const char *hint = NULL;
    factor += factor[0] == '(';
    for (int i = 0; i < (int)request->map->loops.count; i++) {
        if (loops[i].axis == axis && !factor) {
            return FORMAT(printer, "axis%d", axis);
        }
        if (loops[i].axis == axis) {
            hint = i == part ? factor_hint(printer, factor) : hint;
            factor = strstr(factor, ", ");
            factor = factor ? factor + 2 : NULL;
        }
    }
    return factor ? FORMAT(printer, "axis%d", axis) : hint;
}

static const char *loop_hint(const KernelPrinter *printer, const KernelRequest *request, int k) {
    const NestLoop *loop = &printer->nest->loops[k];
    if (request->map->loops.count == 0 || !request->axis_names) {
        return FORMAT(printer, "i%d", k);
    }
    const char *first = part_hint(printer, request, loop->first_part);
    const char *last = part_hint(printer, request, loop->last_part);
    return str_equal(first, last) ? last : FORMAT(printer, "%s_%s", first, last);
}

static void name_bounds(KernelPrinter *printer, int k) {
    LoopText *text = &printer->loops[k];
    const LoopPlan *loop = &printer->plan->loops[k];
    if (k < printer->nest->ranged_loops) {
        text->low = claim(printer, text->index, "_low");
        text->high = claim(printer, text->index, "_high");
    } else {
        text->low = "0";
        text->high = loop_size_text(printer, printer->nest->loops[k].extent, k, "count");
    }
    text->from = !loop->in_block ? text->index : text->low;
    text->to = text->high;
    if (loop->tile) {
        text->from = claim(printer, text->index, "_from");
        text->to = claim(printer, text->index, "_to");
    }
}

void printer_start(KernelPrinter *printer, Kernels *kernels, const KernelRequest *request,
                   const Plan *plan, const InstructionSet *set) {
    Arena *arena = kernels->arena;
    const LoopNest *nest = plan->nest;
    Vectors *vectors = vectors_of_width(kernels->vectors, set->unit.vector_bytes);
    *printer = (KernelPrinter){
        .arena = arena,
        .kernels = kernels,
        .plan = plan,
        .nest = nest,
        .set = set,
        .vectors = vectors,
        .out = vectors_writer(vectors),
        .names = {.arena = arena, .prefix = kernels->names.prefix},
        .loops = ARENA_ARRAY(arena, LoopText, (size_t)nest->loop_count),
        .remap_names = ARENA_ARRAY(arena, const char *, (size_t)nest->remap_count),
        .in_block = plan_block_loops(plan),
        .steps = values_of_map(kernels->names.definitions, request->map),
        .source_type = c_type(request->map->source_dtype),
        .result_type = c_type(request->map->result_dtype),
        .source_length = request->source_length,
        .tile_function = str_format(arena, "%s_tile_%s", request->function, set->name),
        .box_function = str_format(arena, "%s_box_%s", request->function, set->name),
    };
    for (size_t i = 0; i < COUNT_OF(OWN_NAMES); i++) {
        names_claim(&printer->names, OWN_NAMES[i]);
    }
    for (int k = 0; k < nest->loop_count; k++) {
        printer->loops[k].index = claim(printer, loop_hint(printer, request, k), "");
    }
    for (int k = 0; k < nest->loop_count; k++) {
        name_bounds(printer, k);
    }
    for (int b = 0; b < nest->remap_count; b++) {
        printer->remap_names[b] = claim(printer, REMAP_HINTS[nest->remaps[b].source->kind], "");
    }
}

const char *set_attribute(const KernelPrinter *printer) {
    const char *macro = printer->set->macro;
    return macro ? FORMAT(printer, "%sFOR_%s ", printer->out.prefix, macro) : "";
}

const char *size_text(KernelPrinter *printer, Sym size, const char *hint) {
    if (sym_is_constant(size)) {
        return str_from_wide(printer->arena, sym_value(size));
    }
    for (size_t i = 0; i < printer->locals.count; i++) {
        if (printer->locals.items[i].value == size &&
            str_equal(printer->locals.items[i].hint, hint)) {
            return printer->locals.items[i].name;
        }
    }
    const char *name = names_claim(&printer->names, hint);
    VEC_PUSH(printer->arena, printer->locals, (Local){size, hint, name});
    return name;
}

void declare_locals(const KernelPrinter *printer, const char *body, Writer *writer) {
    for (size_t i = 0; i < printer->locals.count; i++) {
        const Local *local = &printer->locals.items[i];
        if (code_mentions(body, local->name)) {
            writer_line(writer, "const int64_t %s = %s;", local->name,
                        sym_c_text(local->value, printer->kernels->names.style));
        }
    }
}

/* Arithmetic on text. */

static bool is_number(const char *text, Wide *value) {
    char *end = NULL;
    *value = strtoll(text, &end, 10);
    return end != text && *end == '\0';
}

/* In parentheses if it has one of the operators outside any. */
static const char *grouped(const KernelPrinter *printer, const char *text, const char *operators) {
    int depth = 0;
    for (const char *at = text; *at; at++) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (depth == 0 && strchr(operators, *at) && at > text && at[1] == ' ') {
            return FORMAT(printer, "(%s)", text);
        }
    }
    return text;
}

const char *sum_text(const KernelPrinter *printer, const char *a, const char *b) {
    Wide x = 0;
    Wide y = 0;
    if (is_number(a, &x) && is_number(b, &y)) {
        return str_from_wide(printer->arena, x + y);
    }
    if (str_equal(a, "0") || str_equal(b, "0")) {
        return str_equal(a, "0") ? b : a;
    }
    return b[0] == '-' ? FORMAT(printer, "%s - %s", a, b + 1) : FORMAT(printer, "%s + %s", a, b);
}

const char *product_text(const KernelPrinter *printer, const char *a, const char *b) {
    Wide x = 0;
    Wide y = 0;
    bool a_is_number = is_number(a, &x);
    if (!is_number(b, &y)) {
        return a_is_number ? product_text(printer, b, a)
                           : FORMAT(printer, "%s * %s", grouped(printer, a, "+-"),
                                    grouped(printer, b, "+-/%"));
    }
    if (a_is_number || y == 0) {
        return str_from_wide(printer->arena, x * y);
    }
    if (y == 1) {
        return a;
    }
    const char *factor = a[0] == '-' ? FORMAT(printer, "(%s)", a) : grouped(printer, a, "+-");
    const char *magnitude = y < 0 ? b + 1 : b;
    const char *rest = y == -1 ? "" : FORMAT(printer, " * %s", magnitude);
    return FORMAT(printer, "%s%s%s", y < 0 ? "-" : "", factor, rest);
}

const char *difference_text(const KernelPrinter *printer, const char *a, const char *b) {
    return str_equal(a, b) ? "0" : sum_text(printer, a, product_text(printer, b, "-1"));
}

const char *joined_text(const KernelPrinter *printer, const char *a, const char *joint,
                        const char *b) {
    if (!a || !b) {
        return a ? a : b;
    }
    return FORMAT(printer, "%s%s%s", a, joint, b);
}

const char *both_text(const KernelPrinter *printer, const char *a, const char *b) {
    return joined_text(printer, a, " &&\n    ", b);
}

const char *multiple_text(const KernelPrinter *printer, const char *a, int factor) {
    Wide value = 0;
    if (is_number(a, &value) && value % factor == 0) {
        return NULL;
    }
    return FORMAT(printer, "%s %% %d == 0", grouped(printer, a, "+-"), factor);
}

const char *number_text(const KernelPrinter *printer, int64_t value) {
    return str_from_wide(printer->arena, value);
}

const char *loop_size_text(KernelPrinter *printer, Sym size, int loop, const char *meaning) {
    return size_text(printer, size, FORMAT(printer, "%s_%s", printer->loops[loop].index, meaning));
}

const char *source_bytes_text(const KernelPrinter *printer, const char *elements) {
    return product_text(printer, elements, number_text(printer, plan_source_bytes(printer->plan)));
}

/* Linear forms. */

VariableTexts values_by_name(const KernelPrinter *printer) {
    const LoopNest *nest = printer->nest;
    VariableTexts values = ARENA_ARRAY(printer->arena, const char *, (size_t)nest_variables(nest));
    for (int v = 0; v < nest_variables(nest); v++) {
        values[v] = v < nest->loop_count ? printer->loops[v].index
                                         : printer->remap_names[v - nest->loop_count];
    }
    return values;
}

VariableTexts values_at_block_start(const KernelPrinter *printer) {
    VariableTexts values = values_by_name(printer);
    for (int k = 0; k < printer->nest->loop_count; k++) {
        values[k] = printer->loops[k].from;
    }
    return values;
}

const char *linear_text(KernelPrinter *printer, Linear linear, VariableTexts values) {
    VariableTexts names = values_by_name(printer);
    const char *text = "0";
    Sym constant = linear.constant;
    for (int v = 0; v < nest_variables(printer->nest); v++) {
        Wide number = 0;
        Sym coefficient = linear.coefficients[v];
        if (!values[v] || !linear_has(linear, v)) {
            continue;
        }
        if (is_number(values[v], &number) && sym_is_constant(coefficient)) {
            constant = sym_add(constant, sym_mul_int(coefficient, number));
            continue;
        }
        const char *factor =
            size_text(printer, coefficient, FORMAT(printer, "%s_stride", names[v]));
        text = sum_text(printer, text, product_text(printer, values[v], factor));
    }
    return sum_text(printer, text, size_text(printer, constant, "origin"));
}

const char *extreme_text(KernelPrinter *printer, Linear linear, int first, bool highest) {
    VariableTexts values = values_at_block_start(printer);
    const char *unsure = "0"; /* the loops whose direction depends on the sizes */
    for (int k = 0; k < printer->nest->loop_count; k++) {
        Sym coefficient = linear.coefficients[k];
        values[k] = k < first ? printer->loops[k].index : values[k];
        if (k < first || !printer->in_block[k] || !linear_has(linear, k)) {
            continue;
        }
        Path *path = printer->nest->path;
        if (path_proves(path, highest ? sym_ge_int(coefficient, 0) : sym_le_int(coefficient, 0))) {
            values[k] = sum_text(printer, printer->loops[k].to, "-1");
        } else if (!path_proves(path, highest ? sym_le_int(coefficient, 0)
                                              : sym_ge_int(coefficient, 0))) {
            const char *reach =
                product_text(printer, sum_text(printer, steps_text(printer, k), "-1"),
                             loop_size_text(printer, coefficient, k, "stride"));
            unsure = sum_text(printer, unsure,
                              FORMAT(printer, "%s%s(0, %s)", printer->out.prefix,
                                     highest ? "max" : "min", reach));
        }
    }
    return sum_text(printer, linear_text(printer, linear, values), unsure);
}

/* The block. */

const char *steps_text(const KernelPrinter *printer, int loop) {
    const LoopText *text = &printer->loops[loop];
    return printer->in_block[loop] ? difference_text(printer, text->to, text->from) : "1";
}

const char *tile_text(KernelPrinter *printer, int loop) {
    Sym tile = printer->plan->loops[loop].tile;
    return tile ? loop_size_text(printer, tile, loop, "tile") : "1";
}

LoopText outer_loop_text(const KernelPrinter *printer, int loop) {
    const Overlap *overlap = &printer->plan->overlap;
    LoopText text = printer->loops[loop];
    if (loop == overlap->windows) {
        text.low = "first_window";
    } else if (loop == overlap->inner) {
        const LoopText *windows = &printer->loops[overlap->windows];
        const char *step = number_text(printer, overlap->step);
        const char *last = product_text(printer, sum_text(printer, windows->high, "-1"), step);
        text.from = "along";
        text.low = product_text(printer, windows->low, step);
        text.high = sum_text(printer, last, text.high);
    }
    return text;
}

const char *stride_text(KernelPrinter *printer, int loop) {
    return loop_size_text(printer, printer->plan->strides[loop], loop, "stride");
}

const char *elements_text(const KernelPrinter *printer, int first) {
    const char *text = "1";
    for (int k = printer->nest->loop_count - 1; k >= first; k--) {
        if (k != printer->plan->row_loop) {
            text = product_text(printer, steps_text(printer, k), text);
        }
    }
    return text;
}

void open_block_loop(KernelPrinter *printer, int loop) {
    const LoopText *text = &printer->loops[loop];
    writer_open(&printer->out, "for (int64_t %s = %s; %s < %s; %s++)", text->index, text->from,
                text->index, text->to, text->index);
}

VariableTexts open_block_loops(KernelPrinter *printer, int end) {
    VariableTexts values = values_at_block_start(printer);
    for (int k = 0; k < end; k++) {
        if (printer->in_block[k]) {
            open_block_loop(printer, k);
            values[k] = printer->loops[k].index;
        }
    }
    return values;
}

void close_blocks(KernelPrinter *printer, int depth) {
    while (printer->out.depth > depth) {
        writer_close(&printer->out);
    }
}
