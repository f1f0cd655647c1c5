/* Turns changes into edits of the Python, and those into edits of the file that the Python is in.
 */
#include "analyzer/fixes/draft.h"

#include <string.h>

#include "analyzer/fixes/items.h"

typedef struct {
    Arena *arena;
    const Chain *chain;
    const Proposal *proposal;
    DraftStyle style;
    Draft draft;
} Drafting;

const char *edited_text(Arena *arena, Span span, TextEdits edits) {
    Text text = {.arena = arena};
    size_t copied = span.start;
    for (size_t i = 0; i < edits.count; i++) {
        text_add_bytes(&text, span.source->text + copied, edits.items[i].span.start - copied);
        text_add(&text, edits.items[i].replacement);
        copied = edits.items[i].span.end;
    }
    text_add_bytes(&text, span.source->text + copied, span.end - copied);
    return text_string(&text);
}

/* Keeps the edits ascending. One that overlaps another makes the draft impossible. */
static void add_edit(Drafting *drafting, TextEdits *edits, TextEdit edit) {
    if (!edit.replacement || edit.span.start > edit.span.end) {
        drafting->draft.possible = false;
        return;
    }
    VEC_PUSH(drafting->arena, *edits, edit);
    size_t place = edits->count - 1;
    for (; place > 0 && edits->items[place - 1].span.start > edit.span.start; place--) {
        edits->items[place] = edits->items[place - 1];
    }
    edits->items[place] = edit;
    for (size_t i = 1; i < edits->count; i++) {
        drafting->draft.possible &= edits->items[i - 1].span.end <= edits->items[i].span.start;
    }
}

static void add_code_edit(Drafting *drafting, TextEdits *edits, size_t start, size_t end,
                          const char *text) {
    if (start < end || *text) {
        add_edit(drafting, edits, (TextEdit){{NULL, start, end}, text});
    }
}

static void chain_before(Drafting *drafting, const Change *change, TextEdits *edits) {
    Arena *arena = drafting->arena;
    Stretch tensor = change->spot->tensor;
    if (tensor.start == tensor.end) {
        add_code_edit(drafting, edits, tensor.start, tensor.start,
                      str_format(arena, "%sx%s.", change->function, change->text));
        return;
    }
    bool wraps = change->spot->tensor_is_sum && !*change->function;
    add_code_edit(drafting, edits, tensor.start, tensor.start, wraps ? "(" : change->function);
    add_code_edit(drafting, edits, tensor.end, tensor.end,
                  str_format(arena, "%s%s", wraps ? ")" : "", change->text));
}

static void chain_change(Drafting *drafting, const Change *change, TextEdits *edits) {
    Stretch call = stretch_of(change->spot->call);
    switch (change->kind) {
    case CHANGE_REPLACE:
        add_code_edit(drafting, edits, change->stretch.start, change->stretch.end, change->text);
        break;
    case CHANGE_BEFORE:
        chain_before(drafting, change, edits);
        break;
    case CHANGE_AFTER:
        add_code_edit(drafting, edits, call.start, call.start, change->function);
        add_code_edit(drafting, edits, call.end, call.end, change->text);
        break;
    case CHANGE_REMOVE:
        if (change->spot->is_method) {
            add_code_edit(drafting, edits, change->spot->tensor.end, call.end, "");
        } else {
            add_code_edit(drafting, edits, call.start, call.end,
                          spot_tensor(drafting->arena, change->spot));
        }
        break;
    }
}

static bool is_whole_item(const Drafting *drafting, const Change *change) {
    const Spot *spot = change->spot;
    return drafting->style == DRAFT_ITEMS &&
           ((change->kind == CHANGE_BEFORE && spot->opens_item) ||
            (change->kind == CHANGE_AFTER && spot->closes_item) ||
            (change->kind == CHANGE_REMOVE && spot->opens_item && spot->closes_item));
}

/* Adds the items that go on one side of a piece. They leave `x` out if their neighbour does. */
static void draft_items(Drafting *drafting, int piece, ChangeKind side) {
    for (size_t i = 0; i < drafting->proposal->changes.count; i++) {
        const Change *change = &drafting->proposal->changes.items[i];
        if (change->spot->piece != piece || change->kind != side ||
            !is_whole_item(drafting, change)) {
            continue;
        }
        bool bare = !*change->function && !str_starts_with(change->spot->code.text, "x");
        const char *code =
            bare ? change->text + 1
                 : str_format(drafting->arena, "%sx%s", change->function, change->text);
        size_t place = (size_t)piece + (side == CHANGE_AFTER);
        add_edit(drafting, &drafting->draft.edits,
                 item_inserted(drafting->arena, drafting->chain, place, code));
        VEC_PUSH(drafting->arena, drafting->draft.pieces, code);
    }
}

static size_t offset_in_file(Excerpt code, size_t index) {
    return code.offsets ? code.offsets[index] : code.start + index;
}

static void edit_in_place(Drafting *drafting, Excerpt code, char quote, TextEdits edits) {
    for (size_t i = 0; i < edits.count; i++) {
        Span span = edits.items[i].span;
        size_t end =
            span.end > 0 ? offset_in_file(code, span.end - 1) + 1 : offset_in_file(code, 0);
        size_t start = span.start < span.end ? offset_in_file(code, span.start) : end;
        const char *text = yaml_escaped(drafting->arena, edits.items[i].replacement, quote);
        add_edit(drafting, &drafting->draft.edits, (TextEdit){{code.source, start, end}, text});
    }
}

static void rewrite_value(Drafting *drafting, Span value, const char *code) {
    const char *quoted = yaml_quoted(drafting->arena, code, value);
    const char *key = drafting->style == DRAFT_KEYED ? "step: " : "";
    while (value.end > value.start && strchr(" \r\n", value.source->text[value.end - 1])) {
        value.end--;
    }
    bool loses_comment = memchr(value.source->text + value.start, '#', value.end - value.start);
    drafting->draft.possible &= !loses_comment;
    add_edit(drafting, &drafting->draft.edits,
             (TextEdit){value, str_format(drafting->arena, "%s%s", key, quoted)});
}

/* The edits to a piece's code. Sets `removed` if the whole item goes instead. */
static TextEdits code_edits(Drafting *drafting, int piece, bool *removed) {
    TextEdits edits = {0};
    for (size_t i = 0; i < drafting->proposal->changes.count; i++) {
        const Change *change = &drafting->proposal->changes.items[i];
        if (change->spot->piece == piece && !is_whole_item(drafting, change)) {
            chain_change(drafting, change, &edits);
        } else if (change->spot->piece == piece && change->kind == CHANGE_REMOVE) {
            *removed = true;
        }
    }
    return edits;
}

/* The parentheses of `unfold: [1, 3, 3]` are not in the file. */
static bool is_mapping(Excerpt code) {
    return code.length > 0 && code.text[code.length - 1] == ')' &&
           code.source->text[offset_in_file(code, code.length - 1)] != ')';
}

static bool only_replaces(TextEdits edits) {
    for (size_t i = 0; i < edits.count; i++) {
        if (edits.items[i].span.start == edits.items[i].span.end) {
            return false;
        }
    }
    return true;
}

static void draft_piece(Drafting *drafting, int piece) {
    const Chain *chain = drafting->chain;
    Excerpt code = piece_code(chain, (size_t)piece);
    Span value = chain->block ? chain->span : chain->items.items[piece].span;
    bool removed = false;
    TextEdits edits = code_edits(drafting, piece, &removed);
    if (removed) {
        add_edit(drafting, &drafting->draft.edits, value_removed(value));
    }
    if (removed || !drafting->draft.possible) {
        return;
    }
    Source alone = {.text = code.text, .length = code.length};
    const char *text = edited_text(drafting->arena, (Span){&alone, 0, code.length}, edits);
    VEC_PUSH(drafting->arena, drafting->draft.pieces, text);
    if (drafting->style < DRAFT_QUOTED) {
        drafting->draft.possible &= !is_mapping(code) || only_replaces(edits);
        edit_in_place(drafting, code, value.source->text[value.start], edits);
    } else if (edits.count > 0) {
        rewrite_value(drafting, value, text);
    }
}

Draft draft_of(Arena *arena, const Spec *spec, const Proposal *proposal, DraftStyle style) {
    Drafting drafting = {arena, &spec->steps, proposal, style, {.possible = true}};
    if (proposal->edit.replacement) {
        add_edit(&drafting, &drafting.draft.edits, proposal->edit);
    } else if (proposal->changes.count > 0 && proposal->changes.items[0].spot->piece < 0) {
        bool removed = false;
        edit_in_place(&drafting, proposal->changes.items[0].spot->code, '\0',
                      code_edits(&drafting, -1, &removed));
    }
    for (int piece = 0; piece < (int)piece_count(&spec->steps); piece++) {
        draft_items(&drafting, piece, CHANGE_BEFORE);
        draft_piece(&drafting, piece);
        draft_items(&drafting, piece, CHANGE_AFTER);
    }
    drafting.draft.possible &= drafting.draft.edits.count > 0;
    if (proposal->edit.replacement && spec->steps.block) {
        drafting.draft.pieces.items[0] = NULL;
    }
    return drafting.draft;
}
