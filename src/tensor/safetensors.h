/* Reads and checks the header of a safetensors file. The tensor data after the header is
 * little-endian and row-major, and may have any alignment. */
#pragma once

#include "tensor/file.h"

#define RA_MAX_SAFETENSORS_HEADER 100000000
#define RA_MAX_RANK 32

typedef enum {
    RA_DTYPE_F64,
    RA_DTYPE_F32,
    RA_DTYPE_F16,
    RA_DTYPE_BF16,
    RA_DTYPE_F8_E5M2,
    RA_DTYPE_F8_E4M3,
    RA_DTYPE_F8_E5M2FNUZ,
    RA_DTYPE_F8_E4M3FNUZ,
    RA_DTYPE_F8_E8M0,
    RA_DTYPE_F6_E2M3,
    RA_DTYPE_F6_E3M2,
    RA_DTYPE_F4,
    RA_DTYPE_C64,
    RA_DTYPE_I64,
    RA_DTYPE_U64,
    RA_DTYPE_I32,
    RA_DTYPE_U32,
    RA_DTYPE_I16,
    RA_DTYPE_U16,
    RA_DTYPE_I8,
    RA_DTYPE_U8,
    RA_DTYPE_BOOL,
    RA_DTYPE_UNKNOWN, /* only from ra_safetensors_read_header_any_dtype() */
} RaDtype;

/* The name that the format uses, such as "BF16". */
const char *ra_dtype_name(RaDtype dtype);
unsigned ra_dtype_bits(RaDtype dtype);

typedef struct {
    char *name;
    RaDtype dtype;
    guint rank;      /* 0 for a scalar */
    uint64_t *shape; /* the slowest-varying dimension first */
    uint64_t elements;
    uint64_t offset; /* from the start of the file */
    uint64_t bytes;
} RaTensor;

typedef struct {
    GArray *tensors;     /* RaTensor, in order of offset */
    uint64_t end;        /* the file size that the header implies */
    GHashTable *by_name; /* private */
} RaSafetensors;

/* Whether the file starts like a safetensors file. The format has no magic number, so try other
 * formats first. */
bool ra_safetensors_recognise(const RaFile *file);

/* Reads and checks the header of a recognised file. ra_safetensors_check_size() checks the file's
 * length. */
RaSafetensors *ra_safetensors_read_header(const RaFile *file, GError **error) RA_MUST_CHECK;

/* Like ra_safetensors_read_header(), but an unknown type gives RA_DTYPE_UNKNOWN and no error. */
RaSafetensors *ra_safetensors_read_header_any_dtype(const RaFile *file,
                                                    GError **error) RA_MUST_CHECK;

/* Fails if the file is too long, or is cut short. In that case the error names the first incomplete
 * tensor. */
bool ra_safetensors_check_size(const RaSafetensors *header, const RaFile *file,
                               GError **error) RA_MUST_CHECK;

void ra_safetensors_free(RaSafetensors *header);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaSafetensors, ra_safetensors_free)

/* The tensor of that name, or NULL. */
const RaTensor *ra_safetensors_find(const RaSafetensors *header, const char *name);

/* Tries each of the NULL-terminated `names` in turn, and returns the first tensor found, or NULL.
 */
const RaTensor *ra_safetensors_find_first(const RaSafetensors *header, const char *const *names);
