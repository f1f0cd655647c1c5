/*
 * Loops that are right for any map. Each remap is worked out in the outermost loop that it can be.
 * Where remaps depend on the last loop, it is cut into runs along which all of them are straight.
 */
#include "codegen/kernel/printer.h"
#include "codegen/plan/cost.h"
#include "codegen/resizing.h"

/* Helpers by the kind of remap: the value at one position, and the straight run that starts there.
 */
static const struct {
    const char *value, *run;
} REMAP_HELPERS[] = {
    [REMAP_FILL] = {NULL, "padded_run"},
    [REMAP_REFLECT] = {"reflect", "reflected_run"},
    [REMAP_SYMMETRIC] = {"mirror", "mirrored_run"},
    [REMAP_CLAMP] = {"clamp", "clamped_run"},
    [REMAP_WRAP] = {"wrap", "wrapped_run"},
    [REMAP_QUOTIENT] = {"floor_div", "quotient_run"},
    [REMAP_REMAINDER] = {"wrap", "remainder_run"},
    [REMAP_PICK] = {NULL, NULL}, /* along the last loop, it is the sampler's */
};

/* Steps of the last loop along which the source offset is linear. */
typedef struct {
    const char *start, *count; /* of the loop */
    VariableTexts first;       /* the variables at its first step */
    VariableTexts each;        /* and at each step */
    const char *step;          /* in the source */
} StraightRun;

const char *length_text(KernelPrinter *printer, const Remap *remap) {
    const char *name = printer->remap_names[remap - printer->nest->remaps];
    return size_text(printer, remap->source->length, FORMAT(printer, "%s_length", name));
}

static const char *scale_part_text(void *printer, Sym size) {
    return size_text(printer, size, "resized");
}

static void declare_remap(KernelPrinter *printer, int b) {
    const Remap *remap = &printer->nest->remaps[b];
    const char *helper = REMAP_HELPERS[remap->source->kind].value;
    const char *value = linear_text(printer, remap->position, values_by_name(printer));
    if (remap->source->kind == REMAP_PICK) {
        value = pick_text(printer->kernels->names.definitions, remap->source->pick, value,
                          (SizePrinter){scale_part_text, printer});
    } else if (helper) {
        value = FORMAT(printer, "%s%s(%s, %s)", printer->out.prefix, helper, value,
                       length_text(printer, remap));
    }
    writer_line(&printer->out, "const int64_t %s = %s;", printer->remap_names[b], value);
}

/* Declares those that depend on no loop in `closed`, and are not declared yet. */
static void declare_ready_remaps(KernelPrinter *printer, const bool *closed, bool *declared) {
    for (int b = 0; b < printer->nest->remap_count; b++) {
        if (!declared[b] && !remap_depends_on(printer->nest, &printer->nest->remaps[b], closed)) {
            declare_remap(printer, b);
            declared[b] = true;
        }
    }
}

void print_outer_remaps(KernelPrinter *printer) {
    bool *declared = ARENA_ARRAY(printer->arena, bool, (size_t)printer->nest->remap_count);
    declare_ready_remaps(printer, printer->in_block, declared);
}

/* Elements. */

static const char **operand_texts(KernelPrinter *printer, VariableTexts values) {
    const char **texts = ARENA_ARRAY(printer->arena, const char *, printer->nest->operands.count);
    for (size_t i = 0; i < printer->nest->operands.count; i++) {
        texts[i] = operand_text(printer, i, values);
    }
    return texts;
}

static const char *changed_text(KernelPrinter *printer, const char *element, VariableTexts values) {
    if (!printer->steps.function) {
        return element;
    }
    const char **operands = operand_texts(printer, values);
    for (size_t i = 0; i < printer->nest->operands.count; i++) {
        element = joined_text(printer, element, ", ", operands[i]);
    }
    return FORMAT(printer, "%s(%s)", printer->steps.function, element);
}

const char *fill_text(KernelPrinter *printer, const Remap *remap, VariableTexts values) {
    return value_of_fill(printer->kernels->names.definitions, printer->nest->map, remap->source,
                         operand_texts(printer, values));
}

const char *outside_text(KernelPrinter *printer, const Remap *remap, const char *position) {
    return FORMAT(printer, "%soutside(%s, %s)", printer->out.prefix, position,
                  length_text(printer, remap));
}

static void print_store(KernelPrinter *printer, const char *value) {
    const char *index = target_index(printer, block_target(printer), values_by_name(printer));
    writer_line(&printer->out, "to[%s] = %s;", index, value);
}

static const char *end_text(const KernelPrinter *printer, const StraightRun *run) {
    return str_equal(run->count, "run") ? sum_text(printer, run->start, run->count)
                                        : printer->loops[printer->nest->loop_count - 1].to;
}

/* With no run, one element. */
static void print_stores(KernelPrinter *printer, const StraightRun *run, const char *value) {
    if (!run) {
        print_store(printer, value);
        return;
    }
    const char *index = printer->loops[printer->nest->loop_count - 1].index;
    const char *end = end_text(printer, run);
    writer_open(&printer->out, "for (int64_t %s = %s; %s < %s; %s++)", index, run->start, index,
                end, index);
    print_store(printer, value);
    writer_close(&printer->out);
}

static void print_run_with_step(KernelPrinter *printer, const StraightRun *run, const char *step) {
    const LoopNest *nest = printer->nest;
    const char *at = linear_text(printer, nest->offset, run->first);
    if (str_equal(step, "1") && !printer->steps.function) {
        const char *index = target_index(printer, block_target(printer), run->first);
        const char *bytes = FORMAT(printer, "%d", plan_source_bytes(printer->plan));
        writer_line(&printer->out, "$$copy_run(&to[%s], &src[%s], %s);", index, at,
                    product_text(printer, run->count, bytes));
        return;
    }
    const char *index = printer->loops[nest->loop_count - 1].index;
    const char *along = product_text(printer, difference_text(printer, index, run->start), step);
    const char *element = FORMAT(printer, "src[%s]", sum_text(printer, at, along));
    if (!printer->steps.function) {
        print_stores(printer, run, element);
        return;
    }
    ChangedRun changed = changed_run_along_last_loop(printer, run->each);
    changed.from = run->start;
    changed.to = end_text(printer, run);
    changed.source = element;
    changed.step = str_equal(step, "1") ? NULL : step;
    print_changed_run(printer, &changed);
}

static void print_data(KernelPrinter *printer, const StraightRun *run) {
    if (!run) {
        VariableTexts values = values_by_name(printer);
        const char *offset = linear_text(printer, printer->nest->offset, values);
        print_store(printer, changed_text(printer, FORMAT(printer, "src[%s]", offset), values));
    } else if (str_equal(run->step, "step")) {
        writer_open(&printer->out, "if (step == 1)");
        print_run_with_step(printer, run, "1");
        writer_reopen(&printer->out, "else");
        print_run_with_step(printer, run, "step");
        writer_close(&printer->out);
    } else {
        print_run_with_step(printer, run, run->step);
    }
}

/* One branch for each value of the padding, and the last for the data. */
static void print_branches(KernelPrinter *printer, const StraightRun *run) {
    const LoopNest *nest = printer->nest;
    VariableTexts first = run ? run->first : values_by_name(printer);
    VariableTexts each = run ? run->each : first;
    int depth = printer->out.depth;
    for (int b = 0; b < nest->remap_count;) {
        const char *fill = NULL;
        const char *condition = NULL;
        for (; b < nest->remap_count; b++) {
            const Remap *remap = &nest->remaps[b];
            if (remap->source->kind != REMAP_FILL) {
                continue;
            }
            if (fill && !str_equal(fill, fill_text(printer, remap, each))) {
                break;
            }
            fill = fill_text(printer, remap, each);
            condition = joined_text(printer, condition, " || ",
                                    outside_text(printer, remap, first[nest->loop_count + b]));
        }
        if (fill) {
            if (printer->out.depth == depth) {
                writer_open(&printer->out, "if (%s)", condition);
            } else {
                writer_reopen(&printer->out, "else if (%s)", condition);
            }
            print_stores(printer, run, fill);
        }
    }
    if (printer->out.depth > depth) {
        writer_reopen(&printer->out, "else");
    }
    print_data(printer, run);
    close_blocks(printer, depth);
}

/* Runs. */

static StraightRun whole_run(KernelPrinter *printer) {
    int last = printer->nest->loop_count - 1;
    StraightRun run = {printer->loops[last].from, steps_text(printer, last),
                       values_by_name(printer), values_by_name(printer), NULL};
    run.first[last] = run.start;
    run.step = loop_size_text(printer, printer->nest->offset.coefficients[last], last, "stride");
    return run;
}

static const char *step_text(KernelPrinter *printer, Linear linear, VariableTexts steps) {
    linear.constant = sym_int(sym_pool(linear.constant), 0);
    return linear_text(printer, linear, steps);
}

/* Declares the remap as a first value and a step, and shortens `run` to where that holds. */
static void declare_straight_remap(KernelPrinter *printer, int b, StraightRun *run,
                                   VariableTexts steps) {
    const Remap *remap = &printer->nest->remaps[b];
    const char *name = printer->remap_names[b];
    int variable = printer->nest->loop_count + b;
    const char *step = step_text(printer, remap->position, steps);
    writer_line(&printer->out, "const $ramp %s = $%s(%s, %s, %s, &run);", name,
                REMAP_HELPERS[remap->source->kind].run,
                linear_text(printer, remap->position, run->first), step,
                length_text(printer, remap));
    run->first[variable] = FORMAT(printer, "%s.first", name);
    steps[variable] = remap->source->kind == REMAP_FILL ? step : FORMAT(printer, "%s.step", name);
    const char *along = difference_text(printer, run->each[printer->nest->loop_count - 1], "at");
    run->each[variable] =
        sum_text(printer, run->first[variable], product_text(printer, along, steps[variable]));
}

static void print_cut_runs(KernelPrinter *printer, const bool *declared) {
    const LoopNest *nest = printer->nest;
    int last = nest->loop_count - 1;
    const LoopText *loop = &printer->loops[last];
    StraightRun run = {"at", "run", values_by_name(printer), values_by_name(printer), NULL};
    VariableTexts steps = ARENA_ARRAY(printer->arena, const char *, (size_t)nest_variables(nest));
    run.first[last] = "at";
    steps[last] = "1";
    writer_open(&printer->out, "for (int64_t at = %s, run; at < %s; at += run)", loop->from,
                loop->to);
    writer_line(&printer->out, "run = %s - at;", loop->to);
    for (int b = 0; b < nest->remap_count; b++) {
        if (!declared[b]) {
            declare_straight_remap(printer, b, &run, steps);
        }
    }
    run.step = step_text(printer, nest->offset, steps);
    if (code_mentions(run.step, "step")) {
        writer_line(&printer->out, "const int64_t step = %s;", run.step);
        run.step = "step";
    }
    print_branches(printer, &run);
    writer_close(&printer->out);
}

static bool moves_a_remap(const LoopNest *nest, int loop) {
    for (int b = 0; b < nest->remap_count; b++) {
        if (nest->remaps[b].depends[loop]) {
            return true;
        }
    }
    return false;
}

void print_exact_loops(KernelPrinter *printer, const bool *open) {
    const LoopNest *nest = printer->nest;
    int last = nest->loop_count - 1;
    int depth = printer->out.depth;
    bool *closed = plan_block_loops(printer->plan);
    bool *declared = ARENA_ARRAY(printer->arena, bool, (size_t)nest->remap_count);
    bool last_has_remaps = moves_a_remap(nest, last);
    for (int b = 0; b < nest->remap_count; b++) {
        declared[b] = !remap_depends_on(nest, &nest->remaps[b], closed);
    }
    for (int k = 0; open && k <= last; k++) {
        closed[k] &= !open[k];
    }
    declare_ready_remaps(printer, closed, declared);
    bool by_runs = closed[last] && (!last_has_remaps || plan_cuts_runs(printer->plan));
    /* A repair's elements are in the cache, so the loops that feed a remap can go outermost. */
    for (int pass = open ? 0 : 1; pass < 2; pass++) {
        for (int k = 0; k < nest->loop_count - by_runs; k++) {
            if (closed[k] && (pass == 1 || moves_a_remap(nest, k))) {
                open_block_loop(printer, k);
                closed[k] = false;
                declare_ready_remaps(printer, closed, declared);
            }
        }
    }
    if (by_runs && last_has_remaps) {
        print_cut_runs(printer, declared);
    } else {
        StraightRun run = whole_run(printer);
        print_branches(printer, by_runs ? &run : NULL);
    }
    close_blocks(printer, depth);
}
