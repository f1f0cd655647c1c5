/* What a name says that its value is for. */
#include "analyzer/discover/roles.h"
#include "tests/support/unit.h"

static void names_fall_into_words(void **state) {
    static const char *const CASES[][2] = {
        {"_window2Img", "window to img"},
        {"imgHW", "img hw"},
        {"patch_size_3", "patch size"},
        {"p2", "p"},
        {"conv3d", "conv d"},
        {"__", ""},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_string_equal(names_joined(*state, words_of(*state, CASES[i][0]), " "), CASES[i][1]);
    }
}

static void names_have_roles(void **state) {
    static const struct {
        const char *name;
        NameRole role;
    } CASES[] = {
        {"window_size", ROLE_WINDOW},
        {"size", ROLE_WINDOW},
        {"n_fft", ROLE_WINDOW},
        {"img_size", ROLE_EXTENT},
        {"tile_stride", ROLE_STRIDE},
        {"tile_overlap", ROLE_OVERLAP},
        {"tile_overlap_factor", ROLE_SHARE},
        {"use_tiles", ROLE_FLAG},
        {"num_patch_rows", ROLE_COUNT},
        {"num_things", ROLE_COUNT},
        {"num_frames", ROLE_DEPTH},
        {"num_tokens", ROLE_COUNT},
        {"post_patch_height", ROLE_HEIGHT},
        {"n_w", ROLE_WIDTH},
        {"n", ROLE_LENGTH},
        {"mask", ROLE_NONE},
        {"_", ROLE_NONE},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        if (role_of(*state, CASES[i].name) != CASES[i].role) {
            fail_msg("%s has the role %d", CASES[i].name, role_of(*state, CASES[i].name));
        }
    }
}

static void only_a_whole_identifier_is_a_mention(void **state) {
    (void)state;
    assert_true(mentions("h // size", "h"));
    assert_true(mentions("width + w", "w"));
    assert_false(mentions("h_2 + _h + height", "h"));
    assert_false(mentions("h", ""));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(names_fall_into_words),
        ARENA_TEST(names_have_roles),
        cmocka_unit_test(only_a_whole_identifier_is_a_mention),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
