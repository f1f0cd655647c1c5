/* The tile function of a permutation, within 16-byte lanes or across a vector of AVX-512. */
#include "codegen/kernel/printer.h"

enum {
    NUMBERS_IN_A_LINE = 16
};

typedef struct {
    KernelPrinter *printer;
    Writer *writer;
    const Permutation *tile;
    SymPool *pool;
    Sym *strides; /* of each loop in bytes: a parameter of the tile function, or a number */
    bool loaded[MAX_PERMUTED_LOADS];
} TilePrinter;

static bool has_free_stride(const KernelPrinter *printer, int k) {
    return permutation_stride_is_free(printer->plan->strides[k]);
}

static const char *source_text(const TilePrinter *writing, TileOffset place) {
    const KernelPrinter *printer = writing->printer;
    int along = printer->plan->microkernel.first_column_loop;
    Sym offset = sym_int(writing->pool, place.offset);
    for (int k = printer->nest->loop_count - 1; k >= along; k--) {
        if (has_free_stride(printer, k)) {
            int steps =
                k == along ? writing->tile->steps : (int)sym_value(printer->nest->loops[k].extent);
            int step = place.strand % steps - writing->tile->read[k].first;
            offset = sym_add(offset, sym_mul_int(writing->strides[k], step));
            place.strand /= steps;
        }
    }
    return tile_address_text(printer, "from", offset);
}

static const char *target_text(const TilePrinter *writing, const PermutedStore *store) {
    return tile_address_text(writing->printer, "to", sym_int(writing->pool, store->at));
}

/* Each load is made where it is first needed, so that few vectors are live at once. */
static void print_loads(TilePrinter *writing, const PermutedStore *store, const char *load,
                        const char *more) {
    for (int s = 0; s < store->source_count; s++) {
        int i = store->sources[s];
        if (!writing->loaded[i] && writing->tile->loads[i].strand == FILL_STRAND) {
            writer_line(writing->writer, "const $$vector v%d = $$load(fill);", i);
            writing->loaded[i] = true;
        }
        if (!writing->loaded[i]) {
            writer_line(writing->writer, "const $$vector v%d = $$%s(%s%s);", i, load,
                        source_text(writing, writing->tile->loads[i]), more);
            writing->loaded[i] = true;
        }
    }
}

/* Within lanes. Each lane of a vector makes a tile of its own. */

static void print_in_lanes(TilePrinter *writing) {
    KernelPrinter *printer = writing->printer;
    const Permutation *tile = writing->tile;
    Sym stride = writing->strides[printer->plan->microkernel.first_column_loop];
    const char *next_tile = tile_offset_text(sym_mul_int(stride, tile->steps));
    int tile_bytes = tile->stores[tile->store_count - 1].at + LANE_BYTES;
    writer_line(writing->writer, "$$vector out;");
    for (int j = 0; j < tile->store_count; j++) {
        const PermutedStore *store = &tile->stores[j];
        print_loads(writing, store, "load_lanes", FORMAT(printer, ", %s", next_tile));
        for (int s = 0; s < store->source_count; s++) {
            const char *picks = NULL;
            for (int u = 0; u < LANE_BYTES; u++) {
                int pick = u < store->units && store->source_of[u] == s ? store->pick[u] : -1;
                picks = joined_text(printer, picks, ", ", FORMAT(printer, "%d", pick));
            }
            writer_line(writing->writer, "out %s $$PICK(v%d, %s);", s ? "|=" : "=",
                        store->sources[s], picks);
        }
        writer_line(writing->writer, "$$store_lanes(%s, %d, out);", target_text(writing, store),
                    tile_bytes);
    }
}

/* Across lanes. One instruction picks from two sources, and each later one is masked in. */

static const char *order_text(const TilePrinter *writing, const PermutedStore *store) {
    int units = WIDEST_VECTOR / writing->tile->unit_bytes;
    const char *text = NULL;
    for (int u = 0; u < units; u++) {
        int pick = store->pick[u] + (store->source_of[u] == 1 ? units : 0);
        text = joined_text(writing->printer, text, u % NUMBERS_IN_A_LINE ? ", " : ",\n     ",
                           FORMAT(writing->printer, "%d", pick));
    }
    return text;
}

/* Gives each store's row of the table. */
static const int *print_orders(const TilePrinter *writing) {
    const Permutation *tile = writing->tile;
    int *rows = ARENA_ARRAY(writing->printer->arena, int, (size_t)tile->store_count);
    const char *texts[MAX_PERMUTED_STORES];
    int count = 0;
    writer_line(writing->writer, "static const _Alignas(64) uint%d_t orders[][%d] = {",
                8 * tile->unit_bytes, WIDEST_VECTOR / tile->unit_bytes);
    for (int j = 0; j < tile->store_count; j++) {
        texts[count] = order_text(writing, &tile->stores[j]);
        while (!str_equal(texts[rows[j]], texts[count])) {
            rows[j]++;
        }
        if (rows[j] == count) {
            writer_line(writing->writer, "    {%s},", texts[count++]);
        }
    }
    writer_line(writing->writer, "};");
    return rows;
}

static void print_picks(const TilePrinter *writing, const PermutedStore *store) {
    int bits = 8 * writing->tile->unit_bytes;
    if (store->source_count == 1) {
        writer_line(writing->writer, "out = _mm512_permutexvar_epi%d(order, v%d);", bits,
                    store->sources[0]);
        return;
    }
    writer_line(writing->writer, "out = _mm512_permutex2var_epi%d(v%d, order, v%d);", bits,
                store->sources[0], store->sources[1]);
    for (int s = 2; s < store->source_count; s++) {
        unsigned long long mask = 0;
        for (int u = 0; u < store->units; u++) {
            mask |= (unsigned long long)(store->source_of[u] == s) << u;
        }
        writer_line(writing->writer,
                    "out = _mm512_mask_permutexvar_epi%d(out, 0x%llX, order, v%d);", bits, mask,
                    store->sources[s]);
    }
}

static void print_across_lanes(TilePrinter *writing) {
    const int *rows = print_orders(writing);
    writer_line(writing->writer, "__m512i order, out;");
    for (int j = 0; j < writing->tile->store_count; j++) {
        const PermutedStore *store = &writing->tile->stores[j];
        print_loads(writing, store, "load", "");
        if (j == 0 || rows[j] != rows[j - 1]) {
            writer_line(writing->writer, "order = _mm512_loadu_si512(orders[%d]);", rows[j]);
        }
        print_picks(writing, store);
        writer_line(writing->writer, "_mm512_storeu_si512(%s, out);", target_text(writing, store));
    }
}

/* The function. */

void print_fill_vector(KernelPrinter *printer) {
    const Permutation *tile = printer->plan->microkernel.permutation;
    int bytes = plan_source_bytes(printer->plan);
    int count = WIDEST_VECTOR / bytes;
    declare_array(printer, printer->source_type, bytes, "fill", count);
    writer_open(&printer->out, "for (int64_t element = 0; element < %d; element++)", count);
    writer_line(&printer->out, "fill[element] = %s;",
                fill_text(printer, tile->fill, values_by_name(printer)));
    writer_close(&printer->out);
}

void define_permute_tile(KernelPrinter *printer, Writer *writer) {
    const Microkernel *microkernel = &printer->plan->microkernel;
    const char *parameters = microkernel->permutation->fill ? ", const void *fill" : "";
    const char **strides =
        ARENA_ARRAY(printer->arena, const char *, (size_t)printer->nest->loop_count + 1);
    int count = 0;
    TilePrinter writing = {printer, writer, microkernel->permutation,
                           .pool = sym_pool_new(printer->arena)};
    writing.strides = ARENA_ARRAY(printer->arena, Sym, (size_t)printer->nest->loop_count);
    for (int k = microkernel->first_column_loop; k < printer->nest->loop_count; k++) {
        if (has_free_stride(printer, k)) {
            strides[count] = FORMAT(printer, "stride%d", k);
            parameters = FORMAT(printer, "%s, int64_t %s", parameters, strides[count]);
            writing.strides[k] = tile_variable(writing.pool, strides[count++]);
        } else {
            writing.strides[k] = sym_int(writing.pool, sym_value(printer->plan->strides[k]) *
                                                           plan_source_bytes(printer->plan));
        }
    }
    writer_comment(writer, "Makes some steps of %s, each vector from units picked out of a few.",
                   printer->loops[microkernel->first_column_loop].index);
    open_tile(printer, FORMAT(printer, "void *target, const void *source%s", parameters), writer);
    print_tile_pointers(count > 0 ? strides : NULL, writer);
    if (microkernel->permutation->fill) {
        writer_line(writer, "(void)fill;");
    }
    if (writing.tile->vector_bytes == LANE_BYTES) {
        print_in_lanes(&writing);
    } else {
        print_across_lanes(&writing);
    }
    writer_close(writer);
    writer_blank(writer);
}
