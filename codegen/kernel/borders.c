/*
 * Fixes a block after its microkernel, which took each bend for its position.
 *
 * An element is wrong only if some position, worked out that way, is outside its axis: the first
 * bend that is truly outside has the position that the microkernel assumed.
 */
#include "codegen/kernel/printer.h"

/* Each repair has loops that work out all the bends, so many take long to compile. */
enum {
    MOST_REPAIRS = 6
};

/* Whether an element that is outside this bend holds its fill, whatever the other bends do. */
static bool is_plain_fill(KernelPrinter *printer, const Bend *bend) {
    const LoopNest *nest = printer->nest;
    VariableTexts values = values_by_name(printer);
    if (bend->source->kind != BEND_FILL) {
        return false;
    }
    for (const Bend *earlier = nest->bends; earlier < bend; earlier++) {
        bool differs =
            earlier->source->kind == BEND_FILL
                ? !str_equal(fill_text(printer, earlier, values), fill_text(printer, bend, values))
                : bend_depends_on(nest, earlier, printer->in_block);
        if (differs) {
            return false;
        }
    }
    return true;
}

static void print_fill(KernelPrinter *printer, const Bend *bend, const bool *open) {
    VariableTexts values = values_by_name(printer);
    for (int k = 0; k < printer->nest->loop_count; k++) {
        if (printer->in_block[k] && !open[k]) {
            open_block_loop(printer, k);
        }
    }
    writer_line(&printer->out, "to[%s] = %s;", target_index(printer, block_target(printer), values),
                fill_text(printer, bend, values));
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

static Linear straight_position(const KernelPrinter *printer, const Bend *bend) {
    return nest_straighten(printer->nest, bend->position, printer->in_block);
}

/* That the block has an element beyond the bend's border. */
static const char *meets_text(KernelPrinter *printer, const Bend *bend) {
    Linear position = straight_position(printer, bend);
    const char *lowest = extreme_text(printer, position, 0, false);
    const char *highest = extreme_text(printer, position, 0, true);
    return FORMAT(printer, "%s < 0 || %s >= %s", lowest, highest, length_text(printer, bend));
}

static void print_repair(KernelPrinter *printer, const Bend *bend) {
    const LoopNest *nest = printer->nest;
    Linear position = straight_position(printer, bend);
    bool *open = ARENA_ARRAY(printer->arena, bool, (size_t)nest->loop_count);
    int depth = printer->out.depth;
    writer_open(&printer->out, "if (%s)", meets_text(printer, bend));
    for (int k = 0; k < nest->loop_count; k++) {
        open[k] = printer->in_block[k] && linear_has(position, k);
        if (open[k]) {
            print_skip(printer, position, k, length_text(printer, bend));
        }
    }
    if (is_plain_fill(printer, bend)) {
        print_fill(printer, bend, open);
    } else {
        print_exact_loops(printer, open);
    }
    close_blocks(printer, depth);
}

/* A block that meets any of the borders is made again. */
static void print_shared_repair(KernelPrinter *printer, const Bend *const *bends, size_t count) {
    writer_line(&printer->out, "bool meets = false;");
    for (size_t i = 0; i < count; i++) {
        writer_line(&printer->out, "meets |= %s;", meets_text(printer, bends[i]));
    }
    writer_open(&printer->out, "if (meets)");
    print_exact_loops(printer, NULL);
    writer_close(&printer->out);
}

void print_border_repairs(KernelPrinter *printer, bool own) {
    VEC(const Bend *) bends = {0};
    for (int b = 0; b < printer->nest->bend_count; b++) {
        if (bend_depends_on(printer->nest, &printer->nest->bends[b], printer->in_block) &&
            microkernel_has_border(&printer->plan->microkernel, b) == own) {
            VEC_PUSH(printer->arena, bends, &printer->nest->bends[b]);
        }
    }
    if (bends.count > 0) {
        writer_comment(&printer->out, "Fix the elements that are beyond a border.");
    }
    if (bends.count > MOST_REPAIRS) {
        print_shared_repair(printer, bends.items, bends.count);
        return;
    }
    for (size_t i = 0; i < bends.count; i++) {
        print_repair(printer, bends.items[i]);
    }
}
