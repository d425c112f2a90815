/* Finds whole layers that a model lacks. */
#pragma once

#include "tensor/scan/model/model.h"

/* Adds a finding for each range of layers that has no tensor, although the model's metadata or the
 * numbers of its other layers imply one. Call it only if all the shards and headers were read. */
void ra_scan_check_layers(RaModel *model);
