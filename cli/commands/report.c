/* `mullion report`, and its comparison with an earlier report. */
#include <math.h>
#include <stdlib.h>

#include "cli/commands/commands.h"
#include "cli/formats/format.h"
#include "cli/system/files.h"

typedef struct {
    Printer printer;
    const char *limit; /* `--max-growth` as it was written, or NULL */
    double share;
    Strings grown;
} Reporting;

static bool read_limit(Run *run, Reporting *reporting) {
    const char *limit = option_value(&run->arguments, OPTION_MAX_GROWTH);
    if (!limit) {
        return true;
    }
    if (!option_given(&run->arguments, OPTION_AGAINST)) {
        return run_fail(run, "--max-growth goes with --against OLD.json");
    }
    char *end = NULL;
    double number = strtod(limit, &end);
    bool is_percent = str_equal(end, "%");
    if (end == limit || (*end && !is_percent) || !isfinite(number) || number < 0) {
        return run_fail(run, "--max-growth needs a share, such as 10%% or 0.1, not `%s`", limit);
    }
    if (!is_percent && number > 1) {
        return run_fail(run, "--max-growth %s is ambiguous: write it with %%", limit);
    }
    reporting->limit = limit;
    reporting->share = is_percent ? number / 100 : number;
    return true;
}

static bool read_baseline(Run *run, Baseline **baseline) {
    const char *path = option_value(&run->arguments, OPTION_AGAINST);
    Bytes bytes = {0};
    Error error = {0};
    if (path && file_read(run->arena, path, &bytes, &error)) {
        *baseline = baseline_read(run->arena, path, bytes.data, bytes.length, &error);
    }
    return !error.message || run_error(run, &error);
}

static void visit(void *context, const Layout *layout) {
    Reporting *reporting = context;
    Printer *printer = &reporting->printer;
    Arena *arena = printer->run->arena;
    printer_add(printer, layout);
    if (!reporting->limit) {
        return;
    }
    PeakChange change =
        baseline_compare(printer->against, layout->analysis, printer_overview(printer, layout));
    if (peak_change_exceeds(change, reporting->share)) {
        VEC_PUSH(arena, reporting->grown,
                 str_format(arena, "%s: the peak of `%s` grew by more than %s: %s",
                            layout->spec->source->path, layout->spec->name.text, reporting->limit,
                            peak_change_text(layout->arena, change)));
    }
}

void command_report(Run *run) {
    Selection selection;
    Reporting reporting = {0};
    Baseline *baseline = NULL;
    const Format *format = report_format(option_value(&run->arguments, OPTION_REPORT_FORMAT));
    if (!selection_read(run, &selection) || !read_limit(run, &reporting) ||
        !read_baseline(run, &baseline) ||
        !printer_begin(&reporting.printer, run, format, baseline)) {
        return;
    }
    layouts_visit(run, &selection, (Visitor){visit, &reporting}, NULL);
    printer_end(&reporting.printer);
    for (size_t i = 0; i < reporting.grown.count; i++) {
        run_remark(run, "%s", reporting.grown.items[i]);
        run_raise_status(run, STATUS_FINDINGS);
    }
}
