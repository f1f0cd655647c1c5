/* The shape of index maps: where loops are split, which remaps are left, and what is no gather. */
#include "analyzer/index/map.h"
#include "analyzer/sym/print.h"
#include "tests/support/layout.h"

static const IndexMap *try_map(Arena *arena, const char *yaml, IndexOptions options,
                               NotAGather *why) {
    const Analysis *analysis = layout_from(arena, yaml);
    const Part *part = &analysis->parts.items[0];
    assert_null(part->trace->raised);
    return index_map_build(arena, path_within(analysis->prover, part->condition),
                           result_of(analysis), options, why);
}

static const IndexMap *map_of(Arena *arena, const char *yaml) {
    NotAGather why = {0};
    const IndexMap *map = try_map(arena, yaml, (IndexOptions){0}, &why);
    assert_non_null(map);
    return map;
}

/* Each loop as "extent:coefficient", then each remap as a letter, in capitals for padding. */
static const char *outline(Arena *arena, const IndexMap *map) {
    Text text = {.arena = arena};
    for (size_t i = 0; i < map->loops.count; i++) {
        Sym coefficient = NULL;
        Sym rest = NULL;
        assert_true(sym_linear_in(map->offset, map->loops.items[i].index, &coefficient, &rest));
        text_add_format(&text, "%s%s:%s", i ? " " : "", sym_text(map->loops.items[i].extent),
                        sym_text(coefficient));
    }
    for (size_t i = 0; i < map->remaps.count; i++) {
        const IndexRemap *remap = &map->remaps.items[i];
        text_add_format(&text, " %c", (remap->is_padding ? "FRSCW" : "frscwqm")[remap->kind]);
    }
    return text_string(&text);
}

static void loops_and_remaps(void **state) {
    static const char *const CASES[][3] = {
        {"[3, 8, 8]", "unfold(1, 4, 4).unfold(2, 4, 4).permute(1, 2, 0, 3, 4).reshape(4, 48)",
         "2:32 2:4 3:64 4:8 4:1"},
        {"[6, 4]", "reshape(4, 6)", "4:6 6:1"},
        {"[6, 4, 3]", "transpose(0, 1).reshape(6, 12)", "6:0 4:0 3:1 q m"},
        {"[6, 4]", "t().reshape(6, 4).reshape(4, 6).t()", "6:4 4:1"},
        {"[9]", "F.pad(x, (2, 2))[2:-2]", "9:1"},
        {"[9]", "F.pad(x, (2, 2))", "13:0 F"},
        {"[1, 9]", "F.pad(x, (2, 2), mode='circular')", "13:0 W"},
        {"[9]", "roll(4, 0).roll(5, 0)", "9:1"},
        {"[9]", "roll(4, 0).roll(1, 0)", "9:0 w"},
        {"[10]", "window(0, 4, 3, edge='shift')", "3:3 4:1"},
        {"[11]", "window(0, 4, 3, edge='shift')", "4:0 4:1 c"},
        {"[10]", "window(0, 4, 4, edge='spread')", "3:3 4:1"},
        {"[1, 4, 4]", "F.fold(x, (4, 4), 2, stride=2)", "2:2 2:8 2:1 2:4"},
        {"[4, 6]", "t().contiguous().as_strided((3, 4), (8, 1))", "3:2 4:6"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *yaml =
            str_format(*state, "input: {shape: %s}\nsteps: [\"%s\"]", CASES[i][0], CASES[i][1]);
        assert_string_equal(outline(*state, map_of(*state, yaml)), CASES[i][2]);
    }
}

static void patches_stay_linear_at_free_sizes(void **state) {
    const IndexMap *map =
        map_of(*state, "params: {H: {min: 8, max: 4000}, W: {min: 8, max: 4000}}\n"
                       "input: {shape: [H, W]}\n"
                       "steps: ['unfold(0, 4, 4).unfold(1, 4, 4).reshape(-1, 16)']");
    assert_int_equal(map->remaps.count, 0);
    assert_int_equal(map->loops.count, 4);
}

static void coordinates_keep_their_remaps_on_request(void **state) {
    const char *yaml = "input: {shape: [6, 4]}\nsteps: ['reshape(4, 6)']";
    NotAGather why;
    const IndexMap *map = try_map(*state, yaml, (IndexOptions){.linear_coordinates = true}, &why);
    assert_int_equal(map->remaps.count, 2);
    assert_true(sym_mentions(map->coordinates[0], map->remaps.items[0].index));
    assert_false(
        sym_mentions(index_map_close(map, map->coordinates[0]), map->remaps.items[0].index));
    assert_int_equal(map_of(*state, yaml)->remaps.count, 0);
}

static void complex_elements_are_counted_in_halves(void **state) {
    const IndexMap *map = map_of(*state, "input: {shape: [3, 4], dtype: complex128}\n"
                                         "steps: ['torch.view_as_real(x).movedim(2, 0)']");
    assert_true(map->counts_halves);
    assert_int_equal(map->source_dtype, DTYPE_FLOAT64);
    assert_string_equal(outline(*state, map), "2:1 3:8 4:2");

    map = map_of(*state, "input: {shape: [3, 2]}\n"
                         "steps: ['torch.view_as_complex(x).as_strided((2,), (2,))']");
    assert_string_equal(outline(*state, map), "2:4 2:1");
    assert_int_equal(map->loops.items[1].axis, 1);

    map = map_of(*state, "input: {shape: [3], dtype: complex64}\n"
                         "steps: ['torch.view_as_real(x).as_strided((3,), (2,), 1)']");
    assert_string_equal(outline(*state, map), "3:2");
}

static void fills_undergo_only_later_changes(void **state) {
    const IndexMap *map = map_of(*state, "input: {shape: [3, 4], dtype: uint8}\n"
                                         "steps: [float(), 'F.pad(x, (1, 0), value=7)',\n"
                                         "  'x * torch.tensor([1., 2., 3.]).view(3, 1)']");
    assert_int_equal(map->changes.count, 2);
    assert_null(map->changes.items[0].constant_offset);
    assert_ptr_equal(map->changes.items[1].constant_offset, map->loops.items[0].index);
    assert_int_equal(map->remaps.items[0].changes_before, 1);
    assert_int_equal(map->remaps.items[0].fill_dtype, DTYPE_FLOAT32);
}

static void some_results_are_no_gather(void **state) {
    static const char *const CASES[][2] = {
        {"F.fold(x, (3, 3), 2)", "overlap"},
        {"opaque(x)", "any computation"},
        {"amax(0)", "combines"},
        {"exp_()", "does not follow"},
        {"torch.view_as_real(x.to(torch.complex64))", "complex"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *yaml = str_format(*state, "input: {shape: [4, 4]}\nsteps: ['%s']", CASES[i][0]);
        NotAGather why = {0};
        assert_null(try_map(*state, yaml, (IndexOptions){0}, &why));
        assert_int_equal(why.step->number, 1);
        assert_contains(why.reason, CASES[i][1]);
    }
}

static void endless_scrambling_is_refused(void **state) {
    Text yaml = {.arena = *state};
    text_add(&yaml, "input: {shape: [7, 5]}\nsteps:\n");
    for (int i = 0; i < 40; i++) {
        text_add(&yaml, "  - flip([0]).reshape(5, 7).flip([0]).reshape(7, 5)\n");
    }
    NotAGather why = {0};
    assert_null(try_map(*state, text_string(&yaml), (IndexOptions){0}, &why));
    assert_contains(why.reason, "too many");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(loops_and_remaps),
        ARENA_TEST(patches_stay_linear_at_free_sizes),
        ARENA_TEST(coordinates_keep_their_remaps_on_request),
        ARENA_TEST(complex_elements_are_counted_in_halves),
        ARENA_TEST(fills_undergo_only_later_changes),
        ARENA_TEST(some_results_are_no_gather),
        ARENA_TEST(endless_scrambling_is_refused),
    };
    return cmocka_run_group_tests_name("index maps", tests, NULL, NULL);
}
