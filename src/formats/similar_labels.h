/* Notes labels that differ only in case, width, spaces or a final full stop, such as cuda and CUDA.
 * They stay different labels, but one of them is probably a typing error. */
#pragma once

#include "record/run.h"

/* The keys of `labels` are the distinct texts in the column. */
void ra_note_similar_labels(RaRun *run, const char *column, GHashTable *labels);

/* The same for each field of the run's rows. */
void ra_note_similar_row_labels(RaRun *run);
