/* The journal of a bisection. Each step is a study with a journal of its own, so this one has only
 * what must not change before a resume, and the commits that did not build. */
#pragma once

#include "cli/run/revision_plan.h"

typedef struct RaBisectJournal RaBisectJournal;

/* Also locks the folder. */
RaBisectJournal *ra_bisect_journal_open(const char *folder, const RaRevisionPlan *revisions,
                                        bool resume, GError **error) RA_MUST_CHECK;
void ra_bisect_journal_close(RaBisectJournal *journal);

/* Why the commit did not build, or NULL if it is not known to fail. */
const char *ra_bisect_journal_build_error(const RaBisectJournal *journal, const char *commit);

bool ra_bisect_journal_add_build_error(RaBisectJournal *journal, const char *commit,
                                       const char *message, GError **error) RA_MUST_CHECK;

/* Writes the header, unless the journal has one. Until then the folder can be used for other flags.
 */
bool ra_bisect_journal_begin(RaBisectJournal *journal, GError **error) RA_MUST_CHECK;
