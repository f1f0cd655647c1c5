/* Reads a file's documents one by one, and tells layouts from the other YAML in a project. */
#include "analyzer/spec/spec.h"

#include <ctype.h>
#include <string.h>

#include "analyzer/base/unicode.h"
#include "analyzer/spec/keys.h"
#include "analyzer/spec/limits.h"

struct SpecReader {
    YamlStream *stream;
    Spec defaults;
    size_t faults, faulty_bytes;
    bool ended;
    bool has_layout; /* after one layout, a document that is none is a faulty one */
};

const char *spec_identifier(Arena *arena, const char *text) {
    Text name = {.arena = arena};
    text_add(&name, !*text ? "layout" : isdigit((unsigned char)*text) ? "layout_" : "");
    while (*text && name.length < MAX_NAME_LENGTH) {
        text_add_char(&name, (char)(isalnum((unsigned char)*text) ? *text : '_'));
        size_t width = code_point_at(text).width;
        text += width ? width : 1;
    }
    return text_string(&name);
}

/* The stem of a path, or what is between the brackets of one such as `<stdin>`. */
static const char *stem_of(Arena *arena, const char *path) {
    if (path[0] == '<' && str_ends_with(path, ">")) {
        return str_copy(arena, path + 1, strlen(path) - 2);
    }
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    return dot && dot > name ? str_copy(arena, name, (size_t)(dot - name)) : name;
}

SpecReader *spec_reader_open(Arena *arena, const Source *source, Thresholds defaults) {
    SpecReader *reader = ARENA_NEW(arena, SpecReader);
    reader->stream = yaml_stream_open(arena, source);
    reader->defaults = (Spec){
        .source = source,
        .name.text = spec_identifier(arena, stem_of(arena, source->path)),
        .input.dtype = DTYPE_FLOAT32,
        .thresholds = defaults,
        .stitch = {.sigma = 0.125, .scale = {1, 1}},
    };
    return reader;
}

typedef enum {
    MENTION_NONE,
    MENTION_NESTED,
    MENTION_OUTERMOST /* at the start of a line */
} Mention;

/* Goes by the text alone, which may not be YAML. */
static Mention mention_of_key(Span document, const char *key) {
    const char *text = document.source->text;
    size_t length = strlen(key);
    Mention mention = MENTION_NONE;
    for (size_t at = document.start; at + length < document.end; at++) {
        if (text[at] != key[0] || strncmp(text + at, key, length) != 0) {
            continue;
        }
        const char *after = text + at + length;
        char before = (char)(at == document.start ? '\n' : text[at - 1]);
        if (!isalnum((unsigned char)before) && before != '_' &&
            after[strspn(after, "\"' ")] == ':') {
            if (before == '\n' || before == '\r') {
                return MENTION_OUTERMOST;
            }
            mention = MENTION_NESTED;
        }
    }
    return mention;
}

static bool has_only_layout_keys(const YamlNode *map) {
    for (size_t i = 0; i < map->entries.count; i++) {
        if (!nearest_key(LAYOUT_TYPE.keys, map->entries.items[i].key->scalar.text)) {
            return false;
        }
    }
    return true;
}

/* The settings of a training run count their steps: `steps: 1000`, or `steps: [30000, 60000]`. */
static bool counts_steps(const YamlNode *root) {
    const YamlEntry *steps = yaml_find(root, "steps");
    const YamlNode *first = steps && list_length(steps->value) ? list_item(steps->value, 0) : NULL;
    return first && first->kind == YAML_SCALAR && first->scalar.length > 0 &&
           first->scalar.text[strspn(first->scalar.text, "0123456789_.e+-")] == '\0';
}

/*
 * Two of `input`, `shape` and `steps` make a layout, so that one with a slip in it is not passed
 * over. One alone does not: pipelines have `steps`, and the settings of a model have `input`.
 * Beside keys that no layout has, it takes `shape` and `steps`.
 */
static bool looks_like_layout(const YamlDocument *document) {
    const YamlNode *root = document->root;
    if (root && root->kind == YAML_MAP) {
        bool has_shape = mention_of_key(document->span, "shape") != MENTION_NONE;
        bool has_steps = yaml_find(root, "steps") && !counts_steps(root);
        if (has_shape && has_steps) {
            return true;
        }
        return (has_shape || (has_steps && yaml_find(root, "input"))) && has_only_layout_keys(root);
    }
    Mention shape = mention_of_key(document->span, "shape");
    Mention input = mention_of_key(document->span, "input");
    Mention steps = mention_of_key(document->span, "steps");
    int outermost = (input == MENTION_OUTERMOST) + (steps == MENTION_OUTERMOST);
    return outermost == 2 || (shape && (outermost == 1 || (input && steps)));
}

/* After a first document that is none, a file without these is not parsed any further. */
static bool may_hold_layouts(const Source *source) {
    return strstr(source->text, "steps") &&
           (strstr(source->text, "input") || strstr(source->text, "shape"));
}

static bool read_document(const YamlNode *root, bool is_layout, Reading *reading) {
    const char *help = "a layout has `input: {shape: [...]}` and `steps: [...]`";
    Span start = {root->span.source, root->span.start, root->span.start};
    if (root->kind != YAML_MAP) {
        return reading_fail(reading, start,
                            root->kind == YAML_LIST ? "put `---` between layouts" : help,
                            "this is no layout: it is %s, not keys with values",
                            root->kind == YAML_LIST ? "a list" : "plain text");
    }
    if (!is_layout && !yaml_find(root, "input") && !yaml_find(root, "steps")) {
        return reading_fail(reading, start, help,
                            "this is no layout: it has no `input` and no `steps`");
    }
    reading->spec->span = root->span;
    reading->spec->name.span = start;
    return read_mapping(reading, &LAYOUT_TYPE, root, reading->spec);
}

SpecOutcome spec_reader_next(SpecReader *reader, Arena *layout_arena, Spec *spec, Error *error) {
    YamlDocument document;
    if (reader->ended || !yaml_stream_next(reader->stream, layout_arena, &document, error)) {
        return SPEC_END;
    }
    reader->has_layout = reader->has_layout || looks_like_layout(&document);
    *spec = reader->defaults;
    Reading reading = {.arena = layout_arena, .error = error, .spec = spec};
    if (document.root && read_document(document.root, reader->has_layout, &reading)) {
        return SPEC_READ;
    }
    reader->faulty_bytes += reader->has_layout ? document.span.end - document.span.start : 0;
    if (++reader->faults > MAX_FAULTY_DOCUMENTS || reader->faulty_bytes > MAX_FAULTY_BYTES) {
        reader->ended = true;
        reading_fail(&reading, error->span, NULL,
                     "more than %d documents, or %s of them, are unusable, so the rest is not read",
                     MAX_FAULTY_DOCUMENTS, str_from_bytes(layout_arena, MAX_FAULTY_BYTES));
    } else if (reader->faults == 1 && !reader->has_layout) {
        reader->ended = !may_hold_layouts(spec->source);
    }
    return reader->has_layout ? SPEC_UNUSABLE : SPEC_FOREIGN;
}

void spec_reader_close(SpecReader *reader) {
    yaml_stream_close(reader->stream);
}
