#include "analyzer/discover/survey.h"

/* The first argument that is used as a tensor, or that is not plainly something else. */
static Need *choose_tensor(const Survey *survey, NeedKind kind) {
    Need *likely = NULL, *attribute = NULL;
    for (size_t i = 0; i < survey->needs.count; i++) {
        Need *need = survey->needs.items[i];
        bool is_tensor = (need->usage & USED_AS_TENSOR) && !(need->usage & USED_AS_TARGET);
        if (need->kind == NEED_ATTRIBUTE && is_tensor &&
            need->shapes.count + need->least_rank > 0) {
            attribute = attribute ? attribute : need;
        } else if (need->kind == kind && is_tensor) {
            return likely && need->shapes.count + need->least_rank == 0 && !need->first_use ? likely
                                                                                            : need;
        } else if (need->kind == kind && !likely && need->parameter && !need->parameter->left &&
                   !(need->usage & (USED_AS_FUNCTION | USED_AS_OBJECT)) &&
                   (need->role == ROLE_NONE || need->role == ROLE_COUNT)) {
            likely = need;
        }
    }
    return likely || kind == NEED_OF_INVERSE ? likely : attribute;
}

static void read_code(Survey *survey) {
    const Subject *subject = &survey->subject;
    const Fragment *fragment = &subject->fragment;
    survey_read_fragment(survey);
    if (fragment->statements.count == 0) {
        survey_read_callable(survey, subject->callable, NEED_ARGUMENT);
    }
    survey->tensor = choose_tensor(survey, NEED_ARGUMENT);
    if (fragment->tensor) {
        NeedKind kind = fragment->tensor->kind == PY_NAME ? NEED_ARGUMENT : NEED_ATTRIBUTE;
        survey->tensor = survey_need(survey, kind, fragment->tensor->text);
    }
    PyNodes returns = nodes_of_kind(survey->arena, subject->callable->function, PY_RETURN);
    const PyNode *returned = returns.count ? returns.items[returns.count - 1]->left : NULL;
    survey->returned = returned && returned->kind == PY_TUPLE ? returned->items : (PyNodes){0};
    survey->first_of_inverse = survey->needs.count;
    if (subject->inverse) {
        survey_read_callable(survey, subject->inverse, NEED_OF_INVERSE);
        survey->inverse_tensor = choose_tensor(survey, NEED_OF_INVERSE);
    }
    for (size_t i = 0; i < survey->needs.count; i++) {
        Need *need = survey->needs.items[i];
        need->role =
            need == survey->tensor || need == survey->inverse_tensor ? ROLE_NONE : need->role;
    }
    const Callable *init =
        outline_method(subject->outline, survey->arena, subject->callable->owner, "__init__");
    if (subject->constructs && init) {
        survey_read_callable(survey, init, NEED_OF_CONSTRUCTOR);
    }
}

const Survey *survey_of(Arena *arena, Subject subject) {
    Survey *survey = ARENA_NEW(arena, Survey);
    *survey = (Survey){subject, arena, .tensor = NULL};
    read_code(survey);
    survey_guess_shapes(survey);
    survey_guess_values(survey);
    return survey;
}
