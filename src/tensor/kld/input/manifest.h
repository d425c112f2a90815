/* Parses the manifest.json in a folder of windows. Other programs write these files, so unknown
 * keys are allowed. */
#pragma once

#include "tensor/kld/input/tokens.h"

#define RA_MANIFEST_NAME "manifest.json"

/* A manifest's entry for one window. 0 and NULL mean "not stated". */
typedef struct {
    const char *name; /* the file name, without any folder */
    guint rows;
    guint width;
} RaListedWindow;

/* 0 and NULL mean "not stated". Strings are borrowed from `document`. */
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
    GHashTable *hashes; /* maps a file name to its SHA-256. Never NULL */
} RaManifest;

RaManifest *ra_manifest_parse(const char *text, GError **error) RA_MUST_CHECK;
void ra_manifest_free(RaManifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaManifest, ra_manifest_free)

/* Returns a copy of the members that describe how the logits were made: everything except the lists
 * of files and the elapsed time. */
cJSON *ra_manifest_provenance(const RaManifest *manifest);
