/* Sequential testing. A gate may look at its rounds several times while they come in. Each look
 * gets a part of the two error rates, so that they hold over all looks together. */
#pragma once

#include <glib.h>

typedef struct {
    guint rounds;            /* this look uses only the first so many rounds */
    guint planned;           /* the maximum number of rounds, or 0 if there is only one look */
    guint next;              /* the number of rounds at the next look, or 0 after the last look */
    double regression_alpha; /* the chance that unchanged code is called a regression */
    double pass_alpha;       /* the chance that a change as large as the tolerance passes */
} RaLook;

/* The look that applies when `rounds` of `planned` are done. */
RaLook ra_look_at(guint rounds, guint planned);

/* The fewest interleaved rounds that can show a regression in one of so many quantities. */
double ra_fewest_rounds(double quantity_count);
