/* Fixes that change one word: they add or drop a copy, an assignment or a waiver. */
#include <string.h>

#include "analyzer/fixes/proposal.h"
#include "analyzer/fixes/yaml_edits.h"
#include "analyzer/rules/families.h"

void propose_reshape(Repair *repair) {
    if (!str_starts_with(repair->op, "view")) {
        return;
    }
    change_view_to_reshape(repair,
                           propose(repair, false, "use reshape%s, which copies where it must",
                                   repair->op + strlen("view")));
}

void propose_clone(Repair *repair) {
    add_step(repair, propose(repair, false, "clone first, so that only these elements are saved"),
             CHANGE_BEFORE, repair->call, "", ".clone()");
}

void propose_open_end(Repair *repair) {
    const CallSite *call = repair->call;
    Proposal *proposal = propose(repair, true, "end the slice at `-n or None`");
    PyNodes parts = nodes_of(repair->arena, call->node->right);
    for (size_t i = 0; i < parts.count; i++) {
        const PyNode *stop = parts.items[i]->kind == PY_SLICE ? parts.items[i]->right : NULL;
        const char *text = stop ? call_site_text(repair->arena, call, range_of(stop)) : "";
        if (text[0] == '-' && (stop->kind == PY_UNARY || stop->kind == PY_BINARY) &&
            strspn(text, "-0123456789") < strlen(text)) {
            change_text(repair, proposal, call, range_of(stop),
                        str_format(repair->arena, "%s or None", text));
        }
    }
    if (proposal->changes.count == 0) {
        withdraw_proposal(repair);
    }
}

void propose_clamp(Repair *repair) {
    const char *call = saturating_call(repair->arena, repair->step);
    add_step(repair, propose(repair, true, "saturate with `%s` first", call), CHANGE_BEFORE,
             repair->call, "", str_format(repair->arena, ".%s", call));
}

void propose_dropping_copy(Repair *repair) {
    if (repair->finding->when != WHEN_ALWAYS || !repair->step) {
        return;
    }
    /* Other callers of a Python function, or sizes that --set hides, may need the copy. */
    bool unsafe = repair->call->piece < 0 || repair->analysis->options.setting_count > 0;
    add_step(repair, propose(repair, unsafe, "remove `%s`", repair->op), CHANGE_REMOVE,
             repair->call, "", "");
}

static size_t before_any(const Source *source, size_t offset, const char *characters) {
    while (offset > 0 && strchr(characters, source->text[offset - 1])) {
        offset--;
    }
    return offset;
}

/* Where the `mullion:` is of the comment that names the rule; 0 if the rule is under `allow:`. */
static size_t directive_before(Span rule) {
    static const char WORD[] = "mullion:";
    size_t end = before_any(rule.source, rule.start, "abcdefghijklmnopqrstuvwxyz-_, ");
    bool follows_word =
        end > strlen(WORD) && str_starts_with(rule.source->text + end - strlen(WORD), WORD);
    return follows_word ? end - strlen(WORD) : 0;
}

/*
 * Takes the rule out of a comment, and leaves the user's own words:
 *
 *     # mullion: allow gap, row-spill     ->  # mullion: allow row-spill
 *     # mirrored  # mullion: allow gap    ->  # mirrored
 *     # mullion: allow gap (every third)  ->  # (every third)
 */
static Span comment_removal(Span rule, size_t directive) {
    const Source *source = rule.source;
    const char *text = source->text;
    size_t before = before_any(source, rule.start, " ");
    if (text[before - 1] == ',') {
        return (Span){source, before - 1, rule.end};
    }
    size_t end = rule.end + strspn(text + rule.end, " \t");
    if (text[rule.end] == ',') {
        size_t next = rule.end + strspn(text + rule.end, ", ");
        if (text[next] >= 'a' && text[next] <= 'z') {
            return (Span){source, rule.start, next};
        }
        end = next;
    }
    size_t hash = before_any(source, directive, " ") - 1;
    size_t number = source_position(source, rule.start).line;
    Span line = source_line(source, number);
    if (end < line.end) {
        return (Span){source, text[end] == '#' ? hash : directive, end};
    }
    size_t start = before_any(source, hash, " \t");
    bool is_whole_line = start == line.start && number < source->line_count;
    return (Span){source, start, is_whole_line ? source->line_starts[number] : line.end};
}

void propose_dropping_waiver(Repair *repair) {
    Span rule = repair->finding->site.span;
    if (!rule.source) {
        return;
    }
    size_t directive = directive_before(rule);
    if (directive) {
        Proposal *proposal = propose(repair, false, "remove the waiver");
        proposal->edit = (TextEdit){comment_removal(rule, directive), ""};
        proposal->edits_comment = true;
        return;
    }
    propose(repair, false, "remove the waiver")->edit = value_removed(rule);
    propose(repair, false, "remove the waiver")->edit = (TextEdit){rule, ""};
}

/* In `x.t().flip(0)` the tensor is `x`. In `self.a.t()` and `xs[0].t()` it has no plain name. */
static void propose_assignment(Repair *repair, const CallSite *call, const PyNode *tensor) {
    while (tensor->kind == PY_CALL && tensor->left->kind == PY_ATTRIBUTE) {
        tensor = tensor->left->left;
    }
    if (tensor->kind == PY_NAME && !str_equal(tensor->text, "self")) {
        size_t start = call->node->span.start;
        change_text(repair, propose(repair, true, "assign the result to `%s`", tensor->text), call,
                    (CodeRange){start, start}, str_format(repair->arena, "%s = ", tensor->text));
    }
}

static bool names_library(const PyNode *callee) {
    static const char *const LIBRARIES[] = {"torch", "F", "nn", "np", "numpy", "einops"};
    const PyNode *root = callee;
    while (root->kind == PY_ATTRIBUTE) {
        root = root->left;
    }
    for (size_t i = 0; root->kind == PY_NAME && i < COUNT_OF(LIBRARIES); i++) {
        if (str_equal(root->text, LIBRARIES[i])) {
            return true;
        }
    }
    return callee->kind == PY_NAME;
}

static void propose_returning(Repair *repair, const PyNode *assignment) {
    Span target = assignment->items.items[0]->span;
    target.end += strspn(target.source->text + target.end, " =");
    propose(repair, true, "return the result")->edit = (TextEdit){target, "return "};
}

void propose_keeping_result(Repair *repair) {
    const Trace *trace = repair->finding->fixed;
    const PyNode *closing = closing_assignment(repair->analysis->spec, &repair->finding->site);
    if (closing) {
        propose_returning(repair, closing);
        return;
    }
    if (!trace || trace->steps.count == 0) {
        return;
    }
    const CallSite *call = call_site_at(repair->arena, repair->analysis->program,
                                        repair->finding->site, trace->steps.items[0]);
    const PyNode *node = call && call->node->kind == PY_CALL ? call->node : NULL;
    if (node && !names_library(node->left)) {
        propose_assignment(repair, call, node);
    } else if (node && node->items.count > 0) {
        propose_assignment(repair, call, node->items.items[0]);
    }
}
