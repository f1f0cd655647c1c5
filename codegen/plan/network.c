/*
 * A network is rounds of one step. A zip round cuts the units of all the vectors into two halves
 * and takes one from each in turn; an unzip round undoes that. With n units in all, a zip round
 * moves the unit at place p to 2p mod (n - 1). Unit f of record r is at r * fields + f, and
 * multiplying that by the units in a lane gives f * lane + r. So log2(lane) zip rounds
 * de-interleave, and if `fields` is a power of two, log2(fields) unzip rounds do as well.
 *
 * With three fields and four units in a lane:
 *
 *     r0 g0 b0 r1 | g1 b1 r2 g2 | b2 r3 g3 b3
 *     r0 r2 g0 g2 | b0 b2 r1 r3 | g1 g3 b1 b3     after one round
 *     r0 r1 r2 r3 | g0 g1 g2 g3 | b0 b1 b2 b3     after two
 */
#include "codegen/plan/network.h"

#include <string.h>

#include "analyzer/base/wide.h"

typedef void Round(Arena *arena, Network *network);

static int add_shuffle(Arena *arena, Network *network, Shuffle shuffle) {
    for (size_t i = 0; i < network->shuffles.count; i++) {
        const Shuffle *known = &network->shuffles.items[i];
        if (known->kind == shuffle.kind && known->a == shuffle.a && known->b == shuffle.b) {
            return network->inputs + (int)i;
        }
    }
    VEC_PUSH(arena, network->shuffles, shuffle);
    return network->inputs + (int)network->shuffles.count - 1;
}

/* Output j zips half j with half j + count. If count is odd, they are on different sides. */
static void zip_round(Arena *arena, Network *network) {
    int count = network->inputs;
    int next[MAX_NETWORK_INPUTS] = {0};
    for (int j = 0; j < count; j++) {
        int a = network->outputs[j / 2];
        int b = network->outputs[(j + count) / 2];
        if (count % 2) {
            b = add_shuffle(arena, network, (Shuffle){SHUFFLE_SWAP_HALVES, b, b});
        }
        ShuffleKind kind = j % 2 ? SHUFFLE_ZIP_HIGH : SHUFFLE_ZIP_LOW;
        next[j] = add_shuffle(arena, network, (Shuffle){kind, a, b});
    }
    memcpy(network->outputs, next, sizeof next);
}

/* The even units of all the vectors, and then the odd ones. */
static void unzip_round(Arena *arena, Network *network) {
    int count = network->inputs;
    int next[MAX_NETWORK_INPUTS] = {0};
    for (int j = 0; j < count; j++) {
        ShuffleKind kind = SHUFFLE_ODD_ODD;
        if (2 * j < count) {
            kind = 2 * j + 1 < count ? SHUFFLE_EVEN_EVEN : SHUFFLE_EVEN_ODD;
        }
        int a = network->outputs[2 * j % count];
        int b = network->outputs[(2 * j + 1) % count];
        next[j] = add_shuffle(arena, network, (Shuffle){kind, a, b});
    }
    memcpy(network->outputs, next, sizeof next);
}

static Network without_unused(Arena *arena, const Network *network) {
    size_t values = (size_t)network->inputs + network->shuffles.count;
    bool *used = ARENA_ARRAY(arena, bool, values);
    int *renumbered = ARENA_ARRAY(arena, int, values);
    for (int j = 0; j < network->output_count; j++) {
        used[network->outputs[j]] = true;
    }
    for (size_t i = network->shuffles.count; i-- > 0;) {
        const Shuffle *shuffle = &network->shuffles.items[i];
        used[shuffle->a] |= used[(size_t)network->inputs + i];
        used[shuffle->b] |= used[(size_t)network->inputs + i];
    }
    Network result = {.unit_bytes = network->unit_bytes, .inputs = network->inputs};
    for (int value = 0; value < (int)values; value++) {
        renumbered[value] = value;
        if (value >= network->inputs && used[value]) {
            Shuffle old = network->shuffles.items[value - network->inputs];
            Shuffle shuffle = {old.kind, renumbered[old.a], renumbered[old.b]};
            renumbered[value] = add_shuffle(arena, &result, shuffle);
        }
    }
    result.output_count = network->output_count;
    for (int j = 0; j < network->output_count; j++) {
        result.outputs[j] = renumbered[network->outputs[j]];
    }
    return result;
}

/* Repeats the round log2(factor) times. */
static Network repeat_round(Arena *arena, Network network, Round *round, int factor) {
    for (int j = 0; j < network.inputs; j++) {
        network.outputs[j] = j;
    }
    for (; factor > 1; factor /= 2) {
        round(arena, &network);
    }
    return without_unused(arena, &network);
}

/* x86 needs three to pack narrow units. */
static int shuffle_instructions(const Network *network) {
    int total = 0;
    for (size_t i = 0; i < network->shuffles.count; i++) {
        bool packs = network->shuffles.items[i].kind >= SHUFFLE_EVEN_EVEN;
        total += packs && network->unit_bytes < 4 ? 3 : 1;
    }
    return total;
}

/* An output takes a lookup in each input that it has bytes of, and an `or` to join each two. */
static int lookup_instructions(const Network *network) {
    int total = 0;
    for (int j = 0; j < network->output_count; j++) {
        unsigned inputs = 0;
        for (int byte = 0; byte < LANE_BYTES; byte++) {
            inputs |= 1U << network->lookups[j][byte] / LANE_BYTES;
        }
        total += 2 * __builtin_popcount(inputs) - 1;
    }
    return total;
}

/* Unit u of all the outputs is unit `u * factor mod (units - 1)` of the inputs. */
static Network with_lookups(Arena *arena, Network network, int factor) {
    if (network.unit_bytes > 2) {
        return network;
    }
    int(*lookups)[LANE_BYTES] = arena_alloc(arena, MAX_NETWORK_INPUTS, sizeof *lookups);
    int size = network.unit_bytes;
    int last = network.inputs * LANE_BYTES / size - 1;
    for (int byte = 0; byte < network.output_count * LANE_BYTES; byte++) {
        int unit =
            byte / size == last ? last : (int)wide_floor_mod(byte / size * (Wide)factor, last);
        lookups[byte / LANE_BYTES][byte % LANE_BYTES] = unit * size + byte % size;
    }
    network.lookups = (const int(*)[LANE_BYTES])lookups;
    if (lookup_instructions(&network) >= shuffle_instructions(&network)) {
        network.lookups = NULL;
    }
    return network;
}

static Network cheaper_of(Arena *arena, Network start, Round *by_lane, Round *by_fields) {
    Network general = repeat_round(arena, start, by_lane, LANE_BYTES / start.unit_bytes);
    if ((start.inputs & (start.inputs - 1)) != 0 || start.unit_bytes == LANE_BYTES) {
        return general;
    }
    Network special = repeat_round(arena, start, by_fields, start.inputs);
    return shuffle_instructions(&special) < shuffle_instructions(&general) ? special : general;
}

Network network_deinterleave(Arena *arena, int unit_bytes, int fields, int kept) {
    Network start = {.unit_bytes = unit_bytes, .inputs = fields, .output_count = kept};
    return with_lookups(arena, cheaper_of(arena, start, zip_round, unzip_round), fields);
}

Network network_transpose(Arena *arena, int unit_bytes, int kept, int apart) {
    int lane = LANE_BYTES / unit_bytes;
    if (apart == 1) {
        return network_deinterleave(arena, unit_bytes, lane, kept);
    }
    Network all = {.unit_bytes = unit_bytes, .inputs = lane, .output_count = lane};
    all = repeat_round(arena, all, zip_round, lane);
    all.output_count = kept;
    for (int row = 0, output = 0; row < kept; row++, output += apart) {
        all.outputs[row] = all.outputs[output];
    }
    return without_unused(arena, &all);
}

Network network_interleave(Arena *arena, int unit_bytes, int fields, int kept) {
    Network start = {.unit_bytes = unit_bytes, .inputs = fields, .output_count = kept};
    return with_lookups(arena, cheaper_of(arena, start, unzip_round, zip_round),
                        LANE_BYTES / unit_bytes);
}

bool network_uses(const Network *network, int value) {
    bool used = false;
    for (size_t i = 0; i < network->shuffles.count; i++) {
        used |= network->shuffles.items[i].a == value || network->shuffles.items[i].b == value;
    }
    for (int j = 0; j < network->output_count; j++) {
        used |= network->outputs[j] == value;
    }
    return used;
}

int network_instructions(const Network *network) {
    return network->lookups ? lookup_instructions(network) : shuffle_instructions(network);
}
