/* What Python's values do, from operators to attributes. */
#ifndef MULLION_INTERPRETER_OBJECTS_OBJECTS_H
#define MULLION_INTERPRETER_OBJECTS_OBJECTS_H

#include "analyzer/interpreter/eval.h"

/* operators.c */

Sym truth_of(Eval *eval, Value value);
Sym integer_of(Eval *eval, Value value);
Value operate_unary(Eval *eval, PyOperator op, Value operand);
Value operate(Eval *eval, PyOperator op, Value left, Value right);
Value operate_in_place(Eval *eval, PyOperator op, Value left, Value right);

/* compare.c */

/* A bool, or whatever an object's own method gives. */
Value compare_to_value(Eval *eval, PyOperator op, Value left, Value right);
Sym compare_values(Eval *eval, PyOperator op, Value left, Value right);
/* As a list, a set or a dict compares what it holds: a value is equal to itself. */
Sym compare_keys(Eval *eval, Value left, Value right);

/* collection.c */

void collection_add(Eval *eval, Value collection, Value item);
void collection_extend(Eval *eval, Value collection, Value iterable);
Value collection_from(Eval *eval, Type type, Value iterable);

/* The same, where the length need not be a number. */
Value collection_or_series(Eval *eval, Type type, Value iterable);

/* The items, for a use to which their order does not matter: a set has none that is known. */
const Items *collection_members(Eval *eval, Value iterable);
/* A dict, from anything that `**` takes. */
Value collection_mapping(Eval *eval, Value mapping);
Value collection_of_integers(Eval *eval, const Sym *integers, int count);
Value collection_get(Eval *eval, Value collection, Value index);

/* With NULL for `item`, deletes. */
void collection_set(Eval *eval, Value collection, Value index, const Value *item);

/* range.c */

Value range_new(Eval *eval, Sym start, Sym stop, Sym step);
Value range_item(const Range *range, Sym position);
Value range_get(Eval *eval, const Range *range, Value index);
Sym range_contains(Eval *eval, const Range *range, Sym integer);
Sym range_equal(const Range *a, const Range *b);

/* iterator.c: every loop, comprehension, unpacking and built-in goes through the first two. */

Iterator *iterator_of(Eval *eval, Value iterable);
bool iterator_next(Eval *eval, Iterator *iterator, Value *item);

/* Adds all that is left to the collection. A generator then runs through without stopping. */
void iterator_drain(Eval *eval, Iterator *iterator, Value collection);
Value iterator_new(Eval *eval, IteratorKind kind, Value source);

/* strings.c */

const char *string_of(Eval *eval, Value value);

/* Python's str(). */
Value string_from(Eval *eval, Value value);
Value string_repr(Eval *eval, Value value);

/* `format(value, spec)`, `text.format(*values, **named)` and `text % values`. */
Value string_format(Eval *eval, Value value, const char *spec);
Value string_fill(Eval *eval, Value text, Value values, Value named);
Value string_interpolate(Eval *eval, Value text, Value values);

/* `{value!r:>8}`, where `rest` is what follows the value. */
Value string_field(Eval *eval, Value value, const char *rest);
Value string_characters(Eval *eval, Value string);
Value string_join(Eval *eval, Value left, Value right);

/* object.c */

Value object_new(Eval *eval, const Closure *of_class);

/* The same object, now of this class if it was of none. */
Value object_as(Eval *eval, Value object, const Closure *of_class);
bool object_find(Eval *eval, Value object, const char *name, Value *found);
bool object_find_own(Eval *eval, Value object, const char *name, Value *found);

/* As `hasattr` asks: a property that raises AttributeError counts as missing. */
bool object_test(Eval *eval, Value object, const char *name, Value *found);
void object_set(Eval *eval, Value object, const char *name, Value value);

/* As `object.__setattr__` does it: a `__setattr__` of the class is not asked. */
void object_store(Eval *eval, Value object, const char *name, Value value);
bool object_has_method(Eval *eval, Value object, const char *name);

/* Calls a special method, such as `__getitem__`, with `count` values. False if there is none. */
bool object_try(Eval *eval, Value object, const char *name, const Value *values, size_t count,
                Value *result);

/* Whether an attribute that it does not have is sure to be missing in Python too. */
bool object_is_complete(const Eval *eval, Value object);
Sym object_truth(Eval *eval, Value object);
Value object_call(Eval *eval, Value object, CallArguments arguments);

/* A class's member as `owner.name` gives it, where the owner is an object or the class. */
Value member_bind(Eval *eval, Value member, Value owner, const Closure *of_class, const char *name);

/* `super()`, or with two values, `super(Class, object)`. */
Value object_super(Eval *eval, const Value *values, size_t count);

/* attributes.c */

Value attribute_of(Eval *eval, Value value, const char *name);
bool attribute_find(Eval *eval, Value value, const char *name, Value *found);

/* As attribute_find, and refuses where it cannot tell that Python would find none. */
bool attribute_test(Eval *eval, Value value, const char *name, Value *found);
void attribute_set(Eval *eval, Value owner, const char *name, Value value);
void attribute_delete(Eval *eval, Value owner, const char *name);

/* types.c */

bool is_instance(Eval *eval, Value value, Value types);
bool is_subclass(Eval *eval, Value type, Value types);
Value type_of(Eval *eval, Value value);

/* scalars.c: NumPy's numbers, whose dtype has a say in what they give with an array */

bool scalar_is_numpy(Value value);

/* `np.float32(number)` */
Value scalar_new(Eval *eval, DType dtype, Value number);

/* As `item()` gives it. */
Value scalar_plain(Value number);
Value scalar_operate(Eval *eval, PyOperator op, Value left, Value right);

/* An array with no axes, unless the plain number gives the same beside an array of `other`. */
Value scalar_as_array(Eval *eval, Value number, DType other);

#endif
