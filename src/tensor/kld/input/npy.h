/* The header of a NumPy .npy file. */
#pragma once

#include "tensor/safetensors.h"

typedef struct {
    RaTensor tensor; /* has no name, and points to `shape` */
    uint64_t shape[RA_MAX_RANK];
} RaNpy;

bool ra_npy_recognise(const RaFile *file);

/* Takes little-endian numbers in C order. Fails if the file is longer than its array, but leaves a
 * short one to the caller, who can say more about where it ends. The caller frees the result. */
RaNpy *ra_npy_read_header(const RaFile *file, GError **error) RA_MUST_CHECK;
