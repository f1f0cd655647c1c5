#include "cli/text/style.h"

#include "cli/text/escape.h"

void add_styled(Text *text, bool colour, Style style, const char *string) {
    static const char *const CODES[] = {
        [STYLE_BOLD] = "1",      [STYLE_DIM] = "2",      [STYLE_RED] = "1;31",
        [STYLE_YELLOW] = "1;33", [STYLE_GREEN] = "1;32", [STYLE_BLUE] = "1;34",
        [STYLE_CYAN] = "1;36"};
    bool painted = colour && style != STYLE_PLAIN && *string;
    if (painted) {
        text_add_format(text, "\033[%sm", CODES[style]);
    }
    add_terminal_string(text, string);
    if (painted) {
        text_add(text, "\033[0m");
    }
}

Style severity_style(Severity severity) {
    static const Style STYLES[] = {[SEVERITY_NOTE] = STYLE_CYAN,
                                   [SEVERITY_WARNING] = STYLE_YELLOW,
                                   [SEVERITY_ERROR] = STYLE_RED};
    return STYLES[severity];
}

Style change_style(char mark) {
    return mark == '-' ? STYLE_RED : mark == '+' ? STYLE_GREEN : STYLE_PLAIN;
}
