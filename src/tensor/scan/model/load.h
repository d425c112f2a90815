/* Finds a model's files and reads their headers. Structural damage gives findings. */
#pragma once

#include "tensor/scan/model/model.h"

/* `path` is a file, any one shard, a safetensors index, or a directory that contains one model. */
RaModel *ra_model_load(const char *path, GError **error) RA_MUST_CHECK;
