/*
 * Parsing a whole file again for each fix would make time grow as layouts times its length. What is
 * kept is every statement that runs on import, the imports, and each definition whose name is a
 * word of the spec, of an edit or of what is kept.
 */
#include "analyzer/fixes/abridge.h"

#include <ctype.h>
#include <string.h>

#include "analyzer/fixes/edit_plan.h"

enum {
    SHORT_FILE = 8 << 10,
    MOST_DEFINITIONS = 1000 /* of one name, all of which each of its uses would read */
};

typedef struct {
    Arena *arena;
    const Module *module;
    PyNodes statements;
    bool *kept;
    VEC(size_t) waiting; /* kept, and not yet read for names */
} Abridging;

static size_t end_of_statement(const Abridging *abridging, size_t number) {
    const Source *source = abridging->module->source;
    size_t end = abridging->statements.items[number]->span.end;
    end += strcspn(source->text + end, "\r\n");
    return end + strspn(source->text + end, "\r\n");
}

/* The statement with the comments and decorators above it. */
static Span lines_of(const Abridging *abridging, size_t number) {
    return (Span){abridging->module->source, number ? end_of_statement(abridging, number - 1) : 0,
                  end_of_statement(abridging, number)};
}

static void keep_at(Abridging *abridging, size_t offset) {
    size_t low = 0;
    for (size_t high = abridging->statements.count - 1; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (end_of_statement(abridging, middle) <= offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (!abridging->kept[low]) {
        abridging->kept[low] = true;
        VEC_PUSH(abridging->arena, abridging->waiting, low);
    }
}

static bool is_in_word(char character) {
    return isalnum((unsigned char)character) || character == '_' || (character & 0x80);
}

static void keep_named_in(Abridging *abridging, const char *text, size_t length) {
    for (size_t at = 0; at < length; at++) {
        size_t start = at;
        while (at < length && is_in_word(text[at])) {
            at++;
        }
        bool unsure = false;
        const Definition *found =
            at > start ? module_find(abridging->module,
                                     str_copy(abridging->arena, text + start, at - start), SIZE_MAX,
                                     &unsure)
                       : NULL;
        if (found) {
            keep_at(abridging, found->node->span.start);
        }
    }
}

static void keep_what_is_reached(Abridging *abridging, const Spec *spec, TextEdits edits) {
    const Module *module = abridging->module;
    for (size_t i = 0; i < module->imports.count; i++) {
        keep_at(abridging, module->imports.items[i]->span.start);
    }
    for (size_t i = 0; i < module->active.count; i++) {
        keep_at(abridging, module->active.items[i]->span.start);
    }
    for (size_t i = 0; i < edits.count; i++) {
        keep_at(abridging, edits.items[i].span.start);
        keep_named_in(abridging, edits.items[i].replacement, strlen(edits.items[i].replacement));
    }
    keep_named_in(abridging, spec->source->text + spec->span.start,
                  spec->span.end - spec->span.start);
    while (abridging->waiting.count > 0) {
        Span lines = lines_of(abridging, abridging->waiting.items[--abridging->waiting.count]);
        keep_named_in(abridging, lines.source->text + lines.start, lines.end - lines.start);
    }
}

const Source *abridged_source(Arena *arena, const Spec *spec, const Module *module,
                              TextEdits edits) {
    Abridging abridging = {arena, module, module->tree->body->items, .kept = NULL};
    if (module->source->length < SHORT_FILE || abridging.statements.count == 0 ||
        module->most_definitions > MOST_DEFINITIONS) {
        return NULL;
    }
    abridging.kept = ARENA_ARRAY(arena, bool, abridging.statements.count);
    keep_what_is_reached(&abridging, spec, edits);
    Text text = {.arena = arena};
    for (size_t i = 0; i < abridging.statements.count; i++) {
        if (!abridging.kept[i]) {
            continue;
        }
        Span lines = lines_of(&abridging, i);
        TextEdits inside = {.items = edits.items};
        for (; edits.count > 0 && edits.items[0].span.end <= lines.end &&
               edits.items[0].span.start < lines.end;
             edits.count--, edits.items++) {
            if (edits.items[0].span.start < lines.start) {
                return NULL;
            }
            inside.count++;
        }
        text_add(&text, edited_text(arena, lines, inside));
    }
    return edits.count == 0
               ? source_new(arena, module->source->path, text_string(&text), text.length)
               : NULL;
}
