/* What every unit test needs: cmocka, an arena and seeded random numbers. */
#ifndef MULLION_TESTS_SUPPORT_UNIT_H
#define MULLION_TESTS_SUPPORT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analyzer/base/arena.h"

/* Declares a test whose *state is a fresh Arena, freed afterwards. */
#define ARENA_TEST(function) cmocka_unit_test_setup_teardown(function, arena_setup, arena_teardown)
int arena_setup(void **state);
int arena_teardown(void **state);

void assert_contains(const char *text, const char *part);

/* A number in [low, high], from a generator that gives the same run on every machine. */
int64_t random_between(uint64_t *seed, int64_t low, int64_t high);

#endif
