#include "analyzer/memory/peak.h"

#include <stdlib.h>

#include "analyzer/graph/instance.h"
#include "analyzer/interpreter/lifetimes/census.h"

enum {
    MOST_MODULE_ROWS = 16 /* unless the model itself has more children */
};

/* In a summarised loop, that of its first turn. */
static Wide bytes_of(Sym bytes) {
    return bytes ? sym_evaluate(bytes, (Point){0}) : 0;
}

static const Step *last_use(const Trace *trace, const Step *owner) {
    const Step *last = owner;
    for (size_t i = (size_t)owner->id; i < trace->graph->steps.count; i++) {
        const Step *step = trace->graph->steps.items[i];
        for (size_t k = 0; step->owner == owner && k < step->readers.count; k++) {
            last = step->readers.items[k]->id > last->id ? step->readers.items[k] : last;
        }
    }
    return last;
}

static PeakTensor tensor_of(const Program *program, const Trace *trace, const Step *peak,
                            const LiveStorage *live) {
    const Step *made =
        live->owner->is_stand_in ? live->owner : trace->graph->steps.items[live->owner->id];
    PeakTensor tensor = {made, bytes_of(storage_bytes(made)), live->variable,
                         live->function ? function_at(program, py_span(live->function)) : NULL,
                         .is_in_container = !live->is_direct};
    const Step *result = trace_result(trace);
    bool is_result = !result || result->owner == made;
    /* In a loop that is run once for all its turns, the next turn may read it again. */
    if (live->variable && live->holders == 1 && !is_result && !made->is_stand_in &&
        (!peak->turn || made->turn)) {
        const Step *last = last_use(trace, made);
        tensor.unused_after = last->id < peak->id ? last : NULL;
    }
    return tensor;
}

static int compare_sizes(const void *left, const void *right) {
    const PeakTensor *a = left;
    const PeakTensor *b = right;
    if (a->bytes != b->bytes) {
        return a->bytes < b->bytes ? 1 : -1;
    }
    return a->made->id - b->made->id;
}

static const char *path_of(Arena *arena, const ModuleUse *module) {
    return module->parent ? str_format(arena, "%s.%s", path_of(arena, module->parent), module->name)
                          : module->name;
}

/* A module and all under it, which follow it in the census. */
typedef struct {
    const ModuleUse *module;
    size_t end, children;
    PeakModule sum;
    bool is_open;
} Subtree;

static void add_to_sum(PeakModule *sum, PeakModule part) {
    sum->weights += part.weights;
    sum->activations += part.activations;
    sum->highest = wide_max(sum->highest, part.highest);
}

static PeakModule own_figures(const ModuleUse *module) {
    return (PeakModule){NULL, module->weights, module->activations, module->highest};
}

static bool is_worth_a_row(PeakModule figures) {
    return figures.weights + figures.activations + figures.highest > 0;
}

static Subtree *subtrees_of(Arena *arena, const Census *census) {
    size_t count = census->modules.count;
    Subtree *trees = ARENA_ARRAY(arena, Subtree, count);
    for (size_t i = count; i-- > 0;) {
        Subtree *tree = &trees[i];
        *tree = (Subtree){census->modules.items[i], i + 1,
                          .sum = own_figures(census->modules.items[i])};
        while (tree->end < count && trees[tree->end].module->parent == tree->module) {
            add_to_sum(&tree->sum, trees[tree->end].sum);
            tree->children += is_worth_a_row(trees[tree->end].sum);
            tree->end = trees[tree->end].end;
        }
    }
    return trees;
}

/* Opens the rows with the most bytes, for as long as their children have room. */
static void open_largest(Subtree *trees, size_t count) {
    for (size_t rows = 1;;) {
        Subtree *best = NULL;
        for (size_t i = 0; i < count; i = trees[i].is_open ? i + 1 : trees[i].end) {
            Subtree *tree = &trees[i];
            bool has_room = !tree->module->parent || rows + tree->children <= MOST_MODULE_ROWS + 1;
            if (!tree->is_open && tree->children > 0 && has_room &&
                (!best || tree->sum.weights + tree->sum.activations >
                              best->sum.weights + best->sum.activations)) {
                best = tree;
            }
        }
        if (!best) {
            return;
        }
        best->is_open = true;
        rows += best->children - 1;
    }
}

static void add_modules(Arena *arena, const Census *census, Peak *peak) {
    size_t count = census->modules.count;
    Subtree *trees = subtrees_of(arena, census);
    open_largest(trees, count);
    for (size_t i = 0; i < count; i = trees[i].is_open ? i + 1 : trees[i].end) {
        PeakModule row = trees[i].is_open ? own_figures(trees[i].module) : trees[i].sum;
        row.path = path_of(arena, trees[i].module);
        if (trees[i].is_open ? row.weights + row.activations > 0 : is_worth_a_row(row)) {
            VEC_PUSH(arena, peak->modules, row);
        }
    }
}

const Peak *peak_of(const Program *program, Path *path, const Trace *trace, const Step *step,
                    Point turn) {
    Arena *arena = program->arena;
    if (!step || step->id == 0 || !(program->spec->steps.block || step->site.caller)) {
        return NULL;
    }
    const Census *census = trace_census(trace, path, step->id);
    if (!census) {
        return NULL;
    }
    Peak *peak = ARENA_NEW(arena, Peak);
    peak->step = step;
    peak->module = census->running ? path_of(arena, census->running) : NULL;
    peak->workspace_bytes = bytes_of(step->workspace);
    peak->input_bytes = bytes_of(trace->graph->steps.items[0]->live) - program->spec->overhead;
    for (size_t i = 0; i < census->live.count; i++) {
        LiveStorage *live = &census->live.items[i];
        Step *owner = arena_copy(arena, live->owner, sizeof *owner);
        owner->bytes = sym_int(sym_pool(owner->bytes), sym_evaluate(owner->bytes, turn));
        live->owner = step_in_turn(arena, owner, turn);
        if (live->is_weight) {
            peak->weight_bytes += bytes_of(storage_bytes(live->owner));
        } else {
            VEC_PUSH(arena, peak->tensors, tensor_of(program, trace, step, live));
        }
    }
    if (peak->tensors.count > 1) {
        qsort(peak->tensors.items, peak->tensors.count, sizeof(PeakTensor), compare_sizes);
    }
    add_modules(arena, census, peak);
    return peak;
}
