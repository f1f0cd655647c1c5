/* The loops of the microkernel that copies short runs. */
#include "codegen/kernel/printer.h"

enum {
    MOST_UNROLLED = 16
};

static bool is_unrolled(const KernelPrinter *printer, int loop) {
    Wide steps = 1;
    for (int k = loop; k < printer->plan->microkernel.first_column_loop; k++) {
        Sym extent = printer->nest->loops[k].extent;
        if (!sym_is_constant(extent) || printer->plan->loops[k].tile ||
            k < printer->nest->ranged_loops) {
            return false;
        }
        steps *= sym_value(extent);
    }
    return steps <= MOST_UNROLLED;
}

/* The narrow loop has steps `from` up to `to`. */
static void print_run_loops(KernelPrinter *printer, int move_bytes, const char *from,
                            const char *to) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    VariableTexts values = values_at_block_start(printer);
    int depth = printer->out.depth;
    for (int k = 0; k < microkernel->first_column_loop; k++) {
        const LoopText *loop = &printer->loops[k];
        bool narrow = from && k == microkernel->narrow_loop;
        if (!printer->in_block[k]) {
            continue;
        }
        if (is_unrolled(printer, k)) {
            writer_line(&printer->out, "#pragma GCC unroll %d", MOST_UNROLLED);
        }
        values[k] = loop->index;
        writer_open(&printer->out, "for (int64_t %s = %s; %s < %s; %s++)", loop->index,
                    narrow ? from : loop->from, loop->index, narrow ? to : loop->to, loop->index);
    }
    const char *bytes =
        move_bytes
            ? number_text(printer, move_bytes)
            : source_bytes_text(printer, elements_text(printer, microkernel->first_column_loop));
    writer_line(&printer->out, "$$copy_run(%s, %s, %s);", microkernel_to_text(printer, values, "0"),
                microkernel_from_text(printer, values), bytes);
    close_blocks(printer, depth);
}

void print_runs(KernelPrinter *printer) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    if (!microkernel->move_bytes) {
        print_run_loops(printer, 0, NULL, NULL);
        return;
    }
    const LoopText *narrow = &printer->loops[microkernel->narrow_loop];
    const char *last_step = sum_text(printer, narrow->to, "-1");
    writer_comment(&printer->out,
                   "Each move is wider than its run. Later runs overwrite the excess.");
    print_run_loops(printer, microkernel->move_bytes, narrow->from, last_step);
    print_run_loops(printer, 0, last_step, narrow->to);
}

void print_streamed_runs(KernelPrinter *printer) {
    const Prefetch *prefetch = &printer->plan->prefetch;
    int first = printer->plan->microkernel.first_column_loop;
    int depth = printer->out.depth;
    VariableTexts values = open_block_loops(printer, first);
    writer_line(&printer->out, "$$stream_lines(&out[%s], %s,\n        (%s) / 64, &ahead, %d, %d);",
                target_index(printer, result_target(printer, "out"), values),
                microkernel_from_text(printer, values),
                source_bytes_text(printer, elements_text(printer, first)), prefetch->streams,
                prefetch->bytes_per_line);
    close_blocks(printer, depth);
}
