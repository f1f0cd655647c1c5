/* One block: the mover where it is safe, then value steps and borders; else the exact loops. */
#include "codegen/kernel/printer.h"

enum {
    MOST_UNROLLED = 16
};

static const char *number(const Printer *printer, int64_t value) {
    return str_from_wide(printer->arena, value);
}

static const char *in_bytes(const Printer *printer, const char *elements) {
    return product_text(printer, elements, number(printer, plan_source_bytes(printer->plan)));
}

static Linear straight_offset(const Printer *printer) {
    return nest_straighten(printer->nest, printer->nest->offset, printer->in_block);
}

static const char *to_text(Printer *printer, Values values, const char *more) {
    Target target = mover_target(printer);
    const char *index = sum_text(printer, target_index(printer, target, values), more);
    return FORMAT(printer, "&%s[%s]", target.base, index);
}

static const char *from_text(Printer *printer, Values values) {
    return FORMAT(printer, "&src[%s]", linear_text(printer, straight_offset(printer), values));
}

/* Units in a vector, which the preprocessor knows. */
static const char *vector_units(const Printer *printer) {
    int bytes = printer->plan->mover.network.unit_bytes;
    const char *vector = FORMAT(printer, "%sVECTOR_BYTES", printer->out.prefix);
    return bytes == 1 ? vector : FORMAT(printer, "%s / %d", vector, bytes);
}

static const char *column_count(const Printer *printer) {
    const char *count = "1";
    for (int k = plan_last_loop(printer->plan); k >= printer->plan->mover.first_column_loop; k--) {
        count = product_text(printer, steps_text(printer, k), count);
    }
    return count;
}

void print_mover_setup(Printer *printer) {
    const Plan *plan = printer->plan;
    const Mover *mover = &plan->mover;
    if (mover->kind != MOVER_EXACT && printer->steps.function) {
        print_change_setup(printer);
    }
    if (!mover->column_table) {
        return;
    }
    int64_t count = 1;
    const char *offset = "0";
    for (int k = plan_last_loop(plan); k >= mover->first_column_loop; k--) {
        Sym extent = printer->nest->loops[k].extent;
        const LoopPlan *loop = &plan->loops[k];
        Wide steps = loop->tile ? sym_value(loop->tile) + loop->least - 1 : sym_bounds(extent).high;
        const char *index =
            count == 1 ? "column" : FORMAT(printer, "column / %s", number(printer, count));
        if (k > mover->first_column_loop) {
            index = FORMAT(printer, "%s %% %s", index, number(printer, (int64_t)steps));
        }
        const char *stride = size_text(printer, straight_offset(printer).coefficients[k], "stride");
        offset = sum_text(printer, product_text(printer, index, stride), offset);
        count *= (int64_t)steps;
    }
    writer_line(&printer->out,
                "int64_t columns[%s]; /* where each starts in the source, in bytes */",
                number(printer, count));
    writer_open(&printer->out, "for (int64_t column = 0; column < %s; column++)",
                number(printer, count));
    writer_line(&printer->out, "columns[column] = %s;", in_bytes(printer, offset));
    writer_close(&printer->out);
}

/* Runs. */

static bool is_unrolled(const Printer *printer, int loop) {
    Wide steps = 1;
    for (int k = loop; k < printer->plan->mover.first_column_loop; k++) {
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
static void print_run_loops(Printer *printer, int move_bytes, const char *from, const char *to) {
    const Mover *mover = &printer->plan->mover;
    Values values = values_at_block_start(printer);
    int depth = printer->out.depth;
    for (int k = 0; k < mover->first_column_loop; k++) {
        const LoopText *loop = &printer->loops[k];
        bool narrow = from && k == mover->narrow_loop;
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
    const char *bytes = move_bytes
                            ? number(printer, move_bytes)
                            : in_bytes(printer, elements_text(printer, mover->first_column_loop));
    writer_line(&printer->out, "$copy_run(%s, %s, %s);", to_text(printer, values, "0"),
                from_text(printer, values), bytes);
    close_blocks(printer, depth);
}

static void print_runs(Printer *printer) {
    const Mover *mover = &printer->plan->mover;
    if (!mover->move_bytes) {
        print_run_loops(printer, 0, NULL, NULL);
        return;
    }
    const LoopText *narrow = &printer->loops[mover->narrow_loop];
    const char *last_step = sum_text(printer, narrow->to, "-1");
    writer_comment(&printer->out,
                   "Each move is wider than its run. Later runs overwrite the excess.");
    print_run_loops(printer, mover->move_bytes, narrow->from, last_step);
    print_run_loops(printer, 0, last_step, narrow->to);
}

/* Tiles. */

/* Steps through a range by tiles. The last tile moves back, to end with the range. */
static void open_tiles(Printer *printer, const char *index, const char *from, const char *to,
                       const char *tile) {
    const char *next = names_claim(&printer->names, FORMAT(printer, "%s_next", index));
    writer_open(&printer->out, "for (int64_t %s = %s; %s < %s; %s += %s)", next, from, next, to,
                next, tile);
    writer_line(&printer->out, "const int64_t %s = $min(%s, %s);", index, next,
                difference_text(printer, to, tile));
}

static const char *row_step(Printer *printer) {
    int source = printer->plan->mover.source_loop;
    return source == NO_LOOP
               ? "0"
               : in_bytes(printer, target_stride(printer, mover_target(printer), source));
}

static void print_transpose(Printer *printer, Values values) {
    const Mover *mover = &printer->plan->mover;
    Sym stride = straight_offset(printer).coefficients[mover->first_column_loop];
    const char *more = "0";
    const char *columns = in_bytes(printer, size_text(printer, stride, "stride"));
    if (mover->column_table) {
        more = product_text(printer, "column", number(printer, mover->unit));
        columns = "&columns[column]";
    }
    writer_line(&printer->out, "%s(%s, %s,\n    %s, %s);", printer->tile_function,
                to_text(printer, values, more), row_step(printer), from_text(printer, values),
                columns);
}

static void print_deinterleave(Printer *printer, Values values) {
    int source = printer->plan->mover.source_loop;
    const char *step = row_step(printer);
    if (source != NO_LOOP && sym_value(printer->plan->strides[source]) < 0) {
        values[source] = sum_text(printer, printer->loops[source].to, "-1");
        step = product_text(printer, step, "-1");
    }
    writer_line(&printer->out, "%s(%s, %s,\n    %s);", printer->tile_function,
                to_text(printer, values, "0"), step, from_text(printer, values));
}

static void print_interleave(Printer *printer, Values values) {
    writer_line(&printer->out, "%s(%s,\n    %s, columns);", printer->tile_function,
                to_text(printer, values, "0"), from_text(printer, values));
}

static void print_tile_call(Printer *printer, Values values) {
    static void (*const PRINTERS[MOVER_KIND_COUNT])(Printer *, Values) = {
        [MOVER_TRANSPOSE] = print_transpose,
        [MOVER_DEINTERLEAVE] = print_deinterleave,
        [MOVER_INTERLEAVE] = print_interleave,
    };
    PRINTERS[printer->plan->mover.kind](printer, values);
}

/* As open_tiles, with the last tile apart, so that the loop's addresses only need adding to. */
static void print_inner_tiles(Printer *printer, int k, const char *tile, Values values) {
    const LoopText *loop = &printer->loops[k];
    const char *last = difference_text(printer, loop->to, tile);
    writer_open(&printer->out, "for (int64_t %s = %s; %s < %s; %s += %s)", loop->index, loop->from,
                loop->index, last, loop->index, tile);
    values[k] = loop->index;
    print_tile_call(printer, values);
    writer_close(&printer->out);
    values[k] = last;
    print_tile_call(printer, values);
}

static void print_transposes(Printer *printer, Values values) {
    const Mover *mover = &printer->plan->mover;
    const LoopText *first = &printer->loops[mover->first_column_loop];
    if (mover->column_table) {
        open_tiles(printer, "column", "0", column_count(printer), vector_units(printer));
    } else {
        open_tiles(printer, first->index, first->from, first->to, vector_units(printer));
        values[mover->first_column_loop] = first->index;
    }
    if (printer->plan->loops[mover->source_loop].whole) {
        print_tile_call(printer, values);
    } else {
        print_inner_tiles(printer, mover->source_loop, number(printer, mover->network.output_count),
                          values);
    }
}

static void print_tiles(Printer *printer) {
    const Mover *mover = &printer->plan->mover;
    Values values = values_at_block_start(printer);
    int depth = printer->out.depth;
    for (int k = 0; k < mover->first_column_loop; k++) {
        if (printer->in_block[k] && k != mover->source_loop) {
            open_block_loop(printer, k);
            values[k] = printer->loops[k].index;
        }
    }
    if (mover->kind == MOVER_TRANSPOSE) {
        print_transposes(printer, values);
    } else if (mover->short_steps) {
        print_tile_call(printer, values);
    } else {
        print_inner_tiles(printer, plan_vector_loop(printer->plan), vector_units(printer), values);
    }
    close_blocks(printer, depth);
}

/* When the mover is safe. */

static const char *both(const Printer *printer, const char *a, const char *b) {
    return joined_text(printer, a, " &&\n    ", b);
}

static bool steps_vary(const Printer *printer, int k) {
    return k < printer->nest->ranged_loops || !sym_is_constant(printer->nest->loops[k].extent);
}

static const char *room_condition(Printer *printer) {
    const Plan *plan = printer->plan;
    const Mover *mover = &plan->mover;
    const char *condition = NULL;
    for (int k = 0; k < printer->nest->ranged_loops; k++) {
        if (plan->loops[k].whole) {
            const char *extent = size_text(printer, printer->nest->loops[k].extent, "extent");
            condition = both(printer, condition,
                             FORMAT(printer, "%s == %s", steps_text(printer, k), extent));
        }
    }
    int along = plan_vector_loop(plan);
    if (steps_vary(printer, along) && !mover->short_steps) {
        const char *count =
            mover->kind == MOVER_INTERLEAVE ? steps_text(printer, along) : column_count(printer);
        condition =
            both(printer, condition, FORMAT(printer, "%s >= %s", count, vector_units(printer)));
    }
    int source = mover->source_loop;
    if (mover->kind == MOVER_TRANSPOSE && !plan->loops[source].whole &&
        steps_vary(printer, source)) {
        condition = both(
            printer, condition,
            FORMAT(printer, "%s >= %d", steps_text(printer, source), mover->network.output_count));
    }
    return condition;
}

/* NULL if it always is. */
static const char *safety_condition(Printer *printer) {
    const Nest *nest = printer->nest;
    const Mover *mover = &printer->plan->mover;
    const char *condition = mover->kind == MOVER_RUNS ? NULL : room_condition(printer);
    bool strays = false;
    for (int b = 0; b < nest->bend_count; b++) {
        const Bend *bend = &nest->bends[b];
        if (bend_depends_on(nest, bend, printer->in_block)) {
            strays = true;
        } else if (bend->source->kind == BEND_FILL) {
            const char *outside = outside_text(printer, bend, printer->bend_names[b]);
            condition = both(printer, condition, FORMAT(printer, "!%s", outside));
        }
    }
    Linear offset = straight_offset(printer);
    if (strays) {
        condition = both(printer, condition,
                         FORMAT(printer, "%s >= 0", extreme_text(printer, offset, false)));
    }
    if (strays || mover->overread) {
        offset.constant = sym_add_int(offset.constant, mover->overread);
        condition = both(printer, condition,
                         FORMAT(printer, "%s < %s", extreme_text(printer, offset, true),
                                size_text(printer, printer->source_length, "source_length")));
    }
    return condition;
}

void print_block(Printer *printer) {
    const Mover *mover = &printer->plan->mover;
    if (mover->kind == MOVER_EXACT) {
        print_exact_loops(printer, NULL);
        return;
    }
    const char *condition = safety_condition(printer);
    if (condition) {
        writer_open(&printer->out, "if (%s)", condition);
    }
    if (mover->kind == MOVER_RUNS) {
        print_runs(printer);
    } else {
        print_tiles(printer);
    }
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
