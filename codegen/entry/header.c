#include "codegen/entry/header.h"

#include "codegen/entry/api.h"
#include "codegen/entry/stitch.h"

static const char *tensor_text(const Target *target, const Tensor *tensor) {
    return str_format(target->arena, "%s %s", dtype_name(tensor->dtype),
                      sym_list_text(target->arena, tensor->shape.sizes, tensor->shape.rank));
}

static void write_summary(const Target *target, Writer *writer) {
    Arena *arena = target->arena;
    const Variant *variant = &target->variants.items[0];
    const Tensor *input = &variant->input->tensor;
    const Shape *result = &variant->result->tensor.shape;
    Text text = {.arena = arena};
    if (target->spec->description) {
        text_add(&text, target->spec->description);
        text_add(&text, str_ends_with(target->spec->description, "\n") ? "\n" : "\n\n");
    }
    if (target->variants.count > 1) {
        text_add_format(&text, "Where %s:\n", sym_text(variant->condition));
    }
    text_add_format(&text, "Input:  %s, with strides %s\n", tensor_text(target, input),
                    sym_list_text(arena, input->strides, input->shape.rank));
    text_add_format(&text, "Result: %s\n", tensor_text(target, &variant->result->tensor));
    text_add_format(&text, "Window: %s\n\n",
                    sym_list_text(arena, result->sizes + variant->window_axes,
                                  result->rank - variant->window_axes));
    if (target_left_to_caller(target)) {
        text_add_format(&text, "%s\n\n", target_left_to_caller(target));
    }
    text_add(&text, "The functions allocate nothing and keep no state. A refused call writes "
                    "nothing.");
    writer_comment(writer, "%s", text_string(&text));
}

static void write_element_type(const char *name, DType dtype, Writer *writer) {
    if (dtype_kind(dtype) == NUMBER_COMPLEX) {
        writer_line(writer,
                    "#ifdef __cplusplus\n"
                    "typedef std::complex<%s> $%s;\n"
                    "#else\n"
                    "typedef %s $%s;\n"
                    "#endif",
                    dtype == DTYPE_COMPLEX64 ? "float" : "double", name, c_type(dtype), name);
    } else if (dtype == DTYPE_FLOAT16 || dtype == DTYPE_BFLOAT16) {
        writer_line(writer, "typedef uint16_t $%s; /* the bits of a %s */", name,
                    dtype_name(dtype));
    } else {
        writer_line(writer, "typedef %s $%s;", c_type(dtype), name);
    }
}

static void write_statuses(Writer *writer) {
    writer_open(writer, "typedef enum");
    for (int value = 0; API_STATUSES[value].name; value++) {
        writer_line(writer, "$STATUS_%s = %d%s", API_STATUSES[value].name, value,
                    API_STATUSES[value + 1].name ? "," : "");
    }
    writer->depth--;
    writer_line(writer, "} $status;");
}

static const char *allowed_values(Arena *arena, const FreeSize *size) {
    enum {
        MOST_LISTED = 8
    };
    Text text = {.arena = arena};
    if (size->values.count > 0 && size->values.count <= MOST_LISTED) {
        for (size_t i = 0; i < size->values.count; i++) {
            text_add_format(&text, "%s%s", i ? ", " : "",
                            str_from_wide(arena, size->values.items[i]));
        }
        return text_string(&text);
    }
    text_add_format(&text, "%s%s to %s", size->values.count ? "the spec's values, " : "",
                    str_from_wide(arena, size->low), str_from_wide(arena, size->high));
    if (size->multiple_of > 1) {
        text_add_format(&text, ", a multiple of %s", str_from_wide(arena, size->multiple_of));
    }
    return text_string(&text);
}

static void write_sizes(const Target *target, Writer *writer) {
    if (target->spec->assume.count > 0) {
        Text assumed = {.arena = target->arena};
        for (size_t i = 0; i < target->spec->assume.count; i++) {
            text_add_format(&assumed, "%s%s", i ? "; " : "",
                            span_text(target->arena, py_span(target->spec->assume.items[i])));
        }
        writer_comment(writer, "These must also hold: %s", text_string(&assumed));
    }
    writer_open(writer, "typedef struct");
    for (size_t i = 0; i < target->fields.count; i++) {
        const SizeField *field = &target->fields.items[i];
        writer_line(writer, "int64_t %s; /* %s */", field->name,
                    allowed_values(target->arena, field->size));
    }
    writer->depth--;
    writer_line(writer, "} $sizes;");
}

static void write_length(const char *name, Sym length, Writer *writer) {
    if (sym_is_constant(length)) {
        writer_line(writer, "#define $%s %s", name,
                    c_integer(writer->text.arena, (int64_t)sym_value(length)));
    }
}

static void write_shape(const char *name, const Sym *sizes, int rank, Writer *writer) {
    Text text = {.arena = writer->text.arena};
    for (int axis = 0; axis < rank; axis++) {
        if (!sym_is_constant(sizes[axis])) {
            return;
        }
        text_add_format(&text, "%s%s", axis ? ", " : "",
                        c_integer(text.arena, (int64_t)sym_value(sizes[axis])));
    }
    if (rank > 0) {
        writer_line(writer, "#define $%s {%s}", name, text_string(&text));
    }
}

/* Whatever does not depend on the sizes. */
static void write_constants(const Target *target, const StitchPlan *stitch, Writer *writer) {
    writer_line(writer, "#define $SRC_RANK %d\n#define $DST_RANK %d", target->src_rank,
                target->dst_rank);
    if (stitch) {
        writer_line(writer, "#define $STITCH_RANK %d", stitch->rank);
    }
    if (target->variants.count > 1) {
        return;
    }
    const Variant *variant = &target->variants.items[0];
    const Tensor *input = &variant->input->tensor;
    const Shape *result = &variant->result->tensor.shape;
    write_shape("SRC_SHAPE", input->shape.sizes, input->shape.rank, writer);
    write_shape("SRC_STRIDES", input->strides, input->shape.rank, writer);
    write_shape("DST_SHAPE", result->sizes, result->rank, writer);
    write_length("SRC_LEN", variant_src_len(variant), writer);
    write_length("DST_LEN", shape_elements(target_pool(target), result), writer);
    write_length("WINDOW_COUNT", variant_window_count(variant), writer);
    write_length("WINDOW_LEN", variant_window_len(variant), writer);
    if (stitch) {
        write_length("STITCH_IMAGE_LEN", stitch->variants[0].image_len, writer);
        write_length("STITCH_TILE_LEN", stitch->variants[0].tile_len, writer);
        write_length("STITCH_SCRATCH_LEN", stitch->variants[0].scratch_len, writer);
        write_length("STITCH_BAND_LEN", stitch->variants[0].band_len, writer);
    }
}

const char *header_text(const Target *target, const StitchPlan *stitch, int64_t stack_bytes) {
    Writer writer = writer_new(target->arena, target->prefix);
    writer_line(&writer, "/* %s */", target_banner(target));
    write_summary(target, &writer);
    writer_line(&writer, "#ifndef MULLION_$H_INCLUDED\n#define MULLION_$H_INCLUDED\n\n"
                         "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n\n"
                         "#ifdef __cplusplus");
    if (dtype_kind(target->src_dtype) == NUMBER_COMPLEX ||
        dtype_kind(target->dst_dtype) == NUMBER_COMPLEX) {
        writer_add(&writer, "#include <complex>");
    }
    writer_add(&writer, "extern \"C\" {\n#endif\n\n");
    write_constants(target, stitch, &writer);
    writer_blank(&writer);
    writer_comment(&writer,
                   "The most stack that a call uses at -O2 or -Os, besides the C library's.");
    writer_line(&writer, "#define $STACK_BYTES %s\n\n", c_integer(target->arena, stack_bytes));
    write_element_type("src_t", target->src_dtype, &writer);
    write_element_type("dst_t", target->dst_dtype, &writer);
    writer_blank(&writer);
    write_statuses(&writer);
    if (target_has_sizes(target)) {
        writer_blank(&writer);
        write_sizes(target, &writer);
    }
    api_declare(target, API_VALIDATE, API_SCATTER_ADD, &writer);
    if (stitch) {
        stitch_declare(target, stitch, &writer);
    }
    api_declare(target, API_STRERROR, API_STRERROR, &writer);
    writer_add(&writer, "\n#ifdef __cplusplus\n}\n#endif\n\n#endif");
    return writer_string(&writer);
}
