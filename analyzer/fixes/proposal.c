/* Putting proposals together. */
#include "analyzer/fixes/proposal.h"

#include <string.h>

Proposal *propose(Repair *repair, bool unsafe, const char *format, ...) {
    Proposal *proposal = ARENA_NEW(repair->arena, Proposal);
    va_list arguments;
    va_start(arguments, format);
    *proposal =
        (Proposal){.summary = str_vformat(repair->arena, format, arguments), .unsafe = unsafe};
    va_end(arguments);
    VEC_PUSH(repair->arena, repair->proposals, proposal);
    return proposal;
}

void withdraw_proposal(Repair *repair) {
    repair->proposals.count--;
}

void change_text(Repair *repair, Proposal *proposal, const CallSite *call, CodeRange range,
                 const char *text) {
    VEC_PUSH(repair->arena, proposal->changes, (Change){CHANGE_REPLACE, call, range, "", text});
}

/* An argument that is not given yet is added by its keyword. */
void change_argument(Repair *repair, Proposal *proposal, size_t position, const char *keyword,
                     const char *text) {
    const CallSite *call = repair->call;
    const PyNode *argument = call_site_argument(call, position, keyword);
    if (argument) {
        change_text(repair, proposal, call, range_of(argument), text);
    } else if (call->arguments.count > 0) {
        size_t end = call->arguments.items[call->arguments.count - 1]->span.end;
        change_text(repair, proposal, call, (CodeRange){end, end},
                    str_format(repair->arena, ", %s=%s", keyword, text));
    }
}

void change_keyword(Repair *repair, Proposal *proposal, const char *keyword, const char *text) {
    const CallSite *call = repair->call;
    for (size_t i = 0; i < call->arguments.count; i++) {
        const PyNode *argument = call->arguments.items[i];
        if (argument->kind == PY_KEYWORD && str_equal(argument->text, keyword)) {
            size_t start = argument->span.start;
            change_text(repair, proposal, call, (CodeRange){start, start + strlen(keyword)}, text);
        }
    }
}

void change_view_to_reshape(Repair *repair, Proposal *proposal) {
    change_text(repair, proposal, repair->call, repair->call->name,
                str_format(repair->arena, "reshape%s", repair->op + strlen("view")));
    change_keyword(repair, proposal, "size", "shape");
}

void add_step(Repair *repair, Proposal *proposal, ChangeKind kind, const CallSite *call,
              const char *function, const char *text) {
    VEC_PUSH(repair->arena, proposal->changes, (Change){kind, call, {0, 0}, function, text});
}

const CallSite *call_of_step(const Repair *repair, const Step *step) {
    return step->previous
               ? call_site_at(repair->arena, repair->analysis->program, step->site, step->previous)
               : NULL;
}

const Meanings *meanings_at_witness(const Repair *repair) {
    return meanings_of(repair->arena, analysis_fixed_path(repair->analysis), repair->analysis->spec,
                       repair->finding->fixed);
}

bool needs_formula(const Repair *repair) {
    return repair->analysis->program->sizes.count > 0 || repair->call->piece < 0;
}
