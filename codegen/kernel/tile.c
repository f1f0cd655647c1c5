/* The function that runs a network once, and the same in plain C for other processors. */
#include <string.h>

#include "codegen/kernel/printer.h"

Vectors *tile_vectors(const KernelPrinter *printer) {
    return vectors_of_width(printer->kernels->vectors, printer->plan->microkernel.vector_bytes);
}

Sym tile_variable(SymPool *pool, const char *name) {
    return sym_size(pool, name, -INT32_MAX, INT32_MAX, 1);
}

const char *tile_offset_text(Sym offset) {
    return sym_c_text(offset, &(SymCStyle){.helper_prefix = ""});
}

const char *tile_address_text(const KernelPrinter *printer, const char *base, Sym offset) {
    if (sym_is_int(offset, 0)) {
        return base;
    }
    const char *text = tile_offset_text(offset);
    bool is_one_term = !strchr(text, '+') && !strchr(text, '-');
    return FORMAT(printer, is_one_term ? "%s + %s" : "%s + (%s)", base, text);
}

/* What a network's addresses are made of. */
typedef struct {
    const KernelPrinter *printer;
    Sym lane, from_step, to_step;
} TileSteps;

static const char *load_text(const TileSteps *steps, int input) {
    const KernelPrinter *printer = steps->printer;
    const Microkernel *microkernel = &printer->plan->microkernel;
    int inputs = microkernel->network.inputs;
    if (microkernel->kind == MICROKERNEL_INTERLEAVE) {
        return FORMAT(printer, "load(from + columns[%d])", input);
    }
    if (microkernel->column_table) {
        return FORMAT(printer, "load_listed_lanes(from, &columns[%d], %d)", input, inputs);
    }
    if (microkernel->paired) {
        return FORMAT(printer, "load_lanes(%s, from_step)",
                      tile_address_text(printer, "from", sym_mul_int(steps->lane, input)));
    }
    Sym step = microkernel->kind == MICROKERNEL_DEINTERLEAVE ? steps->lane : steps->from_step;
    return FORMAT(printer, "load_lanes(%s, %s)",
                  tile_address_text(printer, "from", sym_mul_int(step, input)),
                  tile_offset_text(sym_mul_int(step, inputs)));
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

static void print_store(const TileSteps *steps, int output, const char *value, Writer *writer) {
    const KernelPrinter *printer = steps->printer;
    const Microkernel *microkernel = &printer->plan->microkernel;
    bool interleaves = microkernel->kind == MICROKERNEL_INTERLEAVE;
    const char *to = tile_address_text(
        printer, "to", sym_mul_int(interleaves ? steps->lane : steps->to_step, output));
    int bytes = bytes_to_store(microkernel, output);
    if (microkernel->spreads) {
        writer_line(writer, "$$store_three_quarters(%s,\n    $$PICK(%s, %s));", to, value,
                    spreading_picks(printer, false));
    } else if (bytes <= LANE_BYTES / 2) {
        writer_line(writer, "memcpy(%s, &%s, %d);", to, value, bytes);
    } else if (bytes < LANE_BYTES) {
        writer_line(writer, "$$STORE_MOST(%s, %s, %d);", to, value, bytes);
    } else if (interleaves) {
        writer_line(writer, "$$store_lanes(%s, %d, %s);", to,
                    microkernel->network.inputs * LANE_BYTES, value);
    } else {
        writer_line(writer, "$$store(%s, %s);", to, value);
    }
}

static void print_shuffles(const TileSteps *steps, Writer *writer) {
    const KernelPrinter *printer = steps->printer;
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
        print_store(steps, j, FORMAT(printer, "v%d", network->outputs[j]), writer);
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

static void print_lookups(const TileSteps *steps, Writer *writer) {
    const KernelPrinter *printer = steps->printer;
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
        print_store(steps, j, FORMAT(printer, "out%d", j), writer);
    }
}

static void print_network(const TileSteps *steps, Writer *writer) {
    const KernelPrinter *printer = steps->printer;
    const Network *network = &printer->plan->microkernel.network;
    for (int i = 0; i < network->inputs; i++) {
        if (network_uses(network, i) && printer->plan->microkernel.spreads) {
            writer_line(writer, "const $$vector v%d = $$PICK($$%s,\n    %s);", i,
                        load_text(steps, i), spreading_picks(printer, true));
        } else if (network_uses(network, i)) {
            writer_line(writer, "const $$vector v%d = $$%s;", i, load_text(steps, i));
        }
    }
    if (!network->lookups) {
        print_shuffles(steps, writer);
    } else if (printer->set->unit.picks_in_lanes) {
        print_lookups(steps, writer);
    } else {
        writer_line(writer, "#if %s", INSTRUCTION_SETS[SET_LOOKUPS].flags);
        print_lookups(steps, writer);
        writer_line(writer, "#else");
        print_shuffles(steps, writer);
        writer_line(writer, "#endif");
    }
}

/* Unit `j` of record or column `i`, one at a time. */
static void print_plain_loops(const TileSteps *steps, Writer *writer) {
    const KernelPrinter *printer = steps->printer;
    const Microkernel *microkernel = &printer->plan->microkernel;
    int bytes = microkernel->network.unit_bytes;
    Sym i = tile_variable(sym_pool(steps->lane), "i");
    Sym j = tile_variable(sym_pool(steps->lane), "j");
    Sym in_records = sym_mul_int(sym_add(sym_mul_int(i, microkernel->network.inputs), j), bytes);
    Sym in_column = sym_mul_int(j, (Wide)bytes * microkernel->rows_apart);
    const char *to = tile_address_text(printer, "to",
                                       sym_add(sym_mul(j, steps->to_step), sym_mul_int(i, bytes)));
    const char *from = NULL;
    if (microkernel->kind == MICROKERNEL_INTERLEAVE) {
        to = tile_address_text(printer, "to", in_records);
        from = tile_address_text(printer, "from + columns[j]", sym_mul_int(i, bytes));
    } else if (microkernel->kind == MICROKERNEL_DEINTERLEAVE) {
        from = tile_address_text(printer, "from", in_records);
    } else if (microkernel->column_table) {
        from = tile_address_text(printer, "from + columns[i]", in_column);
    } else {
        from = tile_address_text(printer, "from", sym_add(sym_mul(i, steps->from_step), in_column));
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
                     microkernel->kind == MICROKERNEL_DEINTERLEAVE && !microkernel->paired
                         ? ""
                         : columns),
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
    SymPool *pool = sym_pool_new(printer->arena);
    TileSteps steps = {printer, sym_int(pool, LANE_BYTES), NULL, NULL};
    steps.from_step = tile_variable(pool, "from_step");
    steps.to_step = tile_variable(pool, "to_step");
    print_head(printer, writer);
    const char *free_steps[] = {"to_step", microkernel->column_table ? NULL : "from_step", NULL};
    bool is_free = microkernel->column_table
                       ? printer->kernels->names.sizes_type && !microkernel->unrolled_steps
                       : !sym_is_constant(printer->plan->strides[microkernel->first_column_loop]);
    bool has_free_steps = microkernel->kind == MICROKERNEL_TRANSPOSE && is_free;
    print_tile_pointers(has_free_steps ? free_steps : NULL, writer);
    if (microkernel->kind != MICROKERNEL_INTERLEAVE && microkernel->network.output_count == 1) {
        writer_line(writer, "(void)to_step;");
    }
    if (printer->set->macro) {
        print_network(&steps, writer);
    } else {
        writer_line(writer, "#ifdef $HAS_VECTORS");
        print_network(&steps, writer);
        writer_line(writer, "#else");
        print_plain_loops(&steps, writer);
        writer_line(writer, "#endif");
    }
    writer_close(writer);
    writer_blank(writer);
}
