/* Reads the header of a file of logits. The format is recognised from the content. */
#pragma once

#include "tensor/kld/input/window.h"

/* Appends the file's windows, with their token ids if it has any. The logits are not read yet. An
 * error names the file. */
bool ra_logit_file_read(const char *path, RaWindowList *windows, GError **error) RA_MUST_CHECK;

/* These are in llama_base.c and logit_tensors.c. */
bool ra_llama_base_recognise(const RaFile *file);
bool ra_llama_base_read(const RaFile *file, RaWindowList *windows, GError **error) RA_MUST_CHECK;
bool ra_logit_tensors_read(const RaFile *file, RaWindowList *windows, GError **error) RA_MUST_CHECK;
