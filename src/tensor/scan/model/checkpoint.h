/* How llama.cpp's converter turns a Hugging Face checkpoint's tensors into a GGUF file's. */
#pragma once

#include "tensor/scan/model/model.h"

/* What is done to a source's values before they are compared. */
typedef struct {
    bool adds_one;  /* to norms that the checkpoint applies as 1 + w */
    uint64_t heads; /* if not 0, rows i and i + half of each head become neighbours */
} RaTransform;

typedef struct {
    RaTransform options[2];  /* the tensor should match one of these */
    guint count;             /* 0 if the metadata does not say enough */
    bool is_converter_known; /* false if the converter may have done something else again */
} RaTransformOptions;

RaTransformOptions ra_checkpoint_transforms(const RaModel *model, const RaModelTensor *tensor);

/* Sets `comparison.source` for each tensor of the GGUF model whose counterpart is found. */
void ra_checkpoint_pair(RaModel *model, const RaModel *checkpoint);
