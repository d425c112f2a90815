/* How far a tensor's values are from its source's, and whether their types explain that. */
#pragma once

#include "tensor/scan/model/checkpoint.h"

/* One way to hold a tensor against `comparison.source`, which has the same shape. */
typedef struct {
    const RaModelTensor *tensor;
    RaTransform transform;
    bool reads_high_half; /* of the tensor's F32 values, as f16 */
} RaInterpretation;

typedef struct {
    uint64_t unequal;     /* values */
    uint64_t unexplained; /* values, or for a quantised type runs of RA_MAX_BLOCK_VALUES */
    uint64_t first_unexplained;
    double largest; /* the rest is over the pairs of finite values */
    double error_squares;
    double source_squares;
    double peak_squares; /* of the largest source value near each value */
    uint64_t values;
} RaTensorDifference;

/* Where a tensor may be cut into pieces that are measured apart. */
#define RA_DIFFERENCE_CHUNK_VALUES ((uint64_t)4 << 20)

/* Measures the piece that starts at the `first` value. The two types are the same, or both have a
 * `dequantise`. With none, all that is measured is whether `unequal` is 0. */
bool ra_tensor_difference_measure(const RaInterpretation *interpretation, uint64_t first,
                                  RaTensorDifference *difference, GError **error) RA_MUST_CHECK;

/* Adds the piece that comes next. */
void ra_tensor_difference_merge(RaTensorDifference *difference, const RaTensorDifference *next);

RaMatch ra_tensor_difference_match(const RaTensorDifference *difference,
                                   const RaModelTensor *tensor);

/* The RMS of the differences over that of the source. */
double ra_tensor_difference_relative(const RaTensorDifference *difference);
