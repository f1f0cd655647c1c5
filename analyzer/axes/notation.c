/* Axes as text. docs/reference/axes.md explains the notation. */
#include <string.h>

#include "analyzer/axes/axes.h"
#include "analyzer/sym/print.h"

/* Lines nest without bound in a long chain, and nobody can read more than this. */
enum {
    DEEPEST_LINE = 3,
    LONGEST_TEXT = 200
};

static void add_factors(Text *text, Factors factors, int depth);

static void add_amount(Text *text, const char *sign, Sym amount) {
    const char *formula = sym_text(amount);
    text_add_format(text, strpbrk(formula, " */%") ? "%s(%s)" : "%s%s", sign, formula);
}

static void add_line(Text *text, const Line *line, int depth) {
    if (line->kind == LINE_NAMED) {
        text_add(text, line->name);
        return;
    }
    add_factors(text, line->parts, depth + 1);
    if (line->kind == LINE_STARTS) {
        add_amount(text, "@", line->step);
    } else if (line->kind == LINE_OFFSETS) {
        add_amount(text, "+", line->extent);
        if (!sym_is_int(line->step, 1)) {
            add_amount(text, "*", line->step);
        }
    } else if (line->kind == LINE_STEPPED) {
        text_add_format(text, "[::%s]", sym_text(line->step));
    }
}

static void add_factor(Text *text, Factor factor, int depth) {
    add_line(text, factor.line, depth);
    if (!sym_is_int(factor.stride, 1)) {
        add_amount(text, "/", factor.stride);
    }
    if (!factor.outermost) {
        add_amount(text, "%", factor.size);
    }
}

static void add_factors(Text *text, Factors factors, int depth) {
    if (factors.count == 0) {
        text_add(text, "1");
    } else if (depth > DEEPEST_LINE || (depth > 0 && text->length > LONGEST_TEXT)) {
        text_add(text, "...");
    } else if (factors.count == 1) {
        add_factor(text, factors.items[0], depth);
    } else {
        for (size_t i = 0; i < factors.count; i++) {
            text_add(text, i == 0 ? "(" : ", ");
            add_factor(text, factors.items[i], depth);
        }
        text_add(text, ")");
    }
}

const char *factors_text(Arena *arena, Factors factors) {
    Text text = {.arena = arena};
    add_factors(&text, factors, 0);
    return text_string(&text);
}

const char *factor_text(Arena *arena, Factor factor) {
    return factors_text(arena, (Factors){&factor, 1, 1});
}

const char *axes_text(Arena *arena, Axes axes) {
    Text text = {.arena = arena};
    text_add(&text, "[");
    for (int i = 0; i < axes.rank; i++) {
        text_add(&text, i == 0 ? "" : ", ");
        text_add(&text, factors_text(arena, axes.axis[i]));
    }
    text_add(&text, "]");
    return text_string(&text);
}
