/* Finds the documents of an lm-eval task that tend to change together: questions on one passage,
 * and copies of one document. */
#pragma once

#include "base/json/json.h"
#include "record/run.h"

typedef struct RaDocuments RaDocuments;

RaDocuments *ra_documents_new(void);
void ra_documents_free(RaDocuments *documents);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaDocuments, ra_documents_free)

/* Whether the JSON text of a "doc" may have a field that ra_documents_add() looks at. */
bool ra_documents_may_need(const char *text);

/* Call this once for each item. `id` must be a string that the run has interned. */
void ra_documents_add(RaDocuments *documents, const char *id, const cJSON *sample);

/* A new table from each id, compared as a pointer, to its cluster, which the run owns. Items that
 * stand alone are left out. */
GHashTable *ra_documents_clusters(const RaDocuments *documents, RaRun *run);
