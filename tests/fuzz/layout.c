/* Fuzzes the whole way: analysis, report figures, fixes, fit and generation. */
#include <string.h>

#include "analyzer/figures/fit.h"
#include "analyzer/fixes/fix.h"
#include "codegen/generate.h"
#include "tests/fuzz/promises.h"

static void check_advice(const Analysis *analysis) {
    for (size_t i = 0; i < analysis->findings.count && i < 2; i++) {
        const Fix *fix = fix_for(analysis, &analysis->findings.items[i]);
        REQUIRE(!fix || fix->summary);
    }
    if (analysis->program->sizes.count == 1) {
        const Fit *fit = fit_size(analysis, (FitQuestion){.fail_on = SEVERITY_WARNING});
        REQUIRE(!fit->any || fit->smallest <= fit->largest);
    }
}

static void run(const Analysis *analysis) {
    check_promises(analysis, NULL);
    check_advice(analysis);
    if (analysis_blocker(analysis)) {
        analysis_suggest_assume(analysis);
        return;
    }
    Error error = {0};
    GenerateOptions options = {.python = true, .benchmark = true};
    const Generated *generated = generate(analysis->arena, analysis, options, &error);
    if (!generated) {
        require_placed(&error);
        return;
    }
    for (size_t i = 0; i < generated->files.count; i++) {
        const GeneratedFile *file = &generated->files.items[i];
        REQUIRE(!strchr(file->name, '/') && strstr(file->text, GENERATED_MARK));
    }
}

void fuzz(Arena *arena, const Files *files) {
    for_each_analysis(arena, files, run);
}
