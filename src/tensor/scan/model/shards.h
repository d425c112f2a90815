/* Reads one file of a model into it. Damage becomes findings, and an error names the file. */
#pragma once

#include "tensor/scan/model/model.h"

/* What a GGUF file says of its place in a split model. */
typedef struct {
    bool is_read;           /* false if the header is damaged */
    uint64_t number, count; /* from 1; 1 of 1 if it is not split */
    uint64_t tensors;       /* in all the shards; 0 if not stated */
} RaSplitInfo;

bool ra_shard_read_gguf(RaModel *model, const RaFile *file, RaSplitInfo *split,
                        GError **error) RA_MUST_CHECK;

bool ra_shard_read_safetensors(RaModel *model, const RaFile *file, GError **error) RA_MUST_CHECK;
