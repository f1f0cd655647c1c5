#include "cli/fix/fixer.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/fix/revision.h"
#include "cli/layouts/inline_layout.h"
#include "cli/system/writer.h"

/* One fix for each layout of a file that has one. */
typedef struct {
    const Fixer *fixer;
    Arena *arena;
    VEC(TextEdit) edits;
    size_t fixes, withheld, unusable;
    bool lacks_file; /* there is a fix for `-e`, and nowhere to write it */
} Round;

static void take_fix(Round *round, const Fix *fix) {
    for (size_t i = 0; i < fix->edits.count; i++) {
        TextEdit edit = fix->edits.items[i];
        edit.replacement = str_format(round->arena, "%s", edit.replacement);
        VEC_PUSH(round->arena, round->edits, edit);
    }
    round->fixes++;
}

static bool take_first_fix(Round *round, const Layout *layout, bool of_edges) {
    Findings findings = layout->analysis->findings;
    for (size_t i = 0; i < findings.count; i++) {
        bool is_due = (findings.items[i].rule == RULE_DROPPED_EDGE) == of_edges;
        const Fix *fix = is_due ? layout_fix(layout, &findings.items[i]) : NULL;
        if (!fix || fix->edits.count == 0) {
            continue;
        }
        bool is_wanted = !fix->unsafe || round->fixer->unsafe;
        if (!fix->writable) {
            round->lacks_file |= is_wanted && is_inline(layout->spec->source);
            continue;
        }
        if (is_wanted) {
            take_fix(round, fix);
            return true;
        }
        round->withheld++;
    }
    return false;
}

/* Padding comes last, as the other fixes may change the windows that it has to fit. */
static void choose_fix(void *context, const Layout *layout) {
    if (!take_first_fix(context, layout, false)) {
        take_first_fix(context, layout, true);
    }
}

static Round find_fixes(const Fixer *fixer, const SpecFile *file, Arena *arena,
                        const Source *source) {
    Round round = {.fixer = fixer, .arena = arena};
    round.unusable = layouts_try(file, source, (Visitor){choose_fix, &round});
    return round;
}

/* A round that would leave a layout unusable is not taken. `fixes` gets how many were. */
static Revision fix_repeatedly(Fixer *fixer, const SpecFile *file, size_t *fixes,
                               bool *lacks_file) {
    Arena *arena = arena_child(file->arena);
    Revision revision = revision_of(arena, file->source);
    Round round = find_fixes(fixer, file, arena, revision.current);
    for (int i = 0; i < MAX_FIX_ROUNDS && round.fixes > 0; i++) {
        Arena *next_arena = arena_child(file->arena);
        Revision next = revision_edited(next_arena, revision, round.edits.items, round.edits.count);
        Round next_round = find_fixes(fixer, file, next_arena, next.current);
        if (next_round.unusable > round.unusable) {
            break;
        }
        *fixes += round.fixes;
        arena_free(arena);
        arena = next_arena;
        revision = next;
        round = next_round;
    }
    fixer->withheld += round.withheld;
    *lacks_file = round.lacks_file;
    return revision;
}

static bool refuse(Arena *arena, const char *path, const char *reason, Error *error) {
    return error_set(error, arena, file_span(arena, path), "cannot write the fixes: %s", reason);
}

/* Writes through a link, in the encoding that the file has. */
static bool write_back(Arena *arena, const char *path, Revision revision, Error *error) {
    struct stat status;
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return refuse(arena, revision.original->path, "this is not a file; use --diff", error);
    }
    const char *target = path_resolve(arena, path);
    if (!target || access(target, W_OK) != 0) {
        return refuse(arena, path, strerror(errno), error);
    }
    const Source *now = file_read_source(arena, path, error);
    if (!now) {
        return false;
    }
    if (!str_equal(now->text, revision.original->text)) {
        return refuse(arena, path, "the file has changed since it was read", error);
    }
    FileWrite write = {.path = target};
    write.content.data = source_encode(arena, revision.current, now, &write.content.length);
    if (!write.content.data) {
        return refuse(arena, path, "its encoding cannot hold them", error);
    }
    return files_replace(arena, &write, 1, error);
}

void fixer_fix_file(Fixer *fixer, SpecFile *file) {
    Run *run = fixer->run;
    size_t problems = run->problems.count;
    size_t fixes = 0;
    bool lacks_file = false;
    Revision revision = fix_repeatedly(fixer, file, &fixes, &lacks_file);
    Error error = {0};
    if ((fixes == 0 && !(lacks_file && fixer->write)) || run->problems.count > problems) {
        return;
    }
    if (!fixer->write) {
        Text text = {.arena = file->arena};
        add_unified_diff(&text, run->console.out_colour, revision);
        console_print(&run->console, text_string(&text));
        run_raise_status(run, STATUS_FINDINGS);
    } else if (write_back(file->arena, file->input->path, revision, &error)) {
        file->source = revision.current;
    } else {
        run_error(run, &error);
        return;
    }
    fixer->fixes += fixes;
    fixer->files++;
}

static void show_by_hand(Fixer *fixer, Arena *arena, const Fix *fix) {
    Console *console = &fixer->run->console;
    Revision revision = revision_of(arena, fix->edits.items[0].span.source);
    Text text = {.arena = arena};
    add_unified_diff(&text, console->out_colour,
                     revision_edited(arena, revision, fix->edits.items, fix->edits.count));
    /* Several layouts may call the same function. */
    if (table_use(&fixer->shown, text_string(&text))->uses == 1) {
        console_print(console, text_string(&text));
        fixer->by_hand++;
    }
}

void fixer_show_by_hand(Fixer *fixer, const Layout *layout) {
    Findings findings = layout->analysis->findings;
    for (size_t i = 0; i < findings.count; i++) {
        const Fix *fix = layout_fix(layout, &findings.items[i]);
        if (!fix || fix->writable || fix->edits.count == 0) {
            continue;
        }
        if (fix->unsafe && !fixer->unsafe) {
            fixer->withheld++;
        } else {
            show_by_hand(fixer, layout->arena, fix);
            run_raise_status(fixer->run,
                             is_inline(layout->spec->source) ? STATUS_FINDINGS : STATUS_CLEAN);
        }
    }
}

void fixer_summarise(const Fixer *fixer) {
    Run *run = fixer->run;
    if (fixer->fixes > 0) {
        run_remark(run, "%s %zu finding%s in %zu file%s.", fixer->write ? "Fixed" : "Would fix",
                   fixer->fixes, str_plural(fixer->fixes), fixer->files, str_plural(fixer->files));
    }
    if (fixer->write) {
        return;
    }
    if (fixer->by_hand > 0) {
        run_remark(run, "%zu shown to be made by hand, as --fix writes only spec files.",
                   fixer->by_hand);
    }
    if (fixer->withheld > 0) {
        run_remark(run, "%zu not shown would change the result; add --unsafe-fixes to see %s.",
                   fixer->withheld, fixer->withheld == 1 ? "it" : "them");
    }
    if (fixer->fixes + fixer->by_hand + fixer->withheld == 0 && run->problems.count == 0) {
        run_remark(run, "No fixes to show.");
    }
}
