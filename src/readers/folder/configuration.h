/* Reads a configuration that lies beside results. Its numbers are settings, and cannot regress. */
#pragma once

#include "formats/merge/part.h"
#include "formats/source.h"

/* If the file `name` is a configuration, returns a new run with its numbers as context. Otherwise
 * NULL. `as_results` is the file as a generic reader read it, or NULL if that found no results. */
RaRun *ra_configuration_read(const char *name, const RaSource *source, const RaRun *as_results);

/* Gives result files that look like repeats the numbers in their own folder's configuration, so
 * that run1/ and run2/ stay apart if their settings differ. The parts must have their series. */
void ra_configuration_share(const RaPart *parts, guint count);

/* A copy of `from` in which the quantities are settings. */
RaRun *ra_configuration_from_results(const RaRun *from);
