/*
 * Visits a line's edges in order. Between two places at which a train begins or ends, the edges
 * repeat with the trains' common period, so only the first and last periods are visited: the
 * counts there are the lowest and highest, and have zeros in between only if they do not drift.
 */
#include <stdlib.h>

#include "analyzer/coverage/line.h"

enum {
    WORK_PER_EDGE = 2
};

typedef struct {
    int64_t next, last, period, weight;
} Running;

typedef struct {
    Counting *counting;
    const Train *waiting, *waiting_end; /* by their starts */
    Running *heap;                      /* by their next positions */
    size_t running;
    int64_t position, count; /* the count takes in the edges at the position */
    LineSummary summary;
    CountLine *runs; /* if set, it gets each run of equal counts, and nothing is skipped */
} Sweep;

static int by_start(const void *a, const void *b) {
    int64_t first = ((const Train *)a)->start;
    int64_t second = ((const Train *)b)->start;
    return (first > second) - (first < second);
}

static int ascending(const void *a, const void *b) {
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static void heap_push(Sweep *sweep, Running train) {
    size_t at = sweep->running++;
    for (; at > 0 && sweep->heap[(at - 1) / 2].next > train.next; at = (at - 1) / 2) {
        sweep->heap[at] = sweep->heap[(at - 1) / 2];
    }
    sweep->heap[at] = train;
}

static Running heap_pop(Sweep *sweep) {
    Running *heap = sweep->heap;
    Running first = heap[0];
    Running moved = heap[--sweep->running];
    size_t at = 0;
    for (size_t child = 1; child < sweep->running; child = 2 * at + 1) {
        child += child + 1 < sweep->running && heap[child + 1].next < heap[child].next;
        if (moved.next <= heap[child].next) {
            break;
        }
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = moved;
    return first;
}

static void pass_edge(Sweep *sweep, Running train) {
    sweep->count += train.weight;
    counting_spend(sweep->counting, WORK_PER_EDGE);
    if (train.next < train.last) {
        train.next += train.period;
        heap_push(sweep, train);
    }
}

static void pass_edges_here(Sweep *sweep) {
    while (sweep->running > 0 && sweep->heap[0].next == sweep->position) {
        pass_edge(sweep, heap_pop(sweep));
    }
    while (sweep->waiting != sweep->waiting_end && sweep->waiting->start == sweep->position) {
        Train train = *sweep->waiting++;
        pass_edge(sweep, (Running){train.start, train_last(train), train.period, train.weight});
    }
}

static void record_run(Sweep *sweep, int64_t length) {
    LineSummary *summary = &sweep->summary;
    summary->fewest = sweep->count < summary->fewest ? sweep->count : summary->fewest;
    summary->most = sweep->count > summary->most ? sweep->count : summary->most;
    summary->zeros += sweep->count == 0 ? length : 0;
    if (sweep->runs) {
        line_add_train(sweep->counting, sweep->runs,
                       (Train){sweep->position, 1, length, sweep->count});
    }
}

/* No train may begin before `limit`. */
static void advance(Sweep *sweep, int64_t limit) {
    while (sweep->position < limit && sweep->counting->work_left >= 0) {
        bool meets_edge = sweep->running > 0 && sweep->heap[0].next < limit;
        int64_t next = meets_edge ? sweep->heap[0].next : limit;
        record_run(sweep, next - sweep->position);
        sweep->position = next;
        pass_edges_here(sweep);
    }
}

/* The running trains' common period, or 0 if it is over `longest`. */
static int64_t common_period(const Sweep *sweep, int64_t longest) {
    Wide period = 1;
    for (size_t i = 0; i < sweep->running && period <= longest; i++) {
        period *= sweep->heap[i].period / wide_gcd(period, sweep->heap[i].period);
    }
    return period <= longest ? (int64_t)period : 0;
}

/* No train may begin or end before `limit`. */
static void skip_repeats(Sweep *sweep, int64_t limit) {
    int64_t room = limit - 1 - sweep->position;
    int64_t period = sweep->runs ? 0 : common_period(sweep, room / 3);
    if (period == 0) {
        return;
    }
    int64_t count = sweep->count;
    int64_t zeros = sweep->summary.zeros;
    advance(sweep, sweep->position + period);
    if (sweep->counting->work_left < 0) {
        return;
    }
    int64_t skipped = room / period - 2;
    int64_t drift = sweep->count - count;
    sweep->summary.zeros += drift == 0 ? skipped * (sweep->summary.zeros - zeros) : 0;
    sweep->count += skipped * drift;
    sweep->position += skipped * period;
    for (size_t i = 0; i < sweep->running; i++) {
        sweep->heap[i].next += skipped * period;
    }
}

static LineSummary sweep_line(Counting *counting, CountLine line, int64_t start, int64_t end,
                              CountLine *runs) {
    line = line_clip(counting, line_as_edges(counting, line), start, end);
    size_t count = line.trains.count;
    if (count == 0 || counting->work_left < 0) {
        return (LineSummary){.zeros = end - start};
    }
    Train *trains = line.trains.items;
    qsort(trains, count, sizeof *trains, by_start);
    int64_t *limits = ARENA_ARRAY(counting->arena, int64_t, 2 * count);
    size_t limit_count = 0;
    for (size_t i = 0; i < count; i++) {
        limits[limit_count++] = trains[i].start;
        if (trains[i].count > 1) {
            limits[limit_count++] = train_last(trains[i]);
        }
    }
    qsort(limits, limit_count, sizeof *limits, ascending);

    Sweep sweep = {counting, trains, trains + count, .position = start, .runs = runs};
    sweep.heap = ARENA_ARRAY(counting->arena, Running, limit_count - count + 1);
    sweep.summary.fewest = INT64_MAX;
    pass_edges_here(&sweep);
    for (size_t i = 0; i < limit_count && counting->work_left >= 0; i++) {
        skip_repeats(&sweep, limits[i]);
        advance(&sweep, limits[i]);
    }
    advance(&sweep, end);
    return sweep.summary;
}

LineSummary line_summary(Counting *counting, CountLine line, int64_t start, int64_t end) {
    ArenaMark mark = arena_mark(counting->arena);
    LineSummary summary = sweep_line(counting, line, start, end, NULL);
    arena_rewind(counting->arena, mark);
    return summary;
}

CountLine line_as_counts(Counting *counting, CountLine line) {
    if (!line.is_edges) {
        return line;
    }
    CountLine runs = {.is_edges = false};
    sweep_line(counting, line, -LINE_REACH, LINE_REACH, &runs);
    return runs;
}
