/* Looks for damaged tensors in a GGUF or safetensors model. docs/scan.md has the rules. */
#pragma once

#include "tensor/scan/families.h"

typedef struct {
    RaScanDecision decision;
    char *reason;        /* one sentence */
    GPtrArray *findings; /* RaScanFinding, the gravest first; borrowed from the model */
    RaModel *model;      /* its tensors hold what was measured */
    RaModel *source;     /* or NULL */
    GPtrArray *families; /* RaFamily */
    guint checked;       /* the tensors whose values were read */
    guint matches[RA_MATCH_COUNT];
} RaScan;

/* `path`, and `source` unless it is NULL, name a file, any shard, an index or a directory. For
 * `threads`, 0 means every processor. Damage to the model is a result. An error, which names the
 * file, means that something could not be read, or that the source is no use. */
RaScan *ra_scan(const char *path, const char *source, guint threads, GError **error) RA_MUST_CHECK;

void ra_scan_free(RaScan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaScan, ra_scan_free)
