/* As much of cmocka as generated tests use, for a target that it is not installed for. */
#ifndef MULLION_TESTS_BARE_CMOCKA_H
#define MULLION_TESTS_BARE_CMOCKA_H

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CMUnitTest {
    const char *name;
    void (*run)(void **state);
    void *set_up, *tear_down, *state;
};

static jmp_buf skipped;

#define skip() longjmp(skipped, 1)
#define assert_true(condition)                                                                     \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))
#define assert_false(condition) assert_true(!(condition))
#define assert_int_equal(a, b) assert_true((long long)(a) == (long long)(b))
#define assert_memory_equal(a, b, bytes) assert_true(memcmp(a, b, bytes) == 0)
#define assert_string_not_equal(a, b) assert_true(strcmp(a, b) != 0)
#define cmocka_unit_test(function)                                                                 \
    { #function, function, NULL, NULL, NULL }
#define cmocka_run_group_tests_name(name, tests, set_up, tear_down)                                \
    run_tests(tests, sizeof(tests) / sizeof *(tests))

static void run_test(const struct CMUnitTest *test) {
    void *state = test->state;
    if (!setjmp(skipped)) {
        test->run(&state);
        printf("[       OK ] %s\n", test->name);
    }
}

static int run_tests(const struct CMUnitTest *tests, size_t count) {
    for (size_t i = 0; i < count; i++) {
        run_test(&tests[i]);
    }
    return 0;
}

#endif
