/* `mullion check`. */
#include "cli/commands/commands.h"
#include "cli/commands/generation.h"
#include "cli/fix/fixer.h"
#include "cli/formats/format.h"

/* Under `--diff` the findings only set the exit status. */
static const Format DIFF_FORMAT = {.name = "diff"};

typedef struct {
    Printer printer;
    Fixer fixer;
} Check;

static void visit(void *context, const Layout *layout) {
    Check *check = context;
    printer_add(&check->printer, layout);
    advise_on_stitching(check->printer.run, layout);
    if (check->printer.format == &DIFF_FORMAT) {
        fixer_show_by_hand(&check->fixer, layout);
    }
}

static void fix_file(void *context, SpecFile *file) {
    Check *check = context;
    fixer_fix_file(&check->fixer, file);
}

void command_check(Run *run) {
    const Arguments *arguments = &run->arguments;
    const Format *format = check_format(option_value(arguments, OPTION_CHECK_FORMAT));
    bool diff = option_given(arguments, OPTION_DIFF);
    bool fixing = diff || option_given(arguments, OPTION_FIX);
    Check check = {.fixer = {.run = run,
                             .write = !diff,
                             .unsafe = option_given(arguments, OPTION_UNSAFE_FIXES),
                             .shown = {.arena = run->arena}}};
    Selection selection;
    if (diff && format != &TEXT_FORMAT) {
        run_fail(run, "--diff prints a diff, so it does not go with --format %s", format->name);
    } else if (fixing && !diff && option_given(arguments, OPTION_SET)) {
        run_fail(run, "--fix does not go with --set: a fix must hold at every allowed size");
    } else if (selection_read(run, &selection) &&
               printer_begin(&check.printer, run, diff ? &DIFF_FORMAT : format, NULL)) {
        layouts_visit(run, &selection, (Visitor){visit, &check}, fixing ? fix_file : NULL);
        printer_end(&check.printer);
        fixer_summarise(&check.fixer);
    }
}
