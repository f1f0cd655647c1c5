/* The function that runs a mover's network once, and the same in plain C for other processors. */
#include "codegen/kernel/printer.h"
#include "codegen/kernel/vectors.h"

static const char *times(const Printer *printer, const char *base, int count, const char *step) {
    return sum_text(printer, base, product_text(printer, step, FORMAT(printer, "%d", count)));
}

static const char *load_text(const Printer *printer, int input) {
    const Mover *mover = &printer->plan->mover;
    int inputs = mover->network.inputs;
    if (mover->kind == MOVER_INTERLEAVE) {
        return FORMAT(printer, "load(from + columns[%d])", input);
    }
    if (mover->kind == MOVER_DEINTERLEAVE) {
        return FORMAT(printer, "load_lanes(%s, %d)", times(printer, "from", input, "16"),
                      inputs * LANE_BYTES);
    }
    if (mover->column_table) {
        return FORMAT(printer, "load_listed_lanes(from, &columns[%d], %d)", input, inputs);
    }
    return FORMAT(printer, "load_lanes(%s, %s)", times(printer, "from", input, "from_step"),
                  times(printer, "0", inputs, "from_step"));
}

/* Of an output's lane. */
static int bytes_to_store(const Mover *mover, int output) {
    int bytes = mover->short_steps * mover->network.unit_bytes;
    if (mover->kind == MOVER_INTERLEAVE) {
        bytes = bytes * mover->network.inputs - output * LANE_BYTES;
    }
    return mover->short_steps && bytes < LANE_BYTES ? bytes : LANE_BYTES;
}

static void print_store(const Printer *printer, int output, const char *value, Writer *writer) {
    const Mover *mover = &printer->plan->mover;
    bool interleaves = mover->kind == MOVER_INTERLEAVE;
    const char *to = times(printer, "to", output, interleaves ? "16" : "to_step");
    if (bytes_to_store(mover, output) < LANE_BYTES) {
        writer_line(writer, "memcpy(%s, &%s, %d);", to, value, bytes_to_store(mover, output));
    } else if (interleaves) {
        writer_line(writer, "$store_lanes(%s, %d, %s);", to, mover->network.inputs * LANE_BYTES,
                    value);
    } else {
        writer_line(writer, "$store(%s, %s);", to, value);
    }
}

static void print_shuffles(const Printer *printer, Writer *writer) {
    const Network *network = &printer->plan->mover.network;
    for (size_t i = 0; i < network->shuffles.count; i++) {
        const Shuffle *shuffle = &network->shuffles.items[i];
        const char *name =
            vectors_define_shuffle(printer->kernels->shuffles, shuffle->kind, network->unit_bytes);
        const char *second =
            shuffle->kind == SHUFFLE_SWAP_HALVES ? "" : FORMAT(printer, ", v%d", shuffle->b);
        writer_line(writer, "const $vector v%d = %s(v%d%s);", network->inputs + (int)i, name,
                    shuffle->a, second);
    }
    for (int j = 0; j < network->output_count; j++) {
        print_store(printer, j, FORMAT(printer, "v%d", network->outputs[j]), writer);
    }
}

/* The bytes that an output takes from an input, or NULL if there are none. */
static const char *picks_text(const Printer *printer, const int *lookup, int input) {
    const char *text = NULL;
    bool any = false;
    for (int byte = 0; byte < LANE_BYTES; byte++) {
        bool taken = lookup[byte] / LANE_BYTES == input;
        any |= taken;
        text = joined_text(printer, text, ", ",
                           FORMAT(printer, "%d", taken ? lookup[byte] % LANE_BYTES : -1));
    }
    return any ? text : NULL;
}

static void print_lookups(const Printer *printer, Writer *writer) {
    const Network *network = &printer->plan->mover.network;
    for (int j = 0; j < network->output_count; j++) {
        const char *assignment = FORMAT(printer, "%svector out%d =", writer->prefix, j);
        for (int input = 0; input < network->inputs; input++) {
            const char *picks = picks_text(printer, network->lookups[j], input);
            if (picks) {
                writer_line(writer, "%s $PICK(v%d, %s);", assignment, input, picks);
                assignment = FORMAT(printer, "out%d |=", j);
            }
        }
        print_store(printer, j, FORMAT(printer, "out%d", j), writer);
    }
}

static void print_network(const Printer *printer, Writer *writer) {
    const Network *network = &printer->plan->mover.network;
    for (int i = 0; i < network->inputs; i++) {
        if (network_uses(network, i)) {
            writer_line(writer, "const $vector v%d = $%s;", i, load_text(printer, i));
        }
    }
    if (network->lookups) {
        writer_line(writer, "#ifdef $PICK");
        print_lookups(printer, writer);
        writer_line(writer, "#else");
    }
    print_shuffles(printer, writer);
    if (network->lookups) {
        writer_line(writer, "#endif");
    }
}

static void print_plain_loops(const Printer *printer, Writer *writer) {
    const Mover *mover = &printer->plan->mover;
    int bytes = mover->network.unit_bytes;
    const char *record = times(printer, "0", mover->network.inputs * bytes, "i");
    const char *to = times(printer, "to + j * to_step", bytes, "i");
    const char *from = mover->column_table ? "columns[i]" : "i * from_step";
    from = times(printer, sum_text(printer, "from", mover->kind == MOVER_TRANSPOSE ? from : record),
                 bytes, "j");
    if (mover->kind == MOVER_INTERLEAVE) {
        to = times(printer, sum_text(printer, "to", record), bytes, "j");
        from = times(printer, "from + columns[j]", bytes, "i");
    }
    writer_open(writer, "for (int64_t i = 0; i < %d; i++)",
                mover->short_steps ? mover->short_steps : LANE_BYTES / bytes);
    writer_open(writer, "for (int64_t j = 0; j < %d; j++)",
                mover->kind == MOVER_INTERLEAVE ? mover->network.inputs
                                                : mover->network.output_count);
    writer_line(writer, "memcpy(%s, %s, %d);", to, from, bytes);
    writer_close(writer);
    writer_close(writer);
}

static void print_head(const Printer *printer, Writer *writer) {
    const Mover *mover = &printer->plan->mover;
    const Network *network = &mover->network;
    const char *columns = mover->column_table ? ", const int64_t *columns" : ", int64_t from_step";
    if (mover->kind == MOVER_INTERLEAVE) {
        writer_comment(writer, "Interleaves a vector of %d-byte units from each of %d columns.",
                       network->unit_bytes, network->inputs);
    } else if (mover->kind == MOVER_DEINTERLEAVE) {
        writer_comment(writer,
                       "From records of %d %d-byte units, makes a vector of each of the first %d.",
                       network->inputs, network->unit_bytes, network->output_count);
    } else {
        writer_comment(writer,
                       "Transposes a tile of %d-byte units into %d rows of one vector each.",
                       network->unit_bytes, network->output_count);
    }
    writer_open(writer, "$TILE void %s(void *target%s,\n    const void *source%s)",
                printer->tile_function, mover->kind == MOVER_INTERLEAVE ? "" : ", int64_t to_step",
                mover->kind == MOVER_DEINTERLEAVE ? "" : columns);
}

void print_tile_pointers(const char *const *free_steps, Writer *writer) {
    writer_line(writer, "unsigned char *to = target;\nconst unsigned char *from = source;");
    if (free_steps) {
        writer_line(writer, "$ANEW(to);\n$ANEW(from);");
    }
    for (; free_steps && *free_steps; free_steps++) {
        writer_line(writer, "$ANEW(%s);", *free_steps);
    }
}

void define_tile(const Printer *printer, Writer *writer) {
    const Mover *mover = &printer->plan->mover;
    print_head(printer, writer);
    const char *steps[] = {"to_step", mover->column_table ? NULL : "from_step", NULL};
    bool is_free = mover->column_table
                       ? printer->kernels->names.sizes_type != NULL
                       : !sym_is_constant(printer->plan->strides[mover->first_column_loop]);
    bool has_free_steps = mover->kind == MOVER_TRANSPOSE && is_free;
    print_tile_pointers(has_free_steps ? steps : NULL, writer);
    if (mover->kind != MOVER_INTERLEAVE && mover->network.output_count == 1) {
        writer_line(writer, "(void)to_step;");
    }
    writer_line(writer, "#if $HAS_VECTORS");
    print_network(printer, writer);
    writer_line(writer, "#else");
    print_plain_loops(printer, writer);
    writer_line(writer, "#endif");
    writer_close(writer);
    writer_blank(writer);
}
