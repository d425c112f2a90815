#include "report/pages/single_run.h"

#include "base/number.h"

#include <math.h>

enum { MAX_ROWS = 20, MAX_FAILURES = 5, SIGNIFICANT_DIGITS = 5 };

/* Large values keep every digit before the decimal point, since they may be exact counts. */
static void add_number_cell(RaPageTable *table, double value)
{
    double rounded = fabs(value) >= pow(10, SIGNIFICANT_DIGITS)
                         ? round(value)
                         : ra_number_round(value, SIGNIFICANT_DIGITS);
    ra_add_cell(table, isnan(value) ? "" : ra_number_exact(rounded).text);
}

static void add_quantity(RaPageTable *table, const RaQuantity *quantity, const RaNaming *naming)
{
    guint rounds = ra_quantity_launch_count(quantity);
    double min = NAN;
    double max = NAN;
    for (guint i = 0; i < rounds; i++) {
        min = fmin(min, ra_quantity_launch(quantity, i)->value);
        max = fmax(max, ra_quantity_launch(quantity, i)->value);
    }
    g_autofree char *name = ra_key_name(&quantity->key, naming);
    ra_add_cell(table, name);
    add_number_cell(table, quantity->value);
    add_number_cell(table, min);
    add_number_cell(table, max);
    ra_add_cell(table, rounds > 0 ? ra_number_count(rounds).text : "once");
}

static void add_results(RaBlock *page, const RaRun *run)
{
    static const RaColumn columns[] = {
        {"quantity", RA_LEFT},
        {"value", RA_RIGHT},
        {"min", RA_RIGHT | RA_OPTIONAL},
        {"max", RA_RIGHT | RA_OPTIONAL},
        {"rounds", RA_RIGHT | RA_OPTIONAL},
        {0},
    };
    if (run->quantities->len == 0)
        return;
    RaPageTable *table = ra_add_table(page, columns);
    g_autoptr(RaNaming) naming = ra_naming_for_runs(&run, 1);
    for (guint i = 0; i < MIN(run->quantities->len, MAX_ROWS); i++)
        add_quantity(table, run->quantities->pdata[i], naming);
    if (run->quantities->len > MAX_ROWS)
        ra_add_paragraph(page, "The record has %u more.", run->quantities->len - MAX_ROWS);
}

static void add_failures(RaBlock *page, const RaRun *run)
{
    if (run->failures->len > 0)
        ra_add_heading(page, "Failures");
    g_autofree char *folder = g_path_get_dirname(run->path);
    for (guint i = 0; i < MIN(run->failures->len, MAX_FAILURES); i++) {
        const RaFailure *failure = &g_array_index(run->failures, RaFailure, i);
        RaBlock *item = ra_add_block(page, RA_BLOCK_ITEM);
        if (failure->measurement)
            ra_add_text(item, RA_STRONG, "%s: ", failure->measurement);
        ra_add_excerpt(item, failure->reason);
        if (failure->log)
            ra_add_text(item, RA_FAINT, " (log: %s/%s)", folder, failure->log);
    }
    if (run->failures->len > MAX_FAILURES)
        ra_add_item(page, "The record has %u more.", run->failures->len - MAX_FAILURES);
}

RaBlock *ra_single_run_page(const RaRun *run)
{
    bool has_failures = run->failures->len > 0;
    RaBlock *page = ra_document_new("Run");
    RaBlock *banner = ra_add_banner(page, "Run", has_failures ? RA_WARNING : RA_GOOD,
                                    has_failures ? "partial" : "complete");
    ra_add_text(ra_add_paragraph(banner, "The plan has one run, so nothing was compared. Record: "),
                RA_CODE, "%s", run->path);
    add_results(page, run);
    add_failures(page, run);
    ra_add_next_step(page, "%s",
                     has_failures
                         ? "Fix the failures, and run the plan again with a new --out folder."
                         : "Compare this record with another, using reproaudit audit or gate.");
    return page;
}
