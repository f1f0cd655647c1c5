/* The parts of the HTML page. It is whole without a script, which only sorts the summary. */
#ifndef MULLION_CLI_REPORT_HTML_HTML_H
#define MULLION_CLI_REPORT_HTML_HTML_H

#include "cli/report/formats.h"
#include "cli/text/escape.h"

/* The peak and the worst peak as a bar, against the budget. */
void add_meter(Text *text, const Digest *digest);

/* Each adds figures with their captions, or nothing if it has nothing to show. */
void add_live_bytes_chart(Text *text, const Figures *figures);
void add_size_charts(Text *text, const Figures *figures);

/* `number` tells the page's pictures apart. */
void add_window_picture(Text *text, const Figures *figures, size_t number);

/* False, with nothing added, unless a loop cuts tiles that can be placed. */
bool add_tile_picture(Text *text, const Figures *figures);

/* A swatch of a CSS class with its label, which must be safe in HTML. */
void add_key(Text *text, const char *swatch, const char *label);

#endif
