/* How the turns of a summarised loop are numbered, and what a move is in one of them. */
#include "analyzer/graph/instance.h"
#include "tests/support/unit.h"

typedef struct {
    SymPool *pool;
    Turns turns; /* 3 rows of 5 */
} Grid;

static Grid grid_of(Arena *arena) {
    SymPool *pool = sym_pool_new(arena);
    Sym rows = sym_int(pool, 3);
    Sym columns = sym_int(pool, 5);
    return (Grid){pool,
                  {2, {sym_index(0, rows), sym_index(1, columns)}, .counts = {rows, columns}}};
}

static Substitution turn_at(const Grid *grid, int row, int column) {
    Substitution turn = {0};
    substitution_add(&turn, grid->turns.indices[0], sym_int(grid->pool, row));
    substitution_add(&turn, grid->turns.indices[1], sym_int(grid->pool, column));
    return turn;
}

static void the_last_index_runs_fastest(void **state) {
    Grid grid = grid_of(*state);
    assert_true(sym_is_int(turns_count(&grid.turns), 15));
    for (int number = 0; number < 15; number++) {
        Substitution turn = turn_at(&grid, number / 5, number % 5);
        assert_true(sym_is_int(substituted(turns_number(&grid.turns), &turn), number));
    }
}

static void a_batch_counts_from_its_first_turn(void **state) {
    Grid grid = grid_of(*state);
    Turns *batch = &grid.turns;
    batch->first = sym_int(grid.pool, 4);
    batch->length = sym_int(grid.pool, 6);
    batch->position = sym_index(2, batch->length);
    assert_true(sym_is_int(turns_count(batch), 6));
    assert_true(sym_is_int(turns_full_count(batch), 15));
    assert_true(turns_mentioned(batch, sym_add_int(batch->position, 1)));
    assert_false(turns_mentioned(batch, sym_index(3, batch->length)));
    TurnCase always = {batch, NULL, sym_bool(grid.pool, true)};
    for (int position = 0; position < 6; position++) {
        Substitution turn = turn_at(&grid, 1, 2);
        substitution_add(&turn, batch->position, sym_int(grid.pool, position));
        assert_int_equal(sym_is_true(substituted(turn_condition(&always), &turn)), position == 3);
    }
}

static void a_later_value_wins_and_leaves_copies_alone(void **state) {
    Grid grid = grid_of(*state);
    Substitution turn = turn_at(&grid, 1, 2);
    Substitution copy = turn;
    substitution_add(&turn, grid.turns.indices[0], sym_int(grid.pool, 2));
    assert_true(sym_is_int(substituted(grid.turns.indices[0], &turn), 2));
    assert_true(sym_is_int(substituted(grid.turns.indices[0], &copy), 1));
}

static void each_amount_of_a_move_takes_the_turn(void **state) {
    Grid grid = grid_of(*state);
    Substitution turn = turn_at(&grid, 2, 4);
    Sym row = grid.turns.indices[0];
    Sym column = grid.turns.indices[1];

    const Move *roll = move_substituted(*state, &(Move){.kind = MOVE_ROLL, .shift = row}, &turn);
    assert_true(sym_is_int(roll->shift, 2));

    Move asked = {.kind = MOVE_PAD, .pad = {.before = row, .after = column}};
    const Move *pad = move_substituted(*state, &asked, &turn);
    assert_true(sym_is_int(pad->pad.before, 2) && sym_is_int(pad->pad.after, 4));

    asked = (Move){.kind = MOVE_WINDOW, .window = {.size = row, .step = column, .dilation = row}};
    WindowShape window = move_substituted(*state, &asked, &turn)->window;
    assert_true(sym_is_int(window.size, 2) && sym_is_int(window.step, 4));
    assert_true(sym_is_int(window.dilation, 2));

    asked = (Move){.kind = MOVE_RESIZE, .resize = {.numerator = row, .denominator = column}};
    Resizing resize = move_substituted(*state, &asked, &turn)->resize;
    assert_true(sym_is_int(resize.numerator, 2) && sym_is_int(resize.denominator, 4));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_last_index_runs_fastest),
        ARENA_TEST(a_batch_counts_from_its_first_turn),
        ARENA_TEST(each_amount_of_a_move_takes_the_turn),
        ARENA_TEST(a_later_value_wins_and_leaves_copies_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
