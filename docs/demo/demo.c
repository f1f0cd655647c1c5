/* Cuts one frame into tiles with the generated code, and shows where two pixels land. */
#include <stdio.h>
#include <stdlib.h>

#include "tiles.h"

enum {
    HEIGHT = 1080,
    WIDTH = 1920,
    SIDE = 256,
    TILES_ACROSS = 8
};

static int show_pixel(const float *frame, const float *tiles, size_t row, size_t column) {
    size_t tile = row / SIDE * TILES_ACROSS + column / SIDE;
    float found = tiles[(tile * 3 * SIDE + row % SIDE) * SIDE + column % SIDE];
    int matches = found == frame[row * WIDTH + column];
    printf("pixel (%zu, %zu) %s at (%zu, %zu) of tile %zu\n", row, column,
           matches ? "is" : "IS NOT", row % SIDE, column % SIDE, tile);
    return matches;
}

static int cut(float *frame, float *tiles) {
    for (size_t i = 0; i < tiles_src_len(); i++) {
        frame[i] = (float)(i + 1);
    }
    tiles_status status = tiles_gather(frame, tiles_src_len(), tiles, tiles_dst_len());
    printf("tiles_gather: %s\n", tiles_strerror(status));
    return status == 0 && show_pixel(frame, tiles, 300, 300) &&
           show_pixel(frame, tiles, HEIGHT - 1, WIDTH - 1);
}

int main(void) {
    float *frame = malloc(tiles_src_len() * sizeof *frame);
    float *tiles = malloc(tiles_dst_len() * sizeof *tiles);
    int worked = frame && tiles && cut(frame, tiles);
    free(frame);
    free(tiles);
    return worked ? EXIT_SUCCESS : EXIT_FAILURE;
}
