/* A capture is one model's saved logits: a file or folder of windows, with an optional
 * manifest.json and config.env. */
#pragma once

#include "tensor/kld/input/manifest.h"

typedef struct {
    char *path;
    RaWindowList windows; /* one or more */
    RaManifest *manifest; /* never NULL; empty if there is no manifest.json */
    cJSON *config;        /* from config.env, or NULL */
} RaCapture;

/* Reads the files' headers and checks them against the manifest. The logits are not read yet. */
RaCapture *ra_capture_open(const char *path, GError **error) RA_MUST_CHECK;
void ra_capture_free(RaCapture *capture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaCapture, ra_capture_free)

static inline const RaWindow *ra_capture_window(const RaCapture *capture, guint index)
{
    return capture->windows.list->pdata[index];
}
