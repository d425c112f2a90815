/* Where a verdict goes, and the exit code that it gives. */
#pragma once

#include "cli/cli.h"
#include "report/report.h"

typedef struct {
    RaMode mode;
    char *format;
    char **allowed;
    char **paths;
    GArray *outputs; /* private, from ra_reporting_check() */
} RaReporting;

void ra_reporting_clear(RaReporting *reporting);

/* clang-format off */
#define RA_REPORTING_FLAGS(reporting)                                                              \
    {"allow", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(reporting)->allowed,                            \
     "Exit with 0 for this decision too; may repeat", "DECISION"},                                 \
    {"format", 0, 0, G_OPTION_ARG_FILENAME, &(reporting)->format,                                  \
     "The format to print", "md|json|csv|html|junit"},                                             \
    {"output", 'o', 0, G_OPTION_ARG_FILENAME_ARRAY, &(reporting)->paths,                           \
     "Write a report in the format of its extension; may repeat", "FILE"}
/* clang-format on */

/* Checks the flags, so that a mistake in them shows before any work is done. */
bool ra_reporting_check(RaReporting *reporting, GError **error) RA_MUST_CHECK;

RaExit ra_reporting_deliver(const RaReporting *reporting, const RaVerdict *verdict, GError **error);
