/* Reads the header of a GGUF file, version 2 or 3, and checks it by the rules that ggml enforces.
 */
#pragma once

#include "tensor/gguf/types.h"

#define RA_MAX_GGUF_ENTRIES 1000000 /* the limit for keys, and the limit for tensors */
#define RA_MAX_GGUF_NAME 63
#define RA_MAX_GGUF_RANK 4

/* An error in this domain means that the file is damaged. Any other error means that it could not
 * be read. */
#define RA_GGUF_ERROR ra_gguf_error_quark()
GQuark ra_gguf_error_quark(void);
typedef enum { RA_GGUF_MALFORMED, RA_GGUF_CUT_SHORT } RaGgufError;

typedef struct {
    char *name;
    uint32_t type_id;
    const RaType *type; /* NULL if unknown, and then `bytes` is 0 */
    guint rank;
    uint64_t shape[RA_MAX_GGUF_RANK]; /* slowest-varying first; the file has the reverse */
    uint64_t elements;
    uint64_t bytes;
    uint64_t offset;          /* from `data_start`, as the header states it */
    uint64_t expected_offset; /* differs from `offset` if the header is wrong */
} RaGgufTensor;

typedef struct {
    GArray *tensors;     /* RaGgufTensor, in the file's order */
    uint64_t data_start; /* may be past the end of the file, and so may the tensors */
    uint64_t end;        /* the file size that the header implies, or 0 if unknown */
    char *architecture;  /* or NULL */
    GHashTable *keys;    /* private */
} RaGguf;

bool ra_gguf_recognise(const RaFile *file);

/* Time and memory are proportional to the file's real size, whatever counts the header claims. */
RaGguf *ra_gguf_read_header(const RaFile *file, GError **error) RA_MUST_CHECK;
void ra_gguf_free(RaGguf *header);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaGguf, ra_gguf_free)

/* The value of a metadata key that is a single integer, or `fallback` for any other key. */
uint64_t ra_gguf_number(const RaGguf *header, const char *key, uint64_t fallback);
