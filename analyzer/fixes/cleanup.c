/* Fixes that change one word: they add or drop a copy, an assignment or a waiver. */
#include <string.h>

#include "analyzer/fixes/proposal.h"
#include "analyzer/fixes/yaml_edits.h"
#include "analyzer/rules/discarded.h"

/* Whether a later step sees where elements are stored, and not just what they are. */
static bool storage_is_seen(const Trace *trace, const Step *step) {
    const Step *last = trace->steps.items[trace->steps.count - 1];
    return any_step_since(step, last, MOVE_BIT(MOVE_STRIDED), TRAIT_WRITES);
}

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

void propose_dropping_copy(Repair *repair) {
    if (repair->finding->when != WHEN_ALWAYS || !repair->step) {
        return;
    }
    bool unsafe = repair->step->effect == EFFECT_COPY &&
                  storage_is_seen(repair->finding->fixed, repair->step);
    /* A function in a Python file, or a size that --set hides, may need the copy that this does
     * not. */
    unsafe |= repair->call->piece < 0 || repair->analysis->options.setting_count > 0;
    add_step(repair, propose(repair, unsafe, "remove `%s`", repair->op), CHANGE_REMOVE,
             repair->call, "", "");
}

/* A `# mullion: allow` comment that names only this rule, with the space before it. */
static bool find_comment(Span rule, Span *comment) {
    const char *text = rule.source->text;
    Span line = source_line(rule.source, source_position(rule.source, rule.start).line);
    const char *hash = memchr(text + line.start, '#', rule.end - line.start);
    if (!hash ||
        (text + rule.start > hash && memchr(hash, ',', (size_t)(text + rule.start - hash))) ||
        memchr(text + rule.start, ',', line.end - rule.start)) {
        return false;
    }
    *comment = (Span){rule.source, (size_t)(hash - text), line.end};
    while (comment->start > line.start && text[comment->start - 1] == ' ') {
        comment->start--;
    }
    return true;
}

void propose_dropping_waiver(Repair *repair) {
    Span rule = repair->finding->site.span, comment;
    if (!rule.source) {
        return;
    }
    if (find_comment(rule, &comment)) {
        propose(repair, false, "remove the waiver")->edit = (TextEdit){comment, ""};
        return;
    }
    propose(repair, false, "remove the waiver")->edit = value_removed(rule);
    propose(repair, false, "remove the waiver")->edit = (TextEdit){rule, ""};
}

static void propose_assignment(Repair *repair, const CallSite *call, const PyNode *tensor) {
    while (tensor && tensor->kind != PY_NAME) {
        tensor = tensor->left;
    }
    if (tensor) {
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
    const CallSite *call = call_site_at(repair->arena, repair->analysis->spec,
                                        repair->finding->site, trace->steps.items[0]);
    const PyNode *node = call && call->node->kind == PY_CALL ? call->node : NULL;
    if (node && !names_library(node->left)) {
        propose_assignment(repair, call, node->left);
    } else if (node && node->items.count > 0) {
        propose_assignment(repair, call, node->items.items[0]);
    }
}
