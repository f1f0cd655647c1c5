/* Memory that is freed all at once: one arena per layout, and children of it for scratch work. */
#ifndef MULLION_BASE_ARENA_H
#define MULLION_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Arena Arena;

/* Called when memory runs out. It must not return (it exits or jumps), so no allocation is NULL. */
typedef void ArenaExhausted(void *context);

Arena *arena_new(ArenaExhausted *exhausted, void *context);

/* An arena with its parent's handler, freed with the parent unless it is freed sooner. */
Arena *arena_child(Arena *parent);
void arena_free(Arena *arena);

/* Gives the arena, and children made from now on, another handler. */
void arena_on_exhausted(Arena *arena, ArenaExhausted *exhausted, void *context);

/* Counts memory as exhausted once the arena and its children hold more than `bytes`. */
void arena_set_limit(Arena *arena, size_t bytes);
size_t arena_bytes_held(const Arena *arena);

/* How much more it may hold, by its own limit and those of the arenas above it. */
size_t arena_bytes_left(const Arena *arena);

/* Runs `work` in a new child arena that may hold `limit` bytes, and gives false if it ran out. The
 * first frees that arena; the second keeps it, without the limit, if the work was done. */
typedef void ArenaWork(void *context, Arena *arena);
bool arena_run_within(Arena *parent, size_t limit, ArenaWork *work, void *context);
bool arena_keep_within(Arena *parent, size_t limit, ArenaWork *work, void *context);

/* Zeroed memory for `count` items. */
void *arena_alloc(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *data, size_t bytes) __attribute__((returns_nonnull));

#define ARENA_NEW(arena, Type) ((Type *)arena_alloc(arena, 1, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))

/* Rewinding takes back all that was allocated since the mark, for use again. */
typedef struct {
    struct ArenaBlock *block;
    size_t used;
} ArenaMark;

ArenaMark arena_mark(const Arena *arena);
void arena_rewind(Arena *arena, ArenaMark mark);

#endif
