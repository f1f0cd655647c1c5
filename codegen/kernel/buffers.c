/* The buffers that a block is read from and made in, and addresses in them. */
#include "codegen/kernel/printer.h"

/* With a cache line to spare, and an odd number of them, so that rows spread over the sets. */
int64_t stage_pitch(const Plan *plan) {
    int64_t per_line = CACHE_LINE_BYTES / plan_result_bytes(plan);
    return (((int64_t)wide_ceil_div(plan->row_capacity, per_line) + 1) | 1) * per_line;
}

void declare_array(KernelPrinter *printer, const char *type, int element_bytes, const char *name,
                   int64_t count) {
    writer_line(&printer->out, "%s %s[%s];", type, name, number_text(printer, count));
    printer->stack_bytes += count * element_bytes;
}

void declare_block_buffer(KernelPrinter *printer, DType dtype, const char *name, int lead) {
    const char *type = c_type(dtype);
    const char *array = names_claim(&printer->names, FORMAT(printer, "%s_array", name));
    int64_t count = printer->plan->max_rows * stage_pitch(printer->plan) + lead;
    int64_t bytes = count * dtype_size(dtype);
    const char *start = array;
    if (printer->plan->may_stream) {
        count += (int64_t)wide_min(bytes, PAGE_BYTES) / dtype_size(dtype);
        start = FORMAT(printer, "(%s *)%son_fewest_pages(%s, %s)", type, printer->out.prefix, array,
                       number_text(printer, bytes));
    }
    declare_array(printer, FORMAT(printer, "_Alignas(64) %s", type), dtype_size(dtype), array,
                  count);
    writer_line(&printer->out, "%s *const %s = $scratch(%s);", type, name,
                sum_text(printer, start, number_text(printer, lead)));
}

BlockBuffer result_target(KernelPrinter *printer, const char *base) {
    int rows = printer->plan->row_loop;
    if (rows == NO_LOOP) {
        return (BlockBuffer){base, NULL};
    }
    Sym stride = printer->nest->loops[rows].result_stride;
    return (BlockBuffer){base, loop_size_text(printer, stride, rows, "pitch")};
}

BlockBuffer block_target(KernelPrinter *printer) {
    return printer->plan->may_stream ? (BlockBuffer){"to", "pitch"} : result_target(printer, "to");
}

const char *target_stride(KernelPrinter *printer, BlockBuffer target, int loop) {
    if (loop == printer->plan->row_loop) {
        return target.row_pitch;
    }
    return loop_size_text(printer, printer->nest->loops[loop].result_stride, loop, "pitch");
}

const char *target_index(KernelPrinter *printer, BlockBuffer target, VariableTexts values) {
    const char *text = "0";
    for (int k = 0; k < printer->nest->loop_count; k++) {
        if (printer->in_block[k]) {
            const char *steps = difference_text(printer, values[k], printer->loops[k].from);
            text = sum_text(printer, text,
                            product_text(printer, steps, target_stride(printer, target, k)));
        }
    }
    return text;
}

Linear straight_offset(const KernelPrinter *printer) {
    return nest_straighten(printer->nest, printer->nest->offset, printer->in_block);
}

BlockBuffer microkernel_target(KernelPrinter *printer) {
    if (!printer->steps.function) {
        return block_target(printer);
    }
    return (BlockBuffer){"raw", str_from_wide(printer->arena, stage_pitch(printer->plan))};
}

const char *microkernel_to_text(KernelPrinter *printer, VariableTexts values, const char *more) {
    BlockBuffer target = microkernel_target(printer);
    const char *index = sum_text(printer, target_index(printer, target, values), more);
    return FORMAT(printer, "&%s[%s]", target.base, index);
}

const char *microkernel_from_text(KernelPrinter *printer, VariableTexts values) {
    return FORMAT(printer, "&src[%s]", linear_text(printer, straight_offset(printer), values));
}

const char *source_length_text(KernelPrinter *printer) {
    return size_text(printer, printer->source_length, "source_length");
}
