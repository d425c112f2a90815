/* Fuzzes the policy parser. Any policy that parses must also freeze with an intact seal. */
#include "target.h"

#include "policy/freeze.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* In the program, ra_text_read() ensures that the parser gets only valid UTF-8. */
    if (!g_utf8_validate_len((const char *)data, size, NULL))
        return 0;
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(RaPolicy) policy = ra_policy_parse(text, &error);
    g_assert(!policy != !error);
    if (!policy)
        return 0;
    g_autofree bool *matched = g_new0(bool, policy->rules->len + 1);
    ra_policy_criteria(policy, "model.tg128_tps[threads=4]", matched);

    g_autoptr(GString) frozen = g_string_new(NULL);
    ra_policy_freeze(policy, NULL, "2026-05-03T10:00:00Z", frozen);
    g_autoptr(RaPolicy) sealed = ra_policy_parse(frozen->str, &error);
    if (!sealed)
        g_error("the frozen policy cannot be read: %s", error->message);
    g_assert(sealed->seal == RA_SEAL_INTACT);
    return 0;
}
