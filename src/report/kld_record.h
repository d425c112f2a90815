/* Writes a comparison of logits as a run record, which audit and gate can read. */
#pragma once

#include "tensor/kld/kld.h"

void ra_kld_write_record(const RaKld *kld, GString *out);
