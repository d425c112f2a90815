/* Computes lm-evaluation-harness's corpus-level metrics, which are not means over items. For these,
 * each sample has only its input to the metric, such as [target, prediction] for F1. */
#pragma once

#include "base/json/json.h"

/* Accumulates one metric over the samples of a file. */
typedef struct RaCorpus RaCorpus;

RaCorpus *ra_corpus_new(const char *metric);
void ra_corpus_free(RaCorpus *corpus);

/* Hashes of a sample's id and replies, computed once and reused for all its metrics. */
typedef struct {
    guint64 id;
    guint64 replies;
} RaCorpusItem;

RaCorpusItem ra_corpus_item(const char *id, const cJSON *sample);

/* Adds one sample's input to the metric. */
void ra_corpus_add(RaCorpus *corpus, RaCorpusItem item, const cJSON *input);

/* Computes the metric. Returns false if only the task's own code can aggregate the inputs. */
bool ra_corpus_value(const RaCorpus *corpus, double *value);

/* Returns a digest of all inputs, which does not depend on their order. */
guint64 ra_corpus_fingerprint(const RaCorpus *corpus);
