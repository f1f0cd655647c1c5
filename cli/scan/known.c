/*
 * A line for each finding: its file from the baseline's folder, its function, its rule and its
 * code without spaces. It has no line number, so it lasts when lines move, and merges well.
 */
#include "cli/scan/known.h"

#include <string.h>
#include <sys/stat.h>

#include "cli/system/writer.h"
#include "cli/text/escape.h"

#define HEADING "# Mullion baseline 1"

static const char *single_spaced(Arena *arena, const char *line) {
    Strings words = split_words(arena, line, " \t");
    return join_words(arena, words.items, words.count, " ");
}

static bool read_entries(KnownFindings *known) {
    Arena *arena = known->run->arena;
    Error error = {0};
    const Source *source = file_read_source(arena, known->path, &error);
    if (source && !str_starts_with(source->text + strspn(source->text, " \t\r\n"), HEADING)) {
        error_set(&error, arena, file_span(arena, known->path), "this is not a baseline%s",
                  known->is_written ? ", so it is left alone" : "");
    }
    if (!source || error.message) {
        error.help = "make one with `mullion scan . --write-baseline FILE`";
        return run_error(known->run, &error);
    }
    Strings lines = split_words(arena, source->text, "\r\n");
    for (size_t i = 0; !known->is_written && i < lines.count; i++) {
        table_use(&known->left, single_spaced(arena, lines.items[i]));
    }
    return true;
}

bool known_open(KnownFindings *known, Run *run) {
    const char *read = option_value(&run->arguments, OPTION_BASELINE);
    const char *written = option_value(&run->arguments, OPTION_WRITE_BASELINE);
    *known =
        (KnownFindings){run, written ? written : read, written != NULL, .left.arena = run->arena};
    if (read && written) {
        return run_fail(run, "--baseline does not go with --write-baseline");
    }
    struct stat status;
    bool is_new = written && (stat(written, &status) != 0 || status.st_size == 0);
    return !known->path || is_new || read_entries(known);
}

static const char *entry_of(const KnownFindings *known, const Layout *layout,
                            const Finding *finding) {
    Arena *arena = layout->arena;
    Strings code = split_words(arena, span_text(arena, finding->site.span), " \t\r\n");
    const char *entry =
        str_format(arena, "%s %s %s %s", path_from(arena, known->path, layout->spec->source->path),
                   layout->spec->name.text, rule_get(finding->rule)->name,
                   join_words(arena, code.items, code.count, ""));
    return single_spaced(arena, escape_terminal(arena, entry));
}

bool known_take(KnownFindings *known, const Layout *layout, const Finding *finding) {
    if (!known->path) {
        return false;
    }
    const char *entry = entry_of(known, layout, finding);
    if (known->is_written) {
        VEC_PUSH(known->run->arena, known->entries, str_format(known->run->arena, "%s", entry));
        return true;
    }
    TableEntry *left = table_use(&known->left, entry);
    left->uses--;
    if (left->uses == 0) {
        return false;
    }
    left->uses--;
    return true;
}

void known_close(KnownFindings *known) {
    if (!known->is_written) {
        return;
    }
    Run *run = known->run;
    Text text = {.arena = run->arena};
    text_add(&text, HEADING "\n");
    sort_words(known->entries);
    for (size_t i = 0; i < known->entries.count; i++) {
        text_add_format(&text, "%s\n", known->entries.items[i]);
    }
    Error error = {0};
    if (files_replace(run->arena,
                      &(FileWrite){.path = known->path, .content = {text.data, text.length}}, 1,
                      &error)) {
        run_remark(run, "Wrote %zu finding%s to %s.", known->entries.count,
                   str_plural(known->entries.count), known->path);
    } else {
        run_error(run, &error);
    }
}
