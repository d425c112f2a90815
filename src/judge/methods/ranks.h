/* Turns tests of every pair of systems into the range of ranks that each system may have. */
#pragma once

#include <glib.h>

/* The chance that any pair of one quantity's systems is told apart wrongly. */
#define RA_RANK_ALPHA 0.05

typedef struct {
    guint winner; /* the system that is ahead */
    guint loser;
    double p; /* two-sided */
} RaMatch;

typedef struct {
    guint best; /* from 1 */
    guint worst;
} RaRankRange;

/* Uses Holm's correction. `ranks` has an element for each system, and those of systems in no match
 * are left alone. `matches` is an array of RaMatch: it is cut to those that are significant. */
void ra_rank_systems(GArray *matches, guint ranked_count, RaRankRange *ranks);
