/* The loops around the blocks: tiles, overlapping windows and each thread's share. */
#include "codegen/kernel/printer.h"

static const char *least_text(const KernelPrinter *printer, int k) {
    return number_text(printer, printer->plan->loops[k].least);
}

/* The blocks in the loops from `level` of the order on. */
static const char *block_count(KernelPrinter *printer, size_t level) {
    const Plan *plan = printer->plan;
    const char *blocks = "1";
    for (size_t i = plan_shared_levels(plan); i-- > level;) {
        int k = plan->order.items[i];
        LoopText loop = outer_loop_text(printer, k);
        const char *steps = difference_text(printer, loop.high, loop.low);
        if (plan->loops[k].tile) {
            steps = FORMAT(printer, "%stile_count(%s, %s, %s)", printer->out.prefix, steps,
                           tile_text(printer, k), least_text(printer, k));
        }
        blocks = product_text(printer, steps, blocks);
    }
    return blocks;
}

static void print_share(KernelPrinter *printer) {
    const Plan *plan = printer->plan;
    writer_line(&printer->out, "$block_share share = $share_blocks(\n    %s, thread, threads);",
                block_count(printer, 0));
    if (plan->group_level > 0) {
        writer_line(&printer->out, "const int64_t group_blocks = %s;",
                    block_count(printer, plan->group_level));
    }
}

static void print_skip(KernelPrinter *printer, const char *condition) {
    writer_open(&printer->out, "if (%s)", writer_expand(&printer->out, condition));
    writer_line(&printer->out, printer->plan->order.count > 0 ? "continue;" : "return;");
    writer_close(&printer->out);
}

/* The loop along the source, and in it the windows that have its step or a part of its tile. */
static void open_overlap_source(KernelPrinter *printer) {
    int inner = printer->plan->overlap.inner;
    LoopText loop = outer_loop_text(printer, inner);
    writer_open(&printer->out, "for (int64_t %s = %s; %s < %s; %s += %s)", loop.from, loop.low,
                loop.from, loop.high, loop.from, tile_text(printer, inner));
}

static void open_overlap_windows(KernelPrinter *printer) {
    const Overlap *overlap = &printer->plan->overlap;
    const LoopText *windows = &printer->loops[overlap->windows];
    const LoopText *inner = &printer->loops[overlap->inner];
    const char *along = outer_loop_text(printer, overlap->inner).from;
    const char *first = outer_loop_text(printer, overlap->windows).low;
    const char *step = number_text(printer, overlap->step);
    const char *tile = tile_text(printer, overlap->inner);
    const char *start = product_text(printer, windows->index, step);
    const char *within = difference_text(printer, along, start);
    writer_line(&printer->out, "const int64_t %s = $max(%s, $floor_div(%s - %s, %s) + 1);", first,
                windows->low, along, inner->high, step);
    writer_open(&printer->out, "for (int64_t %s = %s; %s < %s && %s < %s + %s; %s++)",
                windows->index, first, windows->index, windows->high, start, along, tile,
                windows->index);
    if (!printer->plan->loops[overlap->inner].tile) {
        writer_line(&printer->out, "const int64_t %s = %s;", inner->index, within);
    } else if (!plan_overlap_cuts_tiles(printer->plan, overlap->inner, overlap->step)) {
        writer_line(&printer->out, "const int64_t %s = %s, %s = %s + %s;", inner->from, within,
                    inner->to, inner->from, tile);
    } else {
        writer_line(&printer->out, "const int64_t %s = $max(0, %s);", inner->from, within);
        writer_line(&printer->out, "const int64_t %s = $min(%s, %s + %s);", inner->to, inner->high,
                    within, tile);
    }
}

static void open_outer_loop(KernelPrinter *printer, int k) {
    const LoopText *loop = &printer->loops[k];
    Sym tile = printer->plan->loops[k].tile;
    Sym extent = printer->nest->loops[k].extent;
    if (k == printer->plan->overlap.inner) {
        open_overlap_source(printer);
        return;
    }
    if (k == printer->plan->overlap.windows) {
        open_overlap_windows(printer);
        return;
    }
    if (!tile) {
        writer_open(&printer->out, "for (int64_t %s = %s; %s < %s; %s++)", loop->index, loop->low,
                    loop->index, loop->high, loop->index);
        return;
    }
    writer_open(&printer->out, "for (int64_t %s = %s, %s; %s < %s; %s = %s)", loop->from, loop->low,
                loop->to, loop->from, loop->high, loop->from, loop->to);
    if (k >= printer->nest->ranged_loops && sym_is_int(sym_mod(extent, tile), 0) &&
        sym_is_constant(tile)) {
        writer_line(&printer->out, "%s = %s + %s;", loop->to, loop->from, tile_text(printer, k));
    } else {
        writer_line(&printer->out, "%s = $tile_end(%s, %s, %s, %s);", loop->to, loop->from,
                    tile_text(printer, k), least_text(printer, k), loop->high);
    }
}

void print_frame(KernelPrinter *printer) {
    const Plan *plan = printer->plan;
    int depth = printer->out.depth;
    if (plan->may_stream) {
        print_stage(printer);
    }
    print_microkernel_setup(printer);
    if (plan->may_thread) {
        print_share(printer);
    }
    size_t shared = plan_shared_levels(plan);
    for (size_t i = 0; i < shared; i++) {
        if (plan->may_thread && i > 0 && i == plan->group_level) {
            print_skip(printer, "$skips_group(&share, group_blocks)");
        }
        open_outer_loop(printer, plan->order.items[i]);
    }
    if (plan->may_thread) {
        print_skip(printer, "!$takes_block(&share)");
    }
    for (size_t i = shared; i < plan->order.count; i++) {
        open_outer_loop(printer, plan->order.items[i]);
    }
    print_placed_block(printer);
    close_blocks(printer, depth);
    if (plan->may_stream) {
        print_stage_end(printer);
    }
}
