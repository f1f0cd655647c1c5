/* Declares a spec's free sizes, and turns its lists of values and `assume` into one condition. */
#include <inttypes.h>
#include <stdlib.h>

#include "analyzer/interpreter/eval.h"
#include "analyzer/interpreter/objects/objects.h"
#include "analyzer/interpreter/syntax/syntax.h"

typedef struct {
    Program *program;
    const Setting *settings;
    size_t setting_count;
} Declaration;

static int64_t evaluate_bound(Eval *eval, const PyNode *node) {
    eval_locate(eval, node->span);
    Wide value = sym_value(integer_of(eval, evaluate(eval, node)));
    if (wide_abs(value) > INT64_MAX) {
        eval_refuse(eval, NULL, "this number does not fit in 63 bits");
    }
    return (int64_t)value;
}

static void declare_range(Eval *eval, const Param *param, FreeSize *size) {
    int64_t low = evaluate_bound(eval, param->min);
    int64_t high = evaluate_bound(eval, param->max);
    if (low > high) {
        eval_refuse(eval, NULL,
                    "`%s` has no values: its min, %" PRId64 ", is over its max, %" PRId64,
                    size->name, low, high);
    }
    int64_t multiple = param->multiple_of ? evaluate_bound(eval, param->multiple_of) : 1;
    if (multiple < 1) {
        eval_refuse(eval, NULL, "`multiple_of` must be at least 1");
    }
    Wide first = wide_ceil_div(low, multiple) * multiple;
    if (first > high) {
        eval_refuse(eval, NULL,
                    "`%s` has no values: no multiple of %" PRId64 " is in %" PRId64 "..%" PRId64,
                    size->name, multiple, low, high);
    }
    size->low = (int64_t)first;
    size->high = (int64_t)(wide_floor_div(high, multiple) * multiple);
    size->multiple_of = multiple;
}

static int compare_values_ascending(const void *a, const void *b) {
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static void declare_values(Eval *eval, const Param *param, FreeSize *size) {
    size_t count = param->values.count;
    if (count == 0) {
        eval_refuse(eval, NULL, "`%s` has no values", size->name);
    }
    int64_t *values = ARENA_ARRAY(eval->arena, int64_t, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = evaluate_bound(eval, param->values.items[i]);
    }
    qsort(values, count, sizeof *values, compare_values_ascending);
    Wide divisor = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || values[i] != values[i - 1]) {
            VEC_PUSH(eval->arena, size->values, values[i]);
        }
        divisor = wide_gcd(divisor, wide_abs(values[i]));
    }
    size->low = values[0];
    size->high = values[count - 1];
    size->multiple_of = (int64_t)wide_max(divisor, 1);
}

static Wide multiples_in_range(const FreeSize *size) {
    return ((Wide)size->high - size->low) / size->multiple_of + 1;
}

Wide free_size_count(const FreeSize *size) {
    return size->values.count ? (Wide)size->values.count : multiples_in_range(size);
}

int64_t free_size_value(const FreeSize *size, Wide number) {
    return size->values.count ? size->values.items[(size_t)number]
                              : (int64_t)(size->low + number * size->multiple_of);
}

static bool size_allows(const FreeSize *size, int64_t value) {
    bool listed = size->values.count == 0;
    for (size_t i = 0; i < size->values.count; i++) {
        listed |= size->values.items[i] == value;
    }
    return listed && value >= size->low && value <= size->high && value % size->multiple_of == 0;
}

static const char *describe_allowed(Arena *arena, const FreeSize *size) {
    enum {
        MOST_LISTED = 12
    };
    Text text = {.arena = arena};
    text_add_format(&text, "`%s` may be ", size->name);
    for (size_t i = 0; i < size->values.count && i < MOST_LISTED; i++) {
        text_add_format(&text, "%s%" PRId64, i > 0 ? ", " : "", size->values.items[i]);
    }
    if (size->values.count > 0) {
        text_add(&text, size->values.count > MOST_LISTED ? ", ..." : "");
        return text_string(&text);
    }
    if (size->multiple_of > 1) {
        text_add_format(&text, "a multiple of %" PRId64 " ", size->multiple_of);
    }
    text_add_format(&text, "from %" PRId64 " to %" PRId64, size->low, size->high);
    return text_string(&text);
}

static const Setting *find_setting(const Declaration *declaration, const char *name) {
    for (size_t i = declaration->setting_count; i-- > 0;) {
        if (str_equal(declaration->settings[i].name, name)) {
            return &declaration->settings[i];
        }
    }
    return NULL;
}

static Sym equals_any(Sym size, const int64_t *values, size_t count) {
    size_t half = count / 2;
    return count == 1 ? sym_eq_int(size, values[0])
                      : sym_or(equals_any(size, values, half),
                               equals_any(size, values + half, count - half));
}

static Sym listed_condition(const FreeSize *size) {
    bool gapless = free_size_count(size) == multiples_in_range(size);
    return gapless ? sym_bool(sym_pool(size->symbol), true)
                   : equals_any(size->symbol, size->values.items, size->values.count);
}

static void declare_size(Eval *eval, Program *program, const Param *param, const Setting *setting) {
    FreeSize size = {.name = param->name.text, .span = param->name.span, .is_set = setting != NULL};
    if (param->kind == PARAM_RANGE) {
        declare_range(eval, param, &size);
    } else {
        declare_values(eval, param, &size);
    }
    size.has_default = param->default_value != NULL;
    size.default_value = size.has_default ? evaluate_bound(eval, param->default_value) : 0;
    if (size.has_default && !size_allows(&size, size.default_value)) {
        eval_refuse(eval, describe_allowed(eval->arena, &size),
                    "the default of `%s`, %" PRId64 ", is not one of its values", size.name,
                    size.default_value);
    }
    eval_locate(eval, size.span);
    if (setting && !size_allows(&size, setting->value)) {
        eval_refuse(eval, describe_allowed(eval->arena, &size),
                    "--set %s=%" PRId64 " is not one of its values", size.name, setting->value);
    }
    size.symbol = setting
                      ? sym_int(program->pool, setting->value)
                      : sym_size(program->pool, size.name, size.low, size.high, size.multiple_of);
    program->allowed = sym_and(program->allowed, listed_condition(&size));
    VEC_PUSH(program->arena, program->sizes, size);
}

static void declare_sizes(Eval *eval, void *context) {
    const Declaration *declaration = context;
    const Spec *spec = declaration->program->spec;
    eval->declaring = true;
    for (size_t i = 0; i < spec->params.count; i++) {
        const Param *param = &spec->params.items[i];
        const Setting *setting = find_setting(declaration, param->name.text);
        eval->place.visible_params = i;
        eval_locate(eval, param->name.span);
        if (param->kind != PARAM_DERIVED) {
            declare_size(eval, declaration->program, param, setting);
        } else if (setting) {
            eval_refuse(eval, "give it a range or a list of values",
                        "--set cannot change `%s`, which is not a free parameter", setting->name);
        }
    }
}

typedef struct {
    const PyNode *node;
    Sym holds;
} Assumption;

static void evaluate_assumption(Eval *eval, void *context) {
    Assumption *assumption = context;
    assumption->holds = evaluate_condition(eval, assumption->node);
}

/* Sizes at which an assumption would raise, by a division by zero say, are not allowed. */
static bool add_assumption(Program *program, Prover *prover, const PyNode *node, Error *error) {
    size_t overflows = sym_pool_overflows(program->pool);
    prover_allow_only(prover, program->allowed);
    Explorer *explorer = explorer_new(prover, sym_bool(program->pool, true));
    Sym holds = sym_bool(program->pool, false);
    for (Path *path; (path = explorer_next(explorer));) {
        Eval eval = eval_start(program, path, NULL);
        Assumption assumption = {node, NULL};
        if (eval_guard(&eval, evaluate_assumption, &assumption)) {
            holds = sym_or(holds, sym_and(path_condition(path), assumption.holds));
        } else if (!eval.raised) {
            return eval_report(&eval, error);
        }
    }
    int64_t pool_work = sym_pool_work(program->pool);
    program->allowed = sym_and(program->allowed, holds);
    bool is_whole =
        prover_spend_since(prover, pool_work) && sym_is_false(explorer_unexplored(explorer));
    return (is_whole && sym_pool_overflows(program->pool) == overflows) ||
           error_set(error, program->arena, node->span,
                     "the assumptions up to this one have too many cases to follow");
}

const Program *program_load(Arena *arena, const Spec *spec, SourceLoader loader,
                            const Setting *settings, size_t setting_count, Error *error) {
    Program *program = ARENA_NEW(arena, Program);
    *program = (Program){.arena = arena, .spec = spec, .pool = sym_pool_new(arena)};
    program->allowed = sym_bool(program->pool, true);
    program->modules = modules_load(arena, spec, loader, error);
    if (!program->modules) {
        return NULL;
    }
    Prover *prover = prover_new(program->pool, program->allowed, DEFAULT_WORK_LIMIT);
    if (spec->params.count > 0) {
        Eval eval = eval_start(program, path_within(prover, program->allowed), NULL);
        if (!eval_guard(&eval, declare_sizes, &(Declaration){program, settings, setting_count})) {
            eval_report(&eval, error);
            return NULL;
        }
    }
    for (size_t i = 0; i < spec->assume.count; i++) {
        if (!add_assumption(program, prover, spec->assume.items[i], error)) {
            return NULL;
        }
    }
    return program;
}
