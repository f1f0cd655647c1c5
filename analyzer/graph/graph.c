#include "analyzer/graph/graph.h"

Graph *graph_new(Arena *arena) {
    Graph *graph = ARENA_NEW(arena, Graph);
    graph->arena = arena;
    return graph;
}

static bool reads_data(const Step *step) {
    bool reads = step->effect == EFFECT_INPUT || (step->previous && step->previous->has_data) ||
                 (step->written && step->written->has_data);
    for (size_t i = 0; i < step->operands.count; i++) {
        reads |= step->operands.items[i]->has_data;
    }
    return reads;
}

Step *graph_add(Graph *graph, const Step *step) {
    Step *added = arena_copy(graph->arena, step, sizeof *step);
    const Step *source = step->effect == EFFECT_COPY ? NULL : step->previous;
    added->id = (int)graph->steps.count;
    added->number = NOT_NUMBERED;
    added->turn = graph->turn;
    added->loop_start = graph->loop_start;
    added->owner = source ? source->owner : added;
    if (source && !step->written) {
        added->written = source->written;
    }
    added->has_data |= reads_data(added);
    graph->has_layers |= added->has_data && step_makes_move(step, MOVE_BIT(MOVE_LAYER));
    if (step->traits & TRAIT_WRITES) {
        added->written = added;
        VEC_PUSH(graph->arena, graph->writes, added);
    }
    VEC_PUSH(graph->arena, graph->steps, added);
    return added;
}

/* The last write to the step's storage, if it is later than the one that the step sees. */
static const Step *unseen_write(const Graph *graph, const Step *step) {
    int seen = (step->written ? step->written : step->owner)->id;
    for (size_t i = graph->writes.count; i-- > 0 && graph->writes.items[i]->id > seen;) {
        if (graph->writes.items[i]->owner == step->owner) {
            return graph->writes.items[i];
        }
    }
    return NULL;
}

const Step *graph_current(Graph *graph, const Step *step) {
    const Step *write = unseen_write(graph, step);
    if (!write) {
        return step;
    }
    while (step->is_refresh) {
        step = step->previous;
    }
    Move *move = ARENA_NEW(graph->arena, Move);
    *move = (Move){.kind = MOVE_WRITE, .from = step->tensor.shape, .to = step->tensor.shape};
    Step changed = {.op = "changed",
                    .traits = TRAIT_NEVER_COPIES,
                    .site = write->site,
                    .previous = step,
                    .written = write,
                    .effect = EFFECT_SAME,
                    .tensor = step->tensor,
                    .bytes = sym_int(sym_pool(step->bytes), 0),
                    .numpy = step->numpy,
                    .read_only = step->read_only,
                    .is_implicit = true,
                    .is_refresh = true};
    VEC_PUSH(graph->arena, changed.moves, move);
    return graph_add(graph, &changed);
}

const Step *graph_further_input(const Graph *graph, const Step *step) {
    bool *is_read = ARENA_ARRAY(graph->arena, bool, graph->steps.count);
    is_read[step->id] = true;
    for (int id = step->id; id > 0; id--) {
        const Step *read = graph->steps.items[id];
        if (!is_read[id]) {
            continue;
        }
        if (read->effect == EFFECT_INPUT) {
            return read;
        }
        is_read[read->previous ? read->previous->id : 0] = true;
        is_read[read->written ? read->written->id : 0] = true;
        for (size_t i = 0; i < read->operands.count; i++) {
            is_read[read->operands.items[i]->id] = true;
        }
    }
    return NULL;
}

static void add_reader(Graph *graph, const Step *read, const Step *reader) {
    if (read && read != reader) {
        VEC_PUSH(graph->arena, graph->steps.items[read->id]->readers, reader);
    }
}

static void link_readers(Graph *graph) {
    for (size_t i = 0; i < graph->steps.count; i++) {
        const Step *step = graph->steps.items[i];
        add_reader(graph, step->previous, step);
        add_reader(graph, step->is_refresh ? step->written : NULL, step);
        for (size_t k = 0; k < step->operands.count; k++) {
            const Step *operand = step->operands.items[k];
            add_reader(graph, operand == step->previous ? NULL : operand, step);
        }
    }
}

static Steps number_chain(Graph *graph, const Step *last) {
    size_t count = 1;
    for (const Step *step = last; step && step->id > 0; step = step->previous) {
        count++;
    }
    Steps chain = {ARENA_ARRAY(graph->arena, const Step *, count), count, count};
    chain.items[0] = graph->steps.items[0]->owner;
    for (const Step *step = last; --count > 0; step = step->previous) {
        chain.items[count] = step;
    }
    for (size_t i = 0; i < chain.count; i++) {
        graph->steps.items[chain.items[i]->id]->number = (int)i;
    }
    return chain;
}

static size_t site_hash(const Site *site) {
    size_t hash = 0;
    for (; site; site = site->caller) {
        hash = (hash + site->span.start * 31 + site->span.end) * 1000003;
    }
    return hash;
}

/* An operation in a loop is one step, however often it runs. */
static Steps number_others(Graph *graph, int first_number) {
    size_t room = 2 * graph->steps.count;
    const Step **by_site = ARENA_ARRAY(graph->arena, const Step *, room);
    Steps others = {0};
    for (size_t i = 0; i < graph->steps.count; i++) {
        Step *step = graph->steps.items[i];
        if (step->number != NOT_NUMBERED || step->is_implicit) {
            continue;
        }
        size_t at = site_hash(&step->site) % room;
        while (by_site[at] && !steps_are_alike(by_site[at], step)) {
            at = (at + 1) % room;
        }
        if (by_site[at]) {
            step->number = by_site[at]->number;
            continue;
        }
        by_site[at] = step;
        step->number = first_number + (int)others.count;
        VEC_PUSH(graph->arena, others, step);
    }
    return others;
}

Numbering graph_finish(Graph *graph, const Step *last, int skipped) {
    Numbering numbering = {0};
    if (last) {
        link_readers(graph);
        numbering.chain = number_chain(graph, last);
        numbering.others = number_others(graph, (int)numbering.chain.count + skipped);
    }
    return numbering;
}
