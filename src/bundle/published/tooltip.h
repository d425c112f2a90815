/* Reads what a chart states about a quantity: its tooltip, and the text drawn beside its mark. */
#pragma once

#include "bundle/published/report.h"

/* The texts of one <g> element. Each is NULL if the element does not have it. */
typedef struct {
    char *tooltip;
    char *name_label;
    char *change_label;
} RaChartLine;

/* Fills `chart` from an array of RaChartLine. A chart in which no tooltip describes a quantity is
 * of a kind that this version does not know, and stays empty. */
bool ra_published_read_tooltips(const GArray *lines, RaPublishedChart *chart,
                                GError **error) RA_MUST_CHECK;
