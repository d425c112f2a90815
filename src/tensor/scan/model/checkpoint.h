/* Models how llama.cpp's converter renames and changes the tensors of a Hugging Face checkpoint. */
#pragma once

#include "tensor/scan/model/model.h"

/* A change that the converter may have made. It is applied to the source before comparing. */
typedef struct {
    bool adds_one;  /* for norms that the checkpoint applies as 1 + w */
    uint64_t heads; /* if not 0, interleave the two halves of the rows of each head */
} RaTransform;

typedef struct {
    RaTransform transforms[2]; /* the tensor should match one of these */
    guint count;               /* 0 if the number of heads is needed and not known */
    bool is_converter_known;   /* false if the converter may have made some other change */
} RaTransformOptions;

/* The transforms that the converter may have applied to a tensor that has a counterpart. */
RaTransformOptions ra_checkpoint_transforms(const RaModel *model, const RaModelTensor *tensor);

/* Sets `comparison.source` for each tensor of the GGUF model whose counterpart is found. */
void ra_checkpoint_pair(RaModel *model, const RaModel *checkpoint);
