/* Infers a spec for one piece of code, analyses it, and keeps the findings that rest on no guess.
 */
#ifndef MULLION_DISCOVER_REVIEW_H
#define MULLION_DISCOVER_REVIEW_H

#include "analyzer/discover/infer.h"

enum {
    SCAN_WORK_LIMIT = DEFAULT_WORK_LIMIT / 10,
    LARGEST_SIDE = 4096
};

typedef struct {
    SourceLoader loader;
    const Setting *settings;
    size_t setting_count;
    bool *setting_used; /* gets which of them some function has a parameter for */
    int64_t work_limit; /* 0: the scan's own */
    Thresholds thresholds;
    bool has_budget; /* the user has given one, so that `over-budget` means something */
} ScanOptions;

typedef struct {
    Subject subject;
    PyNodes wanted; /* the window code that must run */
    size_t shape;   /* of the survey's: the one to start from */
    bool keeps_shape;
} Request;

typedef struct {
    bool ran;
    bool has_other_shapes; /* the code states a further one for its input */
    bool has_free_sizes;
    RoundTrip round_trip;
    Inference inference;
    Judgement judgement; /* of the inference's sketch; without an analysis if that cannot be made */
    Findings findings, waived; /* of that analysis */
    const char
        *accepts; /* the condition on the free sizes under which it does not raise, or NULL */
    bool raises_somewhere;
    bool may_lose_data; /* some judgement has not ruled that out, whatever the guesses */
} Review;

Review review(Arena *arena, const ScanOptions *options, Request request);

/* The place of one of its findings in the Python file. */
Span review_place(const Review *review, const Finding *finding);

/* Says what the user has not written: the input's shape, and the two functions of a round trip. */
void review_reword(const Review *review, Finding *finding);

/* For a finding of the review's judgement, and for the raise of code that did not run. */
bool rests_on_no_guess(const Review *review, const Finding *finding, const ScanOptions *options,
                       bool sizes_are_free);
bool raise_rests_on_no_guess(const Review *review, Prober *prober);

#endif
