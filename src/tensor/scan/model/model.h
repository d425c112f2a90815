/* A model in either format, in one file or many, and what the steps of a scan learn about it. */
#pragma once

#include "tensor/scan/kernels/block_stats.h"
#include "tensor/scan/model/f32_kind.h"
#include "tensor/scan/model/findings.h"

typedef enum {
    RA_MATCH_NOT_COMPARED,
    RA_MATCH_IDENTICAL,
    RA_MATCH_ROUNDING, /* or quantisation */
    RA_MATCH_DIFFERENT,
    RA_MATCH_COUNT,
} RaMatch;

extern const char *const ra_match_words[];

typedef struct RaModelTensor RaModelTensor;

/* How a tensor compares with its counterpart in the source. */
typedef struct {
    const RaModelTensor *source; /* NULL if it has none */
    RaMatch match;
    const char *skip_reason; /* why it was not compared */
    double relative_error;   /* the RMS of the differences over that of the source, or NaN */
    double largest_error;    /* or NaN */
} RaSourceComparison;

struct RaModelTensor {
    char *name;
    const RaType *type; /* NULL if unknown */
    char *type_name;
    guint rank;
    uint64_t *shape; /* slowest dimension first */
    uint64_t elements;
    const RaFile *file;
    uint64_t offset;
    bool is_readable; /* its type is known, and its bytes are all where they should be */

    RaBlockStats stats;
    RaF32Diagnosis f32; /* for F32 */
    RaSourceComparison comparison;
    GPtrArray *findings; /* borrowed from the model */
};

typedef enum { RA_MODEL_UNKNOWN, RA_MODEL_GGUF, RA_MODEL_SAFETENSORS } RaModelFormat;

extern const char *const ra_model_format_words[];

typedef struct {
    char *path;
    RaModelFormat format;
    char *architecture;       /* these three are from GGUF metadata; NULL or 0 if not stated */
    uint64_t heads, kv_heads; /* of attention */
    GPtrArray *files;         /* RaFile */
    GPtrArray *tensors;       /* RaModelTensor, in the order of the files */
    GHashTable *by_name;
    GPtrArray *findings; /* RaScanFinding */
} RaModel;

RaModel *ra_model_new(const char *path);
void ra_model_free(RaModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaModel, ra_model_free)

/* Opens a file that the model then owns. The error names it. */
const RaFile *ra_model_add_file(RaModel *model, const char *path, GError **error) RA_MUST_CHECK;

/* Adds a copy of `described`, with its own name, type name and shape. If another shard has that
 * name already, adds a finding instead and gives NULL. */
RaModelTensor *ra_model_add_tensor(RaModel *model, const RaModelTensor *described);

void ra_model_report(RaModel *model, RaModelTensor *tensor, RaFound what, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* For the file, or with a name for a tensor that should be in it. */
void ra_model_report_file(RaModel *model, const char *path, const char *tensor, RaFound what,
                          const char *format, ...) G_GNUC_PRINTF(5, 6);

/* The first finding so far that makes the model faulty, or NULL. */
const RaScanFinding *ra_model_first_fault(const RaModel *model);

bool ra_tensor_has_finding(const RaModelTensor *tensor, RaFound what);

/* The dimensions that are longer than 1. */
guint ra_tensor_squeezed_rank(const RaModelTensor *tensor);

/* The RMS of the finite values, estimated from the scales if they are quantised; or NaN. */
double ra_tensor_rms(const RaModelTensor *tensor);

/* "576 x 1536". The caller frees it. */
char *ra_tensor_shape_text(const RaModelTensor *tensor);

/* Reads the bytes of `count` values from the `first`, in whole blocks. The error names the place.
 */
bool ra_tensor_read(const RaModelTensor *tensor, uint64_t first, size_t count, uint8_t *out,
                    GError **error) RA_MUST_CHECK;
