/* One model's saved logits: a file or a folder of windows, and what lies beside them. */
#pragma once

#include "tensor/kld/input/manifest.h"

typedef struct {
    char *path;
    RaWindowList windows; /* one or more */
    RaManifest *manifest; /* never NULL: without a file, it states nothing */
    cJSON *config;        /* from config.env, or NULL */
} RaCapture;

/* Reads the headers, and checks them against the manifest. Reads no logits. */
RaCapture *ra_capture_open(const char *path, GError **error) RA_MUST_CHECK;
void ra_capture_free(RaCapture *capture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaCapture, ra_capture_free)

static inline const RaWindow *ra_capture_window(const RaCapture *capture, guint index)
{
    return capture->windows.list->pdata[index];
}
