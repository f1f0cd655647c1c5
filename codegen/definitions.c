#include "codegen/definitions.h"

#include <ctype.h>
#include <string.h>

static const HelperDefinition SIZE_HELPERS[] = {
    {"floor_div", "/* Python's a // b, and 0 where b is 0. */\n"
                  "static inline int64_t $floor_div(int64_t a, int64_t b) {\n"
                  "    return b == 0 ? 0 : a / b - (a % b != 0 && (a < 0) != (b < 0));\n"
                  "}\n"},
    {"floor_mod", "/* Python's a % b, and 0 where b is 0. */\n"
                  "static inline int64_t $floor_mod(int64_t a, int64_t b) {\n"
                  "    const int64_t rest = b == 0 ? 0 : a % b;\n"
                  "    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;\n"
                  "}\n"},
    {"min", "static inline int64_t $min(int64_t a, int64_t b) {\n"
            "    return a < b ? a : b;\n"
            "}\n"},
    {"max", "static inline int64_t $max(int64_t a, int64_t b) {\n"
            "    return a > b ? a : b;\n"
            "}\n"},
    {"isqrt", "/* The square root, rounded down. */\n"
              "static inline int64_t $isqrt(int64_t a) {\n"
              "    int64_t root = 0;\n"
              "    for (int64_t bit = INT64_C(1) << 31; bit > 0; bit /= 2) {\n"
              "        root += root + bit <= a / (root + bit) ? bit : 0;\n"
              "    }\n"
              "    return root;\n"
              "}\n"},
};

Definitions *definitions_new(Arena *arena, const char *prefix) {
    Definitions *definitions = ARENA_NEW(arena, Definitions);
    *definitions = (Definitions){.arena = arena, .prefix = prefix};
    for (size_t i = 0; i < COUNT_OF(SIZE_HELPERS); i++) {
        definitions_add(definitions, SIZE_HELPERS[i].name, SIZE_HELPERS[i].code);
    }
    return definitions;
}

static const HelperDefinition *find(const Definitions *definitions, const char *name) {
    for (size_t i = 0; i < definitions->items.count; i++) {
        if (str_equal(definitions->items.items[i].name, name)) {
            return &definitions->items.items[i];
        }
    }
    return NULL;
}

static const char *spell_out(const Definitions *definitions, const char *name, const char *code) {
    Text text = {.arena = definitions->arena};
    if (definitions->on_device) {
        text_add(&text, str_starts_with(code, "static const ") ? "__device__ " : "");
        code = code_for_device(definitions->arena, code, "__device__");
    }
    for (const char *at = code; *at; at++) {
        if (*at == '$' || *at == '@') {
            text_add(&text, *at == '$' ? definitions->prefix : name);
        } else {
            text_add_char(&text, *at);
        }
    }
    return text_string(&text);
}

const char *definitions_add(Definitions *definitions, const char *name, const char *code) {
    const char *full_name = str_format(definitions->arena, "%s%s", definitions->prefix, name);
    if (!find(definitions, full_name)) {
        HelperDefinition definition = {full_name, spell_out(definitions, full_name, code)};
        VEC_PUSH(definitions->arena, definitions->items, definition);
    }
    return full_name;
}

const char *definitions_add_numbered(Definitions *definitions, const char *stem, const char *code) {
    Arena *arena = definitions->arena;
    for (int number = 1;; number++) {
        const char *name = number == 1 ? stem : str_format(arena, "%s%d", stem, number);
        const char *full_name = str_format(arena, "%s%s", definitions->prefix, name);
        const HelperDefinition *old = find(definitions, full_name);
        if (!old || str_equal(old->code, spell_out(definitions, full_name, code))) {
            return definitions_add(definitions, name, code);
        }
    }
}

static bool is_in_identifier(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

bool code_mentions(const char *code, const char *identifier) {
    size_t wanted = strlen(identifier);
    for (const char *at = code; *at;) {
        const char *comment_end = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
        if (comment_end) {
            at = comment_end + 2;
            continue;
        }
        size_t length = 0;
        while (is_in_identifier(at[length])) {
            length++;
        }
        if (length == wanted && memcmp(at, identifier, length) == 0) {
            return true;
        }
        at += length ? length : 1;
    }
    return false;
}

const char *code_replace(Arena *arena, const char *code, const char *old, const char *new) {
    Text text = {.arena = arena};
    for (const char *at; (at = strstr(code, old)); code = at + strlen(old)) {
        text_add_bytes(&text, code, (size_t)(at - code));
        text_add(&text, new);
    }
    text_add(&text, code);
    return text_string(&text);
}

const char *code_for_device(Arena *arena, const char *code, const char *qualifier) {
    return code_replace(arena, code, "static inline ",
                        str_format(arena, "%s static inline ", qualifier));
}

void definitions_write(const Definitions *definitions, const char *code, Writer *writer) {
    size_t count = definitions->items.count;
    const HelperDefinition *items = definitions->items.items;
    bool *needed = ARENA_ARRAY(definitions->arena, bool, count);
    for (size_t i = count; i-- > 0;) {
        needed[i] = code_mentions(code, items[i].name);
        for (size_t user = i + 1; user < count && !needed[i]; user++) {
            needed[i] = needed[user] && code_mentions(items[user].code, items[i].name);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (needed[i] && str_ends_with(items[i].name, "_VERSION")) {
            writer_add(
                writer,
                "/* A helper may serve only a version of the kernel that the flags leave out. */\n"
                "#ifdef __clang__\n"
                "#pragma clang diagnostic ignored \"-Wunused-function\"\n"
                "#endif\n");
            writer_blank(writer);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (needed[i]) {
            writer_add(writer, items[i].code);
            if (str_ends_with(items[i].code, "\n")) {
                writer_blank(writer);
            }
        }
    }
}

void write_static_function(Writer *writer, const char *head, const char *const *maybe_unused,
                           const Writer *body) {
    writer_open(writer, "static %s", writer_expand(writer, head));
    for (; *maybe_unused; maybe_unused++) {
        if (code_mentions(head, *maybe_unused) &&
            !code_mentions(writer_string(body), *maybe_unused)) {
            writer_line(writer, "(void)%s;", *maybe_unused);
        }
    }
    writer_add(writer, writer_string(body));
    writer_close(writer);
    writer_blank(writer);
}
