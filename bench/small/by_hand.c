/* Times `gen --small --only gather` against the loops that one would write by hand. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "audio_frames.h"
#include "camera_tiles.h"
#include "im2col_3x3.h"
#include "nchw_to_nhwc.h"
#include "shifted_windows.h"
#include "vit_patches.h"

static void audio_frames(const float *restrict src, float *restrict dst) {
    for (long clip = 0; clip < 8; clip++) {
        for (long frame = 0; frame < 3001; frame++) {
            for (long k = 0; k < 400; k++) {
                long at = labs(frame * 160 + k - 200);
                *dst++ = src[clip * 480000 + (at < 480000 ? at : 2L * 479999 - at)];
            }
        }
    }
}

static void camera_tiles(const uint8_t *restrict src, uint8_t *restrict dst) {
    for (long top = 0; top + 240 <= 2160; top += 120) {
        for (long left = 0; left + 240 <= 3840; left += 120) {
            for (long c = 0; c < 3; c++) {
                for (long y = top; y < top + 240; y++) {
                    for (long x = left; x < left + 240; x++) {
                        *dst++ = src[(y * 3840 + x) * 3 + c];
                    }
                }
            }
        }
    }
}

static void im2col_3x3(const float *restrict src, float *restrict dst) {
    for (long plane = 0; plane < 8L * 64; plane++) {
        for (long dy = -1; dy <= 1; dy++) {
            for (long dx = -1; dx <= 1; dx++) {
                for (long y = dy; y < dy + 56; y++) {
                    for (long x = dx; x < dx + 56; x++) {
                        bool inside = y >= 0 && y < 56 && x >= 0 && x < 56;
                        *dst++ = inside ? src[(plane * 56 + y) * 56 + x] : 0;
                    }
                }
            }
        }
    }
}

static void nchw_to_nhwc(const float *restrict src, float *restrict dst) {
    for (long n = 0; n < 32; n++) {
        for (long pixel = 0; pixel < 56L * 56; pixel++) {
            for (long c = 0; c < 64; c++) {
                *dst++ = src[(n * 64 + c) * 56 * 56 + pixel];
            }
        }
    }
}

static void shifted_windows(const uint16_t *restrict src, uint16_t *restrict dst) {
    for (long window = 0; window < 32L * 64; window++) {
        for (long token = 0; token < 49; token++) {
            long y = (window / 8 % 8 * 7 + token / 7 + 3) % 56;
            long x = (window % 8 * 7 + token % 7 + 3) % 56;
            for (long c = 0; c < 96; c++) {
                *dst++ = src[((window / 64 * 56 + y) * 56 + x) * 96 + c];
            }
        }
    }
}

static void vit_patches(const float *restrict src, float *restrict dst) {
    for (long n = 0; n < 64; n++) {
        for (long top = 0; top < 224; top += 16) {
            for (long left = 0; left < 224; left += 16) {
                for (long c = 0; c < 3; c++) {
                    for (long y = top; y < top + 16; y++) {
                        for (long x = left; x < left + 16; x++) {
                            *dst++ = src[((n * 3 + c) * 224 + y) * 224 + x];
                        }
                    }
                }
            }
        }
    }
}

typedef struct {
    const char *name;
    size_t src_bytes, dst_bytes;
    void (*run)(bool by_hand, const void *src, void *dst);
} Workload;

#define EACH(DO)                                                                                   \
    DO(audio_frames)                                                                               \
    DO(camera_tiles) DO(im2col_3x3) DO(nchw_to_nhwc) DO(shifted_windows) DO(vit_patches)

#define RUN(name)                                                                                  \
    static void run_##name(bool by_hand, const void *src, void *dst) {                             \
        if (by_hand) {                                                                             \
            name(src, dst);                                                                        \
        } else {                                                                                   \
            name##_gather(src, name##_SRC_LEN, dst, name##_DST_LEN);                               \
        }                                                                                          \
    }
EACH(RUN)

#define ROW(name)                                                                                  \
    {#name, name##_SRC_LEN * sizeof(name##_src_t), name##_DST_LEN * sizeof(name##_dst_t),          \
     run_##name},
static const Workload WORKLOADS[] = {EACH(ROW)};

static bool compare(const Workload *workload) {
    unsigned char *src = malloc(workload->src_bytes);
    void *dst[2] = {malloc(workload->dst_bytes), malloc(workload->dst_bytes)};
    if (!src || !dst[0] || !dst[1]) {
        abort();
    }
    for (size_t i = 0; i < workload->src_bytes; i++) {
        src[i] = (unsigned char)(i * 2654435761U >> 11 & 0xBF);
    }
    double best[2] = {1e9, 1e9};
    for (int round = 0; round < 18; round++) {
        clock_t start = clock();
        workload->run(round % 2, src, dst[round % 2]);
        double taken = (double)(clock() - start) * 1e3 / CLOCKS_PER_SEC;
        best[round % 2] = taken < best[round % 2] ? taken : best[round % 2];
    }
    bool same = memcmp(dst[0], dst[1], workload->dst_bytes) == 0;
    printf("%-16s %6.2f ms, by hand %6.2f ms: %.2f%s\n", workload->name, best[0], best[1],
           best[0] / best[1], same ? "" : ", and the bytes differ");
    free(src);
    free(dst[0]);
    free(dst[1]);
    return same;
}

int main(void) {
    bool same = true;
    for (size_t i = 0; i < sizeof WORKLOADS / sizeof *WORKLOADS; i++) {
        same = compare(&WORKLOADS[i]) && same;
    }
    return !same;
}
