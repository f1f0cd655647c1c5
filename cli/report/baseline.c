/* An old report may be large, so it is skimmed for names and peaks and no tree is built. */
#include "cli/report/baseline.h"

#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_parse.h>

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
    Baseline *baseline;
    bool has_layouts;
    OldLayout layout;
    Text path; /* to the value at hand, such as ".layouts[.memory.peak_bytes" */
    size_t depth, path_lengths[MAX_JSON_DEPTH + 1]; /* to each object or array that is open */
} Skim;

static bool is_at(const Skim *skim, const char *path) {
    return skim->path.length == strlen(path) &&
           memcmp(text_string(&skim->path), path, skim->path.length) == 0;
}

static void shorten_path(Skim *skim) {
    skim->path.length = skim->path_lengths[skim->depth];
}

static int on_key(void *context, const unsigned char *key, size_t length) {
    Skim *skim = context;
    shorten_path(skim);
    text_add_char(&skim->path, '.');
    text_add_bytes(&skim->path, (const char *)key, length);
    return true;
}

static int on_open_object(void *context) {
    Skim *skim = context;
    if (is_at(skim, ".layouts[")) {
        skim->layout = (OldLayout){
            .file = "", .order = skim->baseline->layouts.count, .peak = -1, .worst = -1};
    }
    if (skim->depth == MAX_JSON_DEPTH) {
        return false;
    }
    skim->path_lengths[++skim->depth] = skim->path.length;
    return true;
}

static int on_open_array(void *context) {
    Skim *skim = context;
    skim->has_layouts = skim->has_layouts || is_at(skim, ".layouts");
    int opened = on_open_object(skim);
    text_add_char(&skim->path, '[');
    return opened;
}

static int on_close(void *context) {
    Skim *skim = context;
    shorten_path(skim);
    skim->depth--;
    if (!is_at(skim, ".layouts[")) {
        return true;
    }
    VEC_PUSH(skim->arena, skim->baseline->layouts, skim->layout);
    return skim->layout.name && skim->layout.peak >= 0;
}

static int on_string(void *context, const unsigned char *text, size_t length) {
    Skim *skim = context;
    if (is_at(skim, ".layouts[.name")) {
        skim->layout.name = str_copy(skim->arena, (const char *)text, length);
    } else if (is_at(skim, ".layouts[.file")) {
        skim->layout.file = str_copy(skim->arena, (const char *)text, length);
    }
    return true;
}

/* A peak may pass 64 bits. */
static bool read_count(const char *digits, size_t length, Wide *count) {
    size_t i = 0;
    for (*count = 0; i < length && digits[i] >= '0' && digits[i] <= '9'; i++) {
        *count = wide_add(wide_mul(*count, 10), digits[i] - '0');
    }
    return i == length;
}

static int on_number(void *context, const char *digits, size_t length) {
    Skim *skim = context;
    if (is_at(skim, ".layouts[.memory.worst.peak_bytes")) {
        return read_count(digits, length, &skim->layout.worst);
    }
    return !is_at(skim, ".layouts[.memory.peak_bytes") ||
           read_count(digits, length, &skim->layout.peak);
}

/* YAJL does not check its allocations, so they come from the arena, each after its size. */
static void *allocate(void *arena, size_t bytes) {
    Wide *block = arena_alloc(arena, 1, sizeof(Wide) + bytes);
    block[0] = bytes;
    return block + 1;
}

static void *reallocate(void *arena, void *old, size_t bytes) {
    void *grown = allocate(arena, bytes);
    return old ? memcpy(grown, old, (size_t)wide_min(((Wide *)old)[-1], bytes)) : grown;
}

static void leave_to_arena(void *arena, void *memory) {
    (void)arena;
    (void)memory;
}

/* Gives false and the place of the fault if the text is not JSON, or a layout lacks its figures. */
static bool skim_report(Skim *skim, const Source *source, size_t *offset) {
    static const yajl_callbacks CALLBACKS = {.yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_open_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_close,
                                             .yajl_start_array = on_open_array,
                                             .yajl_end_array = on_close};
    yajl_alloc_funcs memory = {allocate, reallocate, leave_to_arena, skim->arena};
    yajl_handle parser = yajl_alloc(&CALLBACKS, &memory, skim);
    bool read =
        yajl_parse(parser, (const unsigned char *)source->text, source->length) == yajl_status_ok;
    *offset = yajl_get_bytes_consumed(parser);
    return read && yajl_complete_parse(parser) == yajl_status_ok;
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
    Skim skim = {.arena = arena, .baseline = ARENA_NEW(arena, Baseline), .path.arena = arena};
    size_t offset = 0;
    bool read = skim_report(&skim, source, &offset);
    if (!read || !skim.has_layouts) {
        offset = read ? 0 : offset;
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
