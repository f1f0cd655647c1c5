#include "codegen/entry/scatter.h"

#include "codegen/entry/api.h"
#include "codegen/entry/buffers.h"
#include "codegen/entry/geometry.h"
#include "codegen/entry/scatter.c.inc"
#include "codegen/entry/scatter_plan.h"
#include "codegen/entry/versions.h"
#include "codegen/plain/loops.h"
#include "codegen/resizing.h"

const char SCATTER_INCLUDES[] = "#ifdef _OPENMP\n#include <omp.h>\n#endif\n";

enum {
    WINDOWS_AHEAD_BYTES = 2048,
    BLOCK_SLOT = 8192 /* above those of any plan */
};

static const char UNROLL[] = "#if defined(__GNUC__) && __GNUC__ >= 8\n#pragma GCC unroll 8\n#endif";

static const HelperDefinition HELPERS[] = {
    {"add_block", ADD_BLOCK},
    {"add_run", ADD_RUN},
    {"band_count", BAND_COUNT},
    {"band_start", BAND_START},
};

typedef struct {
    const IndexMap *map;
    ScatterPlan plan;
    Scope *scope;
    Definitions *definitions;
    const char *source; /* `windows`, or a row of the stage */
    Sym from;           /* the offset into that */
    Writer body;
} Printer;

bool scatter_is_offered(const Target *target) {
    DType dtype = target->src_dtype;
    return !target_pairs_up(target) && !target_adds_terms(target) &&
           (dtype == DTYPE_FLOAT32 || dtype == DTYPE_FLOAT64 || dtype == DTYPE_INT32 ||
            dtype == DTYPE_INT64);
}

static void define_helpers(const Target *target, Definitions *definitions) {
    const char *sum = "*to + value";
    if (dtype_kind(target->src_dtype) != NUMBER_FLOAT) {
        /* Unsigned sums wrap, as PyTorch's do, where signed ones would be undefined. */
        const char *type = c_type(target->src_dtype);
        sum = str_format(target->arena, "(%s)((u%s)*to + (u%s)value)", type, type, type);
    }
    definitions_add(definitions, "accumulate",
                    str_format(target->arena,
                               "static inline void @($src_t *to, $src_t value) {\n"
                               "    *to = %s;\n"
                               "}\n",
                               sum));
    versions_define_warm(definitions);
    const char *transpose = versions_define_transpose(definitions, target->src_dtype);
    definitions_add(definitions, "stage_rows",
                    code_replace(target->arena, STAGE, "TRANSPOSE", transpose));
    for (size_t i = 0; i < COUNT_OF(HELPERS); i++) {
        definitions_add(definitions, HELPERS[i].name, HELPERS[i].code);
    }
}

static const char *text(Printer *printer, Sym e) {
    return scope_text(printer->scope, e);
}

static void write_skip(Printer *printer, const char *position, const char *length, size_t depth) {
    writer_open(&printer->body, "if ($outside(%s, %s))", position, length);
    writer_add(&printer->body, depth > 0 ? "continue;" : "return;");
    writer_close(&printer->body);
}

static bool is_needed(const Printer *printer, size_t number) {
    const IndexMap *map = printer->map;
    Sym index = map->remaps.items[number].index;
    bool needed = map->remaps.items[number].kind == REMAP_FILL ||
                  sym_mentions(printer->plan.to, index) ||
                  (printer->plan.band && sym_mentions(printer->plan.band, index));
    for (size_t i = number + 1; i < map->remaps.count && !needed; i++) {
        needed = sym_mentions(map->remaps.items[i].position, index) && is_needed(printer, i);
    }
    return needed;
}

/* Declares the remaps that are known at this depth, and passes over padding and others' bands. */
static void write_level(Printer *printer, size_t depth) {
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

static void write_add(Printer *printer, Sym to) {
    writer_line(&printer->body, "$accumulate(&image[%s], %s[%s]);", text(printer, to),
                printer->source, text(printer, printer->from));
}

static void open_loop(Printer *printer, const IndexLoop *loop, const char *begin, const char *end) {
    const char *name = text(printer, loop->index);
    writer_open(&printer->body, "for (int64_t %s = %s; %s < %s; %s++)", name, begin, name, end,
                name);
}

static void write_remapping_loop(Printer *printer, const char *begin, const char *end) {
    size_t depth = printer->plan.loops.count;
    open_loop(printer, &printer->plan.loops.items[depth - 1], begin, end);
    write_level(printer, depth);
    write_add(printer, printer->plan.to);
    writer_close(&printer->body);
}

static void write_straight_loop(Printer *printer, const char *begin, const char *end) {
    const ScatterPlan *plan = &printer->plan;
    const IndexLoop *loop = &plan->loops.items[plan->loops.count - 1];
    const Target *target = printer->scope->target;
    Sym steps[2];
    Sym starts[2];
    bool is_run = sym_linear_in(plan->interior_to, loop->index, &steps[0], &starts[0]) &&
                  sym_linear_in(printer->from, loop->index, &steps[1], &starts[1]) &&
                  sym_is_int(steps[0], 1) && sym_is_int(steps[1], 1) &&
                  sym_bounds(loop->extent).high >= 8 && !target->options.small;
    if (!is_run) {
        writer_add(&printer->body, target->options.small ? "" : UNROLL);
        open_loop(printer, loop, begin, end);
        write_add(printer, plan->interior_to);
        writer_close(&printer->body);
        return;
    }
    const char *ahead =
        str_format(target->arena, "%s, %d",
                   text(printer, sym_mul_int(plan->image_ahead, dtype_size(target->src_dtype))),
                   plan->stage.stride ? 0 : WINDOWS_AHEAD_BYTES);
    if (str_equal(begin, "0")) {
        writer_line(&printer->body, "$add_run(&image[%s], &%s[%s], %s, %s);",
                    text(printer, starts[0]), printer->source, text(printer, starts[1]), end,
                    ahead);
        return;
    }
    writer_open(&printer->body, "if (%s < %s)", begin, end);
    writer_line(&printer->body, "$add_run(&image[%s + %s], &%s[%s + %s], %s - %s, %s);", begin,
                scope_operand(printer->scope, starts[0]), printer->source, begin,
                scope_operand(printer->scope, starts[1]), end, begin, ahead);
    writer_close(&printer->body);
}

/* Opens the loop over blocks of the last loop's rounds, which are `first` up to `limit`. */
static void open_blocks(Printer *printer) {
    const ScatterPlan *plan = &printer->plan;
    const char *rounds = text(printer, plan->loops.items[plan->loops.count - 1].extent);
    int columns = (int)plan->stage.most_columns;
    writer_open(&printer->body, "for (int64_t first = 0; first < %s; first += %d)", rounds,
                columns);
    writer_line(&printer->body,
                "const int64_t limit = $min(first + %d, %s), rows = $min(%d, %s);\n"
                "int64_t staged = -rows;",
                columns, rounds, (int)plan->stage.most_rows, text(printer, plan->stage.stride));
}

/* Rows are staged when the first of them is needed, since padding and other bands skip some. */
static void write_staging(Printer *printer) {
    Arena *arena = printer->body.text.arena;
    const ScatterStage *stage = &printer->plan.stage;
    const char *stride = scope_operand(printer->scope, stage->stride);
    const char *ahead =
        stage->warms_next_block
            ? str_format(arena, "(limit - first) * (%s + staged) - staged, rows", stride)
            : str_format(arena, "rows, %s", stride);
    writer_line(&printer->body, "const int64_t row = %s;", text(printer, stage->row));
    writer_open(&printer->body, "if (row >= staged + rows)");
    writer_line(&printer->body,
                "staged = $min(row, %s - rows);\n"
                "$stage_rows(stage, %d, &windows[%s + first * %s + staged], %s,\n"
                "    rows, limit - first, %s);",
                stride, (int)stage->most_columns, text(printer, stage->corner), stride, stride,
                ahead);
    writer_close(&printer->body);
    writer_line(&printer->body, "const $src_t *const run = &stage[(row - staged) * %d];",
                (int)stage->most_columns);
    const IndexLoop *last = &printer->plan.loops.items[printer->plan.loops.count - 1];
    Sym first = sym_index(BLOCK_SLOT, last->extent);
    scope_bind(printer->scope, first, "first");
    printer->source = "run";
    printer->from = sym_sub(last->index, first);
}

static void write_last_loop(Printer *printer) {
    const ScatterPlan *plan = &printer->plan;
    Sym extent = plan->loops.items[plan->loops.count - 1].extent;
    const char *first = plan->stage.stride ? "first" : "0";
    const char *limit = plan->stage.stride ? "limit" : text(printer, extent);
    if (plan->stage.stride) {
        write_staging(printer);
    }
    if (!plan->interior_to) {
        write_remapping_loop(printer, first, limit);
        return;
    }
    if (sym_is_int(plan->interior_begin, 0) && plan->interior_end == extent) {
        write_straight_loop(printer, first, limit);
        return;
    }
    if (plan->all_interior) {
        writer_open(&printer->body, "if (%s)", text(printer, plan->all_interior));
        write_straight_loop(printer, first, limit);
        writer_reopen(&printer->body, "else");
        write_remapping_loop(printer, first, limit);
        writer_close(&printer->body);
        return;
    }
    writer_line(&printer->body,
                "const int64_t begin = $min($max(%s, %s), %s);\n"
                "const int64_t end = $min($max(%s, begin), %s);",
                text(printer, plan->interior_begin), first, limit,
                text(printer, plan->interior_end), limit);
    if (plan->has_border) {
        write_remapping_loop(printer, first, "begin");
    }
    write_straight_loop(printer, "begin", "end");
    if (plan->has_border) {
        write_remapping_loop(printer, "end", limit);
    }
}

static void write_pixel(Printer *printer) {
    const IndexLoop *last = &printer->plan.loops.items[printer->plan.loops.count - 1];
    for (Wide channel = 0; channel < sym_value(last->extent); channel++) {
        Sym at = sym_int(sym_pool(last->extent), channel);
        printer->from = sym_substitute(printer->plan.from, &last->index, &at, 1);
        write_add(printer, sym_substitute(printer->plan.to, &last->index, &at, 1));
    }
}

/* The last two loops, with the short one written out, so that the other becomes vector code. */
static void write_interleaving(Printer *printer) {
    const IndexLoop *loop = &printer->plan.loops.items[printer->plan.loops.count - 2];
    const char *rounds = text(printer, loop->extent);
    writer_add(&printer->body, "int64_t first = 0;");
    writer_open(&printer->body, "for (; first + 16 <= %s; first += 16)", rounds);
    writer_open(&printer->body, "for (int64_t lane = 0; lane < 16; lane++)");
    writer_line(&printer->body, "const int64_t %s = first + lane;", text(printer, loop->index));
    write_pixel(printer);
    writer_close(&printer->body);
    writer_close(&printer->body);
    open_loop(printer, loop, "first", rounds);
    write_pixel(printer);
}

static void write_nest(Printer *printer, int window_axes) {
    const ScatterPlan *plan = &printer->plan;
    for (size_t i = 0; i < plan->loops.count; i++) {
        const IndexLoop *loop = &plan->loops.items[i];
        scope_name_index(printer->scope, printer->map, loop->index,
                         loop->axis < window_axes ? "window" : "");
    }
    for (size_t i = 0; i < printer->map->remaps.count; i++) {
        scope_name_index(printer->scope, printer->map, printer->map->remaps.items[i].index, "at");
    }
    if (plan->stage.stride) {
        writer_line(&printer->body, "_Alignas(64) $src_t stage[%d];",
                    (int)(plan->stage.most_rows * plan->stage.most_columns));
    }
    write_level(printer, 0);
    if (plan->loops.count == 0) {
        write_add(printer, plan->to);
        return;
    }
    for (size_t i = 0; i + 1 < plan->loops.count; i++) {
        if (plan->stage.stride && i == plan->stage.depth) {
            open_blocks(printer);
        }
        if (plan->interleaves && i + 2 == plan->loops.count) {
            write_interleaving(printer);
            break;
        }
        open_loop(printer, &plan->loops.items[i], "0", text(printer, plan->loops.items[i].extent));
        write_level(printer, i + 1);
    }
    if (!plan->interleaves) {
        write_last_loop(printer);
    }
    while (printer->body.depth > 0) {
        writer_close(&printer->body);
    }
}

/* Writes the variant's function, and gives the statements that call it. */
static const char *write_variant(const Target *target, const Variant *variant,
                                 Definitions *definitions, Writer *writer) {
    if (variant->map->sum) {
        const char *function =
            str_format(target->arena, "%sadd_windows%s", target->prefix, variant->suffix);
        plain_write_scatter(target, variant, function, definitions, writer);
        return str_format(target->arena, "%s(%swindows, image);", function, target->sizes_argument);
    }
    static const char *const LOCALS[] = {"windows", "image", "low",    "high", "begin",
                                         "end",     "first", "limit",  "rows", "row",
                                         "run",     "stage", "staged", "lane", NULL};
    Printer printer = {.map = variant->map,
                       .plan = scatter_plan(target, variant),
                       .scope = scope_new(target, LOCALS),
                       .definitions = definitions,
                       .source = "windows",
                       .body = writer_new(target->arena, target->prefix)};
    printer.from = printer.plan.from;
    write_nest(&printer, variant->window_axes);
    Writer call = writer_new(target->arena, target->prefix);
    if (printer.plan.band) {
        writer_comment(writer,
                       "Adds what falls in rows `low` up to `high` of one axis of the image.");
        const char *rows = text(&printer, printer.plan.band_extent);
        writer_line(&call,
                    "const int64_t bands = $band_count(wanted);\n"
                    "#ifdef _OPENMP\n#pragma omp parallel for if (bands > 1)\n#endif\n"
                    "for (int64_t band = 0; band < bands; band++) {\n"
                    "    $add_windows%s(%swindows, image, $band_start(band, bands, %s),\n"
                    "        $band_start(band + 1, bands, %s));\n"
                    "}",
                    variant->suffix, target->sizes_argument, rows, rows);
    } else {
        writer_line(&call, "$add_windows%s(%swindows, image);", variant->suffix,
                    target->sizes_argument);
    }
    VersionedFunction function = {
        str_format(target->arena, "$add_windows%s", variant->suffix),
        str_format(target->arena, "const $src_t *restrict windows,\n    $src_t *restrict image%s",
                   printer.plan.band ? ", int64_t low, int64_t high" : ""),
        printer.plan.band ? "windows, image, low, high" : "windows, image",
        (const char *[]){"sizes", NULL}};
    versions_write(target, function, &printer.body, writer);
    return writer_string(&call);
}

int64_t scatter_stack_bytes(const Target *target) {
    int64_t bytes = 0;
    for (size_t i = 0; i < target->variants.count; i++) {
        const Variant *variant = &target->variants.items[i];
        if (variant->map && scatter_plan(target, variant).stage.stride) {
            bytes = SCATTER_STAGE_BYTES;
        }
    }
    return bytes;
}

void scatter_write(const Target *target, Definitions *definitions, Writer *writer) {
    define_helpers(target, definitions);
    const char **calls = ARENA_ARRAY(target->arena, const char *, target->variants.count);
    for (size_t i = 0; i < target->variants.count; i++) {
        const Variant *variant = &target->variants.items[i];
        calls[i] = variant->map ? write_variant(target, variant, definitions, writer) : NULL;
    }
    api_define(target, API_SCATTER_ADD, writer);
    geometry_write_lookup(target, NULL, writer);
    buffers_check_scatter(writer);
    geometry_write_dispatch(target, calls, writer);
    api_return("$STATUS_OK", writer);
}
