#include "report/rerun/report.h"

#include "base/number.h"
#include "report/pages/verdict/parts.h"
#include "report/text/phrase.h"

#include <math.h>

enum { MAX_TERMINAL_ROWS = 10, SHOWN_DIGITS = 6 };

/* A table that gets its heading with its first row. At a terminal it has only the first few rows.
 */
typedef struct {
    RaBlock *page;
    const char *heading;
    const RaColumn *columns;
    guint max_rows;
    RaPageTable *table;
    guint row_count;
} Listing;

static Listing new_listing(RaBlock *page, RaMedium medium, const char *heading,
                           const RaColumn *columns)
{
    return (Listing){
        page, heading, columns, medium == RA_FOR_TERMINAL ? MAX_TERMINAL_ROWS : G_MAXUINT, NULL, 0};
}

/* The table for the cells of one more row, or NULL if that row is left out. */
static RaPageTable *add_row(Listing *listing)
{
    if (!listing->table) {
        ra_add_heading(listing->page, listing->heading);
        listing->table = ra_add_table(listing->page, listing->columns);
    }
    return ++listing->row_count <= listing->max_rows ? listing->table : NULL;
}

static void end_listing(const Listing *listing)
{
    if (listing->row_count > listing->max_rows)
        ra_add_paragraph(listing->page, "And %u more, in analysis.md.",
                         listing->row_count - listing->max_rows);
}

static void add_claims(const RaReproduction *reproduction, RaMedium medium, RaBlock *page)
{
    const RaColumn columns[] = {{"conclusion", RA_LEFT},
                                {"outcome", RA_LEFT},
                                {"published", RA_RIGHT},
                                {"rerun", RA_RIGHT},
                                {0}};
    Listing listing = new_listing(page, medium, "Conclusions", columns);
    for (RaDecision outcome = 0; outcome <= RA_PASS; outcome++) {
        for (guint i = 0; i < reproduction->claims->len; i++) {
            const RaClaim *claim = &g_array_index(reproduction->claims, RaClaim, i);
            RaPageTable *table = claim->outcome == outcome ? add_row(&listing) : NULL;
            if (!table)
                continue;
            g_auto(RaClaimWords) words = ra_claim_words(reproduction, claim);
            ra_add_cell(table, words.claim);
            ra_add_styled_cell(table, ra_decision_style(outcome), words.outcome);
            ra_add_cell(table, words.published);
            ra_add_cell(table, words.repeated);
        }
    }
    end_listing(&listing);
}

static void add_value(RaPageTable *table, double value)
{
    ra_add_cell(table, isnan(value) ? "missing"
                                    : ra_number_exact(ra_number_round(value, SHOWN_DIGITS)).text);
}

static void add_quantity(Listing *listing, const RaRunGroup *group,
                         const RaAlignedQuantity *quantity)
{
    RaPageTable *table = add_row(listing);
    if (!table)
        return;
    g_autofree char *name = ra_name_in_group(group, quantity->short_name);
    ra_add_cell(table, name);
    if (!quantity->audit.is_not_compared) {
        ra_add_styled_cell(table, ra_decision_style(quantity->outcome),
                           quantity->outcome == RA_PASS
                               ? ra_rerun_outcome_word(quantity)
                               : ra_phrase_outcome(group->audit, quantity).text);
    }
    add_value(table, ra_group_value(group, quantity, false));
    add_value(table, ra_group_value(group, quantity, true));
    if (!quantity->audit.is_not_compared) {
        ra_add_cell(table, isnan(quantity->abs_diff) ? "" : ra_phrase_change_size(quantity).text);
        ra_add_cell(table, ra_phrase_tolerance(&quantity->criteria).text);
    }
}

/* `outcome` is that of the quantities to add, or -1 for those that were not compared. */
static void add_quantities(const RaReproduction *reproduction, int outcome, Listing *listing)
{
    for (guint i = 0; i < reproduction->groups->len; i++) {
        const RaRunGroup *group = &g_array_index(reproduction->groups, RaRunGroup, i);
        for (guint j = 0; j < group->audit->quantities->len; j++) {
            const RaAlignedQuantity *quantity = group->audit->quantities->pdata[j];
            if (outcome == (quantity->audit.is_not_compared ? -1 : (int)quantity->outcome))
                add_quantity(listing, group, quantity);
        }
    }
}

static void add_results(const RaReproduction *reproduction, RaMedium medium, RaBlock *page)
{
    const RaColumn columns[] = {{"quantity", RA_LEFT},
                                {"outcome", RA_LEFT},
                                {"published", RA_RIGHT},
                                {"rerun", RA_RIGHT},
                                {"largest difference", RA_RIGHT | RA_OPTIONAL},
                                {"tolerance", RA_RIGHT | RA_OPTIONAL},
                                {0}};
    Listing listing = new_listing(page, medium, "Results", columns);
    for (int outcome = 0; outcome <= RA_PASS; outcome++)
        add_quantities(reproduction, outcome, &listing);
    end_listing(&listing);
}

static void add_not_compared(const RaReproduction *reproduction, RaMedium medium, RaBlock *page)
{
    const RaColumn columns[] = {
        {"quantity", RA_LEFT}, {"published", RA_RIGHT}, {"rerun", RA_RIGHT}, {0}};
    Listing listing =
        new_listing(page, medium, "Not compared, because the hardware differs", columns);
    add_quantities(reproduction, -1, &listing);
    end_listing(&listing);
}

/* Each field is shown once, from the first group in which it differs. */
static void add_differences(const RaReproduction *reproduction, RaMedium medium, RaBlock *page)
{
    const RaColumn columns[] = {
        {"field", RA_LEFT}, {"published", RA_LEFT}, {"rerun", RA_LEFT}, {0}};
    Listing listing = new_listing(page, medium, "What differs in the set-up", columns);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < reproduction->groups->len; i++) {
        const RaVerdict *audit = g_array_index(reproduction->groups, RaRunGroup, i).audit;
        for (guint j = 0; j < audit->differences->len; j++) {
            const RaDifference *difference = &g_array_index(audit->differences, RaDifference, j);
            const char *const values[] = {difference->values[0],
                                          difference->values[audit->run_count / 2]};
            bool is_new = g_strcmp0(values[0], values[1]) != 0 &&
                          g_hash_table_add(seen, (char *)difference->key);
            RaPageTable *table = is_new ? add_row(&listing) : NULL;
            if (!table)
                continue;
            ra_add_cell(table, difference->key);
            for (size_t k = 0; k < G_N_ELEMENTS(values); k++)
                ra_add_cell(table, values[k] ? values[k] : "not recorded");
        }
    }
    end_listing(&listing);
}

static void add_findings(const RaReproduction *reproduction, RaBlock *page)
{
    guint count = 0;
    for (guint i = 0; i < reproduction->groups->len; i++) {
        const GPtrArray *findings =
            g_array_index(reproduction->groups, RaRunGroup, i).audit->findings;
        for (guint j = 0; j < findings->len; j++) {
            if (!ra_rerun_shows_finding(findings->pdata[j]))
                continue;
            if (count++ == 0)
                ra_add_heading(page, "Findings");
            ra_add_finding(findings->pdata[j], page);
        }
    }
}

RaBlock *ra_rerun_page(const RaReproduction *reproduction, RaMedium medium)
{
    const char *word = ra_decision_word(RA_AUDIT, reproduction->decision);
    g_auto(RaExplanation) explanation = ra_explain_rerun(reproduction);
    RaBlock *page = ra_document_new("Rerun: %s", word);
    RaBlock *banner = ra_add_banner(page, "Rerun", ra_decision_style(reproduction->decision), word);
    ra_add_paragraph(banner, "%s", explanation.reason->str);
    ra_add_next_step(banner, "%s", explanation.next_step->str);
    add_claims(reproduction, medium, page);
    add_results(reproduction, medium, page);
    if (medium == RA_FOR_TERMINAL) {
        ra_add_paragraph(
            page, "analysis.md in the output folder also has what differs in the set-up%s.",
            reproduction->hardware->len > 0 ? ", and the results that were not compared" : "");
        return page;
    }
    add_not_compared(reproduction, medium, page);
    add_findings(reproduction, page);
    add_differences(reproduction, medium, page);
    return page;
}
