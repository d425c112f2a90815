/* What a report states, apart from how it is worded: its numbers, its decision and, in a table or a
 * chart, each row's name and outcome. A row keeps its figures in order. Prose may be rewritten, and
 * sections moved, as long as the same figures are there. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { RA_AS_MARKDOWN, RA_AS_XML } RaPageSyntax;

/* The first figure that only one of the two has, in words; or NULL. The caller frees it. */
char *ra_figures_compare(const char *published, const char *computed, RaPageSyntax syntax);
