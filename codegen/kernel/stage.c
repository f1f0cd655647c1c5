/* Takes a block to its place: plainly, or by way of the stage while the next slab is prefetched. */
#include "codegen/kernel/printer.h"

/* Prefetching. */

static const char *starts_slab(KernelPrinter *printer, const char *steps) {
    const Plan *plan = printer->plan;
    const char *condition = NULL;
    size_t i = plan->order.count - 1;
    for (; plan->order.items[i] != plan->prefetch.loop; i--) {
        LoopText inner = outer_loop_text(printer, plan->order.items[i]);
        condition = joined_text(printer, FORMAT(printer, "%s == %s", inner.from, inner.low), " && ",
                                condition);
    }
    LoopText loop = outer_loop_text(printer, plan->prefetch.loop);
    Sym tile = plan->loops[plan->prefetch.loop].tile;
    if (tile ? plan->prefetch.steps != tile : !sym_is_int(plan->prefetch.steps, 1)) {
        const char *done = difference_text(printer, loop.from, loop.low);
        condition = joined_text(printer, condition, " && ",
                                FORMAT(printer, "(%s) %% %s == 0", done, steps));
    }
    return joined_text(printer, "streaming", " && ", condition);
}

/* From this slab's source to the next one's. */
static const char *next_slab(KernelPrinter *printer, const char *steps) {
    const Prefetch *prefetch = &printer->plan->prefetch;
    LoopText loop = outer_loop_text(printer, prefetch->loop);
    const char *stride = stride_text(printer, prefetch->loop);
    const char *along = product_text(printer, steps, stride);
    if (prefetch->parent == NO_LOOP) {
        return along;
    }
    const char *across = product_text(printer, tile_text(printer, prefetch->parent),
                                      stride_text(printer, prefetch->parent));
    const char *back = product_text(printer, difference_text(printer, loop.from, loop.low), stride);
    return FORMAT(printer, "%s + %s < %s ? %s : %s", loop.from, steps, loop.high, along,
                  difference_text(printer, across, back));
}

static const char *repeat_text(KernelPrinter *printer, Repeat repeat, const char *hint) {
    const char *stride = size_text(printer, repeat.stride, FORMAT(printer, "%s_apart", hint));
    return FORMAT(printer, "%s, %s", size_text(printer, repeat.count, hint),
                  source_bytes_text(printer, stride));
}

static void print_aim(KernelPrinter *printer) {
    const Prefetch *prefetch = &printer->plan->prefetch;
    const char *steps = size_text(printer, prefetch->steps, "slab_steps");
    Linear offset = nest_straighten(printer->nest, printer->nest->offset, printer->in_block);
    offset.constant = sym_add(offset.constant, prefetch->start);
    const char *here = linear_text(printer, offset, values_at_block_start(printer));
    writer_open(&printer->out, "if (%s)", starts_slab(printer, steps));
    writer_line(&printer->out, "const int64_t next = %s;", next_slab(printer, steps));
    writer_line(&printer->out, "ahead = $aim(src, %s,\n    %s, %s, %s, %s);",
                source_bytes_text(printer, sum_text(printer, here, "next")),
                source_bytes_text(printer, size_text(printer, prefetch->apart, "slab_apart")),
                source_bytes_text(printer, size_text(printer, prefetch->span, "slab_span")),
                repeat_text(printer, prefetch->rows, "slab_rows"),
                repeat_text(printer, prefetch->planes, "slab_planes"));
    writer_close(&printer->out);
}

/* The block's place. */

static const char *result_stride(KernelPrinter *printer, int k) {
    return loop_size_text(printer, printer->nest->loops[k].result_stride, k, "pitch");
}

static void print_target(KernelPrinter *printer) {
    const char *offset = "0";
    for (int k = 0; k < printer->nest->loop_count; k++) {
        const char *steps = difference_text(printer, printer->loops[k].from, printer->loops[k].low);
        offset = sum_text(printer, offset, product_text(printer, steps, result_stride(printer, k)));
    }
    bool staged = printer->plan->may_stream;
    writer_line(&printer->out, "%s *const %s = &dst[%s];", printer->result_type,
                staged ? "out" : "to", offset);
    if (staged) {
        writer_line(&printer->out, "%s *const to = streaming ? stage : out;", printer->result_type);
    }
}

static const char *result_bytes(KernelPrinter *printer, const char *elements) {
    return product_text(printer, elements, FORMAT(printer, "%d", plan_result_bytes(printer->plan)));
}

/* Each row of the stage has a cache line before it, for what `stream` keeps back. */
void print_stage(KernelPrinter *printer) {
    const Plan *plan = printer->plan;
    const char *pitch = str_from_wide(printer->arena, stage_pitch(plan));
    declare_block_buffer(printer, printer->nest->map->result_dtype, "stage",
                         CACHE_LINE_BYTES / plan_result_bytes(plan));
    if (plan->row_loop != NO_LOOP) {
        const char *stride = result_stride(printer, plan->row_loop);
        if (plan->joined_rows) {
            writer_line(&printer->out, "const bool joined = %s <= %s; /* the rows go out as one */",
                        stride, str_from_wide(printer->arena, plan->joined_rows));
        }
        writer_line(&printer->out, "const int64_t pitch = streaming%s ? %s : %s;",
                    plan->joined_rows ? " && !joined" : "", pitch, stride);
    }
    declare_array(printer, "void *", sizeof(int64_t), "held", plan->max_rows);
    writer_line(&printer->out, "memset(held, 0, sizeof held);");
    writer_line(&printer->out, "$prefetcher ahead = {0};");
}

/* Where a row of the staged block goes, where it is, and its entry in `held`. */
typedef struct {
    const char *out, *staged, *held;
} StagedRow;

/* Opens a loop over the rows, if there are several. */
static StagedRow open_rows(KernelPrinter *printer) {
    int k = printer->plan->row_loop;
    if (k == NO_LOOP) {
        return (StagedRow){"out", "stage", "held[0]"};
    }
    const char *rows = steps_text(printer, k);
    rows = printer->plan->joined_rows ? FORMAT(printer, "(joined ? 1 : %s)", rows) : rows;
    writer_open(&printer->out, "for (int64_t row = 0; row < %s; row++)", rows);
    const char *offset = product_text(printer, "row", result_stride(printer, k));
    return (StagedRow){FORMAT(printer, "&out[%s]", offset), "&stage[row * pitch]", "held[row]"};
}

static void print_staged_block(KernelPrinter *printer) {
    const Plan *plan = printer->plan;
    const Prefetch *prefetch = &plan->prefetch;
    const char *bytes = result_bytes(printer, elements_text(printer, 0));
    int depth = printer->out.depth;
    if (plan->joined_rows) {
        const char *rows =
            FORMAT(printer, "(joined ? %s : 1)", steps_text(printer, plan->row_loop));
        bytes = product_text(printer, rows, bytes);
    }
    writer_open(&printer->out, "if (streaming)");
    StagedRow row = open_rows(printer);
    writer_line(&printer->out, "$warm_ends(%s, %s);", row.out, row.held);
    close_blocks(printer, depth);
    print_block(printer);
    writer_open(&printer->out, "if (streaming)");
    row = open_rows(printer);
    writer_line(&printer->out, "$$stream(%s, %s, %s, &%s,\n    &ahead, %d, %d);", row.out,
                row.staged, bytes, row.held, prefetch->streams, prefetch->bytes_per_staged_line);
    close_blocks(printer, depth);
}

/* Opens an `if`, for the blocks that are whole lines and need no fixing. */
static void print_unstaged_block(KernelPrinter *printer) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    int first = microkernel->first_column_loop;
    int line = CACHE_LINE_BYTES / plan_result_bytes(printer->plan);
    const char *condition = both_text(printer, "streaming && (uintptr_t)out % 64 == 0",
                                      multiple_text(printer, elements_text(printer, first), line));
    for (int k = 0; k < first; k++) {
        if (printer->in_block[k]) {
            condition = both_text(printer, condition,
                                  multiple_text(printer, result_stride(printer, k), line));
        }
    }
    condition = both_text(printer, condition, borderless_condition(printer));
    if (microkernel->kind == MICROKERNEL_RUNS) {
        writer_open(&printer->out, "if (%s)", condition);
        print_streamed_runs(printer);
        return;
    }
    /* Tiles must not overlap, as a line that is streamed twice is very slow. */
    const char *rows = steps_text(printer, microkernel->source_loop);
    condition = both_text(printer, condition,
                          multiple_text(printer, rows, microkernel->network.output_count));
    condition = both_text(printer, condition, tiles_room_condition(printer));
    writer_open(&printer->out, "if (%s)", both_text(printer, condition, inside_condition(printer)));
    print_streamed_tiles(printer);
}

void print_placed_block(KernelPrinter *printer) {
    const Plan *plan = printer->plan;
    int depth = printer->out.depth;
    print_target(printer);
    print_outer_remaps(printer);
    if (plan->prefetch.loop != NO_LOOP) {
        print_aim(printer);
    }
    if (plan->skips_stage) {
        print_unstaged_block(printer);
        writer_reopen(&printer->out, "else");
    }
    if (plan->may_stream) {
        print_staged_block(printer);
    } else {
        print_block(printer);
    }
    close_blocks(printer, depth);
}

void print_stage_end(KernelPrinter *printer) {
    const Plan *plan = printer->plan;
    writer_open(&printer->out, "if (streaming)");
    writer_line(&printer->out, "$$end_streams(held, %d, stage, %s);", (int)plan->max_rows,
                result_bytes(printer, plan->row_loop == NO_LOOP ? "0" : "pitch"));
    writer_close(&printer->out);
}
