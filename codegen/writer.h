/* Writes C text: indented lines, comments that no spec can break out of, types and numbers. */
#ifndef MULLION_CODEGEN_WRITER_H
#define MULLION_CODEGEN_WRITER_H

#include "analyzer/base/dtype.h"
#include "analyzer/base/text.h"

typedef struct {
    Text text;
    int depth;
    const char *prefix;        /* what `$` stands for in a format, such as "tiles_"; may be NULL */
    const char *vector_prefix; /* what `$$` stands for in a kernel, such as "tiles_avx2_" */
} Writer;

Writer writer_new(Arena *arena, const char *prefix);
const char *writer_string(const Writer *writer);

/* The text of a whole file, without empty lines at its end. */
const char *writer_finish(const Writer *writer);

/* One line or several, each at the current depth unless it is empty or starts with `#`. */
void writer_line(Writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);

/* As writer_line, for text that is taken as it is. A last line break is optional. */
void writer_add(Writer *writer, const char *lines);

/* As writer_add, with each `$` replaced by the prefix. */
void writer_template(Writer *writer, const char *lines);
const char *writer_expand(const Writer *writer, const char *text);

/* An empty line, unless there is one already or a block has just opened. */
void writer_blank(Writer *writer);

/* "HEAD {", or "{" for an empty head, and one level deeper. */
void writer_open(Writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);

/* "} HEAD {", as for `else`. */
void writer_reopen(Writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);
void writer_close(Writer *writer);

/* A comment, wrapped at spaces. Any text is safe in it, and its line breaks are kept. */
void writer_comment(Writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Printable ASCII that can neither end nor extend a comment in C or Python. Keeps line breaks. */
const char *comment_text(Arena *arena, const char *text);

/* "float", "uint8_t"; "uint16_t" for the 16-bit floats and "float _Complex" for complex64. */
const char *c_type(DType dtype);

/* An exact literal of type float or double, which needs <math.h> if it is not finite. */
const char *c_float(Arena *arena, float value);
const char *c_double(Arena *arena, double value);

/* A literal that is an int if the value fits in one, and else an int64_t. */
const char *c_integer(Arena *arena, int64_t value);

#endif
