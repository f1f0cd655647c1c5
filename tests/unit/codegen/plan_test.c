/* The planner's choices for typical layouts. tests/kernels checks that any plan is right. */
#include "codegen/kernel/instructions.h"
#include "tests/support/layout.h"

static const Plan *plan_with(VectorUnit unit, Arena *arena, const char *input, const char *steps,
                             int window_axes) {
    const Step *result = result_of(
        layout_from(arena, str_format(arena, "input: {%s}\nsteps: [\"%s\"]", input, steps)));
    SymPool *pool = sym_pool(result->tensor.offset);
    Sym always = sym_bool(pool, true);
    Path *path = path_within(prover_new(pool, always, DEFAULT_WORK_LIMIT), always);
    NotAGather why = {0};
    const IndexMap *map = index_map_build(arena, path, result, (IndexOptions){0}, &why);
    assert_non_null(map);
    return plan_gather(nest_of_map(arena, path, map, window_axes, (Point){0}), &USUAL_PLAN_LIMITS,
                       unit);
}

/* With the widest vectors, and no permutation. */
static const Plan *plan_of(Arena *arena, const char *input, const char *steps, int window_axes) {
    return plan_with((VectorUnit){.vector_bytes = WIDEST_VECTOR}, arena, input, steps, window_axes);
}

static const Microkernel *microkernel_for(SetId set, Arena *arena, const char *input,
                                          const char *steps) {
    return &plan_with(INSTRUCTION_SETS[set].unit, arena, input, steps, 0)->microkernel;
}

static const char *explanation_of(const Plan *plan) {
    static const char *const NAMES[] = {"a", "b", "c", "d", "e", "f"};
    assert_in_range(plan->nest->loop_count, 1, COUNT_OF(NAMES));
    return plan_explain(plan, NAMES);
}

static void the_inner_loops_choose_the_microkernel(void **state) {
    static const struct {
        const char *input, *steps, *kernel;
    } CASES[] = {
        {"shape: [4, 5]", "t()", "exact loops"},
        {"shape: [90, 70]", "flip(1)", "exact loops"},
        {"shape: [90, 70]", "x[:, :33].flatten().unfold(0, 40, 7)", "exact loops"},
        {"shape: [40, 50]", "unfold(0, 7, 2).unfold(1, 7, 2)",
         "short runs, each in one move of 32 bytes"},
        {"shape: [9, 40, 50]", "F.unfold(x, 3, padding=1)", "short runs\n"},
        {"shape: [90, 70]", "t()", "transpose of 4-byte units"},
        {"shape: [90, 70]", "flip(1).t()", "transpose of 4-byte units"},
        {"shape: [90, 70], dtype: int8", "t()", "transpose of 1-byte units"},
        {"shape: [90, 70, 2], dtype: int16", "transpose(0, 1)", "transpose of 4-byte units"},
        {"shape: [900, 3], dtype: uint8", "t()", "de-interleave of 1-byte units"},
        {"shape: [900, 3], dtype: uint8", "flip(1).t()", "de-interleave of 1-byte units"},
        {"shape: [9000]", "x[::2]",
         "de-interleave of 4-byte units: 2 vectors in, 1 shuffle, 1 out"},
        {"shape: [3, 900], dtype: float16", "t()", "interleave of 2-byte units"},
        {"shape: [70, 70, 3], dtype: uint8", "unfold(0, 14, 14).unfold(1, 14, 14)",
         "de-interleave"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Plan *plan = plan_of(*state, CASES[i].input, CASES[i].steps, 0);
        assert_contains(explanation_of(plan), str_format(*state, "kernel: %s", CASES[i].kernel));
    }
}

static void loops_merge_across_the_edge_of_a_window(void **state) {
    const LoopNest *nest = plan_of(*state, "shape: [6, 7, 8, 9]", "x[::2]", 2)->nest;
    assert_int_equal(nest->loop_count, 2);
    assert_int_equal(nest->ranged_loops, 2);
    assert_true(sym_is_int(nest->loops[1].extent, 504));
    assert_true(sym_is_int(nest->steps_per_window, 72));
}

static void rows_with_a_gap_between_them_stay_apart(void **state) {
    assert_int_equal(plan_of(*state, "shape: [6, 6]", "x[:, :4]", 0)->nest->loop_count, 2);
}

static void padding_counts_even_where_it_moves_no_offset(void **state) {
    const Plan *plan = plan_of(*state, "shape: [1]", "F.pad(x.expand(5), (2, 2))", 0);
    assert_int_equal(plan->nest->remap_count, 1);
}

static void a_deinterleave_takes_whole_records(void **state) {
    assert_int_equal(plan_of(*state, "shape: [9000]", "x[::3]", 0)->microkernel.overread, 2);
    const Microkernel *even =
        &plan_of(*state, "shape: [900, 6], dtype: int8", "x[:, :2]", 0)->microkernel;
    assert_true(even->kind == MICROKERNEL_DEINTERLEAVE && even->unit == 2);
    const Microkernel *odd =
        &plan_of(*state, "shape: [900, 5], dtype: int8", "x[:, :2]", 0)->microkernel;
    assert_false(odd->kind == MICROKERNEL_DEINTERLEAVE && odd->unit == 2);
}

static void a_transpose_loads_whole_lanes(void **state) {
    const Plan *plan = plan_of(*state, "shape: [900, 40]", "x[:, :3].t()", 0);
    assert_int_equal(plan->microkernel.kind, MICROKERNEL_TRANSPOSE);
    assert_int_equal(plan->microkernel.overread, 1);
}

static void a_block_stays_small_when_its_elements_widen(void **state) {
    const Plan *plan = plan_of(*state, "shape: [50, 15, 17, 2000], dtype: uint8",
                               "permute(3, 0, 2, 1).double()", 0);
    assert_in_range(plan->max_rows * plan->row_capacity * 8, 1, 48 << 10);
}

static void only_large_results_are_streamed_and_threaded(void **state) {
    const Plan *small = plan_of(*state, "shape: [3, 224, 224]", "permute(1, 2, 0)", 0);
    assert_false(small->may_stream || small->may_thread);
    assert_contains(explanation_of(small), "stores: plain");
    const Plan *middling = plan_of(*state, "shape: [3, 512, 512]", "permute(1, 2, 0)", 0);
    assert_true(middling->may_thread && !middling->may_stream);
    const Plan *large = plan_of(*state, "shape: [3, 2048, 2048]", "permute(1, 2, 0)", 0);
    assert_true(large->may_stream && large->may_thread);
    assert_contains(explanation_of(large), "stores: streamed past the cache from 8 MiB");
}

static void tiles_are_made_in_the_order_of_the_source(void **state) {
    const Plan *plan = plan_of(*state, "shape: [3, 4096, 4096]",
                               "unfold(1, 512, 384).unfold(2, 512, 384).permute(1, 2, 0, 3, 4)", 2);
    assert_contains(explanation_of(plan),
                    "order of the blocks: c, d, a, b, e\n"
                    "overlap: d goes through the source once, for all steps of a\n");
    assert_int_equal(plan->overlap.step, 384);
    assert_int_equal(plan->prefetch.loop, 3);
    assert_true(plan->skips_stage);
}

static void windows_whose_overlap_stays_in_the_cache_are_made_in_turn(void **state) {
    const Plan *plan = plan_of(*state, "shape: [64, 400, 400]",
                               "unfold(1, 32, 24).unfold(2, 32, 24).permute(1, 2, 0, 3, 4)", 2);
    assert_int_equal(plan->overlap.windows, NO_LOOP);
}

static void short_rows_of_pixels_are_split_two_at_a_time(void **state) {
    const char *input = "shape: [224, 224, 3], dtype: uint8";
    const char *steps = "unfold(0, 14, 14).unfold(1, 14, 14)";
    assert_true(microkernel_for(SET_AVX2, *state, input, steps)->paired);
    assert_false(microkernel_for(SET_LOOKUPS, *state, input, steps)->paired);
}

static void a_transpose_shortens_only_rows_that_are_whole_lines(void **state) {
    const Plan *even = plan_of(*state, "shape: [4000, 4000], dtype: int16", "t()", 0);
    assert_in_range(sym_value(even->loops[1].tile), 128, 192);
    assert_null(plan_of(*state, "shape: [240, 40001], dtype: int16", "t()", 0)->loops[1].tile);
}

static void a_slab_is_read_as_a_few_streams(void **state) {
    const Prefetch *halves = &plan_of(*state, "shape: [4000000, 2]", "t()", 0)->prefetch;
    assert_int_equal(halves->streams, 4);
    assert_ptr_equal(halves->apart, halves->span);
    const Prefetch *planes = &plan_of(*state, "shape: [3, 4000000]", "t()", 0)->prefetch;
    assert_int_equal(planes->streams, 3);
    assert_true(sym_is_int(planes->apart, 4000000) && sym_is_int(planes->rows.count, 1));
    assert_in_range(planes->bytes_per_line, CACHE_LINE_BYTES / 3, CACHE_LINE_BYTES / 2);
}

static void only_whole_lines_that_are_made_once_skip_the_stage(void **state) {
    assert_true(plan_of(*state, "shape: [32, 100000]", "t()", 0)->skips_stage);
    assert_false(plan_of(*state, "shape: [36, 100000]", "t()", 0)->skips_stage);
    assert_false(plan_of(*state, "shape: [3200, 3200]", "t()", 0)->skips_stage);
    assert_false(plan_of(*state, "shape: [200000, 7]", "unfold(0, 96, 12)", 0)->skips_stage);
}

static void overlapping_frames_are_made_in_one_pass_over_the_source(void **state) {
    const Plan *plan = plan_of(*state, "shape: [4000000]", "unfold(0, 2048, 160)", 1);
    assert_non_null(plan->loops[1].tile);
    assert_contains(explanation_of(plan), "order of the blocks: a, b\n");
}

static void a_slab_has_every_channel_and_frame_of_its_patches(void **state) {
    const Plan *plan = plan_of(*state, "shape: [3, 64, 224, 224]",
                               "view(3, 32, 2, 16, 14, 16, 14).permute(1, 3, 5, 4, 6, 0, 2)", 3);
    assert_true(sym_is_int(plan->prefetch.rows.count, 2));
    assert_int_equal(plan->prefetch.streams, 3);
    assert_true(sym_is_int(plan->prefetch.apart, (Wide)64 * 224 * 224));
}

static void short_patterns_are_permuted_as_each_set_can(void **state) {
    static const int WIDTHS[SET_COUNT] = {64, 32, 32, 16, 0};
    for (int set = 0; set < SET_COUNT; set++) {
        const Microkernel *swapped =
            microkernel_for((SetId)set, *state, "shape: [9000, 3], dtype: uint8", "flip(1)");
        assert_int_equal(swapped->permutation ? swapped->vector_bytes : 0, WIDTHS[set]);
        assert_int_equal(swapped->overread, 0);
    }

    /* Within lanes, a run of five floats is better moved whole. */
    const char *input = "shape: [3, 40, 40]";
    const char *steps = "unfold(1, 5, 1).unfold(2, 5, 1).permute(1, 2, 0, 3, 4)";
    assert_null(microkernel_for(SET_AVX2, *state, input, steps)->permutation);
    assert_int_equal(microkernel_for(SET_AVX512, *state, input, steps)->permutation->load_count,
                     3 * 5);
}

static void a_tile_that_needs_part_of_a_vector_counts_the_rest(void **state) {
    const Microkernel *microkernel =
        microkernel_for(SET_AVX512, *state, "shape: [9000]", "x[:, None].expand(9000, 4)");
    int loaded = WIDEST_VECTOR / (int)sizeof(float);
    assert_in_range(microkernel->permutation->steps, 1, loaded - 1);
    assert_int_equal(microkernel->overread, loaded - microkernel->permutation->steps);
}

static void no_permutation_is_made_where_another_microkernel_is_as_fast(void **state) {
    assert_null(microkernel_for(SET_AVX512_VBMI, *state, "shape: [9000]", "unfold(0, 400, 160)")
                    ->permutation);
    assert_null(microkernel_for(SET_AVX512_VBMI, *state, "shape: [9000, 3], dtype: uint8", "t()")
                    ->permutation);
}

static void a_streamed_transpose_makes_one_row_of_tiles_and_prefetches_meanwhile(void **state) {
    const Plan *plan = plan_of(*state, "shape: [3000, 5000]", "t()", 0);
    assert_int_equal(plan->row_loop, 0);
    assert_true(sym_is_int(plan->loops[0].tile, 4));
    assert_true(sym_value(plan->prefetch.rows.count) > 1);
    assert_true(plan->prefetch.lines_per_strip > 0 &&
                plan->prefetch.bytes_per_staged_line < plan->prefetch.bytes_per_line / 2);
    assert_true(plan->max_rows * plan->row_capacity * 4 <= 8 << 10);
}

static void it_uses_whole_lines_that_the_cache_would_not_keep(void **state) {
    const Plan *plan = plan_of(*state, "shape: [3000, 4096]", "t()", 0);
    assert_true(sym_is_int(plan->loops[0].tile, CACHE_LINE_BYTES / 4));
}

static void slabs_are_of_about_one_size(void **state) {
    const Plan *plan = plan_of(*state, "shape: [200, 64, 272]", "transpose(1, 2)", 0);
    int64_t steps = (int64_t)sym_value(plan->prefetch.steps);
    assert_true(272 % steps == 0 || 2 * (272 % steps) > steps);
}

static void pixels_of_three_bytes_are_transposed_where_bytes_can_be_picked(void **state) {
    const char *input = "shape: [900, 700, 3], dtype: uint8";
    const Microkernel *picked = microkernel_for(SET_AVX2, *state, input, "transpose(0, 1)");
    assert_true(picked->kind == MICROKERNEL_TRANSPOSE && picked->spreads);
    assert_int_equal(picked->overread, 4);
    const Plan *plan = plan_of(*state, input, "transpose(0, 1)", 0);
    assert_int_equal(plan->microkernel.kind, MICROKERNEL_RUNS);
    assert_int_equal(plan->row_loop, 0);
    assert_int_equal(plan->microkernel.narrow_loop, 1);
}

static void windows_of_bytes_at_a_step_are_transposed(void **state) {
    const Microkernel *microkernel =
        microkernel_for(SET_AVX2, *state, "shape: [64, 65, 65], dtype: int8",
                        "unfold(1, 3, 2).unfold(2, 3, 2).permute(1, 2, 0, 3, 4)");
    assert_int_equal(microkernel->rows_apart, 2);
    assert_int_equal(microkernel->overread, 1);
}

static void tiles_are_unrolled_until_their_columns_repeat(void **state) {
    const char *steps = "F.unfold(x, 3, padding=1).transpose(1, 2)";
    const char *input = "shape: [1, 40, 50, 50]";
    assert_int_equal(microkernel_for(SET_AVX2, *state, input, steps)->unrolled_steps, 0);
    input = "shape: [9, 40, 70, 70]";
    assert_int_equal(microkernel_for(SET_AVX2, *state, input, steps)->unrolled_steps, 8);
    assert_int_equal(microkernel_for(SET_AVX512, *state, input, steps)->unrolled_steps, 16);
}

static void a_padded_channel_is_part_of_the_permutation_and_is_not_read(void **state) {
    const Microkernel *microkernel = microkernel_for(
        SET_AVX2, *state, "shape: [3, 9000], dtype: uint8", "F.pad(x.t(), (1, 0), value=255)");
    assert_true(microkernel_has_border(microkernel, 0));
    assert_int_equal(microkernel->permutation->read[1].first, 1);
    assert_int_equal(microkernel->permutation->read[1].last, 3);
}

static void a_vector_is_no_wider_than_its_loop(void **state) {
    const char *steps = "unfold(1, 14, 20).permute(1, 2, 0)";
    assert_int_equal(plan_of(*state, "shape: [3, 900]", steps, 0)->microkernel.vector_bytes, 32);
    assert_int_equal(
        plan_of(*state, "shape: [3, 900], dtype: int16", steps, 0)->microkernel.vector_bytes, 16);
    const Microkernel *partial =
        &plan_of(*state, "shape: [3, 900], dtype: int8", steps, 0)->microkernel;
    assert_int_equal(partial->short_steps, 14);
    assert_int_equal(partial->overread, 2);
}

static void borders_are_explained(void **state) {
    assert_contains(
        explanation_of(plan_of(*state, "shape: [9, 40, 50]", "F.unfold(x, 3, padding=1)", 0)),
        "border: constant padding, fixed after the kernel");
    assert_contains(explanation_of(plan_of(*state, "shape: [9, 4000]", "roll(2, 0)[::2]", 0)),
                    "border: wrap-around, worked out once a block");
}

static void a_mean_for_each_channel_is_spelt_out_for_a_row(void **state) {
    const Plan *plan = plan_of(*state, "shape: [900, 3], dtype: uint8",
                               "x.float() - torch.tensor([1., 2., 3.])", 0);
    assert_true(plan->changes.repeated[0]);
    assert_int_equal(plan->changes.first_flat_loop, 0);
    assert_true(plan->needs_vectoriser);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_inner_loops_choose_the_microkernel),
        ARENA_TEST(loops_merge_across_the_edge_of_a_window),
        ARENA_TEST(rows_with_a_gap_between_them_stay_apart),
        ARENA_TEST(padding_counts_even_where_it_moves_no_offset),
        ARENA_TEST(a_deinterleave_takes_whole_records),
        ARENA_TEST(a_transpose_loads_whole_lanes),
        ARENA_TEST(a_block_stays_small_when_its_elements_widen),
        ARENA_TEST(only_large_results_are_streamed_and_threaded),
        ARENA_TEST(tiles_are_made_in_the_order_of_the_source),
        ARENA_TEST(windows_whose_overlap_stays_in_the_cache_are_made_in_turn),
        ARENA_TEST(short_rows_of_pixels_are_split_two_at_a_time),
        ARENA_TEST(a_transpose_shortens_only_rows_that_are_whole_lines),
        ARENA_TEST(a_slab_is_read_as_a_few_streams),
        ARENA_TEST(only_whole_lines_that_are_made_once_skip_the_stage),
        ARENA_TEST(overlapping_frames_are_made_in_one_pass_over_the_source),
        ARENA_TEST(a_slab_has_every_channel_and_frame_of_its_patches),
        ARENA_TEST(short_patterns_are_permuted_as_each_set_can),
        ARENA_TEST(a_tile_that_needs_part_of_a_vector_counts_the_rest),
        ARENA_TEST(no_permutation_is_made_where_another_microkernel_is_as_fast),
        ARENA_TEST(a_streamed_transpose_makes_one_row_of_tiles_and_prefetches_meanwhile),
        ARENA_TEST(it_uses_whole_lines_that_the_cache_would_not_keep),
        ARENA_TEST(slabs_are_of_about_one_size),
        ARENA_TEST(pixels_of_three_bytes_are_transposed_where_bytes_can_be_picked),
        ARENA_TEST(windows_of_bytes_at_a_step_are_transposed),
        ARENA_TEST(tiles_are_unrolled_until_their_columns_repeat),
        ARENA_TEST(a_padded_channel_is_part_of_the_permutation_and_is_not_read),
        ARENA_TEST(a_vector_is_no_wider_than_its_loop),
        ARENA_TEST(borders_are_explained),
        ARENA_TEST(a_mean_for_each_channel_is_spelt_out_for_a_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
