/* What a scan can find, and how grave each thing is. */
#pragma once

#include <glib.h>

typedef enum { RA_SCAN_CLEAN, RA_SCAN_SUSPECT, RA_SCAN_FAULTY } RaScanDecision;

/* Indexed by the enum and ended by NULL. */
extern const char *const ra_scan_decision_words[];

/* In the order of a report: causes come before what they could cause. */
typedef enum {
    RA_FOUND_NOT_A_MODEL,
    RA_FOUND_MALFORMED,
    RA_FOUND_MISSING_SHARD,
    RA_FOUND_WRONG_SHARD,
    RA_FOUND_CUT_SHORT,
    RA_FOUND_BAD_OFFSET,
    RA_FOUND_MISSING_TENSOR,
    RA_FOUND_NON_FINITE,
    RA_FOUND_ALL_ZERO,
    RA_FOUND_HIGH_HALF,
    RA_FOUND_DIFFERENT,

    RA_FOUND_MAYBE_HIGH_HALF,
    RA_FOUND_MAYBE_DIFFERENT,
    RA_FOUND_ZEROED,
    RA_FOUND_OUT_OF_SCALE,
    RA_FOUND_TRAILING_BYTES,
    RA_FOUND_UNPAIRED,
    RA_FOUND_UNCHECKED,
} RaFound;

const char *ra_found_code(RaFound found);
RaScanDecision ra_found_severity(RaFound found);

typedef struct {
    RaFound what;
    char *file;
    char *tensor;  /* NULL for a finding about the file */
    char *message; /* completes a sentence that starts with the tensor's name, or the file's */
} RaScanFinding;

/* The tensor, or else the file. */
const char *ra_scan_finding_subject(const RaScanFinding *finding);

void ra_scan_finding_free(RaScanFinding *finding);
