/* What a name says that its value is for. It only orders guesses, each of which is then tried. */
#ifndef MULLION_DISCOVER_ROLES_H
#define MULLION_DISCOVER_ROLES_H

#include "analyzer/base/text.h"
#include "analyzer/base/vec.h"

typedef VEC(const char *) NameList;

typedef enum {
    ROLE_NONE,
    ROLE_FLAG,
    ROLE_WINDOW, /* the side of a window, patch, kernel or tile */
    ROLE_STRIDE,
    ROLE_OVERLAP, /* or a margin, or padding */
    ROLE_SHARE,   /* an overlap as a part of the window */
    ROLE_SHIFT,
    ROLE_SCALE,
    ROLE_COUNT,
    ROLE_AXIS,
    ROLE_EXTENT, /* several of the input's sizes, such as `(H, W)` */
    /* From here on, one size of the input. */
    ROLE_BATCH,
    ROLE_CHANNELS,
    /* From here on, one that windows are cut along. */
    ROLE_DEPTH,
    ROLE_HEIGHT,
    ROLE_WIDTH,
    ROLE_LENGTH
} NameRole;

NameRole role_of(Arena *arena, const char *name);

/* In lower case: "window", "to" and "img" of `_window2Img`. */
NameList words_of(Arena *arena, const char *name);

/* Whether one of the name's words is among `listed`, which has spaces between them. */
bool has_word(Arena *arena, const char *name, const char *listed);

bool names_include(const NameList *names, const char *name);
void names_add(Arena *arena, NameList *names, const char *name);
const char *names_joined(Arena *arena, NameList names, const char *separator);

/* Whether the Python text has the identifier. */
bool mentions(const char *code, const char *name);

#endif
