/* What the graph knows of a run: which steps hold data, what they own, and their numbers. */
#include "tests/support/script.h"

static const Trace *trace_of(Arena *arena, const char *block) {
    const char *spec = spec_with_block(arena, "input: {shape: [4, 6]}\n", block);
    return layout_from(arena, spec)->parts.items[0].trace;
}

static void a_view_holds_data_once_its_storage_is_written(void **state) {
    const Step *before = trace_result(trace_of(*state, "y = torch.zeros(4, 6)\nx = y[:2]"));
    assert_false(before->has_data);
    assert_null(before->written);

    const Step *after =
        trace_result(trace_of(*state, "y = torch.zeros(4, 6)\ntop = y[:2]\ny[:] = x\nx = top"));
    assert_true(after->has_data);
    assert_true(after->is_refresh);
    assert_string_equal(after->owner->op, "zeros");
    assert_ptr_equal(after->written->owner, after->owner);
}

static void a_copy_is_not_reached_by_later_writes(void **state) {
    const Step *copy = trace_result(
        trace_of(*state, "y = torch.zeros(4, 6)\nkept = y.clone()\ny[:] = x\nx = kept"));
    assert_false(copy->has_data);
    assert_ptr_equal(copy->owner, copy);
}

static void other_steps_are_numbered_after_the_chain_and_its_raise(void **state) {
    const Trace *runs = trace_of(*state, "y = x.clone()\nx = x.t()");
    assert_int_equal(runs->steps.count, 2);
    assert_int_equal(runs->others.count, 1);
    assert_int_equal(runs->others.items[0]->number, 2);

    const Trace *raises = trace_of(*state, "y = x.clone()\nx = x.t().view(24)");
    assert_non_null(raises->raised);
    assert_int_equal(raises->steps.count, 2);
    assert_int_equal(raises->others.items[0]->number, 3);
}

static void an_operation_in_a_loop_has_one_number(void **state) {
    const Trace *trace = trace_of(*state, "for i in range(3):\n  y = x.clone()\nx = x.t()");
    assert_int_equal(trace->graph->steps.count, 5);
    assert_int_equal(trace->others.count, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_view_holds_data_once_its_storage_is_written),
        ARENA_TEST(a_copy_is_not_reached_by_later_writes),
        ARENA_TEST(other_steps_are_numbered_after_the_chain_and_its_raise),
        ARENA_TEST(an_operation_in_a_loop_has_one_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
