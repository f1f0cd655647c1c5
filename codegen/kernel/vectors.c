/* On x86, the three widths differ only in the prefix of each intrinsic, which a macro supplies. */
#include "codegen/kernel/vectors.h"

#include "codegen/kernel/vectors.c.inc"

static const struct {
    int bytes;
    const char *condition, *header, *prefix, *bits;
} X86_WIDTHS[] = {
    {64, "defined(__AVX512BW__)", "immintrin.h", "_mm512", "512"},
    {32, "defined(__AVX2__)", "immintrin.h", "_mm256", "256"},
    {16, "defined(__SSE2__)", "emmintrin.h", "_mm", "128"},
};

static const Definition MOVES[] = {
    {"load", LOAD},
    {"store", STORE},
    {"load_listed_lanes", LOAD_LISTED_LANES},
    {"load_lanes", LOAD_LANES},
    {"store_lanes", STORE_LANES},
    {"PICK", PICK},
};

/* How x86 packs the even or odd units of two vectors, by the bytes in a unit. */
static const struct {
    const char *pack, *even, *odd; /* `even` and `odd` widen the units of a vector `?` */
    const char *masks[3];          /* or else for shufps: even_even, even_odd and odd_odd */
} X86_PACKS[] = {
    [1] = {"packus_epi16", "$AND(?, $X86(set1_epi16)(255))", "$X86(srli_epi16)(?, 8)", {0}},
    [2] = {"packs_epi32",
           "$X86(madd_epi16)(?, $X86(set1_epi32)(1))",
           "$X86(srai_epi32)(?, 16)",
           {0}},
    [4] = {.masks = {"0x88", "0xD8", "0xDD"}},
    [8] = {.masks = {"0x44", "0xE4", "0xEE"}},
};

static const struct {
    const char *name, *neon;
} SHUFFLES[SHUFFLE_KIND_COUNT] = {
    [SHUFFLE_ZIP_LOW] = {"zip_low", "vzip1q"},     [SHUFFLE_ZIP_HIGH] = {"zip_high", "vzip2q"},
    [SHUFFLE_SWAP_HALVES] = {"swap_halves", NULL}, [SHUFFLE_EVEN_EVEN] = {"even_even", "vuzp1q"},
    [SHUFFLE_EVEN_ODD] = {"even_odd", "vuzp1q"},   [SHUFFLE_ODD_ODD] = {"odd_odd", "vuzp2q"},
};

Definitions *vectors_new(Arena *arena, const char *prefix) {
    Definitions *vectors = ARENA_NEW(arena, Definitions);
    *vectors = (Definitions){.arena = arena, .prefix = prefix};
    for (size_t i = 0; i < COUNT_OF(MOVES); i++) {
        definitions_add(vectors, MOVES[i].name, MOVES[i].code);
    }
    return vectors;
}

static const char *applied(Arena *arena, const char *pattern, char operand) {
    Text text = {.arena = arena};
    for (const char *at = pattern; *at; at++) {
        text_add_char(&text, (char)(*at == '?' ? operand : *at));
    }
    return text_string(&text);
}

static const char *x86_text(Arena *arena, ShuffleKind kind, int unit_bytes) {
    if (kind == SHUFFLE_SWAP_HALVES) {
        return "$SHUFPS(a, a, 0x4E)";
    }
    if (kind <= SHUFFLE_ZIP_HIGH) {
        return str_format(arena, "$X86(unpack%s_epi%d)(a, b)",
                          kind == SHUFFLE_ZIP_LOW ? "lo" : "hi", 8 * unit_bytes);
    }
    const char *even = X86_PACKS[unit_bytes].even;
    const char *odd = X86_PACKS[unit_bytes].odd;
    if (!even) {
        return str_format(arena, "$SHUFPS(a, b, %s)",
                          X86_PACKS[unit_bytes].masks[kind - SHUFFLE_EVEN_EVEN]);
    }
    return str_format(arena, "$X86(%s)(%s,\n        %s)", X86_PACKS[unit_bytes].pack,
                      applied(arena, kind == SHUFFLE_ODD_ODD ? odd : even, 'a'),
                      applied(arena, kind == SHUFFLE_EVEN_EVEN ? even : odd, 'b'));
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

const char *vectors_define_shuffle(Definitions *vectors, ShuffleKind kind, int unit_bytes) {
    Arena *arena = vectors->arena;
    bool unary = kind == SHUFFLE_SWAP_HALVES;
    const char *name = unary ? SHUFFLES[kind].name
                             : str_format(arena, "%s%d", SHUFFLES[kind].name, 8 * unit_bytes);
    const char *code = str_format(arena,
                                  "$TILE $vector @($vector a%s) {\n"
                                  "#ifdef $X86\n"
                                  "    return %s;\n"
                                  "#else\n"
                                  "    return %s;\n"
                                  "#endif\n"
                                  "}\n",
                                  unary ? "" : ", $vector b", x86_text(arena, kind, unit_bytes),
                                  neon_text(arena, kind, unit_bytes));
    return definitions_add(vectors, name, code);
}

static void write_x86_width(Writer *writer, size_t width, const char *operations) {
    Arena *arena = writer->text.arena;
    const char *prefix = X86_WIDTHS[width].prefix;
    const char *bits = X86_WIDTHS[width].bits;
    writer_line(writer, "#include <%s>", X86_WIDTHS[width].header);
    writer_line(writer, "typedef __m%si $vector;", bits);
    writer_line(writer, "#define $VECTOR_BYTES %d", X86_WIDTHS[width].bytes);
    writer_line(writer, "#define $X86(name) %s_##name", prefix);
    if (code_mentions(operations, str_format(arena, "%sAND", writer->prefix))) {
        writer_line(writer, "#define $AND %s_and_si%s", prefix, bits);
    }
    if (code_mentions(operations, str_format(arena, "%sSHUFPS", writer->prefix))) {
        writer_line(writer, "#define $SHUFPS(a, b, mask) \\");
        writer_line(writer,
                    "    %s_castps_si%s(%s_shuffle_ps(%s_castsi%s_ps(a), %s_castsi%s_ps(b), mask))",
                    prefix, bits, prefix, prefix, bits, prefix, bits);
    }
}

void vectors_write(const Definitions *vectors, int widest, const char *code, Writer *writer) {
    Writer operations = writer_new(vectors->arena, vectors->prefix);
    definitions_write(vectors, code, &operations);
    writer_comment(writer,
                   "The widest vector that the compiler's flags allow and the loops can fill.");
    const char *directive = "#if";
    for (size_t width = 0; width < COUNT_OF(X86_WIDTHS); width++) {
        if (X86_WIDTHS[width].bytes <= widest) {
            writer_line(writer, "%s defined(__GNUC__) && %s", directive,
                        X86_WIDTHS[width].condition);
            write_x86_width(writer, width, writer_string(&operations));
            directive = "#elif";
        }
    }
    writer_line(writer, "#elif defined(__GNUC__) && defined(__ARM_NEON) && defined(__AARCH64EL__)\n"
                        "#include <arm_neon.h>\n"
                        "typedef uint8x16_t $vector;\n"
                        "#define $VECTOR_BYTES 16\n"
                        "#endif\n\n"
                        "#ifdef $VECTOR_BYTES\n"
                        "#define $HAS_VECTORS 1\n"
                        "#define $TILE static inline __attribute__((always_inline, unused))\n");
    writer_blank(writer);
    writer_add(writer, writer_string(&operations));
    writer_line(writer, "#else\n"
                        "#define $HAS_VECTORS 0\n"
                        "#define $VECTOR_BYTES 16\n"
                        "#define $TILE static inline\n"
                        "#endif");
    writer_blank(writer);
}
