/* Files of logits, recognised by their content. */
#pragma once

#include "tensor/kld/input/window.h"

/* Appends the windows of a file, with any token ids that it has. Reads no logits. The error names
 * the file. */
bool ra_logit_file_read(const char *path, RaWindowList *windows, GError **error) RA_MUST_CHECK;

/* The formats that have a source file of their own. */
bool ra_llama_base_recognise(const RaFile *file);
bool ra_llama_base_read(const RaFile *file, RaWindowList *windows, GError **error) RA_MUST_CHECK;
bool ra_logit_tensors_read(const RaFile *file, RaWindowList *windows, GError **error) RA_MUST_CHECK;
