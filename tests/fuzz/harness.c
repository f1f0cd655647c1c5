#include "tests/fuzz/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/interpreter/files/module.h"

enum {
    MEMORY_LIMIT = 200 << 20
};

void broken(const char *promise) {
    fprintf(stderr, "broken promise: %s\n", promise);
    abort();
}

void require_placed(const Error *error) {
    Span span = error->span;
    REQUIRE(error->message && span.source);
    REQUIRE(span.start <= span.end && span.end <= span.source->length);
}

typedef struct {
    const Files *files;
    const Spec *spec;
    void (*use_spec)(Arena *, const Files *, const Spec *);
    void (*use_analysis)(const Analysis *);
} Job;

static void do_job(void *context, Arena *arena) {
    const Job *job = context;
    if (job->use_spec) {
        job->use_spec(arena, job->files, job->spec);
        return;
    }
    Error error = {0};
    AnalysisOptions options = {.loader = job->files->loader, .work_limit = FUZZ_WORK_LIMIT};
    const Analysis *analysis = analyze(arena, job->spec, options, &error);
    if (analysis) {
        job->use_analysis(analysis);
    } else {
        require_placed(&error);
    }
}

static void do_for_each_layout(Arena *arena, Job job) {
    SpecReader *reader = spec_reader_open(arena, job.files->first, DEFAULT_THRESHOLDS);
    for (SpecOutcome outcome = SPEC_READ; outcome != SPEC_END;) {
        Arena *layout_arena = arena_child(arena);
        Spec spec;
        Error error = {0};
        outcome = spec_reader_next(reader, layout_arena, &spec, &error);
        if (outcome == SPEC_READ) {
            job.spec = &spec;
            arena_run_within(layout_arena, MEMORY_LIMIT, do_job, &job);
        } else if (outcome != SPEC_END) {
            require_placed(&error);
        }
        arena_free(layout_arena);
    }
    spec_reader_close(reader);
}

void for_each_layout(Arena *arena, const Files *files,
                     void (*use)(Arena *, const Files *, const Spec *)) {
    do_for_each_layout(arena, (Job){files, .use_spec = use});
}

void for_each_analysis(Arena *arena, const Files *files, void (*use)(const Analysis *)) {
    do_for_each_layout(arena, (Job){files, .use_analysis = use});
}

/* The path of a file without the `./` and `../` that searches put before it. */
static const char *plain_path(const char *path) {
    return path + strspn(path, "./");
}

static const Module *load(void *context, Arena *arena, const char *path, Span named_at,
                          Error *error) {
    const Files *files = context;
    for (size_t i = 0; i < files->modules.count; i++) {
        if (str_equal(files->modules.items[i]->source->path, plain_path(path))) {
            return files->modules.items[i];
        }
    }
    error_set(error, arena, named_at, "no such file");
    return NULL;
}

static PathKind kind_of(void *context, const char *path) {
    const Files *files = context;
    path = plain_path(path);
    for (size_t i = 0; i < files->modules.count; i++) {
        const char *name = files->modules.items[i]->source->path;
        if (str_equal(name, path)) {
            return PATH_FILE;
        }
        if (str_starts_with(name, path) && name[strlen(path)] == '/') {
            return PATH_FOLDER;
        }
    }
    return PATH_NOTHING;
}

/* The name in a line such as `# code.py`, or NULL. */
static const char *file_named_by(Arena *arena, Span line) {
    const char *text = span_text(arena, line);
    bool names =
        str_starts_with(text, "# ") && str_ends_with(text, ".py") && !strchr(text + 2, ' ');
    return names ? text + 2 : NULL;
}

static void add_file(Arena *arena, Files *files, const char *path, Span text) {
    const Source *source =
        source_new(arena, path, text.source->text + text.start, text.end - text.start);
    if (!files->first) {
        files->first = source;
        return;
    }
    Error error = {0};
    const Module *module = module_parse(arena, source, &error);
    if (module) {
        VEC_PUSH(arena, files->modules, module);
    } else {
        require_placed(&error);
    }
}

static const Files *split(Arena *arena, const Source *source) {
    Files *files = ARENA_NEW(arena, Files);
    files->loader = (SourceLoader){load, kind_of, files};
    const char *path = source->path;
    size_t start = 0;
    for (size_t number = 1; number <= source->line_count; number++) {
        Span line = source_line(source, number);
        const char *next = file_named_by(arena, line);
        if (next) {
            add_file(arena, files, path, (Span){source, start, line.start});
            path = next;
            start = line.start;
        }
    }
    add_file(arena, files, path, (Span){source, start, source->length});
    return files;
}

static void abort_when_exhausted(void *context) {
    (void)context;
    broken("memory is bounded");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena *arena = arena_new(abort_when_exhausted, NULL);
    Error error = {0};
    const Source *source = source_decode(arena, "input.yaml", (const char *)data, size, &error);
    if (source) {
        fuzz(arena, split(arena, source));
    } else {
        require_placed(&error);
    }
    arena_free(arena);
    return 0;
}
