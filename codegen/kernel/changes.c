/*
 * Value steps after a microkernel. The microkernel leaves the source's elements in `raw`, in the
 * result's order, so that the arithmetic is one long plain loop, which compilers vectorise.
 */
#include "codegen/kernel/printer.h"

BlockBuffer microkernel_target(KernelPrinter *printer) {
    if (!printer->steps.function) {
        return block_target(printer);
    }
    return (BlockBuffer){"raw", str_from_wide(printer->arena, stage_pitch(printer->plan))};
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

void print_changes(KernelPrinter *printer) {
    const LoopNest *nest = printer->nest;
    const Changes *changes = &printer->plan->changes;
    VariableTexts values = values_at_block_start(printer);
    int depth = printer->out.depth;
    for (int k = 0; k < changes->first_flat_loop; k++) {
        if (printer->in_block[k]) {
            open_block_loop(printer, k);
            values[k] = printer->loops[k].index;
        }
    }
    const char *element = "0";
    if (changes->first_flat_loop < nest->loop_count) {
        writer_open(&printer->out, "for (int64_t element = 0; element < %s; element++)",
                    elements_text(printer, changes->first_flat_loop));
        element = "element";
    }
    const char *from = target_index(printer, microkernel_target(printer), values);
    const char *arguments = FORMAT(printer, "raw[%s]", sum_text(printer, from, element));
    for (size_t i = 0; i < nest->operands.count; i++) {
        const char *operand = changes->repeated[i]
                                  ? FORMAT(printer, "%s[element]", repeated_name(printer, i))
                                  : operand_text(printer, i, values);
        arguments = joined_text(printer, arguments, ", ", operand);
    }
    const char *to = target_index(printer, block_target(printer), values);
    writer_line(&printer->out, "to[%s] = %s(\n    %s);", sum_text(printer, to, element),
                printer->steps.function, arguments);
    close_blocks(printer, depth);
}
