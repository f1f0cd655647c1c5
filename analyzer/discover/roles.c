#include "analyzer/discover/roles.h"

#include <ctype.h>
#include <string.h>

#define WINDOW_WORDS                                                                               \
    "window win ws patch kernel ksize tile block chunk segment seg crop roi frame fft partition "  \
    "tubelet p ph pw pt k kh kw wh ww"

/* The first row that has a word of the name counts. */
static const struct {
    NameRole role;
    const char *words;
} ROLES[] = {
    {ROLE_BATCH, "b bs bsz batch batchsize"},
    {ROLE_EXTENT, "hw thw dhw resolution reso shape dims"},
    {ROLE_STRIDE, "stride strides step steps hop"},
    {ROLE_OVERLAP, "overlap pad padding margin halo border context extent shave"},
    {ROLE_SHIFT, "shift"},
    {ROLE_SCALE, "scale ratio factor upscale downscale r sf ft fs dilation rate"},
    {ROLE_AXIS, "axis dimension"},
    {ROLE_CHANNELS, "c ch chan chans channel channels dim features embed hidden cin nc vars"},
    {ROLE_COUNT, "heads groups windows patches tiles chunks blocks layers"},
    {ROLE_WINDOW, WINDOW_WORDS},
    {ROLE_HEIGHT, "h hp height rows"},
    {ROLE_WIDTH, "w wp width cols columns"},
    {ROLE_DEPTH, "d dp f depth frames"},
    {ROLE_LENGTH, "l t n len length seq time samples tokens"},
};

NameList words_of(Arena *arena, const char *name) {
    NameList words = {0};
    for (const char *at = name; *at;) {
        if (!isalpha((unsigned char)*at)) {
            if (*at++ == '2' && isalpha((unsigned char)*at)) {
                VEC_PUSH(arena, words, "to");
            }
            continue;
        }
        Text word = {.arena = arena};
        do {
            text_add_char(&word, (char)tolower((unsigned char)*at++));
        } while (islower((unsigned char)*at) ||
                 (isupper((unsigned char)*at) && isupper((unsigned char)at[-1])));
        VEC_PUSH(arena, words, word.data);
    }
    return words;
}

static bool any_listed(NameList words, const char *listed) {
    for (size_t i = 0; i < words.count; i++) {
        if (str_lists(listed, words.items[i])) {
            return true;
        }
    }
    return false;
}

bool has_word(Arena *arena, const char *name, const char *listed) {
    return any_listed(words_of(arena, name), listed);
}

NameRole role_of(Arena *arena, const char *name) {
    NameList words = words_of(arena, name);
    if (words.count == 0) {
        return ROLE_NONE;
    }
    if (str_lists("use is has do enable return with training", words.items[0])) {
        return ROLE_FLAG;
    }
    if (any_listed(words, "overlap") && any_listed(words, "factor ratio fraction")) {
        return ROLE_SHARE;
    }
    /* `num_patch_rows` and `post_patch_height` count windows, and are no window's side. */
    bool counts =
        words.count > 1 && str_lists("num n post", words.items[0]) && !any_listed(words, "fft");
    if (counts && any_listed(words, "h height w width")) {
        return any_listed(words, "h height") ? ROLE_HEIGHT : ROLE_WIDTH;
    }
    for (size_t i = 0; i < COUNT_OF(ROLES); i++) {
        if (any_listed(words, ROLES[i].words) && !(counts && ROLES[i].role >= ROLE_LENGTH)) {
            return counts && ROLES[i].role == ROLE_WINDOW ? ROLE_COUNT : ROLES[i].role;
        }
    }
    if (counts) {
        return ROLE_COUNT;
    }
    if (any_listed(words, "size")) {
        bool is_whole =
            any_listed(words, "img image input in output out x grid feat feature map original "
                              "orig target spatial latent sample full canvas volume sizes");
        return is_whole ? ROLE_EXTENT : ROLE_WINDOW;
    }
    return ROLE_NONE;
}

bool names_include(const NameList *names, const char *name) {
    for (size_t i = 0; i < names->count; i++) {
        if (str_equal(names->items[i], name)) {
            return true;
        }
    }
    return false;
}

void names_add(Arena *arena, NameList *names, const char *name) {
    if (!names_include(names, name)) {
        VEC_PUSH(arena, *names, name);
    }
}

const char *names_joined(Arena *arena, NameList names, const char *separator) {
    Text text = {.arena = arena};
    for (size_t i = 0; i < names.count; i++) {
        text_add_format(&text, "%s%s", i ? separator : "", names.items[i]);
    }
    return text_string(&text);
}

static bool is_in_name(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

bool mentions(const char *code, const char *name) {
    for (const char *at = code; *name && (at = strstr(at, name)); at++) {
        if ((at == code || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)])) {
            return true;
        }
    }
    return false;
}
