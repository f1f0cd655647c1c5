#include "codegen/entry/api.h"

#include <string.h>

#include "codegen/entry/selection.h"

const ApiStatus API_STATUSES[] = {
    {"OK", "success"},
    {"NULL_POINTER", "a pointer is null"},
    {"SHORT_BUFFER", "a buffer is too short"},
    {"OVERLAP", "the buffers overlap"},
    {"BAD_SIZES", "the spec does not allow these sizes"},
    {"BAD_RANGE", "there is no such window"},
    {"OUT_OF_ORDER", "each window must be stitched once, in order, between begin and finish"},
    {"LAUNCH_FAILED", "a CUDA kernel could not be launched"},
    {NULL, NULL},
};

static const struct {
    const char *result, *name;
    bool takes_sizes;
    const char *parameters;
    const char *comment; /* NULL: the one above covers it */
} FUNCTIONS[] = {
    [API_VALIDATE] = {"$status", "validate", true, "",
                      "Whether the spec allows the sizes. Where it does not, the lengths below are "
                      "0 and the ranks are -1."},
    [API_SRC_LEN] = {"size_t", "src_len", true, "",
                     "The elements that the buffers need, and how the result divides into "
                     "windows."},
    [API_DST_LEN] = {"size_t", "dst_len", true, "", NULL},
    [API_WINDOW_COUNT] = {"size_t", "window_count", true, "", NULL},
    [API_WINDOW_LEN] = {"size_t", "window_len", true, "", NULL},
    [API_SRC_SHAPE] = {"int", "src_shape", true, "int64_t *shape",
                       "Each returns the rank and, unless the pointer is null, writes that many "
                       "numbers."},
    [API_SRC_STRIDES] = {"int", "src_strides", true, "int64_t *strides", NULL},
    [API_DST_SHAPE] = {"int", "dst_shape", true, "int64_t *shape", NULL},
    [API_GATHER] = {"$status", "gather", true,
                    "const $src_t *src, size_t src_len, $dst_t *dst, size_t dst_len",
                    "Writes the chain's result in row-major order. Lengths count elements."},
    [API_GATHER_RANGE] = {"$status", "gather_range", true,
                          "const $src_t *src, size_t src_len, size_t first, size_t count, "
                          "$dst_t *dst, size_t dst_len",
                          "Writes `count` windows, from window `first` on, to a buffer that need "
                          "hold only those."},
    [API_ORIGIN] = {"$status", "origin", true, "size_t window, int64_t *origin",
                    "Where a window's first element is, as one index for each axis of the input. "
                    "In padding, an index is negative or past the end."},
    [API_SCATTER_ADD] = {"$status", "scatter_add", true,
                         "const $src_t *windows, size_t windows_len, $src_t *image, "
                         "size_t image_len",
                         "Adds each element of `windows` to the element of `image` that it was "
                         "gathered from. The sums are the same on any number of threads."},
    [API_STITCH_IMAGE_LEN] = {"size_t", "stitch_image_len", true, "",
                              "Elements of the stitched image, of the model's output for one "
                              "window, and of scratch."},
    [API_STITCH_TILE_LEN] = {"size_t", "stitch_tile_len", true, "", NULL},
    [API_STITCH_SCRATCH_LEN] = {"size_t", "stitch_scratch_len", true, "", NULL},
    [API_STITCH_SHAPE] = {"int", "stitch_shape", true, "int64_t *shape",
                          "The stitched image's rank and shape. It is in row-major order."},
    [API_STITCH_TILE_SHAPE] = {"int", "stitch_tile_shape", true, "int64_t *shape",
                               "The same for the model's output for one window."},
    [API_STITCH_BEGIN] = {"$status", "stitch_begin", true,
                          "$stitcher *stitcher, $stitch_t *image, size_t image_len, "
                          "$stitch_t *scratch, size_t scratch_len",
                          "Starts an image. Both buffers are in use until the stitcher finishes."},
    [API_STITCH_ADD] = {"$status", "stitch_add", false,
                        "$stitcher *stitcher, const $tile_t *tiles, size_t tiles_len, "
                        "size_t first, size_t count",
                        "Blends in the model's outputs for the next `count` windows."},
    [API_STITCH_FINISH] = {"$status", "stitch_finish", false,
                           "$stitcher *stitcher, size_t *uncovered",
                           "Fills the elements that no window covers and, unless the pointer is "
                           "null, counts them."},
    [API_STITCH_BAND_LEN] = {"size_t", "stitch_band_len", true, "",
                             "Stitching in bands gives the same bytes, and holds only this many "
                             "elements of the image."},
    [API_STITCH_BAND_BEGIN] = {"$status", "stitch_band_begin", true,
                               "$band_stitcher *stitcher, $stitch_t *band, size_t band_len, "
                               "$stitch_t *scratch, size_t scratch_len, $take_rows_t *take_rows, "
                               "void *context",
                               "As above, but adding tiles calls `take_rows` with the rows that no "
                               "later window can reach, until it has had each element once."},
    [API_STITCH_BAND_ADD] = {"$status", "stitch_band_add", false,
                             "$band_stitcher *stitcher, const $tile_t *tiles, size_t tiles_len, "
                             "size_t first, size_t count",
                             NULL},
    [API_STITCH_BAND_FINISH] = {"$status", "stitch_band_finish", false,
                                "$band_stitcher *stitcher, size_t *uncovered", NULL},
    [API_STRERROR] = {"const char *", "strerror", false, "$status status",
                      "What a status means, as a constant string."},
};

/* The function's head, with its parameters wrapped and lined up. */
static const char *signature(const Target *target, ApiFunction function, bool is_twin,
                             const Writer *writer) {
    enum {
        LINE_WIDTH = 96
    };
    const char *own = writer_expand(writer, FUNCTIONS[function].parameters);
    own = is_twin ? str_format(target->arena, "%s, void *stream", own) : own;
    const char *rest = own;
    if (FUNCTIONS[function].takes_sizes) {
        rest = *own ? str_format(target->arena, "%s%s", target->sizes_parameter, own)
                    : target->sizes_only_parameter;
    }
    const char *result = writer_expand(writer, FUNCTIONS[function].result);
    Text head = {.arena = target->arena};
    text_add_format(&head, "%s%s%s%s%s(", result, str_ends_with(result, "*") ? "" : " ",
                    target->prefix, FUNCTIONS[function].name, is_twin ? "_cuda" : "");
    size_t indent = head.length;
    size_t column = indent;
    while (*rest) {
        size_t length = strcspn(rest + 1, ",") + 1;
        length += rest[length] == ',';
        if (column > indent && column + length > LINE_WIDTH) {
            text_add_format(&head, "\n%*s", (int)indent - 1, "");
            column = indent - 1;
        }
        text_add_bytes(&head, rest, length);
        column += length;
        rest += length;
    }
    text_add_char(&head, ')');
    return text_string(&head);
}

bool api_is_selected(const Target *target, ApiFunction function) {
    return is_selected(target, FUNCTIONS[function].name);
}

void api_declare(const Target *target, ApiFunction first, ApiFunction last, Writer *writer) {
    const char *comment = NULL;
    for (ApiFunction function = first; function <= last; function++) {
        comment = FUNCTIONS[function].comment ? FUNCTIONS[function].comment : comment;
        if (!api_is_selected(target, function)) {
            continue;
        }
        if (comment) {
            writer_blank(writer);
            writer_comment(writer, "%s", comment);
            comment = NULL;
        }
        writer_line(writer, "%s;", signature(target, function, false, writer));
    }
}

void api_define(const Target *target, ApiFunction function, Writer *writer) {
    writer_blank(writer);
    writer_open(writer, "%s", signature(target, function, false, writer));
}

void api_declare_twins(const Target *target, Writer *writer) {
    static const ApiFunction TWINS[] = {API_GATHER,       API_GATHER_RANGE, API_SCATTER_ADD,
                                        API_STITCH_BEGIN, API_STITCH_ADD,   API_STITCH_FINISH};
    for (size_t i = 0; i < COUNT_OF(TWINS); i++) {
        if (api_is_selected(target, TWINS[i])) {
            writer_blank(writer);
            writer_line(writer, "%s;", signature(target, TWINS[i], true, writer));
        }
    }
}

void api_define_twin(const Target *target, ApiFunction function, Writer *writer) {
    writer_blank(writer);
    writer_open(writer, "extern \"C\"\n%s", signature(target, function, true, writer));
}

void api_return(const char *result, Writer *writer) {
    writer_line(writer, "return %s;", writer_expand(writer, result));
    writer_close(writer);
    writer_blank(writer);
}

void api_refuse(const char *condition, const char *status, Writer *writer) {
    writer_open(writer, "if (%s)", writer_expand(writer, condition));
    writer_line(writer, "return $STATUS_%s;", status);
    writer_close(writer);
}
