/*
 * Builds a tree from libyaml's events. libyaml has no limits, takes duplicate keys and cyclic
 * aliases and does not merge `<<`, so all of that is done here. Each document gets a parser of its
 * own, so that a fault in one leaves the others readable.
 */
#include "analyzer/spec/yaml.h"

#include <string.h>
#include <strings.h>
#include <yaml.h>

#include "analyzer/spec/limits.h"
#include "analyzer/spec/yaml_text.h"

struct YamlStream {
    const Source *source;
    size_t next, documents;
    bool parsing;
    yaml_parser_t parser;
    yaml_event_t event;
};

/* How much a part of the document amounts to, with its aliases expanded. */
typedef struct {
    size_t values, bytes, depth;
} Weight;

typedef struct {
    const char *name;
    const YamlNode *node; /* NULL until it is complete */
    Weight weight;
} Anchor;

typedef struct {
    Arena *arena;
    Error *error;
    YamlStream *stream;
    yaml_event_t *event;
    Span document;
    size_t index, offset; /* a code point's number in the document, and its place in the source */
    VEC(Anchor) anchors;
    Weight weight;
} TreeBuilder;

static bool is_continuation(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* libyaml counts code points. Its marks come nearly in order, so one cursor serves them all. */
static size_t offset_of(TreeBuilder *builder, yaml_mark_t mark) {
    const char *text = builder->document.source->text;
    for (; builder->index < mark.index && builder->offset < builder->document.end;
         builder->index++) {
        while (is_continuation(text[++builder->offset])) {
        }
    }
    for (; builder->index > mark.index; builder->index--) {
        while (is_continuation(text[--builder->offset])) {
        }
    }
    return builder->offset;
}

static Span span_of(TreeBuilder *builder, yaml_mark_t start, yaml_mark_t end) {
    Span span = {builder->document.source, offset_of(builder, start), 0};
    span.end = offset_of(builder, end);
    return span;
}

static bool advance(TreeBuilder *builder) {
    yaml_parser_t *parser = &builder->stream->parser;
    yaml_event_delete(builder->event);
    if (yaml_parser_parse(parser, builder->event)) {
        return true;
    }
    Span at = span_of(builder, parser->problem_mark, parser->problem_mark);
    if (!parser->problem) {
        return error_set(builder->error, builder->arena, at, "out of memory");
    }
    Span opened = span_of(builder, parser->context_mark, parser->context_mark);
    yaml_explain(builder->arena, at, opened, parser->problem, builder->error);
    return false;
}

/* The event's place, without the anchor and the tag that libyaml counts as part of it. */
static Span event_span(TreeBuilder *builder) {
    Span span = span_of(builder, builder->event->start_mark, builder->event->end_mark);
    const char *text = span.source->text;
    while (span.start < span.end && strchr("&!#", text[span.start])) {
        span.start += strcspn(text + span.start, text[span.start] == '#' ? "\r\n" : " \t\r\n");
        span.start += strspn(text + span.start, " \t\r\n");
    }
    span.start = span.start < span.end ? span.start : span.end;
    return span;
}

static bool add_weight(TreeBuilder *builder, Span span, Weight added) {
    Weight *weight = &builder->weight;
    weight->values += added.values;
    weight->bytes += added.bytes;
    weight->depth = added.depth > weight->depth ? added.depth : weight->depth;
    if (weight->depth > MAX_YAML_DEPTH) {
        return error_set(builder->error, builder->arena, span,
                         "lists and mappings are nested more than %d deep", MAX_YAML_DEPTH);
    }
    if (weight->values > MAX_DOCUMENT_VALUES || weight->bytes > MAX_DOCUMENT_BYTES) {
        return error_set(builder->error, builder->arena, span,
                         "with its aliases expanded, this document has more than %d values or %s",
                         MAX_DOCUMENT_VALUES, str_from_bytes(builder->arena, MAX_DOCUMENT_BYTES));
    }
    return true;
}

static bool build_alias(TreeBuilder *builder, YamlNode *node, size_t depth) {
    const char *name = (const char *)builder->event->data.alias.anchor;
    Span span = node->span;
    for (size_t i = builder->anchors.count; i-- > 0;) {
        const Anchor *anchor = &builder->anchors.items[i];
        if (!str_equal(anchor->name, name)) {
            continue;
        }
        if (!anchor->node) {
            return error_set(builder->error, builder->arena, span,
                             "the alias `*%s` is inside its own anchor", name);
        }
        *node = *anchor->node;
        node->span = span;
        Weight weight = anchor->weight;
        weight.depth += depth;
        return add_weight(builder, span, weight);
    }
    error_set(builder->error, builder->arena, span, "no anchor `&%s` comes before this", name);
    builder->error->help =
        "an anchor lasts until the next `---`; quote a value that starts with `*`";
    return false;
}

static bool build_scalar(TreeBuilder *builder, YamlNode *node) {
    const char *value = (const char *)builder->event->data.scalar.value;
    size_t length = builder->event->data.scalar.length;
    yaml_scalar_style_t style = builder->event->data.scalar.style;
    if (strlen(value) != length) {
        return error_set(builder->error, builder->arena, node->span, "text cannot hold a NUL");
    }
    bool is_block = style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE;
    node->kind = YAML_SCALAR;
    node->style = style == YAML_PLAIN_SCALAR_STYLE ? WRITTEN_PLAIN : WRITTEN_QUOTED;
    if (is_block) {
        node->style = WRITTEN_BLOCK;
    }
    node->scalar = yaml_locate_scalar(builder->arena, node->span, value, length);
    while (is_block && strchr(" \t\r\n", node->span.source->text[node->span.end - 1])) {
        node->span.end--;
    }
    return add_weight(builder, node->span, (Weight){.bytes = length});
}

static const YamlNode *build(TreeBuilder *builder, size_t depth);

/* libyaml ends an indented collection at the next token, which may be many lines on. */
static void extend_span(YamlNode *node, Span last) {
    node->span.end = last.end > node->span.start ? last.end : node->span.end;
}

static bool finish_collection(TreeBuilder *builder, YamlNode *node) {
    if (!builder->error->message && node->style == WRITTEN_FLOW) {
        extend_span(node, event_span(builder));
    }
    return !builder->error->message;
}

static bool build_list(TreeBuilder *builder, YamlNode *node, size_t depth) {
    bool is_flow = builder->event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    node->kind = YAML_LIST;
    node->style = is_flow ? WRITTEN_FLOW : WRITTEN_BLOCK;
    while (advance(builder) && builder->event->type != YAML_SEQUENCE_END_EVENT) {
        const YamlNode *item = build(builder, depth + 1);
        if (!item) {
            return false;
        }
        VEC_PUSH(builder->arena, node->items, item);
        extend_span(node, item->span);
    }
    return finish_collection(builder, node);
}

static bool add_entry(TreeBuilder *builder, YamlNode *map, YamlEntry entry) {
    if (entry.key->kind != YAML_SCALAR) {
        return error_set(builder->error, builder->arena, entry.key->span,
                         "a key cannot be a list or a mapping");
    }
    const YamlEntry *earlier = yaml_find(map, entry.key->scalar.text);
    if (earlier) {
        return error_set(builder->error, builder->arena, entry.key->span,
                         "duplicate key `%s`: it is on line %zu already", entry.key->scalar.text,
                         source_position(map->span.source, earlier->key->span.start).line);
    }
    if (map->entries.count == MAX_MAPPING_KEYS) {
        return error_set(builder->error, builder->arena, entry.key->span,
                         "a mapping has more than %d keys", MAX_MAPPING_KEYS);
    }
    VEC_PUSH(builder->arena, map->entries, entry);
    return true;
}

static bool merge(TreeBuilder *builder, YamlNode *map, const YamlNode *merged) {
    if (merged->kind == YAML_SCALAR) {
        return error_set(builder->error, builder->arena, merged->span,
                         "`<<` takes a mapping, or a list of them");
    }
    for (size_t i = 0; i < merged->items.count; i++) {
        if (!merge(builder, map, merged->items.items[i])) {
            return false;
        }
    }
    for (size_t i = 0; i < merged->entries.count; i++) {
        YamlEntry entry = merged->entries.items[i];
        if (!yaml_find(map, entry.key->scalar.text) && !add_entry(builder, map, entry)) {
            return false;
        }
    }
    return true;
}

/* Merged keys take the place of their `<<`, as the order of parameters matters. */
static bool resolve_merge(TreeBuilder *builder, YamlNode *map) {
    const YamlNode own = *map;
    const YamlEntry *merge_entry = yaml_find(&own, "<<");
    if (!merge_entry) {
        return true;
    }
    memset(&map->entries, 0, sizeof map->entries);
    for (size_t i = 0; i < own.entries.count; i++) {
        const YamlEntry *entry = &own.entries.items[i];
        YamlEntry *merged = (YamlEntry *)yaml_find(map, entry->key->scalar.text);
        if (merged) {
            *merged = *entry;
        } else if (!(entry == merge_entry ? merge(builder, map, entry->value)
                                          : add_entry(builder, map, *entry))) {
            return false;
        }
    }
    return true;
}

static const YamlNode *part_of_scalar(Arena *arena, const YamlNode *whole, size_t start,
                                      size_t end) {
    YamlNode *part = arena_copy(arena, whole, sizeof *whole);
    part->span = excerpt_span(&whole->scalar, start, end);
    part->scalar = yaml_part(arena, whole->scalar, start, end);
    return part;
}

/* To YAML, `{min:1}` has the key `min:1` and no value. */
static YamlEntry split_at_tight_colon(Arena *arena, YamlEntry entry) {
    const YamlNode *key = entry.key;
    bool lone = key->style == WRITTEN_PLAIN && entry.value->span.start == entry.value->span.end;
    size_t colon = lone ? strcspn(key->scalar.text, ":") : 0;
    if (colon == 0 || colon == key->scalar.length) {
        return entry;
    }
    return (YamlEntry){part_of_scalar(arena, key, 0, colon),
                       part_of_scalar(arena, key, colon + 1, key->scalar.length)};
}

static bool build_map(TreeBuilder *builder, YamlNode *node, size_t depth) {
    bool is_flow = builder->event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    bool has_braces = is_flow && node->span.source->text[node->span.start] == '{';
    node->kind = YAML_MAP;
    node->style = has_braces ? WRITTEN_FLOW : WRITTEN_BLOCK;
    while (advance(builder) && builder->event->type != YAML_MAPPING_END_EVENT) {
        YamlEntry entry = {.key = build(builder, depth + 1)};
        entry.value = entry.key && advance(builder) ? build(builder, depth + 1) : NULL;
        if (!entry.value ||
            !add_entry(builder, node,
                       is_flow ? split_at_tight_colon(builder->arena, entry) : entry)) {
            return false;
        }
        extend_span(node, entry.value->span);
    }
    return finish_collection(builder, node) && resolve_merge(builder, node);
}

typedef struct {
    const char *anchor, *tag;
} Properties;

static Properties properties_of(const yaml_event_t *event) {
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return (Properties){(char *)event->data.scalar.anchor, (char *)event->data.scalar.tag};
    case YAML_SEQUENCE_START_EVENT:
        return (Properties){(char *)event->data.sequence_start.anchor,
                            (char *)event->data.sequence_start.tag};
    default:
        return (Properties){(char *)event->data.mapping_start.anchor,
                            (char *)event->data.mapping_start.tag};
    }
}

/* YAML's own tags say nothing that the key does not, and PyYAML writes tuples with a tag. */
static bool is_harmless_tag(const char *tag) {
    static const char *const TAGS[] = {":str",  ":int", ":float", ":bool",
                                       ":null", ":seq", ":map",   ":python/tuple"};
    for (size_t i = 0; i < COUNT_OF(TAGS); i++) {
        if (str_starts_with(tag, "tag:yaml.org,") && str_ends_with(tag, TAGS[i])) {
            return true;
        }
    }
    return str_equal(tag, "!");
}

static bool build_value(TreeBuilder *builder, YamlNode *node, size_t depth) {
    if (!add_weight(builder, node->span, (Weight){.values = 1, .depth = depth})) {
        return false;
    }
    switch (builder->event->type) {
    case YAML_SCALAR_EVENT:
        return build_scalar(builder, node);
    case YAML_SEQUENCE_START_EVENT:
        return build_list(builder, node, depth);
    default:
        return build_map(builder, node, depth);
    }
}

static bool build_anchored(TreeBuilder *builder, YamlNode *node, size_t depth, const char *name) {
    size_t slot = builder->anchors.count;
    if (slot == MAX_YAML_ANCHORS || strlen(name) > MAX_NAME_LENGTH) {
        return error_set(builder->error, builder->arena, node->span,
                         "a document may have %d anchors, with names of up to %d characters",
                         MAX_YAML_ANCHORS, MAX_NAME_LENGTH);
    }
    VEC_PUSH(builder->arena, builder->anchors,
             (Anchor){.name = str_format(builder->arena, "%s", name)});
    Weight before = builder->weight;
    builder->weight.depth = 0;
    if (!build_value(builder, node, depth)) {
        return false;
    }
    Weight after = builder->weight;
    builder->anchors.items[slot].node = node;
    builder->anchors.items[slot].weight =
        (Weight){after.values - before.values, after.bytes - before.bytes, after.depth - depth};
    return add_weight(builder, node->span, (Weight){.depth = before.depth});
}

/* The node that starts at the current event, which is its last event afterwards. */
static const YamlNode *build(TreeBuilder *builder, size_t depth) {
    YamlNode *node = ARENA_NEW(builder->arena, YamlNode);
    node->span = event_span(builder);
    if (builder->event->type == YAML_ALIAS_EVENT) {
        return build_alias(builder, node, depth) ? node : NULL;
    }
    Properties properties = properties_of(builder->event);
    if (properties.tag && !is_harmless_tag(properties.tag)) {
        error_set(builder->error, builder->arena, node->span, "the YAML tag `%s` is not supported",
                  properties.tag);
        return NULL;
    }
    bool built = properties.anchor ? build_anchored(builder, node, depth, properties.anchor)
                                   : build_value(builder, node, depth);
    return built ? node : NULL;
}

static const YamlNode *build_root(TreeBuilder *builder) {
    const YamlNode *root = NULL;
    while (advance(builder) && builder->event->type != YAML_STREAM_END_EVENT) {
        if (builder->event->type == YAML_DOCUMENT_START_EVENT) {
            root = advance(builder) ? build(builder, 0) : NULL;
            if (!root) {
                break;
            }
        }
    }
    return builder->error->message ? NULL : root;
}

static const YamlNode *parse_document(YamlStream *stream, Arena *arena, Span span, Error *error) {
    Text prepared = {.arena = arena};
    if (!yaml_prepare(&prepared, span, error)) {
        return NULL;
    }
    if (!yaml_parser_initialize(&stream->parser)) {
        error_set(error, arena, span, "out of memory");
        return NULL;
    }
    stream->parsing = true;
    yaml_parser_set_encoding(&stream->parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&stream->parser, (const unsigned char *)text_string(&prepared),
                                 prepared.length);
    TreeBuilder builder = {arena, error, stream, &stream->event, span, .offset = span.start};
    const YamlNode *root = build_root(&builder);
    yaml_stream_close(stream);
    return root;
}

YamlStream *yaml_stream_open(Arena *arena, const Source *source) {
    YamlStream *stream = ARENA_NEW(arena, YamlStream);
    stream->source = source;
    return stream;
}

bool yaml_stream_next(YamlStream *stream, Arena *arena, YamlDocument *document, Error *error) {
    yaml_stream_close(stream);
    *error = (Error){0};
    while (stream->next < stream->source->length) {
        ArenaMark mark = arena_mark(arena);
        document->span = yaml_document_at(stream->source, stream->next);
        stream->next = document->span.end;
        if (++stream->documents > MAX_DOCUMENTS) {
            stream->next = stream->source->length;
            document->root = NULL;
            error_set(error, arena, document->span, "the file has more than %d documents",
                      MAX_DOCUMENTS);
            return true;
        }
        document->root = parse_document(stream, arena, document->span, error);
        if (error->message || (document->root && !yaml_is_null(document->root))) {
            return true;
        }
        arena_rewind(arena, mark);
    }
    return false;
}

void yaml_stream_close(YamlStream *stream) {
    if (stream->parsing) {
        yaml_event_delete(&stream->event);
        yaml_parser_delete(&stream->parser);
        stream->parsing = false;
    }
}

bool yaml_is_null(const YamlNode *node) {
    const char *text = node->scalar.text;
    return node->style == WRITTEN_PLAIN &&
           (!text[0] || str_equal(text, "~") || strcasecmp(text, "null") == 0);
}

const YamlEntry *yaml_find(const YamlNode *node, const char *key) {
    size_t length = strlen(key);
    for (size_t i = 0; i < node->entries.count; i++) {
        const Excerpt *candidate = &node->entries.items[i].key->scalar;
        if (candidate->length == length && memcmp(candidate->text, key, length) == 0) {
            return &node->entries.items[i];
        }
    }
    return NULL;
}

Excerpt yaml_part(Arena *arena, Excerpt whole, size_t start, size_t end) {
    return (Excerpt){whole.source, str_copy(arena, whole.text + start, end - start), end - start,
                     whole.start + start, whole.offsets ? whole.offsets + start : NULL};
}
