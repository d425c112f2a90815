/* Recognises repeats of one measurement by their file names. */
#pragma once

/* Returns the part of a file name that repeats of one measurement share: the name without its
 * extension, dates and counters. ppl-big-run2.log gives ppl-big. A setting's value is not a
 * counter, so threads-4.json gives threads-4. The caller frees the result. */
char *ra_series_name(const char *name);
