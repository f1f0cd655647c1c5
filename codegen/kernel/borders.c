/*
 * Fixes a block after its microkernel, which took each remap for its position.
 *
 * An element is wrong only if some position, worked out that way, is outside its axis: the first
 * remap that is truly outside has the position that the microkernel assumed.
 */
#include "codegen/kernel/printer.h"

/* Each repair has loops that work out all the remaps, so many take long to compile. */
enum {
    MOST_REPAIRS = 6
};

/* Whether an element that is outside this remap holds its fill, whatever the other remaps do. */
static bool is_plain_fill(KernelPrinter *printer, const Remap *remap) {
    const LoopNest *nest = printer->nest;
    VariableTexts values = values_by_name(printer);
    if (remap->source->kind != REMAP_FILL) {
        return false;
    }
    for (const Remap *earlier = nest->remaps; earlier < remap; earlier++) {
        bool differs =
            earlier->source->kind == REMAP_FILL
                ? !str_equal(fill_text(printer, earlier, values), fill_text(printer, remap, values))
                : remap_depends_on(nest, earlier, printer->in_block);
        if (differs) {
            return false;
        }
    }
    return true;
}

static void print_fill(KernelPrinter *printer, const Remap *remap, const bool *open) {
    VariableTexts values = values_by_name(printer);
    for (int k = 0; k < printer->nest->loop_count; k++) {
        if (printer->in_block[k] && !open[k]) {
            open_block_loop(printer, k);
        }
    }
    writer_line(&printer->out, "to[%s] = %s;", target_index(printer, block_target(printer), values),
                fill_text(printer, remap, values));
}

/* How far the block's loops from `first` on move the position. */
static const char *reach_text(KernelPrinter *printer, Linear position, int first) {
    const char *text = "0";
    for (int k = first; k < printer->nest->loop_count; k++) {
        Sym coefficient = position.coefficients[k];
        if (printer->in_block[k] && linear_has(position, k)) {
            const char *pace =
                loop_size_text(printer, sym_max(coefficient, sym_neg(coefficient)), k, "pace");
            const char *steps = sum_text(printer, steps_text(printer, k), "-1");
            text = sum_text(printer, text, product_text(printer, steps, pace));
        }
    }
    return text;
}

/* Jumps over the steps of the loop at which the position is inside, whatever the inner loops do. */
static void print_skip(KernelPrinter *printer, Linear position, int loop, const char *length) {
    const char *index = printer->loops[loop].index;
    const char *lowest = extreme_text(printer, position, loop + 1, false);
    const char *reach = reach_text(printer, position, loop + 1);
    if (!str_equal(reach, "0")) {
        length = FORMAT(printer, "%smax(0, %s)", printer->out.prefix,
                        difference_text(printer, length, reach));
    }
    writer_open(&printer->out, "for (int64_t %s = %s;; %s++)", index, printer->loops[loop].from,
                index);
    writer_line(&printer->out, "%s += $steps_inside(%s, %s, %s, %s - %s);", index, lowest,
                loop_size_text(printer, position.coefficients[loop], loop, "stride"), length,
                printer->loops[loop].to, index);
    writer_open(&printer->out, "if (%s >= %s)", index, printer->loops[loop].to);
    writer_line(&printer->out, "break;");
    writer_close(&printer->out);
}

static Linear straight_position(const KernelPrinter *printer, const Remap *remap) {
    return nest_straighten(printer->nest, remap->position, printer->in_block);
}

/* That the block has an element beyond the remap's border. */
static const char *meets_text(KernelPrinter *printer, const Remap *remap) {
    Linear position = straight_position(printer, remap);
    const char *lowest = extreme_text(printer, position, 0, false);
    const char *highest = extreme_text(printer, position, 0, true);
    return FORMAT(printer, "%s < 0 || %s >= %s", lowest, highest, length_text(printer, remap));
}

const char *data_condition(KernelPrinter *printer) {
    const LoopNest *nest = printer->nest;
    const char *condition = NULL;
    for (int b = 0; b < nest->remap_count; b++) {
        const Remap *remap = &nest->remaps[b];
        if (remap->source->kind == REMAP_FILL &&
            !remap_depends_on(nest, remap, printer->in_block)) {
            const char *outside = outside_text(printer, remap, printer->remap_names[b]);
            condition = both_text(printer, condition, FORMAT(printer, "!%s", outside));
        }
    }
    return condition;
}

const char *borderless_condition(KernelPrinter *printer) {
    const LoopNest *nest = printer->nest;
    const char *condition = NULL;
    for (int b = 0; b < nest->remap_count; b++) {
        const Remap *remap = &nest->remaps[b];
        if (remap_depends_on(nest, remap, printer->in_block)) {
            condition =
                both_text(printer, condition, FORMAT(printer, "!(%s)", meets_text(printer, remap)));
        }
    }
    return both_text(printer, data_condition(printer), condition);
}

static void print_repair(KernelPrinter *printer, const Remap *remap) {
    const LoopNest *nest = printer->nest;
    Linear position = straight_position(printer, remap);
    bool *open = ARENA_ARRAY(printer->arena, bool, (size_t)nest->loop_count);
    int depth = printer->out.depth;
    writer_open(&printer->out, "if (%s)", meets_text(printer, remap));
    for (int k = 0; k < nest->loop_count; k++) {
        open[k] = printer->in_block[k] && linear_has(position, k);
        if (open[k]) {
            print_skip(printer, position, k, length_text(printer, remap));
        }
    }
    if (is_plain_fill(printer, remap)) {
        print_fill(printer, remap, open);
    } else {
        print_exact_loops(printer, open);
    }
    close_blocks(printer, depth);
}

/* A block that meets any of the borders is made again. */
static void print_shared_repair(KernelPrinter *printer, const Remap *const *remaps, size_t count) {
    writer_line(&printer->out, "bool meets = false;");
    for (size_t i = 0; i < count; i++) {
        writer_line(&printer->out, "meets |= %s;", meets_text(printer, remaps[i]));
    }
    writer_open(&printer->out, "if (meets)");
    print_exact_loops(printer, NULL);
    writer_close(&printer->out);
}

void print_border_repairs(KernelPrinter *printer, bool own) {
    VEC(const Remap *) remaps = {0};
    for (int b = 0; b < printer->nest->remap_count; b++) {
        if (remap_depends_on(printer->nest, &printer->nest->remaps[b], printer->in_block) &&
            microkernel_has_border(&printer->plan->microkernel, b) == own) {
            VEC_PUSH(printer->arena, remaps, &printer->nest->remaps[b]);
        }
    }
    if (remaps.count > 0) {
        writer_comment(&printer->out, "Fix the elements that are beyond a border.");
    }
    if (remaps.count > MOST_REPAIRS) {
        print_shared_repair(printer, remaps.items, remaps.count);
        return;
    }
    for (size_t i = 0; i < remaps.count; i++) {
        print_repair(printer, remaps.items[i]);
    }
}
