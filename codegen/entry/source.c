#include "codegen/entry/source.h"

#include "analyzer/axes/meaning.h"
#include "codegen/entry/api.h"
#include "codegen/entry/geometry.h"
#include "codegen/entry/origin.h"
#include "codegen/entry/scatter.h"
#include "codegen/entry/source.c.inc"
#include "codegen/entry/stitch.h"
#include "codegen/kernel/kernel.h"
#include "codegen/values.h"

static const Definition HELPERS[] = {
    {"to_size", TO_SIZE},
    {"holds", HOLDS},
    {"overlap", OVERLAP},
    {"report", REPORT},
};

typedef struct {
    const Target *target;
    Definitions *definitions;
    Kernels *kernels;
    Writer writer;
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

/* Writes the variant's kernel, and gives the statement that calls it. */
static const char *write_kernel(SourceFile *file, const Variant *variant, Text *explanation) {
    const Target *target = file->target;
    Arena *arena = target->arena;
    const IndexMap *map = variant->map;
    bool split_source = map->source_dtype != target->src_dtype;
    bool split_result = map->result_dtype != target->dst_dtype;
    KernelRequest request = {
        .map = map,
        .path = variant->path,
        .function = str_format(arena, "%skernel%s", target->prefix, variant->suffix),
        .window_axes = variant->window_axes,
        .source_length = sym_mul_int(variant_src_len(variant), split_source ? 2 : 1),
        .axis_names = axis_names(target, variant),
        .axis_count = variant->result->tensor.shape.rank,
        .typical = variant->typical,
    };
    Kernel kernel = kernels_add(file->kernels, &request);
    if (target->variants.count > 1) {
        const char *condition = sym_text(variant->condition);
        text_add_format(explanation, "where %s:\n", condition);
        writer_comment(&file->writer, "Where %s.", condition);
    }
    text_add(explanation, kernel.explanation);
    writer_add(&file->writer, kernel.code);
    writer_blank(&file->writer);
    return str_format(
        arena, "%s(%s%ssrc, %sdst, first, count);", request.function, target->sizes_argument,
        split_source ? str_format(arena, "(const %s *)", c_type(map->source_dtype)) : "",
        split_result ? str_format(arena, "(%s *)", c_type(map->result_dtype)) : "");
}

static void write_checked_gather(SourceFile *file, Text *explanation) {
    const Target *target = file->target;
    Writer *writer = &file->writer;
    const char **calls = ARENA_ARRAY(target->arena, const char *, target->variants.count);
    for (size_t i = 0; i < target->variants.count; i++) {
        const Variant *variant = &target->variants.items[i];
        calls[i] = variant->map ? write_kernel(file, variant, explanation) : NULL;
    }
    Writer dispatch = writer_new(target->arena, target->prefix);
    geometry_write_dispatch(target, calls, &dispatch);

    Writer body = writer_new(target->arena, target->prefix);
    writer_add(&body, "const int64_t wanted = count * g.window_len;");
    api_refuse("!src || !dst", "NULL_POINTER", &body);
    api_refuse("!$holds(src_len, g.src_len, sizeof *src) || !$holds(dst_len, wanted, sizeof *dst)",
               "SHORT_BUFFER", &body);
    api_refuse("$overlap(src, (size_t)g.src_len * sizeof *src, dst, (size_t)wanted * sizeof *dst)",
               "OVERLAP", &body);
    if (dispatch.text.length > 0) {
        writer_open(&body, "if (wanted > 0)");
        writer_add(&body, writer_string(&dispatch));
        writer_close(&body);
    } else {
        text_add(explanation, "the result is empty, so there is nothing to gather\n");
    }
    writer_line(&body, "return $STATUS_OK;");
    const char *head =
        str_format(target->arena,
                   "$status $gather_windows(\n"
                   "    %s$geometry g, int64_t first, int64_t count,\n"
                   "    const $src_t *src, size_t src_len, $dst_t *dst, size_t dst_len)",
                   target->sizes_parameter);
    write_static_function(writer, head, (const char *[]){"sizes", "first", NULL}, &body);
}

static void write_gathers(const Target *target, Writer *writer) {
    api_define(target, API_GATHER, writer);
    geometry_write_lookup(target, NULL, writer);
    api_return(str_format(target->arena,
                          "$gather_windows(%sg, 0, g.window_count, src, src_len, dst, dst_len)",
                          target->sizes_argument),
               writer);

    api_define(target, API_GATHER_RANGE, writer);
    geometry_write_lookup(target, NULL, writer);
    api_refuse("first > $to_size(g.window_count) || count > $to_size(g.window_count) - first",
               "BAD_RANGE", writer);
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
    if (target_has_sizes(target)) {
        api_define(target, API_VALIDATE, writer);
        writer_line(writer, "$geometry g;");
        api_return("$measure(sizes, &g)", writer);
    }
    for (size_t i = 0; i < COUNT_OF(QUERIES); i++) {
        api_define(target, QUERIES[i].function, writer);
        geometry_write_lookup(target, QUERIES[i].refusal, writer);
        api_return(QUERIES[i].result, writer);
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

static void write_body(SourceFile *file, const StitchPlan *stitch, Text *explanation) {
    const Target *target = file->target;
    geometry_write(target, file->definitions, &file->writer);
    write_checked_gather(file, explanation);
    write_gathers(target, &file->writer);
    origin_write(target, file->definitions, &file->writer);
    if (scatter_is_offered(target)) {
        scatter_write(target, file->definitions, &file->writer);
    }
    if (stitch) {
        stitch_write(target, stitch, &file->writer);
    }
    write_queries(target, &file->writer);
    write_strerror(target, &file->writer);
}

const char *source_text(const Target *target, const StitchPlan *stitch, Text *explanation) {
    Arena *arena = target->arena;
    SourceFile file = {.target = target,
                       .definitions = definitions_new(arena, target->prefix),
                       .writer = writer_new(arena, target->prefix)};
    for (size_t i = 0; i < COUNT_OF(HELPERS); i++) {
        definitions_add(file.definitions, HELPERS[i].name, HELPERS[i].code);
    }
    KernelNames names = {
        .prefix = target->prefix,
        .sizes_type = target_has_sizes(target) ? writer_expand(&file.writer, "$sizes") : NULL,
        .style = &scope_new(target, NULL)->style,
        .definitions = file.definitions,
    };
    file.kernels = kernels_new(arena, names);
    write_body(&file, stitch, explanation);
    const char *code =
        str_format(arena, "%s\n%s", kernels_prelude(file.kernels), writer_string(&file.writer));

    Writer writer = writer_new(arena, target->prefix);
    writer_line(&writer, "/* %s */", target_banner(target));
    writer_add(&writer, kernels_pragmas(file.kernels));
    writer_add(&writer, stitch || target_has_arithmetic(target) ? VALUE_PRAGMAS : "");
    writer_blank(&writer);
    writer_line(&writer, "#include \"%s.h\"\n\n#include <math.h>\n#include <string.h>\n\n",
                target->name);
    writer_add(&writer, scatter_is_offered(target) ? SCATTER_INCLUDES : "");
    writer_blank(&writer);
    definitions_write(file.definitions, code, &writer);
    writer_add(&writer, code + (code[0] == '\n'));
    return writer_finish(&writer);
}
