/* Prints NAME.py: the layout's constants, then the parts of module.py.in that it has a use for. */
#include "codegen/python/python.h"

#include "codegen/entry/selection.h"

#include "codegen/python/cuda.py.inc"
#include "codegen/python/module.py.inc"

/* Larger samples are left to the tests in C, which need not hold the whole result. */
static const Wide MOST_SAMPLE_BYTES = (Wide)1 << 30;

bool python_takes_sample(const Target *target, Point sizes) {
    return variant_bytes_at(target_variant_at(target, sizes), sizes) <= MOST_SAMPLE_BYTES;
}

const char *python_sizes(const Target *target, Point sizes) {
    Text text = {.arena = target->arena};
    for (size_t i = 0; i < target->fields.count; i++) {
        const FreeSize *size = target->fields.items[i].size;
        text_add_format(&text, "%s\"%s\": %s", i ? ", " : "", size->name,
                        str_from_wide(target->arena, sym_evaluate(size->symbol, sizes)));
    }
    return str_format(target->arena, "{%s}", text_string(&text));
}

/* Writes the entry of _READ_OFF if one of the numbers is `factor * size + offset`. */
static bool write_read_off(const FreeSize *size, const char *field, const Sym *numbers, int count,
                           Writer *writer) {
    Sym atom = sym_term(size->symbol, 0).factors[0];
    for (int axis = 0; axis < count; axis++) {
        Sym factor;
        Sym offset;
        if (sym_linear_in(numbers[axis], atom, &factor, &offset) && sym_is_constant(factor) &&
            sym_is_constant(offset) && sym_value(factor) != 0 &&
            sym_value(factor) % size->multiple_of == 0) {
            writer_line(writer, "    \"%s\": (\"%s\", %d, %s, %s),", size->name, field, axis,
                        str_from_wide(writer->text.arena, sym_value(factor) / size->multiple_of),
                        sym_text(offset));
            return true;
        }
    }
    return false;
}

static void write_size_tables(const Target *target, Writer *writer) {
    const Tensor *input = &target->variants.items[0].input->tensor;
    Writer read_off = writer_new(target->arena, NULL);
    Writer defaults = writer_new(target->arena, NULL);
    Text names = {.arena = target->arena};
    for (size_t i = 0; i < target->fields.count; i++) {
        const FreeSize *size = target->fields.items[i].size;
        text_add_format(&names, "%s\"%s\"", i ? ", " : "", size->name);
        if (size->has_default || size->low == size->high) {
            writer_line(
                &defaults, "    \"%s\": %s,", size->name,
                str_from_wide(target->arena, size->has_default ? size->default_value : size->low));
        }
        if (size->low < size->high &&
            !write_read_off(size, "shape", input->shape.sizes, input->shape.rank, &read_off)) {
            write_read_off(size, "strides", input->strides, input->shape.rank, &read_off);
        }
    }
    writer_line(writer, "SIZES: list[str] = [%s]", text_string(&names));
    writer_line(writer, "_DEFAULTS: dict[str, int] = {%s%s}", defaults.text.length ? "\n" : "",
                writer_string(&defaults));
    writer_line(
        writer,
        "# Where the input shows a size: its shape or strides, the axis, a factor and an offset.\n"
        "_READ_OFF: dict[str, tuple[str, int, int, int]] = {%s%s}",
        read_off.text.length ? "\n" : "", writer_string(&read_off));
}

/* Arithmetic in another order, or a taper, may differ by a few roundings. */
static const char *tolerance(const Target *target) {
    static const char *const ROUNDINGS[DTYPE_COUNT] = {
        [DTYPE_FLOAT16] = "1e-3",  [DTYPE_BFLOAT16] = "1e-2",  [DTYPE_FLOAT32] = "1e-6",
        [DTYPE_FLOAT64] = "1e-14", [DTYPE_COMPLEX64] = "1e-6", [DTYPE_COMPLEX128] = "1e-14"};
    const char *relative = ROUNDINGS[target->dst_dtype];
    return relative && target_has_arithmetic(target) ? relative : "0.0";
}

static bool bears_on_stitching(const Target *target, const StitchPlan *stitch, Sym size) {
    Sym atom = sym_term(size, 0).factors[0];
    bool bears = false;
    for (size_t i = 0; i < target->variants.count; i++) {
        bears = bears || sym_mentions(target->variants.items[i].condition, atom);
        for (int a = 0; a < stitch->rank; a++) {
            const StitchAxis *axis = &stitch->variants[i].axes[a];
            const Sym figures[] = {axis->length, axis->low,  axis->high, axis->count,
                                   axis->start,  axis->size, axis->step};
            for (size_t j = 0; j < COUNT_OF(figures); j++) {
                bears = bears || sym_mentions(figures[j], atom);
            }
        }
    }
    return bears;
}

static void write_stitch_constants(const Target *target, const StitchPlan *stitch, Writer *writer) {
    Text names = {.arena = target->arena};
    for (size_t i = 0; i < target->fields.count; i++) {
        const FreeSize *size = target->fields.items[i].size;
        if (size->low < size->high && bears_on_stitching(target, stitch, size->symbol)) {
            text_add_format(&names, "%s\"%s\"", names.length ? ", " : "", size->name);
        }
    }
    writer_line(writer,
                "TILE_DTYPE = \"%s\"\nSTITCH_DTYPE = \"%s\"\n_STITCH_RANK = %d\n"
                "_STITCH_SIZES: list[str] = [%s]",
                dtype_name(stitch->tile_dtype), dtype_name(stitch->dtype), stitch->rank,
                text_string(&names));
}

static void write_constants(const Target *target, const StitchPlan *stitch, const Samples *samples,
                            Writer *writer) {
    const Variant *variant = &target->variants.items[0];
    writer_line(writer, "NAME = \"%s\"\nLIBRARY = \"%s\"\nSRC_DTYPE = \"%s\"\nDST_DTYPE = \"%s\"",
                target->name, target->spec->input.numpy ? "numpy" : "torch",
                dtype_name(target->src_dtype), dtype_name(target->dst_dtype));
    if (stitch) {
        write_stitch_constants(target, stitch, writer);
    }
    writer_add(writer, "SAMPLES: list[dict[str, int]] = [");
    for (size_t i = 0; i < samples->count; i++) {
        if (python_takes_sample(target, samples->items[i].sizes)) {
            writer_line(writer, "    %s,", python_sizes(target, samples->items[i].sizes));
        }
    }
    writer_add(writer, "]");
    write_size_tables(target, writer);
    writer_line(writer, "_ADDS_TERMS = %s", target_adds_terms(target) ? "True" : "False");
    writer_line(writer, "_SRC_RANK = %d\n_WINDOW_RANK = %d\n_RTOL = %s\n\n", target->src_rank,
                variant->result->tensor.shape.rank - variant->window_axes, tolerance(target));
}

const char *python_module_text(const Target *target, const StitchPlan *stitch,
                               const Samples *samples, const char *stamp) {
    Writer writer = writer_new(target->arena, NULL);
    writer_line(&writer, "# %s\n\"\"\"Runs the layout `%s` on NumPy arrays and CPU%s tensors.\n\n",
                target_banner(target), target->name, target->options.cuda ? " or CUDA" : "");
    writer_add(&writer, IMPORTS);
    writer_line(&writer,
                "from collections.abc import Callable, %sIterator, Mapping\n"
                "from pathlib import Path\n"
                "from typing import Any, NamedTuple, TypeVar, cast\n\n",
                stitch ? "Iterable, " : "");
    writer_line(&writer, "_STAMP = \"%s\"", stamp);
    write_constants(target, stitch, samples, &writer);
    const char *const parts[] = {BUILDING,
                                 CALLING,
                                 target->options.cuda ? WITH_CUDA : WITHOUT_CUDA,
                                 TENSORS,
                                 VIEWS,
                                 SIZES,
                                 GATHERS,
                                 is_selected(target, "scatter_add") ? SCATTER : NULL,
                                 stitch ? STITCH : NULL,
                                 stitch ? BANDS : NULL,
                                 EXAMPLES,
                                 MATCHING};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i]) {
            writer_line(&writer, "%s\n\n", parts[i]);
        }
    }
    return writer_finish(&writer);
}
