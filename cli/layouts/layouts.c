#include "cli/layouts/layouts.h"

#include <string.h>
#include <sys/stat.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "analyzer/verdicts/causes.h"
#include "cli/layouts/config_finder.h"
#include "cli/layouts/inline_layout.h"
#include "cli/layouts/shared_waivers.h"
#include "cli/system/files.h"
#include "cli/text/table.h"

struct RunFiles {
    Inputs inputs;
    SharedWaivers waivers;
};

/* One pass over the documents of a source. */
typedef struct {
    const SpecFile *file;
    const Source *source;
    Visitor visitor;
    bool quiet;
    bool notes_waivers; /* and does nothing else, for every layout whether selected or not */
    SpecReader *reader;
    bool reading; /* inside the reader, which cannot go on if it is left early */
    bool ended;
    Span place; /* of the layout at hand */
    size_t layouts, unusable;
    size_t most_bytes;
} Pass;

Span layout_span(const Layout *layout) {
    const Spec *spec = layout->spec;
    return (Span){spec->source, spec->span.start, spec->span.start};
}

const Fix *layout_fix(const Layout *layout, const Finding *finding) {
    /* A scan shows a finding without the calls in its spec, and no edit to that spec. */
    for (size_t i = 0; layout->is_inferred && i < layout->full->findings.count; i++) {
        const Finding *own = &layout->full->findings.items[i];
        finding = own->rule == finding->rule && own->step == finding->step ? own : finding;
    }
    const Fix *found = fix_for(layout->full, finding);
    if (!found || (layout->is_inferred && found->writable)) {
        return NULL;
    }
    Fix fix =
        is_inline(layout->spec->source) ? inline_fix(layout->arena, layout->spec, *found) : *found;
    /* The waiver may be needed under the spec's own budget. */
    fix.unsafe = fix.unsafe || (layout->has_other_budget && finding->rule == RULE_UNUSED_ALLOW);
    return arena_copy(layout->arena, &fix, sizeof fix);
}

static void refuse(Pass *pass, const Error *error) {
    pass->unusable++;
    if (!pass->quiet && !pass->notes_waivers) {
        Error placed = *error;
        placed.span = error->span.source ? error->span : pass->place;
        placed.help = is_inline(pass->source) ? inline_help(error->help) : error->help;
        run_error(pass->file->run, &placed);
    }
}

static bool is_selected(Pass *pass, Arena *arena, const Spec *spec) {
    const Pattern *match = pass->notes_waivers ? NULL : pass->file->selection->match;
    bool found = !match;
    Error error = {0};
    if (match && !pattern_search(match, arena, spec->name.text, &found, &error)) {
        refuse(pass, &error);
        return false;
    }
    return found;
}

static void note_all_waivers(const SpecFile *current);

static const Analysis *analyse(const Pass *pass, Arena *arena, const Spec *spec, Error *error) {
    const SpecFile *file = pass->file;
    SharedWaivers *waivers = &file->all->waivers;
    Arena *own = arena_child(arena);
    AnalysisOptions options = selection_options(file->run, file->selection, own, spec);
    options.others = pass->notes_waivers ? (OtherLayouts){0} : shared_waivers_ask(waivers);
    const Analysis *analysis = analyze(own, spec, options, error);
    if (!analysis) {
        return NULL;
    }
    shared_waivers_note(waivers, analysis);
    if (!waivers->was_missed) {
        return analysis;
    }
    arena_free(own);
    waivers->was_missed = false;
    waivers->is_complete = true;
    note_all_waivers(file);
    return analyse(pass, arena, spec, error);
}

static void analyse_and_visit(Pass *pass, Arena *arena, Spec *spec) {
    const SpecFile *file = pass->file;
    Selection *selection = file->selection;
    pass->layouts++;
    if (selection->has_budget) {
        spec->thresholds.budget = selection->budget;
    }
    Error error = {0};
    if (pass->notes_waivers) {
        if (spec->python.count > 0) {
            analyse(pass, arena, spec, &error);
        }
        return;
    }
    progress_say(&file->run->console.progress,
                 str_format(arena, "%s, layout %s", file->progress, spec->name.text));
    const Analysis *full = analyse(pass, arena, spec, &error);
    const Analysis *graded = full ? config_apply(&file->config, full, &error) : NULL;
    if (!graded) {
        refuse(pass, &error);
        return;
    }
    const Analysis *selected = selection_apply(selection, graded);
    Layout layout = {
        arena, spec, full, selected, selection->has_budget, findings_by_cause(selected), false};
    if (!pass->quiet) {
        layout.reported =
            shared_waivers_report_once(&file->all->waivers, selected, layout.reported);
    }
    pass->visitor.visit(pass->visitor.context, &layout);
}

static void take_document(void *context, Arena *arena) {
    Pass *pass = context;
    Error error = {0};
    pass->reading = true;
    pass->most_bytes = MAX_LAYOUT_BYTES;
    Spec *spec = ARENA_NEW(arena, Spec);
    SpecOutcome outcome = spec_reader_next(pass->reader, arena, spec, &error);
    pass->reading = false;
    if (outcome == SPEC_END) {
        pass->ended = true;
    } else if (outcome == SPEC_READ) {
        pass->place = (Span){pass->source, spec->span.start, spec->span.start};
        if (spec->python.count > 0) {
            pass->most_bytes = MAX_PYTHON_LAYOUT_BYTES;
            arena_set_limit(arena, pass->most_bytes);
        }
        if (is_selected(pass, arena, spec)) {
            analyse_and_visit(pass, arena, spec);
        }
    } else if (outcome == SPEC_UNUSABLE || !pass->file->input->found) {
        refuse(pass, &error);
    }
}

static void run_pass(Pass *pass) {
    Run *run = pass->file->run;
    Arena *arena = arena_child(run->arena);
    pass->place = (Span){pass->source, 0, 0};
    pass->reader = spec_reader_open(arena, pass->source, pass->file->config.thresholds);
    while (!pass->ended && !run->console.fault) {
        if (arena_run_within(arena, MAX_LAYOUT_BYTES, take_document, pass)) {
            continue;
        }
        Error error = {0};
        error_set(&error, arena, pass->place, "out of memory; the limit for one layout is %s",
                  str_from_bytes(arena, pass->most_bytes));
        error.help = "shorten the chain, narrow the sizes, or lower --work-limit";
        pass->quiet = false;
        refuse(pass, &error);
        pass->ended = pass->reading;
    }
    spec_reader_close(pass->reader);
    arena_free(arena);
}

size_t layouts_try(const SpecFile *file, const Source *source, Visitor visitor) {
    Pass pass = {.file = file, .source = source, .visitor = visitor, .quiet = true};
    run_pass(&pass);
    return pass.unusable;
}

/* A pipe cannot be read twice. What is wrong with a file is said when its own turn comes. */
static const Source *read_ahead(SpecFile *file, ConfigFinder *finder) {
    const Input *input = file->input;
    Error error = {0};
    struct stat status;
    bool is_taken = input->path && stat(input->path, &status) == 0 && S_ISREG(status.st_mode) &&
                    config_find(finder, input->path, &file->config, &error) &&
                    !(input->found && (file->config.excluded || file->config.not_included));
    return is_taken ? file_read_source(file->arena, input->path, &error) : NULL;
}

static void note_all_waivers(const SpecFile *current) {
    Run *run = current->run;
    Arena *arena = arena_child(run->arena);
    ConfigFinder *finder = config_finder_new(arena, option_value(&run->arguments, OPTION_CONFIG));
    Inputs inputs = current->all->inputs;
    for (size_t i = 0; i < inputs.count; i++) {
        SpecFile file = *current;
        file.arena = arena_child(arena);
        file.input = &inputs.items[i];
        if (file.input != current->input) {
            file.source = read_ahead(&file, finder);
        }
        if (file.source) {
            run_pass(&(Pass){.file = &file, .source = file.source, .notes_waivers = true});
        }
        arena_free(file.arena);
    }
    arena_free(arena);
}

/* Most JSON in a project is something else, and much of it is not even valid. */
static bool is_other_json(const SpecFile *file) {
    return file->input->found && has_json_extension(file->input->path) &&
           !looks_like_json_spec(file->source);
}

/* `include` cannot tell whether it holds a spec, so only `exclude` passes it over. */
static void refuse_folder(SpecFile *file, ConfigFinder *finder) {
    const Input *input = file->input;
    Error error = {0};
    if (input->found && config_find_for_folder(finder, input->path, &file->config, &error) &&
        file->config.excluded) {
        return;
    }
    Span place = file_span(file->arena, input->path);
    if (input->linked_spec) {
        error_set(&error, file->arena, place,
                  "links to folders are not followed, so %s is not read", input->linked_spec);
        error.help = "name the link on the command line, or exclude it in " CONFIG_FILE_NAME;
    } else {
        error_set(&error, file->arena, place, "cannot read the folder: %s",
                  strerror(input->folder_fault));
    }
    run_error(file->run, &error);
}

/* A spec, or another tool's file, may have such a name too. */
static bool is_misnamed_config(SpecFile *file) {
    Error error = {0};
    if (!file->input->found || !config_is_misnamed(file->input->path) ||
        option_given(&file->run->arguments, OPTION_CONFIG) ||
        !config_read(file->arena, file->source, &error)) {
        return false;
    }
    error = (Error){file_span(file->arena, file->input->path),
                    "this looks like a configuration, but is not read under this name",
                    "name it " CONFIG_FILE_NAME};
    run_error(file->run, &error);
    return true;
}

/* `seen` gets a file only once it is taken, so that an excluded link does not hide its target. */
static bool open_file(SpecFile *file, ConfigFinder *finder, Table *seen) {
    const Input *input = file->input;
    Error error = {0};
    if (!config_find(finder, input->path, &file->config, &error)) {
        return error.message && run_error(file->run, &error);
    }
    bool is_left_out = input->found && file->config.not_included && !file->config.excluded;
    if (is_left_out && starts_like_spec(input->path)) {
        config_note_left_out(finder, input->path);
    }
    if (is_left_out || (input->found && file->config.excluded) ||
        (input->identity && table_use(seen, input->identity)->uses > 1)) {
        return false;
    }
    file->source =
        input->source ? input->source : file_read_source(file->arena, input->path, &error);
    if (file->source) {
        return !is_misnamed_config(file) && !is_other_json(file);
    }
    /* A folder may hold data that is too large for a spec, or in another encoding. */
    bool is_data = input->found && file_start_lacks(input->path, "shape");
    return !is_data && run_error(file->run, &error);
}

static void report_no_layout(Run *run) {
    const char *match = option_value(&run->arguments, OPTION_MATCH);
    Error error = {.message = "no layout found",
                   .help = "a spec is a .yaml, .yml or .json file with `input` and `steps`; "
                           "`mullion init` writes one"};
    if (match) {
        error = (Error){
            .message = str_format(run->arena, "no layout found whose name matches `%s`", match)};
    }
    run_error(run, &error);
}

/* By default glibc hands each layout's memory back to the system, and the next faults it in again.
 */
static void keep_freed_memory(void) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 2 << 20);
    mallopt(M_TRIM_THRESHOLD, 4 << 20);
#endif
}

void layouts_visit(Run *run, Selection *selection, Visitor visitor, FileHook *hook) {
    ConfigFinder *finder =
        config_finder_new(run->arena, option_value(&run->arguments, OPTION_CONFIG));
    Inputs inputs = inputs_collect(run, false);
    RunFiles all = {inputs, {.needed = {.arena = run->arena}, .reported = {.arena = run->arena}}};
    Table seen = {.arena = run->arena};
    size_t layouts = 0;
    keep_freed_memory();
    progress_start(&run->console.progress);
    for (size_t i = 0; i < inputs.count && !run->console.fault; i++) {
        SpecFile file = {.run = run,
                         .selection = selection,
                         .all = &all,
                         .arena = arena_child(run->arena),
                         .input = &inputs.items[i]};
        file.progress = str_format(file.arena, "file %zu of %zu", i + 1, inputs.count);
        progress_say(&run->console.progress, file.progress);
        if (file.input->folder_fault || file.input->linked_spec) {
            refuse_folder(&file, finder);
        } else if (open_file(&file, finder, &seen)) {
            if (hook) {
                hook(visitor.context, &file);
            }
            Pass pass = {.file = &file, .source = file.source, .visitor = visitor};
            run_pass(&pass);
            layouts += pass.layouts;
        }
        arena_free(file.arena);
    }
    progress_stop(&run->console.progress);
    config_check_includes(finder, run);
    if (run->problems.count > 0 || run->console.fault) {
        return;
    }
    if (layouts == 0) {
        report_no_layout(run);
    } else {
        selection_check_settings(run, selection);
    }
}
