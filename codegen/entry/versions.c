#include "codegen/entry/versions.h"

#include <string.h>

#include "codegen/kernel/printer.h"

#include "codegen/entry/versions.c.inc"

void write_inline_function(const Target *target, const char *head, const char *const *maybe_unused,
                           const Writer *body, Writer *writer) {
    Writer function = writer_new(target->arena, target->prefix);
    write_static_function(&function, head, maybe_unused, body);
    writer_line(writer, "%s%s",
                writer_expand(writer, target->options.small ? "static inline" : "$INLINE"),
                strchr(writer_string(&function), ' '));
    writer_blank(writer);
}

void versions_write(const Target *target, VersionedFunction function, const Writer *body,
                    Writer *writer) {
    Arena *arena = target->arena;
    const char *name = writer_expand(writer, function.name);
    const char *parameters = writer_expand(
        writer, str_format(arena, "%s%s", target->sizes_parameter, function.parameters));
    const char *arguments = str_format(arena, "%s%s", target->sizes_argument, function.arguments);
    if (target->options.small) {
        write_static_function(writer, str_format(arena, "void %s(%s)", name, parameters),
                              function.maybe_unused, body);
        return;
    }
    bool asks = code_mentions(writer_string(body), "has_avx2");
    write_inline_function(
        target,
        str_format(arena, "void %s_loops(%s%s)", name, parameters, asks ? ", bool has_avx2" : ""),
        function.maybe_unused, body, writer);
    writer_line(writer,
                "#ifdef $RUNS_AVX2\n"
                "$VERSION $FOR_AVX2 void %s_avx2(%s) {\n"
                "    %s_loops(%s%s);\n"
                "}\n"
                "#endif\n\n"
                "$VERSION void %s_base(%s) {\n"
                "    %s_loops(%s%s);\n"
                "}\n\n",
                name, parameters, name, arguments, asks ? ", true" : "", name, parameters, name,
                arguments, asks ? ", false" : "");
    writer_line(writer,
                "static void %s(%s) {\n"
                "#ifdef $RUNS_AVX2\n"
                "    if ($RUNS_AVX2) {\n"
                "        %s_avx2(%s);\n"
                "        return;\n"
                "    }\n"
                "#endif\n"
                "    %s_base(%s);\n"
                "}\n\n",
                name, parameters, name, arguments, name, arguments);
}

void versions_announce(Kernels *kernels, const char *code) {
    text_add(&kernels->code, code);
    kernels->wants_f16c |= code_mentions(code, "_mm256_cvtph_ps");
}

void versions_define_warm(Definitions *definitions) {
    definitions_add(definitions, "warm", WARM);
}

const char *versions_define_transpose(Definitions *definitions, DType dtype) {
    Arena *arena = definitions->arena;
    const char *code =
        str_format(arena, "%s%s%s", code_replace(arena, TRANSPOSE, "TYPE", c_type(dtype)),
                   dtype_size(dtype) == 4 ? TRANSPOSE_FOURS : TRANSPOSE_PAIRS, TRANSPOSE_PLAINLY);
    return definitions_add(definitions, str_format(arena, "transpose_%s", dtype_name(dtype)), code);
}

const char *versions_define_wide_transpose(Definitions *definitions, DType dtype) {
    Arena *arena = definitions->arena;
    const char *code = str_format(arena, "%s%s%s", WIDE_TRANSPOSE,
                                  dtype_size(dtype) == 4 ? WIDE_FOURS : WIDE_PAIRS, WIDE_IN_HALVES);
    code = code_replace(arena, code, "TYPE", c_type(dtype));
    code = code_replace(arena, code, "NARROW", versions_define_transpose(definitions, dtype));
    return definitions_add(definitions, str_format(arena, "wide_transpose_%s", dtype_name(dtype)),
                           code);
}
