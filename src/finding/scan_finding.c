#include "finding/scan_finding.h"

#include "base/number.h"
#include "finding/message.h"

/* Indexes into a finding's subjects. */
enum { FILE_SUBJECT, TENSOR_SUBJECT };

RaFinding *ra_scan_finding_new(RaFindingCode code, const RaArg *args, const char *file,
                               const char *tensor)
{
    RaFinding *finding = ra_finding_new(code, args);
    ra_finding_add_subject(finding, file);
    if (tensor)
        ra_finding_add_subject(finding, tensor);
    return finding;
}

const char *ra_scan_finding_file(const RaFinding *finding)
{
    return finding->subjects->pdata[FILE_SUBJECT];
}

const char *ra_scan_finding_tensor(const RaFinding *finding)
{
    return finding->subjects->len > TENSOR_SUBJECT ? finding->subjects->pdata[TENSOR_SUBJECT]
                                                   : NULL;
}

int ra_scan_finding_compare(const void *left, const void *right)
{
    RaFindingCode left_code = (*(RaFinding *const *)left)->code;
    RaFindingCode right_code = (*(RaFinding *const *)right)->code;
    if (g_str_equal(ra_finding_json_code(left_code), ra_finding_json_code(right_code)))
        return 0;
    return left_code < right_code ? -1 : 1;
}

char *ra_scan_finding_text(const RaFinding *finding)
{
    const char *tensor = ra_scan_finding_tensor(finding);
    g_autofree char *message = ra_finding_message(finding);
    return g_strdup_printf("%s %s", tensor ? tensor : ra_scan_finding_file(finding), message);
}

char *ra_scan_reason(const GPtrArray *findings, const RaFinding *clean_summary)
{
    if (findings->len == 0)
        return ra_finding_message(clean_summary);
    g_autofree char *first = ra_scan_finding_text(findings->pdata[0]);
    if (findings->len == 1)
        return g_strdup_printf("%s.", first);
    return g_strdup_printf("%s (the first of %s findings).", first,
                           ra_number_count(findings->len).text);
}
