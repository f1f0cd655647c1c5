/* Growing arrays in an arena. A zeroed VEC is empty. */
#ifndef MULLION_BASE_VEC_H
#define MULLION_BASE_VEC_H

#include "analyzer/base/arena.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define VEC(Type)                                                                                  \
    struct {                                                                                       \
        __typeof__(Type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

/* Appends the item, which may be a compound literal. `vec` is evaluated more than once. */
#define VEC_PUSH(arena, vec, ...)                                                                  \
    do {                                                                                           \
        __typeof__(*(vec).items) vec_item = __VA_ARGS__;                                           \
        (vec).items = vec_grow(arena, (vec).items, (vec).count, &(vec).capacity, sizeof vec_item); \
        (vec).items[(vec).count++] = vec_item;                                                     \
    } while (0)

/* Returns storage with room for one more item. */
void *vec_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

#endif
