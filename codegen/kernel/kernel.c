/*
 * A gather is two functions. FUNCTION_box runs the loops, over a box of the steps of those that
 * count windows. FUNCTION cuts a run of windows into such boxes, and starts the threads.
 */
#include "codegen/kernel/kernel.h"

#include "codegen/kernel/helpers.h"
#include "codegen/kernel/printer.h"
#include "codegen/kernel/vectors.h"

static const char VECTORISER_PRAGMA[] =
    "/* At -O2, GCC vectorises only loops whose length it knows. */\n"
    "#if defined(__GNUC__) && !defined(__clang__)\n"
    "#pragma GCC optimize(\"tree-vectorize\", \"vect-cost-model=dynamic\")\n"
    "#endif\n";

Kernels *kernels_new(Arena *arena, KernelNames names) {
    Kernels *kernels = ARENA_NEW(arena, Kernels);
    kernels->arena = arena;
    kernels->names = names;
    kernels->shuffles = vectors_new(arena, names.prefix);
    kernels->shuffle_users.arena = arena;
    define_kernel_helpers(names.definitions);
    return kernels;
}

/* Ends the function that the printer holds the body of, and starts on the next. */
static void write_function(KernelPrinter *printer, const char *name, const char *parameters,
                           Writer *writer) {
    const char *sizes_type = printer->kernels->names.sizes_type;
    const char *body = writer_string(&printer->out);
    Writer locals = writer_new(printer->arena, writer->prefix);
    declare_locals(printer, body, &locals);
    writer_open(writer, "static void %s(%sconst %s *restrict src, %s *restrict dst%s)", name,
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
    printer->out = writer_new(printer->arena, writer->prefix);
}

static void write_box(KernelPrinter *printer, Writer *writer) {
    const Plan *plan = printer->plan;
    for (int k = 0; k < printer->nest->ranged_loops; k++) {
        writer_line(&printer->out, "const int64_t %s = low[%d], %s = high[%d];",
                    printer->loops[k].low, k, printer->loops[k].high, k);
    }
    print_frame(printer);
    const char *more =
        printer->nest->ranged_loops ? "const int64_t *low, const int64_t *high" : NULL;
    more = joined_text(printer, more, ", ", plan->may_stream ? "bool streaming" : NULL);
    more = joined_text(printer, more, ", ", plan->may_thread ? "int thread, int threads" : NULL);
    write_function(printer, printer->box_function, more ? FORMAT(printer, ",\n    %s", more) : "",
                   writer);
}

static const char *at_least_bytes(KernelPrinter *printer, const char *elements, int64_t bytes) {
    Wide count = wide_ceil_div(bytes, plan_result_bytes(printer->plan));
    return FORMAT(printer, "%s >= %s", elements, str_from_wide(printer->arena, count));
}

static void print_call(KernelPrinter *printer, const char *box, const char *elements) {
    const Plan *plan = printer->plan;
    const char *call = FORMAT(
        printer, "%s(%ssrc, dst%s%s", box, printer->kernels->names.sizes_type ? "sizes, " : "",
        printer->nest->ranged_loops ? ", low, high" : "", plan->may_stream ? ", streaming" : "");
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
    write_function(printer, name, ",\n    int64_t first, int64_t count", writer);
}

static void write_tile(KernelPrinter *printer, Writer *writer) {
    Kernels *kernels = printer->kernels;
    const Microkernel *microkernel = &printer->plan->microkernel;
    Writer tile = writer_new(kernels->arena, kernels->names.prefix);
    if (microkernel->kind == MICROKERNEL_PERMUTE) {
        define_permute_tile(printer, &tile);
    } else {
        define_tile(printer, &tile);
    }
    writer_add(writer, writer_string(&tile));
    writer_blank(writer);
    text_add(&kernels->shuffle_users, writer_string(&tile));
    if (microkernel->vector_bytes) {
        int widest = kernels->vector_bytes ? kernels->vector_bytes : WIDEST_VECTOR;
        kernels->vector_bytes = (int)wide_min(widest, microkernel->vector_bytes);
    }
}

static void write_plan(KernelPrinter *printer, Writer *writer) {
    if (printer->plan->microkernel.kind > MICROKERNEL_RUNS) {
        write_tile(printer, writer);
    }
    printer->kernels->wants_vectoriser |= printer->plan->needs_vectoriser;
    write_box(printer, writer);
}

/* Gives a macro for the box function that the compiler's flags allow. The other is dead code. */
static const char *write_permuting(const KernelPrinter *plain, const KernelRequest *request,
                                   Writer *writer) {
    KernelPrinter printer;
    printer_start(&printer, plain->kernels, request, plain->plan->permuting,
                  FORMAT(plain, "%s_permuting", request->function));
    write_plan(&printer, writer);
    const char *macro = FORMAT(plain, "%s_BOX", request->function);
    writer_line(writer, "#define %s \\\n    (%s > 0 ? %s : %s)", macro,
                permute_steps_name(&printer), printer.box_function, plain->box_function);
    writer_blank(writer);
    return macro;
}

Kernel kernels_add(Kernels *kernels, const KernelRequest *request) {
    const LoopNest *nest = nest_of_map(kernels->arena, request->path, request->map,
                                       request->window_axes, request->typical);
    const Plan *plan = plan_gather(nest, request->limits ? request->limits : &USUAL_PLAN_LIMITS);
    Writer writer = writer_new(kernels->arena, kernels->names.prefix);
    KernelPrinter printer;
    printer_start(&printer, kernels, request, plan, request->function);
    write_plan(&printer, &writer);
    const char *box =
        plan->permuting ? write_permuting(&printer, request, &writer) : printer.box_function;
    write_entry(&printer, request->function, box, &writer);
    return (Kernel){writer_string(&writer), plan_explain(plan, values_by_name(&printer))};
}

const char *kernels_prelude(const Kernels *kernels) {
    Writer writer = writer_new(kernels->arena, kernels->names.prefix);
    if (kernels->wants_threads) {
        writer_add(&writer, "#ifdef _OPENMP\n#include <omp.h>\n#endif\n");
        writer_blank(&writer);
    }
    if (kernels->vector_bytes) {
        vectors_write(kernels->shuffles, kernels->vector_bytes,
                      text_string(&kernels->shuffle_users), &writer);
    }
    return writer_string(&writer);
}

const char *kernels_pragmas(const Kernels *kernels) {
    return kernels->wants_vectoriser ? VECTORISER_PRAGMA : "";
}
