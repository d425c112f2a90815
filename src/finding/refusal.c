#include "finding/refusal.h"

#include "finding/message.h"

bool ra_refuse(GError **error, RaFindingCode code, const RaArg *args)
{
    g_autoptr(RaFinding) finding = ra_finding_new(code, args);
    g_autofree char *message = ra_finding_message(finding);
    g_autofree char *advice = ra_finding_advice(finding);
    return ra_fail(error, "%s%s%s", message, advice ? " " : "", advice ? advice : "");
}
