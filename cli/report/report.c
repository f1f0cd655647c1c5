#include <string.h>

#include "cli/report/formats.h"

enum {
    SUMMARY_ROW_BYTES = 1024
};

Report *report_begin(Arena *arena, ReportOptions options) {
    return arena_copy(arena, &(Report){.arena = arena, .options = options}, sizeof(Report));
}

const char *report_add(Report *report, const Layout *layout, const Overview *overview) {
    const ReportWriter *writer = report->options.writer;
    Figures figures =
        figures_of(layout, overview, report->options.against, report->options.in_detail);
    Text text = {.arena = layout->arena};
    writer->add_layout(&text, report, &figures);
    report->layouts++;
    report->standings[figures.digest.standing]++;
    for (size_t severity = 0; severity < COUNT_OF(report->findings); severity++) {
        report->findings[severity] += figures.digest.findings[severity];
    }
    if (!writer->summary_first) {
        return text_string(&text);
    }
    Section section = {figures.digest, str_copy(report->arena, text.data, text.length)};
    section.digest.name = str_format(report->arena, "%s", section.digest.name);
    section.digest.file = str_format(report->arena, "%s", section.digest.file);
    VEC_PUSH(report->arena, report->sections, section);
    return "";
}

void report_add_error(Report *report, const char *error) {
    VEC_PUSH(report->arena, report->errors, error);
}

const char *report_end(Report *report) {
    /* Room for it all at once, as a text that grows leaves its old copies in the arena. */
    Text text = {.arena = report->arena, .capacity = 1};
    for (size_t i = 0; i < report->sections.count; i++) {
        text.capacity += strlen(report->sections.items[i].text) + SUMMARY_ROW_BYTES;
    }
    text.data = arena_alloc(text.arena, text.capacity, 1);
    report->options.writer->add_end(&text, report);
    return text_string(&text);
}

Standing report_standing(const Report *report) {
    Standing standing = STANDING_COUNT - 1;
    while (standing > STANDING_FITS && report->standings[standing] == 0) {
        standing--;
    }
    return standing == STANDING_FITS && report->errors.count > 0 ? STANDING_UNDECIDED : standing;
}

const char *report_verdict(const Report *report) {
    Text text = {.arena = report->arena};
    if (report->layouts == 0) {
        return "No layout was read";
    }
    text_add_format(&text, "%zu layout%s", report->layouts, str_plural(report->layouts));
    const char *separator = ": ";
    for (int standing = STANDING_COUNT - 1; standing >= STANDING_FITS; standing--) {
        size_t count = report->standings[standing];
        const char *words =
            standing == STANDING_RAISES && count > 1 ? "raise" : standing_text((Standing)standing);
        if (count > 0) {
            text_add_format(&text, "%s%zu %s", separator, count, words);
            separator = ", ";
        }
    }
    return text_string(&text);
}

const char *report_removed(const Report *report) {
    if (!report->options.against) {
        return NULL;
    }
    Strings names = baseline_unseen(report->options.against, report->arena);
    return names.count ? join_words(report->arena, names.items, names.count, ", ") : NULL;
}
