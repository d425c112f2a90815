/* Caches reference logits, in the format that llama-perplexity's --kl-divergence-base writes. */
#pragma once

#include "base/error.h"

typedef struct {
    char *path;
    guint ctx;
    guint chunks; /* or 0 for as many as the corpus has */
} RaReference;

/* llama-perplexity scores only the second half of each chunk. */
static inline guint ra_reference_scored_tokens(guint ctx)
{
    return ctx - 1 - ctx / 2;
}

/* Writes the logits to `path`, which does not exist yet. */
typedef bool RaReferenceWriter(const char *path, void *data, GError **error);

/* Creates the file with `write_logits` if it is not cached, and otherwise checks it against its
 * stored checksum. Returns the file's SHA-256, which the caller frees. Cached files are read-only
 * and are never replaced. */
char *ra_reference_ensure(const RaReference *reference, RaReferenceWriter *write_logits, void *data,
                          GError **error) RA_MUST_CHECK;

/* Checks that the file is complete, and reads its number of chunks. */
bool ra_reference_count_chunks(const RaReference *reference, guint *chunks,
                               GError **error) RA_MUST_CHECK;
