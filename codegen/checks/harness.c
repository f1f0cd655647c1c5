#include "codegen/checks/harness.h"

#include <string.h>

#include "analyzer/stitch/stitching.h"
#include "codegen/checks/corners.h"
#include "codegen/dialect.h"
#include "codegen/entry/selection.h"
#include "codegen/values.h"

#include "codegen/checks/harness.c.inc"

/* They are definitions, since a chain that is all padding never reads its input. */
static const HelperDefinition READERS[] = {
    {"stored", "static $src_t stored(Run *run, int64_t offset) {\n"
               "    run->read = offset;\n"
               "    return run->src[offset];\n"
               "}\n"},
    {"input", "static $src_t input(Run *run, const int64_t *i) {\n"
              "    int64_t offset = 0;\n"
              "    for (int axis = 0; axis < $SRC_RANK; axis++) {\n"
              "        offset += i[axis] * run->test->src_strides[axis];\n"
              "    }\n"
              "    return stored(run, offset);\n"
              "}\n"},
};

/* The lines that are for the selected functions, without their marks. */
static const char *selected_lines(const Target *target, const char *lines) {
    Text text = {.arena = target->arena};
    while (*lines) {
        bool is_kept = true;
        while (*lines == '?' || *lines == '!') {
            size_t length = strcspn(lines, " ");
            const char *function = str_copy(target->arena, lines + 1, length - 1);
            is_kept = is_kept && is_selected(target, function) == (*lines == '?');
            lines += length + 1;
        }
        size_t length = strcspn(lines, "\n");
        length += lines[length] == '\n';
        text_add_bytes(&text, lines, is_kept ? length : 0);
        lines += length;
    }
    return text_string(&text);
}

static const char *expanded(const Harness *harness, const char *lines) {
    bool sized = target_has_sizes(harness->target);
    Text text = {.arena = harness->target->arena};
    for (const char *at = selected_lines(harness->target, lines); *at; at++) {
        if (*at != '@' && *at != '~') {
            text_add_char(&text, *at);
        } else if (sized) {
            text_add(&text, *at == '@' ? "&test->sizes, " : "&test->sizes");
        }
    }
    return writer_expand(&harness->body, text_string(&text));
}

void harness_write(Harness *harness, const char *lines) {
    writer_add(&harness->body, expanded(harness, lines));
    writer_blank(&harness->body);
}

void harness_offer(Harness *harness, const char *functions) {
    Arena *arena = harness->target->arena;
    const char *rest = expanded(harness, functions);
    for (const char *end; (end = strstr(rest, "\n}\n")); rest = end + 3) {
        rest += strspn(rest, "\n");
        const char *open = strchr(strstr(rest, "static "), '(');
        const char *name = open;
        while (!strchr(" *", name[-1])) {
            name--;
        }
        VEC_PUSH(arena, harness->definitions->items,
                 (HelperDefinition){str_copy(arena, name, (size_t)(open - name)),
                                    str_copy(arena, rest, (size_t)(end + 3 - rest))});
    }
}

/* C for an element made from 64 random `bits`. Floats are finite, and whole in float32. */
static const char *random_element(Harness *harness) {
    DType dtype = harness->target->src_dtype;
    const char *parts[2];
    for (int i = 0; i < 2; i++) {
        parts[i] =
            str_format(harness->target->arena, "(%s)((int32_t)(%s & 0xFFFFFF) - 0x800000) / 4096",
                       dtype == DTYPE_FLOAT32 || dtype == DTYPE_COMPLEX64 ? "float" : "double",
                       i ? "bits >> 32" : "bits");
    }
    switch (dtype_kind(dtype)) {
    case NUMBER_BOOL:
        return "bits & 1";
    case NUMBER_COMPLEX:
        return value_complex(harness->definitions, dtype, parts[0], parts[1]);
    case NUMBER_FLOAT:
        return dtype_size(dtype) == 2 ? "(uint16_t)(bits & 0xBFFF)" : parts[0];
    default:
        return str_format(harness->target->arena, "(%s)bits", c_type(dtype));
    }
}

/* Arithmetic may give any NaN for another. */
static const char *both_are_nan(DType dtype) {
    if (dtype == DTYPE_FLOAT16) {
        return " ||\n           ((*got & 0x7FFF) > 0x7C00 && (wanted & 0x7FFF) > 0x7C00)";
    }
    return dtype_size(dtype) > 2 && dtype_kind(dtype) >= NUMBER_FLOAT
               ? " || (*got != *got && wanted != wanted)"
               : "";
}

Harness harness_new(const Target *target) {
    Harness harness = {.target = target,
                       .definitions = definitions_new(target->arena, target->prefix),
                       .body = writer_new(target->arena, target->prefix)};
    for (size_t i = 0; i < COUNT_OF(READERS); i++) {
        VEC_PUSH(
            target->arena, harness.definitions->items,
            (HelperDefinition){READERS[i].name, writer_expand(&harness.body, READERS[i].code)});
    }
    Writer data = writer_new(target->arena, NULL);
    writer_line(&data,
                "static void draw_input(Run *run, uint64_t seed) {\n"
                "    for (int64_t at = 0; at < run->test->src_len; at++) {\n"
                "        const uint64_t bits = scramble((seed << 48) + (uint64_t)at);\n"
                "        run->src[at] = %s;\n"
                "    }\n"
                "}\n"
                "\n"
                "static bool is_same(const $dst_t *got, $dst_t wanted) {\n"
                "    return memcmp(got, &wanted, sizeof wanted) == 0%s;\n"
                "}\n\n",
                random_element(&harness), both_are_nan(target->dst_dtype));
    harness_offer(&harness, SCRAMBLE);
    harness_offer(&harness, writer_string(&data));
    harness_offer(&harness, COMPARISON);
    return harness;
}

static void write_corners(Reference *reference, const Corners *corners, int rank, Writer *writer) {
    for (size_t i = 0; i < corners->count; i++) {
        const Corner *corner = &corners->items[i];
        if (corner->title) {
            writer_blank(writer);
            writer_comment(writer, "%s", corner->title);
        }
        writer_line(writer, "ASSERT_HOLDS(AT(%s), %s);",
                    rank ? index_text(writer->text.arena, corner->index, rank) : "0",
                    reference_element(reference, corner->index));
    }
}

static void write_numbers(const char *member, const Sym *numbers, int count, Writer *writer) {
    const char *list = sym_list_text(writer->text.arena, numbers, count);
    writer_line(writer, ".%s = {%.*s%s},", member, (int)strlen(list) - 2, list + 1,
                count > 0 ? "" : "0");
}

static void write_figures(const Target *target, const Trace *trace, int window_axes,
                          Writer *writer) {
    Variant fixed = {.condition = sym_bool(target_pool(target), true),
                     .input = trace->steps.items[0],
                     .result = gathered_step(trace),
                     .window_axes = window_axes};
    const Tensor *input = &fixed.input->tensor;
    const Shape *result = &fixed.result->tensor.shape;
    writer_line(writer, ".src_len = %s,\n.window_count = %s,\n.window_len = %s,\n.dst_rank = %d,",
                sym_text(variant_src_len(&fixed)), sym_text(variant_window_count(&fixed)),
                sym_text(variant_window_len(&fixed)), result->rank);
    write_numbers("src_shape", input->shape.sizes, input->shape.rank, writer);
    write_numbers("src_strides", input->strides, input->shape.rank, writer);
    write_numbers("dst_shape", result->sizes, result->rank, writer);
}

void harness_write_case(Harness *harness, const SampleSizes *sample, bool with_corners) {
    const Target *target = harness->target;
    Writer *writer = &harness->body;
    const Trace *trace = target_trace_at(target, sample->sizes);
    Reference *reference = reference_new(target, harness->definitions, trace, sample->name);
    const Shape *shape = &gathered_step(trace)->tensor.shape;
    int window_axes = target_variant_at(target, sample->sizes)->window_axes;
    Corners corners = corners_of(target->arena, shape, window_axes);
    const char *function = corners.count ? reference_write(reference, writer) : "NULL";
    with_corners = with_corners && corners.count > 0;
    if (with_corners) {
        writer_open(writer, "static void %s_corners(Run *run)", sample->name);
        write_corners(reference, &corners, shape->rank, writer);
        writer_close(writer);
        writer_blank(writer);
    }
    writer_open(writer, "static Case %s_case =", sample->name);
    if (target_has_sizes(target)) {
        writer_line(writer, ".sizes = %s,", sample_initializer(target, sample->sizes));
    }
    write_figures(target, trace, window_axes, writer);
    writer_line(writer, ".repeats_edges = %s,",
                reference_repeats_edges(reference) ? "true" : "false");
    writer_line(writer, ".reference = %s,", function);
    if (with_corners) {
        writer_line(writer, ".corners = %s_corners,", sample->name);
    } else {
        writer_add(writer, ".corners = NULL,");
    }
    writer->depth--;
    writer_add(writer, "};\n\n");
}

const char *harness_text(Harness *harness, const char *comment, const char *directives) {
    const Target *target = harness->target;
    Writer writer = writer_new(target->arena, target->prefix);
    writer_line(&writer, "/* %s */", target_banner(target));
    writer_comment(&writer, "%s", comment);
    writer_add(&writer, target_has_arithmetic(target) ? VALUE_PRAGMAS : "");
    writer_blank(&writer);
    writer_line(&writer,
                "#include \"%s.h\"\n\n"
                "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
                "%s\n",
                target->name, directives);
    writer_blank(&writer);
    writer_add(&writer, harness->is_cpp ? INDEX_IN_CPP : INDEX_IN_C);
    writer_blank(&writer);
    Writer rest = writer_new(target->arena, target->prefix);
    writer_line(&rest, TYPES,
                writer_expand(&writer, target_has_sizes(target) ? "    $sizes sizes;\n" : ""));
    writer_blank(&rest);
    definitions_write(harness->definitions, writer_string(&harness->body), &rest);
    writer_add(&rest, writer_string(&harness->body));
    const char *code = writer_string(&rest);
    if (harness->is_cpp) {
        code = dialect_name_complex(&writer, code);
        dialect_define_complex(code, "#include <complex>\ntypedef std::complex<PART> NAME;",
                               &writer);
    }
    writer_add(&writer, code);
    return writer_finish(&writer);
}
