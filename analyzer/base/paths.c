#include "analyzer/base/paths.h"

#include <string.h>

#include "analyzer/base/vec.h"

const char *path_join(Arena *arena, const char *folder, const char *name) {
    if (str_equal(folder, ".") || str_equal(folder, "./")) {
        return str_format(arena, "%s", name);
    }
    return str_format(arena, "%s%s%s", folder, str_ends_with(folder, "/") ? "" : "/", name);
}

const char *path_beside(Arena *arena, const char *path, const char *name) {
    const char *slash = strrchr(path, '/');
    int folder_length = slash && name[0] != '/' ? (int)(slash + 1 - path) : 0;
    return str_format(arena, "%.*s%s", folder_length, path, name);
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_tidy(Arena *arena, const char *path) {
    VEC(const char *) parts = {0};
    for (const char *at = path + strspn(path, "/"); *at; at += strspn(at, "/")) {
        const char *part = str_copy(arena, at, strcspn(at, "/"));
        at += strlen(part);
        if (str_equal(part, "..") && parts.count > 0 &&
            !str_equal(parts.items[parts.count - 1], "..")) {
            parts.count--;
        } else if (!str_equal(part, ".")) {
            VEC_PUSH(arena, parts, part);
        }
    }
    Text text = {.arena = arena};
    text_add(&text, path[0] == '/' ? "/" : "");
    for (size_t i = 0; i < parts.count; i++) {
        text_add_format(&text, "%s%s", i ? "/" : "", parts.items[i]);
    }
    return text.length ? text_string(&text) : ".";
}
