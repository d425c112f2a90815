/* The manifest.json of a folder of windows. Other programs write these, so unknown keys pass. */
#pragma once

#include "tensor/kld/input/tokens.h"

#define RA_MANIFEST_NAME "manifest.json"

/* What a manifest says of one window. Zero and NULL are "not stated". */
typedef struct {
    const char *name; /* of the file, without the folder that it had when it was written */
    guint rows;
    guint width;
} RaListedWindow;

/* Zero and NULL are "not stated". Strings are borrowed from `document`. */
typedef struct {
    cJSON *document;
    const char *model;
    const char *token_sha256;
    guint context;
    guint stride;
    guint vocabulary;
    guint score_from;
    guint window_count;
    GArray *first_tokens;
    GArray *windows;    /* RaListedWindow, by number. Never NULL */
    GHashTable *hashes; /* a file's name to its SHA-256. Never NULL */
} RaManifest;

RaManifest *ra_manifest_parse(const char *text, GError **error) RA_MUST_CHECK;
void ra_manifest_free(RaManifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaManifest, ra_manifest_free)

/* A copy of the document without what says nothing about how the logits were made: the lists of
 * files, and the time that it took. */
cJSON *ra_manifest_provenance(const RaManifest *manifest);
