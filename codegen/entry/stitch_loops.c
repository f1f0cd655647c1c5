/*
 * A tile is added a run at a time. A run goes along the image's last axis that blends, and takes
 * the channels that follow it there if they are few; if they are many, and side by side in the
 * tile too, they are the run; many that are planes in the tile are transposed. Each weight is
 * divided by the sum at its place beforehand, so the image needs no last pass. The part of a run
 * that no earlier window has reached is set and not added to, so the image needs no first pass
 * either.
 */
#include "codegen/entry/stitch_loops.h"

#include "codegen/entry/versions.h"

#include "codegen/entry/stitch_loops.c.inc"

enum {
    NO_AXIS = -1,
    BLOCK = 16,
    IMAGE_AHEAD_BYTES = 4096, /* how far prefetches aim */
    TILE_AHEAD_BYTES = 2048,
    PLANE_AHEAD_BYTES = 192, /* planes may share a set of the cache, which then holds few lines */
    LONG_ROW_BYTES = 32 << 10,
    SHORT_RUN = 32,
    SMALL_TILE_BYTES = 64 << 10,
    MOST_CHANNELS = 8
};

static const char PARAMETERS[] =
    "const $canvas *canvas,\n"
    "    int64_t first, int64_t count, const $tile_t *tiles, $stitch_t *scratch,\n"
    "    $stitch_t *image, int64_t offset";
static const char ARGUMENTS[] = "canvas, first, count, tiles, scratch, image, offset";

typedef struct {
    const Target *target;
    const StitchPlan *plan;
    Definitions *definitions;
    const Canvas *canvas;
    Scope *scope;
    Point typical;
    const char *suffix;      /* of the functions' names */
    int run, pixel;          /* axes; a run takes all of `pixel` at each place, if there is one */
    int repeats;             /* of each weight, if a run's pixels are one stretch in both buffers */
    const StitchAxis *lanes; /* `pixel`, unless that is so */
    const char *update;      /* the operator that sets or adds */
    bool has_weights;        /* the run's axis blends */
} Blender;

static bool is_whole(const StitchAxis *axis) {
    return sym_is_int(axis->start, 0) && sym_is_int(axis->low, 0) && axis->size == axis->high &&
           sym_is_int(axis->step, 1);
}

static void choose_run(Blender *blender) {
    const Canvas *canvas = blender->canvas;
    const StitchAxis *row = &canvas->axes[canvas->row_axis];
    int last = canvas->row_axis;
    for (int a = 0; a < canvas->rank; a++) {
        const StitchAxis *axis = &canvas->axes[a];
        last = !sym_is_int(axis->size, 1) && axis->place > canvas->axes[last].place ? a : last;
    }
    const StitchAxis *inner = &canvas->axes[last];
    blender->run = canvas->row_axis;
    blender->pixel = NO_AXIS;
    blender->repeats = 1;
    blender->has_weights = true;
    if (inner == row) {
        return;
    }
    bool is_few = canvas->row_repeats > 1 && row->band_stride == row->stride &&
                  sym_is_constant(inner->size) && is_whole(inner);
    if (is_few) {
        bool is_dense = inner->size == row->stride && row->tile_stride == row->stride &&
                        sym_is_int(inner->tile_stride, 1) && sym_is_int(row->step, 1);
        blender->pixel = last;
        blender->repeats = is_dense ? canvas->row_repeats : 1;
    } else if (sym_is_int(inner->tile_stride, 1)) {
        blender->run = last;
        blender->has_weights = false;
    } else if (canvas->row_repeats == 1 && is_whole(inner) && inner->stride == inner->band_stride) {
        blender->pixel = last;
    }
    blender->lanes = blender->pixel == last && blender->repeats == 1 ? inner : NULL;
}

/* `index * factor`, in the fewest words. */
static const char *times(const Blender *blender, const char *index, Sym factor) {
    return sym_is_int(factor, 1) ? index
                                 : str_format(blender->target->arena, "%s * %s", index,
                                              scope_operand(blender->scope, factor));
}

/* How far a step along the run moves in the buffer; NULL if that depends on which buffer it is. */
static Sym run_stride(const Blender *blender) {
    const StitchAxis *axis = &blender->canvas->axes[blender->run];
    if (blender->repeats > 1) {
        return axis->step;
    }
    return axis->stride == axis->band_stride ? sym_mul(axis->stride, axis->step) : NULL;
}

static const char *plus(const Blender *blender, const char *first, const char *index, Sym factor) {
    return str_equal(index, "0") ? first
                                 : str_format(blender->target->arena, "%s + %s", first,
                                              times(blender, index, factor));
}

/* The offsets of a channel at a place along the run. */
static const char *in_image(const Blender *blender, const char *place, const char *channel) {
    Sym stride = run_stride(blender);
    const char *along = stride ? times(blender, place, stride)
                               : str_format(blender->target->arena, "%s * stride", place);
    return blender->lanes ? plus(blender, along, channel, blender->lanes->stride) : along;
}

static const char *in_tile(const Blender *blender, const char *place, const char *channel) {
    const StitchAxis *run = &blender->canvas->axes[blender->run];
    const char *along = blender->repeats > 1 ? place : times(blender, place, run->tile_stride);
    return blender->lanes ? plus(blender, along, channel, blender->lanes->tile_stride) : along;
}

/* `value` is NULL unless the element has been converted already. */
static const char *weighted(const Blender *blender, const char *place, const char *channel,
                            const char *value) {
    Arena *arena = blender->target->arena;
    if (!value) {
        value = stitch_value(blender->target, blender->plan, blender->definitions,
                             str_format(arena, "from[%s]", in_tile(blender, place, channel)));
    }
    return blender->has_weights ? str_format(arena, "weight * weights[%s] * %s", place, value)
                                : str_format(arena, "weight * %s", value);
}

static bool widens_halves(const Blender *blender) {
    return blender->plan->tile_dtype == DTYPE_FLOAT16 && !blender->target->options.small &&
           (blender->repeats > 1 || sym_is_int(blender->canvas->axes[blender->run].tile_stride, 1));
}

/* Whether a pixel has many channels, each a plane in the tile. */
static bool transposes(const Blender *blender) {
    return blender->lanes && blender->canvas->row_repeats == 1;
}

static bool asks_for_avx2(const Blender *blender) {
    return widens_halves(blender) || (transposes(blender) && !blender->target->options.small);
}

/* Clang would take a widened block's first element on its own, and misalign the rest. */
static void open_block(const Blender *blender, int length, Writer *body) {
    writer_add(body, widens_halves(blender) ? "#ifdef __clang__\n#pragma unroll\n#endif" : "");
    writer_open(body, "for (int64_t j = 0; j < %d; j++)", length);
}

/* Converts the block's elements of a channel at once, if there is a faster way than one by one. */
static const char *write_widening(const Blender *blender, int length, const char *channel, int c,
                                  Writer *body) {
    if (length == 1 || !widens_halves(blender)) {
        return NULL;
    }
    writer_line(body, "float wide%d[%d];\n$widen(wide%d, &from[%s], %d, has_avx2);", c, length, c,
                in_tile(blender, "i", channel), length);
    return str_format(blender->target->arena, "wide%d[j]", c);
}

/* `length` places from `i` on, of `count` channels from `first` on; which is NULL for 0. */
static void write_block(const Blender *blender, int length, const char *first, int count,
                        Writer *body) {
    const char *channels[MOST_CHANNELS];
    const char *values[MOST_CHANNELS];
    for (int c = 0; c < count; c++) {
        channels[c] = first ? first : str_from_wide(blender->target->arena, c);
        values[c] = write_widening(blender, length, channels[c], c, body);
    }
    if (length > 1) {
        open_block(blender, length, body);
    }
    const char *place = length > 1 ? "(i + j)" : "i";
    for (int c = 0; c < count; c++) {
        writer_line(body, "to[%s] %s %s;", in_image(blender, place, channels[c]), blender->update,
                    weighted(blender, place, channels[c], values[c]));
    }
    if (length > 1) {
        writer_close(body);
    }
}

/* A channel prefetches its own plane, and its share of the pixels. */
static void write_channel_prefetch(const Blender *blender, int length, const char *channel,
                                   Writer *body) {
    if (length >= BLOCK) {
        writer_line(body,
                    "$warm(&from[%s], %d, %d * sizeof *from);\n"
                    "$warm(&to[%s], ahead + %s * %d * (int64_t)sizeof *to, %d * sizeof *to);",
                    in_tile(blender, "i", channel), PLANE_AHEAD_BYTES, length,
                    in_image(blender, "i", "0"), channel, length, length);
    }
}

/* The planes from `c` on become pixels, `count` at a time, which is 4 or 8. */
static void write_transposing_block(const Blender *blender, int length, int count, Writer *body) {
    DType dtype = blender->plan->dtype;
    writer_open(body, "for (; c + %d <= %s; c += %d)", count,
                scope_operand(blender->scope, blender->lanes->size), count);
    writer_line(body, "$stitch_t planes[%d * %d];", count, length);
    writer_open(body, "for (int64_t k = 0; k < %d; k++)", count);
    write_channel_prefetch(blender, length, "(c + k)", body);
    const char *value = write_widening(blender, length, "(c + k)", 0, body);
    open_block(blender, length, body);
    writer_line(body, "planes[k * %d + j] = %s;", length,
                weighted(blender, "(i + j)", "(c + k)", value));
    writer_close(body);
    writer_close(body);
    writer_open(body, "for (int64_t j = 0; j < %d; j += 4)", length);
    writer_line(body, "$stitch_t pixels[4 * %d];\n%s(pixels, %d, &planes[j], %d%s);", count,
                count == 4 ? versions_define_transpose(blender->definitions, dtype)
                           : versions_define_wide_transpose(blender->definitions, dtype),
                count, length, count == 4 ? "" : ", has_avx2");
    for (int pixel = 0; pixel < 4; pixel++) {
        const char *place = str_format(blender->target->arena, "(i + j + %d)", pixel);
        writer_line(body, "for (int64_t k = 0; k < %d; k++) {\n    to[%s] %s pixels[%d + k];\n}",
                    count, in_image(blender, place, "(c + k)"), blender->update, count * pixel);
    }
    writer_close(body);
    writer_close(body);
}

/* Many channels go a few at a time, since the lines of more planes may not fit in the cache. */
static void write_channels(const Blender *blender, int length, Writer *body) {
    const StitchAxis *lanes = blender->lanes;
    if (!transposes(blender)) {
        write_block(blender, length, NULL, lanes ? (int)sym_value(lanes->size) : 1, body);
        return;
    }
    writer_add(body, "int64_t c = 0;");
    if (length >= BLOCK) {
        write_transposing_block(blender, length, 8, body);
    }
    if (length > 1) {
        write_transposing_block(blender, length, 4, body);
    }
    writer_open(body, "for (; c < %s; c++)", scope_operand(blender->scope, lanes->size));
    write_channel_prefetch(blender, length, "c", body);
    write_block(blender, length, "c", 1, body);
    writer_close(body);
}

/* Blocks of a fixed length become vector code at -O2. */
static void write_run(Blender *blender, bool sets, Writer *writer) {
    const Target *target = blender->target;
    Writer body = writer_new(target->arena, target->prefix);
    blender->update = sets ? "= 0 +" : "+=";
    writer_add(&body, "int64_t i = 0;");
    /* A compiler fills wide vectors only if the bytes that a block reads would fill one. */
    const int lengths[] = {dtype_size(blender->plan->tile_dtype) == 1 ? 2 * BLOCK : 0, BLOCK, 4, 1};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        int length = lengths[i];
        if (length == 0 || (length > 1 && target->options.small)) {
            continue;
        }
        writer_open(&body, "for (; i + %d <= count; i += %d)", length, length);
        if (length >= BLOCK && !transposes(blender)) {
            const char *span = str_from_wide(target->arena, length);
            writer_line(&body,
                        "$warm(&to[%s], ahead, %s * (int64_t)sizeof *to);\n"
                        "$warm(&from[%s], %d, %s * (int64_t)sizeof *from);",
                        in_image(blender, "i", "0"), in_image(blender, span, "0"),
                        in_tile(blender, "i", "0"), TILE_AHEAD_BYTES, in_tile(blender, span, "0"));
        }
        write_channels(blender, length, &body);
        writer_close(&body);
    }
    const char *head = str_format(
        target->arena,
        "void $%s_weighted%s(%s$stitch_t *restrict to, int64_t stride, int64_t ahead,\n"
        "    const $tile_t *restrict from, const $stitch_t *restrict weights, $stitch_t weight,\n"
        "    int64_t count%s)",
        sets ? "set" : "add", blender->suffix, target->sizes_parameter,
        asks_for_avx2(blender) ? ", bool has_avx2" : "");
    write_inline_function(
        target, head, (const char *[]){"sizes", "stride", "ahead", "weights", NULL}, &body, writer);
}

static void write_run_call(const Blender *blender, const char *verb, const char *first,
                           const char *count, int depth, Writer *body) {
    const StitchAxis *axis = &blender->canvas->axes[blender->run];
    Sym repeats = sym_int(sym_pool(axis->size), blender->repeats);
    const char *weights = "NULL";
    if (blender->has_weights) {
        weights = str_format(blender->target->arena, "&row[%s]", times(blender, first, repeats));
    }
    writer_line(body,
                "$%s_weighted%s(%s&image[to%d + %s * stride], stride, ahead, &tiles[from%d + %s],\n"
                "    %s, weight%d, %s%s);",
                verb, blender->suffix, blender->target->sizes_argument, depth, first, depth,
                times(blender, first, axis->tile_stride), weights, depth,
                times(blender, count, repeats), asks_for_avx2(blender) ? ", has_avx2" : "");
}

static void write_run_calls(const Blender *blender, int depth, Writer *body) {
    Arena *arena = blender->target->arena;
    int a = blender->run;
    const StitchAxis *axis = &blender->canvas->axes[a];
    Sym size = axis->size;
    bool sets = !stitch_clears(blender->canvas);
    if (sets && !blender->has_weights && !axis->window && is_whole(axis) &&
        sym_is_int(axis->margin, 0)) {
        const char *whole = scope_operand(blender->scope, size);
        writer_open(body, "if (fresh%d)", depth);
        write_run_call(blender, "set", "0", whole, depth, body);
        writer_reopen(body, "else");
        write_run_call(blender, "add", "0", whole, depth, body);
        writer_close(body);
        return;
    }
    const char *begin = str_format(arena, "kept[%d].begin", a);
    const char *end = str_format(arena, "kept[%d].end", a);
    writer_line(body, "const int64_t fresh = fresh%d ? kept[%d].fresh : %s;", depth, a, end);
    /* A short run takes less time than the tests of its length, unless that is a constant. */
    if (sets && sym_is_constant(size) && sym_value(size) <= SHORT_RUN &&
        !blender->target->options.small && !transposes(blender)) {
        const char *whole = scope_text(blender->scope, size);
        writer_open(body, "if (fresh == 0 && %s == %s)", end, whole);
        write_run_call(blender, "set", "0", whole, depth, body);
        writer_add(body, "continue;");
        writer_close(body);
    }
    writer_open(body, "if (%s < fresh)", begin);
    write_run_call(blender, "add", begin, str_format(arena, "(fresh - %s)", begin), depth, body);
    writer_close(body);
    if (sets) {
        writer_open(body, "if (fresh < %s)", end);
        write_run_call(blender, "set", "fresh", str_format(arena, "(%s - fresh)", end), depth,
                       body);
        writer_close(body);
    }
}

/* Opens the loop over an axis. What is known at each depth has that number in its name. */
static void open_axis(const Blender *blender, int a, int depth, Writer *body) {
    const StitchAxis *axis = &blender->canvas->axes[a];
    const char *i = str_format(blender->target->arena, "i%d", a);
    const char *along = times(blender, i, axis->step);
    writer_open(body, "for (int64_t %s = kept[%d].begin; %s < kept[%d].end; %s++)", i, a, i, a, i);
    writer_line(body,
                "const int64_t to%d = to%d + %s * axes[%d].stride, from%d = from%d + %s;\n"
                "const bool fresh%d = fresh%d && %s >= kept[%d].fresh;",
                depth + 1, depth, along, a, depth + 1, depth, times(blender, i, axis->tile_stride),
                depth + 1, depth, i, a);
    if (a == blender->canvas->row_axis) {
        writer_line(body, "const $stitch_t weight%d = weight%d * row[%s];", depth + 1, depth, i);
    } else if (axis->blends || axis->window) {
        writer_line(body,
                    "const $stitch_t weight%d = weight%d * (scratch[axes[%d].weights_at + %s] /\n"
                    "    scratch[axes[%d].sums_at + kept[%d].start + %s]);",
                    depth + 1, depth, a, i, a, a, along);
    } else {
        writer_line(body, "const $stitch_t weight%d = weight%d;", depth + 1, depth);
    }
}

/*
 * A tile's rows lie far apart in the image, where the processor's own prefetcher finds each too
 * late. So a run warms the place of a later one: in a later tile if tiles are small, else a few
 * rows on. `ahead` counts bytes.
 */
static void write_ahead(const Blender *blender, Writer *body) {
    const Canvas *canvas = blender->canvas;
    const StitchAxis *row = &canvas->axes[canvas->row_axis];
    int outer = NO_AXIS;
    for (int a = 0; a < canvas->rank; a++) {
        outer = canvas->axes[a].blends && a != canvas->row_axis ? a : outer;
    }
    int size = dtype_size(blender->plan->dtype);
    Sym row_bytes = sym_mul_int(sym_mul(row->size, row->stride), size);
    Wide usual = wide_max(sym_evaluate(row_bytes, blender->typical), 1);
    Wide tile_bytes = wide_mul(wide_max(sym_evaluate(canvas->tile_len, blender->typical), 1), size);
    const char *ahead = str_from_wide(blender->target->arena, IMAGE_AHEAD_BYTES);
    if (outer != NO_AXIS && tile_bytes <= SMALL_TILE_BYTES) {
        Wide tiles = wide_ceil_div(IMAGE_AHEAD_BYTES, tile_bytes);
        ahead = scope_text(blender->scope, sym_mul_int(row_bytes, tiles));
    } else if (outer != NO_AXIS && usual <= LONG_ROW_BYTES) {
        ahead = str_format(blender->target->arena, "%d * axes[%d].stride",
                           (int)(IMAGE_AHEAD_BYTES / usual + 1) * size, outer);
    }
    writer_line(body, "const int64_t ahead = %s;", ahead);
}

/* Where a tile is only a few long rows, dividing their weights is much of the work. */
static bool reuses_weights(const Blender *blender) {
    const Canvas *canvas = blender->canvas;
    Wide row = sym_evaluate(canvas->axes[canvas->row_axis].size, blender->typical);
    return !blender->target->options.small && !stitch_clears(canvas) && row > SHORT_RUN &&
           sym_evaluate(canvas->tile_len, blender->typical) / row < BLOCK;
}

/* C for the tile's place among the windows along an axis. */
static const char *window_along(const Blender *blender, int a) {
    const StitchAxis *axis = &blender->canvas->axes[a];
    if (!axis->window) {
        return "0";
    }
    return str_format(blender->target->arena, "(first + n) / %s %% %s",
                      scope_operand(blender->scope, axis->apart),
                      scope_operand(blender->scope, axis->count));
}

static void write_row_weights(const Blender *blender, Writer *body) {
    int a = blender->canvas->row_axis;
    if (reuses_weights(blender)) {
        writer_open(body, "if (!$weighs_as_last(%scanvas, %d, %s))",
                    blender->target->sizes_argument, a, window_along(blender, a));
    }
    writer_line(body, "$weigh_row(&axes[%d], &kept[%d], %d, scratch, row);", a, a,
                blender->repeats);
    if (reuses_weights(blender)) {
        writer_close(body);
    }
}

static void write_tiles(const Blender *blender, Writer *writer) {
    const Target *target = blender->target;
    const Canvas *canvas = blender->canvas;
    Writer body = writer_new(target->arena, target->prefix);
    writer_line(&body,
                "const $axis *const axes = canvas->axes;\n"
                "const int64_t stride = axes[%d].step * axes[%d].stride;",
                blender->run, blender->run);
    write_ahead(blender, &body);
    writer_line(&body, "$stitch_t *const row = &scratch[%s];",
                scope_text(blender->scope, canvas->row_at));
    writer_open(&body, "for (int64_t n = 0; n < count; n++)");
    writer_line(&body, "$stretch kept[$STITCH_RANK];\nint64_t to0 = -offset;");
    for (int a = 0; a < canvas->rank; a++) {
        writer_line(&body,
                    "kept[%d] = $stretch_of(%scanvas, %d, %s);\n"
                    "to0 += kept[%d].start * axes[%d].stride;",
                    a, target->sizes_argument, a, window_along(blender, a), a, a);
    }
    writer_line(&body,
                "const int64_t from0 = n * canvas->tile_len + %s;\n"
                "const bool fresh0 = true;\nconst $stitch_t weight0 = 1;",
                scope_operand(blender->scope, canvas->tile_origin));
    write_row_weights(blender, &body);
    int depth = 0;
    for (int a = 0; a < canvas->rank; a++) {
        if (a != blender->run && a != blender->pixel) {
            open_axis(blender, a, depth++, &body);
        }
    }
    write_run_calls(blender, depth, &body);
    while (body.depth > 0) {
        writer_close(&body);
    }
    VersionedFunction function = {str_format(target->arena, "$add_tiles%s", blender->suffix),
                                  PARAMETERS, ARGUMENTS, (const char *[]){"first", NULL}};
    versions_write(target, function, &body, writer);
}

void stitch_write_loops(const Target *target, const StitchPlan *plan, Definitions *definitions,
                        Writer *writer) {
    Writer body = writer_new(target->arena, target->prefix);
    versions_define_warm(definitions);
    for (size_t i = 0; i < target->variants.count; i++) {
        Blender blender = {target,
                           plan,
                           definitions,
                           &plan->variants[i],
                           scope_new(target, NULL),
                           .typical = target->variants.items[i].typical,
                           .suffix = target->variants.items[i].suffix};
        choose_run(&blender);
        if (widens_halves(&blender) && !code_mentions(writer_string(writer), "_mm256_cvtph_ps")) {
            writer_line(writer, WIDEN, stitch_value(target, plan, definitions, "from[i]"));
            writer_blank(writer);
        }
        if (reuses_weights(&blender) &&
            !code_mentions(writer_string(writer), writer_expand(writer, "$weighs_as_last"))) {
            target_write_template(target, WEIGHS_AS_LAST, writer);
            writer_blank(writer);
        }
        write_run(&blender, false, writer);
        if (!stitch_clears(blender.canvas)) {
            write_run(&blender, true, writer);
        }
        write_tiles(&blender, writer);
        if (target->variants.count > 1) {
            writer_open(&body, "if (canvas->variant == %zu)", i + 1);
        }
        writer_line(&body, "$add_tiles%s(%s%s);", blender.suffix, target->sizes_argument,
                    ARGUMENTS);
        if (target->variants.count > 1) {
            writer_close(&body);
        }
    }
    writer_comment(
        writer,
        "A band starts at `offset`, counted from the image's corner in the band's strides.");
    const char *head =
        str_format(target->arena, "void $blend_tiles(%s%s)", target->sizes_parameter, PARAMETERS);
    write_static_function(writer, head, (const char *[]){NULL}, &body);
}
