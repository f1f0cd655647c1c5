/* Each helper is printed only in the files that call it. `$` stands for the layout's prefix. */
#include "codegen/kernel/helpers.h"

static const Definition BORDERS[] = {
    {"outside", "static inline bool $outside(int64_t position, int64_t length) {\n"
                "    return (uint64_t)position >= (uint64_t)length;\n"
                "}\n"},
    {"clamp", "static inline int64_t $clamp(int64_t position, int64_t length) {\n"
              "    return position < 0 ? 0 : position < length ? position : length - 1;\n"
              "}\n"},
    {"wrap", "static inline int64_t $wrap(int64_t position, int64_t length) {\n"
             "    return $outside(position, length) ? $floor_mod(position, length) : position;\n"
             "}\n"},
    {"reflect", "/* 2 1 | 0 1 2 3 | 2 1 */\n"
                "static inline int64_t $reflect(int64_t position, int64_t length) {\n"
                "    const int64_t at = $wrap(position, 2 * length - 2);\n"
                "    return at < length ? at : 2 * length - 2 - at;\n"
                "}\n"},
    {"mirror", "/* 1 0 | 0 1 2 3 | 3 2 */\n"
               "static inline int64_t $mirror(int64_t position, int64_t length) {\n"
               "    const int64_t at = $wrap(position, 2 * length);\n"
               "    return at < length ? at : 2 * length - 1 - at;\n"
               "}\n"},
    {"steps_inside",
     "/* How many of position, position + step, ... are in [0, length), up to `most`. */\n"
     "static inline int64_t $steps_inside(int64_t position, int64_t step, int64_t length,\n"
     "    int64_t most) {\n"
     "    if ($outside(position, length)) {\n"
     "        return 0;\n"
     "    }\n"
     "    const int64_t room = step < 0 ? position : length - 1 - position;\n"
     "    const int64_t pace = step < 0 ? -step : step;\n"
     "    return pace == 0 ? most : $min(most, (pace == 1 ? room : room / pace) + 1);\n"
     "}\n"},
    {"ramp",
     "/* A position along a run. Functions that give one shorten the run to where it holds. */\n"
     "typedef struct {\n"
     "    int64_t first, step;\n"
     "} $ramp;\n"},
    {"padded_run",
     "static inline $ramp $padded_run(int64_t position, int64_t step, int64_t length,\n"
     "    int64_t *run) {\n"
     "    if (!$outside(position, length)) {\n"
     "        *run = $steps_inside(position, step, length, *run);\n"
     "    } else if (position < 0 && step > 0) {\n"
     "        *run = $steps_inside(0, step, -position, *run);\n"
     "    } else if (position >= length && step < 0) {\n"
     "        *run = $steps_inside(0, -step, position - length + 1, *run);\n"
     "    }\n"
     "    return ($ramp){position, step};\n"
     "}\n"},
    {"clamped_run",
     "static inline $ramp $clamped_run(int64_t position, int64_t step, int64_t length,\n"
     "    int64_t *run) {\n"
     "    $padded_run(position, step, length, run);\n"
     "    return ($ramp){$clamp(position, length), $outside(position, length) ? 0 : step};\n"
     "}\n"},
    {"wrapped_run",
     "static inline $ramp $wrapped_run(int64_t position, int64_t step, int64_t length,\n"
     "    int64_t *run) {\n"
     "    const int64_t at = $wrap(position, length);\n"
     "    *run = $max(1, $steps_inside(at, step, length, *run));\n"
     "    return ($ramp){at, step};\n"
     "}\n"},
    {"folded_run",
     "/* Up from 0 to length - 1, then down from `turn` - length, and again every `period`. */\n"
     "static inline $ramp $folded_run(int64_t position, int64_t step, int64_t length,\n"
     "    int64_t period, int64_t turn, int64_t *run) {\n"
     "    const int64_t at = $wrap(position, period);\n"
     "    if (at < length) {\n"
     "        return $wrapped_run(at, step, length, run);\n"
     "    }\n"
     "    return $wrapped_run(turn - at, -step, length, run);\n"
     "}\n"},
    {"reflected_run",
     "static inline $ramp $reflected_run(int64_t position, int64_t step, int64_t length,\n"
     "    int64_t *run) {\n"
     "    return $folded_run(position, step, length, 2 * length - 2, 2 * length - 2, run);\n"
     "}\n"},
    {"mirrored_run",
     "static inline $ramp $mirrored_run(int64_t position, int64_t step, int64_t length,\n"
     "    int64_t *run) {\n"
     "    return $folded_run(position, step, length, 2 * length, 2 * length - 1, run);\n"
     "}\n"},
    {"remainder_run",
     "static inline $ramp $remainder_run(int64_t position, int64_t step, int64_t length,\n"
     "    int64_t *run) {\n"
     "    return $wrapped_run(position, length > 0 ? step % length : 0, length, run);\n"
     "}\n"},
    {"quotient_run",
     "static inline $ramp $quotient_run(int64_t position, int64_t step, int64_t length,\n"
     "    int64_t *run) {\n"
     "    $remainder_run(position, step, length, run);\n"
     "    return ($ramp){$floor_div(position, length), length > 0 ? step / length : 0};\n"
     "}\n"},
};

static const Definition COPYING[] = {
    {"INLINE", "#ifdef __GNUC__\n"
               "#define $INLINE static inline __attribute__((always_inline))\n"
               "#else\n"
               "#define $INLINE static inline\n"
               "#endif\n"},
    {"scratch", "/* Hides which array this is. GCC would warn of its bounds on paths that are "
                "never taken. */\n"
                "$INLINE void *$scratch(void *array) {\n"
                "#ifdef __GNUC__\n"
                "    __asm__(\"\" : \"+r\"(array));\n"
                "#endif\n"
                "    return array;\n"
                "}\n"},
    {"move32", "/* Compilers split a memcpy of 32 bytes unless they are shown the vector. */\n"
               "$INLINE void $move32(unsigned char *to, const unsigned char *from) {\n"
               "#if defined(__GNUC__) && defined(__AVX__)\n"
               "    typedef char piece __attribute__((vector_size(32), aligned(1), may_alias));\n"
               "    *(piece *)to = *(const piece *)from;\n"
               "#else\n"
               "    memcpy(to, from, 32);\n"
               "#endif\n"
               "}\n"},
    {"move64", "$INLINE void $move64(unsigned char *to, const unsigned char *from) {\n"
               "#if defined(__GNUC__) && defined(__AVX512F__)\n"
               "    typedef char piece __attribute__((vector_size(64), aligned(1), may_alias));\n"
               "    *(piece *)to = *(const piece *)from;\n"
               "#else\n"
               "    $move32(to, from);\n"
               "    $move32(to + 32, from + 32);\n"
               "#endif\n"
               "}\n"},
    {"copy_ends",
     "/* Copies `width` bytes from each end. */\n"
     "$INLINE void $copy_ends(unsigned char *to, const unsigned char *from, int64_t bytes,\n"
     "    int64_t width) {\n"
     "    memcpy(to, from, (size_t)width);\n"
     "    if (bytes > width) {\n"
     "        memcpy(to + bytes - width, from + bytes - width, (size_t)width);\n"
     "    }\n"
     "}\n"},
    {"copy_run", "/* Copies in whole vectors, of which the last overlaps the one before. */\n"
                 "$INLINE void $copy_run(void *target, const void *source, int64_t bytes) {\n"
                 "    unsigned char *const to = target;\n"
                 "    const unsigned char *const from = source;\n"
                 "    if (bytes >= 64) {\n"
                 "        int64_t at = 0;\n"
                 "        if (bytes >= 512) {\n"
                 "            $move64(to, from);\n"
                 "            at = 64 - (int64_t)((uintptr_t)to % 64);\n"
                 "        }\n"
                 "        for (; at < bytes - 64; at += 64) {\n"
                 "            $move64(to + at, from + at);\n"
                 "        }\n"
                 "        $move64(to + bytes - 64, from + bytes - 64);\n"
                 "    } else if (bytes >= 32) {\n"
                 "        $move32(to, from);\n"
                 "        if (bytes > 32) {\n"
                 "            $move32(to + bytes - 32, from + bytes - 32);\n"
                 "        }\n"
                 "    } else if (bytes >= 16) {\n"
                 "        $copy_ends(to, from, bytes, 16);\n"
                 "    } else if (bytes >= 8) {\n"
                 "        $copy_ends(to, from, bytes, 8);\n"
                 "    } else if (bytes >= 4) {\n"
                 "        $copy_ends(to, from, bytes, 4);\n"
                 "    } else if (bytes >= 2) {\n"
                 "        $copy_ends(to, from, bytes, 2);\n"
                 "    } else if (bytes == 1) {\n"
                 "        *to = *from;\n"
                 "    }\n"
                 "}\n"},
};

static const Definition STREAMING[] = {
    {"STREAMS",
     "/* Stores that go past the cache, so that a line is not read before it is overwritten. */\n"
     "#if defined(__GNUC__) && defined(__SSE2__)\n"
     "#include <immintrin.h>\n"
     "#define $STREAMS 1\n"
     "#else\n"
     "#define $STREAMS 0\n"
     "#endif\n"},
    {"prefetcher", "/* Source that will be needed soon: rows of cache lines. */\n"
                   "typedef struct {\n"
                   "    uintptr_t row, row_step;\n"
                   "    int64_t rows, row_bytes, done;\n"
                   "} $prefetcher;\n"},
    {"aim", "/* A prefetch never faults, so it may aim anywhere. Its address is an integer for "
            "that reason. */\n"
            "static inline $prefetcher $aim(const void *base, int64_t offset, int64_t row_bytes,\n"
            "    int64_t rows, int64_t row_step) {\n"
            "    const uintptr_t row = (uintptr_t)base + (uintptr_t)offset;\n"
            "    const int64_t lead = (int64_t)(row % 64);\n"
            "    const int64_t reach = row_step % 64 == 0 ? row_bytes + lead : row_bytes + 63;\n"
            "    return ($prefetcher){row, (uintptr_t)row_step, rows, reach, 0};\n"
            "}\n"},
    {"stream_line",
     "#if $STREAMS\n"
     "$INLINE void $stream_line(unsigned char *to, const unsigned char *from) {\n"
     "#if defined(__AVX512F__)\n"
     "    _mm512_stream_si512((void *)to, _mm512_loadu_si512(from));\n"
     "#elif defined(__AVX__)\n"
     "    _mm256_stream_si256((void *)to, _mm256_loadu_si256((const void *)from));\n"
     "    _mm256_stream_si256((void *)(to + 32), _mm256_loadu_si256((const void *)(from + 32)));\n"
     "#else\n"
     "    for (int at = 0; at < 64; at += 16) {\n"
     "        _mm_stream_si128((void *)(to + at), _mm_loadu_si128((const void *)(from + at)));\n"
     "    }\n"
     "#endif\n"
     "}\n"
     "\n"
     "$INLINE void $prefetch($prefetcher *ahead, int lines) {\n"
     "    for (; lines > 0 && ahead->rows > 0; lines--) {\n"
     "        __builtin_prefetch((const void *)(ahead->row + (uintptr_t)ahead->done), 0, 2);\n"
     "        ahead->done += 64;\n"
     "        if (ahead->done >= ahead->row_bytes) {\n"
     "            ahead->row += ahead->row_step;\n"
     "            ahead->rows--;\n"
     "            ahead->done = 0;\n"
     "        }\n"
     "    }\n"
     "}\n"
     "#endif\n"},
    {"warm_ends",
     "/* Where a row has only part of a line, it is stored plainly, so the line is needed. */\n"
     "$INLINE void $warm_ends(void *target, int64_t bytes) {\n"
     "#if $STREAMS\n"
     "    unsigned char *const to = target;\n"
     "    if ((uintptr_t)to % 64 != 0) {\n"
     "        __builtin_prefetch(to, 1);\n"
     "    }\n"
     "    if ((uintptr_t)(to + bytes) % 64 != 0) {\n"
     "        __builtin_prefetch(to + bytes, 1);\n"
     "    }\n"
     "#else\n"
     "    (void)target;\n"
     "    (void)bytes;\n"
     "#endif\n"
     "}\n"},
    {"stream",
     "/* Writes out a staged row. With each of its lines, it prefetches `lines` of the source. */\n"
     "$INLINE void $stream(void *target, const void *source, int64_t bytes,\n"
     "    $prefetcher *ahead, int lines) {\n"
     "    unsigned char *const to = target;\n"
     "    const unsigned char *const from = source;\n"
     "    const int64_t head = $min(bytes, (int64_t)(-(uintptr_t)to % 64));\n"
     "    int64_t at = head;\n"
     "#if $STREAMS\n"
     "    for (; at + 64 <= bytes; at += 64) {\n"
     "        $prefetch(ahead, lines);\n"
     "        $stream_line(to + at, from + at);\n"
     "    }\n"
     "    $prefetch(ahead, lines);\n"
     "#else\n"
     "    (void)ahead;\n"
     "    (void)lines;\n"
     "#endif\n"
     "    if (head > 0) {\n"
     "        memcpy(to, from, (size_t)head);\n"
     "    }\n"
     "    if (at < bytes) {\n"
     "        memcpy(to + at, from + at, (size_t)(bytes - at));\n"
     "    }\n"
     "}\n"},
    {"end_streams", "/* Makes streamed stores visible to other threads, as plain ones are. */\n"
                    "static inline void $end_streams(void) {\n"
                    "#if $STREAMS\n"
                    "    _mm_sfence();\n"
                    "#endif\n"
                    "}\n"},
};

static const Definition LOOPS[] = {
    {"tile_end",
     "/* A last tile of under `least` steps joins the one before. */\n"
     "static inline int64_t $tile_end(int64_t from, int64_t tile, int64_t least, int64_t high) {\n"
     "    return high - from < tile + least ? high : from + tile;\n"
     "}\n"},
    {"tile_count",
     "static inline int64_t $tile_count(int64_t steps, int64_t tile, int64_t least) {\n"
     "    return $max(0, steps - least) / tile + 1;\n"
     "}\n"},
    {"block_share", "/* A thread's share of the blocks: it skips some, and then takes some. */\n"
                    "typedef struct {\n"
                    "    int64_t skip, take;\n"
                    "} $block_share;\n"},
    {"share_blocks",
     "static inline $block_share $share_blocks(int64_t blocks, int thread, int threads) {\n"
     "    const int64_t each = blocks / threads, extra = blocks % threads;\n"
     "    return ($block_share){thread * each + $min(thread, extra), each + (thread < extra)};\n"
     "}\n"},
    {"takes_block", "static inline bool $takes_block($block_share *share) {\n"
                    "    return share->skip-- <= 0 && share->take-- > 0;\n"
                    "}\n"},
    {"next_box",
     "/*\n"
     " * A run of steps of nested loops is a few boxes. Sets `low` and `high` to the largest that\n"
     " * starts at step `at` and has up to `left` steps, and returns its steps.\n"
     " */\n"
     "static inline int64_t $next_box(const int64_t *extents, int loops, int64_t at, int64_t "
     "left,\n"
     "    int64_t *low, int64_t *high) {\n"
     "    int64_t steps = 1;\n"
     "    bool whole = true;\n"
     "    for (int k = loops - 1; k >= 0; k--) {\n"
     "        low[k] = at % extents[k];\n"
     "        at /= extents[k];\n"
     "        const int64_t taken = whole ? $min(extents[k] - low[k], left / steps) : 1;\n"
     "        high[k] = low[k] + taken;\n"
     "        whole = whole && taken == extents[k];\n"
     "        steps *= taken;\n"
     "    }\n"
     "    return steps;\n"
     "}\n"},
};

static void define_all(Definitions *definitions, const Definition *table, size_t count) {
    for (size_t i = 0; i < count; i++) {
        definitions_add(definitions, table[i].name, table[i].code);
    }
}

void define_kernel_helpers(Definitions *definitions) {
    define_all(definitions, BORDERS, COUNT_OF(BORDERS));
    define_all(definitions, COPYING, COUNT_OF(COPYING));
    define_all(definitions, STREAMING, COUNT_OF(STREAMING));
    define_all(definitions, LOOPS, COUNT_OF(LOOPS));
}
