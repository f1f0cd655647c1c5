#include "codegen/entry/scatter.h"

#include "codegen/entry/api.h"
#include "codegen/entry/buffers.h"
#include "codegen/entry/geometry.h"
#include "codegen/entry/scatter_loops.h"
#include "codegen/plain/loops.h"

#include "codegen/entry/scatter.c.inc"

const char SCATTER_INCLUDES[] = "#ifdef _OPENMP\n#include <omp.h>\n#endif\n";

static bool takes_plain_loops(const Target *target, const Variant *variant) {
    return target->options.small || variant->map->sum;
}

static void define_accumulate(const Target *target, Definitions *definitions) {
    const char *sum = "*to + value";
    if (dtype_kind(target->src_dtype) != NUMBER_FLOAT) {
        /* Unsigned sums wrap, as PyTorch's do, where signed ones would be undefined. */
        const char *type = c_type(target->src_dtype);
        sum = str_format(target->arena, "(%s)((u%s)*to + (u%s)value)", type, type, type);
    }
    definitions_add(definitions, "accumulate",
                    str_format(target->arena,
                               "static inline void @($src_t *to, $src_t value) {\n"
                               "    *to = %s;\n"
                               "}\n",
                               sum));
}

/* Statements that call the function once for each thread's band. */
static const char *call_in_bands(const Target *target, const char *function, Sym extent,
                                 Definitions *definitions) {
    definitions_add(definitions, "band_count", BAND_COUNT);
    definitions_add(definitions, "band_start", BAND_START);
    const char *rows = scope_text(scope_new(target, NULL), extent);
    Writer call = writer_new(target->arena, target->prefix);
    writer_line(&call,
                "const int64_t bands = $band_count(wanted);\n"
                "#ifdef _OPENMP\n#pragma omp parallel for if (bands > 1)\n#endif\n"
                "for (int64_t band = 0; band < bands; band++) {\n"
                "    %s(%swindows, image, $band_start(band, bands, %s),\n"
                "        $band_start(band + 1, bands, %s));\n"
                "}",
                function, target->sizes_argument, rows, rows);
    return writer_string(&call);
}

/* Writes the variant's function, and gives the statements that call it. */
static const char *write_variant(const Target *target, const Variant *variant,
                                 Definitions *definitions, Writer *writer) {
    const char *function =
        str_format(target->arena, "%sadd_windows%s", target->prefix, variant->suffix);
    if (takes_plain_loops(target, variant)) {
        plain_write_scatter(target, variant, function, definitions, writer);
    } else {
        ScatterPlan plan = scatter_plan(target, variant);
        scatter_write_loops(target, variant, &plan, function, definitions, writer);
        if (plan.band) {
            return call_in_bands(target, function, plan.band_extent, definitions);
        }
    }
    return str_format(target->arena, "%s(%swindows, image);", function, target->sizes_argument);
}

int64_t scatter_stack_bytes(const Target *target) {
    Wide most = 0;
    for (size_t i = 0; i < target->variants.count; i++) {
        const Variant *variant = &target->variants.items[i];
        if (variant->map && !takes_plain_loops(target, variant)) {
            most = wide_max(most, scatter_order(target, variant).stage.length);
        }
    }
    return (int64_t)most * dtype_size(target->src_dtype);
}

void scatter_write(const Target *target, Definitions *definitions, Writer *writer) {
    define_accumulate(target, definitions);
    const char **calls = ARENA_ARRAY(target->arena, const char *, target->variants.count);
    for (size_t i = 0; i < target->variants.count; i++) {
        const Variant *variant = &target->variants.items[i];
        calls[i] = variant->map ? write_variant(target, variant, definitions, writer) : NULL;
    }
    api_define(target, API_SCATTER_ADD, writer);
    geometry_write_lookup(target, NULL, writer);
    buffers_check_scatter(writer);
    geometry_write_dispatch(target, calls, writer);
    api_return("$STATUS_OK", writer);
}
