/* The format for each word that options.c offers for `--format`. */
#include "cli/formats/format.h"

static const Format *const CHECK_FORMATS[] = {&TEXT_FORMAT,   &CONCISE_FORMAT, &JSON_FORMAT,
                                              &GITHUB_FORMAT, &SARIF_FORMAT,   &GITLAB_FORMAT,
                                              &JUNIT_FORMAT};

static const Format *const REPORT_FORMATS[] = {&TABLE_FORMAT, &JSON_FORMAT, &MARKDOWN_FORMAT,
                                               &CSV_FORMAT, &HTML_FORMAT};

static const Format *format_named(const Format *const *formats, const char *name) {
    while (!str_equal((*formats)->name, name)) {
        formats++;
    }
    return *formats;
}

const Format *check_format(const char *name) {
    return format_named(CHECK_FORMATS, name);
}

const Format *report_format(const char *name) {
    return format_named(REPORT_FORMATS, name);
}
