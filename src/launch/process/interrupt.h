/* Notes SIGINT, SIGTERM and SIGHUP, so that the runner can stop cleanly. */
#pragma once

#include "base/error.h"

/* After this call, any of the three signals aborts the current launch and all later ones. */
void ra_interrupt_catch(void);

/* Makes the calling process ignore the three signals. */
void ra_interrupt_ignore(void);

/* The signal that was caught, or 0. */
int ra_interrupt_signal(void);

/* Fails if a signal was caught. */
bool ra_interrupt_check(GError **error) RA_MUST_CHECK;
