/* Shows a study's events on standard error. A terminal gets a status display that is redrawn in
 * place, and a log gets plain lines. */
#pragma once

#include "launch/event.h"

/* Describes the results so far, as in "tg128_tps -4.10% (-6.00% to -2.20%)". Returns a string for
 * the caller to free, or NULL if there is nothing to compare yet. */
typedef char *RaEstimator(void *data);

typedef struct {
    /* Optional. Called only between rounds, and only when standard error is a terminal. */
    RaEstimator *estimator;
    void *estimator_data;

    bool is_one_of_many; /* the study is a step of a bisection, so a log gets no line for a round */

    /* Private. Times are from g_get_monotonic_time(). */
    bool is_terminal;
    char *on_screen; /* the status display, or NULL */
    gint64 next_redraw;
    char *estimate;
    gint64 next_estimate;
} RaProgress;

/* Initialises `progress`, which must outlive the listener. */
RaListener ra_progress_listener(RaProgress *progress);

/* Removes the status display, so that other output can follow. */
void ra_progress_erase(RaProgress *progress);

void ra_progress_clear(RaProgress *progress);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaProgress, ra_progress_clear)
