/* `mullion fit`. */
#include "analyzer/figures/fit.h"

#include <inttypes.h>

#include "cli/commands/commands.h"
#include "cli/formats/finding.h"
#include "cli/text/snippet.h"

typedef struct {
    Run *run;
    Severity fail_on;
    bool as_json;
    Json json;
    size_t answers;
    Strings passed_over; /* the free parameters of the first layout without the one asked for */
} Fitting;

typedef struct {
    const Layout *layout;
    const FreeSize *size;
    const Fit *fit;
    const Fit *in_budget; /* by memory alone, under `--budget`; else NULL */
} FitAnswer;

static const char *joined(Arena *arena, Strings words) {
    return join_words(arena, words.items, words.count, ", ");
}

static Strings obstacle_names(Arena *arena, const Fit *fit) {
    Strings names = {0};
    for (size_t i = 0; i < fit->obstacles.count; i++) {
        VEC_PUSH(arena, names, rule_get(fit->obstacles.items[i])->name);
    }
    return names;
}

static const char *nearby_text(Arena *arena, const Fit *fit) {
    Strings values = {0};
    for (size_t i = 0; i < fit->nearby.count; i++) {
        VEC_PUSH(arena, values, str_from_wide(arena, fit->nearby.items[i]));
    }
    return joined(arena, values);
}

static const char *verdict_text(Arena *arena, const Fit *fit, const char *name) {
    if (!fit->any) {
        return str_format(arena, "no value of %s %s", name,
                          fit->exact ? "fits" : "is known to fit");
    }
    if (fit->smallest == fit->largest) {
        return str_format(arena, "%s = %" PRId64 " fits", name, fit->smallest);
    }
    const char *range =
        str_format(arena, "from %" PRId64 " to %" PRId64, fit->smallest, fit->largest);
    if (fit->period == 1) {
        return str_format(arena, "every %s %s fits", name, range);
    }
    if (fit->period > 1) {
        return str_format(arena, "%s fits %s in steps of %" PRId64, name, range, fit->period);
    }
    return fit->nearby_is_all ? str_format(arena, "%s fits at %s", name, nearby_text(arena, fit))
                              : str_format(arena, "some values of %s fit, %s", name, range);
}

static void print_limits(Run *run, FitAnswer answer) {
    Arena *arena = answer.layout->arena;
    const Fit *fit = answer.fit;
    const char *name = answer.size->name;
    for (size_t i = 0; i < fit->limits.count; i++) {
        const Finding *finding = fit->limits.items[i];
        run_say(run, "  limit:  %s[%s] at %s = %" PRId64 ", from %s",
                severity_name(finding->severity), rule_get(finding->rule)->name, name, fit->next,
                place_text(arena, finding_span(answer.layout, finding)));
    }
    if (fit->any && fit->exact && fit->limits.count == 0) {
        run_say(run, "  limit:  the values that the spec allows for %s", name);
    }
    if (answer.in_budget) {
        run_say(run, "  by memory alone: %s%s", verdict_text(arena, answer.in_budget, name),
                answer.in_budget->exact ? "" : ", and others may");
    }
}

static void print_text(Run *run, FitAnswer answer) {
    Arena *arena = answer.layout->arena;
    const Fit *fit = answer.fit;
    const char *near = option_value(&run->arguments, OPTION_NEAR);
    bool is_whole_range = fit->period == 1 || fit->smallest == fit->largest;
    run_say(run, "%s: %s", answer.layout->spec->name.text,
            verdict_text(arena, fit, answer.size->name));
    if (fit->any && fit->condition && !is_whole_range) {
        run_say(run, "  where:  %s", fit->condition);
    }
    bool is_listed = fit->nearby_is_all && fit->period == 0;
    if (fit->nearby.count > 0 && !is_whole_range && !is_listed) {
        const char *label = near ? str_format(arena, "near %s:", near) : "such as:";
        run_say(run, "  %s %s", fit->nearby_is_all ? "values:" : label, nearby_text(arena, fit));
    }
    if (fit->obstacles.count > 0) {
        run_say(run, "  ruled out by: %s", joined(arena, obstacle_names(arena, fit)));
    }
    print_limits(run, answer);
    const Analysis *analysis = answer.layout->analysis;
    if (!fit->any && analysis->program->sizes.count > analysis->options.setting_count + 1) {
        run_say(run, "  A value has to fit whatever the other free parameters are. Fix those with "
                     "--set, or choose rules with --select.");
    }
    if (!fit->exact) {
        run_say(run, "  The work limit ran out, so other values may fit too; raise --work-limit.");
    }
}

static void add_json_bounds(Json *json, const Fit *fit) {
    json_bool(json, "exact", fit->exact);
    json_bool(json, "any", fit->any);
    if (fit->any) {
        json_integer(json, "smallest", fit->smallest);
        json_integer(json, "largest", fit->largest);
    }
}

static void add_json(Json *json, FitAnswer answer) {
    const Fit *fit = answer.fit;
    json_open_object(json, NULL);
    json_string(json, "file", answer.layout->spec->source->path);
    json_string(json, "name", answer.layout->spec->name.text);
    json_string(json, "parameter", answer.size->name);
    add_json_bounds(json, fit);
    json_raw(json, "period", fit->period ? str_from_wide(json->text->arena, fit->period) : "null");
    json_string(json, "condition", fit->condition);
    json_raw(json, "values",
             str_format(json->text->arena, "[%s]", nearby_text(json->text->arena, fit)));
    json_bool(json, "values_are_all", fit->nearby_is_all);
    Strings obstacles = obstacle_names(json->text->arena, fit);
    json_strings(json, "obstacles", obstacles.items, obstacles.count);
    Strings limits = {0};
    for (size_t i = 0; i < fit->limits.count; i++) {
        VEC_PUSH(json->text->arena, limits, rule_get(fit->limits.items[i]->rule)->name);
    }
    json_strings(json, "limited_by", limits.items, limits.count);
    if (answer.in_budget) {
        json_open_object(json, "memory_alone");
        add_json_bounds(json, answer.in_budget);
        json_close_object(json);
    }
    json_close_object(json);
}

/* The parameter that `--for` names, or without it the only free one. */
static const FreeSize *choose_size(Fitting *fitting, const Analysis *analysis) {
    Arena *arena = fitting->run->arena;
    const char *wanted = option_value(&fitting->run->arguments, OPTION_FOR);
    const FreeSize *chosen = NULL;
    size_t matches = 0;
    bool is_first = fitting->passed_over.count == 0;
    for (size_t i = 0; i < analysis->program->sizes.count; i++) {
        const FreeSize *size = &analysis->program->sizes.items[i];
        if (size->is_set) {
            continue;
        }
        if (is_first) {
            VEC_PUSH(arena, fitting->passed_over, str_format(arena, "%s", size->name));
        }
        if (!wanted || str_equal(size->name, wanted)) {
            chosen = size;
            matches++;
        }
    }
    return matches == 1 ? chosen : NULL;
}

static void visit(void *context, const Layout *layout) {
    Fitting *fitting = context;
    Run *run = fitting->run;
    const FreeSize *size = choose_size(fitting, layout->analysis);
    if (!size) {
        return;
    }
    FitQuestion question = {.size = (size_t)(size - layout->analysis->program->sizes.items),
                            .has_near = option_given(&run->arguments, OPTION_NEAR),
                            .near = option_integer(&run->arguments, OPTION_NEAR),
                            .fail_on = fitting->fail_on};
    FitAnswer answer = {layout, size, fit_size(layout->analysis, question),
                        layout->has_other_budget ? fit_size_in_budget(layout->full, question)
                                                 : NULL};
    if (fitting->as_json) {
        add_json(&fitting->json, answer);
    } else {
        print_text(run, answer);
    }
    fitting->answers++;
    run_raise_status(run, answer.fit->any ? STATUS_CLEAN : STATUS_FINDINGS);
}

static void refuse_question(const Fitting *fitting) {
    Run *run = fitting->run;
    const char *wanted = option_value(&run->arguments, OPTION_FOR);
    Error error = {.help = "give the parameter `min` and `max`, or a list of values"};
    if (fitting->passed_over.count > 0) {
        error.help = str_format(run->arena, "--for takes one of %s",
                                joined(run->arena, fitting->passed_over));
    }
    error.message = wanted ? str_format(run->arena, "no layout has a free parameter `%s`", wanted)
                           : "`fit` needs one free parameter to find values for";
    run_error(run, &error);
}

void command_fit(Run *run) {
    Selection selection;
    Text text = {.arena = run->arena};
    Fitting fitting = {.run = run,
                       .as_json =
                           str_equal(option_value(&run->arguments, OPTION_FIT_FORMAT), "json"),
                       .json = {.text = &text, .broken_levels = 3}};
    int failing = failing_severity(&run->arguments, OPTION_FAIL_ON);
    if (failing > SEVERITY_ERROR) {
        run_fail(run, "`fit` needs a --fail-on that can fail, or every value would fit");
        return;
    }
    if (!selection_read(run, &selection)) {
        return;
    }
    fitting.fail_on = (Severity)failing;
    json_open_object(&fitting.json, NULL);
    json_integer(&fitting.json, "version", 1);
    json_open_array(&fitting.json, "layouts");
    layouts_visit(run, &selection, (Visitor){visit, &fitting}, NULL);
    if (fitting.answers == 0 && run->problems.count == 0) {
        refuse_question(&fitting);
    }
    json_close_array(&fitting.json);
    add_json_problems(&fitting.json, run);
    json_close_object(&fitting.json);
    text_add(&text, "\n");
    console_print_exactly(&run->console, fitting.as_json ? text_string(&text) : "");
}
