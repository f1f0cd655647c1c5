/*
 * In a spec, a step's site counts bytes of the file, where YAML's quotes and mappings stand between
 * it and the Python. So the code is parsed again on its own, and the same node is taken from that
 * tree. A Python file's own tree serves as it is.
 */
#include "analyzer/rules/call_site.h"

#include <string.h>

#include "analyzer/interpreter/files/project.h"

Excerpt piece_code(const Chain *chain, size_t piece) {
    return chain->block ? chain->block_code : chain->items.items[piece].code;
}

size_t piece_count(const Chain *chain) {
    return chain->block ? 1 : chain->items.count;
}

CodeRange range_of(const PyNode *node) {
    return (CodeRange){node->span.start, node->span.end};
}

const char *call_site_text(Arena *arena, const CallSite *call, CodeRange range) {
    return str_copy(arena, call->code.text + range.start, range.end - range.start);
}

static bool is_primary(const PyNode *node) {
    return node->kind == PY_NAME || node->kind == PY_INT || node->kind == PY_ATTRIBUTE ||
           node->kind == PY_CALL || node->kind == PY_SUBSCRIPT;
}

const char *call_site_operand(Arena *arena, const CallSite *call, const PyNode *node) {
    const char *text = call_site_text(arena, call, range_of(node));
    return is_primary(node) ? text : str_format(arena, "(%s)", text);
}

const char *call_site_tensor(Arena *arena, const CallSite *call) {
    if (call->tensor.start == call->tensor.end) {
        return "x";
    }
    const char *text = call_site_text(arena, call, call->tensor);
    return call->tensor_is_sum ? str_format(arena, "(%s)", text) : text;
}

const PyNode *call_site_argument(const CallSite *call, size_t position, const char *keyword) {
    bool counted = true;
    for (size_t i = 0; i < call->arguments.count; i++) {
        const PyNode *argument = call->arguments.items[i];
        counted &= argument->kind != PY_STAR && argument->kind != PY_KEYWORD;
        if (argument->kind == PY_KEYWORD ? str_equal(argument->text, keyword)
                                         : counted && i == position) {
            return argument->kind == PY_KEYWORD ? argument->left : argument;
        }
    }
    return NULL;
}

PyNodes one_per_axis(PyNodes nodes, int rank) {
    if (nodes.count == 1) {
        const PyNode *only =
            nodes.items[0]->kind == PY_KEYWORD ? nodes.items[0]->left : nodes.items[0];
        nodes = only->kind == PY_TUPLE || only->kind == PY_LIST ? only->items : nodes;
    }
    for (size_t i = 0; i < nodes.count; i++) {
        if (nodes.items[i]->kind == PY_STAR || nodes.items[i]->kind == PY_KEYWORD) {
            return (PyNodes){0};
        }
    }
    return nodes.count == (size_t)rank ? nodes : (PyNodes){0};
}

/* The innermost call that the site ends, or else the name that it is; `count` if there is none. */
static size_t find_node(PyNodes nodes, Span site, PyKind kind) {
    size_t found = nodes.count;
    for (size_t i = 0; i < nodes.count; i++) {
        const PyNode *node = nodes.items[i];
        if (span_holds(node->span, site) && node->span.end == site.end &&
            (node->kind == kind ||
             (kind == PY_CALL && node->kind == PY_NAME && found == nodes.count))) {
            found = i;
        }
    }
    return found;
}

static bool is_name(const PyNode *node, const char *name) {
    return node->kind == PY_NAME && str_equal(node->text, name);
}

/* Only the items of a list may leave the tensor out. */
static bool takes_tensor_first(const PyNode *node, bool in_list, const Step *previous) {
    if (node->items.count == 0 || node->items.items[0]->kind == PY_KEYWORD) {
        return false;
    }
    const PyNode *first = node->items.items[0];
    bool takes_other = node->left->text && str_ends_with(node->left->text, "_as");
    return !in_list || is_name(first, "x") || (is_name(first, "input") && !takes_other) ||
           span_holds(first->span, previous->site.span);
}

/* Closing parentheses, line breaks and comments may stand between a receiver and its dot. */
static void find_receiver_end(CallSite *call, const PyNode *receiver) {
    const char *text = call->code.text;
    size_t at = call->tensor.end = receiver->span.end;
    while (at < call->name.start && text[at] != '.') {
        call->tensor.end = text[at] == ')' ? at + 1 : call->tensor.end;
        at += text[at] == '#' ? strcspn(text + at, "\r\n") : 1;
    }
    call->dot = at;
}

static void take_apart(CallSite *call, bool has_tensor_argument) {
    const PyNode *node = call->node, *callee = node->kind == PY_CALL ? node->left : node;
    call->name = (CodeRange){callee->kind == PY_ATTRIBUTE ? callee->pivot : callee->span.start,
                             callee->span.end};
    call->arguments = node->items;
    call->tensor = (CodeRange){node->span.start, node->span.start};
    call->is_method &= callee->kind == PY_ATTRIBUTE;
    if (call->is_method) {
        find_receiver_end(call, callee->left);
    } else if (has_tensor_argument) {
        call->tensor = range_of(node->items.items[0]);
        call->tensor_is_sum = !is_primary(node->items.items[0]);
        call->arguments.items++;
        call->arguments.count--;
    }
}

static size_t count_uses_of_x(PyNodes nodes) {
    size_t count = 0;
    for (size_t i = 0; i < nodes.count; i++) {
        count += is_name(nodes.items[i], "x");
    }
    return count;
}

/* A step put before the item would change what `x.size(0)` means anywhere in it. */
static void place_in_item(Arena *arena, CallSite *call, PyNodes nodes) {
    size_t named = call->tensor.start < call->tensor.end;
    call->opens_item =
        str_equal(call_site_tensor(arena, call), "x") && count_uses_of_x(nodes) == named;
    call->closes_item = nodes.items[0] == call->node;
}

static const PyNode *find_piece(const Spec *spec, Span site, CallSite *call) {
    for (size_t i = 0; i < piece_count(&spec->steps); i++) {
        Excerpt code = piece_code(&spec->steps, i);
        if (span_holds(excerpt_span(&code, 0, code.length), site)) {
            *call = (CallSite){.code = code, .piece = (int)i};
            return spec->steps.block ? spec->steps.block : spec->steps.items.items[i].node;
        }
    }
    return NULL;
}

static const PyNode *parse_alone(Arena *arena, Excerpt code, bool in_list) {
    Excerpt alone = excerpt_of_source(source_new(arena, "", code.text, code.length));
    Error error = {0};
    return in_list ? py_parse_step(arena, alone, &error) : py_parse_block(arena, alone, &error);
}

static const CallSite *site_of_kind(Arena *arena, const Program *program, Site site,
                                    const Step *previous, PyKind kind) {
    CallSite *call = ARENA_NEW(arena, CallSite);
    const Module *module = module_at(program, site.span);
    bool in_list = !module && !program->spec->steps.block;
    PyNodes nodes, in_file;
    if (module) {
        *call = (CallSite){.code = excerpt_of_source(module->source), .piece = -1};
        nodes = in_file = nodes_around(arena, module->tree, site.span);
    } else {
        const PyNode *written = find_piece(program->spec, site.span, call);
        const PyNode *tree = written ? parse_alone(arena, call->code, in_list) : NULL;
        if (!tree) {
            return NULL;
        }
        nodes = nodes_of(arena, tree);
        in_file = nodes_of(arena, written);
    }
    size_t index = find_node(in_file, site.span, kind);
    if (index == in_file.count || nodes.count != in_file.count) {
        return NULL;
    }
    call->node = nodes.items[index];
    if (kind != PY_CALL) {
        return call;
    }
    call->is_method = in_file.items[index]->span.start < site.span.start;
    take_apart(call, takes_tensor_first(in_file.items[index], in_list, previous));
    if (in_list) {
        place_in_item(arena, call, nodes);
    }
    return call;
}

const CallSite *call_site_at(Arena *arena, const Program *program, Site site,
                             const Step *previous) {
    return site_of_kind(arena, program, site, previous, PY_CALL);
}

const CallSite *subscript_site_at(Arena *arena, const Program *program, Site site) {
    return site_of_kind(arena, program, site, NULL, PY_SUBSCRIPT);
}
