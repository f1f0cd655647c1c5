/* The edited text goes through the same reader as the user's, so what is checked is what is
 * written. */
#include "analyzer/fixes/trial.h"

#include <string.h>

#include "analyzer/fixes/abridge.h"
#include "analyzer/fixes/edit_plan.h"
#include "analyzer/interpreter/files/module.h"

/* Serves an edited Python file in place of the one on disk. */
typedef struct {
    SourceLoader loader;
    const Module *edited;
} Substitute;

static const Module *load_substitute(void *context, Arena *arena, const char *path, Span named_at,
                                     Error *error) {
    const Substitute *substitute = context;
    const Module *module =
        substitute->loader.load(substitute->loader.context, arena, path, named_at, error);
    bool is_edited = module && str_equal(module->source->path, substitute->edited->source->path);
    return is_edited ? substitute->edited : module;
}

static PathKind kind_of_path(void *context, const char *path) {
    SourceLoader loader = ((const Substitute *)context)->loader;
    return loader.kind_of ? loader.kind_of(loader.context, path) : PATH_NOTHING;
}

static const Source *edited_source(Arena *arena, Span span, TextEdits edits) {
    const char *text = edited_text(arena, span, edits);
    return source_new(arena, span.source->path, text, strlen(text));
}

/* The layout's own lines, so that the cost does not grow with the other layouts in its file. */
static Span document_of(const Spec *spec, TextEdits edits) {
    const Source *source = spec->source;
    size_t start = edits.items[0].span.start, end = edits.items[edits.count - 1].span.end;
    start = start < spec->span.start ? start : spec->span.start;
    end = end > spec->span.end ? end : spec->span.end;
    Position last = source_position(source, end);
    return (Span){source, source_line(source, source_position(source, start).line).start,
                  last.column == 1 ? end : source_line(source, last.line).end};
}

static bool same_code(Excerpt code, const char *meant) {
    size_t length = strlen(meant), common = length < code.length ? length : code.length;
    const char *rest = length < code.length ? code.text + common : meant + common;
    size_t extra = length + code.length - 2 * common;
    return memcmp(code.text, meant, common) == 0 && strspn(rest, " \n") >= extra;
}

static bool reads_as_meant(const Spec *spec, const EditPlan *plan) {
    bool same = piece_count(&spec->steps) == plan->pieces.count;
    for (size_t i = 0; same && i < plan->pieces.count; i++) {
        same =
            !plan->pieces.items[i] || same_code(piece_code(&spec->steps, i), plan->pieces.items[i]);
    }
    return same;
}

static const Spec *read_again(Arena *arena, const Spec *old, const Source *source,
                              const EditPlan *plan) {
    Spec *spec = ARENA_NEW(arena, Spec);
    Error error = {0};
    SpecReader *reader = spec_reader_open(arena, source, old->thresholds);
    SpecOutcome outcome = spec_reader_next(reader, arena, spec, &error);
    spec_reader_close(reader);
    return outcome == SPEC_READ && reads_as_meant(spec, plan) ? spec : NULL;
}

static const Analysis *analysis_with(Arena *arena, const Spec *spec, AnalysisOptions options,
                                     const Source *edited) {
    Substitute *substitute = ARENA_NEW(arena, Substitute);
    Error error = {0};
    *substitute = (Substitute){options.loader, module_parse(arena, edited, &error)};
    options.loader = (SourceLoader){load_substitute, kind_of_path, substitute};
    return substitute->edited ? analyze(arena, spec, options, &error) : NULL;
}

static bool raises_somewhere(const Analysis *analysis) {
    for (size_t i = 0; i < analysis->findings.count; i++) {
        if (rule_raises(analysis->findings.items[i].rule)) {
            return true;
        }
    }
    return false;
}

/* The whole file is needed if another file uses what was left out, or a raise is to be fixed next.
 */
static Trial python_trial(Arena *arena, const Spec *spec, AnalysisOptions options,
                          TextEdits edits) {
    const Source *file = edits.items[0].span.source;
    Trial trial = {.edits = edits, .before = {file, 0, file->length}};
    const Module *module =
        options.loader.load(options.loader.context, arena, file->path, (Span){0}, &(Error){0});
    trial.after =
        module && module->source == file ? abridged_source(arena, spec, module, edits) : NULL;
    trial.analysis = trial.after ? analysis_with(arena, spec, options, trial.after) : NULL;
    if (!trial.analysis || raises_somewhere(trial.analysis)) {
        trial.after = edited_source(arena, trial.before, edits);
        trial.analysis = analysis_with(arena, spec, options, trial.after);
    }
    return trial;
}

Trial trial_of(Arena *arena, const Analysis *analysis, const Proposal *proposal,
               int64_t work_limit) {
    AnalysisOptions options = analysis->options;
    options.work_limit = work_limit;
    options.verdicts_only = true;
    for (EditStyle style = 0; style < EDIT_STYLE_COUNT; style++) {
        EditPlan plan = edit_plan_of(arena, analysis->program, proposal, style);
        if (!plan.possible) {
            continue;
        }
        if (plan.edits.items[0].span.source != analysis->spec->source) {
            return python_trial(arena, analysis->spec, options, plan.edits);
        }
        Trial trial = {.edits = plan.edits, .before = document_of(analysis->spec, plan.edits)};
        trial.after = edited_source(arena, trial.before, plan.edits);
        const Spec *spec = read_again(arena, analysis->spec, trial.after, &plan);
        if (spec) {
            trial.analysis = analyze(arena, spec, options, &(Error){0});
            return trial;
        }
    }
    return (Trial){0};
}
