#include "codegen/cuda/functions.h"

#include "codegen/entry/api.h"
#include "codegen/entry/stitch.h"
#include "codegen/values.h"

#include "codegen/cuda/stitch.cu.inc"

static void write_part(const Target *target, const char *lines, Writer *writer) {
    target_write_template(target, lines, writer);
    writer_blank(writer);
}

static void write_job_type(const Target *target, Writer *writer) {
    bool sized = target_has_sizes(target);
    writer_line(writer,
                "struct Job {\n"
                "%s"
                "    $canvas canvas;\n"
                "    Way ways[$STITCH_RANK];\n"
                "    int64_t tile_origin;\n"
                "    int64_t first = 0, count = 0; /* the windows of a batch */\n\n"
                "    __host__ __device__ int64_t start(int a, int64_t window) const {\n"
                "        return $window_start(%s&canvas, ways[a].number, window);\n"
                "    }\n"
                "};\n\n",
                writer_expand(writer, sized ? "    $sizes sizes;\n" : ""), sized ? "&sizes, " : "");
}

static const char *job_statements(const Target *target, const StitchPlan *plan, size_t number) {
    static const char *const TRENDS[] = {
        [TREND_RISING] = "RISING", [TREND_FALLING] = "FALLING", [TREND_UNKNOWN] = "UNORDERED"};
    const Canvas *canvas = &plan->variants[number];
    Scope *scope = scope_new(target, NULL);
    Text text = {.arena = target->arena};
    text_add_format(&text, "Job job = {%scanvas, {\n", target_has_sizes(target) ? "*sizes, " : "");
    for (int a = 0; a < canvas->rank; a++) {
        const StitchAxis *axis = &canvas->axes[a];
        text_add_format(&text, "    {%d, %s, %s},\n", a, TRENDS[axis->trend],
                        scope_text(scope, axis->tile_stride));
    }
    text_add_format(&text, "}, %s};\nsort_axes(job);\nreturn job;",
                    scope_text(scope, canvas->tile_origin));
    return text_string(&text);
}

static void write_kernels(const Target *target, const StitchPlan *plan, Definitions *definitions,
                          Writer *writer) {
    Writer canvas = writer_new(target->arena, target->prefix);
    stitch_write_canvas(target, plan, &canvas);
    writer_add(writer,
               code_for_device(target->arena, writer_string(&canvas), "__host__ __device__"));
    write_part(target, JOB, writer);
    write_job_type(target, writer);
    write_part(target, PLACES, writer);
    write_part(target, BEGINNING, writer);
    const char *value = stitch_value(target, plan, definitions, "element");
    writer_line(writer,
                "__device__ inline $stitch_t add_weighted($stitch_t sum, $stitch_t weight, "
                "$tile_t element) {\n    return sum + %s;\n}\n\n",
                value_arithmetic(definitions, plan->dtype, "weight", '*', value));
    write_part(target, BLENDING, writer);
    write_part(target, PLANNING, writer);
    writer_open(writer, "static Job job_of(%sconst $canvas &canvas)", target->sizes_parameter);
    stitch_write_cases(target, plan, "canvas.variant", job_statements, writer);
    writer_close(writer);
}

void cuda_write_stitch(const Target *target, const StitchPlan *plan, Definitions *definitions,
                       Writer *writer) {
    write_kernels(target, plan, definitions, writer);

    api_define_twin(target, API_STITCH_BEGIN, writer);
    stitch_check_begin(target, "image", "false", writer);
    target_write_template(target, BEGIN, writer);
    writer_add(writer, target_has_sizes(target) ? "stitcher->sizes = *sizes;" : "");
    api_return("$STATUS_OK", writer);

    api_define_twin(target, API_STITCH_ADD, writer);
    api_refuse("!stitcher || !tiles", "NULL_POINTER", writer);
    stitch_open(target, "stitcher", "false", writer);
    target_write_template(target, ADD, writer);
    api_return("status", writer);

    api_define_twin(target, API_STITCH_FINISH, writer);
    stitch_check_finish(target, "false", writer);
    target_write_template(target, FINISH, writer);
    api_return("$STATUS_OK", writer);
}
