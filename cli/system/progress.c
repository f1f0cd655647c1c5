#include "cli/system/progress.h"

#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "analyzer/base/text.h"

#define CLEAR_LINE "\r\033[K"

enum {
    TICKS_PER_SECOND = 5,
    NANOSECONDS_PER_SECOND = 1000000000
};

bool is_capable_terminal(FILE *stream) {
    const char *terminal = getenv("TERM");
    return isatty(fileno(stream)) && !(terminal && str_equal(terminal, "dumb"));
}

static void wait_one_tick(ProgressLine *progress) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += NANOSECONDS_PER_SECOND / TICKS_PER_SECOND;
    until.tv_sec += until.tv_nsec / NANOSECONDS_PER_SECOND;
    until.tv_nsec %= NANOSECONDS_PER_SECOND;
    pthread_cond_timedwait(&progress->stopped, &progress->lock, &until);
}

static void *draw_until_stopped(void *context) {
    ProgressLine *progress = context;
    pthread_mutex_lock(&progress->lock);
    for (int ticks = 0; progress->running; ticks++) {
        if (ticks >= TICKS_PER_SECOND && !progress->held_back && *progress->label) {
            fprintf(stderr, CLEAR_LINE "%s (%d s)", progress->label, ticks / TICKS_PER_SECOND);
            progress->drawn = true;
        }
        wait_one_tick(progress);
    }
    pthread_mutex_unlock(&progress->lock);
    return NULL;
}

void progress_start(ProgressLine *progress) {
    if (!is_capable_terminal(stderr)) {
        return;
    }
    *progress = (ProgressLine){
        .running = true, .lock = PTHREAD_MUTEX_INITIALIZER, .stopped = PTHREAD_COND_INITIALIZER};
    /* The thread takes no signals, so that the main thread can put them off while it writes. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&progress->thread, NULL, draw_until_stopped, progress) != 0) {
        progress->running = false;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void progress_stop(ProgressLine *progress) {
    if (!progress->running) {
        return;
    }
    progress_pause(progress);
    progress->running = false;
    pthread_cond_signal(&progress->stopped);
    pthread_mutex_unlock(&progress->lock);
    pthread_join(progress->thread, NULL);
}

void progress_say(ProgressLine *progress, const char *label) {
    if (!progress->running) {
        return;
    }
    pthread_mutex_lock(&progress->lock);
    snprintf(progress->label, sizeof progress->label, "%s", label);
    pthread_mutex_unlock(&progress->lock);
}

void progress_pause(ProgressLine *progress) {
    if (!progress->running) {
        return;
    }
    pthread_mutex_lock(&progress->lock);
    if (progress->drawn) {
        fputs(CLEAR_LINE, stderr);
        progress->drawn = false;
    }
}

void progress_resume(ProgressLine *progress, bool mid_line) {
    if (progress->running) {
        progress->held_back = mid_line;
        pthread_mutex_unlock(&progress->lock);
    }
}
