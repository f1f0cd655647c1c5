/* One call of a library's operation, as strict.c checks it and respell.c rewrites it. */
#ifndef MULLION_INTERPRETER_TENSORS_STRICT_CALL_H
#define MULLION_INTERPRETER_TENSORS_STRICT_CALL_H

#include "analyzer/interpreter/eval.h"

typedef struct {
    Eval *eval;
    const char *full_name; /* "torch.flip", "Tensor.flip" */
    const char *name;      /* "flip" */
    CallArguments arguments;
    const Step *tensor; /* the first among them, or NULL */
    bool is_method, is_torch, is_numpy;
    bool in_file; /* it is written in a Python file, or in a layer that one called */
} StrictCall;

#define BIT(NAME) (1U << DTYPE_##NAME)
#define WIDE_UNSIGNED (BIT(UINT16) | BIT(UINT32) | BIT(UINT64))
#define INTEGERS (BIT(INT8) | BIT(INT16) | BIT(INT32) | BIT(INT64) | BIT(UINT8) | WIDE_UNSIGNED)
#define COMPLEX (BIT(COMPLEX64) | BIT(COMPLEX128))

static inline Argument *positional(const StrictCall *call, size_t position) {
    bool is_given = position < call->arguments.count && !call->arguments.items[position].keyword;
    return is_given ? &call->arguments.items[position] : NULL;
}

static inline Argument *named(const StrictCall *call, const char *keyword) {
    for (size_t i = 0; i < call->arguments.count; i++) {
        Argument *argument = &call->arguments.items[i];
        if (argument->keyword && str_equal(argument->keyword, keyword)) {
            return argument;
        }
    }
    return NULL;
}

static inline Argument *given(const StrictCall *call, size_t position, const char *keyword) {
    return positional(call, position) ? positional(call, position) : named(call, keyword);
}

static inline bool is_text(const Argument *argument, const char *words) {
    return argument && argument->value.type == TYPE_STRING &&
           str_lists(words, argument->value.text);
}

static inline _Noreturn void reject(const StrictCall *call, const char *reason) {
    eval_raise_as(call->eval, "TypeError", "`%s` %s", call->full_name, reason);
}

/* Turns other spellings into those that the table has. */
void respell(const StrictCall *call);

/* A split at as many places as the sizes say, as a loop. None for any other call. */
Value split_at_series(const StrictCall *call);

/* Takes `copy=` away from NumPy's `reshape`. True if the call must then not copy. */
bool forbids_copy(StrictCall *call);

#endif
