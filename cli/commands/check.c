/* `mullion check`. */
#include "cli/commands/commands.h"
#include "cli/formats/format.h"

typedef struct {
    Printer printer;
} Check;

static void visit(void *context, const Layout *layout) {
    Check *check = context;
    printer_add(&check->printer, layout);
}

void command_check(Run *run) {
    Selection selection;
    Check check;
    const Format *format = check_format(option_value(&run->arguments, OPTION_CHECK_FORMAT));
    if (selection_read(run, &selection) && printer_begin(&check.printer, run, format, NULL)) {
        layouts_visit(run, &selection, (Visitor){visit, &check}, NULL);
        printer_end(&check.printer);
    }
}
