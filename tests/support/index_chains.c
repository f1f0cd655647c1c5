/* Tries random steps on the chain so far, and keeps those that run and leave it small. */
#include "tests/support/index_chains.h"

#include <stdlib.h>
#include <string.h>

#include "tests/support/index_elements.h"

enum {
    MOST_ELEMENTS = 1500,
    MOST_AXES = 6
};

/* In these, A is an axis, a digit after # is a number from 1 up to it, and ~ is from -1 to 3. */
static const char *const STEPS[] = {
    "unfold(A, #4, #4)",
    "unfold(A, #3, #3)",
    "window(A, #4, #4, dilation=#3, edge='drop')",
    "window(A, #3, #4, dilation=#2, edge='pad')",
    "window(A, #3, #4, dilation=#2, edge='shift')",
    "window(A, #3, #5, dilation=#2, edge='spread')",
    "F.unfold(x, (#3, #2), dilation=#2, padding=(#2, 0), stride=#3)",
    "F.fold(x, (#6, #6), (#2, #3), dilation=#3, stride=#3)",
    "F.fold(x[..., None, :], (1, #9 + #9), (1, 1), stride=#3)",
    /* Sizes drawn at random seldom fit a fold, so these take theirs from the tensor. */
    "F.fold(x.reshape(-1, 1, x.size(-1)), (#2, 2 * x.size(-1)), 1, stride=2)",
    "F.fold(x.reshape(-1, 2, x.size(-1)), (1, 2 * x.size(-1) + #2 - 1), (1, 2), stride=2)",
    "F.fold(x.reshape(-1, 2, x.size(-1)), (x.size(-1) + 2, 1), (2, 1), dilation=2)",
    "F.pad(x, (~, ~))",
    "F.pad(x, (~, ~, ~, ~), value=#2)",
    "F.pad(x, (~, ~), mode='reflect')",
    "F.pad(x, (~, ~, ~, ~), mode='replicate')",
    "F.pad(x, (#2, #2), mode='circular')",
    "F.pad(x, (#2, #3), mode='symmetric')",
    "transpose(A, A)",
    "movedim(A, A)",
    "flatten(A, A)",
    "flatten()",
    "reshape(-1, x.size(A))",
    "reshape(x.size(A), -1)",
    "reshape(#3, -1, #4)",
    "unflatten(A, (-1, #3))",
    "unsqueeze(A)",
    "x[None].expand(#3, *x.shape)",
    "x[..., #2:]",
    "x[#2 - 1::#3]",
    "x[:, :-1]",
    "select(A, #2 - 1)",
    "roll(#9 - 5, A)",
    "flip([A])",
    "contiguous()",
    "clone()",
    "as_strided((#3, #4, #2), (#9, #3, #7 - 1), #3 - 1)",
};

static const char *const INPUTS[] = {
    "{shape: [H, W]}",
    "{shape: [#3, H, W]}",
    "{shape: [#2, #2, H, W], layout: channels_last}",
    "{shape: [H, W], layout: column_major}",
    "{shape: [2, H, W], strides: [H * (W + 2) + #3, W + 2, 1]}",
    "{shape: [H * W]}",
};

static const char *fill_in(Arena *arena, uint64_t *seed, const char *pattern, int rank) {
    Text text = {.arena = arena};
    for (const char *at = pattern; *at; at++) {
        if (*at == 'A') {
            text_add_format(&text, "%d", (int)random_between(seed, 0, rank > 0 ? rank - 1 : 0));
        } else if (*at == '#') {
            text_add_format(&text, "%d", (int)random_between(seed, 1, *++at - '0'));
        } else if (*at == '~') {
            text_add_format(&text, "%d", (int)random_between(seed, -1, 3));
        } else {
            text_add_char(&text, *at);
        }
    }
    return text_string(&text);
}

const char *chain_yaml(Arena *arena, RandomChain chain) {
    return str_format(arena, "params: %s\ninput: %s\nsteps: [%s]\n", chain.params, chain.input,
                      chain.steps);
}

/* The result at the smallest sizes, or NULL if a step raises. */
static const Step *try_chain(Arena *arena, RandomChain chain) {
    const char *yaml = chain_yaml(arena, chain);
    const Source *source = source_new(arena, "chain.yaml", yaml, strlen(yaml));
    SpecReader *reader = spec_reader_open(arena, source, DEFAULT_THRESHOLDS);
    Spec *spec = ARENA_NEW(arena, Spec);
    Error error = {0};
    assert_int_equal(spec_reader_next(reader, arena, spec, &error), SPEC_READ);
    spec_reader_close(reader);
    const Program *program = program_load(arena, spec, (SourceLoader){0}, NULL, 0, &error);
    int64_t smallest[2] = {0};
    for (size_t i = 0; i < program->sizes.count; i++) {
        smallest[i] = program->sizes.items[i].low;
    }
    Prover *prover = prover_new(program->pool, program->allowed, DEFAULT_WORK_LIMIT);
    Path *path = path_within(prover, sym_bool(program->pool, true));
    const Trace *trace = trace_run(program, &spec->steps, path, smallest, &error);
    return trace && !trace->raised ? trace->steps.items[trace->steps.count - 1] : NULL;
}

RandomChain random_extension(Arena *arena, uint64_t *seed, RandomChain chain, int more) {
    int rank = try_chain(arena, chain)->tensor.shape.rank;
    for (int tries = 0; more > 0 && tries < 30; tries++) {
        const char *pattern = STEPS[random_between(seed, 0, COUNT_OF(STEPS) - 1)];
        RandomChain longer = chain;
        longer.steps =
            str_format(arena, "%s\"%s\", ", chain.steps, fill_in(arena, seed, pattern, rank));
        Arena *scratch = arena_child(arena);
        const Step *result = try_chain(scratch, longer);
        if (result && result->tensor.shape.rank <= MOST_AXES &&
            elements_in(&result->tensor.shape) <= MOST_ELEMENTS) {
            chain = longer;
            rank = result->tensor.shape.rank;
            more--;
        }
        arena_free(scratch);
    }
    return chain;
}

static const char *random_size(Arena *arena, uint64_t *seed, bool is_free) {
    if (!is_free) {
        return str_format(arena, "%d", (int)random_between(seed, 1, 12));
    }
    int unit = (int)random_between(seed, 1, 2);
    int low = unit * (int)random_between(seed, 1, 4);
    return str_format(arena, "{min: %d, max: %d, multiple_of: %d}", low,
                      low + unit * (FREE_SIZE_CHOICES - 1), unit);
}

RandomChain random_chain(Arena *arena, uint64_t *seed, bool free_sizes) {
    const char *height = random_size(arena, seed, free_sizes);
    const char *width = random_size(arena, seed, free_sizes);
    RandomChain chain = {str_format(arena, "{H: %s, W: %s}", height, width), NULL, ""};
    chain.input = fill_in(arena, seed, INPUTS[random_between(seed, 0, COUNT_OF(INPUTS) - 1)], 0);
    return random_extension(arena, seed, chain, (int)random_between(seed, 1, free_sizes ? 4 : 7));
}

void free_sizes_at(const Analysis *analysis, int combination, int64_t *sizes) {
    for (size_t i = 0; i < analysis->program->sizes.count; i++) {
        const FreeSize *size = &analysis->program->sizes.items[i];
        sizes[i] = size->low + size->multiple_of * (combination % FREE_SIZE_CHOICES);
        combination /= FREE_SIZE_CHOICES;
    }
}

void for_each_seed(Arena *arena, int count, void (*check)(Arena *arena, uint64_t *seed)) {
    const char *factor = getenv("MULLION_SEEDS");
    uint64_t last = (uint64_t)count * (factor ? strtoul(factor, NULL, 10) : 1);
    for (uint64_t i = 1; i <= last; i++) {
        Arena *scratch = arena_child(arena);
        uint64_t seed = i;
        check(scratch, &seed);
        arena_free(scratch);
    }
}
