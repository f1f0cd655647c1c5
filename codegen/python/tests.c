/* Prints test_NAME.py. */
#include "codegen/python/python.h"

#include "analyzer/rules/batches.h"
#include "codegen/checks/corners.h"
#include "codegen/checks/reference.h"
#include "codegen/entry/scatter.h"

static const char COMMON_TESTS[] =
    "at_each_sample = pytest.mark.parametrize(\"sizes\", layout.SAMPLES, ids=str)\n"
    "\n"
    "\n"
    "@at_each_sample\n"
    "def test_batches_make_up_the_result(sizes):\n"
    "    x = layout.example_input(sizes, \"numpy\")\n"
    "    whole = layout.gather(x, sizes=sizes)\n"
    "    assert whole.shape == layout.dst_shape(sizes)\n"
    "    batch_size = layout.window_count(sizes) // 3 + 1\n"
    "    assert b\"\".join(b.tobytes() for b in layout.batches(x, batch_size, sizes)) == "
    "whole.tobytes()\n"
    "\n"
    "\n"
    "@at_each_sample\n"
    "def test_tensors_give_the_same_bytes(sizes):\n"
    "    torch = pytest.importorskip(\"torch\")\n"
    "    x = layout.example_input(sizes, \"torch\")\n"
    "    out = torch.empty(layout.dst_shape(sizes), dtype=getattr(torch, layout.DST_DTYPE))\n"
    "    assert layout.gather(x, out, sizes) is out\n"
    "    wanted = layout.gather(layout.example_input(sizes, \"numpy\"), sizes=sizes)\n"
    "    if layout.SRC_DTYPE != \"bfloat16\" and wanted.size > 0:\n"
    "        assert out.reshape(-1).view(torch.uint8).numpy().tobytes() == wanted.tobytes()\n"
    "\n"
    "\n"
    "@at_each_sample\n"
    "def test_unfit_arrays_are_refused(sizes):\n"
    "    x = layout.example_input(sizes, \"numpy\")\n"
    "    with pytest.raises(TypeError, match=\"must be\"):\n"
    "        layout.gather(np.zeros(x.shape, \"S1\"), sizes=sizes)\n"
    "    with pytest.raises(ValueError, match=\"axes\"):\n"
    "        layout.gather(x[None], sizes=sizes)\n"
    "    if x.size > 1 and all(x.strides):\n"
    "        with pytest.raises(ValueError, match=\"strides\"):\n"
    "            layout.gather(np.flip(x), sizes=sizes)\n"
    "\n"
    "\n"
    "@at_each_sample\n"
    "def test_assert_matches_notices_one_wrong_element(sizes):\n"
    "    def right(x):\n"
    "        return layout.gather(x, sizes=sizes)\n"
    "\n"
    "    def wrong(x):\n"
    "        result = right(x)\n"
    "        result.flat[-1] = not result.flat[-1]\n"
    "        return result\n"
    "\n"
    "    layout.assert_matches(right, sizes, \"numpy\")\n"
    "    if 0 not in layout.dst_shape(sizes):\n"
    "        with pytest.raises(AssertionError, match=\"but should be\"):\n"
    "            layout.assert_matches(wrong, sizes, \"numpy\")\n";

static const char SCATTER_TEST[] =
    "@at_each_sample\n"
    "def test_scatter_add_is_the_adjoint(sizes):\n"
    "    x = layout.example_input(sizes, \"numpy\")\n"
    "    image = layout.example_input(sizes, \"numpy\")\n"
    "    image.base[...] = 0\n"
    "    moved = layout.gather(x, sizes=sizes) - layout.gather(image, sizes=sizes)\n"
    "    windows = np.random.default_rng(1).integers(0, 4, moved.shape).astype(x.dtype)\n"
    "    layout.scatter_add(windows, image, sizes)\n"
    "    assert (x.base.astype(\"int64\") * image.base).sum() == (moved.astype(\"int64\") * "
    "windows).sum()\n";

static const char STITCH_TEST[] =
    "@at_each_sample\n"
    "def test_stitching_restores_the_input(sizes):\n"
    "    x = layout.example_input(sizes, \"numpy\")\n"
    "    outputs = (batch.astype(layout.STITCH_DTYPE) for batch in layout.batches(x, 64, sizes))\n"
    "    image, uncovered = layout.stitch(outputs, sizes)\n"
    "    assert np.count_nonzero(~np.isclose(image, x, rtol=1e-4)) <= uncovered\n";

static void write_corner_test(const Target *target, const Sample *sample, Writer *writer) {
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
    if (only_moves && scatter_is_offered(target)) {
        writer_line(&writer, "%s\n\n", SCATTER_TEST);
    }
    if (only_moves && stitch && stitch->keeps_shape) {
        writer_add(&writer, STITCH_TEST);
    }
    return writer_finish(&writer);
}
