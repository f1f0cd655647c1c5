/* The text on either side of libyaml: what it is given, and what its answers mean in the source. */
#ifndef MULLION_SPEC_YAML_TEXT_H
#define MULLION_SPEC_YAML_TEXT_H

#include "analyzer/spec/yaml.h"

/* Stands in for punctuation that YAML must not act on. */
#define YAML_MASK '_'

enum {
    SURROGATE_PAIR_LENGTH = 12
};

/* What JSON means by two escapes such as `\ud83e\udde9`, which libyaml refuses; else 0. */
uint32_t surrogate_pair_at(const char *text);

/* The document that starts at `start`. It ends before the next `---`, or after a `...`. */
Span yaml_document_at(const Source *source, size_t start);

/*
 * The document as libyaml is to see it, code point for code point. No-break spaces are spaces, and
 * the punctuation inside `min(a, b)` and `x[1: 3]` is masked, so that each stays one scalar.
 */
bool yaml_prepare(Text *prepared, Span document, Error *error);

/* Finds where each byte of a scalar's value is within its span, and takes the mask off. */
Excerpt yaml_locate_scalar(Arena *arena, Span span, const char *value, size_t length);

/* Puts libyaml's complaint in terms of what was typed. `opened` is the start of what it was in. */
void yaml_explain(Arena *arena, Span at, Span opened, const char *problem, Error *error);

#endif
