#include "codegen/entry/scatter_loops.h"

#include "codegen/entry/versions.h"
#include "codegen/resizing.h"

#include "codegen/entry/scatter_loops.c.inc"

enum {
    SPLIT_SLOT = 12288 /* above those of any plan */
};

static const char UNROLL[] = "#if defined(__GNUC__) && __GNUC__ >= 8\n#pragma GCC unroll 8\n#endif";

static const HelperDefinition HELPERS[] = {
    {"add_block", ADD_BLOCK},       {"add_run", ADD_RUN},  {"add_transposed", ADD_TRANSPOSED},
    {"warm_columns", WARM_COLUMNS}, {"stage_rows", STAGE},
};

typedef struct {
    const Target *target;
    const Variant *variant;
    const IndexMap *map;
    ScatterPlan plan;
    const ScatterLoop *last; /* the innermost */
    /* How many elements further on the next block is; "0" for no prefetching. */
    const char *to_ahead, *from_ahead;
    Scope *scope;
    Definitions *definitions;
    const char *source; /* `windows`, or the stage */
    Sym from;           /* the offset into that */
    Writer body;
} ScatterPrinter;

static void define_helpers(const Target *target, Definitions *definitions) {
    versions_define_warm(definitions);
    const char *transpose = versions_define_wide_transpose(definitions, target->src_dtype);
    for (size_t i = 0; i < COUNT_OF(HELPERS); i++) {
        definitions_add(definitions, HELPERS[i].name,
                        code_replace(target->arena, HELPERS[i].code, "TRANSPOSE", transpose));
    }
}

static const char *text(ScatterPrinter *printer, Sym e) {
    return scope_text(printer->scope, e);
}

static void write_skip(ScatterPrinter *printer, const char *position, const char *length,
                       size_t depth) {
    writer_open(&printer->body, "if ($outside(%s, %s))", position, length);
    writer_add(&printer->body, depth > 0 ? "continue;" : "return;");
    writer_close(&printer->body);
}

static bool is_needed(const ScatterPrinter *printer, size_t number) {
    const IndexMap *map = printer->map;
    Sym index = map->remaps.items[number].index;
    bool needed = map->remaps.items[number].kind == REMAP_FILL ||
                  sym_mentions(printer->plan.order.to, index) ||
                  (printer->plan.band && sym_mentions(printer->plan.band, index));
    for (size_t i = number + 1; i < map->remaps.count && !needed; i++) {
        needed = sym_mentions(map->remaps.items[i].position, index) && is_needed(printer, i);
    }
    return needed;
}

/* Declares the remaps that are known at this depth, and skips padding and others' bands. */
static void write_level(ScatterPrinter *printer, size_t depth) {
    for (size_t i = 0; i < printer->map->remaps.count; i++) {
        const IndexRemap *remap = &printer->map->remaps.items[i];
        if (printer->plan.remap_depths[i] != depth || !is_needed(printer, i)) {
            continue;
        }
        const char *name = text(printer, remap->index);
        writer_line(&printer->body, "const int64_t %s = %s;", name,
                    scope_remap_text(printer->scope, printer->definitions, remap));
        if (remap->kind == REMAP_FILL) {
            write_skip(printer, name, text(printer, remap->length), depth);
        }
    }
    if (printer->plan.band && printer->plan.band_depth == depth) {
        const char *row = scope_operand(printer->scope, printer->plan.band);
        write_skip(printer, str_format(printer->body.text.arena, "%s - low", row), "high - low",
                   depth);
    }
}

static void write_add(ScatterPrinter *printer, Sym to) {
    writer_line(&printer->body, "$accumulate(&image[%s], %s[%s]);", text(printer, to),
                printer->source, text(printer, printer->from));
}

static void open_loop(ScatterPrinter *printer, const ScatterLoop *loop, const char *begin,
                      const char *end) {
    const char *name = text(printer, loop->index);
    writer_open(&printer->body, "for (int64_t %s = %s; %s < %s; %s++)", name, begin, name, end,
                name);
}

static Sym at_round(Sym offset, const ScatterLoop *loop, Sym round) {
    return sym_substitute(offset, &loop->index, &round, 1);
}

/* Prefetches what the next block has in place of `count` elements from an offset on. */
static void write_prefetch(ScatterPrinter *printer, const char *buffer, Sym offset, Wide count) {
    const char *ahead = str_equal(buffer, "image") ? printer->to_ahead : printer->from_ahead;
    int size = dtype_size(printer->target->src_dtype);
    if (!str_equal(ahead, "0")) {
        writer_line(&printer->body, "$warm(%s, (%s + %s) * %d, %d);", buffer, text(printer, offset),
                    ahead, size, (int)count * size);
    }
}

static void write_remapping_loop(ScatterPrinter *printer, const char *begin, const char *end) {
    open_loop(printer, printer->last, begin, end);
    write_level(printer, printer->plan.order.loops.count);
    write_add(printer, printer->plan.order.to);
    writer_close(&printer->body);
}

static bool is_short(const ScatterLoop *loop) {
    return sym_bounds(loop->extent).high <= SCATTER_LONG_LOOP;
}

static void write_straight_loop(ScatterPrinter *printer, Sym begin, Sym end) {
    const ScatterPlan *plan = &printer->plan;
    const ScatterLoop *loop = printer->last;
    Sym steps[2];
    Sym rest;
    bool is_run = sym_linear_in(plan->interior_to, loop->index, &steps[0], &rest) &&
                  sym_linear_in(printer->from, loop->index, &steps[1], &rest) &&
                  sym_is_int(steps[0], 1) && sym_is_int(steps[1], 1);
    if (!is_run) {
        writer_add(&printer->body, UNROLL);
        open_loop(printer, loop, text(printer, begin), text(printer, end));
        write_add(printer, plan->interior_to);
        writer_close(&printer->body);
        return;
    }
    bool prefetches = !is_short(loop);
    writer_line(&printer->body, "$add_run(&image[%s], &%s[%s], %s,\n    %s, %s);",
                text(printer, at_round(plan->interior_to, loop, begin)), printer->source,
                text(printer, at_round(printer->from, loop, begin)),
                text(printer, sym_sub(end, begin)), prefetches ? printer->to_ahead : "0",
                prefetches && !plan->order.stage.width ? printer->from_ahead : "0");
}

/* A block is staged when a row of it is first needed, since other threads' bands skip some.
 * Its rows share the prefetching of the next block's second half. */
static void write_staging(ScatterPrinter *printer) {
    const ScatterStage *stage = &printer->plan.order.stage;
    const ScatterLoop *last = printer->last;
    Sym first = scatter_loop_begin(last);
    const char *corner = text(printer, stage->corner);
    const char *stride = text(printer, last->from_step);
    writer_open(&printer->body, "if (rows_added == 0)");
    writer_line(&printer->body,
                "$stage_rows(stage, %d, &windows[%s], %s,\n"
                "    %s, %s, windows + %s, %s, has_avx2);",
                (int)stage->width, corner, stride, text(printer, stage->rows),
                text(printer, sym_sub(scatter_loop_end(last), first)),
                scope_operand(printer->scope, variant_dst_len(printer->variant)),
                printer->from_ahead);
    writer_close(&printer->body);
    if (!str_equal(printer->from_ahead, "0")) {
        int rows = (int)stage->most_rows;
        int half = (int)stage->most_columns / 2;
        writer_line(&printer->body,
                    "$warm_columns(&windows[%s], %s, %s, %d,\n"
                    "    %d + rows_added * %d / %d, %d + (rows_added + 1) * %d / %d);",
                    corner, printer->from_ahead, stride, rows, half, half, rows, half, half, rows);
    }
    writer_add(&printer->body, "rows_added++;");
    printer->source = "stage";
    printer->from = sym_add(sym_mul_int(stage->row, stage->width), sym_sub(last->index, first));
}

/* Gives indices for the variables `begin` and `end`, which mark off a part of the loop. */
static void bind_split(ScatterPrinter *printer, const ScatterLoop *loop, Sym *begin, Sym *end) {
    *begin = sym_index(SPLIT_SLOT, sym_add_int(loop->extent, 1));
    *end = sym_index(SPLIT_SLOT + 1, sym_add_int(loop->extent, 1));
    scope_bind(printer->scope, *begin, "begin");
    scope_bind(printer->scope, *end, "end");
}

/* Splits the last loop at its borders. */
static void write_split_loop(ScatterPrinter *printer, const char *first, const char *limit) {
    const ScatterPlan *plan = &printer->plan;
    Sym begin;
    Sym end;
    bind_split(printer, printer->last, &begin, &end);
    writer_line(&printer->body,
                "const int64_t begin = $min($max(%s, %s), %s);\n"
                "const int64_t end = $min($max(%s, begin), %s);",
                text(printer, plan->interior_begin), first, limit,
                text(printer, plan->interior_end), limit);
    if (plan->has_border) {
        write_remapping_loop(printer, first, "begin");
    }
    writer_open(&printer->body, "if (begin < end)");
    write_straight_loop(printer, begin, end);
    writer_close(&printer->body);
    if (plan->has_border) {
        write_remapping_loop(printer, "end", limit);
    }
}

static void write_last_loop(ScatterPrinter *printer) {
    const ScatterPlan *plan = &printer->plan;
    const ScatterLoop *last = printer->last;
    Sym begin = scatter_loop_begin(last);
    Sym end = scatter_loop_end(last);
    if (plan->order.stage.width > 0) {
        write_staging(printer);
    }
    if (is_short(last) && (plan->order.stage.width > 0 || sym_is_int(last->from_step, 1))) {
        Wide rounds = sym_bounds(last->extent).high;
        write_prefetch(printer, "image", at_round(plan->order.straight_to, last, begin), rounds);
        if (plan->order.stage.width == 0) {
            write_prefetch(printer, "windows", at_round(plan->order.from, last, begin), rounds);
        }
    }
    if (!plan->interior_to) {
        write_remapping_loop(printer, text(printer, begin), text(printer, end));
    } else if (sym_is_int(plan->interior_begin, 0) && plan->interior_end == last->extent) {
        write_straight_loop(printer, begin, end);
    } else if (plan->all_interior) {
        writer_open(&printer->body, "if (%s)", text(printer, plan->all_interior));
        write_straight_loop(printer, begin, end);
        writer_reopen(&printer->body, "else");
        write_remapping_loop(printer, text(printer, begin), text(printer, end));
        writer_close(&printer->body);
    } else {
        write_split_loop(printer, text(printer, begin), text(printer, end));
    }
}

static void write_pixel(ScatterPrinter *printer) {
    const ScatterOrder *order = &printer->plan.order;
    for (Wide channel = 0; channel < sym_value(printer->last->extent); channel++) {
        Sym round = sym_int(sym_pool(order->from), channel);
        printer->from = at_round(order->from, printer->last, round);
        write_add(printer, at_round(order->to, printer->last, round));
    }
}

/* The last two loops, with the short one written out, so that the other becomes vector code. */
static void write_interleaving(ScatterPrinter *printer) {
    const ScatterOrder *order = &printer->plan.order;
    const ScatterLoop *pixels = printer->last - 1;
    Wide channels = sym_value(printer->last->extent);
    Sym first = sym_index(SPLIT_SLOT, pixels->extent);
    scope_bind(printer->scope, first, "first");
    const char *end = text(printer, scatter_loop_end(pixels));
    writer_line(&printer->body, "int64_t first = %s;", text(printer, scatter_loop_begin(pixels)));
    writer_open(&printer->body, "for (; first + 16 <= %s; first += 16)", end);
    for (Wide channel = 0; channel < channels; channel++) {
        Sym round = sym_int(sym_pool(first), channel);
        Sym from = at_round(at_round(order->from, pixels, first), printer->last, round);
        write_prefetch(printer, "windows", from, 16);
    }
    Sym to = at_round(order->straight_to, printer->last, sym_int(sym_pool(first), 0));
    write_prefetch(printer, "image", at_round(to, pixels, first), 16 * channels);
    writer_open(&printer->body, "for (int64_t lane = 0; lane < 16; lane++)");
    writer_line(&printer->body, "const int64_t %s = first + lane;", text(printer, pixels->index));
    write_pixel(printer);
    writer_close(&printer->body);
    writer_close(&printer->body);
    open_loop(printer, pixels, "first", end);
    write_pixel(printer);
}

/* The last two loops, which a band may cut short. */
static void write_transposing(ScatterPrinter *printer) {
    const ScatterPlan *plan = &printer->plan;
    const ScatterLoop *columns = printer->last;
    const ScatterLoop *rows = columns - 1;
    Sym begin = scatter_loop_begin(rows);
    Sym end = scatter_loop_end(rows);
    bool is_cut = plan->band && plan->band_depth + 1 == plan->order.loops.count;
    if (is_cut) {
        const char *origin = scope_operand(printer->scope, sym_sub(plan->band, rows->index));
        writer_line(&printer->body,
                    "const int64_t begin = $max(%s, low - %s), end = $min(%s, high - %s);",
                    text(printer, begin), origin, text(printer, end), origin);
        bind_split(printer, rows, &begin, &end);
        writer_open(&printer->body, "if (begin < end)");
    }
    Sym first = scatter_loop_begin(columns);
    writer_line(
        &printer->body,
        "$add_transposed(&image[%s], %s,\n    &windows[%s], %s,\n    %s, %s, %s, %s, has_avx2);",
        text(printer, at_round(at_round(plan->order.to, rows, begin), columns, first)),
        text(printer, rows->to_step),
        text(printer, at_round(at_round(plan->order.from, rows, begin), columns, first)),
        text(printer, columns->from_step), text(printer, sym_sub(end, begin)),
        text(printer, sym_sub(scatter_loop_end(columns), first)), printer->to_ahead,
        printer->from_ahead);
}

/* Declares how far on the next block is: a step of this loop, or else its start and a step of an
 * outer one. */
static const char *write_ahead(ScatterPrinter *printer, const char *role, const ScatterLoop *loop,
                               Sym step, const char *outer) {
    const char *name = names_claim(&printer->scope->names, role);
    const char *onward = text(printer, sym_mul_int(step, loop->block));
    if (str_equal(outer, "0")) {
        writer_line(&printer->body, "const int64_t %s = %s;", name, onward);
        return name;
    }
    Sym round = loop->first ? loop->first : loop->index;
    writer_line(&printer->body, "const int64_t %s = %s + %d < %s ? %s : %s - %s;", name,
                text(printer, round), (int)loop->block, text(printer, loop->extent), onward, outer,
                scope_operand(printer->scope, sym_mul(round, step)));
    return name;
}

static void open_level(ScatterPrinter *printer, size_t depth) {
    const ScatterOrder *order = &printer->plan.order;
    const ScatterLoop *loop = &order->loops.items[depth];
    if (loop->counts_blocks) {
        const char *name = text(printer, loop->first);
        writer_open(&printer->body, "for (int64_t %s = 0; %s < %s; %s += %d)", name, name,
                    text(printer, loop->extent), name, (int)loop->block);
    } else {
        open_loop(printer, loop, text(printer, scatter_loop_begin(loop)),
                  text(printer, scatter_loop_end(loop)));
    }
    write_level(printer, depth + 1);
    if (depth < order->outer_loops && order->prefetches) {
        printer->to_ahead =
            write_ahead(printer, "to_ahead", loop, loop->to_step, printer->to_ahead);
        printer->from_ahead =
            write_ahead(printer, "from_ahead", loop, loop->from_step, printer->from_ahead);
    }
    if (depth + 1 == order->outer_loops && order->prefetches) {
        writer_line(&printer->body, "(void)%s, (void)%s;", printer->to_ahead, printer->from_ahead);
    }
}

static void name_indices(ScatterPrinter *printer) {
    const ScatterOrder *order = &printer->plan.order;
    for (size_t i = 0; i < order->loops.count; i++) {
        const ScatterLoop *loop = &order->loops.items[i];
        if (loop->counts_blocks) {
            continue;
        }
        const char *name =
            scope_name_index(printer->scope, printer->map, loop->index,
                             loop->axis < printer->variant->window_axes ? "window" : "");
        if (loop->first) {
            const char *first = str_format(printer->target->arena, "%s_first", name);
            scope_bind(printer->scope, loop->first, names_claim(&printer->scope->names, first));
        }
    }
    for (size_t i = 0; i < printer->map->remaps.count; i++) {
        scope_name_index(printer->scope, printer->map, printer->map->remaps.items[i].index, "at");
    }
}

static void write_nest(ScatterPrinter *printer) {
    const ScatterOrder *order = &printer->plan.order;
    const ScatterStage *stage = &order->stage;
    if (stage->width > 0) {
        writer_line(&printer->body, "_Alignas(64) $src_t stage[%d];", (int)stage->length);
    }
    write_level(printer, 0);
    if (order->loops.count == 0) {
        write_add(printer, order->to);
        return;
    }
    size_t depth = order->loops.count - (printer->plan.interleaves || order->transposes ? 2 : 1);
    for (size_t i = 0; i <= depth; i++) {
        if (stage->width > 0 && i == stage->depth) {
            writer_add(&printer->body, "int64_t rows_added = 0;");
        }
        if (i < depth) {
            open_level(printer, i);
        }
    }
    printer->last = &order->loops.items[order->loops.count - 1];
    if (order->transposes) {
        write_transposing(printer);
    } else if (printer->plan.interleaves) {
        write_interleaving(printer);
    } else {
        write_last_loop(printer);
    }
    while (printer->body.depth > 0) {
        writer_close(&printer->body);
    }
}

void scatter_write_loops(const Target *target, const Variant *variant, const ScatterPlan *plan,
                         const char *function, Definitions *definitions, Writer *writer) {
    static const char *const LOCALS[] = {"windows", "image",      "low",      "high",
                                         "begin",   "end",        "first",    "lane",
                                         "stage",   "rows_added", "has_avx2", NULL};
    ScatterPrinter printer = {.target = target,
                              .variant = variant,
                              .map = variant->map,
                              .plan = *plan,
                              .to_ahead = "0",
                              .from_ahead = "0",
                              .scope = scope_new(target, LOCALS),
                              .definitions = definitions,
                              .source = "windows",
                              .from = plan->order.from,
                              .body = writer_new(target->arena, target->prefix)};
    define_helpers(target, definitions);
    name_indices(&printer);
    write_nest(&printer);
    if (plan->band) {
        writer_comment(writer,
                       "Adds what falls in rows `low` up to `high` of one axis of the image.");
    }
    VersionedFunction versioned = {
        function,
        str_format(target->arena, "const $src_t *restrict windows,\n    $src_t *restrict image%s",
                   plan->band ? ", int64_t low, int64_t high" : ""),
        plan->band ? "windows, image, low, high" : "windows, image",
        (const char *[]){"sizes", NULL}};
    versions_write(target, versioned, &printer.body, writer);
}
