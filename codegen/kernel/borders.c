/*
 * Mends a block after its mover, which took each bend for its position.
 *
 * An element is wrong only if some position, worked out that way, is outside its axis: the first
 * bend that is truly outside has the position that the mover assumed.
 */
#include "codegen/kernel/printer.h"

/* Whether an element that is outside this bend holds its fill, whatever the other bends do. */
static bool is_plain_fill(Printer *printer, const Bend *bend) {
    const Nest *nest = printer->nest;
    Values values = values_by_name(printer);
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

static void print_fill(Printer *printer, const Bend *bend, const bool *open) {
    Values values = values_by_name(printer);
    for (int k = 0; k < printer->nest->loop_count; k++) {
        if (printer->in_block[k] && !open[k]) {
            open_block_loop(printer, k);
        }
    }
    writer_line(&printer->out, "to[%s] = %s;", target_index(printer, block_target(printer), values),
                fill_text(printer, bend, values));
}

/* How far the block's loops from `first` on move the position. */
static const char *reach_text(Printer *printer, Linear position, int first) {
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
static void print_skip(Printer *printer, Linear position, int loop, const char *length) {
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

static void print_repair(Printer *printer, int b) {
    const Nest *nest = printer->nest;
    const Bend *bend = &nest->bends[b];
    Linear position = nest_straighten(nest, bend->position, printer->in_block);
    const char *length = length_text(printer, bend);
    bool *open = ARENA_ARRAY(printer->arena, bool, (size_t)nest->loop_count);
    int depth = printer->out.depth;
    writer_open(&printer->out, "if (%s < 0 || %s >= %s)", extreme_text(printer, position, 0, false),
                extreme_text(printer, position, 0, true), length);
    for (int k = 0; k < nest->loop_count; k++) {
        open[k] = printer->in_block[k] && linear_has(position, k);
        if (open[k]) {
            print_skip(printer, position, k, length);
        }
    }
    if (is_plain_fill(printer, bend)) {
        print_fill(printer, bend, open);
    } else {
        print_exact_loops(printer, open);
    }
    close_blocks(printer, depth);
}

void print_border_repairs(Printer *printer) {
    const char *comment = "Mend the elements that are beyond a border.";
    for (int b = 0; b < printer->nest->bend_count; b++) {
        if (bend_depends_on(printer->nest, &printer->nest->bends[b], printer->in_block)) {
            if (comment) {
                writer_comment(&printer->out, "%s", comment);
            }
            comment = NULL;
            print_repair(printer, b);
        }
    }
}
