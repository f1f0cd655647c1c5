/* Reads a file's documents one by one. */
#include "analyzer/spec/spec.h"

#include <string.h>

#include "analyzer/spec/keys.h"
#include "analyzer/spec/limits.h"
#include "analyzer/spec/recognize.h"

struct SpecReader {
    YamlStream *stream;
    Spec defaults;
    size_t faults, faulty_bytes;
    bool ended;
    bool has_layout; /* after one layout, a document that is none is a faulty one */
};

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
        .stitch = {.sigma = 0.125, .scale = {1, 1}, .dequantize = {.scale = 1}},
    };
    return reader;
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
    const YamlNode *nested = nested_layout(root);
    if (nested) {
        return reading_fail(reading, (Span){start.source, nested->span.start, nested->span.start},
                            "move it to the top level, and put `---` between layouts",
                            "this layout is inside another key");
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
    Reading reading = {
        .arena = layout_arena, .error = error, .spec = spec, .top_keys = LAYOUT_TYPE.keys};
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
