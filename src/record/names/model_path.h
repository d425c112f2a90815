/* A model or a corpus lies in other folders on other machines, so only the end of its path names
 * it. */
#pragma once

#include <glib.h>

typedef struct {
    char *name;
    char *folder;   /* what stands before the name, or NULL */
    char *snapshot; /* the revision, where the name is that of a Hugging Face cache; or NULL */
} RaModelPath;

/* A hub's owner/model, and anything else that is no local path, is a name as it stands. */
RaModelPath ra_model_path_split(const char *text);
void ra_model_path_clear(RaModelPath *path);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaModelPath, ra_model_path_clear)
