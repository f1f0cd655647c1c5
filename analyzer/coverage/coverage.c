/* The groups of axes are independent, so the elements held and the most reads are products. */
#include "analyzer/coverage/coverage.h"

#include "analyzer/coverage/reads.h"

typedef struct {
    bool known;
    Wide held, most;
} ReadTotals;

static ReadTotals totals_of(Arena *arena, const Reads *reads) {
    ReadTotals totals = {reads->known, reads->copies > 0, reads->copies};
    Counting counting = {arena, READS_WORK_LIMIT};
    for (size_t i = 0; i < reads->groups.count && totals.known; i++) {
        const ReadGroup *group = &reads->groups.items[i];
        if (group->known) {
            LineSummary summary = line_summary(&counting, group->line, 0, group->length);
            totals.held = wide_mul(totals.held, group->length - summary.zeros);
            totals.most = wide_mul(totals.most, summary.most);
        }
        totals.known = group->known && counting.work_left >= 0;
    }
    return totals;
}

Coverage coverage_of(Arena *arena, Path *path, const Step *result) {
    Arena *scratch = arena_child(arena);
    Route route = route_to(scratch, result);
    Reads reads = reads_of(scratch, path, route, (ReadsOptions){.joins_halves = false});
    ReadTotals totals = totals_of(scratch, &reads);
    if (totals.known && reads.has_halves) {
        reads = reads_of(scratch, path, route, (ReadsOptions){.joins_halves = true});
        ReadTotals joined = totals_of(scratch, &reads);
        totals = (ReadTotals){joined.known, joined.held, totals.most};
    }
    Wide elements = sym_value(shape_elements(path_pool(path), &route.input->tensor.shape));
    arena_free(scratch);
    if (!totals.known || totals.most >= INT64_MAX) {
        return (Coverage){.known = false};
    }
    return (Coverage){true, (int64_t)(elements - totals.held), (int64_t)totals.most};
}
