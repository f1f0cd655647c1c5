/* `--format text`, in the manner of rustc, and `--format concise`, a line for each finding. */
#include <inttypes.h>

#include "analyzer/figures/accepted.h"
#include "cli/fix/revision.h"
#include "cli/formats/finding.h"
#include "cli/text/snippet.h"

enum {
    MOST_CALLS = 6
};

static void add_title(Text *text, bool colour, const Finding *finding, const char *message) {
    add_styled(text, colour, severity_style(finding->severity),
               str_format(text->arena, "%s[%s]", severity_name(finding->severity),
                          rule_get(finding->rule)->name));
    text_add(text, ": ");
    add_styled(text, colour, STYLE_BOLD, message);
    text_add(text, "\n");
}

/* Of a long chain of calls, the innermost ones and the one in the spec. */
static void add_calls(const Snippet *snippet, const Site *caller) {
    for (int depth = 1; caller; caller = caller->caller, depth++) {
        if (depth < MOST_CALLS || !caller->caller) {
            snippet_place(snippet, caller->span);
            snippet_quote(snippet, caller->span, STYLE_BLUE, "called from here");
            snippet_rule(snippet);
        }
    }
}

/* The free size with the most values, which is the one to narrow first. */
static const char *widest_size(const Program *program) {
    const char *name = NULL;
    Wide most = 1;
    for (size_t i = 0; i < program->sizes.count; i++) {
        const FreeSize *size = &program->sizes.items[i];
        Wide values = free_size_count(size);
        if (!sym_is_constant(size->symbol) && values > most) {
            name = size->name;
            most = values;
        }
    }
    return name;
}

static void add_unknown(const Snippet *snippet, const Layout *layout, const Finding *finding) {
    int64_t limit = layout->full->options.work_limit;
    const char *widest = widest_size(layout->full->program);
    const char *raise = str_format(layout->arena, "try --work-limit %" PRId64,
                                   (int64_t)wide_min(wide_mul(limit, 10), INT64_MAX));
    bool is_comparison =
        finding->rule == RULE_EXPECT_FAILED && layout->full->spec->expect.has_same_as;
    if (layout->full->long_loop.source && widest) {
        snippet_note(snippet, "when", "unknown, where the loop has many turns");
        snippet_note(snippet, "to decide",
                     str_format(layout->arena, "narrow `%s`, or fix it with --set", widest));
        snippet_note(snippet, "or else",
                     "let each turn only write into a canvas or append to a list, and carry "
                     "nothing but counters");
        return;
    }
    if (is_comparison) {
        snippet_note(snippet, "when",
                     "unknown: rounding or sums decide it, or a limit was reached");
        snippet_note(snippet, "to decide", "compare the chains without arithmetic, casts and sums");
    } else {
        snippet_note(snippet, "when", "unknown, since the work limit ran out");
    }
    snippet_note(
        snippet, is_comparison ? "or else" : "to decide",
        widest ? str_format(layout->arena, "narrow `%s`, fix it with --set, or %s", widest, raise)
               : raise);
}

static void add_when(const Snippet *snippet, const Layout *layout, const Finding *finding) {
    const char *flags = witness_flags(layout, finding);
    if (finding->when == WHEN_UNKNOWN) {
        add_unknown(snippet, layout, finding);
    } else if (flags) {
        const char *when = "sometimes";
        if (finding->when == WHEN_ALWAYS) {
            when = "always, at every allowed size that gets here";
        } else if (finding->condition) {
            when = str_format(layout->arena, "sometimes, where %s", finding->condition);
        }
        snippet_note(snippet, "when", when);
        snippet_note(snippet, "shown for", flags);
    }
}

static void add_fix(const Snippet *snippet, const Fix *fix) {
    Arena *arena = snippet->text->arena;
    static const char *const TITLES[2][2] = {{"fix (by hand)", "fix (by hand, unsafe)"},
                                             {"fix", "fix (unsafe)"}};
    snippet_note(snippet, TITLES[fix->writable][fix->unsafe], fix->summary);
    if (fix->edits.count == 0) {
        return;
    }
    Span first = fix->edits.items[0].span;
    size_t focus = source_position(first.source, first.start).column - 1;
    Diff diff = fix_diff(arena, fix);
    /* Where nothing is removed, the lines that stay show where the new ones go. */
    bool removes = false;
    for (size_t i = 0; i < diff.count; i++) {
        removes = removes || diff.items[i].mark == '-';
    }
    for (size_t i = 0; i < diff.count; i++) {
        if (diff.items[i].mark != ' ' || !removes) {
            snippet_change(snippet, diff.items[i].mark, without_line_break(diff.items[i].line),
                           focus);
        }
    }
}

/* Gives the finding's fix, if it has one. */
static const Fix *add_finding(Text *text, bool colour, const Layout *layout,
                              const Finding *finding) {
    Span span = finding_span(layout, finding);
    Snippet snippet = snippet_start(text, colour, span);
    for (const Site *caller = finding->site.caller; caller; caller = caller->caller) {
        snippet_fit(&snippet, caller->span);
    }
    add_title(text, colour, finding, finding->remark.message);
    snippet_place(&snippet, span);
    snippet_rule(&snippet);
    snippet_quote(&snippet, span, severity_style(finding->severity), finding->remark.label);
    snippet_rule(&snippet);
    add_calls(&snippet, finding->site.caller);
    snippet_note(&snippet, "likewise", finding_likewise(layout, finding));
    add_when(&snippet, layout, finding);
    snippet_note(&snippet, "help", finding->remark.help);
    const Fix *fix = layout_fix(layout, finding);
    if (fix) {
        add_fix(&snippet, fix);
    }
    text_add(text, "\n");
    return fix;
}

const char *finding_text(bool colour, const Layout *layout, const Finding *finding) {
    Text text = {.arena = layout->arena};
    add_finding(&text, colour, layout, finding);
    return text_string(&text);
}

/* A model raises in several places, each for a part of the sizes, so what is left is said once. */
static void add_accepted(Printer *printer, const Layout *layout) {
    const Analysis *analysis = layout->analysis;
    bool is_model = false;
    for (size_t i = 0; i < analysis->parts.count; i++) {
        is_model |= analysis->parts.items[i].trace->graph->has_layers;
    }
    const char *accepted = is_model && layout->reported.count > 0
                               ? accepted_sizes(analysis, analysis->options.work_limit)
                               : NULL;
    if (accepted && !str_lists("True False", accepted)) {
        text_add_format(printer->text, "`%s` accepts the sizes where %s.\n\n",
                        layout->spec->name.text, accepted);
    }
}

static void add_layout(Printer *printer, const Layout *layout) {
    Findings findings = layout->reported;
    for (size_t i = 0; i < findings.count; i++) {
        const Fix *fix = add_finding(printer->text, printer->run->console.out_colour, layout,
                                     &findings.items[i]);
        if (fix && fix->writable) {
            printer->tally.safe_fixes += !fix->unsafe;
            printer->tally.unsafe_fixes += fix->unsafe;
        }
    }
    add_accepted(printer, layout);
}

static void add_concise_layout(Printer *printer, const Layout *layout) {
    bool colour = printer->run->console.out_colour;
    Findings findings = layout->reported;
    for (size_t i = 0; i < findings.count; i++) {
        const Finding *finding = &findings.items[i];
        add_styled(printer->text, colour, STYLE_PLAIN,
                   place_text(layout->arena, finding_span(layout, finding)));
        text_add(printer->text, ": ");
        add_title(printer->text, colour, finding, finding_headline(layout, finding));
    }
}

/* `--fix` refuses `--set`, and has nowhere to write standard input. */
static const char *fix_option(const Arguments *arguments) {
    bool refused = option_given(arguments, OPTION_SET);
    for (size_t i = 0; i < arguments->operands.count; i++) {
        refused |= str_lists("- /dev/stdin", arguments->operands.items[i]);
    }
    return refused ? "fixed by the patch from --diff" : "fixed with --fix";
}

static void add_fix_counts(Printer *printer) {
    const Totals *tally = &printer->tally;
    const char *how = fix_option(&printer->run->arguments);
    if (tally->safe_fixes > 0) {
        text_add_format(printer->text, "%zu can be %s.\n", tally->safe_fixes, how);
    }
    if (tally->unsafe_fixes > 0) {
        text_add_format(printer->text,
                        "%zu%s can be %s --unsafe-fixes, which changes the result.\n",
                        tally->unsafe_fixes, tally->safe_fixes ? " more" : "", how);
    }
}

static void add_summary(Printer *printer) {
    const Totals *tally = &printer->tally;
    Text counts = {.arena = printer->text->arena};
    if (tally->layouts == 0) {
        return;
    }
    text_add(&counts, tally_text(counts.arena, tally->findings));
    if (tally->waived > 0) {
        text_add_format(&counts, " (%zu waived)", tally->waived);
    }
    text_add_format(printer->text, "Checked %zu layout%s: %s.\n", tally->layouts,
                    str_plural(tally->layouts), text_string(&counts));
    size_t problems = printer->run->problems.count;
    if (problems > 0) {
        text_add_format(printer->text, "%zu error%s kept the check from being complete.\n",
                        problems, str_plural(problems));
    }
    add_fix_counts(printer);
}

const Format TEXT_FORMAT = {"text", false, NULL, add_layout, add_summary};
const Format CONCISE_FORMAT = {"concise", false, NULL, add_concise_layout, NULL};
