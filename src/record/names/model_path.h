/* Splits the path of a model or corpus into its name and its folder. The same model is in different
 * folders on different machines, so only the end of the path identifies it. */
#pragma once

#include <glib.h>

typedef struct {
    char *name;
    char *folder;   /* the part of the path before the name, or NULL */
    char *snapshot; /* the revision, for a path in a Hugging Face cache; otherwise NULL */
} RaModelPath;

/* Text that is not a local path, such as a hub's owner/model, becomes the name unchanged. */
RaModelPath ra_model_path_split(const char *text);
void ra_model_path_clear(RaModelPath *path);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaModelPath, ra_model_path_clear)
