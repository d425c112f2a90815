/* Merges several files into one run. */
#pragma once

#include "formats/merge/part.h"

/* If several files have the same quantity, the context fields in which they differ become row
 * fields. Files with the same context become launches if they are repeats, and otherwise get the
 * field "file". The notes of the parts move to the result, and so do the strings of those that have
 * answers.
 *
 * `refuted` is NULL, or a set of series names that it owns. It gets those whose values show that
 * they are not repeats, and any that it already has are kept apart here too. */
RaRun *ra_merge(const RaPart *parts, guint count, GHashTable *refuted,
                GError **error) RA_MUST_CHECK;
