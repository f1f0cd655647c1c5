/* The part of the library that is written in Python, in library/. Each recipe is parsed on first
 * use. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/interpreter/eval.h"
#include "analyzer/interpreter/library/library.h"
#include "analyzer/interpreter/syntax/syntax.h"

#include "analyzer/interpreter/library.inc"

static int compare_names(const void *name, const void *recipe) {
    return strcmp(name, ((const Recipe *)recipe)->name);
}

const Recipe *recipe_find(const char *full_name) {
    return bsearch(full_name, RECIPES, COUNT_OF(RECIPES), sizeof *RECIPES, compare_names);
}

bool recipe_is_function(const Recipe *recipe) {
    return str_starts_with(recipe->lines[0], "def ") || str_starts_with(recipe->lines[0], "lambda");
}

static const PyNode *parse_recipe(Eval *eval, const Recipe *recipe) {
    Arena *arena = eval->program->modules->arena;
    Text code = {.arena = arena};
    for (const char *const *line = recipe->lines; *line; line++) {
        text_add(&code, *line);
    }
    const Source *source = source_new(arena, recipe->name, code.data, code.length);
    bool is_statement = str_starts_with(code.data, "def ") || str_starts_with(code.data, "class ");
    PyNode *parsed = (is_statement ? py_parse_block : py_parse_expression)(
        arena, excerpt_of_source(source), &eval->error);
    if (!parsed) {
        eval_stop(eval, NULL);
    }
    if (parsed->kind == PY_LAMBDA) {
        parsed->text = strrchr(recipe->name, '.') + 1;
    }
    return is_statement ? parsed->body->items.items[0] : parsed;
}

Value recipe_value(Eval *eval, const Recipe *recipe) {
    eval_spend(eval, eval->globals.count / 32);
    for (size_t i = 0; i < eval->globals.count; i++) {
        if (eval->globals.items[i].recipe->number == recipe->number) {
            return eval->globals.items[i].value;
        }
    }
    Modules *modules = eval->program->modules;
    if (!modules->recipes) {
        modules->recipes = ARENA_ARRAY(modules->arena, const PyNode *, COUNT_OF(RECIPES));
    }
    const PyNode **node = &modules->recipes[recipe->number];
    *node = *node ? *node : parse_recipe(eval, recipe);
    Env *env = ARENA_NEW(eval->arena, Env);
    env->in_library = true;
    Place outer = eval_enter(eval, env);
    Value value = (*node)->kind >= PY_MODULE ? function_define(eval, *node) : evaluate(eval, *node);
    eval->place = outer;
    VEC_PUSH(eval->arena, eval->globals, {recipe, value});
    return value;
}
