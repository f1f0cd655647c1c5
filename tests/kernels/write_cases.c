/*
 * write_cases FIRST COUNT: prints C with a kernel for each of COUNT random maps, and beside each a
 * reference that evaluates the map's formulas for one element at a time.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codegen/kernel/kernel.h"
#include "codegen/values.h"
#include "tests/kernels/random_map.h"
#include "tests/support/point.h"
#include "tests/support/unit.h"

enum {
    MOST_TRIES = 20000
};

typedef struct {
    Arena *arena;
    RandomMap random;
    int window_axes;
    SymCStyle style;
    Definitions *definitions;
    Writer out;
} CaseWriter;

static void out_of_memory(void *context) {
    (void)context;
    abort();
}

static const char *name_of(void *context, Sym e) {
    const CaseWriter *writing = context;
    for (int i = 0; i < writing->random.size_count; i++) {
        if (e == writing->random.sizes[i]) {
            return i == 0 ? "sizes->A" : "sizes->B";
        }
    }
    return NULL;
}

static const char *c_text(CaseWriter *writing, Sym e) {
    return sym_c_text(e, &writing->style);
}

/* Remaps are printed without Sym's help, whose bounds do not hold beyond a border. */
static void write_remap(CaseWriter *writing, const IndexRemap *remap) {
    static const char *const VALUES[] = {
        [REMAP_FILL] = "p",
        [REMAP_REFLECT] = "p < 0 ? -p : p < n ? p : 2 * n - 2 - p",
        [REMAP_SYMMETRIC] = "p < 0 ? -p - 1 : p < n ? p : 2 * n - 1 - p",
        [REMAP_CLAMP] = "p < 0 ? 0 : p < n ? p : n - 1",
        [REMAP_WRAP] = "(p % n + n) % n",
        [REMAP_QUOTIENT] = "p / n",
        [REMAP_REMAINDER] = "p % n",
    };
    writer_line(&writing->out, "p = %s;\nn = %s;", c_text(writing, remap->position),
                c_text(writing, remap->length));
    writer_line(&writing->out, "const int64_t %s = %s;", c_text(writing, remap->index),
                VALUES[remap->kind]);
}

static void write_element(CaseWriter *writing) {
    const IndexMap *map = &writing->random.map;
    ValueSteps steps = values_of_map(writing->definitions, map);
    const char *operand = NULL;
    if (steps.operands.count > 0) {
        const ValueOperand *only = &steps.operands.items[0];
        operand = str_format(writing->arena, "%s[%s]", only->table, c_text(writing, only->offset));
    }
    for (size_t b = 0; b < map->remaps.count; b++) {
        const IndexRemap *remap = &map->remaps.items[b];
        write_remap(writing, remap);
        if (remap->kind == REMAP_FILL) {
            writer_open(&writing->out, "if (p < 0 || p >= n)");
            writer_line(&writing->out, "*dst++ = %s;\ncontinue;",
                        value_of_fill(writing->definitions, map, remap, &operand));
            writer_close(&writing->out);
        }
    }
    writer_line(&writing->out, "*dst++ = %s(src[%s]%s%s);", steps.function ? steps.function : "",
                c_text(writing, map->offset), operand ? ", " : "", operand ? operand : "");
}

static void write_reference(CaseWriter *writing) {
    const IndexMap *map = &writing->random.map;
    Writer *out = &writing->out;
    writer_open(out,
                "static void $reference(const CaseSizes *sizes, const void *source, void *result)");
    writer_line(out, "const %s *src = source;", c_type(map->source_dtype));
    writer_line(out, "%s *dst = result;", c_type(map->result_dtype));
    writer_line(out, "int64_t p = 0, n = 0;\n(void)sizes, (void)p, (void)n;");
    writer_open(out, "for (int once = 0; once < 1; once++)");
    for (size_t k = 0; k < map->loops.count; k++) {
        const char *index = c_text(writing, map->loops.items[k].index);
        writer_open(out, "for (int64_t %s = 0; %s < %s; %s++)", index, index,
                    c_text(writing, map->loops.items[k].extent), index);
    }
    write_element(writing);
    while (out->depth > 0) {
        writer_close(out);
    }
}

static void write_adapters(CaseWriter *writing) {
    const IndexMap *map = &writing->random.map;
    Writer *out = &writing->out;
    Sym windows = sym_int(sym_pool(map->offset), 1);
    Sym window_bytes = sym_mul_int(windows, dtype_size(map->result_dtype));
    for (int k = 0; k < (int)map->loops.count; k++) {
        Sym *product = k < writing->window_axes ? &windows : &window_bytes;
        *product = sym_mul(*product, map->loops.items[k].extent);
    }
    Sym source_bytes = sym_mul_int(writing->random.source_length, dtype_size(map->source_dtype));
    writer_open(out, "static CaseLengths $lengths(const CaseSizes *sizes)");
    writer_line(out, "(void)sizes;\nreturn (CaseLengths){%s, %s, %s};",
                c_text(writing, source_bytes), c_text(writing, windows),
                c_text(writing, window_bytes));
    writer_close(out);
    writer_open(out,
                "static void $kernel(const CaseSizes *sizes, const void *source, void *result,\n"
                "    int64_t first, int64_t count)");
    writer_line(out, "(void)sizes;\n$gather(%ssource, result, first, count);",
                writing->random.size_count ? "sizes, " : "");
    writer_close(out);
}

/* Small limits bring tiles, streaming and threads within reach of small maps. */
static PlanLimits random_limits(uint64_t *seed) {
    PlanLimits limits = USUAL_PLAN_LIMITS;
    limits.block_bytes >>= random_between(seed, 0, 3);
    limits.slab_bytes >>= random_between(seed, 0, 12);
    limits.streaming_bytes = random_between(seed, 0, 2) ? 1024 : limits.streaming_bytes;
    limits.threading_bytes = random_between(seed, 0, 1) ? 2048 : limits.threading_bytes;
    return limits;
}

/* Gives the explanation. */
static const char *print_kernel(CaseWriter *writing, uint64_t *seed) {
    const RandomMap *random = &writing->random;
    size_t variables =
        random->size_count ? place_in_point(random->sizes[random->size_count - 1]) + 1 : 0;
    int64_t *typical = ARENA_ARRAY(writing->arena, int64_t, variables);
    for (int i = 0; i < random->size_count; i++) {
        Interval range = sym_bounds(random->sizes[i]);
        typical[place_in_point(random->sizes[i])] =
            random_between(seed, (int64_t)(range.low + range.high) / 2, (int64_t)range.high);
    }
    PlanLimits limits = random_limits(seed);
    KernelNames names = {writing->out.prefix, random->size_count ? "CaseSizes" : NULL,
                         &writing->style, writing->definitions};
    KernelRequest request = {
        .map = &random->map,
        .path = random->path,
        .function = str_format(writing->arena, "%sgather", names.prefix),
        .window_axes = writing->window_axes,
        .source_length = random->source_length,
        .typical = {typical, variables},
        .limits = &limits,
    };
    Kernels *kernels = kernels_new(writing->arena, names);
    Kernel kernel = kernels_add(kernels, &request);
    writer_comment(&writing->out, "%s", kernel.explanation);
    writer_add(&writing->out, kernels_prelude(kernels));
    writer_add(&writing->out, kernel.code);
    return kernel.explanation;
}

static void add_row(const CaseWriter *writing, int seed, Text *table) {
    const RandomMap *random = &writing->random;
    int64_t bounds[2][MAX_FREE_SIZES] = {{0}};
    for (int i = 0; i < random->size_count; i++) {
        bounds[0][i] = (int64_t)sym_bounds(random->sizes[i]).low;
        bounds[1][i] = (int64_t)sym_bounds(random->sizes[i]).high;
    }
    const char *prefix = writing->out.prefix;
    text_add_format(table,
                    "    {%d, _Alignof(%s), _Alignof(%s), {%d, %d}, {%d, %d}, %slengths, "
                    "%sreference, %skernel},\n",
                    seed, c_type(random->map.source_dtype), c_type(random->map.result_dtype),
                    (int)bounds[0][0], (int)bounds[0][1], (int)bounds[1][0], (int)bounds[1][1],
                    prefix, prefix, prefix);
}

/* What every other case must have in its explanation and code, as these are rare by chance. */
typedef struct {
    const char *explanation, *code;
    bool of_pixels;
} Feature;

static Feature feature_of(int number) {
    static const Feature FEATURES[] = {
        {"AVX-512 instead of AVX2: permutation", "source_length", false},
        {"kernel: permutation", "source_length", false},
        {"source stride -1,", "fits = ", false},
        {"kernel: transpose", "fits = ", false},
        {"as separate rows", "held[row]", false},
        {"fixed after", "max(0, ", false},
        {"kernel: permutation", "_stream(", false},
        {"threads: with", "group_blocks", false},
        {"source stride uneven", "_stream(", false},
        {"kernel: short runs", "held[row]", false},
        {"AVX2: permutation", "held[row]", true},
        {"part of the permutation", "_load(fill)", true},
        {"part of the permutation", "int64_t stride", true},
        {"part of the permutation", "reflect", true},
        {"of 3-byte units", "_prefetch_lines(&ahead", true},
        {"of 6-byte units", "", true},
        {"rows 2 apart", "", false},
        {"", "_STORE_MOST(", false},
        {", unrolled", "_stream(", false},
        {", unrolled", "", true},
        {"overlap: ", "max(0, along", false},
        {"overlap: ", "first_window", true},
        {"kernel: short runs", "_stream_lines(&out", false},
        {"kernel: short runs", "_from) / 64, &ahead", false},
        {"kernel: transpose", "&lines[0]", false},
        {"in each lane", "avx2_STORE_MOST(to", false},
        {"in each lane", "", false},
        {"source stride -1,", "&lines[", false},
    };
    return number % 2 ? (Feature){"", "", number % 8 == 1}
                      : FEATURES[(size_t)number / 2 % COUNT_OF(FEATURES)];
}

/* False if the seed gives a case that is not wanted. */
static bool print_case(Arena *arena, int number, uint64_t *seed, Text *table) {
    const char *prefix = str_format(arena, "case%d_", number);
    Feature feature = feature_of(number);
    CaseWriter writing = {arena, random_map(arena, seed, feature.of_pixels),
                          .definitions = definitions_new(arena, prefix),
                          .out = writer_new(arena, prefix)};
    writing.style = (SymCStyle){.name = name_of, .context = &writing, .helper_prefix = prefix};
    writing.window_axes = (int)random_between(seed, 0, (int64_t)writing.random.map.loops.count);
    const char *explanation = print_kernel(&writing, seed);
    if (!strstr(explanation, feature.explanation) ||
        !strstr(writer_string(&writing.out), feature.code)) {
        return false;
    }
    write_reference(&writing);
    write_adapters(&writing);
    Writer helpers = writer_new(arena, prefix);
    definitions_write(writing.definitions, writer_string(&writing.out), &helpers);
    printf("%s%s\n", writer_string(&helpers), writer_string(&writing.out));
    add_row(&writing, number, table);
    return true;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: write_cases FIRST COUNT\n", stderr);
        return 2;
    }
    Arena *arena = arena_new(out_of_memory, NULL);
    Text table = {.arena = arena};
    int first = (int)strtol(argv[1], NULL, 10);
    int count = (int)strtol(argv[2], NULL, 10);
    printf("#include <math.h>\n#include <stdbool.h>\n#include <stddef.h>\n#include <string.h>\n\n"
           "#include \"tests/kernels/cases.h\"\n\n%s\n",
           VALUE_PRAGMAS);
    for (int number = first; number < first + count; number++) {
        uint64_t seed = (uint64_t)number * 0x9E3779B97F4A7C15U + 1;
        bool printed = false;
        for (int tries = 0; !printed; tries++) {
            if (tries == MOST_TRIES) {
                fprintf(stderr, "no map gives the kernel that case %d wants\n", number);
                return 1;
            }
            Arena *scratch = arena_child(arena);
            printed = print_case(scratch, number, &seed, &table);
            arena_free(scratch);
        }
    }
    printf("const Case CASES[] = {\n%s    {0},\n};\n", text_string(&table));
    arena_free(arena);
    return 0;
}
