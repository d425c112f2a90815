/* Checks a published bundle against its own records. docs/publishing.md gives the rules. */
#pragma once

#include "bundle/bundle.h"

typedef enum {
    RA_VERIFIED,
    RA_VERIFY_MISMATCH,      /* a file is changed, missing or broken */
    RA_VERIFY_NO_VERDICT,    /* the manifest, a record or the policy cannot be read */
    RA_VERIFY_OTHER_VERDICT, /* another version's files are intact and agree with each other and
                                with the records' values, but this version judges them otherwise */
} RaVerifyStatus;

/* The arrays own their strings. */
typedef struct {
    RaVerifyStatus status;
    RaBundle *bundle;            /* recomputed from the records; NULL with RA_VERIFY_NO_VERDICT */
    bool is_other_version;       /* another version wrote the bundle, so bytes were not compared */
    bool was_called_established; /* by that version, where this one says "observed" */
    char *published_decision;    /* these two only with RA_VERIFY_OTHER_VERDICT */
    char *recomputed_decision;
    GPtrArray *mismatches;    /* "file: place: cause" */
    GPtrArray *files;         /* the names of the bundle's files, SHA256SUMS aside */
    GPtrArray *unknown_files; /* those that only the other version writes; their sums are checked */
    GPtrArray *absent_files;  /* reports that this version writes, and the bundle does not have */
    bool has_crlf;
} RaVerification;

/* Fails only if `path` is not a bundle that this version can check. A file that is missing or
 * broken is a mismatch. */
RaVerification *ra_bundle_verify(const char *path, GError **error) RA_MUST_CHECK;

void ra_verification_free(RaVerification *verification);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaVerification, ra_verification_free)
