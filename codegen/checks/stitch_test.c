/*
 * The reference finds each window's place by following the chain's moves, and checks every element
 * of it. It takes from the canvas only which axis of a tile is which, and where padding starts. The
 * scale, the margins, the weights and the types are worked out again, in double precision.
 */
#include "codegen/checks/stitch_test.h"

#include <string.h>

#include "analyzer/stitch/outline.h"
#include "analyzer/stitch/stitching.h"

#include "codegen/checks/stitch_test.c.inc"

static void write_tile_elements(const Target *target, const StitchPlan *plan, Writer *writer) {
    const Quantization *quantization = &target->spec->stitch.dequantize;
    const char *drawn = "($tile_t)(bits % 4096) / 1024 - 2";
    const char *value = "(double)element";
    double largest = 2;
    if (plan->tile_dtype == DTYPE_FLOAT16) {
        drawn = "($tile_t)(bits & 0xBFFF)";
        value = "(element >> 15 ? -1 : 1) * (element & 0x7C00\n"
                "        ? ldexp(1024 + (element & 0x3FF), (element >> 10 & 31) - 25)\n"
                "        : ldexp(element & 0x3FF, -24))";
    } else if (plan->tile_dtype == DTYPE_BFLOAT16) {
        drawn = "($tile_t)((bits & 0x81FF) | 0x3E00)";
        value =
            "(element >> 15 ? -1 : 1) * ldexp(128 + (element & 0x7F), (element >> 7 & 255) - 134)";
    } else if (dtype_kind(plan->tile_dtype) != NUMBER_FLOAT) {
        drawn = "($tile_t)bits";
        value = str_format(target->arena, "(element - (%d)) * %s", (int)quantization->zero_point,
                           c_double(target->arena, quantization->scale));
        largest = 255 * quantization->scale;
    }
    writer_line(writer,
                "static const double TOLERANCE = %g;\n\n"
                "static $tile_t random_tile_element(uint64_t bits) {\n    return %s;\n}\n\n"
                "static double tile_value($tile_t element) {\n    return %s;\n}\n\n",
                largest * (plan->dtype == DTYPE_FLOAT64 ? 1e-13 : 2e-5),
                writer_expand(writer, drawn), value);
}

static void write_settings(const Target *target, const StitchPlan *plan, Writer *writer) {
    Arena *arena = target->arena;
    const StitchSpec *spec = &target->spec->stitch;
    const char *const tapers[] = {[BLEND_AVERAGE] = "1 + 0 * place",
                                  [BLEND_HANN] = "pow(sin(3.141592653589793 * place), 2)",
                                  [BLEND_GAUSSIAN] =
                                      str_format(arena, "exp(-pow((place - 0.5) / %s, 2) / 2)",
                                                 c_double(arena, spec->sigma))};
    writer_line(writer,
                "static const int64_t SCALE_ABOVE = %s, SCALE_BELOW = %s, MARGIN = %s;\n"
                "static const $stitch_t FILL = %s;",
                c_integer(arena, spec->scale.numerator), c_integer(arena, spec->scale.denominator),
                c_integer(arena, spec->margin), plan->fill);
    write_tile_elements(target, plan, writer);
    writer_line(writer, "static double taper(double place) {\n    return %s;\n}\n\n",
                tapers[spec->blend]);
}

/* The start of the reference's functions: an element is its own row-major position. */
static void write_picture(const char *name, const Tensor *picture, const char *moves,
                          Writer *writer) {
    Arena *arena = writer->text.arena;
    const char *by_index = "0";
    const char *by_offset = "0";
    for (int axis = 0; axis < picture->shape.rank; axis++) {
        const char *size = sym_text(picture->shape.sizes[axis]);
        by_index = str_format(arena, "(%s) * %s + i[%d]", by_index, size, axis);
        by_offset =
            str_format(arena, "(%s) * %s + offset / %s %% %s", by_offset, size,
                       str_from_wide(arena, wide_max(sym_value(picture->strides[axis]), 1)), size);
    }
    const char *const readers[][3] = {{"input", "const int64_t *i", by_index},
                                      {"stored", "int64_t offset", by_offset}};
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        const char *own = str_format(arena, "%s_%s", name, readers[i][0]);
        if (code_mentions(moves, readers[i][0])) {
            writer_line(writer,
                        "static int64_t %s(Run *run, %s) {\n    (void)run;\n    return %s;\n}\n\n",
                        own, readers[i][1], readers[i][2]);
            moves = code_replace(arena, moves, str_format(arena, "%s(run", readers[i][0]),
                                 str_format(arena, "%s(run", own));
        }
    }
    writer_add(writer, moves);
    writer_blank(writer);
}

/* Writes `int64_t NAME_place(Run *run, const int64_t *i)`, and gives the picture's shape. */
static Shape write_places(Harness *harness, const SampleSizes *sample) {
    Arena *arena = harness->target->arena;
    const char *name = str_format(arena, "%s_place", sample->name);
    Target of_places = *harness->target;
    of_places.src_dtype = DTYPE_INT64;
    const Step *result = gathered_step(target_trace_at(harness->target, sample->sizes));
    ChainOutline outline = outline_of(arena, result, true);
    Writer moves = writer_new(arena, NULL);
    const char *last = reference_write(
        reference_new(&of_places, harness->definitions, &outline.trace, name), &moves);
    writer_line(&moves,
                "static int64_t %s(Run *run, const int64_t *i) {\n    return %s(run, i);\n}", name,
                last);
    const Tensor *picture = &outline.trace.steps.items[0]->tensor;
    write_picture(name, picture, writer_string(&moves), &harness->body);
    return picture->shape;
}

static void write_tile_axis(const Canvas *canvas, const StitchAxis *axis, Point sizes,
                            Writer *writer) {
    Arena *arena = writer->text.arena;
    bool is_added = canvas->rank > canvas->grid.rank;
    int source = axis->place - (is_added && axis->place > canvas->channel_axis);
    bool is_models = axis->place == canvas->channel_axis;
    StitchAxis added = stitch_axis_new(axis->size);
    const StitchAxis *window = is_added && is_models ? &added : &canvas->grid.axes[source];
    const Sym numbers[] = {window->size, axis->step,  axis->size,   window->low,  window->high,
                           axis->count,  axis->apart, axis->lowest, axis->highest};
    Text list = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        text_add_format(&list, ", %s", str_from_wide(arena, sym_evaluate(numbers[i], sizes)));
    }
    writer_line(writer, "{%d, %d, %s, %s%s},", axis->place,
                is_models || axis->is_mixed ? -1 : source, axis->blends ? "true" : "false",
                axis->reversed ? "true" : "false", text_string(&list));
}

void stitch_reference_write(Harness *harness, const StitchPlan *plan, const SampleSizes *samples,
                            size_t count) {
    const Target *target = harness->target;
    harness_write(harness, STITCH_TYPES);
    Writer table = writer_new(target->arena, target->prefix);
    writer_open(&table, "static const StitchCase STITCH_CASES[] =");
    for (const SampleSizes *sample = samples; sample < samples + count; sample++) {
        Shape picture = write_places(harness, sample);
        const char *shape = sym_list_text(target->arena, picture.sizes, picture.rank);
        const Canvas *canvas =
            &plan->variants[target_variant_at(target, sample->sizes) - target->variants.items];
        writer_open(&table, "{&%s_case, %s_place, %d, {%.*s},", sample->name, sample->name,
                    picture.rank, (int)strlen(shape) - 2, shape + 1);
        for (int a = 0; a < canvas->rank; a++) {
            write_tile_axis(canvas, &canvas->axes[a], sample->sizes, &table);
        }
        table.depth--;
        writer_add(&table, "}},");
    }
    writer_line(&harness->body, "%s};\n\n", writer_string(&table));
    write_settings(target, plan, &harness->body);
    harness_write(harness, STITCH_REFERENCE);
    harness_write(harness, STITCH_MEANS);
}

void stitch_test_write(Harness *harness) {
    harness_write(harness, STITCH_WHOLE);
    harness_write(harness, STITCH_IN_BANDS);
    harness_write(harness, STITCH_TEST);
}
