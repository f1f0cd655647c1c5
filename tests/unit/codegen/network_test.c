/* Runs every shuffle network on numbered bytes. */
#include "codegen/plan/network.h"
#include "tests/support/unit.h"

typedef struct {
    int bytes[LANE_BYTES];
} Lane;

/* Which of the units of `a` and then `b` a shuffle puts at a place. */
static int unit_taken(ShuffleKind kind, int place, int units) {
    bool from_b = place >= units / 2;
    switch (kind) {
    case SHUFFLE_ZIP_LOW:
        return place % 2 * units + place / 2;
    case SHUFFLE_ZIP_HIGH:
        return place % 2 * units + place / 2 + units / 2;
    case SHUFFLE_SWAP_HALVES:
        return (place + units / 2) % units;
    default:
        return 2 * place + (kind == SHUFFLE_ODD_ODD || (kind == SHUFFLE_EVEN_ODD && from_b));
    }
}

static const Lane *run_network(Arena *arena, const Network *network) {
    int size = network->unit_bytes;
    int units = LANE_BYTES / size;
    Lane *values = ARENA_ARRAY(arena, Lane, (size_t)network->inputs + network->shuffles.count);
    for (int byte = 0; byte < network->inputs * LANE_BYTES; byte++) {
        values[byte / LANE_BYTES].bytes[byte % LANE_BYTES] = byte;
    }
    for (size_t i = 0; i < network->shuffles.count; i++) {
        const Shuffle *shuffle = &network->shuffles.items[i];
        for (int byte = 0; byte < LANE_BYTES; byte++) {
            int unit = unit_taken(shuffle->kind, byte / size, units);
            const Lane *from = &values[unit < units ? shuffle->a : shuffle->b];
            values[(size_t)network->inputs + i].bytes[byte] =
                from->bytes[unit % units * size + byte % size];
        }
    }
    return values;
}

static void check_network(Arena *arena, const Network *network, bool interleaves) {
    const Lane *values = run_network(arena, network);
    int size = network->unit_bytes;
    int units = LANE_BYTES / size;
    int fields = network->inputs;
    for (int byte = 0; byte < network->output_count * LANE_BYTES; byte++) {
        int place = byte / size;
        int unit = interleaves ? place % fields * units + place / fields
                               : place % units * fields + place / units;
        int output = byte / LANE_BYTES;
        assert_int_equal(values[network->outputs[output]].bytes[byte % LANE_BYTES],
                         unit * size + byte % size);
        if (network->lookups) {
            assert_int_equal(network->lookups[output][byte % LANE_BYTES],
                             unit * size + byte % size);
        }
    }
}

static void every_network_moves_each_byte_to_its_place(void **state) {
    for (int size = 1; size <= LANE_BYTES; size *= 2) {
        for (int fields = 1; fields <= MAX_NETWORK_INPUTS; fields++) {
            for (int kept = 1; kept <= fields; kept++) {
                Network apart = network_deinterleave(*state, size, fields, kept);
                Network together = network_interleave(*state, size, fields, kept);
                assert_int_equal(apart.output_count, kept);
                assert_int_equal(together.output_count, kept);
                check_network(*state, &apart, false);
                check_network(*state, &together, true);
            }
        }
    }
}

static void networks_are_as_short_as_the_known_ones(void **state) {
    assert_int_equal(network_deinterleave(*state, 4, 4, 4).shuffles.count, 8);
    assert_int_equal(network_deinterleave(*state, 1, 16, 16).shuffles.count, 64);
    assert_int_equal(network_deinterleave(*state, 4, 2, 1).shuffles.count, 1);
    assert_int_equal(network_interleave(*state, 1, 2, 2).shuffles.count, 2);
    assert_int_equal(network_interleave(*state, 4, 3, 3).shuffles.count, 6);
}

static void byte_lookups_are_used_only_where_they_pay(void **state) {
    Network pixels = network_deinterleave(*state, 1, 3, 3);
    assert_non_null(pixels.lookups);
    assert_int_equal(network_instructions(&pixels), 15);
    assert_null(network_deinterleave(*state, 1, 16, 16).lookups);
    assert_null(network_interleave(*state, 4, 3, 3).lookups);
}

static void an_input_that_no_output_needs_is_unused(void **state) {
    Network network = network_deinterleave(*state, 8, 3, 1);
    assert_true(network_uses(&network, 1));
    assert_false(network_uses(&network, 2));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_network_moves_each_byte_to_its_place),
        ARENA_TEST(networks_are_as_short_as_the_known_ones),
        ARENA_TEST(byte_lookups_are_used_only_where_they_pay),
        ARENA_TEST(an_input_that_no_output_needs_is_unused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
