/* The syntax tree. One node type serves every construct, so that one walk visits them all. */
#ifndef MULLION_PYTHON_TREE_H
#define MULLION_PYTHON_TREE_H

#include "analyzer/base/vec.h"
#include "analyzer/python/parse.h"

/* Each comment names the fields that the kind uses. A part that the source leaves out is NULL. */
typedef enum {
    PY_NAME,   /* text */
    PY_INT,    /* integer, which stops at WIDE_LIMIT */
    PY_FLOAT,  /* real */
    PY_STRING, /* text */
    PY_FORMAT, /* an f-string: items, each a string or a field */
    PY_FIELD,  /* {left text}: text is the `=`, the conversion and the format, if any */
    PY_TRUE,
    PY_FALSE,
    PY_NONE,
    PY_ELLIPSIS,
    PY_TUPLE,         /* items */
    PY_LIST,          /* items */
    PY_SET,           /* items */
    PY_DICT,          /* items, each a pair or a double star */
    PY_PAIR,          /* left: right */
    PY_STAR,          /* *left */
    PY_DOUBLE_STAR,   /* **left */
    PY_KEYWORD,       /* text=left */
    PY_ATTRIBUTE,     /* left.text */
    PY_CALL,          /* left(items) */
    PY_SUBSCRIPT,     /* left[right] */
    PY_SLICE,         /* left:right:test */
    PY_UNARY,         /* op left */
    PY_BINARY,        /* left op right */
    PY_LOGICAL,       /* items, joined by op */
    PY_COMPARE,       /* left, then items that are each a PY_UNARY: `a`, `< b`, `<= c` */
    PY_CONDITIONAL,   /* left if test else right */
    PY_WALRUS,        /* left := right */
    PY_LAMBDA,        /* lambda items: body */
    PY_COMPREHENSION, /* body is its clauses as nested statements around a `yield`; text is the
                         opening bracket, or ":" for a dict */
    PY_YIELD,         /* left; op is OP_STAR for `yield from` */
    PY_AS,            /* left as right, in a pattern or after `with` */
    PY_OTHER,         /* valid Python that is never evaluated; text says what it is */

    PY_MODULE,    /* body; items are its `# mullion:` comments */
    PY_COMMENT,   /* text, from after the `mullion:` */
    PY_BLOCK,     /* items: statements and expressions */
    PY_ASSIGN,    /* items = right; with an annotation, left: test = right */
    PY_AUGMENT,   /* left op= right */
    PY_RETURN,    /* left */
    PY_RAISE,     /* left */
    PY_ASSERT,    /* test, left */
    PY_DELETE,    /* left */
    PY_GLOBAL,    /* left; also `nonlocal`. The function's scope has the names. */
    PY_PASS,      /* also `type`, and left: test alone */
    PY_BREAK,     /* */
    PY_CONTINUE,  /* */
    PY_IF,        /* if test: body, else: otherwise */
    PY_WHILE,     /* while test: body, else: otherwise */
    PY_FOR,       /* for left in right: body, else: otherwise */
    PY_WITH,      /* with items: body */
    PY_TRY,       /* try: body, items are the handlers, else: otherwise, finally: right */
    PY_EXCEPT,    /* except left as text: body; op is OP_STAR for `except*` */
    PY_MATCH,     /* match left: items */
    PY_CASE,      /* case left if test: body */
    PY_FUNCTION,  /* def text(items): body; left is a tuple of the decorators */
    PY_PARAMETER, /* text: test = left; op says how it is passed */
    PY_CLASS,     /* class text(items): body; left is a tuple of the decorators */
    PY_IMPORT,    /* items, each an alias */
    PY_ALIAS      /* binds text, or "*", to the full name in left->text. right->text is the module
                     that is imported, with a relative one's dots. After `from`, op is OP_IN. */
} PyKind;

typedef enum {
    OP_NONE,
    OP_ADD,
    OP_SUBTRACT,
    OP_STAR,
    OP_DIVIDE,
    OP_FLOOR_DIVIDE,
    OP_MODULO,
    OP_DOUBLE_STAR,
    OP_MATRIX_MULTIPLY,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_BIT_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_INVERT,
    OP_NOT,
    OP_AND,
    OP_OR,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_IN,
    OP_NOT_IN,
    OP_IS,
    OP_IS_NOT,
    OP_KEYWORD_ONLY, /* of a parameter, as are OP_STAR and OP_DOUBLE_STAR */
    OP_YIELDS,       /* of a function that is a generator */
    OP_ASYNC         /* of a function */
} PyOperator;

typedef VEC(const PyNode *) PyNodes;

typedef VEC(const char *) PyNames;

/* The names of a function, a class or a file. Each list is sorted, and has a name once for each
 * place that binds or declares it. */
typedef struct {
    PyNames bound, global, nonlocal;
} PyScope;

size_t py_names_count(const PyNames *names, const char *name);

struct PyNode {
    PyKind kind;
    PyOperator op;
    Span span;
    size_t pivot; /* where the attribute's name, the `[`, the operator or the defined name is */
    const char *text;
    union {
        Wide integer;
        double real;
        const PyScope *scope; /* of a function, a lambda, a class or a module */
        bool inexact;         /* of a string that has an escape which is not decoded */
        bool positional_only; /* of a parameter */
    };
    const PyNode *left, *right, *test, *body, *otherwise;
    PyNodes items;
};

/* The operator as it is written. */
const char *py_operator_text(PyOperator op);

/* Calls `visit` on each node in source order, and goes into those for which it returns true. */
void py_walk(Arena *arena, const PyNode *root, bool (*visit)(void *context, const PyNode *node),
             void *context);

/* Calls `visit` on each name, attribute or subscript that an assignment to `target` sets. */
void py_each_target(const PyNode *target, void (*visit)(void *context, const PyNode *target),
                    void *context);

/* "a.b.c" for a name with its attributes, and NULL for anything else. */
const char *py_dotted_name(Arena *arena, const PyNode *node);

/* The node and all below it. */
PyNodes nodes_of(Arena *arena, const PyNode *root);

/* Those of them that hold the span, from the outermost in. */
PyNodes nodes_around(Arena *arena, const PyNode *root, Span span);

#endif
