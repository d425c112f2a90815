/* The header of a safetensors file. Data is little-endian and row-major, at any alignment. */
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

/* As the format spells it: "BF16". */
const char *ra_dtype_name(RaDtype dtype);
unsigned ra_dtype_bits(RaDtype dtype);

typedef struct {
    char *name;
    RaDtype dtype;
    guint rank;      /* 0 for a scalar */
    uint64_t *shape; /* slowest dimension first */
    uint64_t elements;
    uint64_t offset; /* from the start of the file */
    uint64_t bytes;
} RaTensor;

typedef struct {
    GArray *tensors;     /* RaTensor, in order of offset */
    uint64_t end;        /* the size that the header gives the file */
    GHashTable *by_name; /* private */
} RaSafetensors;

/* Whether the file starts as one does. There is no magic number, so try other formats first. */
bool ra_safetensors_recognise(const RaFile *file);

/* Reads and checks the header of a file that was recognised, but not that the file is as long as it
 * says. */
RaSafetensors *ra_safetensors_read_header(const RaFile *file, GError **error) RA_MUST_CHECK;

/* The same, but a type that is not in RaDtype is no error. */
RaSafetensors *ra_safetensors_read_header_any_dtype(const RaFile *file,
                                                    GError **error) RA_MUST_CHECK;

/* Fails if the file is cut short, naming the first tensor that is not whole, or is too long. */
bool ra_safetensors_check_size(const RaSafetensors *header, const RaFile *file,
                               GError **error) RA_MUST_CHECK;

void ra_safetensors_free(RaSafetensors *header);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaSafetensors, ra_safetensors_free)

/* The tensor of that name, or NULL. */
const RaTensor *ra_safetensors_find(const RaSafetensors *header, const char *name);

/* The same for the first of some NULL-terminated names that the file has. */
const RaTensor *ra_safetensors_find_first(const RaSafetensors *header, const char *const *names);
