#include "analyzer/rules/advice.h"

#include <string.h>

#include "analyzer/interpreter/files/module.h"
#include "analyzer/interpreter/files/project.h"
#include "analyzer/rules/call_site.h"

enum {
    LONGEST_QUOTED_TENSOR = 40
};

static bool binds_name(Arena *arena, const PyNode *scope, const char *name) {
    PyNodes nodes = nodes_of(arena, scope);
    for (size_t i = 0; i < nodes.count; i++) {
        const PyNode *node = nodes.items[i];
        if (statement_binds(node, name) ||
            (node->kind == PY_PARAMETER && str_equal(node->text, name))) {
            return true;
        }
    }
    return false;
}

/* As `F` is in a function that says `B, F, T = x.shape`. */
static bool is_shadowed(Arena *arena, PyNodes around, const char *name) {
    for (size_t i = 0; i < around.count; i++) {
        if (around.items[i]->kind == PY_FUNCTION) {
            return binds_name(arena, around.items[i], name);
        }
    }
    return false;
}

/* What is left of "torch.nn.functional.pad" after a module such as "torch.nn"; else NULL. */
static const char *name_below(const char *full_name, const char *module) {
    const char *rest = str_starts_with(full_name, module) ? full_name + strlen(module) : NULL;
    return rest && (*rest == '.' || *rest == '\0') ? rest : NULL;
}

static LibraryName name_in_file(Arena *arena, const Module *module, Span site,
                                const char *full_name) {
    PyNodes around = nodes_around(arena, module->tree, site);
    const char *shortest = NULL;
    for (size_t i = 0; i < module->imports.count; i++) {
        const PyNode *import = module->imports.items[i];
        for (size_t k = 0; k < import->items.count; k++) {
            const PyNode *alias = import->items.items[k];
            const char *rest = name_below(full_name, alias->left->text);
            if (rest && !str_equal(alias->text, "*") && !is_shadowed(arena, around, alias->text)) {
                const char *name = str_format(arena, "%s%s", alias->text, rest);
                shortest = !shortest || strlen(name) < strlen(shortest) ? name : shortest;
            }
        }
    }
    if (shortest) {
        return (LibraryName){shortest, NULL};
    }
    int package = (int)strcspn(full_name, ".");
    return (LibraryName){full_name, str_format(arena, "import %.*s", package, full_name)};
}

static bool spec_binds(Arena *arena, const Spec *spec, const char *name) {
    for (size_t i = 0; i < spec->params.count; i++) {
        if (str_equal(spec->params.items[i].name.text, name)) {
            return true;
        }
    }
    return spec->steps.block && binds_name(arena, spec->steps.block, name);
}

LibraryName library_name_at(Arena *arena, const Program *program, Site site,
                            const char *full_name) {
    static const char *const USUAL[][2] = {{"F", FUNCTIONAL}, {"np", "numpy"}};
    const Module *module = module_at(program, site.span);
    if (module) {
        return name_in_file(arena, module, site.span, full_name);
    }
    for (size_t i = 0; i < COUNT_OF(USUAL); i++) {
        const char *rest = name_below(full_name, USUAL[i][1]);
        if (rest && !spec_binds(arena, program->spec, USUAL[i][0])) {
            return (LibraryName){str_format(arena, "%s%s", USUAL[i][0], rest), NULL};
        }
    }
    return (LibraryName){full_name, NULL};
}

const char *pad_function(const Step *padded) {
    return padded->numpy ? "numpy.pad" : FUNCTIONAL ".pad";
}

/* F.pad lists amounts from the last axis for as far as it needs. np.pad lists a pair for each. */
const char *pad_amounts_text(Arena *arena, const PadAmounts *amounts, const Step *padded) {
    int rank = padded->tensor.shape.rank, count = rank;
    while (!padded->numpy && count > 1 && !amounts->before[rank - count] &&
           !amounts->after[rank - count]) {
        count--;
    }
    Text text = {.arena = arena};
    for (int i = 0; i < count; i++) {
        int axis = padded->numpy ? i : rank - 1 - i;
        const char *before = amounts->before[axis], *after = amounts->after[axis];
        text_add_format(&text, padded->numpy ? "%s(%s, %s)" : "%s%s, %s", i == 0 ? "" : ", ",
                        before ? before : "0", after ? after : "0");
    }
    return str_format(arena, "(%s)", text_string(&text));
}

/* In a list of steps, `x` is always the tensor so far. */
static const char *tensor_text(const RuleRun *run, const Step *step) {
    if (!run->spec->steps.block && !module_at(run->program, step->site.span)) {
        return "x";
    }
    const CallSite *call = call_site_at(run->arena, run->program, step->site, step->previous);
    const char *text = call ? call_site_tensor(run->arena, call) : "...";
    return strlen(text) > LONGEST_QUOTED_TENSOR || strpbrk(text, "\r\n") ? "..." : text;
}

const char *advice_call(const RuleRun *run, const Step *step, const char *full_name,
                        const char *rest) {
    Arena *arena = run->arena;
    LibraryName function = library_name_at(arena, run->program, step->site, full_name);
    const char *call = str_format(arena, "%s(%s%s%s)", function.name, tensor_text(run, step),
                                  rest ? ", " : "", rest ? rest : "");
    return function.import ? str_format(arena, "%s, after `%s`", call, function.import) : call;
}

const char *advice_copy(const Step *step) {
    return step->numpy ? "`copy()`" : "`clone()`";
}

const char *advice_waiver(const RuleRun *run, const Step *step, const Rule *rule) {
    bool in_file = module_at(run->program, step->site.span);
    return str_format(run->arena, in_file ? "`# mullion: allow %s`" : "`allow: [%s]`", rule->name);
}

static Wide elements_of(const Step *step) {
    return sym_value(shape_elements(sym_pool(step->bytes), &step->tensor.shape));
}

/* A layer's windows are its own business: what it gives is no view of them. */
static bool has_overlapping_windows(const Step *step) {
    for (; step->previous && !step_makes_move(step, MOVE_BIT(MOVE_LAYER)); step = step->previous) {
        bool cuts = step->traits & TRAIT_WINDOW || step_makes_move(step, MOVE_BIT(MOVE_STRIDED));
        if (cuts && elements_of(step) > elements_of(step->previous)) {
            return true;
        }
    }
    return false;
}

/* The step at which the elements became as wide as this one's, if they started narrower. */
static const Step *widening_cast(const Step *step) {
    for (const Step *at = step; at->previous; at = at->previous) {
        if (dtype_size(at->previous->tensor.dtype) < dtype_size(step->tensor.dtype)) {
            return at;
        }
    }
    return NULL;
}

const char *advice_on_size(const RuleRun *run, const Step *step, const char *key) {
    Text text = {.arena = run->arena};
    const Step *cast = widening_cast(step);
    if (cast) {
        DType from = cast->previous->tensor.dtype, to = cast->tensor.dtype;
        text_add_format(&text, "`%s` casts %s to %s, which takes %d times the bytes; ", cast->op,
                        dtype_name(from), dtype_name(to), (int)(dtype_size(to) / dtype_size(from)));
    }
    if (has_overlapping_windows(step)) {
        text_add(&text, "keep the windows as a view and copy a batch at a time");
    } else if (cast) {
        text_add(&text, "cast a part at a time or to a narrower dtype");
    } else {
        text_add(&text, "work on a part of the tensor at a time");
    }
    text_add_format(&text, ", or raise `%s`", key);
    return text_string(&text);
}

void advise_on_refusal(Arena *arena, const Spec *spec, Error *error) {
    bool in_file = error->span.source && error->span.source != spec->source;
    if (in_file && error->help && strstr(error->help, "with `opaque(")) {
        error->help =
            str_format(arena, "%s in the spec's steps, since Python has no `opaque`", error->help);
    }
}
