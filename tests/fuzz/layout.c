/* Fuzzes the whole way: analysis, report figures, fixes, fit and generation. */
#include <string.h>

#include "analyzer/figures/fit.h"
#include "analyzer/figures/overview.h"
#include "analyzer/fixes/fix.h"
#include "analyzer/memory/live.h"
#include "codegen/generate.h"
#include "tests/fuzz/harness.h"

/* Silence is a proof: what happens at one size must not go beyond what was said of all. */
static void check_at_share(const Analysis *analysis, const Overview *overview, int thirds) {
    const Program *program = analysis->program;
    int64_t *sizes = ARENA_ARRAY(analysis->arena, int64_t, program->sizes.count);
    for (size_t i = 0; i < program->sizes.count; i++) {
        const FreeSize *size = &program->sizes.items[i];
        sizes[i] = free_size_value(size, (free_size_count(size) - 1) * thirds / 3);
    }
    const Trace *trace =
        analysis_allows(analysis, sizes) ? analysis_trace_at(analysis, sizes) : NULL;
    if (trace) {
        require(!trace->raised || analysis_blocker(analysis));
        require(!overview->worst.exact || trace_peak_bytes(trace) <= overview->worst.peak_bytes);
    }
}

static void check_figures(const Analysis *analysis) {
    const Overview *overview = overview_of(analysis);
    for (int thirds = 0; thirds <= 3; thirds++) {
        check_at_share(analysis, overview, thirds);
    }
    require(!overview->worst.exact || overview->peak_bytes <= overview->worst.peak_bytes);
    for (size_t i = 0; i < analysis->findings.count; i++) {
        const Finding *finding = &analysis->findings.items[i];
        require_placed(&(Error){.span = finding->site.span, .message = finding->remark.message});
        require(finding->when == WHEN_UNKNOWN || analysis_allows(analysis, finding->witness));
        const Fix *fix = i < 2 ? fix_for(analysis, finding) : NULL;
        require(!fix || fix->summary);
    }
    if (analysis->program->sizes.count == 1) {
        const Fit *fit = fit_size(analysis, (FitQuestion){.fail_on = SEVERITY_WARNING});
        require(!fit->any || fit->smallest <= fit->largest);
    }
}

static void run(Arena *arena, const Spec *spec) {
    Error error = {0};
    AnalysisOptions options = {.work_limit = 3000};
    const Analysis *analysis = analyze(arena, spec, options, &error);
    if (!analysis) {
        require_placed(&error);
        return;
    }
    check_figures(analysis);
    if (analysis_blocker(analysis)) {
        analysis_suggest_assume(analysis);
        return;
    }
    const Generated *generated =
        generate(arena, analysis, (GenerateOptions){.python = true, .benchmark = true}, &error);
    if (!generated) {
        require_placed(&error);
        return;
    }
    for (size_t i = 0; i < generated->files.count; i++) {
        const GeneratedFile *file = &generated->files.items[i];
        require(!strchr(file->name, '/') && strstr(file->text, GENERATED_MARK));
    }
}

void fuzz(Arena *arena, const Source *source) {
    for_each_layout(arena, source, run);
}
