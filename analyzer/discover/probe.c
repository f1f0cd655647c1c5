#include "analyzer/discover/probe.h"

#include <string.h>

#include "analyzer/base/paths.h"
#include "analyzer/interpreter/eval.h"

enum {
    MOST_PROBE_BYTES = 96 << 20,
    MOST_JUDGEMENT_BYTES = 128 << 20,
    MOST_FILES = 16,
    MOST_PACKAGE_BYTES = 2000,
    LARGEST_SIZE = 1 << 16,
    MOST_PATHS = 24,
    SEARCH_WORK_LIMIT = 20000,
    /* What the budget is charged, about in microseconds. */
    PROBE_COST = 100,
    STEP_COST = 10,
    BYTES_PER_COST = 1000,
    EXHAUSTION_COST = 50000
};

static const Source *file_of(const Sketch *sketch) {
    return sketch->survey->subject.outline->module->source;
}

/* Shows the interpreter a part of the project: a package that imports all its modules would
 * otherwise be run for every probe. What it does not see is any computation. */
typedef struct {
    SourceLoader whole;
    const Module *own;
    int files_left;
} ProjectView;

static const Module *load_in_view(void *context, Arena *arena, const char *path, Span named_at,
                                  Error *error) {
    ProjectView *view = context;
    const Module *module = view->whole.load(view->whole.context, arena, path, named_at, error);
    if (!module || module == view->own) {
        return module;
    }
    bool is_large_package =
        str_equal(path_name(path), "__init__.py") && module->source->length > MOST_PACKAGE_BYTES;
    if (is_large_package || view->files_left-- <= 0) {
        return module_parse(arena, source_new(arena, path, "", 0), error);
    }
    return module;
}

static PathKind kind_in_view(void *context, const char *path) {
    const ProjectView *view = context;
    return view->whole.kind_of(view->whole.context, path);
}

static SourceLoader loader_for(const Prober *prober, Arena *arena, const Sketch *sketch) {
    SourceLoader whole = prober->options.loader;
    ProjectView view = {whole, sketch->survey->subject.outline->module, MOST_FILES};
    return (SourceLoader){load_in_view, sketch->sees_project && whole.kind_of ? kind_in_view : NULL,
                          arena_copy(arena, &view, sizeof view)};
}

static const Spec *read_sketch(const Prober *prober, Arena *arena, const Sketch *sketch,
                               SpecText *text, Error *error) {
    const char *path = file_of(sketch)->path;
    *text = sketch_text(arena, sketch, path_name(path));
    const Source *source =
        source_new(arena, path_beside(arena, path, "<inferred>"), text->text, strlen(text->text));
    Spec *spec = ARENA_NEW(arena, Spec);
    SpecReader *reader = spec_reader_open(arena, source, prober->thresholds);
    SpecOutcome outcome = spec_reader_next(reader, arena, spec, error);
    spec_reader_close(reader);
    return outcome == SPEC_READ ? spec : NULL;
}

/* Whether an operation at the node has run in the trace. */
static bool has_run(const SpecText *text, const Trace *trace, const PyNode *node) {
    for (size_t i = 1; i < trace->graph->steps.count; i++) {
        for (const Site *site = &trace->graph->steps.items[i]->site; site; site = site->caller) {
            Span span = place_in_file(text, node->span.source, site->span);
            if (span.source == node->span.source && span.end == node->span.end) {
                return true;
            }
        }
    }
    return false;
}

bool is_further(const ProbeOutcome *next, const ProbeOutcome *last) {
    if (next->finished || last->finished) {
        /* A run that passes the window code by is worth less than one that fails on its way. */
        return !last->ran &&
               (next->ran || (!next->finished && next->span.source && next->steps > 1));
    }
    if (next->steps != last->steps) {
        return next->steps > last->steps;
    }
    if (next->span.source != last->span.source) {
        return !last->span.source;
    }
    return next->span.end > last->span.end ||
           (next->span.end == last->span.end && next->in_step && !last->in_step);
}

typedef struct {
    Prober *prober;
    const Sketch *sketch;
    SpecText text;
    const Program *program;
    ProbeOutcome outcome;
    const ProbeOutcome *last; /* for a search of sizes */
    SizeGuess *found;
} Probing;

static void copy_sizes(const Step *step, int *rank, int64_t *sizes) {
    const Shape *shape = &step->tensor.shape;
    *rank = shape->rank;
    for (int i = 0; i < shape->rank; i++) {
        sizes[i] = sym_is_constant(shape->sizes[i]) ? (int64_t)sym_value(shape->sizes[i]) : -1;
    }
}

static void note_failure(Probing *probing, ProbeOutcome *outcome, Span span, const char *message) {
    span = place_in_file(&probing->text, file_of(probing->sketch), span);
    bool is_in_file = span.source && str_ends_with(span.source->path, ".py");
    outcome->span = is_in_file ? span : (Span){0};
    outcome->message = message;
}

static ProbeOutcome run_on(Probing *probing, Path *path) {
    Error error = {0};
    const Graph *refused = NULL;
    Program program = *probing->program;
    program.refused = &refused;
    const Trace *trace = trace_run(&program, &program.spec->steps, path, NULL, &error);
    const Graph *graph = trace ? trace->graph : refused;
    ProbeOutcome outcome = {.steps = graph ? graph->steps.count : 0};
    probing->prober->budget -= STEP_COST * (int64_t)outcome.steps;
    if (!trace) {
        note_failure(probing, &outcome, error.span, error.message);
    } else if (trace->raised) {
        const Raise *raised = trace->raised;
        const Site *site = &raised->site;
        note_failure(probing, &outcome, site->span, raised->remark.message);
        outcome.raised = true;
        outcome.in_step =
            raised->kind != RAISE_INVALID_STEP || !str_equal(raised->op, PYTHON_RAISE);
        outcome.kind = raised->kind;
    } else {
        const PyNodes wanted = probing->prober->wanted;
        outcome.finished = true;
        outcome.ran = wanted.count == 0;
        for (size_t i = 0; i < wanted.count && !outcome.ran; i++) {
            outcome.ran = has_run(&probing->text, trace, wanted.items[i]);
        }
        outcome.message = "no inferred arguments lead to its window code";
        copy_sizes(trace_result(trace), &outcome.rank, outcome.shape);
        copy_sizes(trace->steps.items[0], &outcome.input_rank, outcome.input_shape);
    }
    return outcome;
}

static Prover *load(Probing *probing, Arena *arena) {
    Error error = {0};
    Prober *prober = probing->prober;
    prober->budget -= PROBE_COST;
    const Spec *spec = read_sketch(prober, arena, probing->sketch, &probing->text, &error);
    probing->program = spec ? program_load(arena, spec, loader_for(prober, arena, probing->sketch),
                                           NULL, 0, &error)
                            : NULL;
    if (!probing->program) {
        probing->outcome.message = str_format(prober->arena, "%s", error.message);
        return NULL;
    }
    return prover_new(probing->program->pool, probing->program->allowed, SEARCH_WORK_LIMIT);
}

static int64_t work_in(const Probing *probing, const Arena *arena) {
    return sym_pool_work(probing->program->pool) / 8 +
           (int64_t)arena_bytes_held(arena) / BYTES_PER_COST;
}

static void run_fixed(void *context, Arena *arena) {
    Probing *probing = context;
    Prover *prover = load(probing, arena);
    if (prover) {
        ProbeOutcome outcome = run_on(probing, path_within(prover, probing->program->allowed));
        outcome.message = str_format(probing->prober->arena, "%s", outcome.message);
        probing->outcome = outcome;
        probing->prober->budget -= work_in(probing, arena);
    }
}

ProbeOutcome probe(Prober *prober, const Sketch *sketch) {
    Probing probing = {prober, sketch, .last = NULL};
    if (!arena_run_within(prober->arena, MOST_PROBE_BYTES, run_fixed, &probing)) {
        prober->budget -= EXHAUSTION_COST;
        return (ProbeOutcome){.message = "it takes too much memory to follow"};
    }
    return probing.outcome;
}

/* Keeps the size at its guess if it can, and else takes a multiple of that, or any value. */
static bool settle_size(Prover *prover, Sym *condition, Sym size, int64_t *value) {
    const Sym wishes[] = {sym_eq_int(size, *value),
                          sym_eq_int(sym_mod(size, sym_int(sym_pool(size), *value)), 0),
                          sym_gt_int(size, *value), sym_bool(sym_pool(size), true)};
    for (size_t i = 0; i < COUNT_OF(wishes); i++) {
        Point point;
        Prover *own = prover_with_limit(prover, SEARCH_WORK_LIMIT / 4);
        if (prover_find_smallest(own, sym_and(*condition, wishes[i]), &size, 1, &point) ==
            ANSWER_YES) {
            *value = (int64_t)sym_evaluate(size, point);
            *condition = sym_and(*condition, sym_eq_int(size, *value));
            return true;
        }
    }
    return false;
}

static bool settle_sizes(Probing *probing, Prover *prover, Sym condition) {
    static const NameRole ORDER[] = {ROLE_BATCH, ROLE_HEIGHT, ROLE_WIDTH,
                                     ROLE_DEPTH, ROLE_LENGTH, ROLE_CHANNELS};
    const Survey *survey = probing->sketch->survey;
    for (size_t i = 0; i < COUNT_OF(ORDER) * survey->sizes.count; i++) {
        size_t number = i % survey->sizes.count;
        const InputSize *size = &survey->sizes.items[number];
        for (size_t k = 0;
             size->role == ORDER[i / survey->sizes.count] && k < probing->program->sizes.count;
             k++) {
            const FreeSize *free = &probing->program->sizes.items[k];
            if (str_equal(free->name, size->name) &&
                !settle_size(prover, &condition, free->symbol, &probing->found[number].value)) {
                return false;
            }
        }
    }
    return true;
}

static void run_free(void *context, Arena *arena) {
    Probing *probing = context;
    Prover *prover = load(probing, arena);
    if (!prover) {
        return;
    }
    Explorer *explorer = explorer_new(prover, sym_bool(probing->program->pool, true));
    ProbeOutcome best = *probing->last;
    Sym condition = NULL;
    Path *path = NULL;
    for (int i = 0; i < MOST_PATHS && !best.ran && probing->prober->budget > 0 &&
                    (path = explorer_next(explorer));
         i++) {
        ProbeOutcome outcome = run_on(probing, path);
        if (is_further(&outcome, &best)) {
            best = outcome;
            condition = path_condition(path);
        }
    }
    probing->outcome.ran = condition && settle_sizes(probing, prover, condition);
    probing->prober->budget -= prover_work_done(prover) + work_in(probing, arena);
}

bool probe_other_sizes(Prober *prober, Sketch *sketch, const ProbeOutcome *last, int64_t least) {
    Sketch free = *sketch, found = *sketch;
    for (size_t i = 0; i < sketch->survey->sizes.count; i++) {
        if (sketch_shape_has(sketch, i)) {
            free.sizes[i] =
                (SizeGuess){0, least, (int64_t)wide_max(LARGEST_SIZE, sketch->sizes[i].value)};
        }
    }
    Probing probing = {prober, &free, .last = last, .found = found.sizes};
    if (!arena_run_within(prober->arena, MOST_PROBE_BYTES, run_free, &probing)) {
        prober->budget -= EXHAUSTION_COST;
    }
    for (size_t i = 0; i < sketch->survey->sizes.count; i++) {
        NameRole role = sketch->survey->sizes.items[i].role;
        found.has_fitted_sides |= role != ROLE_CHANNELS && role != ROLE_LENGTH &&
                                  found.sizes[i].value != sketch->sizes[i].value;
    }
    *sketch = probing.outcome.ran ? found : *sketch;
    return probing.outcome.ran;
}

typedef struct {
    const Prober *prober;
    const Sketch *sketch;
    Judgement judgement;
} Judging;

static void analyse_sketch(void *context, Arena *arena) {
    Judging *judging = context;
    Error error = {0};
    Judgement *judgement = &judging->judgement;
    const Spec *spec =
        read_sketch(judging->prober, arena, judging->sketch, &judgement->text, &error);
    AnalysisOptions options = judging->prober->options;
    options.loader = loader_for(judging->prober, arena, judging->sketch);
    judgement->analysis = spec ? analyze(arena, spec, options, &error) : NULL;
}

Judgement judge(Prober *prober, const Sketch *sketch) {
    Judging judging = {prober, sketch, .judgement = {.analysis = NULL}};
    return arena_keep_within(prober->arena, MOST_JUDGEMENT_BYTES, analyse_sketch, &judging)
               ? judging.judgement
               : (Judgement){.analysis = NULL};
}
