/*
 * Tiled inference: draws a frame, runs a stand-in model over it a batch of tiles at a time, and
 * stitches the outputs into a picture. docs/guides/generate.md walks through it.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tiles.h"

enum {
    TILE = 64,
    BATCH = 8
};

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) {
        perror("calloc");
        exit(EXIT_FAILURE);
    }
    return memory;
}

static void check(tiles_status status) {
    if (status != tiles_STATUS_OK) {
        fprintf(stderr, "%s\n", tiles_strerror(status));
        exit(EXIT_FAILURE);
    }
}

/* Rings and a checkerboard on a gradient, so that edges cross every seam. */
static void draw_frame(const tiles_sizes *sizes, uint8_t *frame) {
    for (int64_t y = 0; y < sizes->H; y++) {
        for (int64_t x = 0; x < sizes->W; x++) {
            uint8_t *pixel = &frame[y * sizes->pitch + 3 * x];
            double radius = hypot((double)(2 * x - sizes->W), (double)(2 * y - sizes->H));
            pixel[0] = (int)radius / 70 % 2 ? 230 : 40;
            pixel[1] = (x / 90 + y / 90) % 2 ? 150 : 90;
            pixel[2] = (uint8_t)(255 * x / sizes->W);
        }
    }
}

/* The stand-in model finds edges in planes of [3, height, width]. Like a convolution, it takes what
 * lies outside for zero, so its outermost pixels are wrong. */
static void find_edges(const float *planes, int64_t height, int64_t width, float *edges) {
    for (int64_t y = 0; y < height; y++) {
        for (int64_t x = 0; x < width; x++) {
            float sum = 0;
            for (int64_t c = 0; c < 3; c++) {
                const float *at = &planes[(c * height + y) * width + x];
                sum += fabsf((x + 1 < width ? at[1] : 0) - (x > 0 ? at[-1] : 0));
                sum += fabsf((y + 1 < height ? at[width] : 0) - (y > 0 ? at[-width] : 0));
            }
            edges[y * width + x] = sum;
        }
    }
}

static void run_model(const float *inputs, size_t count, float *outputs) {
    for (size_t i = 0; i < count; i++) {
        find_edges(&inputs[i * tiles_WINDOW_LEN], TILE, TILE, &outputs[i * tiles_STITCH_TILE_LEN]);
    }
}

static void run_in_tiles(const tiles_sizes *sizes, const uint8_t *frame, float *picture) {
    const size_t windows = tiles_window_count(sizes);
    const size_t inputs_len = (size_t)BATCH * tiles_WINDOW_LEN;
    const size_t outputs_len = (size_t)BATCH * tiles_STITCH_TILE_LEN;
    const size_t scratch_len = tiles_stitch_scratch_len(sizes);
    float *inputs = allocate(inputs_len, sizeof *inputs);
    float *outputs = allocate(outputs_len, sizeof *outputs);
    float *scratch = allocate(scratch_len, sizeof *scratch);

    tiles_stitcher stitcher;
    check(tiles_stitch_begin(sizes, &stitcher, picture, tiles_stitch_image_len(sizes), scratch,
                             scratch_len));
    for (size_t first = 0; first < windows; first += BATCH) {
        const size_t count = windows - first < BATCH ? windows - first : BATCH;
        check(tiles_gather_range(sizes, frame, tiles_src_len(sizes), first, count, inputs,
                                 inputs_len));
        run_model(inputs, count, outputs);
        check(tiles_stitch_add(&stitcher, outputs, outputs_len, first, count));
    }
    size_t uncovered;
    check(tiles_stitch_finish(&stitcher, &uncovered));
    printf("%zu tiles in batches of %d; %zu pixels uncovered\n", windows, BATCH, uncovered);
    free(inputs);
    free(outputs);
    free(scratch);
}

/* How far the stitched picture is from one run of the model over the whole frame. */
static float worst_seam(const tiles_sizes *sizes, const uint8_t *frame, const float *picture) {
    static const float MEANS[] = {0.485f, 0.456f, 0.406f};
    const int64_t pixels = sizes->H * sizes->W;
    float *planes = allocate(3 * (size_t)pixels, sizeof *planes);
    float *whole = allocate((size_t)pixels, sizeof *whole);
    for (int64_t c = 0; c < 3; c++) {
        for (int64_t i = 0; i < pixels; i++) {
            uint8_t level = frame[i / sizes->W * sizes->pitch + i % sizes->W * 3 + c];
            planes[c * pixels + i] = ((float)level / 255 - MEANS[c]) / 0.226f;
        }
    }
    find_edges(planes, sizes->H, sizes->W, whole);
    float worst = 0;
    for (int64_t i = 0; i < pixels; i++) {
        float difference = fabsf(picture[i] - whole[i]);
        worst = difference <= worst ? worst : difference;
    }
    free(planes);
    free(whole);
    return worst;
}

static bool write_picture(const char *path, const tiles_sizes *sizes, const float *picture) {
    FILE *file = fopen(path, "wb");
    if (!file) {
        return false;
    }
    fprintf(file, "P5 %d %d 255\n", (int)sizes->W, (int)sizes->H);
    for (int64_t i = 0; i < sizes->H * sizes->W; i++) {
        fputc(255 - (int)fminf(60 * picture[i], 255), file);
    }
    return fclose(file) == 0;
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "edges.pgm";
    const tiles_sizes sizes = {.H = 270, .W = 480, .pitch = 1472};
    check(tiles_validate(&sizes));
    uint8_t *frame = allocate(tiles_src_len(&sizes), sizeof *frame);
    float *picture = allocate(tiles_stitch_image_len(&sizes), sizeof *picture);

    draw_frame(&sizes, frame);
    run_in_tiles(&sizes, frame, picture);
    const bool seamless = worst_seam(&sizes, frame, picture) < 1e-4f;
    printf("%s one run over the whole frame\n", seamless ? "the same as" : "NOT the same as");
    const bool written = write_picture(path, &sizes, picture);
    printf("%s %s\n", written ? "wrote" : "could not write", path);

    free(frame);
    free(picture);
    return seamless && written ? EXIT_SUCCESS : EXIT_FAILURE;
}
