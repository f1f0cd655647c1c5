/* The edited text goes through the same reader as the user's, so what is checked is what is
 * written. */
#include "analyzer/fixes/trial.h"

#include <string.h>

#include "analyzer/fixes/draft.h"
#include "analyzer/interpreter/module.h"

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

static bool reads_as_meant(const Spec *spec, const Draft *draft) {
    bool same = piece_count(&spec->steps) == draft->pieces.count;
    for (size_t i = 0; same && i < draft->pieces.count; i++) {
        same = !draft->pieces.items[i] ||
               same_code(piece_code(&spec->steps, i), draft->pieces.items[i]);
    }
    return same;
}

static const Spec *read_again(Arena *arena, const Spec *old, const Source *source,
                              const Draft *draft) {
    Spec *spec = ARENA_NEW(arena, Spec);
    Error error = {0};
    SpecReader *reader = spec_reader_open(arena, source, old->thresholds);
    SpecOutcome outcome = spec_reader_next(reader, arena, spec, &error);
    spec_reader_close(reader);
    return outcome == SPEC_READ && reads_as_meant(spec, draft) ? spec : NULL;
}

static Trial python_trial(Arena *arena, const Spec *spec, AnalysisOptions options,
                          TextEdits edits) {
    const Source *file = edits.items[0].span.source;
    Trial trial = {.edits = edits, .before = {file, 0, file->length}};
    trial.after = edited_source(arena, trial.before, edits);
    Substitute *substitute = ARENA_NEW(arena, Substitute);
    Error error = {0};
    *substitute = (Substitute){options.loader, module_parse(arena, trial.after, &error)};
    options.loader = (SourceLoader){load_substitute, kind_of_path, substitute};
    trial.analysis = substitute->edited ? analyze(arena, spec, options, &error) : NULL;
    return trial;
}

Trial trial_of(Arena *arena, const Analysis *analysis, const Proposal *proposal,
               int64_t work_limit) {
    AnalysisOptions options = analysis->options;
    options.work_limit = work_limit;
    options.verdicts_only = true;
    for (DraftStyle style = 0; style < DRAFT_STYLE_COUNT; style++) {
        Draft draft = draft_of(arena, analysis->spec, proposal, style);
        if (!draft.possible) {
            continue;
        }
        if (draft.edits.items[0].span.source != analysis->spec->source) {
            return python_trial(arena, analysis->spec, options, draft.edits);
        }
        Trial trial = {.edits = draft.edits, .before = document_of(analysis->spec, draft.edits)};
        trial.after = edited_source(arena, trial.before, draft.edits);
        const Spec *spec = read_again(arena, analysis->spec, trial.after, &draft);
        if (spec) {
            trial.analysis = analyze(arena, spec, options, &(Error){0});
            return trial;
        }
    }
    return (Trial){0};
}
