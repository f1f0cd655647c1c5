/* What makes generated C serve elsewhere: as C++, and where there is no hosted C library. */
#ifndef MULLION_CODEGEN_DIALECT_H
#define MULLION_CODEGEN_DIALECT_H

#include "codegen/writer.h"

/* Writes the code, after the includes that it needs, so that it compiles as either language. */
void dialect_write_portable(const char *code, Writer *writer);

/* The code with `$complex64_t` and `$complex128_t` for C's complex types, which C++ lacks. */
const char *dialect_name_complex(const Writer *writer, const char *code);

/* Writes the definition of each of those that the code has, with its NAME and its PART's type. */
void dialect_define_complex(const char *code, const char *definition, Writer *writer);

#endif
