/* The interface of a reader. A reader handles one kind of result file, and is one source file plus
 * one row in readers/table.c. */
#pragma once

#include "formats/source.h"
#include "record/run.h"

/* Prefix of the context key for a metric that cannot be computed from the file, although the file
 * has the metric's inputs. The quantity's name follows the prefix, and the value is a digest of the
 * inputs. Runs whose digests differ are incomparable, since their scores may differ too. */
#define RA_UNSCORED_PREFIX "workload.unscored_outputs."

/* The name of the lm-eval samples format. Merging pairs such a file with its results file. */
#define RA_LM_EVAL_SAMPLES_FORMAT "lm-eval samples"

/* BFCL keeps answers and their scores in different files. A score file's context has the category,
 * which is the task of the answers. */
#define RA_BFCL_SCORES_FORMAT "BFCL scores"
#define RA_BFCL_RESULTS_FORMAT "BFCL results"
#define RA_BFCL_CATEGORY_KEY "workload.category"

typedef struct {
    const char *name;
    /* Whether `source` is in this format. Decides from the content, without consuming it. */
    bool (*recognises)(const RaSource *source);
    /* Adds the file's results to `run`. An error gives the place and the cause, but not the file
     * name. Its code is RA_ERROR_NO_RESULTS if the file is intact but is not a result file. */
    bool (*read)(RaSource *source, RaRun *run, GError **error);
} RaFormat;
