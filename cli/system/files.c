#include "cli/system/files.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/spec/recognize.h"
#include "cli/text/words.h"

enum {
    FIRST_READ_BYTES = 4096,
    START_BYTES = 64 << 10,
    WRITER_WAIT_MILLISECONDS = 1000
};

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool has_yaml_extension(const char *path) {
    return has_extension(path, ".yaml") || has_extension(path, ".yml");
}

bool has_json_extension(const char *path) {
    return has_extension(path, ".json");
}

bool has_spec_extension(const char *path) {
    return has_yaml_extension(path) || has_json_extension(path);
}

static bool is_json_report(const Source *source) {
    Span all = {source, 0, source->length};
    return (spec_mentions_key(all, "layouts") && spec_mentions_key(all, "sizes")) ||
           (spec_mentions_key(all, "functions") && spec_mentions_key(all, "findings"));
}

bool looks_like_json_spec(const Source *source) {
    Span all = {source, 0, source->length};
    int keys = spec_mentions_key(all, "input") + spec_mentions_key(all, "steps") +
               (spec_mentions_key(all, "shape") || spec_mentions_key(all, "expect"));
    return keys >= 2 && !is_json_report(source);
}

bool is_disguised(Arena *arena, const char *path) {
    struct stat status;
    if (!has_spec_extension(path) || lstat(path, &status) != 0 || !S_ISLNK(status.st_mode)) {
        return false;
    }
    const char *target = path_resolve(arena, path);
    return target ? !has_spec_extension(target) : stat(path, &status) == 0;
}

Span file_span(Arena *arena, const char *path) {
    return (Span){source_new(arena, path, "", 0), 0, 0};
}

/* Gives 0 or an errno value. */
static int read_all(Arena *arena, int descriptor, size_t expected, Bytes *bytes) {
    size_t capacity = expected + FIRST_READ_BYTES;
    size_t length = 0;
    char *data = arena_alloc(arena, capacity + 1, 1);
    for (;;) {
        ssize_t count = read(descriptor, data + length, capacity - length);
        if (count == 0) {
            *bytes = (Bytes){data, length};
            return 0;
        }
        if (count < 0) {
            return errno;
        }
        length += (size_t)count;
        if (length > MAX_SOURCE_BYTES) {
            return EFBIG;
        }
        if (length == capacity) {
            capacity = 2 * capacity < MAX_SOURCE_BYTES ? 2 * capacity : MAX_SOURCE_BYTES + 1;
            data = memcpy(arena_alloc(arena, capacity + 1, 1), data, length);
        }
    }
}

static int read_path(Arena *arena, const char *path, Bytes *bytes) {
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0) {
        return errno;
    }
    struct stat status = {0};
    fstat(descriptor, &status);
    if (!S_ISREG(status.st_mode)) {
        /* A pipe that no one opens for writing then reads as empty, instead of hanging. */
        poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, WRITER_WAIT_MILLISECONDS);
        fcntl(descriptor, F_SETFL, 0);
    }
    int fault = status.st_size > MAX_SOURCE_BYTES
                    ? EFBIG
                    : read_all(arena, descriptor, (size_t)status.st_size, bytes);
    close(descriptor);
    return fault;
}

static const char *fault_text(Arena *arena, int fault) {
    if (fault == EFBIG) {
        return str_format(arena, "it is larger than the limit of %s",
                          str_from_bytes(arena, MAX_SOURCE_BYTES));
    }
    return strerror(fault);
}

static bool read_into(Arena *arena, Arena *error_arena, const char *path, Bytes *bytes,
                      Error *error) {
    int fault = path ? read_path(arena, path, bytes) : read_all(arena, STDIN_FILENO, 0, bytes);
    return !fault || error_set(error, error_arena, file_span(error_arena, path ? path : STDIN_PATH),
                               "cannot read the file: %s", fault_text(error_arena, fault));
}

bool file_read(Arena *arena, const char *path, Bytes *bytes, Error *error) {
    return read_into(arena, arena, path, bytes, error);
}

const Source *file_read_source(Arena *arena, const char *path, Error *error) {
    if (path && is_disguised(arena, path)) {
        error_set(
            error, arena, file_span(arena, path),
            "this is a link to a file that is not named like YAML or JSON, so it is not read");
        return NULL;
    }
    Arena *scratch = arena_child(arena);
    Bytes bytes = {0};
    const Source *source = NULL;
    if (read_into(scratch, arena, path, &bytes, error)) {
        source = source_decode(arena, path ? path : STDIN_PATH, bytes.data, bytes.length, error);
    }
    arena_free(scratch);
    return source;
}

bool file_start_lacks(const char *path, const char *word) {
    char start[START_BYTES + 1];
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    ssize_t length = read(descriptor, start, START_BYTES);
    close(descriptor);
    size_t kept = 0;
    for (ssize_t i = 0; i < length; i++) {
        start[kept] = (char)tolower((unsigned char)start[i]);
        kept += start[i] != '\0';
    }
    start[kept] = '\0';
    return length >= 0 && !strstr(start, word);
}

bool starts_like_spec(const char *path) {
    return !file_start_lacks(path, "shape") && !file_start_lacks(path, "steps") &&
           !file_start_lacks(path, "input");
}

const char *path_resolve(Arena *arena, const char *path) {
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? str_format(arena, "%s", resolved) : NULL;
}

const char *path_resolve_folder(Arena *arena, const char *folder) {
    const char *resolved = path_resolve(arena, folder);
    if (!resolved) {
        return "";
    }
    return str_ends_with(resolved, "/") ? resolved : str_format(arena, "%s/", resolved);
}

const char *path_from(Arena *arena, const char *other, const char *file) {
    const char *from = path_resolve(arena, path_beside(arena, other, "."));
    const char *to = path_resolve(arena, path_beside(arena, file, "."));
    if (!from || !to) {
        return file;
    }
    Strings up = split_words(arena, from, "/");
    Strings down = split_words(arena, to, "/");
    size_t shared = 0;
    while (shared < up.count && shared < down.count &&
           str_equal(up.items[shared], down.items[shared])) {
        shared++;
    }
    Text text = {.arena = arena};
    for (size_t i = shared; i < up.count; i++) {
        text_add(&text, "../");
    }
    for (size_t i = shared; i < down.count; i++) {
        text_add_format(&text, "%s/", down.items[i]);
    }
    text_add(&text, path_name(file));
    return text_string(&text);
}

/* Why the path cannot be taken for Python source, or NULL. */
static const char *python_objection(Arena *arena, const char *path) {
    if (!str_ends_with(path, ".py")) {
        return "its name does not end in .py";
    }
    const char *resolved = path_resolve(arena, path);
    struct stat status;
    if (!resolved || stat(resolved, &status) != 0 || access(resolved, R_OK) != 0) {
        return strerror(errno);
    }
    if (!str_ends_with(resolved, ".py")) {
        return "it is a link to a file whose name does not end in .py";
    }
    return S_ISREG(status.st_mode) ? NULL : "it is not a regular file";
}

const Source *file_read_python(Arena *arena, const char *path, Span named_at, Error *error) {
    const char *objection = python_objection(arena, path);
    if (objection) {
        error_set(error, arena, named_at, "cannot read `%s` as Python: %s", path, objection);
        return NULL;
    }
    return file_read_source(arena, path, error);
}
