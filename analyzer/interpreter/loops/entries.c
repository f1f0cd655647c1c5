#include "analyzer/interpreter/loops/entries.h"

#include "analyzer/interpreter/loops/turn.h"

static const char FORGOTTEN[] = "Mullion does not follow what a loop stores in this dict";

static bool is_forgotten(Value value) {
    return value.type == TYPE_UNKNOWN && value.unknown->message == FORGOTTEN;
}

/* It keeps no storage alive. */
static bool is_plain(Value value) {
    bool plain = value.type <= TYPE_STRING || value.type == TYPE_TUPLE;
    for (size_t i = 0; value.type == TYPE_TUPLE && i < value.items->count; i++) {
        plain &= value.items->items[i].type <= TYPE_STRING;
    }
    return plain;
}

bool loops_forget_entry(Eval *eval, Items *dict, Value *entry, Value item) {
    if (!eval->loop || !is_plain(item) || !(is_plain(*entry) || is_forgotten(*entry)) ||
        values_are_one(*entry, item)) {
        return false;
    }
    size_t at = (size_t)(entry - dict->items);
    Value unknown = is_forgotten(*entry)
                        ? *entry
                        : value_unknown(eval->arena, (Unknown){.name = "", .message = FORGOTTEN});
    bool is_older = false;
    for (Loop *loop = eval->loop; loop; loop = loop->outer) {
        for (size_t i = 0; i < loop->start.items.count; i++) {
            Items *was = &loop->start.items.items[i].was;
            if (loop->start.items.items[i].at == dict && at < was->count &&
                values_are_one(was->items[at - 1], dict->items[at - 1]) &&
                (is_plain(was->items[at]) || is_forgotten(was->items[at]))) {
                loop->has_learnt |= !is_forgotten(was->items[at]);
                was->items[at] = unknown;
                is_older = true;
            }
        }
    }
    *entry = is_older ? unknown : *entry;
    return is_older;
}
