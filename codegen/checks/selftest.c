#include "codegen/checks/selftest.h"

#include "codegen/checks/harness.h"
#include "codegen/entry/scatter.h"

static const char DIRECTIVES[] =
    "#include <setjmp.h>\n"
    "#include <stdarg.h>\n"
    "\n"
    "#include <cmocka.h>\n"
    "\n"
    "/* A larger result is tested a window at a time, and a larger input or window is skipped. */\n"
    "#ifndef TEST_MAX_BYTES\n"
    "#define TEST_MAX_BYTES (INT64_C(512) << 20)\n"
    "#endif\n";

static const char BUFFERS[] =
    "enum { CANARY = 0xA5, GUARD_BYTES = 64 };\n"
    "\n"
    "static bool fits(int64_t length, size_t element_size) {\n"
    "    return length <= TEST_MAX_BYTES / (int64_t)element_size;\n"
    "}\n"
    "\n"
    "/* Memory that is all canaries, and goes on for GUARD_BYTES. */\n"
    "static void *new_buffer(int64_t length, size_t element_size) {\n"
    "    const size_t bytes = (size_t)length * element_size + GUARD_BYTES;\n"
    "    void *buffer = malloc(bytes);\n"
    "    if (!buffer) {\n"
    "        abort();\n"
    "    }\n"
    "    return memset(buffer, CANARY, bytes);\n"
    "}\n"
    "\n"
    "static bool is_untouched(const void *buffer, size_t bytes) {\n"
    "    const unsigned char *at = buffer;\n"
    "    while (bytes > 0 && at[bytes - 1] == CANARY) {\n"
    "        bytes--;\n"
    "    }\n"
    "    return bytes == 0;\n"
    "}\n"
    "\n"
    "static bool whole_fits(const Case *test) {\n"
    "    return fits(test->window_count * test->window_len, sizeof($dst_t));\n"
    "}\n"
    "\n"
    "static Run start(void **state) {\n"
    "    Run run = {.test = *state};\n"
    "    if (!fits(run.test->src_len, sizeof *run.src) || !fits(run.test->window_len, sizeof "
    "*run.dst)) {\n"
    "        skip();\n"
    "    }\n"
    "    run.src = new_buffer(run.test->src_len, sizeof *run.src);\n"
    "    draw_input(&run, 0);\n"
    "    return run;\n"
    "}\n"
    "\n"
    "static void finish(Run *run) {\n"
    "    free(run->src);\n"
    "    free(run->dst);\n"
    "}\n"
    "\n"
    "/* Gathers into a new buffer of just the right length. */\n"
    "static void fetch(Run *run, int64_t first, int64_t count) {\n"
    "    const Case *test = run->test;\n"
    "    const size_t src_len = (size_t)test->src_len, len = (size_t)(count * test->window_len);\n"
    "    free(run->dst);\n"
    "    run->dst = new_buffer((int64_t)len, sizeof *run->dst);\n"
    "    run->first = first;\n"
    "    run->count = count;\n"
    "    const $status status =\n"
    "        count == test->window_count\n"
    "            ? $gather(@run->src, src_len, run->dst, len)\n"
    "            : $gather_range(@run->src, src_len, (size_t)first, (size_t)count,\n"
    "                run->dst, len);\n"
    "    assert_int_equal(status, $STATUS_OK);\n"
    "    assert_true(is_untouched(run->dst + len, GUARD_BYTES));\n"
    "}\n"
    "\n"
    "/* Small cases run on many inputs, so that two elements cannot be equal by chance in them "
    "all. */\n"
    "static uint64_t rounds(const Case *test) {\n"
    "    const int64_t work = test->src_len / 2 + test->window_count * test->window_len / 2;\n"
    "    return work < 1 << 14 ? 32 : work < 1 << 20 ? 4 : 1;\n"
    "}\n";

static const char HOLDS[] =
    "static const $dst_t *result(Run *run, const int64_t *i) {\n"
    "    const Case *test = run->test;\n"
    "    int64_t position = 0;\n"
    "    for (int axis = 0; axis < test->dst_rank; axis++) {\n"
    "        position = position * test->dst_shape[axis] + i[axis];\n"
    "    }\n"
    "    const int64_t window = position / test->window_len;\n"
    "    if (window < run->first || window >= run->first + run->count) {\n"
    "        fetch(run, whole_fits(test) ? 0 : window, whole_fits(test) ? test->window_count : "
    "1);\n"
    "    }\n"
    "    return &run->dst[position - run->first * test->window_len];\n"
    "}\n"
    "\n"
    "/* The result, at this index, holds that element. */\n"
    "#define ASSERT_HOLDS(index, element) assert_true(is_same(result(run, index), element))\n";

static const char RESULT_TESTS[] =
    "static void shapes_are_right(void **state) {\n"
    "    const Case *test = *state;\n"
    "    int64_t numbers[$SRC_RANK + $DST_RANK + 1];\n"
    "    assert_int_equal($src_len(~), test->src_len);\n"
    "    assert_int_equal($dst_len(~), test->window_count * test->window_len);\n"
    "    assert_int_equal($window_count(~), test->window_count);\n"
    "    assert_int_equal($window_len(~), test->window_len);\n"
    "    assert_int_equal($dst_shape(@numbers), test->dst_rank);\n"
    "    assert_memory_equal(numbers, test->dst_shape, (size_t)test->dst_rank * sizeof *numbers);\n"
    "    assert_int_equal($src_shape(@numbers), $SRC_RANK);\n"
    "    assert_memory_equal(numbers, test->src_shape, $SRC_RANK * sizeof *numbers);\n"
    "    assert_int_equal($src_strides(@numbers), $SRC_RANK);\n"
    "    for (int axis = 0; axis < $SRC_RANK && test->src_len > 0; axis++) {\n"
    "        assert_true(test->src_shape[axis] == 1 || numbers[axis] == test->src_strides[axis]);\n"
    "    }\n"
    "}\n"
    "\n"
    "static void corners_are_right(void **state) {\n"
    "    Run run = start(state);\n"
    "    for (uint64_t seed = 1; run.test->corners && seed <= rounds(run.test); seed++) {\n"
    "        draw_input(&run, seed);\n"
    "        run.count = 0;\n"
    "        run.test->corners(&run);\n"
    "    }\n"
    "    finish(&run);\n"
    "}\n"
    "\n"
    "static void result_matches_the_reference(void **state) {\n"
    "    Run run = start(state);\n"
    "    const Case *test = run.test;\n"
    "    for (uint64_t seed = 1; whole_fits(test) && seed <= rounds(test); seed++) {\n"
    "        draw_input(&run, seed);\n"
    "        fetch(&run, 0, test->window_count);\n"
    "        assert_true(matches_reference(&run));\n"
    "    }\n"
    "    /* Of a result that is too large: as many windows as would fit, from all over it. */\n"
    "    for (int64_t n = 0; !whole_fits(test) && n < 4096; n++) {\n"
    "        fetch(&run, (int64_t)(scramble((uint64_t)n) % (uint64_t)test->window_count), 1);\n"
    "        assert_true(matches_reference(&run));\n"
    "        if (!fits((n + 2) * test->window_len, sizeof *run.dst)) {\n"
    "            break;\n"
    "        }\n"
    "    }\n"
    "    finish(&run);\n"
    "}\n"
    "\n"
    "static void ranges_match_the_reference(void **state) {\n"
    "    Run run = start(state);\n"
    "    const int64_t windows = run.test->window_count, len = run.test->window_len;\n"
    "    const int64_t fitting = (1 << 19) / (len + 1) + 1;\n"
    "    const int64_t most = windows < fitting ? windows : fitting;\n"
    "    for (uint64_t n = 0; most > 0 && n < (fitting > 8 ? 24u : 3u); n++) {\n"
    "        const int64_t count = (int64_t)(scramble(n) % (uint64_t)most >> n % 8) + 1;\n"
    "        const int64_t anywhere = (int64_t)(scramble(n + 100) % (uint64_t)(windows - count + "
    "1));\n"
    "        fetch(&run, n == 0 ? 0 : n == 1 ? windows - count : anywhere, count);\n"
    "        assert_true(matches_reference(&run));\n"
    "    }\n"
    "    fetch(&run, windows, 0);\n"
    "    finish(&run);\n"
    "}\n";

static const char ORIGIN_TEST[] =
    "static void origins_are_first_elements(void **state) {\n"
    "    Run run = start(state);\n"
    "    const Case *test = run.test;\n"
    "    const int64_t windows = test->window_len > 0 ? test->window_count : 0;\n"
    "    int64_t origin[$SRC_RANK + 1], i[$DST_RANK + 1];\n"
    "    for (int64_t window = windows - 1; window >= 0; window -= windows / 1000 + 1) {\n"
    "        assert_int_equal($origin(@(size_t)window, origin), $STATUS_OK);\n"
    "        int64_t offset = 0;\n"
    "        for (int axis = 0; axis < $SRC_RANK; axis++) {\n"
    "            offset += origin[axis] * test->src_strides[axis];\n"
    "        }\n"
    "        set_index(test, window * test->window_len, i);\n"
    "        run.read = -1;\n"
    "        test->reference(&run, i);\n"
    "        if (run.read >= 0 && !test->repeats_edges) {\n"
    "            assert_int_equal(offset, run.read);\n"
    "        }\n"
    "    }\n"
    "    assert_int_equal($origin(@(size_t)windows, origin), $STATUS_BAD_RANGE);\n"
    "    assert_int_equal($origin(@0, NULL), $STATUS_NULL_POINTER);\n"
    "    finish(&run);\n"
    "}\n";

static const char REFUSAL_TEST[] =
    "static void bad_calls_are_refused(void **state) {\n"
    "    Run run = start(state);\n"
    "    const Case *test = run.test;\n"
    "    const size_t windows = (size_t)test->window_count, count = whole_fits(test) ? windows : "
    "1;\n"
    "    const size_t src_len = (size_t)test->src_len, len = count * (size_t)test->window_len;\n"
    "    const $src_t *src = run.src;\n"
    "    $dst_t *dst = run.dst = new_buffer((int64_t)len, sizeof *dst);\n"
    "    assert_int_equal($gather(@NULL, src_len, dst, len), $STATUS_NULL_POINTER);\n"
    "    assert_int_equal($gather(@src, src_len, NULL, len), $STATUS_NULL_POINTER);\n"
    "    assert_int_equal($gather_range(@src, src_len, windows, 1, dst, len),\n"
    "                     $STATUS_BAD_RANGE);\n"
    "    assert_int_equal($gather_range(@src, src_len, 1, SIZE_MAX, dst, len),\n"
    "                     $STATUS_BAD_RANGE);\n"
    "    if (src_len > 0 && len > 0) {\n"
    "        assert_int_equal($gather(@src, src_len - 1, dst, len), $STATUS_SHORT_BUFFER);\n"
    "        assert_int_equal($gather(@src, src_len, dst, len - 1), $STATUS_SHORT_BUFFER);\n"
    "        assert_int_equal($gather_range(@src, src_len, 0, count, dst, len - 1),\n"
    "                         $STATUS_SHORT_BUFFER);\n"
    "        /* The source starts in the last 16 bytes of the destination. */\n"
    "        const size_t start_at = (len * sizeof *dst - 1) / 16 * 16;\n"
    "        const size_t bytes = start_at + src_len * sizeof *src + 16;\n"
    "        void *both = new_buffer((int64_t)bytes, 1);\n"
    "        const void *inside = (char *)both + start_at;\n"
    "        assert_int_equal($gather_range(@inside, src_len, 0, count, both, len),\n"
    "                         $STATUS_OVERLAP);\n"
    "        assert_true(is_untouched(both, bytes));\n"
    "        free(both);\n"
    "    }\n"
    "    assert_true(is_untouched(dst, len * sizeof *dst));\n"
    "    assert_string_not_equal($strerror($STATUS_OVERLAP), $strerror($STATUS_OK));\n"
    "    finish(&run);\n"
    "}\n";

static const char BAD_SIZES_TEST[] =
    "static void bad_sizes_are_refused(void **state) {\n"
    "    (void)state;\n"
    "    $src_t *src = new_buffer(1, sizeof *src);\n"
    "    $dst_t *dst = new_buffer(1, sizeof *dst);\n"
    "    assert_int_equal($gather(NULL, src, 1, dst, 1), $STATUS_NULL_POINTER);\n"
    "    for (size_t i = 0; i < sizeof NOT_ALLOWED / sizeof *NOT_ALLOWED; i++) {\n"
    "        const $sizes *sizes = &NOT_ALLOWED[i];\n"
    "        assert_int_equal($validate(sizes), $STATUS_BAD_SIZES);\n"
    "        assert_int_equal($gather(sizes, src, SIZE_MAX, dst, SIZE_MAX), $STATUS_BAD_SIZES);\n"
    "        assert_int_equal($dst_len(sizes), 0);\n"
    "    }\n"
    "    assert_true(is_untouched(dst, sizeof *dst));\n"
    "    free(src);\n"
    "    free(dst);\n"
    "}\n";

static const char SCATTER_TEST[] =
    "/* Small whole numbers add up exactly, in any order. */\n"
    "static void scatter_add_is_the_adjoint(void **state) {\n"
    "    const Case *test = *state;\n"
    "    const int64_t len = test->window_count * test->window_len;\n"
    "    if (!fits(len, sizeof($src_t))) {\n"
    "        skip();\n"
    "    }\n"
    "    Run run = start(state);\n"
    "    const size_t windows_len = (size_t)len, image_len = (size_t)test->src_len;\n"
    "    $src_t *windows = new_buffer(len, sizeof *windows);\n"
    "    $src_t *image = new_buffer(test->src_len, sizeof *image);\n"
    "    $src_t *wanted = new_buffer(test->src_len, sizeof *wanted);\n"
    "    for (size_t at = 0; at < image_len; at++) {\n"
    "        image[at] = wanted[at] = ($src_t)(at % 5);\n"
    "    }\n"
    "    int64_t i[$DST_RANK + 1] = {0};\n"
    "    for (size_t at = 0; at < windows_len; at++) {\n"
    "        windows[at] = ($src_t)((int)(scramble(at) % 31) - 15);\n"
    "        run.read = -1;\n"
    "        test->reference(&run, i);\n"
    "        if (run.read >= 0) {\n"
    "            wanted[run.read] += windows[at];\n"
    "        }\n"
    "        next_index(test, i);\n"
    "    }\n"
    "    assert_int_equal($scatter_add(@NULL, windows_len, image, image_len),\n"
    "                     $STATUS_NULL_POINTER);\n"
    "    if (windows_len > 0 && image_len > 0) {\n"
    "        assert_int_equal($scatter_add(@windows, windows_len - 1, image, image_len),\n"
    "                         $STATUS_SHORT_BUFFER);\n"
    "        assert_int_equal($scatter_add(@windows, windows_len, image, image_len - 1),\n"
    "                         $STATUS_SHORT_BUFFER);\n"
    "        assert_int_equal($scatter_add(@image, windows_len, image, image_len),\n"
    "                         $STATUS_OVERLAP);\n"
    "    }\n"
    "    assert_int_equal($scatter_add(@windows, windows_len, image, image_len),\n"
    "                     $STATUS_OK);\n"
    "    assert_true(memcmp(image, wanted, image_len * sizeof *image + GUARD_BYTES) == 0);\n"
    "    free(windows);\n"
    "    free(image);\n"
    "    free(wanted);\n"
    "    finish(&run);\n"
    "}\n";

static const char DRAWN_MODEL[] =
    "/* The model's output is a picture of the input: a shade for each place in it. */\n"
    "static $stitch_t shade(int64_t offset) {\n"
    "    return ($stitch_t)(scramble((uint64_t)offset) % 1000) + 0.5f;\n"
    "}\n"
    "\n"
    "static $stitch_t model_output(Run *run, int64_t at) {\n"
    "    int64_t i[$DST_RANK + 1];\n"
    "    set_index(run->test, at, i);\n"
    "    run->read = -1;\n"
    "    run->test->reference(run, i);\n"
    "    return shade(run->read);\n"
    "}\n"
    "\n"
    "static $stitch_t stitched_output(const Case *test, int64_t at) {\n"
    "    int64_t offset = 0;\n"
    "    for (int axis = $SRC_RANK - 1; axis >= 0; axis--) {\n"
    "        offset += at % test->src_shape[axis] * test->src_strides[axis];\n"
    "        at /= test->src_shape[axis];\n"
    "    }\n"
    "    return shade(offset);\n"
    "}\n";

static const char FLAT_MODEL[] =
    "/* The model's output is one shade all over. */\n"
    "static $stitch_t model_output(Run *run, int64_t at) {\n"
    "    (void)run, (void)at;\n"
    "    return 777.25f;\n"
    "}\n"
    "\n"
    "static $stitch_t stitched_output(const Case *test, int64_t at) {\n"
    "    (void)test;\n"
    "    return model_output(NULL, at);\n"
    "}\n";

static const char STITCH_TEST[] =
    "static size_t stitch_in_batches(const Case *test, const $stitch_t *tiles, size_t batch,\n"
    "                                $stitch_t *image) {\n"
    "    const size_t windows = (size_t)test->window_count, tile_len = $stitch_tile_len(~);\n"
    "    const size_t image_len = $stitch_image_len(~), len = $stitch_scratch_len(~);\n"
    "    $stitch_t *scratch = new_buffer((int64_t)len, sizeof *scratch);\n"
    "    $stitcher stitcher;\n"
    "    assert_int_equal($stitch_begin(@&stitcher, image, image_len, scratch, len - 1),\n"
    "                     $STATUS_SHORT_BUFFER);\n"
    "    assert_int_equal($stitch_begin(@&stitcher, image, image_len, scratch, len),\n"
    "                     $STATUS_OK);\n"
    "    for (size_t first = 0; first < windows; first += batch) {\n"
    "        const size_t count = batch < windows - first ? batch : windows - first;\n"
    "        const $stitch_t *from = tiles + first * tile_len;\n"
    "        assert_int_equal($stitch_finish(&stitcher, NULL), $STATUS_OUT_OF_ORDER);\n"
    "        assert_int_equal($stitch_add(&stitcher, from, count * tile_len - 1, first, count),\n"
    "                         $STATUS_SHORT_BUFFER);\n"
    "        assert_int_equal($stitch_add(&stitcher, from, count * tile_len, first, count),\n"
    "                         $STATUS_OK);\n"
    "        assert_int_equal($stitch_add(&stitcher, from, count * tile_len, first, count),\n"
    "                         $STATUS_OUT_OF_ORDER);\n"
    "    }\n"
    "    size_t uncovered = 0;\n"
    "    assert_int_equal($stitch_finish(&stitcher, &uncovered), $STATUS_OK);\n"
    "    assert_true(is_untouched(scratch + len, GUARD_BYTES));\n"
    "    assert_true(is_untouched(image + image_len, GUARD_BYTES));\n"
    "    free(scratch);\n"
    "    return uncovered;\n"
    "}\n"
    "\n"
    "static void stitching_restores_the_picture(void **state) {\n"
    "    const Case *test = *state;\n"
    "    const int64_t tiles_len = test->window_count * (int64_t)$stitch_tile_len(~);\n"
    "    const int64_t image_len = (int64_t)$stitch_image_len(~);\n"
    "    if (tiles_len == 0 || !fits(tiles_len, sizeof($stitch_t)) || !fits(image_len, "
    "sizeof($stitch_t))) {\n"
    "        skip();\n"
    "    }\n"
    "    Run run = start(state);\n"
    "    $stitch_t *tiles = new_buffer(tiles_len, sizeof *tiles);\n"
    "    $stitch_t *image = new_buffer(image_len, sizeof *image);\n"
    "    $stitch_t *again = new_buffer(image_len, sizeof *again);\n"
    "    for (int64_t at = 0; at < tiles_len; at++) {\n"
    "        tiles[at] = model_output(&run, at);\n"
    "    }\n"
    "    const size_t uncovered = stitch_in_batches(test, tiles, (size_t)test->window_count, "
    "image);\n"
    "    size_t filled = 0;\n"
    "    for (int64_t at = 0; at < image_len; at++) {\n"
    "        const double wanted = (double)stitched_output(test, at);\n"
    "        if (!(fabs((double)image[at] - wanted) <= 1e-4 * wanted)) {\n"
    "            assert_true(image[at] == STITCH_FILL);\n"
    "        }\n"
    "        filled += image[at] == STITCH_FILL;\n"
    "    }\n"
    "    assert_true(uncovered == filled || (uncovered < filled && STITCH_FILL > 0));\n"
    "    for (size_t batch = 1; batch <= 7; batch += 3) {\n"
    "        assert_int_equal(stitch_in_batches(test, tiles, batch, again), uncovered);\n"
    "        assert_true(memcmp(image, again, (size_t)image_len * sizeof *image) == 0);\n"
    "    }\n"
    "    free(tiles);\n"
    "    free(image);\n"
    "    free(again);\n"
    "    finish(&run);\n"
    "}\n";

typedef VEC(const char *) TestNames;

static void add_test(Harness *harness, TestNames *tests, const char *name, const char *code) {
    harness_write(harness, code);
    VEC_PUSH(harness->target->arena, *tests, name);
}

static TestNames write_tests(Harness *harness, const StitchPlan *stitch) {
    static const char *const ALWAYS[] = {"shapes_are_right", "corners_are_right",
                                         "result_matches_the_reference",
                                         "ranges_match_the_reference"};
    const Target *target = harness->target;
    TestNames tests = {0};
    harness_write(harness, RESULT_TESTS);
    for (size_t i = 0; i < COUNT_OF(ALWAYS); i++) {
        VEC_PUSH(target->arena, tests, ALWAYS[i]);
    }
    add_test(harness, &tests, "bad_calls_are_refused", REFUSAL_TEST);
    /* The reference tells where it read last, which for a pair is the second element. */
    if (!target_pairs_up(target)) {
        add_test(harness, &tests, "origins_are_first_elements", ORIGIN_TEST);
    }
    if (scatter_is_offered(target)) {
        add_test(harness, &tests, "scatter_add_is_the_adjoint", SCATTER_TEST);
    }
    if (stitch) {
        writer_line(&harness->body, "#define STITCH_FILL (%s)\n\n", stitch->fill);
        harness_write(harness, stitch->keeps_shape ? DRAWN_MODEL : FLAT_MODEL);
        add_test(harness, &tests, "stitching_restores_the_picture", STITCH_TEST);
    }
    return tests;
}

static void write_bad_sizes_test(Harness *harness, Point allowed) {
    const Target *target = harness->target;
    Samples refused = samples_refused(target, allowed);
    writer_open(&harness->body, "static const $sizes NOT_ALLOWED[] =");
    for (size_t i = 0; i < refused.count; i++) {
        writer_line(&harness->body, "%s, /* %s */",
                    sample_initializer(target, refused.items[i].sizes), refused.items[i].name);
    }
    harness->body.depth--;
    writer_add(&harness->body, "};\n\n");
    harness_write(harness, BAD_SIZES_TEST);
}

static void write_main(Harness *harness, const TestNames *tests, const Samples *samples) {
    Writer *writer = &harness->body;
    writer_add(writer,
               "#define TEST(function, sizes) {#function \" (\" #sizes \")\", function, NULL, "
               "NULL, &sizes##_case}\n\n");
    writer_open(writer, "int main(void)");
    writer_open(writer, "const struct CMUnitTest tests[] =");
    for (size_t sample = 0; sample < samples->count; sample++) {
        for (size_t i = 0; i < tests->count; i++) {
            writer_line(writer, "TEST(%s, %s),", tests->items[i], samples->items[sample].name);
        }
    }
    if (target_has_sizes(harness->target)) {
        writer_add(writer, "cmocka_unit_test(bad_sizes_are_refused),");
    }
    writer->depth--;
    writer_line(writer, "};\nreturn cmocka_run_group_tests_name(\"%s\", tests, NULL, NULL) != 0;",
                harness->target->name);
    writer_close(writer);
}

const char *selftest_text(const Target *target, const StitchPlan *stitch, const Samples *samples) {
    Harness harness = harness_new(target);
    harness_write(&harness, BUFFERS);
    Writer support = harness.body;
    harness.body = writer_new(target->arena, target->prefix);
    for (size_t i = 0; i < samples->count; i++) {
        harness_write_case(&harness, &samples->items[i], true);
    }
    const char *cases = writer_string(&harness.body);
    harness.body = support;
    harness_write(&harness, code_mentions(cases, "ASSERT_HOLDS") ? HOLDS : "");
    writer_add(&harness.body, cases);

    TestNames tests = write_tests(&harness, stitch);
    if (target_has_sizes(target)) {
        write_bad_sizes_test(&harness, samples->items[0].sizes);
    }
    write_main(&harness, &tests, samples);
    const char *comment = str_format(
        target->arena,
        "Build and run with: cc %s_test.c %s.c -lcmocka -lm && ./a.out\n\n"
        "Expected values come from the chain's steps, taken one at a time, and never from the "
        "kernel's loops. Start reading at the corner assertions.",
        target->name, target->name);
    return harness_text(&harness, comment, DIRECTIVES);
}
