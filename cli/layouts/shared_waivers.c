#include "cli/layouts/shared_waivers.h"

#include "cli/system/files.h"

static TableEntry *entry_of(Table *table, Span rule, const char *detail) {
    Arena *scratch = arena_child(table->arena);
    const char *path = path_resolve(scratch, rule.source->path);
    TableEntry *entry = table_use(table, str_format(scratch, "%zu %s %s", rule.start,
                                                    path ? path : rule.source->path, detail));
    arena_free(scratch);
    return entry;
}

static bool is_needed(void *context, Span rule) {
    SharedWaivers *shared = context;
    bool needed = entry_of(&shared->needed, rule, "")->value != NULL;
    shared->was_missed |= !needed && !shared->is_complete;
    return needed;
}

OtherLayouts shared_waivers_ask(SharedWaivers *shared) {
    return (OtherLayouts){is_needed, shared};
}

void shared_waivers_note(SharedWaivers *shared, const Analysis *analysis) {
    for (size_t i = 0; i < analysis->needed_waivers.count; i++) {
        entry_of(&shared->needed, analysis->needed_waivers.items[i], "")->value = shared;
    }
}

Findings shared_waivers_report_once(SharedWaivers *shared, const Analysis *analysis,
                                    Findings reports) {
    Findings kept = {0};
    for (size_t i = 0; i < reports.count; i++) {
        const Finding *finding = &reports.items[i];
        Span rule = finding->site.span;
        bool is_shared =
            finding->rule == RULE_UNUSED_ALLOW && rule.source != analysis->spec->source;
        /* Another folder's configuration may give the same waiver another severity. */
        const char *said = str_format(analysis->arena, "%s: %s", severity_name(finding->severity),
                                      finding->remark.message);
        if (!is_shared || entry_of(&shared->reported, rule, said)->uses == 1) {
            VEC_PUSH(analysis->arena, kept, *finding);
        }
    }
    return kept;
}
