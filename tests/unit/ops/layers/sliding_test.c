/* Layers that slide a window, at the edge of what they take. The shapes are PyTorch's. */
#include "tests/support/script.h"

#define HEAD "input: {shape: [1, 2, 8]}\n"

static void the_last_window_of_a_pooling(void **state) {
    static const ScriptCase CASES[] = {
        {"x = F.max_pool1d(x[..., :5], 2, 2, 1, ceil_mode=True)", "-> [1, 2, 3]"},
        {"x = F.max_pool1d(x[..., :6], 2, 2, 1, ceil_mode=True)", "-> [1, 2, 4]"},
        {"x = F.max_pool1d(x[..., :7], 2, ceil_mode=True)", "-> [1, 2, 4]"},
        {"x = F.avg_pool1d(x[..., :7], 2)", "-> [1, 2, 3]"},
        {"x = F.max_pool1d(x, 4, 1, 2)", "-> [1, 2, 9]"},
        {"x = F.max_pool1d(x, 3, 1, 2)", "raises at"},
    };
    assert_blocks(*state, HEAD, NULL, CASES, COUNT_OF(CASES));
}

static void the_padding_of_a_convolution(void **state) {
    static const ScriptCase CASES[] = {
        {"x = F.conv1d(x, torch.ones(3, 2, 4), padding='same')", "-> [1, 3, 8]"},
        {"x = F.conv1d(x, torch.ones(3, 2, 2), padding='same', dilation=3)", "-> [1, 3, 8]"},
        {"x = F.conv1d(x, torch.ones(3, 2, 4), padding='same', stride=2)", "raises at"},
        {"x = F.conv1d(x, torch.ones(3, 2, 9))", "raises at"},
        {"x = F.conv_transpose1d(x, torch.ones(2, 3, 2), stride=2, groups=2, output_padding=1)",
         "-> [1, 6, 17]"},
        {"x = F.conv_transpose1d(x, torch.ones(2, 3, 2), stride=2, output_padding=2)", "raises at"},
    };
    assert_blocks(*state, HEAD, NULL, CASES, COUNT_OF(CASES));
}

static void the_shortest_signal_that_stft_can_centre(void **state) {
    static const ScriptCase CASES[] = {
        {"x = torch.stft(x[0, :, :5], 8, 2, pad_mode='reflect', return_complex=True)",
         "-> [2, 5, 3]"},
        {"x = torch.stft(x[0, :, :4], 8, 2, pad_mode='reflect', return_complex=True)", "raises at"},
        {"x = torch.stft(x[0, :, :4], 8, 2, pad_mode='circular', return_complex=True)",
         "-> [2, 5, 3]"},
        {"x = torch.stft(x[0, :, :3], 8, 2, pad_mode='circular', return_complex=True)",
         "raises at"},
        {"x = torch.stft(x[0, :, :1], 8, 2, pad_mode='replicate', return_complex=True)",
         "-> [2, 5, 1]"},
        {"x = torch.stft(x[0, :, :1], 8, 2, pad_mode='constant', return_complex=True)",
         "-> [2, 5, 1]"},
    };
    assert_blocks(*state, HEAD, NULL, CASES, COUNT_OF(CASES));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_last_window_of_a_pooling),
        ARENA_TEST(the_padding_of_a_convolution),
        ARENA_TEST(the_shortest_signal_that_stft_can_centre),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
