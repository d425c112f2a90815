/* The header of a GGUF file, version 2 or 3, by the rules that ggml enforces. */
#pragma once

#include "tensor/gguf/types.h"

#define RA_MAX_GGUF_ENTRIES 1000000 /* of keys, and of tensors */
#define RA_MAX_GGUF_NAME 63
#define RA_MAX_GGUF_RANK 4

/* An error of this domain is the file's damage. Any other is a failure to read it. */
#define RA_GGUF_ERROR ra_gguf_error_quark()
GQuark ra_gguf_error_quark(void);
typedef enum { RA_GGUF_MALFORMED, RA_GGUF_CUT_SHORT } RaGgufError;

typedef struct {
    char *name;
    uint32_t type_id;
    const RaType *type; /* NULL if unknown, and then `bytes` is 0 */
    guint rank;
    uint64_t shape[RA_MAX_GGUF_RANK]; /* slowest dimension first, unlike in the file */
    uint64_t elements;
    uint64_t bytes;
    uint64_t offset;          /* from the start of the data, as stated */
    uint64_t expected_offset; /* differs from `offset` if that is wrong */
} RaGgufTensor;

typedef struct {
    GArray *tensors;     /* RaGgufTensor, in the file's order */
    uint64_t data_start; /* may lie past the end of the file, as may the tensors */
    uint64_t end;        /* the size that the header gives the file, or 0 if it is unknown */
    char *architecture;  /* or NULL */
    GHashTable *keys;    /* private */
} RaGguf;

bool ra_gguf_recognise(const RaFile *file);

/* Takes time and memory in proportion to the bytes that are there, whatever the counts claim. */
RaGguf *ra_gguf_read_header(const RaFile *file, GError **error) RA_MUST_CHECK;
void ra_gguf_free(RaGguf *header);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaGguf, ra_gguf_free)

/* The value of a key that holds one whole number, or else `fallback`. */
uint64_t ra_gguf_number(const RaGguf *header, const char *key, uint64_t fallback);
