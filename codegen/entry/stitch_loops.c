/*
 * A tile is added a run at a time. A run goes along the image's last axis that blends, and takes
 * the channels that follow it there if they are few; if they are many, and side by side in the
 * tile too, they are the run. Each weight is divided by the sum at its place beforehand, so the
 * image needs no last pass. The part of a run that no earlier window has reached is set and not
 * added to, so the image needs no first pass either.
 */
#include "codegen/entry/stitch_loops.h"

enum {
    NO_AXIS = -1,
    BLOCK = 16
};

typedef struct {
    const Target *target;
    const StitchPlan *plan;
    Definitions *definitions;
    const Canvas *canvas;
    Scope *scope;
    const char *suffix;    /* of the functions' names */
    const char *attribute; /* of the functions */
    int run, pixel;        /* axes; a run takes all of `pixel` at each place, if there is one */
    int repeats;           /* of each weight, if a run's pixels are one stretch in both buffers */
    bool has_weights;      /* the run's axis blends */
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
    }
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

static void write_element(const Blender *blender, const char *index, bool sets, Writer *body) {
    Arena *arena = blender->target->arena;
    const StitchAxis *run = &blender->canvas->axes[blender->run];
    const StitchAxis *pixel = blender->pixel == NO_AXIS || blender->repeats > 1
                                  ? NULL
                                  : &blender->canvas->axes[blender->pixel];
    Sym stride = run_stride(blender);
    const char *to =
        stride ? times(blender, index, stride) : str_format(arena, "%s * stride", index);
    const char *from = blender->repeats > 1 ? index : times(blender, index, run->tile_stride);
    const char *weight =
        blender->has_weights ? str_format(arena, "weight * weights[%s]", index) : "weight";
    for (Wide c = 0; c < (pixel ? sym_value(pixel->size) : 1); c++) {
        const char *target = to;
        const char *source = from;
        if (c > 0) {
            target = str_format(arena, "%s + %s", to, sym_text(sym_mul_int(pixel->stride, c)));
            source = str_format(arena, "%s + %s", from,
                                scope_operand(blender->scope, sym_mul_int(pixel->tile_stride, c)));
        }
        writer_line(body, "to[%s] %s %s * %s;", target, sets ? "= 0 +" : "+=", weight,
                    stitch_value(blender->target, blender->plan, blender->definitions,
                                 str_format(arena, "from[%s]", source)));
    }
}

static void write_run(const Blender *blender, bool sets, Writer *writer) {
    const Target *target = blender->target;
    Writer body = writer_new(target->arena, target->prefix);
    writer_add(&body, "int64_t i = 0;");
    for (int block = BLOCK; block > 1 && !target->options.small; block /= 4) {
        writer_open(&body, "for (; i + %d <= count; i += %d)", block, block);
        writer_open(&body, "for (int64_t j = 0; j < %d; j++)", block);
        write_element(blender, "(i + j)", sets, &body);
        writer_close(&body);
        writer_close(&body);
    }
    writer_open(&body, "for (; i < count; i++)");
    write_element(blender, "i", sets, &body);
    writer_close(&body);
    const char *head = str_format(
        target->arena,
        "inline %svoid $%s_weighted%s(%s$stitch_t *restrict to, int64_t stride,\n"
        "    const $tile_t *restrict from, const $stitch_t *restrict weights, $stitch_t weight,\n"
        "    int64_t count)",
        blender->attribute, sets ? "set" : "add", blender->suffix, target->sizes_parameter);
    write_static_function(writer, head, (const char *[]){"sizes", "stride", "weights", NULL},
                          &body);
}

static void write_run_calls(const Blender *blender, int depth, Writer *body) {
    Arena *arena = blender->target->arena;
    int a = blender->run;
    const StitchAxis *axis = &blender->canvas->axes[a];
    Sym repeats = sym_int(sym_pool(axis->size), blender->repeats);
    writer_line(body, "const int64_t fresh = fresh%d ? kept[%d].fresh : kept[%d].end;", depth, a,
                a);
    const char *bounds[] = {str_format(arena, "kept[%d].begin", a), "fresh",
                            str_format(arena, "kept[%d].end", a)};
    for (int sets = 0; sets < (stitch_clears(blender->canvas) ? 1 : 2); sets++) {
        const char *first = bounds[sets];
        const char *count = str_format(arena, "(%s - %s)", bounds[sets + 1], first);
        writer_open(body, "if (%s < %s)", first, bounds[sets + 1]);
        writer_line(body,
                    "$%s_weighted%s(%s&image[to%d + %s * stride], stride, &tiles[from%d + %s],\n"
                    "    %s, weight%d, %s);",
                    sets ? "set" : "add", blender->suffix, blender->target->sizes_argument, depth,
                    first, depth, times(blender, first, axis->tile_stride),
                    blender->has_weights
                        ? str_format(arena, "&row[%s]", times(blender, first, repeats))
                        : "NULL",
                    depth, times(blender, count, repeats));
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
    if (axis->blends || axis->window) {
        writer_line(body,
                    "const $stitch_t weight%d = weight%d * (scratch[axes[%d].weights_at + %s] /\n"
                    "    scratch[axes[%d].sums_at + kept[%d].start + %s]);",
                    depth + 1, depth, a, i, a, a, along);
    } else {
        writer_line(body, "const $stitch_t weight%d = weight%d;", depth + 1, depth);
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
    if (blender->has_weights) {
        writer_line(&body, "$stitch_t *const row = &scratch[%s];",
                    scope_text(blender->scope, canvas->row_at));
    }
    writer_open(&body, "for (int64_t n = 0; n < count; n++)");
    writer_line(&body, "$stretch kept[$STITCH_RANK];\nint64_t to0 = -offset;");
    for (int a = 0; a < canvas->rank; a++) {
        const StitchAxis *axis = &canvas->axes[a];
        const char *window = "0";
        if (axis->window) {
            window = str_format(target->arena, "(first + n) / %s %% %s",
                                scope_operand(blender->scope, axis->apart),
                                scope_operand(blender->scope, axis->count));
        }
        writer_line(&body,
                    "kept[%d] = $stretch_of(%scanvas, %d, %s);\n"
                    "to0 += kept[%d].start * axes[%d].stride;",
                    a, target->sizes_argument, a, window, a, a);
    }
    writer_line(&body,
                "const int64_t from0 = n * canvas->tile_len + %s;\n"
                "const bool fresh0 = true;\nconst $stitch_t weight0 = 1;",
                scope_operand(blender->scope, canvas->tile_origin));
    if (blender->has_weights) {
        writer_line(&body, "$weigh_row(&axes[%d], &kept[%d], %d, scratch, row);", blender->run,
                    blender->run, blender->repeats);
    }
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
    const char *head =
        str_format(target->arena,
                   "%svoid $blend%s(%sconst $canvas *canvas,\n"
                   "    int64_t first, int64_t count, const $tile_t *tiles, $stitch_t *scratch,\n"
                   "    $stitch_t *image, int64_t offset)",
                   blender->attribute, blender->suffix, target->sizes_parameter);
    write_static_function(writer, head, (const char *[]){"first", NULL}, &body);
}

void stitch_write_loops(const Target *target, const StitchPlan *plan, Definitions *definitions,
                        Writer *writer) {
    Writer body = writer_new(target->arena, target->prefix);
    for (size_t i = 0; i < target->variants.count; i++) {
        Blender blender = {target,
                           plan,
                           definitions,
                           &plan->variants[i],
                           scope_new(target, NULL),
                           .suffix = target->variants.items[i].suffix,
                           .attribute = ""};
        choose_run(&blender);
        write_run(&blender, false, writer);
        if (!stitch_clears(blender.canvas)) {
            write_run(&blender, true, writer);
        }
        write_tiles(&blender, writer);
        if (target->variants.count > 1) {
            writer_open(&body, "if (canvas->variant == %zu)", i + 1);
        }
        writer_line(&body, "$blend%s(%scanvas, first, count, tiles, scratch, image, offset);",
                    blender.suffix, target->sizes_argument);
        if (target->variants.count > 1) {
            writer_close(&body);
        }
    }
    writer_comment(
        writer,
        "A band starts at `offset`, counted from the image's corner in the band's strides.");
    const char *head =
        str_format(target->arena,
                   "void $blend_tiles(%sconst $canvas *canvas,\n"
                   "    int64_t first, int64_t count, const $tile_t *tiles, $stitch_t *scratch,\n"
                   "    $stitch_t *image, int64_t offset)",
                   target->sizes_parameter);
    write_static_function(writer, head, (const char *[]){NULL}, &body);
}
