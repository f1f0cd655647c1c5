/* Prints test_NAME.py. */
#include "codegen/python/python.h"

#include "analyzer/stitch/stitching.h"
#include "codegen/checks/corners.h"
#include "codegen/checks/reference.h"
#include "codegen/entry/selection.h"

#include "codegen/python/tests.py.inc"

static void write_corner_test(const Target *target, const SampleSizes *sample, Writer *writer) {
    const Trace *trace = target_trace_at(target, sample->sizes);
    const Shape *shape = &gathered_step(trace)->tensor.shape;
    Reference *reference =
        reference_new(target, definitions_new(target->arena, target->prefix), trace, sample->name);
    Corners corners =
        corners_of(target->arena, shape, target_variant_at(target, sample->sizes)->window_axes);
    writer_line(writer,
                "def test_corners_at_%s_sizes():\n"
                "    sizes = %s\n"
                "    x = layout.example_input(sizes, \"numpy\")\n"
                "    y = layout.gather(x, sizes=sizes)\n"
                "    assert list(y.shape) == %s",
                sample->name, python_sizes(target, sample->sizes),
                sym_list_text(target->arena, shape->sizes, shape->rank));
    const char *title = NULL;
    for (size_t i = 0; i < corners.count && shape->rank > 0 && target->src_rank > 0; i++) {
        const char *source = reference_source(reference, corners.items[i].index);
        title = corners.items[i].title ? corners.items[i].title : title;
        if (source && title) {
            writer_line(writer, "    # %s", title);
            title = NULL;
        }
        if (source) {
            writer_line(writer, "    assert y[%s] == x[%s]",
                        index_text(target->arena, corners.items[i].index, shape->rank), source);
        }
    }
    writer_add(writer, "\n\n");
}

const char *python_test_text(const Target *target, const StitchPlan *stitch,
                             const Samples *samples) {
    Writer writer = writer_new(target->arena, NULL);
    writer_line(
        &writer,
        "# %s\n"
        "\"\"\"Run with pytest. To hold code of your own against the spec, write a test that "
        "calls\n`%s.assert_matches(your_function)`.\n\"\"\"\n\n"
        "import numpy as np\nimport pytest\n\nimport %s as layout\n\n\n",
        target_banner(target), target->name, target->name);
    for (size_t i = 0; i < samples->count; i++) {
        if (python_takes_sample(target, samples->items[i].sizes)) {
            write_corner_test(target, &samples->items[i], &writer);
        }
    }
    writer_line(&writer, "%s\n\n", COMMON_TESTS);
    bool only_moves = !target_has_arithmetic(target);
    if (only_moves && is_selected(target, "scatter_add")) {
        writer_line(&writer, "%s\n\n", SCATTER_TEST);
    }
    if (stitch) {
        writer_line(&writer, "%s\n\n", BAND_TEST);
    }
    if (only_moves && stitch && stitch->keeps_shape && stitch->tile_dtype == stitch->dtype) {
        writer_add(&writer, STITCH_TEST);
    }
    return writer_finish(&writer);
}
