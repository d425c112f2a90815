/* Builds the report of a comparison of logits. */
#pragma once

#include "document/document.h"
#include "tensor/kld/kld.h"

/* `kld` must outlive the document, which the caller frees. */
RaBlock *ra_kld_page(const RaKld *kld, RaMedium medium);
