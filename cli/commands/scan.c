/* `mullion scan`. */
#include <string.h>

#include "analyzer/verdicts/causes.h"
#include "cli/commands/commands.h"
#include "cli/layouts/config_finder.h"
#include "cli/scan/known.h"
#include "cli/scan/summary.h"
#include "cli/system/files.h"

typedef struct {
    Run *run;
    Selection selection;
    Printer printer;
    KnownFindings known;
    ScanSummary summary;
    /* Of the file at hand: */
    FileConfig config;
    Table shown; /* the lines that have a finding, with its rule */
} Scan;

static bool wants(void *context, const Callable *callable) {
    Scan *scan = context;
    const Pattern *match = scan->selection.match;
    bool found = !match;
    Error error = {0};
    if (match && !pattern_search(match, scan->shown.arena, callable->name, &found, &error)) {
        return run_error(scan->run, &error);
    }
    return found;
}

/* The calls that led to a site, as far as they are in Python files. */
static const Site *calls_in_files(Arena *arena, const Review *review, const Source *file,
                                  const Site *caller) {
    Span span = caller ? place_in_file(&review->judgement.text, file, caller->span) : (Span){0};
    if (!span.source || span.source == review->judgement.analysis->spec->source) {
        return NULL;
    }
    Site site = {span, calls_in_files(arena, review, file, caller->caller)};
    return arena_copy(arena, &site, sizeof site);
}

/* A function is often run more than once: alone, with its inverse, and from a caller. */
static Findings placed_and_new(Scan *scan, const Review *review, Findings findings) {
    Arena *arena = review->judgement.analysis->arena;
    Findings placed = {0};
    for (size_t i = 0; i < findings.count; i++) {
        Finding finding = findings.items[i];
        Span span = review_place(review, &finding);
        finding.site =
            (Site){span, calls_in_files(arena, review, span.source, finding.site.caller)};
        review_reword(review, &finding);
        const char *key = str_format(arena, "%zu %d", span.end, finding.rule);
        if (table_use(&scan->shown, key)->uses == 1) {
            VEC_PUSH(arena, placed, finding);
        }
    }
    return placed;
}

static void add_findings(void *context, const Callable *callable, const Review *review) {
    Scan *scan = context;
    const Analysis *full = review->judgement.analysis;
    Span name = name_span(callable->function);
    Spec spec = *full->spec;
    spec.source = name.source;
    spec.span = name;
    spec.name = (Word){callable->name, name};
    Analysis placed = *full;
    placed.spec = &spec;
    placed.findings = placed_and_new(scan, review, review->findings);
    placed.waived = placed_and_new(scan, review, review->waived);
    Error error = {0};
    const Analysis *graded = config_apply(&scan->config, &placed, &error);
    if (!graded) {
        run_error(scan->run, &error);
        return;
    }
    Analysis selected = *selection_apply(&scan->selection, graded);
    Layout layout = {full->arena, &spec, full, &selected, .is_inferred = true};
    size_t count = 0;
    for (size_t i = 0; i < selected.findings.count; i++) {
        if (known_take(&scan->known, &layout, &selected.findings.items[i])) {
            scan->summary.known++;
        } else {
            selected.findings.items[count++] = selected.findings.items[i];
        }
    }
    selected.findings.count = count;
    layout.reported = findings_by_cause(&selected);
    printer_add(&scan->printer, &layout);
}

static void add_result(void *context, const ScanResult *result) {
    Scan *scan = context;
    summary_add(&scan->summary, scan->run->arena, result);
}

static void scan_file(Scan *scan, Arena *arena, const char *path) {
    const Selection *selection = &scan->selection;
    ScanOptions options = {selection->options.loader,
                           selection->options.settings,
                           selection->options.setting_count,
                           selection->setting_used,
                           .thresholds = scan->config.thresholds,
                           .has_budget = selection->has_budget};
    if (option_given(&scan->run->arguments, OPTION_WORK_LIMIT)) {
        options.work_limit = selection->options.work_limit;
    }
    if (selection->has_budget) {
        options.thresholds.budget = selection->budget;
    }
    Error error = {0};
    python_files_trim(selection->python);
    const Module *module =
        options.loader.load(options.loader.context, arena, path, file_span(arena, path), &error);
    if (!module) {
        run_error(scan->run, &error);
        return;
    }
    scan->summary.files++;
    scan->shown = (Table){.arena = arena};
    scan_module(arena, module, &options, (ScanVisitor){wants, add_findings, add_result, scan});
}

static void scan_input(Scan *scan, Arena *arena, ConfigFinder *finder, const Input *input,
                       Table *seen) {
    Error error = {0};
    bool has_config = input->folder_fault
                          ? config_find_for_folder(finder, input->path, &scan->config, &error)
                          : config_find(finder, input->path, &scan->config, &error);
    if (has_config && input->found && scan->config.excluded) {
        return;
    }
    if (has_config && input->folder_fault) {
        error_set(&error, arena, file_span(arena, input->path), "cannot read the folder: %s",
                  strerror(input->folder_fault));
    } else if (has_config && (!input->identity || table_use(seen, input->identity)->uses == 1)) {
        scan_file(scan, arena, input->path);
    }
    if (error.message) {
        run_error(scan->run, &error);
    }
}

static void scan_inputs(Scan *scan) {
    Run *run = scan->run;
    ConfigFinder *finder =
        config_finder_new(run->arena, option_value(&run->arguments, OPTION_CONFIG));
    Inputs inputs = inputs_collect(run, true);
    Table seen = {.arena = run->arena};
    progress_start(&run->console.progress);
    for (size_t i = 0; i < inputs.count && !run->console.fault; i++) {
        Arena *arena = arena_child(run->arena);
        progress_say(&run->console.progress,
                     str_format(arena, "file %zu of %zu", i + 1, inputs.count));
        scan_input(scan, arena, finder, &inputs.items[i], &seen);
        arena_free(arena);
    }
    progress_stop(&run->console.progress);
    if (run->problems.count == 0 && scan->summary.files == 0) {
        run_fail(run, "no Python file found");
    }
    for (size_t i = 0; run->problems.count == 0 && i < scan->selection.options.setting_count; i++) {
        if (!scan->selection.setting_used[i]) {
            run_fail(run, "--set: no function has a size or an argument `%s`",
                     scan->selection.options.settings[i].name);
        }
    }
}

void command_scan(Run *run) {
    Scan scan = {.run = run};
    const Format *format =
        scan_format(run->arena, option_value(&run->arguments, OPTION_CHECK_FORMAT));
    if (selection_read(run, &scan.selection) && known_open(&scan.known, run) &&
        printer_begin(&scan.printer, run, format, NULL)) {
        scan.printer.scan = &scan.summary;
        scan_inputs(&scan);
        printer_end(&scan.printer);
        known_close(&scan.known);
    }
}
