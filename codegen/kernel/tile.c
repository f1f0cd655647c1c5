/* The function that runs a microkernel's network once, and the same in plain C for other
 * processors. */
#include "codegen/kernel/printer.h"

Vectors *tile_vectors(const KernelPrinter *printer) {
    return vectors_of_width(printer->kernels->vectors, printer->plan->microkernel.vector_bytes);
}

static const char *times(const KernelPrinter *printer, const char *base, int count,
                         const char *step) {
    return sum_text(printer, base, product_text(printer, step, FORMAT(printer, "%d", count)));
}

static const char *load_text(const KernelPrinter *printer, int input) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    int inputs = microkernel->network.inputs;
    if (microkernel->kind == MICROKERNEL_INTERLEAVE) {
        return FORMAT(printer, "load(from + columns[%d])", input);
    }
    if (microkernel->kind == MICROKERNEL_DEINTERLEAVE) {
        return FORMAT(printer, "load_lanes(%s, %d)", times(printer, "from", input, "16"),
                      inputs * LANE_BYTES);
    }
    if (microkernel->column_table) {
        return FORMAT(printer, "load_listed_lanes(from, &columns[%d], %d)", input, inputs);
    }
    return FORMAT(printer, "load_lanes(%s, %s)", times(printer, "from", input, "from_step"),
                  times(printer, "0", inputs, "from_step"));
}

/* The picks that put a spare byte after every three of a unit, or that take those out again. */
static const char *spreading_picks(const KernelPrinter *printer, bool outwards) {
    int wide = printer->plan->microkernel.network.unit_bytes;
    int narrow = wide / 4 * 3;
    int from = outwards ? narrow : wide;
    int to = outwards ? wide : narrow;
    const char *text = NULL;
    for (int byte = 0; byte < LANE_BYTES; byte++) {
        bool used = byte % to < narrow && byte / to < LANE_BYTES / wide;
        text = joined_text(printer, text, ", ",
                           number_text(printer, used ? byte / to * from + byte % to : -1));
    }
    return text;
}

/* Of an output's lane. */
static int bytes_to_store(const Microkernel *microkernel, int output) {
    int bytes = microkernel->short_steps * microkernel->network.unit_bytes;
    if (microkernel->kind == MICROKERNEL_INTERLEAVE) {
        bytes = bytes * microkernel->network.inputs - output * LANE_BYTES;
    }
    return microkernel->short_steps && bytes < LANE_BYTES ? bytes : LANE_BYTES;
}

static void print_store(const KernelPrinter *printer, int output, const char *value,
                        Writer *writer) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    bool interleaves = microkernel->kind == MICROKERNEL_INTERLEAVE;
    const char *to = times(printer, "to", output, interleaves ? "16" : "to_step");
    if (microkernel->spreads) {
        writer_line(writer, "$$store_three_quarters(%s,\n    $$PICK(%s, %s));", to, value,
                    spreading_picks(printer, false));
    } else if (bytes_to_store(microkernel, output) < LANE_BYTES) {
        writer_line(writer, "memcpy(%s, &%s, %d);", to, value, bytes_to_store(microkernel, output));
    } else if (interleaves) {
        writer_line(writer, "$$store_lanes(%s, %d, %s);", to,
                    microkernel->network.inputs * LANE_BYTES, value);
    } else {
        writer_line(writer, "$$store(%s, %s);", to, value);
    }
}

static void print_shuffles(const KernelPrinter *printer, Writer *writer) {
    const Network *network = &printer->plan->microkernel.network;
    for (size_t i = 0; i < network->shuffles.count; i++) {
        const Shuffle *shuffle = &network->shuffles.items[i];
        const char *name =
            vectors_define_shuffle(tile_vectors(printer), shuffle->kind, network->unit_bytes);
        const char *second =
            shuffle->kind == SHUFFLE_SWAP_HALVES ? "" : FORMAT(printer, ", v%d", shuffle->b);
        writer_line(writer, "const $$vector v%d = %s(v%d%s);", network->inputs + (int)i, name,
                    shuffle->a, second);
    }
    for (int j = 0; j < network->output_count; j++) {
        print_store(printer, j, FORMAT(printer, "v%d", network->outputs[j]), writer);
    }
}

/* The bytes that an output takes from an input, or NULL if there are none. */
static const char *picks_text(const KernelPrinter *printer, const int *lookup, int input) {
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

static void print_lookups(const KernelPrinter *printer, Writer *writer) {
    const Network *network = &printer->plan->microkernel.network;
    for (int j = 0; j < network->output_count; j++) {
        const char *assignment = FORMAT(printer, "%svector out%d =", writer->vector_prefix, j);
        for (int input = 0; input < network->inputs; input++) {
            const char *picks = picks_text(printer, network->lookups[j], input);
            if (picks) {
                writer_line(writer, "%s $$PICK(v%d, %s);", assignment, input, picks);
                assignment = FORMAT(printer, "out%d |=", j);
            }
        }
        print_store(printer, j, FORMAT(printer, "out%d", j), writer);
    }
}

static void print_network(const KernelPrinter *printer, Writer *writer) {
    const Network *network = &printer->plan->microkernel.network;
    for (int i = 0; i < network->inputs; i++) {
        if (network_uses(network, i) && printer->plan->microkernel.spreads) {
            writer_line(writer, "const $$vector v%d = $$PICK($$%s,\n    %s);", i,
                        load_text(printer, i), spreading_picks(printer, true));
        } else if (network_uses(network, i)) {
            writer_line(writer, "const $$vector v%d = $$%s;", i, load_text(printer, i));
        }
    }
    if (!network->lookups) {
        print_shuffles(printer, writer);
    } else if (printer->set->unit.picks_in_lanes) {
        print_lookups(printer, writer);
    } else {
        writer_line(writer, "#if %s", INSTRUCTION_SETS[SET_LOOKUPS].flags);
        print_lookups(printer, writer);
        writer_line(writer, "#else");
        print_shuffles(printer, writer);
        writer_line(writer, "#endif");
    }
}

static void print_plain_loops(const KernelPrinter *printer, Writer *writer) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    int bytes = microkernel->network.unit_bytes;
    const char *record = times(printer, "0", microkernel->network.inputs * bytes, "i");
    const char *to = times(printer, "to + j * to_step", bytes, "i");
    const char *from = microkernel->column_table ? "columns[i]" : "i * from_step";
    if (microkernel->kind == MICROKERNEL_TRANSPOSE) {
        from =
            times(printer, sum_text(printer, "from", from), bytes * microkernel->rows_apart, "j");
    } else {
        from = times(printer, sum_text(printer, "from", record), bytes, "j");
    }
    if (microkernel->kind == MICROKERNEL_INTERLEAVE) {
        to = times(printer, sum_text(printer, "to", record), bytes, "j");
        from = times(printer, "from + columns[j]", bytes, "i");
    }
    writer_open(writer, "for (int64_t i = 0; i < %d; i++)",
                microkernel->short_steps ? microkernel->short_steps : LANE_BYTES / bytes);
    writer_open(writer, "for (int64_t j = 0; j < %d; j++)",
                microkernel->kind == MICROKERNEL_INTERLEAVE ? microkernel->network.inputs
                                                            : microkernel->network.output_count);
    writer_line(writer, "memcpy(%s, %s, %d);", to, from, bytes);
    writer_close(writer);
    writer_close(writer);
}

void open_tile(const KernelPrinter *printer, const char *parameters, Writer *writer) {
    writer_open(writer, "$INLINE %svoid %s(%s)", set_attribute(printer), printer->tile_function,
                parameters);
}

static void print_head(const KernelPrinter *printer, Writer *writer) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    const Network *network = &microkernel->network;
    const char *columns =
        microkernel->column_table ? ", const int64_t *columns" : ", int64_t from_step";
    if (microkernel->kind == MICROKERNEL_INTERLEAVE) {
        writer_comment(writer, "Interleaves a vector of %d-byte units from each of %d columns.",
                       network->unit_bytes, network->inputs);
    } else if (microkernel->kind == MICROKERNEL_DEINTERLEAVE) {
        writer_comment(writer,
                       "From records of %d %d-byte units, makes a vector of each of the first %d.",
                       network->inputs, network->unit_bytes, network->output_count);
    } else {
        writer_comment(writer,
                       "Transposes a tile of %d-byte units into %d rows of one vector each.",
                       microkernel->unit * plan_source_bytes(printer->plan), network->output_count);
    }
    open_tile(printer,
              FORMAT(printer, "void *target%s,\n    const void *source%s",
                     microkernel->kind == MICROKERNEL_INTERLEAVE ? "" : ", int64_t to_step",
                     microkernel->kind == MICROKERNEL_DEINTERLEAVE ? "" : columns),
              writer);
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

void define_tile(const KernelPrinter *printer, Writer *writer) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    print_head(printer, writer);
    const char *steps[] = {"to_step", microkernel->column_table ? NULL : "from_step", NULL};
    bool is_free = microkernel->column_table
                       ? printer->kernels->names.sizes_type != NULL
                       : !sym_is_constant(printer->plan->strides[microkernel->first_column_loop]);
    bool has_free_steps = microkernel->kind == MICROKERNEL_TRANSPOSE && is_free;
    print_tile_pointers(has_free_steps ? steps : NULL, writer);
    if (microkernel->kind != MICROKERNEL_INTERLEAVE && microkernel->network.output_count == 1) {
        writer_line(writer, "(void)to_step;");
    }
    if (printer->set->macro) {
        print_network(printer, writer);
    } else {
        writer_line(writer, "#ifdef $HAS_VECTORS");
        print_network(printer, writer);
        writer_line(writer, "#else");
        print_plain_loops(printer, writer);
        writer_line(writer, "#endif");
    }
    writer_close(writer);
    writer_blank(writer);
}
