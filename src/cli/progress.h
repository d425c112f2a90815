/* Shows a study's news on standard error: one changing line on a terminal, plain lines in a log. */
#pragma once

#include "launch/study.h"

typedef struct {
    bool is_terminal;
    bool has_open_line;
    gint64 drawn_at;
} RaProgress;

RaListener ra_progress_listener(RaProgress *progress);

/* Takes the changing line off the terminal. */
void ra_progress_clear(RaProgress *progress);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaProgress, ra_progress_clear)
