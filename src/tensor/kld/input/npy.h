/* Reads the header of a NumPy .npy file. */
#pragma once

#include "tensor/safetensors.h"

typedef struct {
    RaTensor tensor; /* has no name, and points to `shape` */
    uint64_t shape[RA_MAX_RANK];
} RaNpy;

bool ra_npy_recognise(const RaFile *file);

/* Accepts little-endian numbers in C order. Fails if the file is longer than its array. A file that
 * is too short is left for the caller to report, since the caller can name the missing row. The
 * caller frees the result. */
RaNpy *ra_npy_read_header(const RaFile *file, GError **error) RA_MUST_CHECK;
