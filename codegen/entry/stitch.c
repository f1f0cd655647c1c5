#include "codegen/entry/stitch.h"

#include "codegen/entry/api.h"
#include "codegen/entry/geometry.h"
#include "codegen/entry/stitch_loops.h"

#include "codegen/entry/stitch.c.inc"

void stitch_declare(const Target *target, const StitchPlan *plan, Writer *writer) {
    writer_blank(writer);
    writer_comment(writer, "%s", stitch_description(target, plan));
    writer_line(writer, "typedef %s $tile_t; /* %s */\ntypedef %s $stitch_t;",
                c_type(plan->tile_dtype), stitch_tile_meaning(target, plan), c_type(plan->dtype));
    writer_blank(writer);
    writer_comment(writer, "One image in the making. Its members are private.");
    writer_open(writer, "typedef struct");
    writer_template(writer, target_has_sizes(target) ? "$sizes sizes;" : "");
    writer_line(writer, "$stitch_t *image, *scratch;\nsize_t windows_added;");
    writer->depth--;
    writer_line(writer, "} $stitcher;");
    api_declare(target, API_STITCH_IMAGE_LEN, API_STITCH_FINISH, writer);
    writer_blank(writer);
    writer_template(writer, BAND_TYPES);
    api_declare(target, API_STITCH_BAND_LEN, API_STITCH_BAND_FINISH, writer);
}

static const char *list_text(Scope *scope, const Sym *numbers, size_t count) {
    Text text = {.arena = scope->target->arena};
    for (size_t i = 0; i < count; i++) {
        text_add_format(&text, "%s%s", i ? ", " : "", scope_text(scope, numbers[i]));
    }
    return text_string(&text);
}

static const char *by_buffer(Scope *scope, Sym in_band, Sym in_image) {
    const char *whole = scope_text(scope, in_image);
    return in_band == in_image ? whole
                               : str_format(scope->target->arena, "in_bands ? %s : %s",
                                            scope_text(scope, in_band), whole);
}

/* C++ has no designated initializers before 2020, so comments name the members. */
static void write_axis(Scope *scope, const StitchAxis *axis, Writer *writer) {
    const Sym image[] = {axis->length, axis->low, axis->high};
    const Sym windows[] = {axis->count, axis->apart, axis->lowest, axis->highest};
    const Sym tile[] = {axis->size, axis->step, axis->margin};
    const Sym scratch[] = {axis->weights_at, axis->sums_at};
    writer_line(
        writer,
        "{%d, %s, %s, /* place, blends, length, low, high */\n"
        " %s, %s, /* held, stride */\n"
        " %s, /* count, apart, lowest, highest */\n"
        " %s, /* size, step, margin */\n"
        " %s}, /* weights_at, sums_at */",
        axis->place, axis->blends ? "true" : "false", list_text(scope, image, COUNT_OF(image)),
        by_buffer(scope, axis->band_length, axis->length),
        by_buffer(scope, axis->band_stride, axis->stride),
        list_text(scope, windows, COUNT_OF(windows)), list_text(scope, tile, COUNT_OF(tile)),
        list_text(scope, scratch, COUNT_OF(scratch)));
}

static const char *canvas_statements(const Target *target, const StitchPlan *plan, size_t number) {
    const Canvas *canvas = &plan->variants[number];
    Scope *scope = scope_new(target, NULL);
    Writer writer = writer_new(target->arena, target->prefix);
    writer_open(&writer, "const $canvas canvas =");
    writer_open(&writer, "%s", "");
    for (int a = 0; a < canvas->rank; a++) {
        write_axis(scope, &canvas->axes[a], &writer);
    }
    writer.depth--;
    writer_line(&writer,
                "},\n%s, /* image_len */\n%s, /* buffer_len */\n%s, /* tile_len */\n"
                "%s, /* scratch_len */\n%d, %d, %s, /* variant, band_axis, clears */",
                scope_text(scope, canvas->image_len),
                by_buffer(scope, canvas->band_len, canvas->image_len),
                scope_text(scope, canvas->tile_len), scope_text(scope, canvas->scratch_len),
                (int)number + 1, canvas->band_axis, stitch_clears(canvas) ? "true" : "false");
    writer.depth--;
    writer_add(&writer, "};\nreturn canvas;");
    return writer_string(&writer);
}

static const char *start_statements(const Target *target, const StitchPlan *plan, size_t number) {
    const Canvas *canvas = &plan->variants[number];
    Writer writer = writer_new(target->arena, target->prefix);
    for (int a = 0; a < canvas->rank; a++) {
        const StitchAxis *axis = &canvas->axes[a];
        if (!sym_is_int(axis->start, 0)) {
            Scope *scope = scope_new(target, NULL);
            scope_bind(scope, axis->window, "window");
            writer_line(&writer, "if (axis == %d) {\n    return %s;\n}", a,
                        scope_text(scope, axis->start));
        }
    }
    writer_add(&writer, "return 0;");
    return writer_string(&writer);
}

static const char *tile_shape_statements(const Target *target, const StitchPlan *plan,
                                         size_t number) {
    const Canvas *canvas = &plan->variants[number];
    const Shape *shape = &canvas->tile_shape;
    return str_format(
        target->arena, "const int64_t numbers[] = {%s};\nreturn %sreport(numbers, %d, shape);",
        shape->rank ? list_text(scope_new(target, NULL), shape->sizes, (size_t)shape->rank) : "1",
        target->prefix, shape->rank);
}

void stitch_write_cases(const Target *target, const StitchPlan *plan, const char *variant,
                        const char *(*statements)(const Target *, const StitchPlan *, size_t),
                        Writer *writer) {
    size_t last = target->variants.count - 1;
    for (size_t i = 0; i < last; i++) {
        writer_open(writer, "if (%s == %zu)", variant, i + 1);
        writer_add(writer, statements(target, plan, i));
        writer_close(writer);
    }
    writer_add(writer, statements(target, plan, last));
}

static void write_places(const Target *target, const StitchPlan *plan, Writer *writer) {
    Arena *arena = target->arena;
    Writer body = writer_new(arena, target->prefix);
    stitch_write_cases(target, plan, "g->variant", canvas_statements, &body);
    write_static_function(writer,
                          str_format(arena,
                                     "$canvas $canvas_of(%sconst $geometry *g, bool in_bands)",
                                     target->sizes_parameter),
                          (const char *[]){"sizes", "g", "in_bands", NULL}, &body);

    body = writer_new(arena, target->prefix);
    stitch_write_cases(target, plan, "canvas->variant", start_statements, &body);
    writer_comment(writer, "Where in the image a window starts, by its number along one axis.");
    write_static_function(
        writer,
        str_format(
            arena,
            "inline int64_t $window_start(%sconst $canvas *canvas, int axis, int64_t window)",
            target->sizes_parameter),
        (const char *[]){"sizes", "canvas", "axis", "window", NULL}, &body);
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
    write_static_function(writer, "inline double $taper(double place)",
                          (const char *[]){"place", NULL}, &body);
}

static void write_canvas_lookup(const Target *target, const char *refusal, const char *in_bands,
                                Writer *writer) {
    geometry_write_lookup(target, refusal, writer);
    writer_line(writer, "const $canvas canvas = $canvas_of(%s&g, %s);", target->sizes_argument,
                in_bands);
}

static void write_queries(const Target *target, const StitchPlan *plan, Writer *writer) {
    static const struct {
        ApiFunction function;
        const char *member;
    } LENGTHS[] = {{API_STITCH_IMAGE_LEN, "image_len"},
                   {API_STITCH_TILE_LEN, "tile_len"},
                   {API_STITCH_SCRATCH_LEN, "scratch_len"},
                   {API_STITCH_BAND_LEN, "buffer_len"}};
    for (size_t i = 0; i < COUNT_OF(LENGTHS); i++) {
        bool in_bands = LENGTHS[i].function == API_STITCH_BAND_LEN;
        api_define(target, LENGTHS[i].function, writer);
        write_canvas_lookup(target, "0", in_bands ? "true" : "false", writer);
        api_return(str_format(target->arena, "$to_size(canvas.%s)", LENGTHS[i].member), writer);
    }
    api_define(target, API_STITCH_SHAPE, writer);
    write_canvas_lookup(target, "-1", "false", writer);
    writer_line(writer, "for (int a = 0; shape && a < $STITCH_RANK; a++) {\n"
                        "    shape[canvas.axes[a].place] = canvas.axes[a].length;\n"
                        "}");
    api_return("$STITCH_RANK", writer);

    api_define(target, API_STITCH_TILE_SHAPE, writer);
    if (target_has_sizes(target)) {
        geometry_write_lookup(target, "-1", writer);
    }
    stitch_write_cases(target, plan, "g.variant", tile_shape_statements, writer);
    writer_close(writer);
}

void stitch_open(const Target *target, const char *stitcher, const char *in_bands, Writer *writer) {
    api_refuse(str_format(target->arena, "!%s->image", stitcher), "OUT_OF_ORDER", writer);
    if (target_has_sizes(target)) {
        writer_line(writer, "const $sizes *sizes = &%s->sizes;", stitcher);
    }
    write_canvas_lookup(target, NULL, in_bands, writer);
}

void stitch_check_begin(const Target *target, const char *buffer, const char *in_bands,
                        Writer *writer) {
    write_canvas_lookup(target, NULL, in_bands, writer);
    writer_template(writer, code_replace(target->arena, CHECK_BEGIN, "buffer", buffer));
}

void stitch_check_finish(const Target *target, const char *in_bands, Writer *writer) {
    api_refuse("!stitcher", "NULL_POINTER", writer);
    stitch_open(target, "stitcher", in_bands, writer);
    api_refuse("stitcher->windows_added != $to_size(g.window_count)", "OUT_OF_ORDER", writer);
}

static void write_shared(const Target *target, Writer *writer) {
    writer_blank(writer);
    writer_open(writer,
                "static $status $begin_stitcher(%s$stitcher *stitcher, bool in_bands,\n"
                "    $stitch_t *buffer, size_t buffer_len, $stitch_t *scratch, size_t scratch_len)",
                target->sizes_parameter);
    stitch_check_begin(target, "buffer", "in_bands", writer);
    target_write_template(target, BEGIN, writer);
    writer_add(writer, target_has_sizes(target) ? "stitcher->sizes = *sizes;" : "");
    api_return("$STATUS_OK", writer);

    writer_open(
        writer,
        "static $status $finish_stitcher($stitcher *stitcher, bool in_bands, size_t *uncovered)");
    stitch_check_finish(target, "in_bands", writer);
    target_write_template(target, FINISH, writer);
    api_return("$STATUS_OK", writer);
}

static void write_add(const Target *target, bool in_bands, Writer *writer) {
    const char *stitcher = in_bands ? "shared" : "stitcher";
    api_define(target, in_bands ? API_STITCH_BAND_ADD : API_STITCH_ADD, writer);
    api_refuse("!stitcher || !tiles", "NULL_POINTER", writer);
    writer_template(writer, in_bands ? "$stitcher *const shared = &stitcher->shared;" : "");
    stitch_open(target, stitcher, in_bands ? "true" : "false", writer);
    writer_line(writer,
                "const $status status =\n"
                "    $check_tiles(%s, &canvas, g.window_count, tiles, tiles_len, first, count);\n"
                "if (status != $STATUS_OK) {\n"
                "    return status;\n"
                "}",
                stitcher);
    target_write_template(target, in_bands ? ADD_TO_BAND : ADD, writer);
    api_return("$STATUS_OK", writer);
}

static void write_whole(const Target *target, Writer *writer) {
    api_define(target, API_STITCH_BEGIN, writer);
    api_return(
        str_format(target->arena,
                   "$begin_stitcher(%sstitcher, false, image, image_len, scratch, scratch_len)",
                   target->sizes_argument),
        writer);
    write_add(target, false, writer);
    api_define(target, API_STITCH_FINISH, writer);
    api_return("$finish_stitcher(stitcher, false, uncovered)", writer);
}

static void write_banded(const Target *target, Writer *writer) {
    target_write_template(target, BANDS, writer);
    api_define(target, API_STITCH_BAND_BEGIN, writer);
    target_write_template(target, BEGIN_BANDS, writer);
    api_return("status", writer);
    write_add(target, true, writer);
    api_define(target, API_STITCH_BAND_FINISH, writer);
    api_return("$finish_stitcher(stitcher ? &stitcher->shared : NULL, true, uncovered)", writer);
}

void stitch_write_canvas(const Target *target, const StitchPlan *plan, Writer *writer) {
    writer_template(writer, TYPES);
    writer_line(writer, "\nstatic const $stitch_t $uncovered_value = %s;\n\n", plan->fill);
    write_places(target, plan, writer);
    write_taper(target, writer);
    target_write_template(target, KEEPING, writer);
    writer_blank(writer);
    writer_template(writer, CHECK_TILES);
    writer_blank(writer);
}

void stitch_write(const Target *target, const StitchPlan *plan, Definitions *definitions,
                  Writer *writer) {
    stitch_write_canvas(target, plan, writer);
    const char *const parts[] = {WEIGHING, FILLING};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        target_write_template(target, parts[i], writer);
        writer_blank(writer);
    }
    stitch_write_loops(target, plan, definitions, writer);
    write_queries(target, plan, writer);
    write_shared(target, writer);
    write_whole(target, writer);
    write_banded(target, writer);
}
