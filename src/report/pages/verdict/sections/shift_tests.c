/* The test against noise for each noisy quantity of an audit that is out of tolerance. */
#include "report/pages/verdict/sections/sections.h"

#include "base/number.h"
#include "report/text/phrase.h"

static bool was_tested(const RaAlignedQuantity *quantity)
{
    return !quantity->is_within_tolerance && quantity->test.noise_allowed.source &&
           quantity->outcome != RA_INCOMPARABLE;
}

void ra_shift_tests_section(const RaVerdict *verdict, RaBlock *parent)
{
    g_autoptr(GPtrArray) tested = ra_verdict_select(verdict, was_tested);
    if (tested->len == 0)
        return;
    ra_add_heading(parent, "Tests against noise");
    ra_add_paragraph(parent,
                     "Each noisy quantity that is out of tolerance was tested against the noise "
                     "between runs. It counts as a real change when p, corrected for the number of "
                     "quantities, is at most %g. The table shows the corrected p, which is capped "
                     "at 1. A difference must be several times the noise to count.",
                     RA_SIGNIFICANCE);
    RaPageTable *table = ra_add_table(parent, (RaColumn[]){{"quantity", RA_LEFT},
                                                           {"difference", RA_RIGHT},
                                                           {"noise of a run (SD)", RA_RIGHT},
                                                           {"source of the noise", RA_LEFT},
                                                           {"p", RA_RIGHT},
                                                           {0}});
    bool has_assumed_noise = false;
    for (guint i = 0; i < tested->len; i++) {
        const RaAlignedQuantity *quantity = tested->pdata[i];
        RaNoise noise = quantity->test.noise_allowed;
        has_assumed_noise |= noise.source == RA_NOISE_ASSUMED;
        ra_add_cell(table, quantity->short_name);
        ra_add_cell(table, ra_phrase_change_size(quantity).text);
        ra_add_cell(table, ra_number_percent(noise.spread.sigma).text);
        ra_add_cell(table, ra_phrase_noise_source(noise.source));
        ra_add_cell_printf(table, "%.2g", quantity->test.p);
    }
    if (has_assumed_noise)
        ra_add_paragraph(
            parent,
            "Assumed noise is what is usual for the kind of quantity, or the "
            "spread of the timings or launches within a run if that is wider. Noise that is "
            "estimated from these runs is not used here, because it may include the very "
            "difference being tested. To measure the noise separately, freeze a policy from pilot "
            "runs.");
}
