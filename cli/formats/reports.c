/* The formats of `report` that are for people, which cli/report/ draws. */
#include "cli/formats/finding.h"

static void begin(Printer *printer, ReportFormat format) {
    Run *run = printer->run;
    printer->report = report_begin(run->arena, (ReportOptions){.format = format,
                                                               .color = run->console.out_colour,
                                                               .against = printer->against});
}

static void begin_table(Printer *printer) {
    begin(printer, REPORT_TEXT);
}

static void begin_markdown(Printer *printer) {
    begin(printer, REPORT_MARKDOWN);
}

static void begin_csv(Printer *printer) {
    begin(printer, REPORT_CSV);
}

static void begin_html(Printer *printer) {
    begin(printer, REPORT_HTML);
}

static void add_layout(Printer *printer, const Layout *layout) {
    text_add(printer->text,
             report_add(printer->report, layout->analysis, printer_overview(printer, layout)));
}

static void end(Printer *printer) {
    Run *run = printer->run;
    for (size_t i = 0; i < run->problems.count; i++) {
        const Problem *problem = &run->problems.items[i];
        Error error = {.message =
                           str_format(run->arena, "%s: %s", problem_place_text(run->arena, problem),
                                      problem->message),
                       .help = problem->help};
        report_add_error(printer->report, &error);
    }
    text_add(printer->text, report_end(printer->report));
}

const Format TABLE_FORMAT = {"text", false, begin_table, add_layout, end};
const Format MARKDOWN_FORMAT = {"markdown", false, begin_markdown, add_layout, end};
const Format CSV_FORMAT = {"csv", false, begin_csv, add_layout, end};
const Format HTML_FORMAT = {"html", true, begin_html, add_layout, end};
