/* On x86, the shuffles of the three widths differ only in the prefix of each intrinsic. */
#include "codegen/kernel/vectors.h"

#include <string.h>

#include "codegen/kernel/helpers/copying.c.inc"
#include "codegen/kernel/helpers/streaming.c.inc"
#include "codegen/kernel/instructions.h"
#include "codegen/kernel/vectors/avx2.c.inc"
#include "codegen/kernel/vectors/avx512.c.inc"
#include "codegen/kernel/vectors/base.c.inc"

static const struct {
    SetId set;
    const char *intrinsics; /* how their names start on x86 */
    const char *start;
} WIDTHS[VECTOR_WIDTH_COUNT] = {
    {SET_AVX512, "_mm512", AVX512_START},
    {SET_AVX2, "_mm256", AVX2_START},
    {SET_BASE, "_mm", BASE_START},
};

#define FOR_EACH_WIDTH(part)                                                                       \
    { AVX512_##part, AVX2_##part, BASE_##part }

static const struct {
    const char *name;
    const char *code[VECTOR_WIDTH_COUNT];
} OPERATIONS[] = {
    {"load", FOR_EACH_WIDTH(LOAD)},
    {"store", FOR_EACH_WIDTH(STORE)},
    {"load_listed_lanes", FOR_EACH_WIDTH(LOAD_LISTED_LANES)},
    {"store_lanes", FOR_EACH_WIDTH(STORE_LANES)},
    {"store_three_quarters", FOR_EACH_WIDTH(STORE_THREE_QUARTERS)},
    {"BYTES", FOR_EACH_WIDTH(BYTES)},
    {"PICK", FOR_EACH_WIDTH(PICK)},
    {"move32", FOR_EACH_WIDTH(MOVE_HALF_LINE)},
    {"move64", FOR_EACH_WIDTH(MOVE_LINE)},
    {"stream_line", FOR_EACH_WIDTH(STREAM_LINE)},
};

/* These are made of the operations, and have one text for all widths. */
static const HelperDefinition COPIES[] = {
    {"load_lanes", LOAD_LANES},   {"copy_run", COPY_RUN},         {"copy_inside", COPY_INSIDE},

    {"release", RELEASE},         {"stream_lines", STREAM_LINES}, {"stream", STREAM},
    {"end_streams", END_STREAMS},
};

static const struct {
    const char *name, *neon;
} SHUFFLES[SHUFFLE_KIND_COUNT] = {
    [SHUFFLE_ZIP_LOW] = {"zip_low", "vzip1q"},     [SHUFFLE_ZIP_HIGH] = {"zip_high", "vzip2q"},
    [SHUFFLE_SWAP_HALVES] = {"swap_halves", NULL}, [SHUFFLE_EVEN_EVEN] = {"even_even", "vuzp1q"},
    [SHUFFLE_EVEN_ODD] = {"even_odd", "vuzp1q"},   [SHUFFLE_ODD_ODD] = {"odd_odd", "vuzp2q"},
};

static const InstructionSet *set_of(const Vectors *vectors) {
    return &INSTRUCTION_SETS[WIDTHS[vectors->width].set];
}

Writer vectors_writer(const Vectors *vectors) {
    Writer writer = writer_new(vectors->definitions.arena, vectors->definitions.prefix);
    writer.vector_prefix = vectors->prefix;
    return writer;
}

const char *vectors_define(Vectors *vectors, const char *name, const char *code) {
    Writer writer = vectors_writer(vectors);
    return definitions_add(&vectors->definitions,
                           str_format(writer.text.arena, "%s_%s", set_of(vectors)->name, name),
                           writer_expand(&writer, code));
}

Vectors *vectors_new(Arena *arena, const char *prefix) {
    Vectors *all = ARENA_ARRAY(arena, Vectors, VECTOR_WIDTH_COUNT);
    for (int width = 0; width < VECTOR_WIDTH_COUNT; width++) {
        Vectors *vectors = &all[width];
        *vectors = (Vectors){.width = width, .definitions = {.arena = arena, .prefix = prefix}};
        vectors->prefix = str_format(arena, "%s%s_", prefix, set_of(vectors)->name);
        for (size_t i = 0; i < COUNT_OF(OPERATIONS); i++) {
            vectors_define(vectors, OPERATIONS[i].name, OPERATIONS[i].code[width]);
        }
        for (size_t i = 0; i < COUNT_OF(COPIES); i++) {
            vectors_define(vectors, COPIES[i].name, COPIES[i].code);
        }
    }
    vectors_define(vectors_of_width(all, LANE_BYTES), "STORE_MOST", BASE_STORE_MOST);
    vectors_define(vectors_of_width(all, 2 * LANE_BYTES), "STORE_MOST", AVX2_STORE_MOST);
    return all;
}

Vectors *vectors_of_width(Vectors *all, int bytes) {
    while (set_of(all)->unit.vector_bytes > bytes) {
        all++;
    }
    return all;
}

/* Shuffles. */

static const char *x86_float_shuffle(const Vectors *vectors, const char *second, const char *mask) {
    const char *mm = WIDTHS[vectors->width].intrinsics;
    int bits = 8 * set_of(vectors)->unit.vector_bytes;
    return str_format(vectors->definitions.arena,
                      "%s_castps_si%d(\n        %s_shuffle_ps(%s_castsi%d_ps(a), "
                      "%s_castsi%d_ps(%s), %s))",
                      mm, bits, mm, mm, bits, mm, bits, second, mask);
}

/* The even or the odd units of the operand, each widened to twice its size. */
static const char *x86_widened(const Vectors *vectors, char operand, bool odd, int unit_bytes) {
    Arena *arena = vectors->definitions.arena;
    const char *mm = WIDTHS[vectors->width].intrinsics;
    if (odd) {
        return str_format(arena, "%s_%s(%c, %d)", mm, unit_bytes == 1 ? "srli_epi16" : "srai_epi32",
                          operand, 8 * unit_bytes);
    }
    if (unit_bytes == 1) {
        return str_format(arena, "%s_and_si%d(%c, %s_set1_epi16(255))", mm,
                          8 * set_of(vectors)->unit.vector_bytes, operand, mm);
    }
    return str_format(arena, "%s_madd_epi16(%c, %s_set1_epi32(1))", mm, operand, mm);
}

static const char *x86_text(const Vectors *vectors, ShuffleKind kind, int unit_bytes) {
    static const char *const MASKS[][3] = {
        [4] = {"0x88", "0xD8", "0xDD"}, [8] = {"0x44", "0xE4", "0xEE"}};
    Arena *arena = vectors->definitions.arena;
    const char *mm = WIDTHS[vectors->width].intrinsics;
    if (kind == SHUFFLE_SWAP_HALVES) {
        return x86_float_shuffle(vectors, "a", "0x4E");
    }
    if (kind <= SHUFFLE_ZIP_HIGH) {
        return str_format(arena, "%s_unpack%s_epi%d(a, b)", mm,
                          kind == SHUFFLE_ZIP_LOW ? "lo" : "hi", 8 * unit_bytes);
    }
    if (unit_bytes >= 4) {
        return x86_float_shuffle(vectors, "b", MASKS[unit_bytes][kind - SHUFFLE_EVEN_EVEN]);
    }
    return str_format(arena, "%s_%s(%s,\n        %s)", mm,
                      unit_bytes == 1 ? "packus_epi16" : "packs_epi32",
                      x86_widened(vectors, 'a', kind == SHUFFLE_ODD_ODD, unit_bytes),
                      x86_widened(vectors, 'b', kind != SHUFFLE_EVEN_EVEN, unit_bytes));
}

static const char *neon_text(Arena *arena, ShuffleKind kind, int unit_bytes) {
    if (kind == SHUFFLE_SWAP_HALVES) {
        return "vextq_u8(a, a, 8)";
    }
    int bits = 8 * unit_bytes;
    const char *b =
        kind == SHUFFLE_EVEN_ODD ? str_format(arena, "vextq_u8(b, b, %d)", unit_bytes) : "b";
    if (unit_bytes == 1) {
        return str_format(arena, "%s_u8(a, %s)", SHUFFLES[kind].neon, b);
    }
    return str_format(
        arena,
        "vreinterpretq_u8_u%d(\n        %s_u%d(vreinterpretq_u%d_u8(a), vreinterpretq_u%d_u8(%s)))",
        bits, SHUFFLES[kind].neon, bits, bits, bits, b);
}

const char *vectors_define_shuffle(Vectors *vectors, ShuffleKind kind, int unit_bytes) {
    Arena *arena = vectors->definitions.arena;
    bool unary = kind == SHUFFLE_SWAP_HALVES;
    const char *name = unary ? SHUFFLES[kind].name
                             : str_format(arena, "%s%d", SHUFFLES[kind].name, 8 * unit_bytes);
    const char *head =
        str_format(arena, "$$INLINE $$vector @($$vector a%s)", unary ? "" : ", $$vector b");
    const char *x86 =
        str_format(arena, "%s {\n    return %s;\n}\n", head, x86_text(vectors, kind, unit_bytes));
    if (set_of(vectors)->macro) {
        return vectors_define(vectors, name, x86);
    }
    const char *both = str_format(arena,
                                  "#if defined($HAS_VECTORS) && defined(__SSE2__)\n%s"
                                  "#elif defined($HAS_VECTORS)\n%s {\n    return %s;\n}\n#endif\n",
                                  x86, head, neon_text(arena, kind, unit_bytes));
    return vectors_define(vectors, name, both);
}

/* The file. */

static void write_width(const Vectors *vectors, const char *code, Writer *out) {
    const InstructionSet *set = set_of(vectors);
    Writer writer = vectors_writer(vectors);
    writer_comment(&writer, "Vectors of %d bytes.", set->unit.vector_bytes);
    if (set->macro) {
        writer_line(&writer, "#ifdef $RUNS_%s", set->macro);
    }
    writer_template(&writer, WIDTHS[vectors->width].start);
    writer_blank(&writer);
    definitions_write(&vectors->definitions, code, &writer);
    writer_add(&writer, set->macro ? "#endif" : "");
    writer_add(out, writer_string(&writer));
    writer_blank(out);
}

const char *vectors_text(const Vectors *all, const char *code) {
    Writer writer = vectors_writer(all);
    for (int width = VECTOR_WIDTH_COUNT - 1; width >= 0; width--) {
        if (strstr(code, all[width].prefix)) {
            write_width(&all[width], code, &writer);
        }
    }
    return writer_string(&writer);
}
