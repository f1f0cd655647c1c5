/*
 * Holds each kernel against its reference, for all its windows and for runs of them, on buffers
 * that start or end at a guard page. It needs only libc, so that it can be cross-compiled.
 */
#define _DEFAULT_SOURCE
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/kernels/cases.h"

enum {
    CANARY = 0xA5,
    SIZES_PER_CASE = 6,
    CALLS_PER_SIZE = 9
};

typedef enum {
    AT_END,
    AT_START,
    MISALIGNED,
    PLACEMENT_COUNT
} Placement;

typedef struct {
    unsigned char *room, *data;
    size_t room_bytes, bytes;
} Buffer;

static int64_t between(int64_t low, int64_t high) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return low + (int64_t)(state >> 33) % (high - low + 1);
}

static Buffer buffer_new(int64_t bytes, int alignment, Placement placement) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    Buffer buffer = {.bytes = (size_t)bytes, .room_bytes = ((size_t)bytes / page + 2) * page};
    unsigned char *pages =
        mmap(NULL, buffer.room_bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, buffer.room_bytes, PROT_READ | PROT_WRITE)) {
        perror("run_cases");
        exit(2);
    }
    buffer.room = pages + page;
    buffer.data = placement == AT_END     ? buffer.room + buffer.room_bytes - bytes
                  : placement == AT_START ? buffer.room
                                          : buffer.room + alignment * between(1, 63);
    memset(buffer.room, CANARY, buffer.room_bytes);
    return buffer;
}

/* False if anything was written around the data. */
static bool buffer_free(Buffer buffer) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    memset(buffer.data, CANARY, buffer.bytes);
    bool intact =
        buffer.room[0] == CANARY && !memcmp(buffer.room, buffer.room + 1, buffer.room_bytes - 1);
    munmap(buffer.room - page, buffer.room_bytes + 2 * page);
    return intact;
}

static bool check_sizes(const Case *test, const CaseSizes *sizes) {
    CaseLengths lengths = test->lengths(sizes);
    Buffer original = buffer_new(lengths.source_bytes, 1, AT_START);
    Buffer expected = buffer_new(lengths.windows * lengths.window_bytes, 1, AT_START);
    for (size_t i = 0; i < original.bytes; i++) {
        original.data[i] = (unsigned char)(between(0, 255) & 0xBF); /* no float is a NaN */
    }
    test->reference(sizes, original.data, expected.data);
    bool right = true;
    for (int call = 0; call < CALLS_PER_SIZE && right; call++) {
        Placement placement = (Placement)(call % PLACEMENT_COUNT);
        bool whole = call < PLACEMENT_COUNT;
        int64_t first = whole ? 0 : between(0, lengths.windows - 1);
        int64_t count = whole ? lengths.windows : between(1, lengths.windows - first);
        Buffer source = buffer_new(lengths.source_bytes, test->source_alignment, placement);
        Buffer result = buffer_new(count * lengths.window_bytes, test->result_alignment, placement);
        memcpy(source.data, original.data, source.bytes);
        test->kernel(sizes, source.data, result.data, first, count);
        right = !memcmp(result.data, expected.data + first * lengths.window_bytes, result.bytes);
        right &= buffer_free(result);
        right &= buffer_free(source);
        if (!right) {
            printf("case %d is wrong for A = %d, B = %d, windows %d + %d\n", test->seed,
                   (int)sizes->A, (int)sizes->B, (int)first, (int)count);
        }
    }
    buffer_free(original);
    buffer_free(expected);
    return right;
}

static bool check_case(const Case *test) {
    bool right = check_sizes(test, &test->lowest);
    for (int i = 1; i < SIZES_PER_CASE && right && test->highest.A > 0; i++) {
        CaseSizes sizes = {between(test->lowest.A, test->highest.A),
                           between(test->lowest.B, test->highest.B)};
        right = check_sizes(test, i == 1 ? &test->highest : &sizes);
    }
    return right;
}

int main(int argc, char **argv) {
    int count = 0;
    int wrong = 0;
    for (; CASES[count].kernel; count++) {
        wrong += !check_case(&CASES[count]);
        fflush(stdout);
    }
    printf("%s: %d of %d random kernels are right\n", argc > 0 ? argv[0] : "", count - wrong,
           count);
    return wrong > 0 || count == 0;
}
