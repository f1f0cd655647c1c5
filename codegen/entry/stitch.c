#include "codegen/entry/stitch.h"

#include <string.h>

#include "codegen/entry/api.h"
#include "codegen/entry/geometry.h"

#include "codegen/entry/stitch.c.inc"

/* Lines in which `@` stands for the sizes as a first argument. */
static void write_sized(const Target *target, const char *lines, Writer *writer) {
    const char *mark = strchr(lines, '@');
    writer_template(writer, str_format(target->arena, "%.*s%s%s", (int)(mark - lines), lines,
                                       target->sizes_argument, mark + 1));
}

static void write_axis(Scope *scope, const StitchAxis *axis, Writer *writer) {
    const struct {
        const char *name;
        Sym value;
    } members[] = {
        {"length", axis->length},
        {"stride", axis->stride},
        {"low", axis->low},
        {"high", axis->high},
        {"count", axis->count},
        {"apart", axis->apart},
        {"size", axis->size},
        {"step", axis->step},
        {"margin", axis->margin},
        {"tile_stride", axis->tile_stride},
        {"weights_at", axis->weights_at},
        {"sums_at", axis->sums_at},
        {"lowest", axis->lowest},
        {"highest", axis->highest},
    };
    writer_open(writer, "%s", "");
    writer_line(writer, ".place = %d, .blends = %s,", axis->place, axis->blends ? "true" : "false");
    for (size_t i = 0; i < COUNT_OF(members); i += 2) {
        writer_line(writer, ".%s = %s, .%s = %s,", members[i].name,
                    scope_text(scope, members[i].value), members[i + 1].name,
                    scope_text(scope, members[i + 1].value));
    }
    writer->depth--;
    writer_add(writer, "},");
}

static const char *canvas_statement(const Target *target, const StitchPlan *plan,
                                    const Canvas *variant) {
    Scope *scope = scope_new(target, NULL);
    Writer writer = writer_new(target->arena, target->prefix);
    writer_open(&writer, "canvas = ($canvas)");
    writer_open(&writer, ".axes =");
    for (int a = 0; a < plan->rank; a++) {
        write_axis(scope, &variant->axes[a], &writer);
    }
    writer.depth--;
    writer_line(&writer,
                "},\n.tile_origin = %s,\n.image_len = %s,\n.tile_len = %s,\n.scratch_len = %s,",
                scope_text(scope, variant->tile_origin), scope_text(scope, variant->image_len),
                scope_text(scope, variant->tile_len), scope_text(scope, variant->scratch_len));
    writer.depth--;
    writer_add(&writer, "};");
    return writer_string(&writer);
}

static const char *start_statements(const Target *target, const StitchPlan *plan,
                                    const Canvas *variant) {
    Writer writer = writer_new(target->arena, target->prefix);
    for (int a = 0; a < plan->rank; a++) {
        const StitchAxis *axis = &variant->axes[a];
        if (!sym_is_int(axis->start, 0)) {
            Scope *scope = scope_new(target, NULL);
            scope_bind(scope, axis->window, "window");
            writer_line(&writer, "if (axis == %d) {\n    return %s;\n}", a,
                        scope_text(scope, axis->start));
        }
    }
    return writer.text.length ? writer_string(&writer) : NULL;
}

static void write_places(const Target *target, const StitchPlan *plan, Writer *writer) {
    static const char *const PARAMETERS[] = {"sizes", "g", "axis", "window", NULL};
    Arena *arena = target->arena;
    const char **canvases = ARENA_ARRAY(arena, const char *, target->variants.count);
    const char **starts = ARENA_ARRAY(arena, const char *, target->variants.count);
    for (size_t i = 0; i < target->variants.count; i++) {
        canvases[i] = canvas_statement(target, plan, &plan->variants[i]);
        starts[i] = start_statements(target, plan, &plan->variants[i]);
    }
    Writer body = writer_new(arena, target->prefix);
    writer_line(&body, "$canvas canvas = {.image_len = 0};");
    geometry_write_dispatch(target, canvases, &body);
    writer_add(&body, "return canvas;");
    write_static_function(
        writer, str_format(arena, "$canvas $canvas_of(%s$geometry g)", target->sizes_parameter),
        PARAMETERS, &body);

    body = writer_new(arena, target->prefix);
    geometry_write_dispatch(target, starts, &body);
    writer_add(&body, "return 0;");
    writer_comment(writer, "Where in the image a window starts, by its number along one axis.");
    write_static_function(
        writer,
        str_format(arena, "int64_t $window_start(%s$geometry g, int axis, int64_t window)",
                   target->sizes_parameter),
        PARAMETERS, &body);
}

static void write_taper(const Target *target, Writer *writer) {
    const StitchSpec *spec = &target->spec->stitch;
    Writer body = writer_new(target->arena, NULL);
    if (spec->blend == BLEND_HANN) {
        writer_add(&body,
                   "const double root = sin(3.141592653589793 * place);\nreturn root * root;");
    } else if (spec->blend == BLEND_GAUSSIAN) {
        writer_line(&body,
                    "const double away = (place - 0.5) / %s;\nreturn exp(-0.5 * away * away);",
                    c_double(target->arena, spec->sigma));
    } else {
        writer_add(&body, "return 1;");
    }
    writer_comment(writer, "The weight at a place between 0 and 1 in a window, ends not included.");
    write_static_function(writer, "double $taper(double place)", (const char *[]){"place", NULL},
                          &body);
}

static void write_canvas_lookup(const Target *target, const char *refusal, Writer *writer) {
    geometry_write_lookup(target, refusal, writer);
    writer_line(writer, "const $canvas canvas = $canvas_of(%sg);", target->sizes_argument);
}

static void write_queries(const Target *target, Writer *writer) {
    static const char *const LENGTHS[] = {"image_len", "tile_len", "scratch_len"};
    for (size_t i = 0; i < COUNT_OF(LENGTHS); i++) {
        api_define(target, API_STITCH_IMAGE_LEN + i, writer);
        write_canvas_lookup(target, "0", writer);
        api_return(str_format(target->arena, "$to_size(canvas.%s)", LENGTHS[i]), writer);
    }
    api_define(target, API_STITCH_SHAPE, writer);
    write_canvas_lookup(target, "-1", writer);
    writer_line(writer, "for (int a = 0; shape && a < $STITCH_RANK; a++) {\n"
                        "    shape[canvas.axes[a].place] = canvas.axes[a].length;\n"
                        "}");
    api_return("$STITCH_RANK", writer);
}

static void write_begin(const Target *target, Writer *writer) {
    api_define(target, API_STITCH_BEGIN, writer);
    write_canvas_lookup(target, NULL, writer);
    api_refuse("!stitcher || !image || !scratch", "NULL_POINTER", writer);
    api_refuse("!$holds(image_len, canvas.image_len, sizeof *image) ||\n"
               "    !$holds(scratch_len, canvas.scratch_len, sizeof *scratch)",
               "SHORT_BUFFER", writer);
    writer_add(writer,
               "const size_t image_bytes = (size_t)canvas.image_len * sizeof *image;\n"
               "const size_t scratch_bytes = (size_t)canvas.scratch_len * sizeof *scratch;");
    api_refuse("$overlap(image, image_bytes, scratch, scratch_bytes)", "OVERLAP", writer);
    write_sized(target, BEGIN, writer);
    writer_line(writer, "*stitcher = ($stitcher){%s.image = image, .scratch = scratch};",
                target_has_sizes(target) ? ".sizes = *sizes, " : "");
    api_return("$STATUS_OK", writer);
}

static void open_stitcher(const Target *target, ApiFunction function, Writer *writer) {
    api_define(target, function, writer);
    api_refuse(function == API_STITCH_ADD ? "!stitcher || !tiles" : "!stitcher", "NULL_POINTER",
               writer);
    api_refuse("!stitcher->image", "OUT_OF_ORDER", writer);
    writer_template(writer,
                    target_has_sizes(target) ? "const $sizes *sizes = &stitcher->sizes;" : "");
    write_canvas_lookup(target, NULL, writer);
}

static void write_add(const Target *target, Writer *writer) {
    open_stitcher(target, API_STITCH_ADD, writer);
    api_refuse("first != stitcher->windows_added", "OUT_OF_ORDER", writer);
    api_refuse("count > $to_size(g.window_count) - first", "BAD_RANGE", writer);
    api_refuse("!$holds(tiles_len, (int64_t)count * canvas.tile_len, sizeof *tiles)",
               "SHORT_BUFFER", writer);
    writer_add(writer, "const size_t bytes = count * (size_t)canvas.tile_len * sizeof *tiles;");
    api_refuse(
        "$overlap(tiles, bytes, stitcher->image, (size_t)canvas.image_len * sizeof *tiles) ||\n"
        "    $overlap(tiles, bytes, stitcher->scratch, (size_t)canvas.scratch_len * sizeof *tiles)",
        "OVERLAP", writer);
    write_sized(target, ADD, writer);
    api_return("$STATUS_OK", writer);
}

static void write_finish(const Target *target, const StitchPlan *plan, Writer *writer) {
    open_stitcher(target, API_STITCH_FINISH, writer);
    api_refuse("stitcher->windows_added != $to_size(g.window_count)", "OUT_OF_ORDER", writer);
    writer_template(writer, FINISH);
    writer_line(writer,
                "if (covered < canvas.image_len) {\n"
                "    $fill_uncovered(canvas.axes, $STITCH_RANK, stitcher->scratch, true, %s,\n"
                "        stitcher->image);\n"
                "}\n"
                "stitcher->image = NULL;",
                plan->fill);
    api_return("$STATUS_OK", writer);
}

void stitch_write(const Target *target, const StitchPlan *plan, Writer *writer) {
    writer_template(writer, TYPES);
    writer_blank(writer);
    write_places(target, plan, writer);
    write_taper(target, writer);
    writer_template(writer, BLENDING);
    write_queries(target, writer);
    write_begin(target, writer);
    write_add(target, writer);
    write_finish(target, plan, writer);
}
