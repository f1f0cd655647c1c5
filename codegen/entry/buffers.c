#include "codegen/entry/buffers.h"

#include "codegen/entry/api.h"
#include "codegen/entry/buffers.c.inc"

static const HelperDefinition HELPERS[] = {
    {"to_size", TO_SIZE},
    {"holds", HOLDS},
    {"overlap", OVERLAP},
    {"report", REPORT},
};

void buffers_define_helpers(Definitions *definitions) {
    for (size_t i = 0; i < COUNT_OF(HELPERS); i++) {
        definitions_add(definitions, HELPERS[i].name, HELPERS[i].code);
    }
}

void buffers_check_range(Writer *writer) {
    api_refuse("first > $to_size(g.window_count) || count > $to_size(g.window_count) - first",
               "BAD_RANGE", writer);
}

void buffers_check_gather(const char *windows, Writer *writer) {
    writer_line(writer, "const int64_t wanted = %s * g.window_len;", windows);
    api_refuse("!src || !dst", "NULL_POINTER", writer);
    api_refuse("!$holds(src_len, g.src_len, sizeof *src) || !$holds(dst_len, wanted, sizeof *dst)",
               "SHORT_BUFFER", writer);
    api_refuse("$overlap(src, (size_t)g.src_len * sizeof *src, dst, (size_t)wanted * sizeof *dst)",
               "OVERLAP", writer);
}

void buffers_check_scatter(Writer *writer) {
    writer_add(writer, "const int64_t wanted = g.window_count * g.window_len;");
    api_refuse("!windows || !image", "NULL_POINTER", writer);
    api_refuse("!$holds(windows_len, wanted, sizeof *windows) ||\n"
               "    !$holds(image_len, g.src_len, sizeof *image)",
               "SHORT_BUFFER", writer);
    api_refuse("$overlap(windows, (size_t)wanted * sizeof *windows,\n"
               "    image, (size_t)g.src_len * sizeof *image)",
               "OVERLAP", writer);
    api_refuse("wanted == 0", "OK", writer);
}
