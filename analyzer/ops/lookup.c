/* Finds rows of the table by name. */
#include <string.h>

#include "analyzer/ops/table.h"

/* In the order of Home's bits. */
static const char *const HOME_NAMES[] = {
    "Tensor",  "mullion", "torch.nn.functional",    "torch", "einops",
    "ndarray", "numpy",   "numpy.lib.stride_tricks"};

static bool op_has_name(const Op *op, const char *name) {
    for (size_t i = 0; i < COUNT_OF(op->names) && op->names[i]; i++) {
        if (op->names[i][0] == name[0] && str_equal(op->names[i], name)) {
            return true;
        }
    }
    return false;
}

static const Op *find_in(unsigned home, const char *name) {
    const Op *op = NULL;
    for (size_t row = 0; (op = op_at(row)); row++) {
        if ((op->homes & home) && op_has_name(op, name)) {
            break;
        }
    }
    return op;
}

const Op *op_find(const char *full_name) {
    const char *dot = strrchr(full_name, '.');
    for (size_t i = 0; dot && i < COUNT_OF(HOME_NAMES); i++) {
        size_t length = (size_t)(dot - full_name);
        if (strlen(HOME_NAMES[i]) == length && strncmp(HOME_NAMES[i], full_name, length) == 0) {
            return find_in(1U << i, dot + 1);
        }
    }
    return NULL;
}

const Op *op_find_bare(const char *name, bool numpy) {
    size_t first = numpy ? (size_t)__builtin_ctz(HOME_NDARRAY) : 0;
    const Op *op = NULL;
    for (size_t i = 0; !op && i < COUNT_OF(HOME_NAMES); i++) {
        op = find_in(1U << (first + i) % COUNT_OF(HOME_NAMES), name);
    }
    return op;
}

void op_suggest(Suggestion *suggestion, bool numpy) {
    const Op *op = NULL;
    for (size_t row = 0; (op = op_at(row)); row++) {
        bool is_offered = numpy || !op_is_numpy(op);
        for (size_t i = 0; is_offered && i < COUNT_OF(op->names) && op->names[i]; i++) {
            if (op->names[i][0] != '_') {
                suggestion_offer(suggestion, op->names[i]);
            }
        }
    }
}
