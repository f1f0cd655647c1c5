#include "cli/layouts/selection.h"

#include <string.h>

enum {
    MOST_FREE_NAMES = 64
};

static bool read_settings(Run *run, Selection *selection) {
    Strings words = run->arguments.values[OPTION_SET];
    Setting *settings = ARENA_ARRAY(run->arena, Setting, words.count);
    size_t count = 0;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const char *equals = strchr(word, '=');
        Setting setting = {0};
        if (!equals || equals == word || !parse_integer(equals + 1, &setting.value)) {
            return run_fail(run, "--set needs NAME=INTEGER, such as H=1080, not `%s`", word);
        }
        setting.name = str_copy(run->arena, word, (size_t)(equals - word));
        size_t place = 0;
        while (place < count && !str_equal(settings[place].name, setting.name)) {
            place++;
        }
        settings[place] = setting;
        count += place == count;
    }
    selection->options.settings = settings;
    selection->options.setting_count = count;
    selection->setting_used = ARENA_ARRAY(run->arena, bool, count);
    selection->setting_fixed = ARENA_ARRAY(run->arena, bool, count);
    return true;
}

static bool read_rules(Run *run, Selection *selection) {
    Strings selected = run->arguments.values[OPTION_SELECT];
    Strings ignored = run->arguments.values[OPTION_IGNORE];
    for (RuleId id = 0; id < RULE_COUNT; id++) {
        selection->ignored[id] = selected.count > 0 && !rule_raises(id);
    }
    for (size_t i = 0; i < selected.count; i++) {
        selection->ignored[choice_number(rule_choices, selected.items[i])] = false;
    }
    for (size_t i = 0; i < ignored.count; i++) {
        RuleId id = (RuleId)choice_number(rule_choices, ignored.items[i]);
        if (rule_raises(id)) {
            return run_fail(run, "`%s` means that PyTorch would raise, so it cannot be ignored",
                            ignored.items[i]);
        }
        selection->ignored[id] = true;
    }
    return true;
}

static bool read_match(Run *run, Selection *selection) {
    const char *text = option_value(&run->arguments, OPTION_MATCH);
    Error error = {0};
    selection->match = text ? pattern_compile(run->arena, (Word){.text = text}, 1, &error) : NULL;
    return !error.message || run_fail(run, "--match: %s", error.message);
}

static bool read_budget(Run *run, Selection *selection) {
    const char *text = option_value(&run->arguments, OPTION_BUDGET);
    selection->has_budget = text != NULL;
    return !text || parse_byte_count(text, &selection->budget) ||
           run_fail(run, "--budget needs bytes, such as 6GiB or 500MB, not `%s`", text);
}

bool selection_read(Run *run, Selection *selection) {
    *selection = (Selection){.python = python_files_new(run->arena)};
    selection->options.loader = python_files_loader(selection->python);
    selection->options.work_limit = option_integer(&run->arguments, OPTION_WORK_LIMIT);
    if (selection->options.work_limit < 1) {
        return run_fail(run, "--work-limit must be at least 1");
    }
    return read_settings(run, selection) && read_rules(run, selection) &&
           read_match(run, selection) && read_budget(run, selection);
}

AnalysisOptions selection_options(Run *run, Selection *selection, Arena *arena, const Spec *spec) {
    python_files_trim(selection->python);
    VEC(Setting) settings = {0};
    for (size_t i = 0; i < spec->params.count; i++) {
        const Param *param = &spec->params.items[i];
        bool is_free = param->kind != PARAM_DERIVED;
        for (size_t j = 0; j < selection->options.setting_count; j++) {
            bool is_named = str_equal(selection->options.settings[j].name, param->name.text);
            selection->setting_fixed[j] |= is_named && !is_free;
            if (is_named && is_free) {
                selection->setting_used[j] = true;
                VEC_PUSH(arena, settings, selection->options.settings[j]);
            }
        }
        if (is_free && selection->free_names.count < MOST_FREE_NAMES) {
            VEC_PUSH(run->arena, selection->free_names,
                     str_format(run->arena, "%s", param->name.text));
        }
    }
    AnalysisOptions options = selection->options;
    options.settings = settings.items;
    options.setting_count = settings.count;
    return options;
}

void selection_check_settings(Run *run, const Selection *selection) {
    for (size_t i = 0; i < selection->options.setting_count; i++) {
        if (selection->setting_used[i]) {
            continue;
        }
        Suggestion suggestion = {.typed = selection->options.settings[i].name};
        for (size_t j = 0; j < selection->free_names.count; j++) {
            suggestion_offer(&suggestion, selection->free_names.items[j]);
        }
        Error error = {0};
        error_set(&error, run->arena, (Span){0}, "--set: no layout has a free parameter `%s`",
                  suggestion.typed);
        error.help = selection->setting_fixed[i]
                         ? "the spec fixes it; give it a range or a list of values there"
                         : suggestion_help(run->arena, &suggestion);
        run_error(run, &error);
    }
}

static Findings without_ignored(Arena *arena, const Selection *selection, Findings findings) {
    Findings kept = {0};
    for (size_t i = 0; i < findings.count; i++) {
        if (!selection->ignored[findings.items[i].rule]) {
            VEC_PUSH(arena, kept, findings.items[i]);
        }
    }
    return kept;
}

const Analysis *selection_apply(const Selection *selection, const Analysis *analysis) {
    Analysis *selected = arena_copy(analysis->arena, analysis, sizeof *analysis);
    selected->findings = without_ignored(analysis->arena, selection, analysis->findings);
    selected->waived = without_ignored(analysis->arena, selection, analysis->waived);
    return selected;
}

int failing_severity(const Arguments *arguments, OptionId option) {
    int severity = SEVERITY_NOTE;
    while (severity <= SEVERITY_ERROR &&
           !str_equal(severity_name((Severity)severity), option_value(arguments, option))) {
        severity++;
    }
    return severity;
}
