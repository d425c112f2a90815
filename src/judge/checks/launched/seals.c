#include "judge/checks/launched/seals.h"

#include "base/instant.h"
#include "policy/freeze.h"

/* How long before the start of a study its policy may have been frozen. Inputs are hashed between
 * the two. */
enum { MAX_SECONDS_BEFORE_START = 900 };

/* Version 0.1.0 did not record when `run` froze the policy, so this tries each second. */
static bool was_frozen_at_start(const RaPolicy *policy, const RaRun *run)
{
    g_autoptr(GDateTime) start = run->started_at && ra_run_field(run, "software.reproaudit")
                                     ? g_date_time_new_from_iso8601(run->started_at, NULL)
                                     : NULL;
    for (int seconds = 0; start && seconds <= MAX_SECONDS_BEFORE_START; seconds++) {
        g_autoptr(GDateTime) time = g_date_time_add_seconds(start, -seconds);
        g_autofree char *text = time ? g_date_time_format_iso8601(time) : NULL;
        if (text && ra_policy_has_seal_at(policy, text, run->policy_sha256))
            return true;
    }
    return false;
}

/* The run's seal covers the time of freezing. If the policy would have had that seal at that time,
 * it has the same terms. */
static bool was_launched_under(const RaPolicy *policy, const RaRun *run)
{
    if (!run->policy_sha256)
        return false;
    if (g_ascii_strcasecmp(run->policy_sha256, policy->sha256) == 0)
        return true;
    if (!policy->from_file)
        return false;
    const RaField *frozen_at = ra_run_field(run, RA_FROZEN_AT_KEY);
    return frozen_at ? ra_policy_has_seal_at(policy, frozen_at->value, run->policy_sha256)
                     : was_frozen_at_start(policy, run);
}

static RaPolicyState policy_state(const RaVerdict *verdict, const bool *is_under_policy)
{
    const RaPolicy *policy = verdict->policy;
    RaInstant frozen;
    if (policy->seal == RA_SEAL_NONE || !ra_instant_parse(policy->frozen_at, &frozen))
        return policy->from_file ? RA_POLICY_NOT_FROZEN : RA_POLICY_NONE;

    RaPolicyState state = RA_POLICY_FROZEN_BEFORE;
    for (guint i = 0; i < verdict->run_count; i++) {
        /* Such a run started after these terms were frozen, whatever its clock says. */
        if (is_under_policy[i])
            continue;
        RaInstant start;
        bool is_dated = ra_instant_parse(verdict->runs[i]->started_at, &start);
        if (is_dated && start.latest < frozen.earliest)
            return RA_POLICY_FROZEN_AFTER;
        if (!is_dated || start.earliest < frozen.latest)
            state = RA_POLICY_FROZEN_UNDATED;
    }
    return state;
}

static char *short_hash(const char *hash)
{
    return g_utf8_substring(hash, 0, MIN(12, g_utf8_strlen(hash, -1)));
}

/* Reports the first run that was launched under another policy. */
static void report_other_policy(RaVerdict *verdict, const bool *is_under_policy)
{
    const RaPolicy *policy = verdict->policy;
    guint other = verdict->run_count;
    bool fits_some_run = false;
    for (guint i = verdict->run_count; i-- > 0;) {
        fits_some_run |= is_under_policy[i];
        if (verdict->runs[i]->policy_sha256 && !is_under_policy[i])
            other = i;
    }
    if (other == verdict->run_count)
        return;
    g_autofree char *recorded = short_hash(verdict->runs[other]->policy_sha256);
    g_autofree char *given = short_hash(policy->sha256);
    ra_verdict_add_finding(
        verdict, policy->from_file ? RA_FINDING_POLICY_MISMATCH : RA_FINDING_POLICY_NOT_GIVEN, NULL,
        RA_ARGS(ra_run_arg(verdict, other), ra_arg_text("recorded", recorded),
                ra_arg_text("given", given), ra_arg_flag("fits_some", fits_some_run),
                ra_arg_flag("fits_none", !fits_some_run)));
}

void ra_check_seals(RaVerdict *verdict)
{
    if (verdict->policy->seal == RA_SEAL_BROKEN) {
        verdict->policy_state = RA_POLICY_EDITED;
        ra_verdict_add_finding(verdict, RA_FINDING_POLICY_EDITED, NULL, NULL);
        return;
    }
    g_autofree bool *is_under_policy = g_new0(bool, verdict->run_count);
    g_autoptr(GHashTable) by_seal = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < verdict->run_count; i++) {
        char *seal = (char *)verdict->runs[i]->policy_sha256;
        const bool *known = seal ? g_hash_table_lookup(by_seal, seal) : NULL;
        is_under_policy[i] = known ? *known : was_launched_under(verdict->policy, verdict->runs[i]);
        if (seal)
            g_hash_table_insert(by_seal, seal, &is_under_policy[i]);
    }
    verdict->policy_state = policy_state(verdict, is_under_policy);
    report_other_policy(verdict, is_under_policy);
}
