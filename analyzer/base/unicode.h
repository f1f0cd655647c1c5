/* Code points in UTF-8 text, and the look-alikes that editors and web pages put into specs. */
#ifndef MULLION_BASE_UNICODE_H
#define MULLION_BASE_UNICODE_H

#include "analyzer/base/text.h"

typedef struct {
    uint32_t value;
    size_t width; /* in bytes; 0 if they are not UTF-8 */
} CodePoint;

/* The text goes on for four bytes, or to a NUL. */
CodePoint code_point_at(const char *text);
void text_add_code_point(Text *text, uint32_t value);

/* A no-break space or another space or line separator beyond ASCII. */
bool is_unusual_space(uint32_t value);

/* The ASCII quote or minus that a typographic one stands for, or 0. */
char ascii_look_alike(uint32_t value);

#endif
