/* The cache of reference logits, as llama-perplexity's --kl-divergence-base writes them. */
#pragma once

#include "base/error.h"

typedef struct {
    char *path;
    guint ctx;
    guint chunks; /* or 0 for as many as the corpus has */
} RaReference;

/* Of each chunk, only the second half is scored. */
static inline guint ra_reference_scored_tokens(guint ctx)
{
    return ctx - 1 - ctx / 2;
}

/* Writes the logits to `path`, where there is no file yet. */
typedef bool RaReferenceMaker(const char *path, void *data, GError **error);

/* Makes the file unless it is there, checks that it is whole and as it was made, and gives its
 * SHA-256, which the caller frees. A file in the cache is read-only, and is never replaced. */
char *ra_reference_ensure(const RaReference *reference, RaReferenceMaker *make, void *data,
                          GError **error) RA_MUST_CHECK;

/* Reads how many chunks a whole file has. */
bool ra_reference_count_chunks(const RaReference *reference, guint *chunks,
                               GError **error) RA_MUST_CHECK;
