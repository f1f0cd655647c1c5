/*
 * Tries some sizes of tile. For each, it lists where every unit of the result lies in the source,
 * and covers each vector of the result with few loads, from the lowest unit that is still missing.
 *
 * Padding RGB to RGBA, a tile of four pixels wants bytes 0 1 2 F 3 4 5 F 6 7 8 F 9 10 11 F, where F
 * is the fill. One load at 0 and one of the fill cover them.
 */
#include "codegen/plan/permutation.h"

#include <math.h>

#include "codegen/plan/network.h"

enum {
    MAX_TILE_UNITS = MAX_PERMUTED_STORES * WIDEST_VECTOR,
    ADDRESS_REGISTERS = 8,
    UNCOVERED = MAX_PERMUTED_SOURCES
};

static const int TILE_STEPS[] = {1, 2, 3, 4, 5, 6, 7, 8, 12, 14, 16, 20, 21, 24, 32, 42, 64, 128};
static const double TILE_CYCLES = 2;
static const double WIDE_STORE_CYCLES = 1.5; /* the cache takes them no faster */
static const double LARGER_TILE_GAIN = 0.9;  /* a larger tile is more code, and must pay for it */

typedef struct {
    const LoopNest *nest;
    const Sym *strides;
    int along;
    int element_bytes;
    TileOffset places[MAX_TILE_UNITS]; /* of each unit, in the result's order */
    int count, strands;
    int64_t lowest, end; /* of the offsets */
} TilePattern;

bool permutation_stride_is_free(Sym stride) {
    return !sym_is_constant(stride) || wide_abs(sym_value(stride)) > INT32_MAX;
}

int permutation_steps(const Permutation *tile) {
    return tile->steps * tile->lanes;
}

static int extent_of(const TilePattern *pattern, int k) {
    return (int)sym_value(pattern->nest->loops[k].extent);
}

static void place_units(TilePattern *pattern, const Permutation *tile) {
    TileOffset *places = pattern->places;
    pattern->strands = 1;
    pattern->count = pattern->element_bytes / tile->unit_bytes;
    pattern->lowest = 0;
    pattern->end = pattern->element_bytes;
    for (int u = 0; u < pattern->count; u++) {
        places[u] = (TileOffset){0, (int64_t)u * tile->unit_bytes};
    }
    for (int k = pattern->nest->loop_count - 1; k >= pattern->along; k--) {
        int steps = k == pattern->along ? tile->steps : extent_of(pattern, k);
        bool is_free = permutation_stride_is_free(pattern->strides[k]);
        TileOffset step = {pattern->strands, 0};
        if (!is_free) {
            step =
                (TileOffset){0, (int64_t)sym_value(pattern->strides[k]) * pattern->element_bytes};
        }
        for (int u = pattern->count; u < pattern->count * steps; u++) {
            TileOffset before = places[u - pattern->count];
            places[u] = (TileOffset){before.strand + step.strand, before.offset + step.offset};
        }
        pattern->count *= steps;
        StepRange read = k == pattern->along ? (StepRange){0, steps - 1} : tile->read[k];
        for (int u = 0; u < pattern->count; u++) {
            places[u].offset -= step.offset * read.first;
        }
        *(step.offset < 0 ? &pattern->lowest : &pattern->end) +=
            step.offset * (read.last - read.first);
        pattern->strands *= is_free ? steps : 1;
    }
}

/* Borders. */

static bool have_same_fill(const IndexRemap *a, const IndexRemap *b) {
    return a->fill_dtype == b->fill_dtype && a->fill.is_float == b->fill.is_float &&
           a->fill.integer == b->fill.integer && a->fill.real == b->fill.real &&
           signbit(a->fill.real) == signbit(b->fill.real);
}

/* Whether only the loops inside `along` move the remap, by known amounts, and it moves no other. */
static bool is_local(const LoopNest *nest, int b, int along) {
    const Remap *remap = &nest->remaps[b];
    int variable = nest->loop_count + b;
    Sym length = remap->source->length;
    bool local = !remap->hard && sym_is_constant(length) && sym_value(length) > 0 &&
                 sym_is_constant(remap->position.constant) &&
                 (remap->source->kind == REMAP_FILL ||
                  !permutation_stride_is_free(nest->offset.coefficients[variable]));
    bool moves = false;
    for (int v = 0; v < nest_variables(nest); v++) {
        if (linear_has(remap->position, v)) {
            moves = true;
            local &= v > along && v < nest->loop_count &&
                     !permutation_stride_is_free(remap->position.coefficients[v]);
        }
    }
    for (int other = 0; other < nest->remap_count; other++) {
        local &= !linear_has(nest->remaps[other].position, variable);
    }
    return local && moves;
}

static Wide position_at(const TilePattern *pattern, const Remap *remap, int element) {
    Wide position = sym_value(remap->position.constant);
    for (int k = pattern->nest->loop_count - 1; k > pattern->along; k--) {
        position += sym_value(remap->position.coefficients[k]) * (element % extent_of(pattern, k));
        element /= extent_of(pattern, k);
    }
    return position;
}

/* Of a position that is outside the axis. */
static Wide position_inside(RemapKind kind, Wide position, Wide length) {
    if (kind == REMAP_CLAMP) {
        return position < 0 ? 0 : length - 1;
    }
    if (kind == REMAP_WRAP) {
        return wide_floor_mod(position, length);
    }
    Wide turn = kind == REMAP_REFLECT ? 2 * length - 2 : 2 * length - 1;
    Wide at = wide_floor_mod(position, kind == REMAP_REFLECT ? wide_max(turn, 1) : turn + 1);
    return at < length ? at : turn - at;
}

/*
 * Moves the units that are beyond the tile's borders to where they really come from. False if one
 * leaves the span of the others, which is all that a kernel checks before it reads.
 */
static bool take_borders(TilePattern *pattern, const Permutation *tile) {
    const LoopNest *nest = pattern->nest;
    int element_units = pattern->element_bytes / tile->unit_bytes;
    for (int u = 0; u < pattern->count; u++) {
        TileOffset *place = &pattern->places[u];
        Wide offset = place->offset;
        for (int b = 0; b < nest->remap_count; b++) {
            const IndexRemap *source = nest->remaps[b].source;
            if (!tile->has_border[b]) {
                continue;
            }
            Wide position = position_at(pattern, &nest->remaps[b], u / element_units);
            Wide length = sym_value(source->length);
            if (position >= 0 && position < length) {
                continue;
            }
            if (source->kind == REMAP_FILL) {
                *place = (TileOffset){FILL_STRAND, (int64_t)(u % element_units) * tile->unit_bytes};
                break;
            }
            offset += (position_inside(source->kind, position, length) - position) *
                      sym_value(nest->offset.coefficients[nest->loop_count + b]) *
                      pattern->element_bytes;
        }
        if (place->strand != FILL_STRAND) {
            if (offset < pattern->lowest || offset >= pattern->end) {
                return false;
            }
            place->offset = (int64_t)offset;
        }
    }
    return true;
}

/* A padded channel may be a whole plane outside the source. The kernel must know it is unread. */
static void leave_out_fill(const LoopNest *nest, const Remap *remap, StepRange *read) {
    int loop = 0;
    int loops = 0;
    for (int k = 0; k < nest->loop_count; k++) {
        loop = remap->depends[k] ? k : loop;
        loops += remap->depends[k];
    }
    StepRange inside = {read[loop].last + 1, 0};
    for (int step = read[loop].first; loops == 1 && step <= read[loop].last; step++) {
        Wide position = sym_value(remap->position.constant) +
                        step * sym_value(remap->position.coefficients[loop]);
        if (position >= 0 && position < sym_value(remap->source->length)) {
            inside = (StepRange){(int)wide_min(inside.first, step), step};
        }
    }
    if (inside.first <= inside.last) {
        read[loop] = inside;
    }
}

/* After value steps, a border's elements are no longer the source's, so the tile takes none. */
static void choose_borders(const LoopNest *nest, int along, Permutation *tile) {
    bool *has_border = ARENA_ARRAY(nest->arena, bool, (size_t)nest->remap_count);
    StepRange *read = ARENA_ARRAY(nest->arena, StepRange, (size_t)nest->loop_count);
    for (int k = along + 1; k < nest->loop_count; k++) {
        read[k].last = (int)sym_value(nest->loops[k].extent) - 1;
    }
    for (int b = 0; b < nest->remap_count && nest->map->changes.count == 0; b++) {
        const Remap *remap = &nest->remaps[b];
        has_border[b] = is_local(nest, b, along);
        if (has_border[b] && remap->source->kind == REMAP_FILL) {
            tile->fill = tile->fill ? tile->fill : remap;
            has_border[b] = have_same_fill(tile->fill->source, remap->source);
        }
        if (has_border[b] && remap->source->kind == REMAP_FILL) {
            leave_out_fill(nest, remap, read);
        }
    }
    tile->has_border = has_border;
    tile->read = read;
}

/* Loads and stores. */

static bool holds(const Permutation *tile, TileOffset load, TileOffset unit) {
    int64_t at = unit.offset - load.offset;
    return unit.strand == load.strand && at >= 0 && at < tile->vector_bytes;
}

static int newly_covered(const Permutation *tile, const PermutedStore *store,
                         const TileOffset *units, TileOffset load) {
    int count = 0;
    for (int u = 0; u < store->units; u++) {
        count += store->source_of[u] == UNCOVERED && holds(tile, load, units[u]);
    }
    return count;
}

/* The lowest unit that has no source yet, in the strand of the first such. NULL if all have. */
static const TileOffset *lowest_uncovered(const PermutedStore *store, const TileOffset *units) {
    const TileOffset *lowest = NULL;
    for (int u = 0; u < store->units; u++) {
        bool lower =
            !lowest || (units[u].strand == lowest->strand && units[u].offset < lowest->offset);
        lowest = store->source_of[u] == UNCOVERED && lower ? &units[u] : lowest;
    }
    return lowest;
}

/* A load with the unit in it: an earlier one if that serves as well. -1 if there are too many. */
static int load_for(const TilePattern *pattern, Permutation *tile, const PermutedStore *store,
                    const TileOffset *units, TileOffset unit) {
    TileOffset fresh = unit;
    fresh.offset = (int64_t)wide_max(pattern->lowest,
                                     wide_min(unit.offset, pattern->end - tile->vector_bytes));
    if (unit.strand == FILL_STRAND) {
        fresh.offset = 0;
    }
    int wanted = newly_covered(tile, store, units, fresh);
    for (int i = tile->load_count - 1; i >= 0; i--) {
        if (holds(tile, tile->loads[i], unit) &&
            newly_covered(tile, store, units, tile->loads[i]) >= wanted) {
            return i;
        }
    }
    if (tile->load_count == MAX_PERMUTED_LOADS) {
        return -1;
    }
    tile->loads[tile->load_count] = fresh;
    return tile->load_count++;
}

static bool add_store(const TilePattern *pattern, Permutation *tile, int first, int count) {
    if (tile->store_count == MAX_PERMUTED_STORES) {
        return false;
    }
    const TileOffset *units = &pattern->places[first];
    PermutedStore *store = &tile->stores[tile->store_count++];
    *store = (PermutedStore){.at = first * tile->unit_bytes, .units = count};
    for (int u = 0; u < count; u++) {
        store->source_of[u] = UNCOVERED;
    }
    for (const TileOffset *next; (next = lowest_uncovered(store, units)); store->source_count++) {
        int load = load_for(pattern, tile, store, units, *next);
        if (load < 0 || store->source_count == MAX_PERMUTED_SOURCES) {
            return false;
        }
        store->sources[store->source_count] = load;
        for (int u = 0; u < count; u++) {
            if (store->source_of[u] == UNCOVERED && holds(tile, tile->loads[load], units[u])) {
                int64_t at = units[u].offset - tile->loads[load].offset;
                store->source_of[u] = (uint8_t)store->source_count;
                store->pick[u] = (uint8_t)(at / tile->unit_bytes);
            }
        }
    }
    return true;
}

/* Stores are `advance` units apart. The last moves back, to end with the tile. */
static bool add_stores(const TilePattern *pattern, Permutation *tile, int advance) {
    int full = tile->vector_bytes / tile->unit_bytes;
    int last = pattern->count - full;
    for (int first = 0; first < last; first += advance) {
        if (!add_store(pattern, tile, first, (int)wide_min(advance, last - first))) {
            return false;
        }
    }
    return add_store(pattern, tile, last, full);
}

/* In the terms of cost.c. A widest vector mostly spans two cache lines, which takes longer. */
static double cycles_per_element(const TilePattern *pattern, const Permutation *tile) {
    bool wide = tile->vector_bytes > LANE_BYTES;
    double shuffles = 0;
    for (int i = 0; i < tile->store_count; i++) {
        int sources = tile->stores[i].source_count;
        shuffles += wide ? fmax(1, sources - 1) : 2 * sources - 1;
    }
    double accesses = (tile->load_count + tile->store_count) * (wide ? 1.5 : tile->lanes);
    double additions = fmax(0, pattern->strands - ADDRESS_REGISTERS) * tile->lanes;
    double cycles = fmax((accesses + shuffles + additions) / 3, wide ? 0.6 * shuffles : 0);
    cycles = fmax(cycles + TILE_CYCLES, wide ? WIDE_STORE_CYCLES * tile->store_count : 0);
    double steps = (double)tile->steps * tile->lanes;
    double extent = nest_typical(pattern->nest, pattern->nest->loops[pattern->along].extent);
    double elements = (double)pattern->count * tile->unit_bytes / pattern->element_bytes;
    return cycles / (elements * tile->lanes) * ceil(extent / steps) * steps / extent;
}

/* A store that ends where an inner loop does may need a source less than a full one. */
static void try_steps(TilePattern *pattern, Permutation blank, Permutation *best) {
    int full = blank.vector_bytes / blank.unit_bytes;
    int group = pattern->element_bytes / blank.unit_bytes;
    int advance = 0;
    place_units(pattern, &blank);
    if (!take_borders(pattern, &blank)) {
        return;
    }
    blank.overread_bytes = (int)wide_max(0, blank.vector_bytes - (pattern->end - pattern->lowest));
    for (int k = pattern->nest->loop_count - 1; k >= pattern->along && group <= full; k--) {
        if (full / group * group != advance) {
            Permutation tile = blank;
            advance = full / group * group;
            tile.cycles =
                add_stores(pattern, &tile, advance) ? cycles_per_element(pattern, &tile) : INFINITY;
            *best = tile.cycles < LARGER_TILE_GAIN * best->cycles ? tile : *best;
        }
        group *= k > pattern->along ? extent_of(pattern, k) : 1;
    }
}

static const Permutation *cheapest(const LoopNest *nest, const Sym *strides, int along,
                                   Permutation blank) {
    int element_bytes = dtype_size(nest->map->source_dtype);
    int vector_bytes = blank.vector_bytes;
    TilePattern pattern = {nest, strides, along, .element_bytes = element_bytes};
    blank.cycles = INFINITY;
    choose_borders(nest, along, &blank);
    Permutation best = blank;
    Wide step_bytes = sym_value(nest->loops[along].result_stride) * element_bytes;
    double extent = nest_dependable_steps(nest, along);
    for (size_t i = 0; i < COUNT_OF(TILE_STEPS); i++) {
        blank.steps = TILE_STEPS[i];
        Wide bytes = wide_mul(blank.steps, step_bytes);
        if (blank.steps * blank.lanes <= extent && bytes >= vector_bytes &&
            bytes <= (Wide)MAX_PERMUTED_STORES * vector_bytes) {
            try_steps(&pattern, blank, &best);
        }
    }
    return isfinite(best.cycles) ? arena_copy(nest->arena, &best, sizeof best) : NULL;
}

const Permutation *permutation_in_lanes(const LoopNest *nest, const Sym *strides, int along,
                                        int vector_bytes) {
    Permutation blank = {.vector_bytes = LANE_BYTES, .unit_bytes = 1, .lanes = 2};
    const Permutation *two =
        vector_bytes > LANE_BYTES ? cheapest(nest, strides, along, blank) : NULL;
    blank.lanes = 1;
    return two ? two : cheapest(nest, strides, along, blank);
}

const Permutation *permutation_across_lanes(const LoopNest *nest, const Sym *strides, int along) {
    int unit_bytes = (int)wide_min(dtype_size(nest->map->source_dtype), sizeof(int64_t));
    Permutation blank = {.vector_bytes = WIDEST_VECTOR, .unit_bytes = unit_bytes, .lanes = 1};
    return cheapest(nest, strides, along, blank);
}
