#include "tests/fuzz/harness.h"

#include <setjmp.h>
#include <stdlib.h>

enum {
    MEMORY_LIMIT = 200 << 20
};

void require(bool promise) {
    if (!promise) {
        abort();
    }
}

void require_placed(const Error *error) {
    Span span = error->span;
    require(error->message && span.source);
    require(span.start <= span.end && span.end <= span.source->length);
}

static void jump_back(void *context) {
    longjmp(*(jmp_buf *)context, 1);
}

static void use_within_memory(Arena *arena, const Spec *spec, void (*use)(Arena *, const Spec *)) {
    jmp_buf escape;
    Arena *limited = arena_child(arena);
    arena_on_exhausted(limited, jump_back, &escape);
    arena_set_limit(limited, MEMORY_LIMIT);
    if (setjmp(escape) == 0) {
        use(limited, spec);
    }
}

void for_each_layout(Arena *arena, const Source *source, void (*use)(Arena *, const Spec *)) {
    SpecReader *reader = spec_reader_open(arena, source, DEFAULT_THRESHOLDS);
    for (SpecOutcome outcome = SPEC_READ; outcome != SPEC_END;) {
        Arena *layout_arena = arena_child(arena);
        Spec spec;
        Error error = {0};
        outcome = spec_reader_next(reader, layout_arena, &spec, &error);
        if (outcome == SPEC_READ) {
            use_within_memory(layout_arena, &spec, use);
        } else if (outcome != SPEC_END) {
            require_placed(&error);
        }
        arena_free(layout_arena);
    }
    spec_reader_close(reader);
}

static void abort_when_exhausted(void *context) {
    (void)context;
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena *arena = arena_new(abort_when_exhausted, NULL);
    Error error = {0};
    const Source *source = source_decode(arena, "input.yaml", (const char *)data, size, &error);
    if (source) {
        fuzz(arena, source);
    } else {
        require_placed(&error);
    }
    arena_free(arena);
    return 0;
}
