#include "analyzer/discover/sketch.h"

#include <inttypes.h>
#include <string.h>

/* With each token's first feature in place of all, their order cannot matter. */
#define FIRST_FEATURE "[..., :1].expand"

enum {
    LARGEST_UNIT = 4096,
    LARGEST_NUMBER = 64
};

const Choice *sketch_choice(const Sketch *sketch, size_t need) {
    return &sketch->survey->needs.items[need]->choices.items[sketch->chosen[need]];
}

static bool is_in_use(const Sketch *sketch, const Need *need) {
    return need->kind != NEED_OF_INVERSE || sketch->calls_inverse;
}

int64_t sketch_window(const Sketch *sketch) {
    int64_t largest = 1;
    for (size_t i = 0; i < sketch->survey->needs.count; i++) {
        NameRole role = sketch->survey->needs.items[i]->role;
        if (role == ROLE_WINDOW || role == ROLE_STRIDE) {
            largest = (int64_t)wide_max(largest, sketch_choice(sketch, i)->number);
        }
    }
    return largest;
}

bool sketch_guesses(const Sketch *sketch, unsigned roles) {
    for (size_t i = 0; i < sketch->survey->needs.count; i++) {
        const Need *need = sketch->survey->needs.items[i];
        if (need != sketch->survey->tensor && is_in_use(sketch, need) &&
            !sketch_choice(sketch, i)->is_stated && (!roles || roles >> need->role & 1)) {
            return true;
        }
    }
    return false;
}

/* What the sides of the input are multiples of. */
static int64_t unit_of(const Sketch *sketch) {
    const Survey *survey = sketch->survey;
    if (survey->subject.is_tiler) {
        return (int64_t)wide_max(sketch_window(sketch), 4);
    }
    Wide unit = 1;
    for (size_t i = 0; i < survey->needs.count; i++) {
        NameRole role = survey->needs.items[i]->role;
        Wide number = sketch_choice(sketch, i)->number;
        if (number > 0 && (role == ROLE_WINDOW || role == ROLE_STRIDE || role == ROLE_SCALE)) {
            Wide multiple = unit / wide_gcd(unit, number) * number;
            unit = multiple <= LARGEST_UNIT ? multiple : wide_max(unit, number);
        }
    }
    return unit > 1 ? (int64_t)unit : 8;
}

/* Each is a prime of its own, so that a mix-up of axes shows. A tiler gets few tiles. */
void sketch_guess_sizes(Sketch *sketch) {
    static const int64_t COUNTS[][2] = {
        [ROLE_BATCH] = {7, 5},   [ROLE_CHANNELS] = {3, 7}, [ROLE_DEPTH] = {11, 17},
        [ROLE_HEIGHT] = {5, 13}, [ROLE_WIDTH] = {13, 11},  [ROLE_LENGTH] = {17, 19}};
    const Survey *survey = sketch->survey;
    int64_t unit = unit_of(sketch), features = 1;
    sketch->has_fitted_sides = false;
    for (size_t i = 0; i < survey->needs.count; i++) {
        const Need *need = survey->needs.items[i];
        features = need->role == ROLE_COUNT || need->kind == NEED_OF_CONSTRUCTOR ? 16 : features;
    }
    for (size_t i = 0; i < survey->sizes.count; i++) {
        const InputSize *size = &survey->sizes.items[i];
        int64_t count = COUNTS[size->role][survey->subject.variant];
        if (survey->subject.is_tiler && size->role != ROLE_CHANNELS) {
            count = 2 + (size->role == (survey->subject.variant ? ROLE_HEIGHT : ROLE_WIDTH));
        }
        int64_t factor = size->role == ROLE_CHANNELS && !survey->subject.is_tiler ? features : 1;
        sketch->sizes[i] = (SizeGuess){.value = count * (size->role >= ROLE_DEPTH ? unit : factor)};
        for (size_t k = 0; k < survey->subject.setting_count; k++) {
            if (str_equal(survey->subject.settings[k].name, size->name)) {
                sketch->sizes[i].value = survey->subject.settings[k].value;
            }
        }
    }
}

static bool is_tile_measure(const Need *need) {
    return need->role >= ROLE_WINDOW && need->role <= ROLE_SHARE;
}

/* A stated tile does not go with a guessed overlap, and the model of a tiler keeps the scale. An
 * object's tiles are often so large that blending them row by row cannot be followed. */
static void guess_tiles(Sketch *sketch) {
    const Survey *survey = sketch->survey;
    bool guesses = false;
    for (size_t i = 0; i < survey->needs.count; i++) {
        const Need *need = survey->needs.items[i];
        guesses |= is_tile_measure(need) &&
                   (need->kind == NEED_ATTRIBUTE || !need->choices.items[0].is_stated);
    }
    for (size_t i = 0; i < survey->needs.count; i++) {
        const Need *need = survey->needs.items[i];
        bool is_guessed = need->role == ROLE_SCALE || (guesses && is_tile_measure(need));
        for (size_t k = need->choices.count; is_guessed && k-- > 0;) {
            bool is_number = need->choices.items[k].number > 0 || need->role == ROLE_SHARE;
            bool keeps_default = need->role != ROLE_SCALE && need->choices.items[0].is_stated &&
                                 need->choices.items[0].number <= 1 &&
                                 !str_equal(need->choices.items[0].text, "None");
            if (!need->choices.items[k].is_stated && is_number && !keeps_default) {
                sketch->chosen[i] = (unsigned char)k;
            }
        }
    }
}

Sketch sketch_of(const Survey *survey) {
    Sketch sketch = {.survey = survey, .numpy = survey->uses_numpy && !survey->uses_torch};
    if (survey->subject.is_tiler) {
        guess_tiles(&sketch);
    }
    sketch_guess_sizes(&sketch);
    return sketch;
}

bool sketch_shape_has(const Sketch *sketch, size_t size) {
    const Survey *survey = sketch->survey;
    const char *name = survey->sizes.items[size].name;
    NameList axes = survey->shapes.items[sketch->shape].axes;
    for (size_t i = 0; i < survey->subject.setting_count; i++) {
        if (str_equal(survey->subject.settings[i].name, name)) {
            return false;
        }
    }
    for (size_t i = 0; i < axes.count; i++) {
        bool has = mentions(axes.items[i], name);
        for (size_t k = 0; !has && k < survey->needs.count; k++) {
            has = mentions(sketch_choice(sketch, k)->text, name) &&
                  survey->needs.items[k]->kind != NEED_OF_INVERSE &&
                  mentions(axes.items[i], survey->needs.items[k]->spec_name);
        }
        if (has) {
            return true;
        }
    }
    return false;
}

bool has_loose_size(const Sketch *sketch, const char *value) {
    for (size_t i = 0; i < sketch->survey->sizes.count; i++) {
        if (mentions(value, sketch->survey->sizes.items[i].name) && !sketch_shape_has(sketch, i)) {
            return true;
        }
    }
    return false;
}

bool guesses_tile_places(const Sketch *sketch) {
    for (size_t i = 0; i < sketch->survey->needs.count; i++) {
        const Need *need = sketch->survey->needs.items[i];
        const Choice *choice = sketch_choice(sketch, i);
        bool is_open =
            need->role == ROLE_NONE || need->role == ROLE_COUNT || need->role == ROLE_SHIFT ||
            (need->role != ROLE_WINDOW && (need->usage & USED_AS_SEQUENCE) && need->length == 0);
        if (!choice->is_stated &&
            ((is_open && choice->number > 0) ||
             (need->role != ROLE_CHANNELS && has_loose_size(sketch, choice->text)))) {
            return true;
        }
    }
    return false;
}

typedef struct {
    const Sketch *sketch;
    const Survey *survey;
    Arena *arena;
    Text params, steps;
    NameList opaque;
    SpecText spec;
} SpecWriter;

static const char *quoted(Arena *arena, const char *value) {
    bool is_plain = *value && !strpbrk(value, ":#'\"{}\\") && !strchr("[*&!|>%@`", *value);
    Text text = {.arena = arena};
    text_add_char(&text, '"');
    for (const unsigned char *at = (const unsigned char *)value; *at; at++) {
        bool is_control = *at < ' ' || *at == 0x7F;
        is_plain = is_plain && !is_control;
        text_add_format(&text, is_control || *at == '"' || *at == '\\' ? "\\x%02X" : "%c", *at);
    }
    text_add_char(&text, '"');
    return is_plain ? value : text.data;
}

static void add_parameter(Text *text, const char *name, const char *value, const char *guess) {
    const char *line = str_format(text->arena, "%s: %s", name, value);
    text_add_format(text, guess ? "  %-44s # TODO: %s\n" : "  %s\n", line, guess);
}

/* A value that is made from the input, or from `self`, cannot be a parameter. */
static bool is_computed(const char *value) {
    return mentions(value, "x") || mentions(value, "self") || mentions(value, "result");
}

static void add_need(SpecWriter *writer, size_t number) {
    const Need *need = writer->survey->needs.items[number];
    const Choice *choice = sketch_choice(writer->sketch, number);
    const char *value = choice->text;
    bool is_attribute = need->kind == NEED_ATTRIBUTE;
    PyNode call = {.kind = PY_CALL, .left = &(PyNode){.kind = PY_NAME, .text = need->name}};
    if (!*value || need->kind == NEED_OF_INVERSE || str_equal(value, need->spec_name)) {
        return;
    }
    if (is_attribute && str_equal(value, ANY_COMPUTATION) && !is_layout_call(&call)) {
        names_add(writer->arena, &writer->opaque, need->name);
    } else if (is_attribute &&
               (is_computed(value) || survey_name_is_taken(writer->survey, need->name))) {
        if (!str_equal(value, "self")) {
            text_add_format(&writer->steps, "  self.%s = %s\n", need->name, value);
        }
    } else if (writer->sketch->frees_numbers && !choice->is_stated && choice->number > 1 &&
               *value != '(') {
        text_add_format(&writer->params, "  %s: {min: %d, max: %d}\n", need->spec_name,
                        need->role == ROLE_WINDOW ? 2 : 1, LARGEST_NUMBER);
    } else if (!is_computed(value)) {
        const char *guess =
            is_attribute ? str_format(writer->arena, "a guess at self.%s", need->name) : "a guess";
        add_parameter(&writer->params, need->spec_name, quoted(writer->arena, value),
                      choice->is_stated ? NULL : guess);
    }
}

static const char *argument_for(const SpecWriter *writer, size_t number) {
    const Need *need = writer->survey->needs.items[number];
    const char *value = sketch_choice(writer->sketch, number)->text;
    return !*value || is_computed(value) || need->kind == NEED_OF_INVERSE ? value : need->spec_name;
}

static const char *arguments_of(const SpecWriter *writer, const Callable *callee, NeedKind kind,
                                NameList arguments) {
    size_t position = !is_decorated(callee->function, "staticmethod") && callee->owner;
    bool by_name = false;
    for (size_t i = 0; i < writer->survey->needs.count; i++) {
        const Need *need = writer->survey->needs.items[i];
        const char *value = need->kind == kind ? argument_for(writer, i) : "";
        if (*value) {
            by_name = by_name || need->parameter != callee->function->items.items[position++] ||
                      need->parameter->op != OP_NONE;
            VEC_PUSH(writer->arena, arguments,
                     by_name ? str_format(writer->arena, "%s=%s", need->name, value) : value);
        }
    }
    return names_joined(writer->arena, arguments, ", ");
}

static const char *call_text(const SpecWriter *writer, const Callable *callee, NeedKind kind) {
    bool constructs = writer->survey->subject.constructs;
    NameList first = {0};
    if (callee->owner && !constructs && !is_decorated(callee->function, "staticmethod") &&
        !is_decorated(callee->function, "classmethod")) {
        VEC_PUSH(writer->arena, first, "self");
    }
    return str_format(writer->arena, "%s%s(%s)", constructs ? "model." : "",
                      constructs ? callee->function->text : callee->name,
                      arguments_of(writer, callee, kind, first));
}

static void add_call(SpecWriter *writer, const char *target, const Callable *callee,
                     NeedKind kind) {
    text_add_format(&writer->steps, "  %s = %s\n", target, call_text(writer, callee, kind));
}

static void add_construction(SpecWriter *writer) {
    const Subject *subject = &writer->survey->subject;
    const PyNode *owner = subject->callable->owner;
    const Callable *init = outline_method(subject->outline, writer->arena, owner, "__init__");
    bool is_module =
        owner->items.count > 0 && outline_method(subject->outline, writer->arena, owner, "forward");
    text_add_format(&writer->steps, "  model = %s(%s)%s\n", owner->text,
                    arguments_of(writer, init, NEED_OF_CONSTRUCTOR, (NameList){0}),
                    is_module ? ".eval()" : "");
}

/* With the comment on its last line, which may be a waiver. */
static void copy_lines(SpecWriter *writer, Span code) {
    const char *text = code.source->text;
    size_t indent = source_position(code.source, code.start).column - 1;
    if (text[code.end + strspn(text + code.end, " \t")] == '#') {
        code.end += strcspn(text + code.end, "\r\n");
    }
    for (size_t at = code.start; at < code.end;) {
        size_t length = (size_t)wide_min((Wide)strcspn(text + at, "\r\n"), (Wide)(code.end - at));
        VEC_PUSH(writer->arena, writer->spec.copied, {writer->steps.length, at});
        text_add_bytes(&writer->steps, text + at, length);
        at += length + strspn(text + at + length, "\r\n");
        at += (size_t)wide_min((Wide)strspn(text + at, " \t"), (Wide)indent);
        text_add(&writer->steps, at < code.end ? "\n  " : "\n");
    }
    writer->spec.copied_end = writer->steps.length;
}

static void add_fragment(SpecWriter *writer, PyNodes statements) {
    Text *steps = &writer->steps;
    const char *own_x = "x";
    for (size_t i = 0; i < writer->survey->needs.count; i++) {
        const Need *need = writer->survey->needs.items[i];
        const char *value = argument_for(writer, i);
        if (need->kind == NEED_ARGUMENT && str_equal(need->name, "x")) {
            own_x = value;
        } else if (need->kind == NEED_ARGUMENT && !str_equal(need->name, value)) {
            text_add_format(steps, "  %s = %s\n", need->name, value);
        }
    }
    if (!str_equal(own_x, "x")) {
        text_add_format(steps, "  x = %s\n", own_x);
    }
    for (size_t i = 0; i < statements.count; i++) {
        const PyNode *statement = statements.items[i];
        Span code = statement->span;
        if (statement->kind == PY_RETURN) {
            code.start += strlen("return");
            code.start += strspn(code.source->text + code.start, " ");
        }
        text_add(steps, i + 1 < statements.count ? "  " : "  result = ");
        copy_lines(writer, code);
    }
}

static void add_steps(SpecWriter *writer) {
    const Sketch *sketch = writer->sketch;
    const Subject *subject = &writer->survey->subject;
    bool is_direct = sketch->ending && str_equal(sketch->ending, "result") &&
                     subject->fragment.statements.count == 0;
    const char *last = is_direct ? "x" : "result";
    if (subject->fragment.statements.count > 0) {
        add_fragment(writer, subject->fragment.statements);
    } else {
        if (subject->constructs) {
            add_construction(writer);
        }
        add_call(writer, sketch->calls_inverse ? "result" : last, subject->callable, NEED_ARGUMENT);
    }
    if (sketch->compares_tokens) {
        text_add(&writer->steps, "  result = result" FIRST_FEATURE "(result.shape)\n");
    }
    if (sketch->calls_inverse) {
        add_call(writer, last, subject->inverse, NEED_OF_INVERSE);
    }
    if (!is_direct) {
        text_add_format(&writer->steps, "  x = %s\n", sketch->ending ? sketch->ending : "input");
    }
    if (sketch->compares_tokens) {
        add_call(writer, "x", subject->callable, NEED_ARGUMENT);
    }
    if (sketch->keeps_shape) {
        text_add(&writer->steps, "  assert x.shape == input.shape\n");
    }
}

static void add_sizes(SpecWriter *writer, Text *text, const char *shape) {
    for (size_t i = 0; i < writer->survey->sizes.count; i++) {
        const char *name = writer->survey->sizes.items[i].name;
        SizeGuess size = writer->sketch->sizes[i];
        if (!mentions(shape, name) && !mentions(text_string(&writer->params), name) &&
            !mentions(writer->steps.data, name)) {
            continue;
        }
        const char *value = str_from_wide(writer->arena, size.value);
        if (size.high > 0) {
            bool is_inside = size.low <= size.value && size.value <= size.high;
            value = str_format(writer->arena, "{min: %" PRId64 ", max: %" PRId64 "%s%s}", size.low,
                               size.high, is_inside ? ", default: " : "", is_inside ? value : "");
        }
        add_parameter(text, name, value, "a guess at a size");
    }
}

SpecText sketch_text(Arena *arena, const Sketch *sketch, const char *path) {
    const Survey *survey = sketch->survey;
    SpecWriter writer = {sketch, survey, arena, {.arena = arena}, {.arena = arena}, .opaque = {0}};
    /* What a layer or a dict is made of was found after it, and must come before it. */
    for (size_t i = 0; i < 2 * survey->needs.count; i++) {
        size_t number = i < survey->needs.count ? i : 2 * survey->needs.count - 1 - i;
        const Choice *choice = sketch_choice(sketch, number);
        bool is_made = choice->is_stated && *choice->text != '(' && strchr(choice->text, '(');
        if (is_made == (i >= survey->needs.count)) {
            add_need(&writer, number);
        }
    }
    add_steps(&writer);
    const char *name =
        (sketch->calls_inverse ? survey->subject.inverse : survey->subject.callable)->name;
    const char *shape = names_joined(arena, survey->shapes.items[sketch->shape].axes, ", ");
    Text text = {.arena = arena};
    text_add_format(&text, "name: %s\npython: %s\nparams:\n",
                    spec_identifier(arena, name + strspn(name, "_")), quoted(arena, path));
    add_sizes(&writer, &text, shape);
    text_add(&text, text_string(&writer.params));
    if (sketch->assume) {
        text_add_format(&text,
                        "# At other sizes the code raises. Without this line, `check` shows "
                        "where.\nassume: [\"%s\"]\n",
                        sketch->assume);
    }
    text_add_format(&text, "input:\n  shape: [%s]\n%s", shape,
                    sketch->numpy ? "  library: numpy\n" : "");
    for (size_t i = 0; i < sketch->opaque.count; i++) {
        names_add(arena, &writer.opaque, sketch->opaque.items[i]);
    }
    if (writer.opaque.count > 0) {
        text_add_format(
            &text, "# TODO: each of these is taken to keep its tensor's shape.\nopaque: [%s]\n",
            names_joined(arena, writer.opaque, ", "));
    }
    if (sketch->compares_tokens) {
        text_add_format(&text, "expect:\n  same_as:\n  - %s\n  - x" FIRST_FEATURE "(x.shape)\n",
                        call_text(&writer, survey->subject.callable, NEED_ARGUMENT));
    } else if (sketch->expect) {
        text_add_format(&text, "expect: %s\n", sketch->expect);
    }
    text_add(&text, "steps: |\n");
    for (size_t i = 0; i < writer.spec.copied.count; i++) {
        writer.spec.copied.items[i].in_spec += text.length;
    }
    writer.spec.copied_end += text.length;
    text_add(&text, writer.steps.data);
    writer.spec.text = text.data;
    return writer.spec;
}

static size_t offset_in_file(const SpecText *spec, size_t offset) {
    size_t line = spec->copied.count - 1;
    while (spec->copied.items[line].in_spec > offset) {
        line--;
    }
    return spec->copied.items[line].in_file + offset - spec->copied.items[line].in_spec;
}

Span place_in_file(const SpecText *spec, const Source *file, Span span) {
    bool is_copied = span.source && spec->copied.count > 0 && span.source != file &&
                     span.start >= spec->copied.items[0].in_spec && span.end < spec->copied_end &&
                     str_equal(span.source->text, spec->text);
    if (!is_copied) {
        return span;
    }
    size_t start = offset_in_file(spec, span.start), end = offset_in_file(spec, span.end);
    end = end < file->length ? end : file->length;
    return (Span){file, start < end ? start : end, end};
}
