/* The peak against each free size, from traces at a few of its values. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "cli/report/html/html.h"

enum {
    MOST_CHARTS = 6,
    FEWEST_SAMPLES = 4,
    MOST_SAMPLES = 25,
    MOST_SAMPLED_STEPS = 40000, /* in all charts: each sample runs the chain, and keeps its trace */
    SAMPLE_WORK_LIMIT = 5000,
    LEFT = 66,
    RIGHT = 312,
    TOP = 20,
    BOTTOM = 150
};

typedef struct {
    int64_t value;
    Wide peak;
    bool raises;
} CurvePoint;

typedef VEC(CurvePoint) Curve;
typedef VEC(int64_t) Values;

typedef struct {
    const FreeSize *size;
    Curve shown, worst; /* with the other sizes as they are shown, and as at the worst peak */
    double top;         /* the bytes at the top of the scale */
} Chart;

static int compare_values(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* Evenly spread and ascending, with one more that must be among them. */
static Values values_to_try(Arena *arena, const FreeSize *size, int64_t included, int samples) {
    Wide last = free_size_count(size) - 1;
    Values values = {0};
    VEC_PUSH(arena, values, included);
    for (int i = 0; i < samples; i++) {
        int64_t value = free_size_value(size, last * i / (samples - 1));
        if (value != included && value != values.items[values.count - 1]) {
            VEC_PUSH(arena, values, value);
        }
    }
    qsort(values.items, values.count, sizeof(int64_t), compare_values);
    return values;
}

/* Where `assume` rules the sizes out: the nearest allowed ones, with this size up to `highest`. */
static const int64_t *nearest_allowed(const Analysis *analysis, const int64_t *sizes, size_t varied,
                                      int64_t highest) {
    const Program *program = analysis->program;
    Sym symbol = program->sizes.items[varied].symbol;
    Sym order[] = {sym_int(program->pool, 0), symbol};
    for (size_t i = 0; i < program->sizes.count; i++) {
        Sym difference = sym_add_int(program->sizes.items[i].symbol, -(Wide)sizes[i]);
        order[0] =
            i == varied ? order[0] : sym_add(order[0], sym_max(difference, sym_neg(difference)));
    }
    Sym within = sym_and(sym_ge_int(symbol, sizes[varied]), sym_le_int(symbol, highest));
    Point point;
    Prover *prover = prover_with_limit(analysis->prover, SAMPLE_WORK_LIMIT);
    Answer answer = prover_find_smallest(prover, within, order, COUNT_OF(order), &point);
    return answer == ANSWER_YES ? analysis_sizes_at(analysis, point) : NULL;
}

static Curve curve_through(const Analysis *analysis, const int64_t *base, size_t varied,
                           int samples) {
    Arena *arena = analysis->arena;
    Values values =
        values_to_try(arena, &analysis->program->sizes.items[varied], base[varied], samples);
    Curve curve = {0};
    for (size_t i = 0; i < values.count; i++) {
        int64_t *wanted = arena_copy(arena, base, analysis->program->sizes.count * sizeof *base);
        wanted[varied] = values.items[i];
        int64_t highest = i + 1 < values.count ? values.items[i + 1] - 1 : values.items[i];
        const int64_t *sizes = analysis_allows(analysis, wanted)
                                   ? wanted
                                   : nearest_allowed(analysis, wanted, varied, highest);
        const Trace *trace = sizes ? analysis_trace_at(analysis, sizes) : NULL;
        if (trace) {
            VEC_PUSH(arena, curve,
                     (CurvePoint){sizes[varied], trace_peak_bytes(trace), trace->raised != NULL});
        }
    }
    return curve;
}

static double highest_of(Curve curve, double highest) {
    for (size_t i = 0; i < curve.count; i++) {
        highest = fmax(highest, (double)curve.items[i].peak);
    }
    return highest;
}

static double x_of(const Chart *chart, int64_t value) {
    double low = (double)chart->size->low;
    return LEFT + (RIGHT - LEFT) * ((double)value - low) / fmax((double)chart->size->high - low, 1);
}

static double y_of(const Chart *chart, double bytes) {
    return BOTTOM - (BOTTOM - TOP) * bytes / chart->top;
}

static bool add_curve(Text *text, const Chart *chart, Curve curve, const char *paint) {
    bool any_raises = false;
    text_add_format(text, "<g class=\"%s\"><path class=\"curve\" d=\"", paint);
    for (size_t i = 0; i < curve.count; i++) {
        CurvePoint sample = curve.items[i];
        bool joined = i > 0 && !curve.items[i - 1].raises && !sample.raises;
        text_add_format(text, "%c%.1f %.1f", joined ? 'L' : 'M', x_of(chart, sample.value),
                        y_of(chart, (double)sample.peak));
    }
    text_add(text, "\"/>\n");
    for (size_t i = 0; i < curve.count; i++) {
        CurvePoint sample = curve.items[i];
        any_raises = any_raises || sample.raises;
        text_add_format(text,
                        "<circle%s cx=\"%.1f\" cy=\"%.1f\" r=\"2.5\"><title>%s=%" PRId64
                        ": %s</title></circle>\n",
                        sample.raises ? " class=\"lost\"" : "", x_of(chart, sample.value),
                        y_of(chart, (double)sample.peak), chart->size->name, sample.value,
                        sample.raises ? "raises" : str_from_bytes(text->arena, sample.peak));
    }
    text_add(text, "</g>\n");
    return any_raises;
}

static void add_scales(Text *text, const Chart *chart, double highest) {
    /* Lines at the multiples of a power of two, up to four of them above zero. */
    double step = fmax(exp2(ceil(log2(highest / 4))), 1);
    for (int i = 0; i * step <= highest; i++) {
        double y = y_of(chart, i * step);
        text_add_format(text,
                        "<path class=\"rule\" d=\"M%d %.1fH%d\"/><text x=\"%d\" y=\"%.1f\" "
                        "text-anchor=\"end\">%s</text>\n",
                        LEFT, y, RIGHT, LEFT - 7, y + 4,
                        str_from_bytes(text->arena, (Wide)(i * step)));
    }
    text_add_format(text,
                    "<text x=\"%d\" y=\"%d\">%" PRId64
                    "</text><text x=\"%d\" y=\"%d\" text-anchor=\"end\">%" PRId64 "</text>\n",
                    LEFT, BOTTOM + 17, chart->size->low, RIGHT, BOTTOM + 17, chart->size->high);
}

static bool differ_elsewhere(const Overview *overview, size_t count, size_t varied) {
    bool differ = false;
    for (size_t i = 0; overview->worst.sizes && i < count; i++) {
        differ = differ || (i != varied && overview->worst.sizes[i] != overview->sizes[i]);
    }
    return differ;
}

static void add_chart(Text *text, const Figures *figures, size_t varied, int samples) {
    const Analysis *analysis = figures->analysis;
    const Overview *overview = figures->overview;
    Chart chart = {.size = &analysis->program->sizes.items[varied],
                   .shown = curve_through(analysis, overview->sizes, varied, samples)};
    if (differ_elsewhere(overview, analysis->program->sizes.count, varied)) {
        chart.worst = curve_through(analysis, overview->worst.sizes, varied, samples);
    }
    double highest = highest_of(chart.worst, highest_of(chart.shown, 1));
    double budget = (double)figures->digest.budget;
    /* A budget far above the curves would flatten them, so it is drawn off the scale. */
    bool off_scale = budget > 3 * highest;
    highest = off_scale ? highest : fmax(highest, budget);
    chart.top = off_scale ? 1.2 * highest : highest;
    text_add_format(text,
                    "<figure><h3>Peak against %s</h3><svg viewBox=\"0 0 320 172\" role=\"img\" "
                    "aria-label=\"Peak against %s\">\n",
                    chart.size->name, chart.size->name);
    add_scales(text, &chart, highest);
    bool raises = add_curve(text, &chart, chart.worst, "input");
    raises = add_curve(text, &chart, chart.shown, "new") || raises;
    double y = y_of(&chart, fmin(budget, chart.top));
    text_add_format(text,
                    "<path class=\"limit\" d=\"M%d %.1fH%d\"/><text class=\"limit-name\" x=\"%d\" "
                    "y=\"%.1f\">budget %s%s</text></svg>\n",
                    LEFT, y, RIGHT, LEFT, y - 6,
                    str_from_bytes(text->arena, figures->digest.budget),
                    off_scale ? ", off the scale" : "");
    text_add(text, "<figcaption class=\"keys\">");
    add_key(text, "new", chart.worst.count ? "others as shown" : "sampled sizes");
    if (chart.worst.count) {
        add_key(text, "input", "others at their worst");
    }
    if (raises) {
        add_key(text, "lost", "raises");
    }
    text_add(text, "</figcaption></figure>\n");
}

static size_t longest_trace(const Analysis *analysis) {
    size_t longest = 1;
    for (size_t i = 0; i < analysis->parts.count; i++) {
        size_t count = analysis->parts.items[i].trace->steps.count;
        longest = count > longest ? count : longest;
    }
    return longest;
}

void add_size_charts(Text *text, const Figures *figures) {
    const Program *program = figures->analysis->program;
    /* A long chain gets fewer samples, and then fewer charts. Each may have two curves. */
    size_t runs = MOST_SAMPLED_STEPS / longest_trace(figures->analysis);
    size_t varied[MOST_CHARTS], charts = 0;
    for (size_t i = 0; i < program->sizes.count && charts < MOST_CHARTS; i++) {
        if (!sym_is_constant(program->sizes.items[i].symbol) &&
            2 * (charts + 1) * FEWEST_SAMPLES <= runs) {
            varied[charts++] = i;
        }
    }
    for (size_t i = 0; i < charts; i++) {
        text_add(text, i ? "" : "<div class=\"columns narrow\">\n");
        add_chart(text, figures, varied[i], (int)wide_min(MOST_SAMPLES, runs / (2 * charts)));
    }
    text_add(text, charts ? "</div>\n" : "");
}
