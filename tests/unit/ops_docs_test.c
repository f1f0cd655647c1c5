/* Holds docs/steps.md against the table of operations, and prints each line that the page lacks. */
#include <stdio.h>
#include <string.h>

#include "analyzer/ops/table.h"
#include "tests/support/unit.h"

/* In the order of Home's bits. */
static const struct {
    const char *module, *prefix;
} HOMES[] = {
    {"Tensor", "x."},
    {"mullion", NULL},
    {"torch.nn.functional", "F."},
    {"torch", "torch."},
    {"einops", "einops."},
    {"ndarray", "a."},
    {"numpy", "np."},
    {"numpy.lib.stride_tricks", "np.lib.stride_tricks."},
};

static const char *read_page(Arena *arena) {
    FILE *file = fopen("docs/steps.md", "r");
    assert_non_null(file);
    Text text = {.arena = arena};
    for (int character; (character = fgetc(file)) != EOF;) {
        text_add_char(&text, (char)character);
    }
    fclose(file);
    return text_string(&text);
}

static bool share_a_line(const Op *a, const Op *b) {
    return b && a->homes == b->homes && a->form == b->form &&
           str_equal(a->signature, b->signature) && str_equal(a->summary, b->summary);
}

static void add_item(Text *list, const char *item) {
    text_add_format(list, "%s`%s`", list->length ? ", " : "", item);
}

static const char *homes_text(Arena *arena, unsigned homes) {

    Text text = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(HOMES); i++) {
        if (homes >> i & 1 && HOMES[i].prefix) {
            add_item(&text, HOMES[i].prefix);
        }
    }
    return text_string(&text);
}

/* The line for the rows from `*row` on that differ only in their names. */
static const char *next_line(Arena *arena, size_t *row) {
    const Op *first = op_at(*row);
    Text names = {.arena = arena};
    for (const Op *op; share_a_line(first, op = op_at(*row)); ++*row) {
        for (size_t i = 0; i < MAX_NAMES && op->names[i]; i++) {
            add_item(&names, op->names[i]);
        }
    }
    const char *arguments =
        op_is_attribute(first) ? "an attribute" : str_format(arena, "`(%s)`", first->signature);
    return str_format(arena, "\n| %s | %s | %s | %s |\n", text_string(&names),
                      homes_text(arena, first->homes), arguments, first->summary);
}

static size_t count_table_lines(const char *page) {
    size_t count = 0;
    for (page = strstr(page, "\n## Reference"); page && (page = strstr(page + 1, "\n| `"));) {
        count++;
    }
    return count;
}

static void the_page_lists_each_row_and_no_other(void **state) {
    const char *page = read_page(*state);
    size_t lines = 0;
    size_t missing = 0;
    for (size_t row = 0; op_at(row); lines++) {
        const char *line = next_line(*state, &row);
        if (!strstr(page, line)) {
            print_message("%s", line + 1);
            missing++;
        }
    }
    assert_int_equal(missing, 0);
    assert_int_equal(count_table_lines(page), lines);
}

static void no_row_hides_another(void **state) {
    for (size_t row = 0; op_at(row); row++) {
        const Op *op = op_at(row);
        for (size_t home = 0; home < COUNT_OF(HOMES); home++) {
            for (size_t i = 0; (op->homes >> home & 1) && i < MAX_NAMES && op->names[i]; i++) {
                assert_ptr_equal(
                    op_find(str_format(*state, "%s.%s", HOMES[home].module, op->names[i])), op);
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_page_lists_each_row_and_no_other),
        ARENA_TEST(no_row_hides_another),
    };
    return cmocka_run_group_tests_name("the table of steps", tests, NULL, NULL);
}
