/* Runs a format over the layouts, into the console or `--output`. */
#include "cli/formats/format.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/system/writer.h"

static void print_text(Printer *printer) {
    if (printer->format->is_exact) {
        console_print_exactly(&printer->run->console, text_string(printer->text));
    } else {
        console_print(&printer->run->console, text_string(printer->text));
    }
}

static void print_part(Printer *printer, void (*add)(Printer *)) {
    if (add) {
        *printer->text = (Text){.arena = printer->run->arena};
        add(printer);
        print_text(printer);
    }
}

static bool is_named_like_input(const char *path) {
    return has_yaml_extension(path) || str_ends_with(path, ".py");
}

static bool holds_json_spec(Arena *arena, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return false;
    }
    Arena *scratch = arena_child(arena);
    const Source *source = file_read_source(scratch, path, &(Error){0});
    bool holds = source && looks_like_json_spec(source);
    arena_free(scratch);
    return holds;
}

static bool may_be_input(Run *run, const char *path) {
    const char *target = path_resolve(run->arena, path);
    for (size_t i = 0; target && i < run->arguments.operands.count; i++) {
        const char *input = path_resolve(run->arena, run->arguments.operands.items[i]);
        if (input && str_equal(input, target)) {
            return true;
        }
    }
    return is_named_like_input(path) ||
           (target && (is_named_like_input(target) ||
                       (has_spec_extension(target) && holds_json_spec(run->arena, target))));
}

static bool open_output(Run *run) {
    const char *path = option_value(&run->arguments, OPTION_OUTPUT_FILE);
    if (!path || str_equal(path, "-")) {
        return true;
    }
    if (may_be_input(run, path)) {
        return run_fail(run, "--output `%s` may be a spec or its code, so it is left alone", path);
    }
    FILE *draft = draft_open(run->arena, path);
    if (draft) {
        run->console.out = draft;
        run->drafted = path;
    } else if (!freopen(path, "w", run->console.out)) {
        run->console.out = stderr;
        return run_fail(run, "cannot write `%s`: %s", path, strerror(errno));
    }
    console_choose_colour(&run->console, option_value(&run->arguments, OPTION_COLOR));
    return true;
}

bool printer_begin(Printer *printer, Run *run, const Format *format, Baseline *against) {
    bool is_report = run->arguments.command == COMMAND_REPORT;
    Text *text = ARENA_NEW(run->arena, Text);
    Table *fingerprints = ARENA_NEW(run->arena, Table);
    fingerprints->arena = run->arena;
    *printer = (Printer){.run = run,
                         .format = format,
                         .text = text,
                         .json = {.text = text},
                         .failing = failing_severity(
                             &run->arguments, is_report ? OPTION_REPORT_FAIL_ON : OPTION_FAIL_ON),
                         .fingerprints = fingerprints,
                         .against = against};
    if (!open_output(run)) {
        return false;
    }
    print_part(printer, format->begin);
    return true;
}

void printer_add(Printer *printer, const Layout *layout) {
    /* On a copy, so that a layout that runs out of memory halfway leaves no bracket open. */
    Printer next = *printer;
    next.overview = NULL;
    *next.text = (Text){.arena = layout->arena};
    if (next.format->layout) {
        next.format->layout(&next, layout);
    }
    Findings findings = layout->reported;
    for (size_t i = 0; i < findings.count; i++) {
        next.tally.findings[findings.items[i].severity]++;
        if ((int)findings.items[i].severity >= next.failing) {
            run_raise_status(next.run, STATUS_FINDINGS);
        }
    }
    next.tally.layouts++;
    next.tally.waived += layout->analysis->waived.count;
    *printer = next;
    print_text(printer);
}

void printer_end(Printer *printer) {
    print_part(printer, printer->format->end);
}

const Overview *printer_overview(Printer *printer, const Layout *layout) {
    if (!printer->overview) {
        printer->overview = overview_of(layout->full);
        if (!printer->overview->trace->graph) {
            run_error(
                printer->run,
                &(Error){layout->spec->span,
                         "there are no figures, as the steps pass a limit at the sizes to be shown",
                         "give the sizes smaller `default`s, or fix them with --set"});
        }
    }
    return printer->overview;
}
