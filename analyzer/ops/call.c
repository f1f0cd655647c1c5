#include "analyzer/ops/call.h"

Call call_start(OpRun *run, const Op *op, Site site) {
    return (Call){.run = run,
                  .arena = run->arena,
                  .path = run->path,
                  .pool = path_pool(run->path),
                  .op = op,
                  .site = site,
                  .effect = EFFECT_VIEW};
}

void call_act_as(Call *call, const char *label, unsigned traits, int variant) {
    Op *op = arena_copy(call->arena, call->op, sizeof *op);
    op->label = label;
    op->traits = traits;
    op->variant = variant;
    call->op = op;
}

void call_start_from(Call *call, const Step *source) {
    call->source = source;
    call->tensor = source->tensor;
    call->read_only = source->read_only;
    call->effect = EFFECT_VIEW;
    call->moves = (Moves){0};
}

static bool raise_with(Call *call, RaiseKind kind, const char *message) {
    call->raise = ARENA_NEW(call->arena, Raise);
    *call->raise = (Raise){.kind = kind,
                           .op = call->op->label,
                           .site = call->site,
                           .previous = call->source,
                           .remark = {.message = message},
                           .moves = call->moves};
    call->run->raised = call->raise;
    return false;
}

/* Declares `name` as the text that the function's own format and arguments give. */
#define FORMATTED(name)                                                                            \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    const char *const name = str_vformat(call->arena, format, arguments);                          \
    va_end(arguments)

bool call_raise(Call *call, RaiseKind kind, const char *format, ...) {
    FORMATTED(message);
    return raise_with(call, kind, message);
}

bool call_invalid(Call *call, const char *format, ...) {
    FORMATTED(message);
    return raise_with(call, RAISE_INVALID_STEP, message);
}

bool call_refuse(Call *call, const Arg *arg, const char *format, ...) {
    FORMATTED(message);
    Span span = arg && arg->span.source ? arg->span : call->site.span;
    return error_set(call->run->error, call->arena, span, "%s", message);
}

bool call_label(Call *call, const char *format, ...) {
    FORMATTED(label);
    if (call->raise) {
        call->raise->remark.label = label;
    }
    return false;
}

bool call_help(Call *call, const char *format, ...) {
    FORMATTED(help);
    if (call->raise) {
        call->raise->remark.help = help;
    } else {
        call->run->error->help = help;
    }
    return false;
}

bool call_allow_rank(Call *call, int rank) {
    return rank <= MAX_RANK || call_refuse(call, NULL, "`%s` needs %d axes, and the limit is %d",
                                           call->op->label, rank, MAX_RANK);
}

static const char *ranks_text(Arena *arena, int lowest, int highest) {
    if (lowest == highest) {
        return str_format(arena, "%d", lowest);
    }
    if (highest == MAX_RANK) {
        return str_format(arena, "%d or more", lowest);
    }
    return lowest == 0 ? str_format(arena, "at most %d", highest)
                       : str_format(arena, "%d or %d", lowest, highest);
}

bool call_need_rank(Call *call, int lowest, int highest) {
    int rank = call_rank(call);
    if (rank >= lowest && rank <= highest) {
        return true;
    }
    const char *wanted = ranks_text(call->arena, lowest, highest);
    call_invalid(call, "`%s` needs a tensor with %s axes, but this one has %d", call->op->label,
                 wanted, rank);
    return call_label(call, "the shape is %s", shape_text(call->arena, &call->tensor.shape));
}

Move *call_move(Call *call, MoveKind kind, int axis, const Shape *to) {
    Move *move = ARENA_NEW(call->arena, Move);
    move->kind = kind;
    move->axis = axis;
    move->from = call->tensor.shape;
    move->to = *to;
    call->tensor.shape = move->to;
    VEC_PUSH(call->arena, call->moves, move);
    return move;
}

Move *call_resize(Call *call, MoveKind kind, int axis, Sym size) {
    Shape to = call->tensor.shape;
    to.sizes[axis] = size;
    return call_move(call, kind, axis, &to);
}

void call_permute(Call *call, const int *order) {
    Tensor old = call->tensor;
    Move *move = call_move(call, MOVE_PERMUTE, 0, &old.shape);
    for (int axis = 0; axis < old.shape.rank; axis++) {
        move->order[axis] = order[axis];
        move->to.sizes[axis] = old.shape.sizes[order[axis]];
        call->tensor.strides[axis] = old.strides[order[axis]];
    }
    call->tensor.shape = move->to;
}

void call_swap_axes(Call *call, int a, int b) {
    int order[MAX_RANK] = {0};
    for (int axis = 0; axis < call_rank(call); axis++) {
        order[axis] = axis;
    }
    order[a] = b;
    order[b] = a;
    call_permute(call, order);
}

void call_slice(Call *call, int axis, Sym start, Sym step, Sym length) {
    if (length == call_size(call, axis) && sym_is_int(start, 0) && sym_is_int(step, 1)) {
        return;
    }
    Move *move = call_resize(call, MOVE_SLICE, axis, length);
    move->slice.start = start;
    move->slice.step = step;
    Tensor *tensor = &call->tensor;
    tensor->offset = sym_add(tensor->offset, sym_mul(start, tensor->strides[axis]));
    tensor->strides[axis] = sym_mul(tensor->strides[axis], step);
}

void call_select(Call *call, int axis, Sym index) {
    call_slice(call, axis, index, call_int(call, 1), call_int(call, 1));
    call_drop_axes(call, 1U << axis);
}

bool call_window(Call *call, int axis, WindowShape window, Sym count) {
    Shape to = call->tensor.shape;
    if (!call_allow_rank(call, to.rank + 1)) {
        return false;
    }
    Sym *strides = call->tensor.strides;
    strides[to.rank] = sym_mul(strides[axis], window.dilation);
    strides[axis] = sym_mul(strides[axis], window.step);
    to.sizes[axis] = count;
    to.sizes[to.rank++] = window.size;
    call_move(call, MOVE_WINDOW, axis, &to)->window = window;
    return true;
}

void call_pad(Call *call, int axis, Sym before, Sym after, PadMode mode, Scalar fill) {
    if (sym_is_int(before, 0) && sym_is_int(after, 0)) {
        return;
    }
    Sym length = call_size(call, axis);
    Sym size = sym_add(sym_add(length, before), after);
    /* As one quotient, an even size halves to one quotient again, however often that is done. */
    Sym two = call_int(call, 2);
    if (sym_sub(size, length) == sym_mod(length, two)) {
        size = sym_mul(sym_ceil_div(length, two), two);
    }
    Move *move = call_resize(call, MOVE_PAD, axis, size);
    move->pad.before = before;
    move->pad.after = after;
    move->pad.mode = mode;
    move->pad.fill = fill;
}

bool call_insert_axis(Call *call, int axis) {
    Shape to = call->tensor.shape;
    if (!call_allow_rank(call, to.rank + 1)) {
        return false;
    }
    Sym *strides = call->tensor.strides;
    Sym stride = axis < to.rank ? sym_mul(to.sizes[axis], strides[axis]) : call_int(call, 1);
    for (int later = to.rank++; later > axis; later--) {
        to.sizes[later] = to.sizes[later - 1];
        strides[later] = strides[later - 1];
    }
    to.sizes[axis] = call_int(call, 1);
    strides[axis] = stride;
    call_move(call, MOVE_RESHAPE, 0, &to);
    return true;
}

void call_drop_axes(Call *call, uint32_t axes) {
    if (axes == 0) {
        return;
    }
    Shape to = {0};
    for (int axis = 0; axis < call_rank(call); axis++) {
        if (!(axes >> axis & 1)) {
            call->tensor.strides[to.rank] = call->tensor.strides[axis];
            to.sizes[to.rank++] = call_size(call, axis);
        }
    }
    call_move(call, MOVE_RESHAPE, 0, &to);
}

void call_regroup(Call *call, const Shape *shape) {
    call_move(call, MOVE_RESHAPE, 0, shape);
    for (int axis = 0; axis < shape->rank; axis++) {
        call->tensor.strides[axis] = call_int(call, 0);
    }
}

bool call_check_fits(Call *call, Sym value, const char *what) {
    Interval bounds = sym_bounds(value);
    if (wide_fits_int64(bounds.low) && wide_fits_int64(bounds.high)) {
        return true;
    }
    if (!call_decide(call, sym_or(sym_gt_int(value, INT64_MAX), sym_lt_int(value, INT64_MIN)))) {
        return true;
    }
    return call_raise(call, RAISE_SIZE_OVERFLOW, "%s does not fit in 63 bits: %s", what,
                      sym_text(value));
}

static bool check_each_fits(Call *call, const Sym *values, int count, const char *what) {
    bool fits = true;
    for (int i = 0; fits && i < count; i++) {
        fits = call_check_fits(call, values[i], what);
    }
    return fits;
}

/* The shapes on the way count too, such as F.unfold's padded image. */
static bool check_all_fit(Call *call, Sym bytes) {
    const Tensor *tensor = &call->tensor;
    for (size_t i = 1; i < call->moves.count; i++) {
        const Shape *shape = &call->moves.items[i]->from;
        if (!check_each_fits(call, shape->sizes, shape->rank, "a size")) {
            return false;
        }
    }
    return check_each_fits(call, tensor->shape.sizes, tensor->shape.rank, "a size") &&
           call_check_fits(call, bytes, "the number of bytes") &&
           call_check_fits(call, shape_elements(call->pool, &tensor->shape),
                           "the number of elements") &&
           check_each_fits(call, tensor->strides, tensor->shape.rank, "a stride") &&
           call_check_fits(call, tensor->offset, "the offset");
}

static Sym allocated_bytes(const Call *call) {
    const Tensor *tensor = &call->tensor;
    Sym elements = call_int(call, 0);
    if (call->effect == EFFECT_INPUT) {
        elements = tensor_span(call->path, tensor);
    } else if (call->effect == EFFECT_COPY) {
        elements = shape_elements(call->pool, &tensor->shape);
    }
    return sym_mul_int(elements, dtype_size(tensor->dtype));
}

const Step *call_step(Call *call) {
    const Step *source = call->source;
    Sym bytes = allocated_bytes(call);
    if (!check_all_fit(call, bytes)) {
        return NULL;
    }

    bool allocates = !source || call->effect == EFFECT_COPY;
    Step step = {.op = call->op->label,
                 .traits = call->op->traits,
                 .site = call->site,
                 .previous = source,
                 .operands = call->operands,
                 .effect = call->effect,
                 .tensor = call->tensor,
                 .bytes = bytes,
                 .spare = call->spare,
                 .workspace = call->workspace,
                 .moves = call->moves,
                 .numpy = call->numpy,
                 .read_only = call->read_only && !allocates};
    return graph_add(call->run->graph, &step);
}

bool call_emit_piece(Call *call) {
    const Step *step = call_step(call);
    if (!step) {
        return false;
    }
    VEC_PUSH(call->arena, call->pieces,
             (Arg){.kind = ARG_TENSOR, .span = call->site.span, .tensor = step});
    call_start_from(call, call->source);
    return true;
}
