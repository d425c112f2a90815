/* The subjects, order and wording of a scan's findings, whose rows are in scan.def. */
#pragma once

#include "finding/finding.h"

/* A finding about `tensor` in `file`, or with `tensor` NULL about the file itself. */
RaFinding *ra_scan_finding_new(RaFindingCode code, const RaArg *args, const char *file,
                               const char *tensor);

const char *ra_scan_finding_file(const RaFinding *finding);

/* NULL for a finding about a file. */
const char *ra_scan_finding_tensor(const RaFinding *finding);

/* The order of a report, for g_ptr_array_sort(). Findings with one JSON code compare as equal. */
int ra_scan_finding_compare(const void *left, const void *right);

/* The name of the tensor or file, then the message, with no full stop. The caller frees it. */
char *ra_scan_finding_text(const RaFinding *finding);

/* The reason for a scan's decision: the first of the sorted `findings`, or `clean_summary` if there
 * are none. The caller frees it. */
char *ra_scan_reason(const GPtrArray *findings, const RaFinding *clean_summary);
