/* How many layers a model says that it has. */
#pragma once

#include "tensor/gguf/header.h"

typedef struct {
    /* A count is 0 if it is not stated. Layers that a loader can do without are not counted. */
    uint64_t main;        /* of the language model, or of the encoder if there is a decoder too */
    uint64_t decoder;     /* of an encoder-decoder model */
    bool may_skip_layers; /* an adapter, or an architecture in which a layer can be empty */
} RaLayerCount;

RaLayerCount ra_layer_count_of_gguf(const RaGguf *header);

/* Reads the config.json beside a safetensors file, if that file is the model that it describes. */
RaLayerCount ra_layer_count_of_checkpoint(const char *path);
