/* Sums up each input axis's line in buckets, and follows the axis forwards to its first windows. */
#include "analyzer/coverage/profile.h"

#include "analyzer/coverage/reads.h"
#include "analyzer/index/windows.h"

typedef struct AxisDetail {
    CountLine line;
    Path *path;
    Windows windows;
    int64_t origin; /* the input position of the windowed axis's first element */
    bool in_order;  /* each of its other elements is the input's next */
} AxisDetail;

/* The input axis that each axis of a tensor still is, or NULL. */
typedef struct {
    AxisProfile *profiles[MAX_RANK];
    AxisDetail *details[MAX_RANK];
} Followed;

static int64_t fixed(Sym e) {
    return (int64_t)sym_value(e);
}

static void record_windows(AxisProfile *profile, AxisDetail *detail, Windows windows) {
    profile->windowed = true;
    profile->window_count = fixed(windows.count);
    profile->window_size = fixed(windows.size);
    profile->window_step = fixed(windows.step);
    profile->window_dilation = fixed(windows.dilation);
    detail->windows = windows;
}

static void record_cut(AxisProfile *profile, AxisDetail *detail, Sym count, Sym size) {
    Windows rows = {.count = count, .size = size, .step = size, .starts = STARTS_EVEN};
    rows.dilation = sym_int(sym_pool(size), 1);
    rows.last_start = sym_mul(sym_add_int(count, -1), size);
    record_windows(profile, detail, rows);
}

static Followed follow_reshape(Path *path, const Followed *before, const Move *move) {
    Followed after = {0};
    AxisGroups groups = reshape_groups(path, move);
    for (int g = 0; g < groups.count; g++) {
        AxisGroup group = groups.items[g];
        if (group.from_end - group.from_start != 1 || !before->profiles[group.from_start]) {
            continue;
        }
        AxisProfile *profile = before->profiles[group.from_start];
        AxisDetail *detail = before->details[group.from_start];
        const Sym *sizes = move->to.sizes + group.to_start;
        if (group.to_end - group.to_start == 1) {
            after.profiles[group.to_start] = profile;
            after.details[group.to_start] = detail;
        } else if (group.to_end - group.to_start == 2) {
            record_cut(profile, detail, sizes[0], sizes[1]);
        }
    }
    return after;
}

static void follow_along_axis(Path *path, Followed *followed, const Move *move) {
    AxisProfile *profile = followed->profiles[move->axis];
    AxisDetail *detail = followed->details[move->axis];
    if (!profile) {
        return;
    }
    if (move->kind == MOVE_PAD) {
        profile->pad_before += (int64_t)wide_max(0, sym_value(move->pad.before));
        profile->pad_after += (int64_t)wide_max(0, sym_value(move->pad.after));
        detail->origin -= fixed(move->pad.before);
    } else if (move->kind == MOVE_SLICE && sym_is_int(move->slice.step, 1)) {
        detail->origin += fixed(move->slice.start);
    } else if (move->kind == MOVE_WINDOW) {
        record_windows(profile, detail, windows_of(path, move));
        followed->profiles[move->axis] = NULL;
    } else {
        detail->in_order = false;
    }
}

static Followed follow(Path *path, Followed followed, const Move *move) {
    Followed after = {0};
    switch (move->kind) {
    case MOVE_PERMUTE:
        for (int axis = 0; axis < move->to.rank; axis++) {
            after.profiles[axis] = followed.profiles[move->order[axis]];
            after.details[axis] = followed.details[move->order[axis]];
        }
        return after;
    case MOVE_RESHAPE:
        return follow_reshape(path, &followed, move);
    case MOVE_PAD:
    case MOVE_SLICE:
    case MOVE_WINDOW:
    case MOVE_ROLL:
    case MOVE_PICK:
    case MOVE_RESIZE:
        follow_along_axis(path, &followed, move);
        return followed;
    case MOVE_VALUE:
    case MOVE_TO_REAL:
        return followed;
    default:
        return after;
    }
}

static ReadBuckets buckets_of(Counting *counting, CountLine line, int64_t start, int64_t end,
                              size_t most) {
    ReadBuckets buckets = {0};
    Wide length = (Wide)end - start;
    Wide count = wide_min(length, most);
    for (Wide i = 0; i < count; i++) {
        int64_t from = start + (int64_t)(length * i / count);
        int64_t to = start + (int64_t)(length * (i + 1) / count);
        LineSummary summary = line_summary(counting, line, from, to);
        if (counting->work_left < 0) {
            return (ReadBuckets){0};
        }
        VEC_PUSH(counting->arena, buckets,
                 (ReadBucket){from, to, summary.fewest, summary.most, summary.zeros});
    }
    return buckets;
}

/* Finds by bisection the longest stretch at each end whose counts add up to 0. */
static void find_dropped_ends(Counting *counting, AxisProfile *profile, CountLine line) {
    for (int at_end = 0; at_end <= 1; at_end++) {
        int64_t fewest = 0;
        int64_t most = profile->unread;
        while (fewest < most && counting->work_left >= 0) {
            int64_t tried = most - (most - fewest) / 2;
            int64_t start = at_end ? profile->length - tried : 0;
            if (line_total(line_clip(counting, line, start, start + tried)) == 0) {
                fewest = tried;
            } else {
                most = tried - 1;
            }
        }
        *(at_end ? &profile->dropped_after : &profile->dropped_before) = fewest;
    }
}

static void add_reads(Arena *arena, AxisProfile *profile, CountLine line, size_t max_buckets) {
    Counting counting = {arena, READS_WORK_LIMIT};
    profile->buckets =
        buckets_of(&counting, line, 0, profile->length, max_buckets ? max_buckets : 1);
    for (size_t i = 0; i < profile->buckets.count; i++) {
        profile->most = (int64_t)wide_max(profile->most, profile->buckets.items[i].most);
        profile->unread += profile->buckets.items[i].unread;
    }
    find_dropped_ends(&counting, profile, line);
    profile->known = counting.work_left >= 0;
}

const AxisProfile *axis_profiles_of(Arena *arena, Path *path, const Step *result,
                                    size_t max_buckets) {
    Route route = route_to(arena, result);
    const Shape *shape = &route.input->tensor.shape;
    AxisProfile *profiles = ARENA_ARRAY(arena, AxisProfile, (size_t)shape->rank);
    Reads reads =
        reads_of(arena, path, route, (ReadsOptions){.from_input = true, .joins_halves = true});
    Followed followed = {0};
    for (int axis = 0; axis < shape->rank; axis++) {
        AxisDetail *detail = ARENA_NEW(arena, AxisDetail);
        *detail = (AxisDetail){.path = path, .in_order = true};
        profiles[axis] = (AxisProfile){.length = fixed(shape->sizes[axis]), .detail = detail};
        followed.profiles[axis] = &profiles[axis];
        followed.details[axis] = detail;
        for (size_t i = 0; i < reads.groups.count; i++) {
            const ReadGroup *group = &reads.groups.items[i];
            if (group->known && group->axes == (uint64_t)1 << axis) {
                detail->line = group->line;
                add_reads(arena, &profiles[axis], group->line, max_buckets);
            }
        }
    }
    for (size_t i = 0; i < route.count; i++) {
        followed = follow(path, followed, route.links[i].move);
    }
    return profiles;
}

ReadBuckets axis_reads_between(Arena *arena, const AxisProfile *profile, int64_t start, int64_t end,
                               size_t max_buckets) {
    Counting counting = {arena, READS_WORK_LIMIT};
    return buckets_of(&counting, profile->detail->line, start, end,
                      profile->known ? max_buckets : 0);
}

bool axis_window_start(const AxisProfile *profile, int64_t window, int64_t *start) {
    const AxisDetail *detail = profile->detail;
    if (!profile->windowed || !detail->in_order) {
        return false;
    }
    Sym index = sym_int(path_pool(detail->path), window);
    *start = detail->origin + fixed(windows_start(detail->path, &detail->windows, index));
    return true;
}
