#include "analyzer/interpreter/lifetimes/census.h"

#include "analyzer/graph/instance.h"
#include "analyzer/interpreter/lifetimes/reach.h"

enum {
    DEEPEST_MODULE = 64
};

struct Canvass {
    const Graph *graph;
    Arena *arena;
    Census *census;
    VEC(ModuleUse *) seen;    /* as `self`, in the order of running */
    VEC(ModuleUse *) roots;   /* those that no other called */
    VEC(ModuleUse *) made_in; /* by step */
    size_t *place;            /* by step: in `live`, from 1 */
    LiveStorage holder;       /* the variable that is being searched */
};

static bool is_module(Value value) {
    const Closure *of_class = value.type == TYPE_OBJECT ? value.object->of_class : NULL;
    for (size_t i = 0; of_class && of_class->body && i < of_class->body->lineage.count; i++) {
        const Closure *base = of_class->body->lineage.items[i];
        if (base->env && base->env->in_library && str_equal(base->body->name, "Module")) {
            return true;
        }
    }
    return false;
}

static ModuleUse *use_of(struct Canvass *canvass, const Object *object) {
    for (size_t i = canvass->seen.count; i-- > 0;) {
        if (canvass->seen.items[i]->object->attributes == object->attributes) {
            return canvass->seen.items[i];
        }
    }
    ModuleUse *use = ARENA_NEW(canvass->arena, ModuleUse);
    use->object = object;
    VEC_PUSH(canvass->arena, canvass->seen, use);
    return use;
}

static const Object *module_of_frame(const Env *frame) {
    const Value *self = frame ? bindings_find(&frame->variables, "self") : NULL;
    return self && is_module(*self) ? self->object : NULL;
}

/* The innermost module whose method is running. The outermost is noted as a root. */
static ModuleUse *running_module(Eval *eval, struct Canvass *canvass) {
    const Object *innermost = NULL;
    for (size_t i = 0; i < eval->held.count; i++) {
        const Object *module = module_of_frame(eval->held.items[i].frame);
        size_t count = canvass->roots.count;
        if (module && !innermost &&
            (count == 0 ||
             canvass->roots.items[count - 1]->object->attributes != module->attributes)) {
            VEC_PUSH(canvass->arena, canvass->roots, use_of(canvass, module));
        }
        innermost = module ? module : innermost;
    }
    return innermost ? use_of(canvass, innermost) : NULL;
}

/* NULL for an input. */
static LiveStorage *entry_of(struct Canvass *canvass, const Step *step) {
    Census *census = canvass->census;
    const Step *owner = step->owner;
    if (owner->effect == EFFECT_INPUT || owner->is_implicit ||
        !graph_is_in_turn(canvass->graph, owner)) {
        return NULL;
    }
    for (size_t i = 0; owner->is_stand_in && i <= census->live.count; i++) {
        if (i == census->live.count) {
            VEC_PUSH(canvass->arena, census->live, (LiveStorage){.owner = owner});
        }
        if (census->live.items[i].owner == owner) {
            return &census->live.items[i];
        }
    }
    if (!canvass->place[owner->id]) {
        bool is_noted = (size_t)owner->id < canvass->made_in.count;
        VEC_PUSH(
            canvass->arena, census->live,
            (LiveStorage){owner, .module = is_noted ? canvass->made_in.items[owner->id] : NULL});
        canvass->place[owner->id] = census->live.count;
    }
    return &census->live.items[canvass->place[owner->id] - 1];
}

static void note_live(void *context, Handle *handle, const char *name) {
    (void)name;
    entry_of(context, handle->step);
}

/* The innermost of the user's variables names it. */
static void note_holder(void *context, Handle *handle, const char *name) {
    struct Canvass *canvass = context;
    LiveStorage *entry = entry_of(canvass, handle->step);
    if (entry) {
        entry->holders++;
    }
    if (entry && canvass->holder.variable) {
        bool is_attribute = name && !str_equal(name, canvass->holder.variable);
        entry->variable = is_attribute ? str_format(canvass->arena, ".%s", name) : name;
        entry->function = canvass->holder.function;
        entry->is_direct = canvass->holder.is_direct;
    }
}

static void note_holders(Eval *eval, struct Canvass *canvass, const Held *held) {
    const ReachVisitor visitor = {.tensor = note_holder, .context = canvass};
    const Env *frame = held->frame;
    canvass->holder = (LiveStorage){0};
    reach_from(eval, &visitor, held->value, NULL);
    for (size_t i = 0; frame && i < frame->variables.count; i++) {
        Binding binding = frame->variables.items[i];
        canvass->holder = (LiveStorage){.variable = frame->in_library ? NULL : binding.name,
                                        .function = frame->parent ? frame->code : NULL,
                                        .is_direct = binding.value.type == TYPE_TENSOR};
        /* A function leads to the variables around it, which are their own holders. */
        if (binding.value.type != TYPE_FUNCTION && binding.value.type != TYPE_CLASS) {
            reach_from(eval, &visitor, binding.value, binding.name);
        }
    }
}

static void note_weights(struct Canvass *canvass, ModuleUse *use, Value value, int depth) {
    if (value.type == TYPE_TENSOR && !value.handle->step->has_data &&
        canvass->place[value.handle->step->owner->id]) {
        LiveStorage *entry = entry_of(canvass, value.handle->step);
        entry->is_weight = true;
        entry->module = use;
    }
    for (size_t i = 0; depth == 0 && value_is_sequence(value) && i < value.items->count; i++) {
        note_weights(canvass, use, value.items->items[i], 1);
    }
}

static void see_modules(void *context, Bindings *bindings) {
    for (size_t i = 0; i < bindings->count; i++) {
        if (is_module(bindings->items[i].value)) {
            use_of(context, bindings->items[i].value.object);
        }
    }
}

static void see_listed_modules(void *context, Items *items, Type type) {
    (void)type;
    for (size_t i = 0; i < items->count; i++) {
        if (is_module(items->items[i])) {
            use_of(context, items->items[i].object);
        }
    }
}

static void count_live(Eval *eval, struct Canvass *canvass, const Step *step) {
    canvass->place = ARENA_ARRAY(canvass->arena, size_t, eval->graph->steps.count);
    reach_all(eval, &(ReachVisitor){.bindings = see_modules,
                                    .items = see_listed_modules,
                                    .tensor = note_live,
                                    .context = canvass});
    for (size_t i = 0; i < eval->held.count; i++) {
        note_holders(eval, canvass, &eval->held.items[i]);
    }
    for (size_t i = 0; i < step_used_count(step); i++) {
        const Step *used = step_used(step, i);
        LiveStorage *entry = used ? entry_of(canvass, used) : NULL;
        if (entry) {
            entry->holders++;
        }
    }
    for (size_t i = 0; i < canvass->seen.count; i++) {
        ModuleUse *use = canvass->seen.items[i];
        for (size_t k = 0; k < use->object->attributes->count; k++) {
            note_weights(canvass, use, use->object->attributes->items[k].value, 0);
        }
    }
}

static void name_module(struct Canvass *canvass, Value value, const char *name, ModuleUse *parent,
                        int depth);

/* A `ModuleList` keeps its layers in a list, and they go by their numbers. */
static void name_children(struct Canvass *canvass, ModuleUse *use, int depth) {
    const Bindings *attributes = use->object->attributes;
    for (size_t i = 0; i < attributes->count; i++) {
        Binding binding = attributes->items[i];
        name_module(canvass, binding.value, binding.name, use, depth + 1);
        for (size_t k = 0; value_is_sequence(binding.value) && k < binding.value.items->count;
             k++) {
            Value item = binding.value.items->items[k];
            if (item.type == TYPE_OBJECT) {
                const char *name = str_equal(binding.name, "_listed")
                                       ? str_format(canvass->arena, "%zu", k)
                                       : str_format(canvass->arena, "%s[%zu]", binding.name, k);
                name_module(canvass, item, name, use, depth + 1);
            }
        }
    }
}

static void name_module(struct Canvass *canvass, Value value, const char *name, ModuleUse *parent,
                        int depth) {
    ModuleUse *use = is_module(value) ? use_of(canvass, value.object) : NULL;
    if (use && !use->name) {
        use->name = name ? name : value.object->of_class->body->name;
        use->parent = parent;
        VEC_PUSH(canvass->arena, canvass->census->modules, use);
        if (depth < DEEPEST_MODULE) {
            name_children(canvass, use, depth);
        }
    }
}

/* A layer that was made on its own is put in a model later, so the last roots go first. */
static void name_modules(struct Canvass *canvass) {
    for (size_t i = canvass->roots.count; i-- > 0;) {
        name_module(canvass,
                    (Value){.type = TYPE_OBJECT, .object = canvass->roots.items[i]->object}, NULL,
                    NULL, 0);
    }
    for (size_t i = 0; i < canvass->seen.count; i++) {
        name_module(canvass, (Value){.type = TYPE_OBJECT, .object = canvass->seen.items[i]->object},
                    NULL, NULL, 0);
    }
}

void census_note(Eval *eval, const Step *step) {
    Census *census = eval->program->census;
    struct Canvass *canvass = census->canvass;
    canvass->graph = eval->graph;
    ModuleUse *module = running_module(eval, canvass);
    while (canvass->made_in.count <= (size_t)step->id) {
        VEC_PUSH(canvass->arena, canvass->made_in, module);
    }
    if (module && step->live && step->has_data) {
        module->highest = wide_max(module->highest, sym_evaluate(step->live, (Point){0}));
    }
    if (step->id == census->step_id) {
        census->running = module;
        census->live.count = 0;
        count_live(eval, canvass, step);
    }
}

Census *census_new(Arena *arena, int step_id) {
    Census *census = ARENA_NEW(arena, Census);
    census->step_id = step_id;
    census->canvass = ARENA_NEW(arena, struct Canvass);
    *census->canvass = (struct Canvass){.arena = arena, .census = census};
    return census;
}

void census_finish(Census *census) {
    name_modules(census->canvass);
    for (size_t i = 0; i < census->live.count; i++) {
        const LiveStorage *entry = &census->live.items[i];
        if (entry->module) {
            Wide *sum = entry->is_weight ? &entry->module->weights : &entry->module->activations;
            *sum += sym_evaluate(storage_bytes(entry->owner), (Point){0});
        }
    }
}
