/* Questions about sizes. Most are settled by the formulas, or refuted at one sample of the sizes.
 */
#include "analyzer/axes/axes.h"

static bool holds_on_path(const Meanings *meanings, Sym claim) {
    if (sym_is_true(claim) || sym_is_false(claim)) {
        return sym_is_true(claim);
    }
    if (meanings->has_sample && sym_evaluate(claim, meanings->sample) == 0) {
        return false;
    }
    return path_proves(meanings->path, claim);
}

bool sizes_equal(const Meanings *meanings, Sym a, Sym b) {
    if (a == b || (sym_is_constant(a) && sym_is_constant(b))) {
        return a == b;
    }
    return holds_on_path(meanings, sym_eq(a, b));
}

Sym sizes_quotient(const Meanings *meanings, Sym a, Sym b) {
    if (sym_is_int(b, 0)) {
        return NULL;
    }
    Sym exact = sym_exact_div(a, b);
    if (exact || !holds_on_path(meanings, sym_eq_int(sym_mod(a, b), 0))) {
        return exact;
    }
    return path_floor_div(meanings->path, a, b);
}
