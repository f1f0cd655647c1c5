/* One block: the microkernel or, where that is not safe, checked copies; then value steps and
 * borders. */
#include "codegen/kernel/printer.h"

void print_microkernel_setup(KernelPrinter *printer) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    if (microkernel->kind != MICROKERNEL_EXACT && printer->steps.function) {
        print_change_setup(printer);
    }
    if (microkernel->column_table) {
        print_column_table(printer);
    }
    if (microkernel->permutation && microkernel->permutation->fill) {
        print_fill_vector(printer);
    }
}

/* Whether the straight offset can be outside the source. It is at elements that will be fixed. */
static bool may_stray(const KernelPrinter *printer) {
    for (int b = 0; b < printer->nest->remap_count; b++) {
        if (remap_depends_on(printer->nest, &printer->nest->remaps[b], printer->in_block)) {
            return true;
        }
    }
    return false;
}

const char *inside_condition(KernelPrinter *printer) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    const char *condition = NULL;
    Linear offset = straight_offset(printer);
    if (may_stray(printer)) {
        condition = both_text(printer, condition,
                              FORMAT(printer, "%s >= 0", extreme_text(printer, offset, 0, false)));
    }
    if (may_stray(printer) || microkernel->overread) {
        offset.constant = sym_add_int(offset.constant, microkernel->overread);
        condition = both_text(printer, condition,
                              FORMAT(printer, "%s < %s", extreme_text(printer, offset, 0, true),
                                     source_length_text(printer)));
    }
    return condition;
}

/* As inside_condition, over only the steps that a permutation reads. */
static const char *reads_inside_condition(KernelPrinter *printer) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    LoopText *loops = printer->loops;
    int count = printer->nest->loop_count;
    printer->loops = arena_copy(printer->arena, loops, (size_t)count * sizeof *loops);
    for (int k = microkernel->first_column_loop + 1; microkernel->permutation && k < count; k++) {
        printer->loops[k].from = number_text(printer, microkernel->permutation->read[k].first);
        printer->loops[k].to = number_text(printer, microkernel->permutation->read[k].last + 1);
    }
    const char *condition = inside_condition(printer);
    printer->loops = loops;
    return condition;
}

/* What the microkernel does, a run or an element at a time, reading only inside the source. */
static void print_checked_copies(KernelPrinter *printer) {
    const Plan *plan = printer->plan;
    int last = printer->nest->loop_count - 1;
    bool by_runs = sym_is_int(plan->strides[last], 1);
    int first_in_run = by_runs ? last : last + 1;
    if (by_runs && plan->microkernel.kind == MICROKERNEL_RUNS) {
        first_in_run = plan->microkernel.first_column_loop;
    }
    int depth = printer->out.depth;
    VariableTexts values = open_block_loops(printer, first_in_run);
    const char *to = microkernel_to_text(printer, values, "0");
    const char *bytes = source_bytes_text(printer, elements_text(printer, first_in_run));
    if (may_stray(printer)) {
        const char *offset = linear_text(printer, straight_offset(printer), values);
        writer_line(&printer->out, "$$copy_inside(%s, src, %s,\n    %s, %s);", to,
                    source_bytes_text(printer, source_length_text(printer)),
                    source_bytes_text(printer, offset), bytes);
    } else {
        writer_line(&printer->out, "$$copy_run(%s, %s, %s);", to,
                    microkernel_from_text(printer, values), bytes);
    }
    close_blocks(printer, depth);
}

static void print_moves(KernelPrinter *printer) {
    MicrokernelKind kind = printer->plan->microkernel.kind;
    const char *inside = reads_inside_condition(printer);
    const char *condition = kind == MICROKERNEL_RUNS ? NULL : tiles_room_condition(printer);
    bool by_columns = printer->plan->microkernel.checks_columns && inside;
    if (by_columns) {
        writer_line(&printer->out, "const bool inside = %s;", inside);
    } else {
        condition = both_text(printer, condition, inside);
    }
    if (condition) {
        writer_open(&printer->out, "if (%s)", condition);
    }
    if (kind == MICROKERNEL_RUNS) {
        print_runs(printer);
    } else {
        print_tiles(printer, by_columns);
    }
    if (condition) {
        writer_reopen(&printer->out, "else");
        print_checked_copies(printer);
        print_border_repairs(printer, true);
        writer_close(&printer->out);
    }
}

void print_block(KernelPrinter *printer) {
    if (printer->plan->microkernel.kind == MICROKERNEL_EXACT) {
        print_exact_loops(printer, NULL);
        return;
    }
    const char *condition = data_condition(printer);
    if (condition) {
        writer_open(&printer->out, "if (%s)", condition);
    }
    print_moves(printer);
    if (printer->steps.function) {
        print_changes(printer);
    }
    print_border_repairs(printer, false);
    if (condition) {
        writer_reopen(&printer->out, "else");
        print_exact_loops(printer, NULL);
        writer_close(&printer->out);
    }
}
