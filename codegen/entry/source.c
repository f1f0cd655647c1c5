#include "codegen/entry/source.h"

#include "analyzer/axes/meaning.h"
#include "codegen/bytes.h"
#include "codegen/dialect.h"
#include "codegen/entry/api.h"
#include "codegen/entry/buffers.h"
#include "codegen/entry/geometry.h"
#include "codegen/entry/origin.h"
#include "codegen/entry/scatter.h"
#include "codegen/entry/stack.h"
#include "codegen/entry/stitch.h"
#include "codegen/entry/versions.h"
#include "codegen/kernel/kernel.h"
#include "codegen/plain/loops.h"
#include "codegen/sampler/sampler.h"
#include "codegen/values.h"

typedef struct {
    const Target *target;
    Definitions *definitions;
    Kernels *kernels;
    Writer writer;
    Text explanation;
    int64_t kernel_stack; /* arrays are summed, since one frame may hold those of several kernels */
    int64_t plain_stack;
} SourceFile;

static const char *const *axis_names(const Target *target, const Variant *variant) {
    int rank = variant->result->tensor.shape.rank;
    const char **names = ARENA_ARRAY(target->arena, const char *, rank);
    const Meanings *meanings =
        meanings_of(target->arena, variant->path, target->spec, variant->trace);
    for (int axis = 0; axis < rank; axis++) {
        names[axis] = meaning_axis_text(meanings, variant->result, axis);
    }
    return names;
}

static void write_tuned_kernel(SourceFile *file, const Variant *variant, const char *function) {
    const Target *target = file->target;
    bool split_source = variant->map->source_dtype != target->src_dtype;
    KernelRequest request = {
        .map = map_with_cheaper_changes(target->arena, variant->map),
        .path = variant->path,
        .function = function,
        .window_axes = variant->window_axes,
        .source_length = sym_mul_int(variant_src_len(variant), split_source ? 2 : 1),
        .axis_names = axis_names(target, variant),
        .axis_count = variant->result->tensor.shape.rank,
        .typical = variant->typical,
    };
    Kernel kernel = sampler_is_needed(request.map) ? sampler_add(file->kernels, target, &request)
                                                   : kernels_add(file->kernels, &request);
    text_add(&file->explanation, kernel.explanation);
    writer_add(&file->writer, kernel.code);
    writer_blank(&file->writer);
    file->kernel_stack += kernel.stack_bytes;
}

/* Writes the variant's kernel, and gives the statement that calls it. */
static const char *write_kernel(SourceFile *file, const Variant *variant) {
    const Target *target = file->target;
    Arena *arena = target->arena;
    const char *function = str_format(arena, "%skernel%s", target->prefix, variant->suffix);
    bool in_ranges = api_is_selected(target, API_GATHER_RANGE);
    const char *range = in_ranges ? ", first, count" : ", 0, g.window_count";
    if (target->variants.count > 1) {
        const char *condition = sym_text(variant->condition);
        text_add_format(&file->explanation, "where %s:\n", condition);
        writer_comment(&file->writer, "Where %s.", condition);
    }
    if (target->options.small || index_map_chooses(arena, variant->map)) {
        size_t variables = plain_write_gather(target, variant, function, in_ranges,
                                              file->definitions, &file->writer);
        text_add(&file->explanation, index_map_chooses(arena, variant->map)
                                         ? "plain loops that choose among pieces\n"
                                         : "plain loops, in the result's order\n");
        file->plain_stack =
            (int64_t)wide_max(file->plain_stack, stack_of_plain_kernel(variant, variables));
        range = in_ranges ? range : "";
        if (!target->options.small) {
            kernels_want_vectoriser(file->kernels);
        }
    } else {
        write_tuned_kernel(file, variant, function);
    }
    DType source = variant->map->source_dtype;
    DType result = variant->map->result_dtype;
    return str_format(
        arena, "%s(%s%ssrc, %sdst%s);", function, target->sizes_argument,
        source != target->src_dtype ? str_format(arena, "(const %s *)", c_type(source)) : "",
        result != target->dst_dtype ? str_format(arena, "(%s *)", c_type(result)) : "", range);
}

/* Writes the kernels, and gives the statements that check the buffers and call the right one. */
static Writer write_kernels(SourceFile *file, const char *windows) {
    const Target *target = file->target;
    const char **calls = ARENA_ARRAY(target->arena, const char *, target->variants.count);
    for (size_t i = 0; i < target->variants.count; i++) {
        const Variant *variant = &target->variants.items[i];
        calls[i] = variant->map ? write_kernel(file, variant) : NULL;
    }
    Writer dispatch = writer_new(target->arena, target->prefix);
    geometry_write_dispatch(target, calls, &dispatch);

    Writer body = writer_new(target->arena, target->prefix);
    buffers_check_gather(windows, &body);
    if (dispatch.text.length > 0) {
        writer_open(&body, "if (wanted > 0)");
        writer_add(&body, writer_string(&dispatch));
        writer_close(&body);
    } else {
        text_add(&file->explanation, "the result is empty, so there is nothing to gather\n");
    }
    return body;
}

static void write_gather_alone(SourceFile *file) {
    Writer body = write_kernels(file, "g.window_count");
    api_define(file->target, API_GATHER, &file->writer);
    geometry_write_lookup(file->target, NULL, &file->writer);
    writer_add(&file->writer, writer_string(&body));
    api_return("$STATUS_OK", &file->writer);
}

static void write_gathers_in_ranges(SourceFile *file) {
    const Target *target = file->target;
    Writer *writer = &file->writer;
    Writer body = write_kernels(file, "count");
    writer_line(&body, "return $STATUS_OK;");
    const char *head =
        str_format(target->arena,
                   "$status $gather_windows(\n"
                   "    %s$geometry g, int64_t first, int64_t count,\n"
                   "    const $src_t *src, size_t src_len, $dst_t *dst, size_t dst_len)",
                   target->sizes_parameter);
    write_static_function(writer, head, (const char *[]){"sizes", "first", NULL}, &body);

    if (api_is_selected(target, API_GATHER)) {
        api_define(target, API_GATHER, writer);
        geometry_write_lookup(target, NULL, writer);
        api_return(str_format(target->arena,
                              "$gather_windows(%sg, 0, g.window_count, src, src_len, dst, dst_len)",
                              target->sizes_argument),
                   writer);
    }
    api_define(target, API_GATHER_RANGE, writer);
    geometry_write_lookup(target, NULL, writer);
    buffers_check_range(writer);
    api_return(str_format(target->arena,
                          "$gather_windows(%sg, (int64_t)first, (int64_t)count,\n"
                          "    src, src_len, dst, dst_len)",
                          target->sizes_argument),
               writer);
}

static void write_queries(const Target *target, Writer *writer) {
    static const struct {
        ApiFunction function;
        const char *refusal, *result;
    } QUERIES[] = {
        {API_SRC_LEN, "0", "$to_size(g.src_len)"},
        {API_DST_LEN, "0", "$to_size(g.window_count * g.window_len)"},
        {API_WINDOW_COUNT, "0", "$to_size(g.window_count)"},
        {API_WINDOW_LEN, "0", "$to_size(g.window_len)"},
        {API_SRC_SHAPE, "-1", "$report(g.src_shape, $SRC_RANK, shape)"},
        {API_SRC_STRIDES, "-1", "$report(g.src_strides, $SRC_RANK, strides)"},
        {API_DST_SHAPE, "-1", "$report(g.dst_shape, g.dst_rank, shape)"},
    };
    if (api_is_selected(target, API_VALIDATE)) {
        api_define(target, API_VALIDATE, writer);
        writer_line(writer, "$geometry g;");
        api_return("$measure(sizes, &g)", writer);
    }
    for (size_t i = 0; i < COUNT_OF(QUERIES); i++) {
        if (api_is_selected(target, QUERIES[i].function)) {
            api_define(target, QUERIES[i].function, writer);
            geometry_write_lookup(target, QUERIES[i].refusal, writer);
            api_return(QUERIES[i].result, writer);
        }
    }
}

static void write_strerror(const Target *target, Writer *writer) {
    api_define(target, API_STRERROR, writer);
    writer_add(writer, "switch (status) {");
    for (const ApiStatus *status = API_STATUSES; status->name; status++) {
        writer_line(writer, "case $STATUS_%s:\n    return \"%s\";", status->name, status->message);
    }
    writer_add(writer, "}");
    api_return("\"unknown status\"", writer);
}

static void write_functions(SourceFile *file, const StitchPlan *stitch) {
    const Target *target = file->target;
    if (api_is_selected(target, API_GATHER_RANGE)) {
        write_gathers_in_ranges(file);
    } else if (api_is_selected(target, API_GATHER)) {
        write_gather_alone(file);
    }
    if (api_is_selected(target, API_ORIGIN)) {
        origin_write(target, file->definitions, &file->writer);
    }
    if (api_is_selected(target, API_SCATTER_ADD)) {
        scatter_write(target, file->definitions, &file->writer);
    }
    if (stitch) {
        stitch_write(target, stitch, file->definitions, &file->writer);
    }
    write_queries(target, &file->writer);
    if (api_is_selected(target, API_STRERROR)) {
        write_strerror(target, &file->writer);
    }
}

/* All that follows the file's includes. */
static const char *code_of(SourceFile *file, const StitchPlan *stitch) {
    const Target *target = file->target;
    Writer geometry = writer_new(target->arena, target->prefix);
    geometry_write(target, file->definitions, &geometry);
    write_functions(file, stitch);
    const char *functions = writer_string(&file->writer);
    Writer body = writer_new(target->arena, target->prefix);
    versions_announce(file->kernels, functions);
    writer_add(&body, kernels_prelude(file->kernels));
    writer_blank(&body);
    writer_add(&body, code_mentions(functions, "g") ? writer_string(&geometry) : "");
    writer_add(&body, functions);

    Writer code = writer_new(target->arena, target->prefix);
    writer_add(&code, code_mentions(functions, writer_expand(&code, "$band_count"))
                          ? SCATTER_INCLUDES
                          : "");
    writer_blank(&code);
    definitions_write(file->definitions, writer_string(&body), &code);
    writer_add(&code, writer_string(&body));
    return writer_string(&code);
}

SourceText source_text(const Target *target, const StitchPlan *stitch) {
    Arena *arena = target->arena;
    SourceFile file = {.target = target,
                       .definitions = definitions_new(arena, target->prefix),
                       .writer = writer_new(arena, target->prefix),
                       .explanation = {.arena = arena}};
    buffers_define_helpers(file.definitions);
    KernelNames names = {
        .prefix = target->prefix,
        .sizes_type = target_has_sizes(target) ? writer_expand(&file.writer, "$sizes") : NULL,
        .style = &scope_new(target, NULL)->style,
        .definitions = file.definitions,
    };
    file.kernels = kernels_new(arena, names);
    const char *code = code_of(&file, stitch);

    Writer writer = writer_new(arena, target->prefix);
    writer_line(&writer, "/* %s */", target_banner(target));
    writer_add(&writer, kernels_pragmas(file.kernels));
    writer_add(&writer, stitch || target_has_arithmetic(target) ? VALUE_PRAGMAS : "");
    writer_blank(&writer);
    writer_line(&writer, "#include \"%s.h\"\n\n", target->name);
    if (target->options.small) {
        dialect_write_portable(code, &writer);
    } else {
        writer_line(&writer, "#include <math.h>\n#include <string.h>\n\n%s", code);
    }
    return (SourceText){writer_finish(&writer), text_string(&file.explanation),
                        stack_of_file(target, stitch, file.kernel_stack + file.plain_stack)};
}
