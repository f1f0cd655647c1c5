/* `--format gitlab`: a Code Quality report, which GitLab shows in a merge request. */
#include "cli/formats/finding.h"

typedef struct {
    const char *rule, *severity, *description, *fingerprint;
    Location place;
} Issue;

static void add_issue(Json *json, Issue issue) {
    json_open_object(json, NULL);
    json_string(json, "type", "issue");
    json_string(json, "check_name", issue.rule);
    json_string(json, "description", issue.description);
    json_string(json, "severity", issue.severity);
    json_string(json, "fingerprint", issue.fingerprint);
    json_open_object(json, "location");
    bool placed = issue.place.file != NULL;
    json_string(json, "path", placed ? project_path(json->text->arena, issue.place.file) : ".");
    json_open_object(json, "lines");
    json_integer(json, "begin", placed ? issue.place.start.line : 1);
    json_integer(json, "end", placed ? issue.place.end.line : 1);
    json_close_object(json);
    json_close_object(json);
    json_close_object(json);
}

static void begin(Printer *printer) {
    printer->json.broken_levels = 2;
    json_open_array(&printer->json, NULL);
}

static void add_layout(Printer *printer, const Layout *layout) {
    static const char *const SEVERITIES[] = {
        [SEVERITY_NOTE] = "info", [SEVERITY_WARNING] = "major", [SEVERITY_ERROR] = "critical"};
    Findings findings = layout->reported;
    for (size_t i = 0; i < findings.count; i++) {
        const Finding *finding = &findings.items[i];
        add_issue(&printer->json,
                  (Issue){rule_get(finding->rule)->name, SEVERITIES[finding->severity],
                          finding_headline(layout, finding),
                          finding_fingerprint(printer, layout, finding),
                          place_of(finding_span(layout, finding))});
    }
}

static void end(Printer *printer) {
    for (size_t i = 0; i < printer->run->problems.count; i++) {
        const Problem *problem = &printer->run->problems.items[i];
        add_issue(&printer->json,
                  (Issue){UNUSABLE_SPEC, "blocker", problem->message,
                          problem_fingerprint(printer, problem), problem_place(problem)});
    }
    json_close_array(&printer->json);
    text_add(printer->text, "\n");
}

const Format GITLAB_FORMAT = {"gitlab", true, begin, add_layout, end};
