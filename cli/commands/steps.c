/* `mullion steps`, from the table of operations. */
#include <string.h>

#include "analyzer/base/suggest.h"
#include "analyzer/ops/table.h"
#include "cli/commands/commands.h"
#include "cli/text/prose.h"

/* What people write before a name, in the order of Home's bits. Mullion's own steps stand alone. */
static const char *const PREFIXES[] = {"x.",      "",   "F.",  "torch.",
                                       "einops.", "a.", "np.", "np.lib.stride_tricks."};

static void add_step(Text *text, const Op *op, const char *name) {
    Text heading = {.arena = text->arena};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++) {
        if (op->homes >> i & 1) {
            text_add_format(&heading, "%s%s%s", heading.length ? ", " : "", PREFIXES[i], name);
        }
    }
    if (!op_is_attribute(op)) {
        text_add_format(&heading, " (%s)", op->signature);
    }
    text_add_format(text, "%s\n", text_string(&heading));
    add_wrapped(text, op->summary, 4, TERMINAL_COLUMNS);
}

static void refuse_name(Run *run, const char *name) {
    Suggestion suggestion = {.typed = name};
    op_suggest(&suggestion, true);
    const char *help = suggestion_help(run->arena, &suggestion);
    run_fail(run, "`%s` is not in the table of steps; %s", name,
             help ? help : "the manual's page on models lists the functions built from them");
}

void command_steps(Run *run) {
    Strings operands = run->arguments.operands;
    const char *wanted = operands.count ? operands.items[0] : NULL;
    if (wanted && strrchr(wanted, '.')) {
        wanted = strrchr(wanted, '.') + 1;
    }
    Text text = {.arena = run->arena};
    const Op *op = NULL;
    for (size_t row = 0; (op = op_at(row)); row++) {
        for (size_t i = 0; i < COUNT_OF(op->names) && op->names[i]; i++) {
            if (wanted ? str_equal(op->names[i], wanted) : op->names[i][0] != '_') {
                add_step(&text, op, op->names[i]);
            }
        }
    }
    if (wanted && text.length == 0) {
        refuse_name(run, wanted);
        return;
    }
    console_print(&run->console, text_string(&text));
}
