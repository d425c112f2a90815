#include "tensor/scan/model/findings.h"

const char *const ra_scan_decision_words[] = {"clean", "suspect", "faulty", NULL};

static const struct {
    const char *code;
    RaScanDecision severity;
} kinds[] = {
    [RA_FOUND_NOT_A_MODEL] = {"not_a_model", RA_SCAN_FAULTY},
    [RA_FOUND_MALFORMED] = {"malformed", RA_SCAN_FAULTY},
    [RA_FOUND_MISSING_SHARD] = {"missing_shard", RA_SCAN_FAULTY},
    [RA_FOUND_WRONG_SHARD] = {"wrong_shard", RA_SCAN_FAULTY},
    [RA_FOUND_CUT_SHORT] = {"cut_short", RA_SCAN_FAULTY},
    [RA_FOUND_BAD_OFFSET] = {"bad_offset", RA_SCAN_FAULTY},
    [RA_FOUND_MISSING_TENSOR] = {"missing_tensor", RA_SCAN_FAULTY},
    [RA_FOUND_NON_FINITE] = {"non_finite", RA_SCAN_FAULTY},
    [RA_FOUND_ALL_ZERO] = {"all_zero", RA_SCAN_FAULTY},
    [RA_FOUND_HIGH_HALF] = {"high_half", RA_SCAN_FAULTY},
    [RA_FOUND_DIFFERENT] = {"different", RA_SCAN_FAULTY},
    [RA_FOUND_MAYBE_HIGH_HALF] = {"maybe_high_half", RA_SCAN_SUSPECT},
    [RA_FOUND_MAYBE_DIFFERENT] = {"maybe_different", RA_SCAN_SUSPECT},
    [RA_FOUND_ZEROED] = {"zeroed", RA_SCAN_SUSPECT},
    [RA_FOUND_OUT_OF_SCALE] = {"out_of_scale", RA_SCAN_SUSPECT},
    [RA_FOUND_TRAILING_BYTES] = {"trailing_bytes", RA_SCAN_SUSPECT},
    [RA_FOUND_UNPAIRED] = {"unpaired", RA_SCAN_SUSPECT},
    [RA_FOUND_UNCHECKED] = {"unchecked", RA_SCAN_SUSPECT},
};

const char *ra_found_code(RaFound found)
{
    return kinds[found].code;
}

RaScanDecision ra_found_severity(RaFound found)
{
    return kinds[found].severity;
}

const char *ra_scan_finding_subject(const RaScanFinding *finding)
{
    return finding->tensor ? finding->tensor : finding->file;
}

void ra_scan_finding_free(RaScanFinding *finding)
{
    g_free(finding->file);
    g_free(finding->tensor);
    g_free(finding->message);
    g_free(finding);
}
