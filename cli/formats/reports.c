/* The formats of `report` that are for people, which cli/report/ draws. */
#include "cli/formats/finding.h"

static void begin(Printer *printer, const ReportWriter *writer) {
    Run *run = printer->run;
    printer->report = report_begin(
        run->arena, (ReportOptions){.writer = writer,
                                    .colour = run->console.out_colour,
                                    .in_detail = option_given(&run->arguments, OPTION_DETAIL),
                                    .against = printer->against});
}

static void begin_table(Printer *printer) {
    begin(printer, &TEXT_REPORT);
}

static void begin_markdown(Printer *printer) {
    begin(printer, &MARKDOWN_REPORT);
}

static void begin_csv(Printer *printer) {
    begin(printer, &CSV_REPORT);
}

static void begin_html(Printer *printer) {
    begin(printer, &HTML_REPORT);
}

static void add_layout(Printer *printer, const Layout *layout) {
    const Overview *overview = printer_overview(printer, layout);
    if (overview->trace->graph) {
        text_add(printer->text, report_add(printer->report, layout, overview));
    }
}

static void end(Printer *printer) {
    Run *run = printer->run;
    for (size_t i = 0; i < run->problems.count; i++) {
        const Problem *problem = &run->problems.items[i];
        report_add_error(printer->report,
                         str_format(run->arena, "%s: %s", problem_place_text(run->arena, problem),
                                    problem->message));
    }
    text_add(printer->text, report_end(printer->report));
}

const Format TABLE_FORMAT = {"text", false, begin_table, add_layout, end};
const Format MARKDOWN_FORMAT = {"markdown", false, begin_markdown, add_layout, end};
const Format CSV_FORMAT = {"csv", false, begin_csv, add_layout, end};
const Format HTML_FORMAT = {"html", true, begin_html, add_layout, end};
