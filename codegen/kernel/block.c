/* One block: the mover or, where that is not safe, checked copies; then value steps and borders. */
#include "codegen/kernel/printer.h"

Linear straight_offset(const Printer *printer) {
    return nest_straighten(printer->nest, printer->nest->offset, printer->in_block);
}

const char *mover_to_text(Printer *printer, Values values, const char *more) {
    Target target = mover_target(printer);
    const char *index = sum_text(printer, target_index(printer, target, values), more);
    return FORMAT(printer, "&%s[%s]", target.base, index);
}

const char *mover_from_text(Printer *printer, Values values) {
    return FORMAT(printer, "&src[%s]", linear_text(printer, straight_offset(printer), values));
}

void print_mover_setup(Printer *printer) {
    const Mover *mover = &printer->plan->mover;
    if (mover->kind != MOVER_EXACT && printer->steps.function) {
        print_change_setup(printer);
    }
    if (mover->column_table) {
        print_column_table(printer);
    }
}

/* Whether the straight offset can be outside the source. It is at elements that will be mended. */
static bool may_stray(const Printer *printer) {
    for (int b = 0; b < printer->nest->bend_count; b++) {
        if (bend_depends_on(printer->nest, &printer->nest->bends[b], printer->in_block)) {
            return true;
        }
    }
    return false;
}

const char *source_length_text(Printer *printer) {
    return size_text(printer, printer->source_length, "source_length");
}

/* That all which the mover reads is in the source; or NULL if it always is. */
static const char *inside_condition(Printer *printer) {
    const Mover *mover = &printer->plan->mover;
    const char *condition = NULL;
    Linear offset = straight_offset(printer);
    if (may_stray(printer)) {
        condition = both_text(printer, condition,
                              FORMAT(printer, "%s >= 0", extreme_text(printer, offset, 0, false)));
    }
    if (may_stray(printer) || mover->overread) {
        offset.constant = sym_add_int(offset.constant, mover->overread);
        condition = both_text(printer, condition,
                              FORMAT(printer, "%s < %s", extreme_text(printer, offset, 0, true),
                                     source_length_text(printer)));
    }
    return condition;
}

/* What the mover does, a run or an element at a time, and reading nothing outside the source. */
static void print_checked_copies(Printer *printer) {
    const Plan *plan = printer->plan;
    int last = printer->nest->loop_count - 1;
    bool by_runs = sym_is_int(plan->strides[last], 1);
    int first_in_run = !by_runs                         ? last + 1
                       : plan->mover.kind == MOVER_RUNS ? plan->mover.first_column_loop
                                                        : last;
    Values values = values_at_block_start(printer);
    int depth = printer->out.depth;
    for (int k = 0; k < first_in_run; k++) {
        if (printer->in_block[k]) {
            open_block_loop(printer, k);
            values[k] = printer->loops[k].index;
        }
    }
    const char *to = mover_to_text(printer, values, "0");
    const char *bytes = source_bytes_text(printer, elements_text(printer, first_in_run));
    if (may_stray(printer)) {
        const char *offset = linear_text(printer, straight_offset(printer), values);
        writer_line(&printer->out, "$copy_inside(%s, src, %s,\n    %s, %s);", to,
                    source_bytes_text(printer, source_length_text(printer)),
                    source_bytes_text(printer, offset), bytes);
    } else {
        writer_line(&printer->out, "$copy_run(%s, %s, %s);", to, mover_from_text(printer, values),
                    bytes);
    }
    close_blocks(printer, depth);
}

static void print_moves(Printer *printer) {
    MoverKind kind = printer->plan->mover.kind;
    const char *inside = inside_condition(printer);
    const char *condition = kind == MOVER_RUNS ? NULL : tiles_room_condition(printer);
    bool by_columns = printer->plan->mover.checks_columns && may_stray(printer);
    if (by_columns) {
        writer_line(&printer->out, "const bool inside = %s;", inside);
    } else {
        condition = both_text(printer, condition, inside);
    }
    if (condition) {
        writer_open(&printer->out, "if (%s)", condition);
    }
    if (kind == MOVER_RUNS) {
        print_runs(printer);
    } else {
        print_tiles(printer, by_columns);
    }
    if (condition) {
        writer_reopen(&printer->out, "else");
        print_checked_copies(printer);
        writer_close(&printer->out);
    }
}

/* That no padding has the whole block in it; or NULL if none can. */
static const char *data_condition(Printer *printer) {
    const Nest *nest = printer->nest;
    const char *condition = NULL;
    for (int b = 0; b < nest->bend_count; b++) {
        const Bend *bend = &nest->bends[b];
        if (bend->source->kind == BEND_FILL && !bend_depends_on(nest, bend, printer->in_block)) {
            const char *outside = outside_text(printer, bend, printer->bend_names[b]);
            condition = both_text(printer, condition, FORMAT(printer, "!%s", outside));
        }
    }
    return condition;
}

void print_block(Printer *printer) {
    if (printer->plan->mover.kind == MOVER_EXACT) {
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
    print_border_repairs(printer);
    if (condition) {
        writer_reopen(&printer->out, "else");
        print_exact_loops(printer, NULL);
        writer_close(&printer->out);
    }
}
