/* What the command line asks of the layouts: which to take, at what sizes, under which rules. */
#ifndef MULLION_CLI_LAYOUTS_SELECTION_H
#define MULLION_CLI_LAYOUTS_SELECTION_H

#include "analyzer/verdicts/analysis.h"
#include "cli/layouts/pattern.h"
#include "cli/layouts/python_files.h"
#include "cli/run.h"

typedef struct {
    AnalysisOptions options;
    PythonFiles *python;
    bool *setting_used;
    bool *setting_fixed; /* some layout has the parameter, but not as a free one */
    Strings free_names;  /* some of those seen, for "did you mean" */
    bool ignored[RULE_COUNT];
    const Pattern *match; /* or NULL */
    bool has_budget;
    int64_t budget;
} Selection;

/* Reports a wrong call and gives false. */
bool selection_read(Run *run, Selection *selection);

/* The options for the next layout, with the `--set` flags that name its free parameters. The
 * layouts before it must be done with. */
AnalysisOptions selection_options(Run *run, Selection *selection, Arena *arena, const Spec *spec);

/* Reports each `--set` that no layout had a use for. */
void selection_check_settings(Run *run, const Selection *selection);

/* The analysis without the findings of the rules that are ignored. */
const Analysis *selection_apply(const Selection *selection, const Analysis *analysis);

/* The lowest severity that a `--fail-on` option fails on; above all of them for `never`. */
int failing_severity(const Arguments *arguments, OptionId option);

#endif
