/* The loops that call a microkernel's tile function over a block. */
#include "codegen/kernel/printer.h"

enum {
    NUMBERS_IN_A_LINE = 9
};

/* Steps of its vector loop that one tile makes. */
static const char *vector_units(const KernelPrinter *printer) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    if (microkernel->permutation) {
        return number_text(printer, permutation_steps(microkernel->permutation));
    }
    int step_bytes = microkernel->paired ? LANE_BYTES : microkernel->network.unit_bytes;
    return number_text(printer, microkernel->vector_bytes / step_bytes);
}

static const char *column_count(const KernelPrinter *printer) {
    const char *count = "1";
    for (int k = plan_last_loop(printer->plan); k >= printer->plan->microkernel.first_column_loop;
         k--) {
        count = product_text(printer, steps_text(printer, k), count);
    }
    return count;
}

static int unrolled_columns(const KernelPrinter *printer) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    Sym inside = printer->nest->loops[microkernel->first_column_loop].result_stride;
    return microkernel->unrolled_steps * (int)sym_value(inside) / microkernel->unit;
}

/* The compiler puts each of these numbers into its load. */
static void print_constant_columns(KernelPrinter *printer) {
    const Plan *plan = printer->plan;
    Text numbers = {.arena = printer->arena};
    for (int column = 0; column < unrolled_columns(printer); column++) {
        Wide offset = 0;
        Wide rest = column;
        for (int k = plan_last_loop(plan); k >= plan->microkernel.first_column_loop; k--) {
            Wide extent = sym_value(printer->nest->loops[k].extent);
            offset += rest % extent * sym_value(plan->strides[k]) * plan_source_bytes(plan);
            rest /= extent;
        }
        text_add_format(&numbers, "%s%s,", column % NUMBERS_IN_A_LINE ? " " : "\n    ",
                        str_from_wide(printer->arena, offset));
    }
    writer_line(&printer->out, "static const int64_t columns[] = {%s\n};", text_string(&numbers));
}

void print_column_table(KernelPrinter *printer) {
    const Plan *plan = printer->plan;
    const Microkernel *microkernel = &plan->microkernel;
    writer_comment(&printer->out, "Where each column starts in the source, in bytes.");
    if (microkernel->unrolled_steps) {
        print_constant_columns(printer);
        return;
    }
    int64_t count = 1;
    const char *offset = "0";
    for (int k = plan_last_loop(plan); k >= microkernel->first_column_loop; k--) {
        Sym extent = printer->nest->loops[k].extent;
        const LoopPlan *loop = &plan->loops[k];
        Wide steps = loop->tile ? sym_value(loop->tile) + loop->least - 1 : sym_bounds(extent).high;
        const char *index =
            count == 1 ? "column" : FORMAT(printer, "column / %s", number_text(printer, count));
        if (k > microkernel->first_column_loop) {
            index = FORMAT(printer, "%s %% %s", index, number_text(printer, (int64_t)steps));
        }
        const char *stride = stride_text(printer, k);
        offset = sum_text(printer, product_text(printer, index, stride), offset);
        count *= (int64_t)steps;
    }
    declare_array(printer, "int64_t", sizeof(int64_t), "columns", count);
    writer_open(&printer->out, "for (int64_t column = 0; column < %s; column++)",
                number_text(printer, count));
    writer_line(&printer->out, "columns[column] = %s;", source_bytes_text(printer, offset));
    writer_close(&printer->out);
}

/* Steps through a range by tiles. The last tile moves back, to end with the range. */
static void open_tiles(KernelPrinter *printer, const char *index, const char *from, const char *to,
                       const char *tile) {
    const char *next = names_claim(&printer->names, FORMAT(printer, "%s_next", index));
    writer_open(&printer->out, "for (int64_t %s = %s; %s < %s; %s += %s)", next, from, next, to,
                next, tile);
    writer_line(&printer->out, "const int64_t %s = $min(%s, %s);", index, next,
                difference_text(printer, to, tile));
}

/* Where the source's loop runs backwards, a tile starts at its last row. Gives the step between
 * rows. */
static const char *start_rows(KernelPrinter *printer, VariableTexts values) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    int source = microkernel->source_loop;
    if (source == NO_LOOP) {
        return "0";
    }
    const char *step =
        source_bytes_text(printer, target_stride(printer, microkernel_target(printer), source));
    if (sym_value(printer->plan->strides[source]) > 0) {
        return step;
    }
    values[source] = sum_text(printer, values[source],
                              number_text(printer, microkernel->network.output_count - 1));
    return product_text(printer, step, "-1");
}

static void print_transpose(KernelPrinter *printer, VariableTexts values) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    const char *step = start_rows(printer, values);
    const char *more = "0";
    const char *columns =
        source_bytes_text(printer, stride_text(printer, microkernel->first_column_loop));
    if (microkernel->column_table) {
        more = product_text(printer, "column", number_text(printer, microkernel->unit));
        columns = "&columns[column]";
    }
    writer_line(&printer->out, "%s(%s, %s,\n    %s, %s);", printer->tile_function,
                microkernel_to_text(printer, values, more), step,
                microkernel_from_text(printer, values), columns);
}

static void print_deinterleave(KernelPrinter *printer, VariableTexts values) {
    const char *step = start_rows(printer, values);
    const char *from = microkernel_from_text(printer, values);
    if (printer->plan->microkernel.paired) {
        const char *stride = stride_text(printer, plan_vector_loop(printer->plan));
        from = FORMAT(printer, "%s, %s", from, source_bytes_text(printer, stride));
    }
    writer_line(&printer->out, "%s(%s, %s,\n    %s);", printer->tile_function,
                microkernel_to_text(printer, values, "0"), step, from);
}

static void print_interleave(KernelPrinter *printer, VariableTexts values) {
    writer_line(&printer->out, "%s(%s,\n    %s, columns);", printer->tile_function,
                microkernel_to_text(printer, values, "0"), microkernel_from_text(printer, values));
}

static void print_permute(KernelPrinter *printer, VariableTexts values) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    const char *strides = microkernel->permutation->fill ? ", fill" : "";
    for (int k = microkernel->first_column_loop; k < printer->nest->loop_count; k++) {
        Sym stride = printer->plan->strides[k];
        if (permutation_stride_is_free(stride)) {
            strides = FORMAT(printer, "%s, %s", strides,
                             source_bytes_text(printer, stride_text(printer, k)));
        }
    }
    const char *to = microkernel_to_text(printer, values, "0");
    for (int k = microkernel->first_column_loop + 1; k < printer->nest->loop_count; k++) {
        values[k] = number_text(printer, microkernel->permutation->read[k].first);
    }
    writer_line(&printer->out, "%s(%s,\n    %s%s);", printer->tile_function, to,
                microkernel_from_text(printer, values), strides);
}

static void print_tile_call(KernelPrinter *printer, VariableTexts values) {
    static void (*const PRINTERS[MICROKERNEL_KIND_COUNT])(KernelPrinter *, VariableTexts) = {
        [MICROKERNEL_TRANSPOSE] = print_transpose,
        [MICROKERNEL_DEINTERLEAVE] = print_deinterleave,
        [MICROKERNEL_INTERLEAVE] = print_interleave,
        [MICROKERNEL_PERMUTE] = print_permute,
    };
    size_t bytes = (size_t)nest_variables(printer->nest) * sizeof *values;
    PRINTERS[printer->plan->microkernel.kind](printer, arena_copy(printer->arena, values, bytes));
}

/* As open_tiles, with the last tile apart, so that the loop's addresses only need adding to. */
static void print_inner_tiles(KernelPrinter *printer, int k, const char *tile,
                              VariableTexts values) {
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

static void print_rows_of_tiles(KernelPrinter *printer, VariableTexts values) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    if (printer->plan->loops[microkernel->source_loop].whole) {
        print_tile_call(printer, values);
    } else {
        print_inner_tiles(printer, microkernel->source_loop,
                          number_text(printer, microkernel->network.output_count), values);
    }
}

/* Where column `element` of the tile is in the source, in bytes. */
static const char *column_place(KernelPrinter *printer, VariableTexts values) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    Linear offset = straight_offset(printer);
    const char *stride = stride_text(printer, microkernel->first_column_loop);
    const char *column = microkernel->column_table
                             ? "columns[column + element]"
                             : source_bytes_text(printer, product_text(printer, "element", stride));
    return sum_text(printer, source_bytes_text(printer, linear_text(printer, offset, values)),
                    column);
}

static void open_columns(KernelPrinter *printer, const char *condition) {
    writer_open(&printer->out, "for (int64_t element = 0; %s; element++)",
                joined_text(printer, condition, " && ",
                            FORMAT(printer, "element < %s", vector_units(printer))));
}

/* Sets `fits` to whether all that one vector of columns reads is in the source. */
static void print_columns_check(KernelPrinter *printer, VariableTexts values) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    int source = microkernel->source_loop;
    const LoopText *rows = &printer->loops[source];
    int64_t step = (int64_t)microkernel->rows_apart * microkernel->unit;
    const char *reach =
        product_text(printer, steps_text(printer, source), number_text(printer, step));
    reach = sum_text(printer, reach,
                     number_text(printer, microkernel->unit - step + microkernel->overread));
    bool backwards = sym_value(printer->plan->strides[source]) < 0;
    values[source] = backwards ? sum_text(printer, rows->to, "-1") : rows->from;
    writer_line(&printer->out, "bool fits = true;");
    open_columns(printer, "!inside && fits");
    writer_line(&printer->out, "const int64_t at = %s;", column_place(printer, values));
    writer_line(&printer->out, "fits = at >= 0 && at + %s <= %s;",
                source_bytes_text(printer, reach),
                source_bytes_text(printer, source_length_text(printer)));
    writer_close(&printer->out);
    values[source] = rows->from;
}

static void print_checked_columns(KernelPrinter *printer, VariableTexts values) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    const char *unit = number_text(printer, microkernel->unit);
    open_block_loop(printer, microkernel->source_loop);
    values[microkernel->source_loop] = printer->loops[microkernel->source_loop].index;
    open_columns(printer, NULL);
    const char *column = microkernel->column_table ? "column + element" : "element";
    writer_line(&printer->out, "$$copy_inside(%s, src, %s,\n    %s, %s);",
                microkernel_to_text(printer, values, product_text(printer, column, unit)),
                source_bytes_text(printer, source_length_text(printer)),
                column_place(printer, values), source_bytes_text(printer, unit));
}

static void print_transposes(KernelPrinter *printer, VariableTexts values, bool checked) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    const LoopText *first = &printer->loops[microkernel->first_column_loop];
    if (microkernel->column_table) {
        open_tiles(printer, "column", "0", column_count(printer), vector_units(printer));
    } else {
        open_tiles(printer, first->index, first->from, first->to, vector_units(printer));
        values[microkernel->first_column_loop] = first->index;
    }
    const Prefetch *prefetch = &printer->plan->prefetch;
    if (prefetch->lines_per_strip) {
        writer_line(&printer->out, "$prefetch_lines(&ahead, %d);", prefetch->lines_per_strip);
    }
    if (checked) {
        print_columns_check(printer, values);
        writer_open(&printer->out, "if (fits)");
    }
    print_rows_of_tiles(printer, values);
    if (checked) {
        writer_reopen(&printer->out, "else");
        print_checked_columns(printer, values);
    }
}

static void open_rows_of_tiles(KernelPrinter *printer, VariableTexts values) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    const LoopText *rows = &printer->loops[microkernel->source_loop];
    if (!printer->plan->loops[microkernel->source_loop].whole) {
        open_tiles(printer, rows->index, rows->from, rows->to,
                   number_text(printer, microkernel->network.output_count));
        values[microkernel->source_loop] = rows->index;
    }
}

/* Columns that share their lines need no rows to use those up, so they make the inner loop. */
static void print_dense_transposes(KernelPrinter *printer, VariableTexts values) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    open_rows_of_tiles(printer, values);
    print_inner_tiles(printer, microkernel->first_column_loop, vector_units(printer), values);
}

static void print_unrolled_transposes(KernelPrinter *printer, VariableTexts values) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    const LoopText *first = &printer->loops[microkernel->first_column_loop];
    open_tiles(printer, first->index, first->from, first->to,
               number_text(printer, microkernel->unrolled_steps));
    values[microkernel->first_column_loop] = first->index;
    open_rows_of_tiles(printer, values);
    writer_line(&printer->out, "#pragma GCC unroll 64");
    open_tiles(printer, "column", "0", number_text(printer, unrolled_columns(printer)),
               vector_units(printer));
    print_tile_call(printer, values);
}

/* Opens the block's loops that no tile runs along. */
static VariableTexts open_loops_around_tiles(KernelPrinter *printer) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    VariableTexts values = values_at_block_start(printer);
    for (int k = 0; k < microkernel->first_column_loop - microkernel->paired; k++) {
        if (printer->in_block[k] &&
            (k != microkernel->source_loop || !microkernel_has_network(microkernel))) {
            open_block_loop(printer, k);
            values[k] = printer->loops[k].index;
        }
    }
    return values;
}

void print_tiles(KernelPrinter *printer, bool checked) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    int depth = printer->out.depth;
    VariableTexts values = open_loops_around_tiles(printer);
    if (microkernel->unrolled_steps) {
        print_unrolled_transposes(printer, values);
    } else if (microkernel->dense_columns) {
        print_dense_transposes(printer, values);
    } else if (microkernel->kind == MICROKERNEL_TRANSPOSE) {
        print_transposes(printer, values, checked);
    } else if (microkernel->kind == MICROKERNEL_PERMUTE) {
        const LoopText *along = &printer->loops[microkernel->first_column_loop];
        open_tiles(printer, along->index, along->from, along->to, vector_units(printer));
        values[microkernel->first_column_loop] = along->index;
        print_tile_call(printer, values);
    } else if (microkernel->short_steps && !microkernel->paired) {
        print_tile_call(printer, values);
    } else {
        print_inner_tiles(printer, plan_vector_loop(printer->plan), vector_units(printer), values);
    }
    close_blocks(printer, depth);
}

/* Fills `lines` with one line of each of a tile's rows, from `column` on. */
static void print_line_of_tiles(KernelPrinter *printer, VariableTexts values) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    int source = microkernel->source_loop;
    int first = microkernel->first_column_loop;
    bool backwards = sym_value(printer->plan->strides[source]) < 0;
    int first_row = 0;
    values =
        arena_copy(printer->arena, values, (size_t)nest_variables(printer->nest) * sizeof *values);
    if (backwards) {
        first_row = microkernel->network.output_count - 1;
        values[source] = sum_text(printer, values[source], number_text(printer, first_row));
    }
    for (int at = 0; at < CACHE_LINE_BYTES; at += microkernel->vector_bytes) {
        const char *column =
            sum_text(printer, "column", number_text(printer, at / microkernel->network.unit_bytes));
        const char *columns = FORMAT(printer, "&columns[%s]", column);
        if (!microkernel->column_table) {
            values[first] = sum_text(printer, printer->loops[first].from, column);
            columns = source_bytes_text(printer, stride_text(printer, first));
        }
        writer_line(&printer->out, "%s(&lines[%d], %d,\n    %s, %s);", printer->tile_function,
                    first_row * CACHE_LINE_BYTES + at,
                    backwards ? -CACHE_LINE_BYTES : CACHE_LINE_BYTES,
                    microkernel_from_text(printer, values), columns);
    }
}

/* Each line goes out in one piece: the processor keeps very few parts of lines waiting. */
void print_streamed_tiles(KernelPrinter *printer) {
    const Plan *plan = printer->plan;
    const Microkernel *microkernel = &plan->microkernel;
    int source = microkernel->source_loop;
    int rows = microkernel->network.output_count;
    BlockBuffer target = result_target(printer, "out");
    int depth = printer->out.depth;
    VariableTexts values = open_loops_around_tiles(printer);
    writer_open(&printer->out, "for (int64_t column = 0; column < %s; column += %d)",
                column_count(printer), CACHE_LINE_BYTES / microkernel->network.unit_bytes);
    const LoopText *loop = &printer->loops[source];
    writer_open(&printer->out, "for (int64_t %s = %s; %s < %s; %s += %d)", loop->index, loop->from,
                loop->index, loop->to, loop->index, rows);
    values[source] = loop->index;
    declare_array(printer, "_Alignas(64) unsigned char", 1, "lines",
                  (int64_t)rows * CACHE_LINE_BYTES);
    writer_line(&printer->out, "$prefetch(&ahead, %d, %d);", plan->prefetch.streams,
                plan->prefetch.bytes_per_line * rows);
    print_line_of_tiles(printer, values);
    const char *place =
        sum_text(printer, target_index(printer, target, values),
                 product_text(printer, "column", number_text(printer, microkernel->unit)));
    const char *pitch = target_stride(printer, target, source);
    writer_line(&printer->out, "#pragma GCC unroll %d", LANE_BYTES);
    writer_open(&printer->out, "for (int64_t row = 0; row < %d; row++)", rows);
    writer_line(&printer->out, "$$stream_line((unsigned char *)&out[%s], &lines[row * 64]);",
                sum_text(printer, place, product_text(printer, "row", pitch)));
    close_blocks(printer, depth);
}

static bool steps_vary(const KernelPrinter *printer, int k) {
    return k < printer->nest->ranged_loops || !sym_is_constant(printer->nest->loops[k].extent);
}

const char *tiles_room_condition(KernelPrinter *printer) {
    const Plan *plan = printer->plan;
    const Microkernel *microkernel = &plan->microkernel;
    const char *condition = NULL;
    for (int k = 0; k < printer->nest->ranged_loops; k++) {
        if (plan->loops[k].whole) {
            const char *extent =
                loop_size_text(printer, printer->nest->loops[k].extent, k, "count");
            condition = both_text(printer, condition,
                                  FORMAT(printer, "%s == %s", steps_text(printer, k), extent));
        }
    }
    int along = plan_vector_loop(plan);
    if (steps_vary(printer, along) && microkernel->unrolled_steps) {
        condition = both_text(
            printer, condition,
            FORMAT(printer, "%s >= %d", steps_text(printer, along), microkernel->unrolled_steps));
    } else if (steps_vary(printer, along) && !microkernel->short_steps) {
        const char *count = microkernel->kind == MICROKERNEL_TRANSPOSE ? column_count(printer)
                                                                       : steps_text(printer, along);
        condition = both_text(printer, condition,
                              FORMAT(printer, "%s >= %s", count, vector_units(printer)));
    }
    int source = microkernel->source_loop;
    if (microkernel->kind == MICROKERNEL_TRANSPOSE && !plan->loops[source].whole &&
        steps_vary(printer, source)) {
        condition = both_text(printer, condition,
                              FORMAT(printer, "%s >= %d", steps_text(printer, source),
                                     microkernel->network.output_count));
    }
    return condition;
}
