/*
 * Turns changes into edits of the Python, and those into edits of the file that the Python is in.
 * A pad before the step of `- window: [1, 3, 3]` is, in each style:
 *
 *     EDIT_ITEMS     a line `- F.pad(x, (0, 2))` above it
 *     EDIT_CHAINED   not possible, since the file has no parentheses to put it in
 *     EDIT_QUOTED    - "F.pad(x, (0, 2)).window(1, 3, 3)"
 *     EDIT_KEYED     - step: "F.pad(x, (0, 2)).window(1, 3, 3)"
 */
#include "analyzer/fixes/edit_plan.h"

#include <string.h>

#include "analyzer/fixes/yaml_edits.h"
#include "analyzer/interpreter/files/project.h"

typedef struct {
    Arena *arena;
    const Chain *chain;
    const Proposal *proposal;
    EditStyle style;
    EditPlan plan;
} Planner;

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

/* Keeps the edits ascending. One that overlaps another makes the plan impossible. */
static void add_edit(Planner *planner, TextEdits *edits, TextEdit edit) {
    if (!edit.replacement || edit.span.start > edit.span.end) {
        planner->plan.possible = false;
        return;
    }
    VEC_PUSH(planner->arena, *edits, edit);
    size_t place = edits->count - 1;
    for (; place > 0 && edits->items[place - 1].span.start > edit.span.start; place--) {
        edits->items[place] = edits->items[place - 1];
    }
    edits->items[place] = edit;
    for (size_t i = 1; i < edits->count; i++) {
        planner->plan.possible &= edits->items[i - 1].span.end <= edits->items[i].span.start;
    }
}

static void add_code_edit(Planner *planner, TextEdits *edits, size_t start, size_t end,
                          const char *text) {
    if (start < end || *text) {
        add_edit(planner, edits, (TextEdit){{NULL, start, end}, text});
    }
}

static void chain_before(Planner *planner, const Change *change, TextEdits *edits) {
    Arena *arena = planner->arena;
    CodeRange tensor = change->call->tensor;
    if (tensor.start == tensor.end) {
        add_code_edit(planner, edits, tensor.start, tensor.start,
                      str_format(arena, "%sx%s.", change->function, change->text));
        return;
    }
    bool wraps = change->call->tensor_is_sum && !*change->function;
    add_code_edit(planner, edits, tensor.start, tensor.start, wraps ? "(" : change->function);
    add_code_edit(planner, edits, tensor.end, tensor.end,
                  str_format(arena, "%s%s", wraps ? ")" : "", change->text));
}

/* With the line break before its dot, unless a comment ends there. */
static size_t start_of_method(const CallSite *call) {
    size_t end = call->tensor.end;
    return memchr(call->code.text + end, '#', call->dot - end) ? call->dot : end;
}

static void chain_change(Planner *planner, const Change *change, TextEdits *edits) {
    CodeRange whole = range_of(change->call->node);
    switch (change->kind) {
    case CHANGE_REPLACE:
        add_code_edit(planner, edits, change->range.start, change->range.end, change->text);
        break;
    case CHANGE_BEFORE:
        chain_before(planner, change, edits);
        break;
    case CHANGE_AFTER:
        add_code_edit(planner, edits, whole.start, whole.start, change->function);
        add_code_edit(planner, edits, whole.end, whole.end, change->text);
        break;
    case CHANGE_REMOVE:
        if (change->call->is_method) {
            add_code_edit(planner, edits, start_of_method(change->call), whole.end, "");
        } else {
            add_code_edit(planner, edits, whole.start, whole.end,
                          call_site_tensor(planner->arena, change->call));
        }
        break;
    }
}

static bool is_whole_item(const Planner *planner, const Change *change) {
    const CallSite *call = change->call;
    return planner->style == EDIT_ITEMS &&
           ((change->kind == CHANGE_BEFORE && call->opens_item) ||
            (change->kind == CHANGE_AFTER && call->closes_item) ||
            (change->kind == CHANGE_REMOVE && call->opens_item && call->closes_item));
}

/* Adds the items that go on one side of a piece. They leave `x` out if their neighbour does. */
static void plan_items(Planner *planner, int piece, ChangeKind side) {
    for (size_t i = 0; i < planner->proposal->changes.count; i++) {
        const Change *change = &planner->proposal->changes.items[i];
        if (change->call->piece != piece || change->kind != side ||
            !is_whole_item(planner, change)) {
            continue;
        }
        bool bare = !*change->function && !str_starts_with(change->call->code.text, "x");
        const char *code =
            bare ? change->text + 1
                 : str_format(planner->arena, "%sx%s", change->function, change->text);
        size_t place = (size_t)piece + (side == CHANGE_AFTER);
        add_edit(planner, &planner->plan.edits,
                 item_inserted(planner->arena, planner->chain, place, code));
        VEC_PUSH(planner->arena, planner->plan.pieces, code);
    }
}

static void edit_in_place(Planner *planner, Excerpt code, char quote, TextEdits edits) {
    for (size_t i = 0; i < edits.count; i++) {
        Span span = edits.items[i].span;
        size_t end =
            span.end > 0 ? excerpt_offset(code, span.end - 1) + 1 : excerpt_offset(code, 0);
        size_t start = span.start < span.end ? excerpt_offset(code, span.start) : end;
        const char *text = yaml_escaped(planner->arena, edits.items[i].replacement, quote);
        add_edit(planner, &planner->plan.edits, (TextEdit){{code.source, start, end}, text});
    }
}

static void rewrite_value(Planner *planner, Span value, const char *code) {
    const char *quoted = yaml_quoted(planner->arena, code, value);
    const char *key = planner->style == EDIT_KEYED ? "step: " : "";
    while (value.end > value.start && strchr(" \r\n", value.source->text[value.end - 1])) {
        value.end--;
    }
    add_edit(planner, &planner->plan.edits,
             (TextEdit){value, str_format(planner->arena, "%s%s", key, quoted)});
}

/* The edits to a piece's code. Sets `removed` if the whole item goes instead. */
static TextEdits code_edits(Planner *planner, int piece, bool *removed) {
    TextEdits edits = {0};
    for (size_t i = 0; i < planner->proposal->changes.count; i++) {
        const Change *change = &planner->proposal->changes.items[i];
        if (change->call->piece == piece && !is_whole_item(planner, change)) {
            chain_change(planner, change, &edits);
        } else if (change->call->piece == piece && change->kind == CHANGE_REMOVE) {
            *removed = true;
        }
    }
    return edits;
}

/* The parentheses of `unfold: [1, 3, 3]` are not in the file. */
static bool is_mapping(Excerpt code) {
    return code.length > 0 && code.text[code.length - 1] == ')' &&
           code.source->text[excerpt_offset(code, code.length - 1)] != ')';
}

static bool only_replaces(TextEdits edits) {
    for (size_t i = 0; i < edits.count; i++) {
        if (edits.items[i].span.start == edits.items[i].span.end) {
            return false;
        }
    }
    return true;
}

static void plan_piece(Planner *planner, int piece) {
    const Chain *chain = planner->chain;
    Excerpt code = piece_code(chain, (size_t)piece);
    Span value = chain->block ? chain->span : chain->items.items[piece].span;
    bool removed = false;
    TextEdits edits = code_edits(planner, piece, &removed);
    if (removed) {
        add_edit(planner, &planner->plan.edits, value_removed(value));
    }
    if (removed || !planner->plan.possible) {
        return;
    }
    Source alone = {.text = code.text, .length = code.length};
    const char *text = edited_text(planner->arena, (Span){&alone, 0, code.length}, edits);
    VEC_PUSH(planner->arena, planner->plan.pieces, text);
    if (planner->style < EDIT_QUOTED) {
        planner->plan.possible &= !is_mapping(code) || only_replaces(edits);
        edit_in_place(planner, code, value.source->text[value.start], edits);
    } else if (edits.count > 0) {
        rewrite_value(planner, value, text);
    }
}

/* Before the first statement that a docstring or `from __future__` does not have to precede. */
static TextEdit import_inserted(Arena *arena, const Module *module, const char *import) {
    PyNodes statements = module->tree->body->items;
    size_t start = 0;
    for (size_t i = 0; i < statements.count; i++) {
        const PyNode *statement = statements.items[i];
        bool is_defined = statement->kind == PY_FUNCTION || statement->kind == PY_CLASS;
        bool is_decorated = is_defined && statement->left && statement->left->items.count > 0;
        start = (is_decorated ? statement->left->items.items[0] : statement)->span.start;
        bool is_future = statement->kind == PY_IMPORT &&
                         str_starts_with(statement->items.items[0]->left->text, "__future__");
        if (statement->kind != PY_STRING && !is_future) {
            break;
        }
    }
    Span line = source_line(module->source, source_position(module->source, start).line);
    return (TextEdit){{module->source, line.start, line.start}, str_format(arena, "%s\n", import)};
}

/* Whether all that follows a `#` on the edited lines is still there afterwards. */
static bool keeps_comments(Arena *arena, TextEdits edits) {
    const Source *source = edits.items[0].span.source;
    size_t first = source_position(source, edits.items[0].span.start).line;
    size_t last = source_position(source, edits.items[edits.count - 1].span.end).line;
    Span lines = {source, source_line(source, first).start, source_line(source, last).end};
    const char *after = edited_text(arena, lines, edits);
    for (size_t number = first; number <= last && after; number++) {
        const char *line = span_text(arena, source_line(source, number));
        const char *comment = line[0] == '#' ? line : strstr(line, " #");
        comment = comment ? comment : strstr(line, "\t#");
        after = comment ? strstr(after, strchr(comment, '#')) : after;
        after = comment && after ? after + 1 : after;
    }
    return after != NULL;
}

EditPlan edit_plan_of(Arena *arena, const Program *program, const Proposal *proposal,
                      EditStyle style) {
    const Spec *spec = program->spec;
    Planner planner = {arena, &spec->steps, proposal, style, {.possible = true}};
    if (proposal->edit.replacement) {
        add_edit(&planner, &planner.plan.edits, proposal->edit);
    } else if (proposal->changes.count > 0 && proposal->changes.items[0].call->piece < 0) {
        bool removed = false;
        edit_in_place(&planner, proposal->changes.items[0].call->code, '\0',
                      code_edits(&planner, -1, &removed));
        if (proposal->import) {
            Span file = {proposal->changes.items[0].call->code.source, 0, 0};
            add_edit(&planner, &planner.plan.edits,
                     import_inserted(arena, module_at(program, file), proposal->import));
        }
    }
    for (int piece = 0; piece < (int)piece_count(&spec->steps); piece++) {
        plan_items(&planner, piece, CHANGE_BEFORE);
        plan_piece(&planner, piece);
        plan_items(&planner, piece, CHANGE_AFTER);
    }
    planner.plan.possible = planner.plan.possible && planner.plan.edits.count > 0 &&
                            (proposal->edits_comment || keeps_comments(arena, planner.plan.edits));
    if (proposal->edit.replacement && spec->steps.block) {
        planner.plan.pieces.items[0] = NULL;
    }
    return planner.plan;
}
