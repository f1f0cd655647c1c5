/* `--format junit`: a test suite for each layout, and in it a test case for each finding. */
#include "cli/formats/finding.h"
#include "cli/text/escape.h"
#include "cli/text/snippet.h"

static void open_suite(Text *text, const char *name, size_t tests, size_t failures, size_t errors) {
    text_add_format(text,
                    "  <testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
                    "skipped=\"0\" time=\"0\">\n",
                    escape_xml(text->arena, name), tests, failures, errors);
}

static void open_case(Text *text, const char *group, const char *name, Location place) {
    Arena *arena = text->arena;
    text_add_format(text, "    <testcase classname=\"%s\" name=\"%s\" time=\"0\"",
                    escape_xml(arena, group), escape_xml(arena, name));
    if (place.file) {
        text_add_format(text, " file=\"%s\" line=\"%zu\"",
                        escape_xml(arena, project_path(arena, place.file)), place.start.line);
    }
    text_add(text, ">\n");
}

static void add_outcome(Text *text, const char *element, const char *type, const char *message,
                        const char *details) {
    text_add_format(text, "      <%s type=\"%s\" message=\"%s\">%s</%s>\n", element, type,
                    escape_xml(text->arena, message), escape_xml(text->arena, details), element);
}

/* `--fail-on never` spares the job, and should not blank the report. */
static bool is_failure(const Printer *printer, const Finding *finding) {
    int failing = printer->failing > SEVERITY_ERROR ? SEVERITY_WARNING : printer->failing;
    return (int)finding->severity >= failing;
}

/* Services keep one of the cases that have the same class and name. */
static const char *unique(Printer *printer, const char *name) {
    size_t uses = table_use(printer->fingerprints, name)->uses;
    return uses > 1 ? str_format(printer->text->arena, "%s (%zu)", name, uses) : name;
}

static void add_finding(Printer *printer, const Layout *layout, const char *suite,
                        const Finding *finding) {
    Arena *arena = layout->arena;
    Text *text = printer->text;
    const char *rule = rule_get(finding->rule)->name;
    Span span = finding_span(layout, finding);
    const char *details =
        str_format(arena, "%s: %s", place_text(arena, span), finding_paragraph(layout, finding));
    open_case(text, suite, str_format(arena, "%s at step %d", rule, finding->step), place_of(span));
    if (is_failure(printer, finding)) {
        add_outcome(text, "failure", rule, finding_headline(layout, finding), details);
    } else {
        text_add_format(text, "      <system-out>%s</system-out>\n", escape_xml(arena, details));
    }
    text_add(text, "    </testcase>\n");
}

static void begin(Printer *printer) {
    text_add(printer->text,
             "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"mullion\">\n");
}

static void add_layout(Printer *printer, const Layout *layout) {
    const Spec *spec = layout->spec;
    Findings findings = layout->reported;
    size_t failures = 0;
    for (size_t i = 0; i < findings.count; i++) {
        failures += is_failure(printer, &findings.items[i]);
    }
    const char *file = project_path(layout->arena, spec->source->path);
    const char *suite = unique(printer, str_format(layout->arena, "%s: %s", file, spec->name.text));
    open_suite(printer->text, suite, findings.count ? findings.count : 1, failures, 0);
    for (size_t i = 0; i < findings.count; i++) {
        add_finding(printer, layout, suite, &findings.items[i]);
    }
    if (findings.count == 0) {
        open_case(printer->text, suite, "no findings", place_of(layout_span(layout)));
        text_add(printer->text, "    </testcase>\n");
    }
    text_add(printer->text, "  </testsuite>\n");
}

static void add_problems(Printer *printer, const Problem *problems, size_t count) {
    Text *text = printer->text;
    open_suite(text, "unusable specs", count, 0, count);
    for (size_t i = 0; i < count; i++) {
        const Problem *problem = &problems[i];
        open_case(text, UNUSABLE_SPEC, unique(printer, problem_place_text(text->arena, problem)),
                  problem_place(problem));
        add_outcome(text, "error", UNUSABLE_SPEC, problem->message,
                    problem_paragraph(text->arena, problem));
        text_add(text, "    </testcase>\n");
    }
    text_add(text, "  </testsuite>\n");
}

static void end(Printer *printer) {
    const Run *run = printer->run;
    if (run->problems.count > 0) {
        add_problems(printer, run->problems.items, run->problems.count);
    }
    text_add(printer->text, "</testsuites>\n");
}

const Format JUNIT_FORMAT = {"junit", true, begin, add_layout, end};
