/* Metrics of lm-evaluation-harness that are no mean over items. A sample holds only its share of
 * their input, such as [target, prediction] for F1. */
#pragma once

#include "base/json/json.h"

typedef struct RaCorpus RaCorpus;

RaCorpus *ra_corpus_new(const char *metric);
void ra_corpus_free(RaCorpus *corpus);

/* Fingerprints of a sample, taken once for all its metrics. */
typedef struct {
    guint64 id;
    guint64 replies;
} RaCorpusItem;

RaCorpusItem ra_corpus_item(const char *id, const cJSON *sample);

void ra_corpus_add(RaCorpus *corpus, RaCorpusItem item, const cJSON *share);

/* False where only the task knows how to add the shares up. */
bool ra_corpus_value(const RaCorpus *corpus, double *value);

/* The same for two corpora only if their shares are, in whatever order they came. */
guint64 ra_corpus_fingerprint(const RaCorpus *corpus);
