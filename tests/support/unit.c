#include "tests/support/unit.h"

#include <stdlib.h>
#include <string.h>

static void abort_when_exhausted(void *context) {
    (void)context;
    abort();
}

int arena_setup(void **state) {
    *state = arena_new(abort_when_exhausted, NULL);
    return 0;
}

int arena_teardown(void **state) {
    arena_free(*state);
    return 0;
}

void assert_contains(const char *text, const char *part) {
    if (!text || !strstr(text, part)) {
        fail_msg("\"%s\" is not in \"%s\"", part, text ? text : "(null)");
    }
}

int64_t random_between(uint64_t *seed, int64_t low, int64_t high) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    uint64_t mixed = (*seed ^ (*seed >> 31)) * 0x9E3779B97F4A7C15U;
    return low + (int64_t)((mixed ^ (mixed >> 32)) % ((uint64_t)(high - low) + 1));
}
