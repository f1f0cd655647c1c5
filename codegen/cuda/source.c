#include "codegen/cuda/source.h"

#include "codegen/cuda/functions.h"
#include "codegen/dialect.h"
#include "codegen/entry/api.h"
#include "codegen/entry/buffers.h"
#include "codegen/entry/geometry.h"
#include "codegen/entry/selection.h"

#include "codegen/cuda/kernels.cu.inc"

static const HelperDefinition KERNEL_PARTS[] = {
    {"THREADS", THREADS},
    {"Divisor", DIVISOR},
    {"quotient", QUOTIENT},
    {"modulo", MODULO},
    {"Word", WORD},
    {"load_run", LOAD_RUN},
    {"store_16_bytes", STORE_16_BYTES},
    {"launch", LAUNCH},
    {"gather_direct", DIRECT},
    {"start_direct", START_DIRECT},
    {"store_pack", STORE_PACK},
    {"gather_tiled", TILED},
    {"start_tiled", START_TILED},
    {"start_scatter", SCATTER},
};

typedef struct {
    const Target *target;
    Definitions *definitions;
    Writer maps, entries;
} CudaFile;

bool cuda_check(const Target *target, Error *error) {
    const Spec *spec = target->spec;
    if (str_equal(target->name, "cuda") || str_starts_with(target->name, "cuda_runtime") ||
        str_equal(target->name, "cuda_fp16")) {
        error_set(error, target->arena, spec->name.span.source ? spec->name.span : spec->span,
                  "`%s.h` would hide CUDA's own header", target->name);
        error->help = "give the layout another name with `name:`";
        return false;
    }
    return is_selected(target, "gather") || is_selected(target, "gather_range") ||
           is_selected(target, "scatter_add") || is_selected(target, "stitch") ||
           error_set(error, target->arena, spec->span,
                     "only gather, gather_range, scatter_add and stitch have twins for CUDA, and "
                     "none of them is listed");
}

const char *cuda_header_text(const Target *target) {
    Writer writer = writer_new(target->arena, target->prefix);
    writer_line(&writer, "/* %s */", target_banner(target));
    writer_comment(
        &writer,
        "The functions of %s.h for buffers on the current CUDA device, with the same "
        "checks and statuses. `stream` is a cudaStream_t, or NULL. They allocate nothing "
        "and never synchronise, so a CUDA graph can capture them. A fault while a kernel "
        "runs shows when the stream is next waited for.",
        target->name);
    writer_line(&writer,
                "#ifndef MULLION_$CUDA_HEADER_INCLUDED\n#define MULLION_$CUDA_HEADER_INCLUDED\n\n"
                "#include \"%s.h\"\n\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n",
                target->name);
    api_declare_twins(target, &writer);
    writer_add(&writer, "\n#ifdef __cplusplus\n}\n#endif\n\n#endif");
    return writer_string(&writer);
}

/* Writes the maps, and gives the statements that start the right one's kernel. */
static Writer write_gather_maps(CudaFile *file, Text *explanation) {
    const Target *target = file->target;
    const char **starts = ARENA_ARRAY(target->arena, const char *, target->variants.count);
    for (size_t i = 0; i < target->variants.count; i++) {
        const Variant *variant = &target->variants.items[i];
        if (variant->map) {
            starts[i] =
                cuda_write_gather(target, variant, file->definitions, &file->maps, explanation);
        }
    }
    Writer dispatch = writer_new(target->arena, target->prefix);
    geometry_write_dispatch(target, starts, &dispatch);
    return dispatch;
}

static void write_gathers(CudaFile *file, Text *explanation) {
    const Target *target = file->target;
    Writer *writer = &file->entries;
    Writer dispatch = write_gather_maps(file, explanation);
    Writer body = writer_new(target->arena, target->prefix);
    buffers_check_gather("count", &body);
    if (dispatch.text.length > 0) {
        writer_open(&body, "if (wanted > 0)");
        writer_add(&body, writer_string(&dispatch));
        writer_close(&body);
    }
    writer_line(&body, "return $STATUS_OK;");
    const char *head = str_format(
        target->arena,
        "$status gather_windows(%s$geometry g, int64_t first, int64_t count,\n"
        "    const $src_t *src, size_t src_len, $dst_t *dst, size_t dst_len, void *stream)",
        target->sizes_parameter);
    write_static_function(writer, head, (const char *[]){"sizes", "first", "stream", NULL}, &body);

    for (ApiFunction function = API_GATHER; function <= API_GATHER_RANGE; function++) {
        if (!api_is_selected(target, function)) {
            continue;
        }
        api_define_twin(target, function, writer);
        geometry_write_lookup(target, NULL, writer);
        if (function == API_GATHER_RANGE) {
            buffers_check_range(writer);
        }
        api_return(str_format(target->arena,
                              "gather_windows(%sg, %s,\n    src, src_len, dst, dst_len, stream)",
                              target->sizes_argument,
                              function == API_GATHER ? "0, g.window_count"
                                                     : "(int64_t)first, (int64_t)count"),
                   writer);
    }
}

static void write_scatter(CudaFile *file) {
    const Target *target = file->target;
    Writer *writer = &file->entries;
    const char **starts = ARENA_ARRAY(target->arena, const char *, target->variants.count);
    for (size_t i = 0; i < target->variants.count; i++) {
        const Variant *variant = &target->variants.items[i];
        if (variant->map) {
            starts[i] = cuda_write_scatter(target, variant, file->definitions, &file->maps);
        }
    }
    Writer dispatch = writer_new(target->arena, target->prefix);
    geometry_write_dispatch(target, starts, &dispatch);
    api_define_twin(target, API_SCATTER_ADD, writer);
    geometry_write_lookup(target, NULL, writer);
    buffers_check_scatter(writer);
    if (dispatch.text.length > 0) {
        writer_open(writer, "if (g.src_len > 0)");
        writer_add(writer, writer_string(&dispatch));
        writer_close(writer);
    } else {
        writer_add(writer, "(void)stream;");
    }
    api_return("$STATUS_OK", writer);
}

/* All that goes inside the file's namespace. */
static const char *code_of(const Target *target, const StitchPlan *stitch, Text *explanation) {
    Arena *arena = target->arena;
    CudaFile file = {target, definitions_new(arena, target->prefix),
                     writer_new(arena, target->prefix), writer_new(arena, target->prefix)};
    for (size_t i = 0; i < file.definitions->items.count; i++) {
        HelperDefinition *helper = &file.definitions->items.items[i];
        helper->code = code_for_device(arena, helper->code, "__host__ __device__");
    }
    buffers_define_helpers(file.definitions);
    geometry_write(target, file.definitions, &file.entries);
    for (size_t i = 0; i < COUNT_OF(KERNEL_PARTS); i++) {
        VEC_PUSH(arena, file.definitions->items,
                 (HelperDefinition){KERNEL_PARTS[i].name,
                                    writer_expand(&file.maps, KERNEL_PARTS[i].code)});
    }
    file.definitions->on_device = true;
    definitions_add(file.definitions, "to_float16", TO_FLOAT16);

    if (is_selected(target, "gather") || is_selected(target, "gather_range")) {
        write_gathers(&file, explanation);
    }
    if (is_selected(target, "scatter_add")) {
        write_scatter(&file);
    }
    if (stitch) {
        cuda_write_stitch(target, stitch, file.definitions, &file.entries);
    }
    writer_add(&file.maps, writer_string(&file.entries));
    Writer code = writer_new(arena, target->prefix);
    definitions_write(file.definitions, writer_string(&file.maps), &code);
    writer_add(&code, writer_string(&file.maps));
    return dialect_name_complex(&code, writer_string(&code));
}

const char *cuda_source_text(const Target *target, const StitchPlan *stitch, Text *explanation) {
    const char *code = code_of(target, stitch, explanation);
    Writer writer = writer_new(target->arena, target->prefix);
    writer_line(
        &writer,
        "/* %s */\n\n#include \"%s_cuda.h\"\n\n%s#include <cuda_runtime.h>\n"
        "#include <math.h>\n#include <string.h>\n\n#include <type_traits>\n#include <utility>\n\n"
        "namespace $device {\n\n",
        target_banner(target), target->name,
        code_mentions(code, "__float2half_rn") ? "#include <cuda_fp16.h>\n" : "");
    dialect_define_complex(code, "struct NAME {\n    PART parts[2];\n};", &writer);
    writer_add(&writer, code);
    writer_line(&writer, "} /* namespace $device */");
    return writer_finish(&writer);
}
