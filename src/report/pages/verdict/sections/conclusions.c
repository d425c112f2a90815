/* Whether every run put the two arms of each delta and ratio in the same order. */
#include "report/pages/verdict/sections/sections.h"

#include "report/text/conclusion.h"

static bool has_conclusion(const RaAlignedQuantity *quantity)
{
    return quantity->audit.has_conclusion;
}

void ra_conclusions_section(const RaVerdict *verdict, RaBlock *parent)
{
    g_autoptr(GPtrArray) derived = ra_verdict_select(verdict, has_conclusion);
    if (derived->len == 0)
        return;
    ra_add_heading(parent, "Did the conclusions hold?");
    ra_add_paragraph(parent, "A delta or ratio can be out of tolerance and still put the two arms "
                             "in the same order.");
    RaPageTable *table = ra_add_table(
        parent,
        (RaColumn[]){{"quantity", RA_LEFT}, {"held", RA_LEFT}, {"conclusion", RA_LEFT}, {0}});
    for (guint i = 0; i < derived->len; i++) {
        const RaAlignedQuantity *quantity = derived->pdata[i];
        g_autofree char *conclusion = ra_conclusion_text(verdict, quantity);
        ra_add_cell(table, quantity->short_name);
        ra_add_cell(table, quantity->audit.conclusion_held ? "yes" : "NO");
        ra_add_cell(table, conclusion);
    }
}
