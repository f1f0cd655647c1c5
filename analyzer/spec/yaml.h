/* YAML documents as trees in which every value knows its place. Aliases and `<<` are resolved. */
#ifndef MULLION_SPEC_YAML_H
#define MULLION_SPEC_YAML_H

#include "analyzer/base/source.h"
#include "analyzer/base/vec.h"

typedef enum {
    YAML_SCALAR,
    YAML_LIST,
    YAML_MAP
} YamlKind;

typedef enum {
    WRITTEN_PLAIN,  /* a bare scalar */
    WRITTEN_QUOTED, /* a scalar in quotes */
    WRITTEN_BLOCK,  /* a scalar after `|` or `>`, or a list or mapping by indentation */
    WRITTEN_FLOW    /* a list or mapping in brackets */
} YamlStyle;

typedef struct YamlNode YamlNode;

typedef struct {
    const YamlNode *key; /* a scalar */
    const YamlNode *value;
} YamlEntry;

struct YamlNode {
    YamlKind kind;
    YamlStyle style;
    Span span;      /* with its quotes or brackets; of an alias, the alias itself */
    Excerpt scalar; /* the text is followed by NUL and holds none */
    VEC(const YamlNode *) items;
    VEC(YamlEntry) entries;
};

typedef struct YamlStream YamlStream;

typedef struct {
    Span span;
    const YamlNode *root; /* NULL if the document is faulty, and the error then says why */
} YamlDocument;

YamlStream *yaml_stream_open(Arena *arena, const Source *source);

/* Passes over empty documents; false at the end. A faulty document does not spoil the next. */
bool yaml_stream_next(YamlStream *stream, Arena *arena, YamlDocument *document, Error *error);

/* Frees what libyaml still holds if yaml_stream_next was left by running out of memory. */
void yaml_stream_close(YamlStream *stream);

bool yaml_is_null(const YamlNode *node);

/* The key's entry, or NULL if the node is no mapping or lacks it. */
const YamlEntry *yaml_find(const YamlNode *node, const char *key);

/* Bytes `start` up to `end` of a scalar, followed by NUL. */
Excerpt yaml_part(Arena *arena, Excerpt whole, size_t start, size_t end);

#endif
