#include "report/pages/freeze.h"

#include "base/number.h"
#include "finding/message.h"
#include "report/text/phrase.h"

#include <math.h>

enum { MAX_ROWS = 12, MAX_WARNINGS = 4 };

static const char *tolerance_status(const RaFinding *finding)
{
    return finding->code == RA_FINDING_TOLERANCE_WIDENED       ? "widened"
           : finding->code == RA_FINDING_TOLERANCE_UNCONFIRMED ? "too few pilots"
           : finding->code == RA_FINDING_TOLERANCE_ON_ZERO     ? "needs absolute"
                                                               : "too tight";
}

static void add_percent_cell(RaPageTable *table, double fraction)
{
    ra_add_cell(table, isfinite(fraction) ? ra_number_percent(fraction).text : "n/a");
}

static guint count_tolerance_findings(const RaPilotReport *pilots)
{
    guint count = 0;
    for (guint i = 0; i < pilots->tolerance_findings->len; i++)
        count += pilots->tolerance_findings->pdata[i] != NULL;
    return count;
}

static void add_tight_tolerances(const RaPilotReport *pilots, guint count, RaBlock *page)
{
    ra_add_heading(page, "Tolerances that reruns may not meet");
    RaPageTable *table = ra_add_table(page, (RaColumn[]){{"quantity", RA_LEFT},
                                                         {"tolerance", RA_RIGHT},
                                                         {"noise (SD)", RA_RIGHT | RA_OPTIONAL},
                                                         {"achievable tolerance", RA_RIGHT},
                                                         {"status", RA_LEFT},
                                                         {0}});
    bool has_unwidened = false;
    for (guint i = 0, shown = 0; i < pilots->tolerance_findings->len; i++) {
        const RaFinding *finding = pilots->tolerance_findings->pdata[i];
        const RaAlignedQuantity *quantity = pilots->verdict->quantities->pdata[i];
        has_unwidened |= finding && finding->code != RA_FINDING_TOLERANCE_WIDENED;
        if (!finding || shown++ >= MAX_ROWS)
            continue;
        ra_add_cell(table, quantity->name);
        ra_add_cell(table, ra_phrase_tolerance(&quantity->criteria).text);
        add_percent_cell(table, quantity->test.noise_found.spread.sigma);
        add_percent_cell(table, quantity->test.sample_size.achievable_tolerance);
        ra_add_styled_cell(table, RA_WARNING, tolerance_status(finding));
    }
    if (count > MAX_ROWS)
        ra_add_paragraph(page, "%s not shown. The policy has a note on each.",
                         ra_phrase_count(count - MAX_ROWS, "more is", "more are").text);
    if (has_unwidened)
        ra_add_paragraph(page, "Give more pilots, or widen the tolerances. --widen does that where "
                               "the achievable tolerance is under 100%%.");
}

static void add_warnings(const GPtrArray *findings, RaBlock *page)
{
    if (findings->len > 0)
        ra_add_heading(page, "Warnings");
    for (guint i = 0; i < MIN(findings->len, MAX_WARNINGS); i++) {
        g_autofree char *message = ra_finding_message(findings->pdata[i]);
        ra_add_excerpt(ra_add_block(page, RA_BLOCK_ITEM), message);
    }
    if (findings->len > MAX_WARNINGS)
        ra_add_item(page, "%s not shown. --format json prints them all.",
                    ra_phrase_count(findings->len - MAX_WARNINGS, "more is", "more are").text);
}

static void add_answer_limits(const RaPilotReport *pilots, RaBlock *page)
{
    const RaOutputRules rules = {.limits = pilots->verdict->policy->outputs.limits,
                                 .in_pilots = pilots->study.outputs};
    RaOutputFigures limits = ra_output_limits(&rules, true);
    ra_add_item(page,
                "Limits for answers: a margin of %s nats, a gap of %s nats, and %s changed with no "
                "explanation",
                ra_number_exact(ra_number_round(limits.margin, 2)).text,
                ra_number_exact(ra_number_round(limits.gap, 2)).text,
                ra_number_percent(limits.changed).text);
}

static void add_pilots(const RaPilotReport *pilots, RaBlock *page)
{
    RaCounts counts = ra_verdict_counts(pilots->verdict);
    ra_add_item(page, "Pilots: %s, with %u deterministic and %u noisy quantities",
                ra_phrase_count(pilots->verdict->run_count, "run", "runs").text,
                counts.deterministic, counts.noisy);
    if (pilots->verdict->answers)
        add_answer_limits(pilots, page);
    guint tight = count_tolerance_findings(pilots);
    if (tight > 0)
        add_tight_tolerances(pilots, tight, page);
    add_warnings(pilots->verdict->findings, page);
}

RaBlock *ra_freeze_page(const RaFrozen *frozen)
{
    RaBlock *page = ra_document_new("Policy");
    RaBlock *banner = frozen->path ? ra_add_banner(page, "Policy", RA_GOOD, "frozen")
                                   : ra_add_banner(page, "Policy", RA_WARNING, "not saved");
    if (frozen->path)
        ra_add_next_step(banner, "Make the runs that count, and judge them with --policy %s.",
                         frozen->path);
    else
        ra_add_next_step(banner,
                         "Add -o policy.json to save the policy, or --format json to print it.");
    ra_add_item(page, "Default tolerance: %s", ra_phrase_tolerance(&frozen->policy->defaults).text);
    if (frozen->pilots)
        add_pilots(frozen->pilots, page);
    return page;
}
