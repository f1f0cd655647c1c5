/* The holes that a `margin` leaves in a stitched image, which are a `gap`. */
#include "analyzer/axes/meaning.h"
#include "analyzer/rules/families.h"
#include "analyzer/stitch/holes.h"
#include "analyzer/stitch/stitching.h"

static Holes margin_holes(const RuleRun *run) {
    const Stitching *stitching = run->trace->stitching;
    if (!stitching) {
        return (Holes){0};
    }
    return holes_of(run->arena, stitching->path, &stitching->canvas->grid,
                    run->spec->stitch.margin);
}

Sym margin_leaves_holes(const RuleRun *run) {
    Holes holes = margin_holes(run);
    Sym any = run_never(run);
    for (size_t i = 0; i < holes.count; i++) {
        if (!holes.items[i].shortcut) {
            return NULL;
        }
        any = sym_or(any, sym_and(run->trace->stitching->sizes, holes.items[i].shortcut));
    }
    return any;
}

static const char *overlap_help(Arena *arena, const Spec *spec, Wide overlap) {
    const char *wider = str_format(arena, "overlap the windows by at least %s",
                                   str_from_wide(arena, (Wide)2 * spec->stitch.margin));
    return overlap < 2 ? str_format(arena, "%s, or leave `margin` out", wider)
                       : str_format(arena, "%s, or use a `margin` of at most %s", wider,
                                    str_from_wide(arena, overlap / 2));
}

bool margin_describe_holes(const RuleRun *run, Remark *remark) {
    Arena *arena = run->arena;
    Holes holes = margin_holes(run);
    for (size_t i = 0; i < holes.count; i++) {
        const Hole *hole = &holes.items[i];
        Point at;
        if (!hole->condition ||
            path_find(run->path, sym_and(run->trace->stitching->sizes, hole->condition), &at) !=
                ANSWER_YES) {
            continue;
        }
        *remark = (Remark){
            str_format(arena,
                       "`margin` leaves holes in the stitched image, as at %s..%s of axis %s",
                       str_from_wide(arena, sym_evaluate(hole->begin, at)),
                       str_from_wide(arena, sym_evaluate(hole->end, at) - 1),
                       run->trace->stitching->canvas->grid.is_resized
                           ? str_from_wide(arena, hole->axis)
                           : meaning_input_name(arena, run->spec, hole->axis)),
            "a window that stops short of the border loses its margin there",
            "let the windows reach the border, or leave `margin` out"};
        if (hole->kind == HOLE_BETWEEN) {
            Wide overlap = wide_max(sym_evaluate(hole->overlap, at), 0);
            remark->label = str_format(arena, "the windows there overlap by %s, and each loses %s",
                                       str_from_wide(arena, overlap),
                                       str_from_wide(arena, run->spec->stitch.margin));
            remark->help = overlap_help(arena, run->spec, overlap);
        }
        return true;
    }
    return false;
}
