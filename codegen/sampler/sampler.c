/*
 * The functions of a sampler. FUNCTION_SET runs the loops over a box of the steps of those that
 * count windows, FUNCTION_box picks one of those versions, and FUNCTION cuts the boxes.
 */
#include "codegen/sampler/sampler.h"

#include <inttypes.h>

#include "codegen/kernel/lanes.h"
#include "codegen/kernel/printer.h"
#include "codegen/sampler/printer.h"

enum {
    STACK_BYTES =
        24 << 10, /* that the arrays of a tile aim for, to stay in the first-level cache */
    MOST_COLUMNS = 2048,
    FEWEST_COLUMNS = 16,
    THREADED_READS = 1 << 20 /* elements times records, from which OpenMP's threads are used */
};

static const char *const TAKEN[] = {
    "src",   "dst",   "low",  "high",  "thread",    "threads", "i",      "tile", "count", "begin",
    "end",   "first", "last", "to",    "has_holes", "inside",  "start",  "from", "until", "at",
    "stage", "row",   "TILE", "reach", "padding",   "paired",  "copied", NULL};

/* Steps of a loop, or of the columns. */
typedef struct {
    const char *from, *to;
} Bounds;

static Bounds own_steps(const SamplerPrinter *printer, int k) {
    if (k < printer->plan->ranged_loops) {
        return (Bounds){FORMAT(printer, "low[%d]", k), FORMAT(printer, "high[%d]", k)};
    }
    return (Bounds){"0", scope_operand(printer->scope, printer->plan->loops[k].loop.extent)};
}

/* A box is one piece of the result, so its columns are one run too. */
static Bounds column_steps(const SamplerPrinter *printer) {
    const SamplerPlan *plan = printer->plan;
    Bounds all = own_steps(printer, plan->first_column);
    for (int k = plan->first_column + 1; k < plan->end_column; k++) {
        Bounds own = own_steps(printer, k);
        const char *extent = scope_operand(printer->scope, plan->loops[k].loop.extent);
        all.from = FORMAT(printer, "(%s * %s + %s)", all.from, extent, own.from);
        all.to = FORMAT(printer, "((%s - 1) * %s + %s)", all.to, extent, own.to);
    }
    return all;
}

static Bounds box_steps(const SamplerPrinter *printer, int k) {
    return k == printer->plan->first_column ? column_steps(printer) : own_steps(printer, k);
}

static Bounds thread_steps(const SamplerPrinter *printer, int k) {
    return k == printer->plan->shared_loop ? (Bounds){"from", "until"} : box_steps(printer, k);
}

static void open_loop(const SamplerPrinter *printer, int k, Writer *out) {
    const char *index = sampler_text(printer, printer->plan->loops[k].loop.index);
    Bounds steps = thread_steps(printer, k);
    writer_open(out, "for (int64_t %s = %s; %s < %s; %s++)", index, steps.from, index, steps.to,
                index);
}

static void open_loops_of(const SamplerPrinter *printer, Side side, Writer *out) {
    for (int k = 0; k < printer->plan->first_column; k++) {
        if (printer->plan->loops[k].side == side) {
            open_loop(printer, k, out);
        }
    }
}

static void close_to(int depth, Writer *out) {
    while (out->depth > depth) {
        writer_close(out);
    }
}

/* Writes the body, after those variables of the side that it uses. */
static void add_with_variables(const SamplerPrinter *printer, Side side, const Writer *body,
                               Writer *out) {
    definitions_write(&printer->variables[side], writer_string(body), out);
    writer_add(out, writer_string(body));
}

/* A row. */

static bool interleaves(const SamplerPlan *plan) {
    return plan->plane == plan->loop_count - 1;
}

/* The planes were made one after another, and the result has them side by side. */
static void print_interleaving(const SamplerPrinter *printer, const char *stage, Writer *out) {
    const SamplerPlan *plan = printer->plan;
    int planes = (int)sym_value(plan->loops[plan->plane].loop.extent);
    const char *index = sampler_text(printer, plan->loops[plan->plane].loop.index);
    bool is_ranged = plan->plane < plan->ranged_loops;
    if (is_ranged) {
        writer_open(out, "if (high[%d] - low[%d] < %d)", plan->plane, plan->plane, planes);
        open_loop(printer, plan->plane, out);
        writer_line(out, "dst[at + %s] = %s[%s * TILE];", index, stage, index);
        writer_close(out);
        writer_add(out, "continue;");
        writer_close(out);
    }
    writer_open(out, "for (int64_t i = 0; i < count; i++)");
    for (int plane = 0; plane < planes; plane++) {
        writer_line(out, "dst[at + %d * i + %d] = %s[%d * TILE + i];", planes, plane, stage, plane);
    }
    writer_close(out);
}

static void print_planes(SamplerPrinter *printer, Writer *out) {
    const SamplerPlan *plan = printer->plan;
    const SampledLoop *loop = plan->plane == NO_PLANE ? NULL : &plan->loops[plan->plane];
    const char *type = c_type(plan->map->result_dtype);
    const char *stage = NULL;
    Writer body = writer_new(printer->arena, out->prefix);
    if (!loop) {
        writer_line(out, "%s *const to = &dst[at];", type);
        sampler_print_plane(printer, out);
        return;
    }
    if (interleaves(plan)) {
        stage = sampler_array(printer, "planes", plan->map->result_dtype,
                              (int)sym_value(loop->loop.extent), NULL);
        writer_line(&body, "%s *const to = &%s[%s * TILE];", type, stage,
                    sampler_text(printer, loop->loop.index));
    } else {
        writer_line(&body, "%s *const to = &dst[at + %s];", type,
                    sampler_text(printer, sym_mul(loop->loop.index, loop->stride)));
    }
    sampler_print_plane(printer, &body);
    open_loop(printer, plan->plane, out);
    add_with_variables(printer, SIDE_PLANE, &body, out);
    writer_close(out);
    if (stage) {
        print_interleaving(printer, stage, out);
    }
}

static void print_row(SamplerPrinter *printer, const KernelRequest *request, Writer *out) {
    const SamplerPlan *plan = printer->plan;
    Sym at = sym_int(path_pool(request->path), 0);
    for (int k = 0; k < plan->first_column; k++) {
        at = k == plan->plane
                 ? at
                 : sym_add(at, sym_mul(plan->loops[k].loop.index, plan->loops[k].stride));
    }
    Writer body = writer_new(printer->arena, out->prefix);
    writer_line(&body, "const int64_t at = %s + tile * %s - start;", sampler_text(printer, at),
                sampler_text(printer, plan->loops[plan->end_column - 1].stride));
    const char *outside = sampler_any_outside(printer, SIDE_ROW);
    if (outside) {
        writer_line(&body, "const int64_t first = %s ? count : begin, last = $max(first, end);",
                    outside);
    } else {
        writer_add(&body, "const int64_t first = begin, last = end;");
    }
    sampler_print_records(printer, request->source_length, &body);
    print_planes(printer, &body);
    add_with_variables(printer, SIDE_ROW, &body, out);
}

/* A tile. */

/* Sets the arrays, and finds the columns from `begin` up to `end` that have all the data. */
static void print_tables(SamplerPrinter *printer, const char *rows, Writer *out) {
    const SamplerPlan *plan = printer->plan;
    const char *outside = sampler_any_outside(printer, SIDE_COLUMN);
    bool has_reach = code_mentions(rows, "reach");
    Writer body = writer_new(printer->arena, out->prefix);
    for (size_t i = 0; i < printer->arrays.count; i++) {
        const ColumnArray *array = &printer->arrays.items[i];
        if (array->value && code_mentions(rows, array->name)) {
            writer_line(&body, "%s[i] = %s;", array->name, array->value);
        }
    }
    for (size_t i = 0; has_reach && i < plan->columns.count; i++) {
        writer_line(&body, "reach = $max(reach, %s[i]);",
                    sampler_offsets(printer, "offsets", plan->columns.items[i]));
    }
    if (code_mentions(rows, "paired")) {
        writer_line(
            out, "int64_t paired = count; /* the first column whose neighbours lie otherwise */");
        writer_line(&body, "if (%s[i] - %s[i] != %d) {\n    paired = $min(paired, i);\n}",
                    sampler_offsets(printer, "offsets", plan->columns.items[1]),
                    sampler_offsets(printer, "offsets", plan->columns.items[0]),
                    plan->neighbour_step);
    }
    if (outside) {
        writer_line(&body,
                    "if (!(%s)) {\n    begin = $min(begin, i);\n    end = i + 1;\n    inside++;\n}",
                    outside);
    }
    writer_add(out, outside ? "int64_t begin = count, end = 0, inside = 0;"
                            : "const int64_t begin = 0, end = count;");
    writer_add(out, has_reach ? "int64_t reach = 0;" : "");
    if (body.text.length > 0) {
        writer_open(out, "for (int64_t i = 0; i < count; i++)");
        add_with_variables(printer, SIDE_COLUMN, &body, out);
        writer_close(out);
    }
    writer_add(out,
               outside ? "end = inside ? end : count;\nconst bool has_holes = inside < end - begin;"
                       : "");
}

/* Gives their bytes. A tile has whole vectors, and no more of them than the columns can fill. */
static int64_t declare_arrays(const SamplerPrinter *printer, const char *code, Writer *out) {
    const SamplerPlan *plan = printer->plan;
    int64_t bytes = 0;
    for (size_t i = 0; i < printer->arrays.count; i++) {
        const ColumnArray *array = &printer->arrays.items[i];
        bytes +=
            code_mentions(code, array->name) ? array->per_column * dtype_size(array->dtype) : 0;
    }
    Wide most = 1;
    for (int k = plan->first_column; k < plan->end_column; k++) {
        most = wide_mul(most, sym_bounds(plan->loops[k].loop.extent).high);
    }
    Wide room = wide_min(MOST_COLUMNS, STACK_BYTES / wide_max(bytes, 1));
    Wide even = wide_ceil_div(most, wide_ceil_div(most, wide_max(room, 1)));
    int64_t columns = (int64_t)wide_ceil_div(even, FEWEST_COLUMNS) * FEWEST_COLUMNS;
    writer_line(out, "enum { TILE = %" PRId64 " };", columns);
    for (size_t i = 0; i < printer->arrays.count; i++) {
        const ColumnArray *array = &printer->arrays.items[i];
        if (code_mentions(code, array->name)) {
            writer_line(out, "_Alignas(64) %s %s[%sTILE];", c_type(array->dtype), array->name,
                        array->per_column > 1 ? FORMAT(printer, "%d * ", array->per_column) : "");
        }
    }
    return bytes * columns + 64 * (int64_t)printer->arrays.count;
}

static void print_box_start(const SamplerPrinter *printer, Writer *out) {
    const SamplerPlan *plan = printer->plan;
    Text start = {.arena = printer->arena};
    for (int k = 0; k < plan->ranged_loops; k++) {
        text_add_format(&start, "%slow[%d] * %s", k ? " + " : "", k,
                        scope_operand(printer->scope, plan->loops[k].stride));
    }
    writer_line(out, "const int64_t start = %s;", start.length ? text_string(&start) : "0");
    Bounds shared = box_steps(printer, plan->shared_loop);
    writer_line(out, "const int64_t from = %s + (%s - %s) * (int64_t)thread / threads;",
                shared.from, shared.to, shared.from);
    writer_line(out, "const int64_t until = %s + (%s - %s) * (int64_t)(thread + 1) / threads;",
                shared.from, shared.to, shared.from);
}

/* Gives the bytes of its arrays. */
static int64_t print_box(SamplerPrinter *printer, const KernelRequest *request, Writer *out) {
    Writer rows = writer_new(printer->arena, out->prefix);
    open_loops_of(printer, SIDE_ROW, &rows);
    if (rows.depth == 0) {
        writer_open(&rows, "%s", "");
    }
    print_row(printer, request, &rows);
    close_to(0, &rows);

    int64_t bytes = declare_arrays(printer, writer_string(&rows), out);
    print_box_start(printer, out);
    open_loops_of(printer, SIDE_COLUMN, out);
    Bounds columns = thread_steps(printer, printer->plan->first_column);
    writer_open(out, "for (int64_t tile = %s; tile < %s; tile += TILE)", columns.from, columns.to);
    writer_line(out, "const int64_t count = $min(TILE, %s - tile);", columns.to);
    print_tables(printer, writer_string(&rows), out);
    writer_add(out, writer_string(&rows));
    close_to(0, out);
    return bytes;
}

/* The functions. */

typedef struct {
    Arena *arena;
    Kernels *kernels;
    const Target *target;
    const KernelRequest *request;
    const SamplerPlan *plan;
    Writer out;
    int64_t stack_bytes;
} Sampler;

static void write_function(Sampler *sampler, const char *head, const char *parameters,
                           const Writer *body) {
    static const char *const MAYBE_UNUSED[] = {"sizes", "low", "high", "first", NULL};
    const IndexMap *map = sampler->plan->map;
    writer_open(&sampler->out, "%s(\n    %sconst %s *restrict src, %s *restrict dst,\n    %s)",
                head, sampler->target->sizes_parameter, c_type(map->source_dtype),
                c_type(map->result_dtype), parameters);
    for (const char *const *name = MAYBE_UNUSED; *name; name++) {
        bool is_parameter = code_mentions(parameters, *name) ||
                            code_mentions(sampler->target->sizes_parameter, *name);
        if (is_parameter && !code_mentions(writer_string(body), *name)) {
            writer_line(&sampler->out, "(void)%s;", *name);
        }
    }
    writer_add(&sampler->out, writer_string(body));
    writer_close(&sampler->out);
}

static const char BOX_PARAMETERS[] =
    "const int64_t *low, const int64_t *high, int thread, int threads";

/* Writes the version, and adds its call to the function that picks one. */
static void write_version(Sampler *sampler, const InstructionSet *set, Writer *choice) {
    SamplerPrinter printer = {.arena = sampler->arena,
                              .kernels = sampler->kernels,
                              .plan = sampler->plan,
                              .set = set,
                              .scope = scope_new(sampler->target, TAKEN),
                              .definitions = sampler->kernels->names.definitions};
    sampler_name_variables(&printer, sampler->request);
    Writer body = writer_new(sampler->arena, sampler->out.prefix);
    sampler->stack_bytes =
        (int64_t)wide_max(sampler->stack_bytes, print_box(&printer, sampler->request, &body));
    const char *name = FORMAT(sampler, "%s_%s", sampler->request->function, set->name);
    const char *call = FORMAT(sampler, "%s(%ssrc, dst, low, high, thread, threads);", name,
                              sampler->target->sizes_argument);
    const char *head =
        set->macro ? FORMAT(sampler, "$VERSION $FOR_%s void", set->macro) : "$VERSION void";
    writer_comment(&sampler->out, "The version for %s.", set->title);
    if (set->macro) {
        writer_line(&sampler->out, "#ifdef $RUNS_%s", set->macro);
        writer_line(choice, "#ifdef $RUNS_%s\nif ($RUNS_%s) {\n    %s\n    return;\n}\n#endif",
                    set->macro, set->macro, call);
    } else {
        writer_add(choice, call);
    }
    write_function(sampler, FORMAT(sampler, "%s %s", writer_expand(&body, head), name),
                   BOX_PARAMETERS, &body);
    writer_add(&sampler->out, set->macro ? "#endif" : "");
    writer_blank(&sampler->out);
}

static void write_entry(Sampler *sampler) {
    const SamplerPlan *plan = sampler->plan;
    Scope *scope = scope_new(sampler->target, NULL);
    Writer body = writer_new(sampler->arena, sampler->out.prefix);
    Text extents = {.arena = sampler->arena};
    for (int k = 0; k < plan->ranged_loops; k++) {
        text_add_format(&extents, "%s%s", k ? ", " : "",
                        scope_text(scope, plan->loops[k].loop.extent));
    }
    Sym window = plan->ranged_loops ? plan->loops[plan->ranged_loops - 1].stride
                                    : sym_mul(plan->loops[0].stride, plan->loops[0].loop.extent);
    int loops = plan->ranged_loops ? plan->ranged_loops : 1;
    const char *call = FORMAT(sampler, "%s_box(%ssrc, dst, low, high", sampler->request->function,
                              sampler->target->sizes_argument);
    writer_line(&body,
                "const int64_t extents[] = {%s}, window = %s;\n"
                "while (count > 0) {\n"
                "    int64_t low[%d], high[%d];\n"
                "    const int64_t steps = $next_box(extents, %d, first, count, low, high);\n"
                "#ifdef _OPENMP\n"
                "    if (steps * window >= %zu) {\n"
                "#pragma omp parallel\n"
                "        %s, omp_get_thread_num(), omp_get_num_threads());\n"
                "    } else\n"
                "#endif\n"
                "    {\n"
                "        %s, 0, 1);\n"
                "    }\n"
                "    dst += steps * window;\n"
                "    first += steps;\n"
                "    count -= steps;\n"
                "}",
                extents.length ? text_string(&extents) : "1", scope_text(scope, window), loops,
                loops, loops, THREADED_READS / plan->records.count, call, call);
    write_function(sampler, FORMAT(sampler, "static void %s", sampler->request->function),
                   "int64_t first, int64_t count", &body);
}

static const char *explain(const Sampler *sampler, bool has_lanes) {
    const SamplerPlan *plan = sampler->plan;
    size_t records = plan->records.count;
    return FORMAT(sampler,
                  "kernel: sampler, with tables of offsets along %d of its %d loops\n"
                  "reads: %zu %s of %d bytes for each column%s\n"
                  "arithmetic: %s\n",
                  plan->end_column - plan->first_column, plan->loop_count, records,
                  records == 1 ? "record" : "records",
                  plan->fields * dtype_size(plan->map->source_dtype),
                  plan->plane == NO_PLANE ? "" : ", shared by its channels",
                  has_lanes ? "explicit vectors with AVX2 and AVX-512" : "plain loops");
}

Kernel sampler_add(Kernels *kernels, const Target *target, const KernelRequest *request) {
    Arena *arena = kernels->arena;
    Sampler sampler = {
        arena,
        kernels,
        target,
        request,
        plan_sampler(arena, request->path, request->map, request->window_axes, request->typical),
        writer_new(arena, kernels->names.prefix),
        0};
    bool has_lanes = lanes_can_compute(request->map);
    Writer choice = writer_new(arena, kernels->names.prefix);
    if (has_lanes) {
        write_version(&sampler, &INSTRUCTION_SETS[SET_AVX512], &choice);
    }
    write_version(&sampler, &INSTRUCTION_SETS[SET_AVX2], &choice);
    write_version(&sampler, &INSTRUCTION_SETS[SET_BASE], &choice);
    write_function(&sampler, FORMAT(&sampler, "static void %s_box", request->function),
                   BOX_PARAMETERS, &choice);
    writer_blank(&sampler.out);
    write_entry(&sampler);
    kernels->wants_threads = kernels->wants_vectoriser = true;
    text_add(&kernels->code, writer_string(&sampler.out));
    return (Kernel){.code = writer_string(&sampler.out),
                    .explanation = explain(&sampler, has_lanes),
                    .stack_bytes = sampler.stack_bytes};
}
