/* Moves, repeats and clips lines, train by train. */
#include "analyzer/coverage/line.h"

/* A train takes memory and is sorted later, so it costs as much as this many plain steps. */
enum {
    WORK_PER_TRAIN = 16
};

bool counting_spend(Counting *counting, Wide work) {
    counting->work_left = (int64_t)wide_max(-1, counting->work_left - work);
    return counting->work_left >= 0;
}

int64_t train_last(Train train) {
    return train.start + (train.count - 1) * train.period;
}

void line_add_train(Counting *counting, CountLine *line, Train train) {
    if (train.count > 0 && train.weight != 0 && counting_spend(counting, WORK_PER_TRAIN)) {
        VEC_PUSH(counting->arena, line->trains, train);
    }
}

static Train single(int64_t position, int64_t weight) {
    return (Train){position, 1, 1, weight};
}

void line_add_point(Counting *counting, CountLine *line, int64_t position, int64_t weight) {
    line_add_train(counting, line, single(position, weight));
    if (line->is_edges) {
        line_add_train(counting, line, single(position + 1, -weight));
    }
}

void line_add(Counting *counting, CountLine *line, CountLine more, int64_t factor, int64_t shift) {
    bool turns_edges = more.is_edges && factor < 0;
    for (size_t i = 0; i < more.trains.count; i++) {
        Train train = more.trains.items[i];
        train.start = (factor < 0 ? train_last(train) : train.start) * factor + shift + turns_edges;
        train.period = train.count > 1 ? train.period * (factor < 0 ? -factor : factor) : 1;
        train.weight = turns_edges ? -train.weight : train.weight;
        line_add_train(counting, line, train);
    }
}

/* Adds a train at each sum of a position of `a` and one of `b`. */
static void add_sums(Counting *counting, CountLine *line, Train a, Train b) {
    Train sums = {a.start + b.start, a.period, a.count, a.weight * b.weight};
    if (b.count > 1 && a.count > 1 &&
        (b.period == (Wide)a.period * a.count || a.period == (Wide)b.period * b.count)) {
        sums.period = a.period < b.period ? a.period : b.period;
        sums.count *= b.count;
        line_add_train(counting, line, sums);
        return;
    }
    if (a.count < b.count) {
        add_sums(counting, line, b, a);
        return;
    }
    for (int64_t i = 0; i < b.count && counting->work_left >= 0; i++) {
        sums.start = a.start + b.start + i * b.period;
        line_add_train(counting, line, sums);
    }
}

/* Copies side by side begin at each of the line's positions, and end `count` further on. */
static CountLine widen(Counting *counting, CountLine counts, Train copies) {
    CountLine edges = {.is_edges = true};
    for (size_t i = 0; i < counts.trains.count; i++) {
        Train train = counts.trains.items[i];
        add_sums(counting, &edges, train, single(copies.start, copies.weight));
        add_sums(counting, &edges, train, single(copies.start + copies.count, -copies.weight));
    }
    return edges;
}

CountLine line_repeat(Counting *counting, CountLine line, Train copies) {
    if (!line.is_edges && copies.period == 1 && copies.count > 1) {
        return widen(counting, line, copies);
    }
    CountLine repeated = {.is_edges = line.is_edges};
    for (size_t i = 0; i < line.trains.count; i++) {
        add_sums(counting, &repeated, line.trains.items[i], copies);
    }
    return repeated;
}

CountLine line_as_edges(Counting *counting, CountLine line) {
    return line.is_edges ? line : widen(counting, line, single(0, 1));
}

void line_merge(Counting *counting, CountLine *line, CountLine more) {
    if (more.is_edges != line->is_edges) {
        *line = line_as_edges(counting, *line);
        more = line_as_edges(counting, more);
    }
    line_add(counting, line, more, 1, 0);
}

static int64_t count_below(Train train, int64_t limit) {
    Wide count = wide_ceil_div((Wide)limit - train.start, train.period);
    return (int64_t)wide_max(0, wide_min(count, train.count));
}

CountLine line_clip(Counting *counting, CountLine line, int64_t start, int64_t end) {
    CountLine clipped = {.is_edges = line.is_edges};
    Wide before_start = 0;
    Wide before_end = 0;
    counting_spend(counting, line.trains.count);
    for (size_t i = 0; i < line.trains.count; i++) {
        Train train = line.trains.items[i];
        int64_t first = count_below(train, start);
        int64_t past = count_below(train, end);
        before_start += (Wide)first * train.weight;
        before_end += (Wide)past * train.weight;
        if (first < past) {
            train.start += first * train.period;
            train.count = past - first;
            line_add_train(counting, &clipped, train);
        }
    }
    if (line.is_edges) {
        line_add_train(counting, &clipped, single(start, (int64_t)before_start));
        line_add_train(counting, &clipped, single(end, (int64_t)-before_end));
    }
    return clipped;
}

int64_t line_total(CountLine line) {
    Wide twice = 0;
    for (size_t i = 0; i < line.trains.count; i++) {
        Train train = line.trains.items[i];
        /* An edge at x raises all the counts from x on, and the edges' weights add up to 0. */
        Wide each = line.is_edges ? -((Wide)train.start + train_last(train)) : 2;
        twice = wide_add(twice, wide_mul((Wide)train.weight * train.count, each));
    }
    return (int64_t)(twice / 2);
}
