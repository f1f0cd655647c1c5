/*
 * The functions of a gather. FUNCTION_box_SET runs the loops, over a box of the steps of those that
 * count windows; it is planned and printed once for each instruction set. FUNCTION_box picks one of
 * those versions. FUNCTION cuts a run of windows into boxes, and starts the threads.
 */
#include "codegen/kernel/kernel.h"

#include "codegen/kernel/helpers.h"
#include "codegen/kernel/printer.h"

static const char VECTORISER_PRAGMA[] =
    "/* At -O2, GCC vectorises only loops whose length it knows. */\n"
    "#if defined(__GNUC__) && !defined(__clang__)\n"
    "#pragma GCC optimize(\"tree-vectorize\", \"vect-cost-model=dynamic\")\n"
    "#endif\n";

Kernels *kernels_new(Arena *arena, KernelNames names) {
    Kernels *kernels = ARENA_NEW(arena, Kernels);
    kernels->arena = arena;
    kernels->names = names;
    kernels->vectors = vectors_new(arena, names.prefix);
    kernels->code.arena = arena;
    define_kernel_helpers(names.definitions);
    return kernels;
}

/* Ends the function that the printer holds the body of, and starts on the next. */
static void write_function(KernelPrinter *printer, const char *head, const char *parameters,
                           Writer *writer) {
    const char *sizes_type = printer->kernels->names.sizes_type;
    const char *body = writer_string(&printer->out);
    Writer locals = writer_new(printer->arena, writer->prefix);
    declare_locals(printer, body, &locals);
    writer_open(writer, "%s(%sconst %s *restrict src, %s *restrict dst%s)", head,
                sizes_type ? FORMAT(printer, "const %s *sizes,\n    ", sizes_type) : "",
                printer->source_type, printer->result_type, parameters);
    if (sizes_type && !code_mentions(body, "sizes") && locals.text.length == 0) {
        writer_line(writer, "(void)sizes;");
    }
    if (locals.text.length > 0) {
        writer_add(writer, writer_string(&locals));
    }
    writer_add(writer, body);
    writer_close(writer);
    writer_blank(writer);
    printer->out = vectors_writer(printer->vectors);
}

/* Those of a box function, after its buffers. */
static const char *box_parameters(const KernelPrinter *printer) {
    const Plan *plan = printer->plan;
    const char *more =
        printer->nest->ranged_loops ? "const int64_t *low, const int64_t *high" : NULL;
    more = joined_text(printer, more, ", ", plan->may_stream ? "bool streaming" : NULL);
    more = joined_text(printer, more, ", ", plan->may_thread ? "int thread, int threads" : NULL);
    return more ? FORMAT(printer, ",\n    %s", more) : "";
}

/* A call of one, up to the thread's number. */
static const char *box_call_start(const KernelPrinter *printer, const char *box) {
    return FORMAT(printer, "%s(%ssrc, dst%s%s", box,
                  printer->kernels->names.sizes_type ? "sizes, " : "",
                  printer->nest->ranged_loops ? ", low, high" : "",
                  printer->plan->may_stream ? ", streaming" : "");
}

static void write_box(KernelPrinter *printer, bool alone, Writer *writer) {
    for (int k = 0; k < printer->nest->ranged_loops; k++) {
        writer_line(&printer->out, "const int64_t %s = low[%d], %s = high[%d];",
                    printer->loops[k].low, k, printer->loops[k].high, k);
    }
    print_frame(printer);
    const char *head =
        FORMAT(printer, "%s %svoid %s", alone ? "static" : writer_expand(writer, "$VERSION"),
               set_attribute(printer), printer->box_function);
    write_function(printer, head, box_parameters(printer), writer);
}

static const char *at_least_bytes(KernelPrinter *printer, const char *elements, int64_t bytes) {
    Wide count = wide_ceil_div(bytes, plan_result_bytes(printer->plan));
    return FORMAT(printer, "%s >= %s", elements, str_from_wide(printer->arena, count));
}

static void print_call(KernelPrinter *printer, const char *box, const char *elements) {
    const Plan *plan = printer->plan;
    const char *call = box_call_start(printer, box);
    if (!plan->may_thread) {
        writer_line(&printer->out, "%s);", call);
        return;
    }
    writer_line(&printer->out, "const bool large = %s;",
                at_least_bytes(printer, elements, plan->limits.threading_bytes));
    writer_line(&printer->out, "#ifdef _OPENMP");
    writer_open(&printer->out, "if (large)");
    writer_line(&printer->out, "#pragma omp parallel");
    writer_line(&printer->out, "%s, omp_get_thread_num(), omp_get_num_threads());", call);
    writer_reopen(&printer->out, "else");
    writer_line(&printer->out, "%s, 0, 1);", call);
    writer_close(&printer->out);
    writer_line(&printer->out, "#else\n(void)large;\n%s, 0, 1);\n#endif", call);
    printer->kernels->wants_threads = true;
}

static void print_boxes(KernelPrinter *printer, const char *box) {
    const LoopNest *nest = printer->nest;
    int loops = nest->ranged_loops;
    const char *scale = size_text(printer, nest->steps_per_window, "window_steps");
    const char *extents = NULL;
    for (int k = 0; k < loops; k++) {
        extents = joined_text(printer, extents, ", ",
                              loop_size_text(printer, nest->loops[k].extent, k, "count"));
    }
    const char *step = size_text(printer, nest->loops[loops - 1].result_stride, "step_elements");
    writer_line(&printer->out, "const int64_t extents[] = {%s};", extents);
    writer_open(&printer->out, "for (int64_t at = %s, left = %s; left > 0;)",
                product_text(printer, "first", scale), product_text(printer, "count", scale));
    writer_line(&printer->out, "int64_t low[%d], high[%d];", loops, loops);
    writer_line(&printer->out, "const int64_t steps = $next_box(extents, %d, at, left, low, high);",
                loops);
    print_call(printer, box, product_text(printer, "steps", step));
    writer_line(&printer->out, "dst += %s;", product_text(printer, "steps", step));
    writer_line(&printer->out, "at += steps;\nleft -= steps;");
    writer_close(&printer->out);
}

static void write_entry(KernelPrinter *printer, const char *name, const char *box, Writer *writer) {
    const LoopNest *nest = printer->nest;
    Sym window = nest->ranged_loops ? sym_mul(nest->steps_per_window,
                                              nest->loops[nest->ranged_loops - 1].result_stride)
                                    : nest_elements(nest);
    const char *elements =
        product_text(printer, "count", size_text(printer, window, "window_elements"));
    if (printer->plan->may_stream) {
        writer_line(&printer->out, "const bool streaming = $STREAMS && %s;",
                    at_least_bytes(printer, elements, printer->plan->limits.streaming_bytes));
    }
    if (nest->ranged_loops) {
        print_boxes(printer, box);
    } else {
        writer_line(&printer->out, "(void)first;\n(void)count;");
        print_call(printer, box, elements);
    }
    write_function(printer, FORMAT(printer, "static void %s", name),
                   ",\n    int64_t first, int64_t count", writer);
}

static void write_tile(KernelPrinter *printer, Writer *writer) {
    Writer tile = vectors_writer(tile_vectors(printer));
    if (printer->plan->microkernel.kind == MICROKERNEL_PERMUTE) {
        define_permute_tile(printer, &tile);
    } else {
        define_tile(printer, &tile);
    }
    writer_add(writer, writer_string(&tile));
    writer_blank(writer);
}

/* Versions. */

typedef struct {
    KernelPrinter printers[SET_COUNT]; /* from the widest to the base */
    int count;
} KernelVersions;

static void write_version(KernelPrinter *printer, bool alone, Writer *writer) {
    const InstructionSet *set = printer->set;
    if (!alone) {
        writer_comment(writer, "The version for %s.", set->title);
    }
    if (set->macro) {
        writer_line(writer, "#ifdef $RUNS_%s", set->macro);
    }
    if (printer->plan->microkernel.kind > MICROKERNEL_RUNS) {
        write_tile(printer, writer);
    }
    printer->kernels->wants_vectoriser |= printer->plan->needs_vectoriser;
    write_box(printer, alone, writer);
    writer_add(writer, set->macro ? "#endif" : "");
    writer_blank(writer);
}

static void write_choice(KernelVersions *versions, const char *name, Writer *writer) {
    KernelPrinter *base = &versions->printers[versions->count - 1];
    const char *threads = base->plan->may_thread ? ", thread, threads" : "";
    Writer *out = &base->out;
    for (const KernelPrinter *version = versions->printers; version < base; version++) {
        writer_line(out, "#ifdef $RUNS_%s", version->set->macro);
        writer_open(out, "if ($RUNS_%s)", version->set->macro);
        writer_line(out, "%s%s);\nreturn;", box_call_start(base, version->box_function), threads);
        writer_close(out);
        writer_line(out, "#endif");
    }
    writer_line(out, "%s%s);", box_call_start(base, base->box_function), threads);
    write_function(base, FORMAT(base, "static void %s", name), box_parameters(base), writer);
}

/* Whether the plan uses what its set has over the next. VBMI and lookups only add microkernels. */
static bool gains_from_set(const Plan *plan, SetId id) {
    const Permutation *tile = plan->microkernel.permutation;
    if (id == SET_AVX512_VBMI) {
        return tile && tile->vector_bytes > LANE_BYTES && tile->unit_bytes == 1;
    }
    return id != SET_LOOKUPS || tile || plan->microkernel.spreads;
}

/*
 * Each version takes time to compile. So a tiny result has only the base, and there is one version
 * for AVX-512: where that needs VBMI, AVX2's serves the processors without it.
 */
static void plan_versions(Kernels *kernels, const KernelRequest *request,
                          KernelVersions *versions) {
    const PlanLimits *limits = request->limits ? request->limits : &USUAL_PLAN_LIMITS;
    const LoopNest *nest = nest_of_map(kernels->arena, request->path, request->map,
                                       request->window_axes, request->typical);
    bool tiny = sym_bounds(nest_elements(nest)).high < limits->microkernel_elements;
    versions->count = 0;
    for (int id = tiny ? SET_BASE : 0; id < SET_COUNT; id++) {
        if (id == SET_AVX512 && versions->count > 0) {
            continue;
        }
        const Plan *plan = plan_gather(nest, limits, INSTRUCTION_SETS[id].unit);
        if (gains_from_set(plan, (SetId)id)) {
            printer_start(&versions->printers[versions->count++], kernels, request, plan,
                          &INSTRUCTION_SETS[id]);
        }
    }
}

/* AVX2's plan in full, and the microkernel of each version that has another. */
static const char *explain_versions(const KernelVersions *versions) {
    const KernelPrinter *shown = &versions->printers[versions->count > 1 ? 1 : 0];
    VariableTexts names = values_by_name(shown);
    Text text = {.arena = shown->arena};
    text_add(&text, plan_explain(shown->plan, names));
    for (int i = 0; i < versions->count; i++) {
        const KernelPrinter *version = &versions->printers[i];
        const char *own = plan_explain_microkernel(version->plan, names);
        if (!str_equal(own, plan_explain_microkernel(shown->plan, names))) {
            text_add_format(&text, "with %s instead of AVX2: %s\n", version->set->title, own);
        }
    }
    return text_string(&text);
}

Kernel kernels_add(Kernels *kernels, const KernelRequest *request) {
    KernelVersions versions;
    plan_versions(kernels, request, &versions);
    Writer writer = writer_new(kernels->arena, kernels->names.prefix);
    int64_t stack_bytes = 0;
    for (int i = 0; i < versions.count; i++) {
        write_version(&versions.printers[i], versions.count == 1, &writer);
        stack_bytes = (int64_t)wide_max(stack_bytes, versions.printers[i].stack_bytes);
    }
    KernelPrinter *base = &versions.printers[versions.count - 1];
    const char *box = base->box_function;
    if (versions.count > 1) {
        box = FORMAT(base, "%s_box", request->function);
        write_choice(&versions, box, &writer);
    }
    write_entry(base, request->function, box, &writer);
    text_add(&kernels->code, writer_string(&writer));
    return (Kernel){writer_string(&writer), explain_versions(&versions), stack_bytes};
}

const char *kernels_prelude(const Kernels *kernels) {
    Writer writer = writer_new(kernels->arena, kernels->names.prefix);
    if (kernels->wants_threads) {
        writer_add(&writer, "#ifdef _OPENMP\n#include <omp.h>\n#endif\n");
        writer_blank(&writer);
    }
    const char *code = text_string(&kernels->code);
    const char *helpers = vectors_text(kernels->vectors, code);
    instructions_write_macros(str_format(kernels->arena, "%s%s", helpers, code),
                              kernels->wants_f16c, &writer);
    writer_add(&writer, helpers);
    return writer_string(&writer);
}

void kernels_want_vectoriser(Kernels *kernels) {
    kernels->wants_vectoriser = true;
}

const char *kernels_pragmas(const Kernels *kernels) {
    return kernels->wants_vectoriser ? VECTORISER_PRAGMA : "";
}
