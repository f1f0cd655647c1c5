/*
 * Value steps after a microkernel. The microkernel leaves the source's elements in `raw`, in the
 * result's order, so that the arithmetic is one long loop, on whole vectors where it can be.
 */
#include "codegen/kernel/lanes.h"
#include "codegen/kernel/printer.h"

const char *operand_text(KernelPrinter *printer, size_t operand, VariableTexts values) {
    return FORMAT(printer, "%s[%s]", printer->steps.operands.items[operand].table,
                  linear_text(printer, printer->nest->operands.items[operand], values));
}

static const char *repeated_name(const KernelPrinter *printer, size_t operand) {
    return FORMAT(printer, "%srepeated%zu", printer->out.prefix, operand);
}

void print_change_setup(KernelPrinter *printer) {
    const Plan *plan = printer->plan;
    const LoopNest *nest = printer->nest;
    const char *pitch = microkernel_target(printer).row_pitch;
    /* Past a border, the microkernel may bring bytes that are no bool. */
    bool is_bool = nest->map->source_dtype == DTYPE_BOOL;
    declare_block_buffer(printer, is_bool ? DTYPE_UINT8 : nest->map->source_dtype, "raw", 0);
    VariableTexts values = values_by_name(printer);
    values[nest->loop_count - 1] =
        FORMAT(printer, "(element %% %s)", printer->loops[nest->loop_count - 1].high);
    for (size_t i = 0; i < nest->operands.count; i++) {
        if (plan->changes.repeated[i]) {
            declare_array(printer, printer->steps.operands.items[i].type, sizeof(double),
                          repeated_name(printer, i), stage_pitch(plan));
            writer_open(&printer->out, "for (int64_t element = 0; element < %s; element++)", pitch);
            writer_line(&printer->out, "%s[element] = %s;", repeated_name(printer, i),
                        operand_text(printer, i, values));
            writer_close(&printer->out);
        }
    }
}

/* How the operand moves along the last loop: 0, 1, or -1 for any other way. */
static int operand_step(const KernelPrinter *printer, size_t operand) {
    const LoopNest *nest = printer->nest;
    int last = nest->loop_count - 1;
    Linear offset = nest->operands.items[operand];
    for (int b = 0; b < nest->remap_count; b++) {
        if (nest->remaps[b].depends[last] && linear_has(offset, nest->loop_count + b)) {
            return -1;
        }
    }
    if (!linear_has(offset, last)) {
        return 0;
    }
    return sym_is_int(offset.coefficients[last], 1) ? 1 : -1;
}

static bool has_float16(const IndexMap *map) {
    bool has = map->source_dtype == DTYPE_FLOAT16;
    for (size_t i = 0; i < map->changes.count; i++) {
        has = has || map->changes.items[i].value.to == DTYPE_FLOAT16;
    }
    return has;
}

/* Elements that lie apart are worth collecting only for the conversions of float16. */
static bool takes_vectors(const KernelPrinter *printer, const ChangedRun *run) {
    const IndexMap *map = printer->nest->map;
    if (map->changes.items[0].table) {
        return lanes_suit(printer->set, map) && !run->step &&
               (printer->nest->operands.count == 0 || run->operand_steps[0] == 0);
    }
    bool takes = lanes_suit(printer->set, map) && (!run->step || has_float16(map));
    for (size_t i = 0; i < printer->nest->operands.count; i++) {
        takes = takes && run->operand_steps[i] >= 0;
    }
    return takes;
}

static Lanes load_source(LanePrinter *lanes, const KernelPrinter *printer, const ChangedRun *run) {
    DType dtype = printer->nest->map->source_dtype;
    if (!run->step) {
        return lanes_load(lanes, FORMAT(printer, "&%s", run->source), dtype);
    }
    writer_line(&lanes->body,
                "%s $apart[%d];\n"
                "for (int $lane = 0; $lane < %d; $lane++) {\n"
                "    $apart[$lane] = (&%s)[$lane * (%s)];\n"
                "}",
                printer->source_type, lanes->count, lanes->count, run->source, run->step);
    return lanes_load(lanes, writer_expand(&lanes->body, "$apart"), dtype);
}

static void print_vector_steps(LanePrinter *lanes, const KernelPrinter *printer,
                               const ChangedRun *run) {
    const IndexMap *map = printer->nest->map;
    if (map->changes.items[0].table) {
        lanes_store_looked_up(lanes, FORMAT(printer, "&%s", run->target), map->changes.items,
                              printer->nest->operands.count ? run->operands[0] : "0",
                              FORMAT(printer, "&%s", run->source), 1);
        return;
    }
    Lanes value = load_source(lanes, printer, run);
    size_t operands = 0;
    for (size_t i = 0; i < map->changes.count; i++) {
        const ValueChange *change = &map->changes.items[i].value;
        Lanes operand = {0};
        if (change->constant) {
            DType dtype = printer->steps.operands.items[operands].dtype;
            const char *text = run->operands[operands];
            operand = run->operand_steps[operands++]
                          ? lanes_load(lanes, FORMAT(printer, "&%s", text), dtype)
                          : lanes_repeat(lanes, text, dtype);
        }
        value = lanes_change(lanes, change, value, operand);
    }
    lanes_store(lanes, FORMAT(printer, "&%s", run->target), value);
}

void print_changed_run(KernelPrinter *printer, const ChangedRun *run) {
    Writer *out = &printer->out;
    int depth = out->depth;
    if (takes_vectors(printer, run)) {
        LanePrinter lanes = lanes_start(printer->kernels, printer->set);
        print_vector_steps(&lanes, printer, run);
        lanes_print_loop(&lanes, run->index, run->from, run->to, out);
    } else {
        writer_open(out, "for (int64_t %s = %s; %s < %s; %s++)", run->index, run->from, run->index,
                    run->to, run->index);
    }
    const char *arguments = run->source;
    for (size_t i = 0; i < printer->nest->operands.count; i++) {
        arguments = joined_text(printer, arguments, ", ", run->operands[i]);
    }
    writer_line(out, "%s = %s(\n    %s);", run->target, printer->steps.function, arguments);
    close_blocks(printer, depth);
}

ChangedRun changed_run_along_last_loop(KernelPrinter *printer, VariableTexts values) {
    const LoopNest *nest = printer->nest;
    const LoopText *loop = &printer->loops[nest->loop_count - 1];
    ChangedRun run = {
        .index = loop->index,
        .from = loop->from,
        .to = loop->to,
        .target = FORMAT(printer, "to[%s]", target_index(printer, block_target(printer), values)),
        .operands = ARENA_ARRAY(printer->arena, const char *, nest->operands.count),
        .operand_steps = ARENA_ARRAY(printer->arena, int, nest->operands.count)};
    for (size_t i = 0; i < nest->operands.count; i++) {
        run.operands[i] = operand_text(printer, i, values);
        run.operand_steps[i] = operand_step(printer, i);
    }
    return run;
}

/* The loops from the first flat one on run as one. With none, the last loop is the run. */
void print_changes(KernelPrinter *printer) {
    const LoopNest *nest = printer->nest;
    const Changes *changes = &printer->plan->changes;
    int last = nest->loop_count - 1;
    bool follows_last = changes->first_flat_loop > last && printer->in_block[last] &&
                        printer->plan->row_loop != last;
    VariableTexts values = values_at_block_start(printer);
    int depth = printer->out.depth;
    for (int k = 0; k < changes->first_flat_loop; k++) {
        if (printer->in_block[k] && !(follows_last && k == last)) {
            open_block_loop(printer, k);
        }
        values[k] = printer->in_block[k] ? printer->loops[k].index : values[k];
    }
    ChangedRun run = changed_run_along_last_loop(printer, values);
    const char *from = target_index(printer, microkernel_target(printer), values);
    if (!follows_last) {
        run.index = "element";
        run.from = "0";
        run.to = changes->first_flat_loop > last ? "1"
                                                 : elements_text(printer, changes->first_flat_loop);
        from = sum_text(printer, from, run.index);
        run.target = FORMAT(
            printer, "to[%s]",
            sum_text(printer, target_index(printer, block_target(printer), values), run.index));
    }
    for (size_t i = 0; !follows_last && i < nest->operands.count; i++) {
        run.operand_steps[i] = changes->repeated[i];
        if (changes->repeated[i]) {
            run.operands[i] = FORMAT(printer, "%s[element]", repeated_name(printer, i));
        }
    }
    run.source = FORMAT(printer, "raw[%s]", from);
    print_changed_run(printer, &run);
    close_blocks(printer, depth);
}
