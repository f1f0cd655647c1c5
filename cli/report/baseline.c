/* An old report may be large, so it is skimmed for names and peaks and no tree is built. */
#include "cli/report/baseline.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/base/unicode.h"

enum {
    MAX_JSON_DEPTH = 64
};

typedef struct {
    const char *name, *file;
    size_t order;
    Wide peak, worst; /* -1 if it is not given */
    bool seen;
    bool paired; /* with the layout that starts at `paired_at` in the same file */
    size_t paired_at;
} OldLayout;

struct Baseline {
    VEC(OldLayout) layouts; /* by name, then by file, then in order */
};

typedef struct {
    Arena *arena;
    const char *at;
    int depth;
    bool has_layouts;
    Baseline *baseline;
    OldLayout layout;
} Skim;

/* Reads the value of one member, or of one item if `key` is NULL. */
typedef bool MemberReader(Skim *skim, const char *key);

static bool take(Skim *skim, char mark) {
    skim->at += strspn(skim->at, " \t\r\n");
    bool found = *skim->at == mark;
    skim->at += found && mark;
    return found;
}

static uint32_t hex_unit(const char *digits) {
    char hex[5] = {0};
    memcpy(hex, digits, strnlen(digits, 4));
    return strspn(hex, "0123456789abcdefABCDEF") == 4 ? (uint32_t)strtoul(hex, NULL, 16) : 0;
}

/* Gives 0 for an escape that JSON lacks. */
static uint32_t take_escape(Skim *skim) {
    static const char LETTERS[] = "\"\\/bfnrt";
    const char *letter = *skim->at ? strchr(LETTERS, *skim->at) : NULL;
    if (letter) {
        skim->at++;
        return (unsigned char)"\"\\/\b\f\n\r\t"[letter - LETTERS];
    }
    uint32_t value = *skim->at == 'u' ? hex_unit(skim->at + 1) : 0;
    skim->at += value ? 5 : 0;
    uint32_t low = str_starts_with(skim->at, "\\u") ? hex_unit(skim->at + 2) : 0;
    if (value >> 10 == 0xD800 >> 10 && low >> 10 == 0xDC00 >> 10) {
        skim->at += 6;
        return 0x10000 + ((value & 0x3FF) << 10) + (low & 0x3FF);
    }
    return value;
}

static const char *take_string(Skim *skim) {
    Text text = {.arena = skim->arena};
    for (bool open = take(skim, '"'); open && *skim->at;) {
        size_t length = strcspn(skim->at, "\"\\");
        text_add_bytes(&text, skim->at, length);
        skim->at += length;
        if (take(skim, '"')) {
            return text_string(&text);
        }
        uint32_t escaped = take(skim, '\\') ? take_escape(skim) : 0;
        text_add_code_point(&text, escaped);
        open = escaped != 0;
    }
    return NULL;
}

static bool take_members(Skim *skim, const char *brackets, MemberReader *read) {
    if (!take(skim, brackets[0]) || ++skim->depth > MAX_JSON_DEPTH) {
        return false;
    }
    for (bool first = true; !take(skim, brackets[1]); first = false) {
        if (!first && !take(skim, ',')) {
            return false;
        }
        const char *key = brackets[0] == '{' ? take_string(skim) : NULL;
        if ((brackets[0] == '{' && !(key && take(skim, ':'))) || !read(skim, key)) {
            return false;
        }
    }
    skim->depth--;
    return true;
}

static bool skip_value(Skim *skim, const char *key) {
    (void)key;
    skim->at += strspn(skim->at, " \t\r\n");
    if (!strchr("\"[{", *skim->at)) {
        size_t length = strspn(skim->at, "0123456789+-.Eaeflnrstu");
        skim->at += length;
        return length > 0;
    }
    ArenaMark mark = arena_mark(skim->arena);
    bool read = *skim->at == '"' ? take_string(skim) != NULL
                                 : take_members(skim, *skim->at == '[' ? "[]" : "{}", skip_value);
    arena_rewind(skim->arena, mark);
    return read;
}

static bool take_count(Skim *skim, Wide *count) {
    skim->at += strspn(skim->at, " \t\r\n");
    const char *start = skim->at;
    for (*count = 0; isdigit((unsigned char)*skim->at); skim->at++) {
        *count = wide_add(wide_mul(*count, 10), *skim->at - '0');
    }
    return skim->at > start;
}

static bool read_worst(Skim *skim, const char *key) {
    return str_equal(key, "peak_bytes") ? take_count(skim, &skim->layout.worst)
                                        : skip_value(skim, key);
}

static bool read_memory(Skim *skim, const char *key) {
    if (str_equal(key, "worst") && skim->at[strspn(skim->at, " \t\r\n")] == '{') {
        return take_members(skim, "{}", read_worst);
    }
    return str_equal(key, "peak_bytes") ? take_count(skim, &skim->layout.peak)
                                        : skip_value(skim, key);
}

static bool read_layout_member(Skim *skim, const char *key) {
    const char **field = str_equal(key, "name")   ? &skim->layout.name
                         : str_equal(key, "file") ? &skim->layout.file
                                                  : NULL;
    if (field) {
        *field = take_string(skim);
        return *field != NULL;
    }
    return str_equal(key, "memory") ? take_members(skim, "{}", read_memory) : skip_value(skim, key);
}

static bool read_layout(Skim *skim, const char *key) {
    (void)key;
    skim->layout =
        (OldLayout){.file = "", .order = skim->baseline->layouts.count, .peak = -1, .worst = -1};
    if (!take_members(skim, "{}", read_layout_member) || !skim->layout.name ||
        skim->layout.peak < 0) {
        return false;
    }
    VEC_PUSH(skim->arena, skim->baseline->layouts, skim->layout);
    return true;
}

static bool read_report(Skim *skim, const char *key) {
    bool is_layouts = str_equal(key, "layouts");
    skim->has_layouts = skim->has_layouts || is_layouts;
    return is_layouts ? take_members(skim, "[]", read_layout) : skip_value(skim, key);
}

static const char *without_dot(const char *path) {
    return path + (str_starts_with(path, "./") ? 2 : 0);
}

static int compare_layouts(const void *a_item, const void *b_item) {
    const OldLayout *a = a_item;
    const OldLayout *b = b_item;
    int order = strcmp(a->name, b->name);
    order = order ? order : strcmp(without_dot(a->file), without_dot(b->file));
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

Baseline *baseline_read(Arena *arena, const char *path, const char *bytes, size_t length,
                        Error *error) {
    const Source *source = source_decode(arena, path, bytes, length, error);
    if (!source) {
        return NULL;
    }
    Skim skim = {.arena = arena, .at = source->text, .baseline = ARENA_NEW(arena, Baseline)};
    bool read = take_members(&skim, "{}", read_report) && take(&skim, '\0');
    if (!read || !skim.has_layouts) {
        size_t offset = read ? 0 : (size_t)(skim.at - source->text);
        error_set(error, arena, (Span){source, offset, offset}, "this is not a report in JSON");
        error->help = "make one with `mullion report --format json`";
        return NULL;
    }
    if (skim.baseline->layouts.count > 0) {
        qsort(skim.baseline->layouts.items, skim.baseline->layouts.count, sizeof(OldLayout),
              compare_layouts);
    }
    return skim.baseline;
}

/* The first layout of that name from that file on, or NULL. */
static OldLayout *first_from(const Baseline *baseline, const char *name, const char *file) {
    OldLayout wanted = {.name = name, .file = file};
    size_t low = 0;
    for (size_t high = baseline->layouts.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_layouts(&baseline->layouts.items[middle], &wanted) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    bool found =
        low < baseline->layouts.count && str_equal(baseline->layouts.items[low].name, name);
    return found ? &baseline->layouts.items[low] : NULL;
}

static OldLayout *find_old(const Baseline *baseline, const Spec *spec) {
    const OldLayout *end = baseline->layouts.items + baseline->layouts.count;
    const char *name = spec->name.text;
    const char *file = without_dot(spec->source->path);
    /* Layouts of one name in one file, such as those named after it, pair off in order. */
    for (OldLayout *old = first_from(baseline, name, file);
         old && old < end && str_equal(old->name, name) && str_equal(without_dot(old->file), file);
         old++) {
        if (!old->paired || old->paired_at == spec->span.start) {
            old->seen = old->paired = true;
            old->paired_at = spec->span.start;
            return old;
        }
    }
    OldLayout *moved = first_from(baseline, name, "");
    if (!moved || (moved + 1 < end && str_equal(moved[1].name, name)) ||
        str_equal(without_dot(moved->file), file)) {
        return NULL;
    }
    moved->seen = true;
    return moved;
}

PeakChange baseline_compare(Baseline *baseline, const Analysis *analysis,
                            const Overview *overview) {
    const OldLayout *old = baseline->layouts.count ? find_old(baseline, analysis->spec) : NULL;
    return (PeakChange){.is_new = !old,
                        .before = old ? wide_max(old->peak, old->worst) : 0,
                        .after = wide_max(overview->peak_bytes, overview->worst.peak_bytes)};
}

bool peak_change_exceeds(PeakChange change, double share) {
    Wide growth = change.after - change.before;
    return !change.is_new && growth > 0 &&
           (change.before == 0 || (double)growth / (double)change.before > share);
}

const char *peak_change_text(Arena *arena, PeakChange change) {
    if (change.is_new || change.before == change.after) {
        return change.is_new ? "new" : "unchanged";
    }
    const char *both = str_format(arena, "%s -> %s", str_from_bytes(arena, change.before),
                                  str_from_bytes(arena, change.after));
    if (change.before == 0) {
        return both;
    }
    double percent = 100 * (double)(change.after - change.before) / (double)change.before;
    return str_format(arena, percent > -0.1 && percent < 0.1 ? "%+.1g%% (%s)" : "%+.1f%% (%s)",
                      percent, both);
}

Strings baseline_unseen(const Baseline *baseline, Arena *arena) {
    Strings names = {0};
    for (size_t i = 0; i < baseline->layouts.count; i++) {
        if (!baseline->layouts.items[i].seen) {
            VEC_PUSH(arena, names, baseline->layouts.items[i].name);
        }
    }
    return names;
}
