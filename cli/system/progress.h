/*
 * A line on standard error that says what a run is at, once it has taken a second. A thread draws
 * it, so that it shows during one slow layout too. A zeroed Progress does nothing.
 */
#ifndef MULLION_CLI_SYSTEM_PROGRESS_H
#define MULLION_CLI_SYSTEM_PROGRESS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>

enum {
    PROGRESS_LABEL_BYTES = 72
};

typedef struct {
    bool running, drawn, held_back;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stopped;
    char label[PROGRESS_LABEL_BYTES];
} ProgressLine;

/* Whether the stream is a terminal that understands escape sequences. */
bool is_capable_terminal(FILE *stream);

/* Starts only if standard error is such a terminal. */
void progress_start(ProgressLine *progress);
void progress_stop(ProgressLine *progress);

/* The label is cut to fit. It is not escaped, so of a spec it may hold only the layout's name. */
void progress_say(ProgressLine *progress, const char *label);

/* Other output goes between these two. `mid_line` keeps the line away until the next output. */
void progress_pause(ProgressLine *progress);
void progress_resume(ProgressLine *progress, bool mid_line);

#endif
