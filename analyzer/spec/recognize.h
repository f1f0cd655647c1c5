/* Tells what is meant as a layout, even with a slip in it, from the other YAML in a project. */
#ifndef MULLION_SPEC_RECOGNIZE_H
#define MULLION_SPEC_RECOGNIZE_H

#include "analyzer/spec/yaml.h"

bool looks_like_layout(const YamlDocument *document);

/* After a first document that is none, a file is parsed further only if this holds. */
bool may_hold_layouts(const Source *source);

/* A whole layout below a root that is none, or NULL. */
const YamlNode *nested_layout(const YamlNode *root);

/* Whether the text, which may not be YAML, has the key in any case and at any depth. */
bool spec_mentions_key(Span text, const char *key);

#endif
