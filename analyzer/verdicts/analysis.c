/* What can be asked of an analysis, finished or not. */
#include "analyzer/verdicts/analysis.h"

#include "analyzer/stitch/stitching.h"
#include "analyzer/sym/print.h"
#include "analyzer/sym/reduce.h"

bool analysis_is_symbolic(const Analysis *analysis) {
    for (size_t i = 0; i < analysis->program->sizes.count; i++) {
        if (!sym_is_constant(analysis->program->sizes.items[i].symbol)) {
            return true;
        }
    }
    return false;
}

Path *analysis_fixed_path(const Analysis *analysis) {
    return path_within(analysis->prover, sym_bool(analysis->program->pool, true));
}

const Trace *analysis_trace_at(const Analysis *analysis, const int64_t *sizes) {
    if (!analysis_is_symbolic(analysis)) {
        return analysis->parts.items[0].trace;
    }
    Error error = {0};
    Path *path = analysis_fixed_path(analysis);
    const Trace *trace = trace_run(analysis->program, &analysis->spec->steps, path, sizes, &error);
    if (!analysis->spec->stitch.present || !trace || trace->raised) {
        return trace;
    }
    /* It takes the canvas of its part, as generated code does. */
    Point point = analysis_point_at(analysis, sizes);
    const Part *part = analysis_part_at(analysis, point);
    if (!part) {
        return stitching_added(analysis->arena, analysis->spec, analysis_fixed_path(analysis),
                               trace);
    }
    return part->trace->stitching
               ? stitching_added_at(analysis->arena, trace, part->trace->stitching, point,
                                    analysis_just_at(analysis, sizes))
               : trace;
}

const int64_t *analysis_sizes_at(const Analysis *analysis, Point point) {
    const Program *program = analysis->program;
    int64_t *sizes = ARENA_ARRAY(analysis->arena, int64_t, program->sizes.count);
    for (size_t i = 0; i < program->sizes.count; i++) {
        sizes[i] = (int64_t)sym_evaluate(program->sizes.items[i].symbol, point);
    }
    return sizes;
}

Point analysis_point_at(const Analysis *analysis, const int64_t *sizes) {
    const Program *program = analysis->program;
    int64_t *values = ARENA_ARRAY(analysis->arena, int64_t, program->sizes.count);
    size_t count = 0;
    for (size_t i = 0; i < program->sizes.count; i++) {
        if (!sym_is_constant(program->sizes.items[i].symbol)) {
            values[count++] = sizes[i];
        }
    }
    return (Point){values, count};
}

Sym analysis_just_at(const Analysis *analysis, const int64_t *sizes) {
    const Program *program = analysis->program;
    Sym condition = sym_bool(program->pool, true);
    for (size_t i = 0; i < program->sizes.count; i++) {
        condition = sym_and(condition, sym_eq_int(program->sizes.items[i].symbol, sizes[i]));
    }
    return condition;
}

const Part *analysis_part_at(const Analysis *analysis, Point point) {
    for (size_t i = 0; i < analysis->parts.count; i++) {
        if (sym_evaluate(analysis->parts.items[i].condition, point)) {
            return &analysis->parts.items[i];
        }
    }
    return NULL;
}

bool analysis_allows(const Analysis *analysis, const int64_t *sizes) {
    const Program *program = analysis->program;
    Point point = analysis_point_at(analysis, sizes);
    for (size_t i = 0; i < program->sizes.count; i++) {
        Sym symbol = program->sizes.items[i].symbol;
        if (sizes[i] < sym_bounds(symbol).low || sizes[i] > sym_bounds(symbol).high ||
            sym_evaluate(symbol, point) != sizes[i]) {
            return false;
        }
    }
    return sym_evaluate(program->allowed, point);
}

static bool blocks_generation(const Finding *finding) {
    return rule_raises(finding->rule) || finding->rule == RULE_EXPECT_FAILED;
}

const Finding *analysis_blocker(const Analysis *analysis) {
    for (size_t i = 0; i < analysis->findings.count; i++) {
        if (blocks_generation(&analysis->findings.items[i])) {
            return &analysis->findings.items[i];
        }
    }
    return NULL;
}

const char *analysis_suggest_assume(const Analysis *analysis) {
    Sym blocked = sym_bool(analysis->program->pool, false);
    Regions outside = {0};
    for (size_t i = 0; i < analysis->findings.count; i++) {
        const Finding *finding = &analysis->findings.items[i];
        if (blocks_generation(finding) && !finding->exact) {
            return NULL;
        }
        if (blocks_generation(finding)) {
            blocked = sym_or(blocked, finding->holds);
            regions_add(&outside, finding->holds);
        }
    }
    Regions inside = {0};
    for (size_t i = 0; i < analysis->parts.count; i++) {
        const Part *part = &analysis->parts.items[i];
        if (!part->trace->raised) {
            regions_add(&inside, sym_and(part->condition, sym_not(blocked)));
        }
    }
    Sym condition = reduce_to_readable(analysis->prover, inside, outside);
    return condition && !sym_is_constant(condition) ? sym_text(condition) : NULL;
}
