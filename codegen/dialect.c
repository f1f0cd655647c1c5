#include "codegen/dialect.h"

#include <string.h>

#include "codegen/definitions.h"

/* What generated code takes from the C library. GCC and clang have each as a builtin. */
static const char *const STRING_FUNCTIONS[] = {"memcpy", "memmove", "memset"};
static const char *const MATH_FUNCTIONS[] = {"ceil", "copysign", "exp",  "fabs", "floor",
                                             "fma",  "fmax",     "fmin", "fmod", "rint",
                                             "sin",  "sqrt",     "trunc"};

static void add_builtin(const char *code, const char *name, const char *builtin, Text *macros) {
    if (code_mentions(code, name)) {
        text_add_format(macros, "#define %s __builtin_%s\n", name, builtin);
    }
}

/* A freestanding compiler has neither <string.h> nor <math.h>. */
static void write_includes(const char *code, Writer *writer) {
    Arena *arena = writer->text.arena;
    Text strings = {.arena = arena};
    Text math = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(STRING_FUNCTIONS); i++) {
        add_builtin(code, STRING_FUNCTIONS[i], STRING_FUNCTIONS[i], &strings);
    }
    for (size_t i = 0; i < COUNT_OF(MATH_FUNCTIONS); i++) {
        const char *single = str_format(arena, "%sf", MATH_FUNCTIONS[i]);
        add_builtin(code, MATH_FUNCTIONS[i], MATH_FUNCTIONS[i], &math);
        add_builtin(code, single, single, &math);
    }
    add_builtin(code, "INFINITY", "inff()", &math);
    add_builtin(code, "NAN", "nanf(\"\")", &math);
    if (strings.length + math.length > 0) {
        writer_line(writer, "#if __STDC_HOSTED__ || !defined(__GNUC__)\n%s%s#else\n%s%s#endif\n\n",
                    math.length ? "#include <math.h>\n" : "",
                    strings.length ? "#include <string.h>\n" : "", text_string(&math),
                    text_string(&strings));
    }
}

static const DType COMPLEX_DTYPES[] = {DTYPE_COMPLEX64, DTYPE_COMPLEX128};

static const char *complex_name(const Writer *writer, DType dtype) {
    return str_format(writer->text.arena, "%s%s_t", writer->prefix, dtype_name(dtype));
}

const char *dialect_name_complex(const Writer *writer, const char *code) {
    for (size_t i = 0; i < COUNT_OF(COMPLEX_DTYPES); i++) {
        code = code_replace(writer->text.arena, code, c_type(COMPLEX_DTYPES[i]),
                            complex_name(writer, COMPLEX_DTYPES[i]));
    }
    return code;
}

void dialect_define_complex(const char *code, const char *definition, Writer *writer) {
    Arena *arena = writer->text.arena;
    for (size_t i = 0; i < COUNT_OF(COMPLEX_DTYPES); i++) {
        const char *name = complex_name(writer, COMPLEX_DTYPES[i]);
        if (code_mentions(code, name)) {
            const char *part = COMPLEX_DTYPES[i] == DTYPE_COMPLEX64 ? "float" : "double";
            writer_add(writer, code_replace(arena, code_replace(arena, definition, "PART", part),
                                            "NAME", name));
            writer_blank(writer);
        }
    }
}

void dialect_write_portable(const char *code, Writer *writer) {
    code = dialect_name_complex(writer, code);
    write_includes(code, writer);
    dialect_define_complex(code,
                           "#ifdef __cplusplus\n#include <complex>\n"
                           "typedef std::complex<PART> NAME;\n"
                           "#else\ntypedef PART _Complex NAME;\n#endif",
                           writer);
    if (code_mentions(code, "restrict")) {
        writer_add(writer, "#ifdef __cplusplus\n#define restrict __restrict\n#endif\n\n");
    }
    writer_add(writer, code);
}
