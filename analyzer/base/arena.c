#include "analyzer/base/arena.h"

#include <setjmp.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer each allocation gets a poisoned margin, as it would from malloc. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ARENA_SANITIZED
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(ARENA_SANITIZED)
#include <sanitizer/asan_interface.h>
enum {
    MARGIN = 16
};
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
enum {
    MARGIN = 0
};
#endif

enum {
    ALIGNMENT = 16,
    SMALLEST_BLOCK = 16 << 10,
    LARGEST_BLOCK = 1 << 20
};

typedef struct ArenaBlock {
    struct ArenaBlock *previous;
    size_t used, capacity;
    alignas(ALIGNMENT) unsigned char data[];
} ArenaBlock;

struct Arena {
    ArenaBlock *block;
    ArenaBlock *spare; /* rewound blocks, kept so that a search does not call malloc per node */
    ArenaExhausted *exhausted;
    void *context;
    size_t held, limit; /* `held` includes the children's blocks */
    Arena *parent, *first_child, *previous_sibling, *next_sibling;
};

static _Noreturn void give_up(ArenaExhausted *exhausted, void *context) {
    exhausted(context);
    abort();
}

Arena *arena_new(ArenaExhausted *exhausted, void *context) {
    Arena *arena = malloc(sizeof *arena);
    if (!arena) {
        give_up(exhausted, context);
    }
    *arena = (Arena){.exhausted = exhausted, .context = context, .limit = SIZE_MAX};
    return arena;
}

Arena *arena_child(Arena *parent) {
    Arena *child = arena_new(parent->exhausted, parent->context);
    child->parent = parent;
    child->next_sibling = parent->first_child;
    if (parent->first_child) {
        parent->first_child->previous_sibling = child;
    }
    parent->first_child = child;
    return child;
}

static void free_blocks(ArenaBlock *block) {
    while (block) {
        ArenaBlock *previous = block->previous;
        ASAN_UNPOISON_MEMORY_REGION(block->data, block->capacity);
        free(block);
        block = previous;
    }
}

static void free_with_children(Arena *arena) {
    for (Arena *child = arena->first_child; child;) {
        Arena *next = child->next_sibling;
        free_with_children(child);
        child = next;
    }
    free_blocks(arena->block);
    free_blocks(arena->spare);
    free(arena);
}

void arena_free(Arena *arena) {
    if (!arena) {
        return;
    }
    for (Arena *owner = arena->parent; owner; owner = owner->parent) {
        owner->held -= arena->held;
    }
    if (arena->next_sibling) {
        arena->next_sibling->previous_sibling = arena->previous_sibling;
    }
    if (arena->previous_sibling) {
        arena->previous_sibling->next_sibling = arena->next_sibling;
    } else if (arena->parent) {
        arena->parent->first_child = arena->next_sibling;
    }
    free_with_children(arena);
}

void arena_on_exhausted(Arena *arena, ArenaExhausted *exhausted, void *context) {
    arena->exhausted = exhausted;
    arena->context = context;
}

void arena_set_limit(Arena *arena, size_t bytes) {
    arena->limit = bytes;
}

size_t arena_bytes_held(const Arena *arena) {
    return arena->held;
}

size_t arena_bytes_left(const Arena *arena) {
    size_t least = SIZE_MAX;
    for (; arena; arena = arena->parent) {
        size_t left = arena->held < arena->limit ? arena->limit - arena->held : 0;
        least = left < least ? left : least;
    }
    return least;
}

static void jump_out(void *context) {
    longjmp(*(jmp_buf *)context, 1);
}

/* The arena, or NULL if its memory ran out. */
static Arena *work_within(Arena *parent, size_t limit, ArenaWork *work, void *context) {
    Arena *volatile arena = arena_child(parent);
    jmp_buf escape;
    arena_on_exhausted(arena, jump_out, &escape);
    arena_set_limit(arena, limit);
    if (setjmp(escape)) {
        arena_free(arena);
        return NULL;
    }
    work(context, arena);
    return arena;
}

bool arena_run_within(Arena *parent, size_t limit, ArenaWork *work, void *context) {
    Arena *arena = work_within(parent, limit, work, context);
    bool done = arena != NULL;
    arena_free(arena);
    return done;
}

static void take_parents_handler(Arena *arena) {
    arena_on_exhausted(arena, arena->parent->exhausted, arena->parent->context);
    for (Arena *child = arena->first_child; child; child = child->next_sibling) {
        take_parents_handler(child);
    }
}

bool arena_keep_within(Arena *parent, size_t limit, ArenaWork *work, void *context) {
    Arena *arena = work_within(parent, limit, work, context);
    if (arena) {
        arena_set_limit(arena, SIZE_MAX);
        take_parents_handler(arena);
    }
    return arena != NULL;
}

static ArenaBlock *new_block(Arena *arena, size_t needed) {
    size_t capacity = arena->block ? 2 * arena->block->capacity : SMALLEST_BLOCK;
    capacity = capacity < LARGEST_BLOCK ? capacity : LARGEST_BLOCK;
    capacity = capacity > needed ? capacity : needed;
    if (capacity > arena_bytes_left(arena)) {
        give_up(arena->exhausted, arena->context);
    }
    ArenaBlock *block = malloc(sizeof *block + capacity);
    if (!block) {
        give_up(arena->exhausted, arena->context);
    }
    for (Arena *owner = arena; owner; owner = owner->parent) {
        owner->held += capacity;
    }
    block->capacity = capacity;
    ASAN_POISON_MEMORY_REGION(block->data, capacity);
    return block;
}

static void add_block(Arena *arena, size_t needed) {
    ArenaBlock *block = arena->spare;
    if (block && block->capacity >= needed) {
        arena->spare = block->previous;
    } else {
        block = new_block(arena, needed);
    }
    block->previous = arena->block;
    block->used = 0;
    arena->block = block;
}

static void *take(Arena *arena, size_t bytes) {
    if (bytes > SIZE_MAX / 4) {
        give_up(arena->exhausted, arena->context);
    }
    size_t needed = (bytes + MARGIN + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->block || arena->block->capacity - arena->block->used < needed) {
        add_block(arena, needed);
    }
    void *memory = arena->block->data + arena->block->used;
    arena->block->used += needed;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes)) {
        give_up(arena->exhausted, arena->context);
    }
    return memset(take(arena, bytes), 0, bytes);
}

void *arena_copy(Arena *arena, const void *data, size_t bytes) {
    void *memory = take(arena, bytes);
    return bytes ? memcpy(memory, data, bytes) : memory;
}

ArenaMark arena_mark(const Arena *arena) {
    return (ArenaMark){arena->block, arena->block ? arena->block->used : 0};
}

void arena_rewind(Arena *arena, ArenaMark mark) {
    while (arena->block != mark.block) {
        ArenaBlock *block = arena->block;
        ASAN_POISON_MEMORY_REGION(block->data, block->used);
        arena->block = block->previous;
        block->previous = arena->spare;
        arena->spare = block;
    }
    if (mark.block) {
        ASAN_POISON_MEMORY_REGION(mark.block->data + mark.used, mark.block->used - mark.used);
        mark.block->used = mark.used;
    }
}
