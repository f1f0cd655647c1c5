/* Each helper is printed only in the files that call it. `$` stands for the layout's prefix. */
#include "codegen/kernel/helpers.h"

#include "codegen/kernel/helpers/borders.c.inc"
#include "codegen/kernel/helpers/loops.c.inc"
#include "codegen/kernel/helpers/memory.c.inc"

static const HelperDefinition HELPERS[] = {
    {"outside", OUTSIDE},
    {"clamp", CLAMP},
    {"wrap", WRAP},
    {"reflect", REFLECT},
    {"mirror", MIRROR},
    {"steps_inside", STEPS_INSIDE},
    {"ramp", RAMP},
    {"padded_run", PADDED_RUN},
    {"clamped_run", CLAMPED_RUN},
    {"wrapped_run", WRAPPED_RUN},
    {"folded_run", FOLDED_RUN},
    {"reflected_run", REFLECTED_RUN},
    {"mirrored_run", MIRRORED_RUN},
    {"remainder_run", REMAINDER_RUN},
    {"quotient_run", QUOTIENT_RUN},
    {"INLINE", INLINE},
    {"VERSION", VERSION},
    {"scratch", SCRATCH},
    {"ANEW", ANEW},
    {"copy_ends", COPY_ENDS},
    {"STREAMS", STREAMS},
    {"on_fewest_pages", ON_FEWEST_PAGES},
    {"prefetcher", PREFETCHER},
    {"aim", AIM},
    {"prefetch_line", PREFETCH_LINE},
    {"prefetch_lines", PREFETCH_LINES},
    {"prefetch", PREFETCH},

    {"warm_ends", WARM_ENDS},
    {"tile_end", TILE_END},
    {"tile_count", TILE_COUNT},
    {"block_share", BLOCK_SHARE},
    {"share_blocks", SHARE_BLOCKS},
    {"takes_block", TAKES_BLOCK},
    {"skips_group", SKIPS_GROUP},
    {"next_box", NEXT_BOX},
};

void define_kernel_helpers(Definitions *definitions) {
    for (size_t i = 0; i < COUNT_OF(HELPERS); i++) {
        definitions_add(definitions, HELPERS[i].name, HELPERS[i].code);
    }
}
