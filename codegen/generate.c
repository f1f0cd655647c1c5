#include "codegen/generate.h"

#include <inttypes.h>
#include <string.h>

#include "codegen/checks/programs.h"
#include "codegen/cuda/source.h"
#include "codegen/entry/header.h"
#include "codegen/entry/selection.h"
#include "codegen/entry/source.h"
#include "codegen/python/python.h"
#include "codegen/variants.h"

/* Each one doubles the work of the reference in the generated tests. */
enum {
    MAX_COMPLEX_VIEWS = 8
};

static bool check_name(Arena *arena, const Spec *spec, GenerateOptions options, Error *error) {
    const char *fault = layout_name_fault(spec->name.text, options.python);
    if (fault) {
        error_set(error, arena, spec->name.span.source ? spec->name.span : spec->span,
                  "code cannot be generated under the name `%.64s`: %s", spec->name.text, fault);
        error->help = "give the layout another with `name:`";
    }
    return !fault;
}

static bool check_testable(const Target *target, const Samples *samples, Error *error) {
    for (size_t i = 0; i < target->variants.count; i++) {
        if (trace_move_count(target->variants.items[i].trace, MOVE_TO_COMPLEX) >
            MAX_COMPLEX_VIEWS) {
            return error_set(error, target->arena, target->spec->steps.span,
                             "code is generated for at most %d view_as_complex steps",
                             MAX_COMPLEX_VIEWS);
        }
    }
    return samples->count > 0 ||
           error_set(error, target->arena, target->spec->span,
                     "the work limit ran out before any allowed sizes were found to test at");
}

static void add_file(const Target *target, Generated *generated, const char *before,
                     const char *after, const char *text) {
    const char *name = str_format(target->arena, "%s%s%s", before, target->name, after);
    VEC_PUSH(target->arena, generated->files, (GeneratedFile){name, text, strlen(text)});
}

static const char *stamped(const Target *target, const char *code, const char *stamp) {
    return str_format(target->arena,
                      "%s/* %s: files with another do not belong with this one. */\n", code, stamp);
}

static void add_cuda_files(const Target *target, const StitchPlan *stitch, const Samples *samples,
                           Generated *generated) {
    Text explanation = {.arena = target->arena};
    text_add(&explanation, generated->explanation);
    const char *source = cuda_source_text(target, stitch, &explanation);
    add_file(target, generated, "", "_cuda.h",
             stamped(target, cuda_header_text(target), generated->stamp));
    add_file(target, generated, "", ".cu", stamped(target, source, generated->stamp));
    add_file(target, generated, "", "_test.cu", cuda_test_text(target, stitch, samples));
    if (target->options.benchmark) {
        add_file(target, generated, "", "_bench.cu",
                 cuda_benchmark_text(target, samples->items[0].sizes));
    }
    generated->explanation = text_string(&explanation);
}

static const Generated *generate_files(const Target *target, Error *error) {
    GenerateOptions options = target->options;
    const StitchPlan *stitch = NULL;
    if (is_selected(target, "stitch")) {
        stitch = stitch_plan(target, error);
        if (!stitch) {
            return NULL;
        }
    }
    Samples samples = samples_of(target);
    if (!check_testable(target, &samples, error)) {
        return NULL;
    }
    Generated *generated = ARENA_NEW(target->arena, Generated);
    SourceText source = source_text(target, stitch);
    const char *header = header_text(target, stitch, source.stack_bytes);
    generated->stamp =
        str_format(target->arena, "Stamp %016" PRIx64,
                   hash_string(str_format(target->arena, "%s%s", header, source.text)));
    add_file(target, generated, "", ".h", stamped(target, header, generated->stamp));
    add_file(target, generated, "", ".c", stamped(target, source.text, generated->stamp));
    add_file(target, generated, "", "_test.c", selftest_text(target, stitch, &samples));
    if (options.python) {
        add_file(target, generated, "", ".py",
                 python_module_text(target, stitch, &samples, generated->stamp));
        add_file(target, generated, "test_", ".py", python_test_text(target, stitch, &samples));
    }
    if (options.benchmark && !options.cuda) {
        add_file(target, generated, "", "_bench.c",
                 benchmark_text(target, stitch, samples.items[0].sizes));
    }
    generated->explanation = source.explanation;
    if (options.cuda) {
        add_cuda_files(target, stitch, &samples, generated);
    }
    generated->remark = target_left_to_caller(target);
    return generated;
}

const Generated *generate(Arena *arena, const Analysis *analysis, GenerateOptions options,
                          Error *error) {
    if (!check_name(arena, analysis->spec, options, error)) {
        return NULL;
    }
    size_t overflows = sym_pool_overflows(analysis->program->pool);
    Target *target = target_of(arena, analysis, error);
    if (!target || !selection_make(target, options, error) ||
        (target->options.cuda && !cuda_check(target, error))) {
        return NULL;
    }
    const Generated *generated = generate_files(target, error);
    if (generated && sym_pool_overflows(analysis->program->pool) > overflows) {
        error_set(error, arena, analysis->spec->steps.span,
                  "the formulas for these steps grow too large to generate code from");
        return NULL;
    }
    return generated;
}
