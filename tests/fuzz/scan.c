/* Fuzzes `scan` and `init` on the input's first Python file. */
#include "analyzer/discover/scan.h"

#include "analyzer/interpreter/files/module.h"
#include "tests/fuzz/harness.h"

static bool wants(void *context, const Callable *callable) {
    (void)context;
    REQUIRE(callable->name);
    return true;
}

static void check_findings(void *context, const Callable *callable, const Review *review) {
    (void)context;
    (void)callable;
    for (size_t i = 0; i < review->findings.count; i++) {
        Finding finding = review->findings.items[i];
        Span span = review_place(review, &finding);
        review_reword(review, &finding);
        require_placed(&(Error){.span = span, .message = finding.remark.message});
        REQUIRE(str_ends_with(span.source->path, ".py"));
        REQUIRE(finding.when != WHEN_UNKNOWN);
    }
}

static void check_result(void *context, const ScanResult *result) {
    (void)context;
    REQUIRE(result->checked || result->reason);
    REQUIRE(result->first_line <= result->last_line);
}

void fuzz(Arena *arena, const Files *files) {
    if (files->modules.count == 0) {
        return;
    }
    const Module *module = files->modules.items[0];
    ScanOptions options = {files->loader, .work_limit = FUZZ_WORK_LIMIT,
                           .thresholds = DEFAULT_THRESHOLDS};
    if (module->source->length % 8) {
        scan_module(arena, module, &options,
                    (ScanVisitor){wants, check_findings, check_result, NULL});
        return;
    }
    const Outline *outline = module_outline(arena, module);
    for (size_t i = 0; i < outline->callables.count && i < 2; i++) {
        scan_spec_for(arena, outline, outline->callables.items[i], &options, module->source->path);
    }
}
