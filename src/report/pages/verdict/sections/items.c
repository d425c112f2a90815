/* The items of each score whose outcome changed. */
#include "report/pages/verdict/sections/sections.h"

#include "base/text.h"

enum { MAX_UNFOLDED_ROWS = 10 };

static bool has_changed_items(const RaAlignedQuantity *quantity)
{
    return ra_item_pairs_changed(quantity->items) > 0;
}

static void add_ids_cell(RaPageTable *table, const GPtrArray *ids)
{
    g_autoptr(GString) list = g_string_new(NULL);
    ra_text_append_list(list, ids);
    ra_add_cell_printf(table, "%u%s%s", ids->len, ids->len > 0 ? ": " : "", list->str);
}

void ra_items_section(const RaVerdict *verdict, RaBlock *parent)
{
    g_autoptr(GPtrArray) scores = ra_verdict_select(verdict, has_changed_items);
    if (scores->len == 0)
        return;
    ra_add_heading(parent, "Items that changed");
    ra_add_paragraph(parent, "Items are paired by id, and the JSON report lists all that changed. "
                             "Each p is two-sided, and is not corrected for the number of "
                             "quantities.");
    if (scores->len > MAX_UNFOLDED_ROWS && verdict->mode == RA_AUDIT) { /* a gate folds it all */
        parent = ra_add_block(parent, RA_BLOCK_DETAILS);
        ra_add_text(parent, RA_PLAIN, "The items of %u scores", scores->len);
    }
    RaPageTable *table = ra_add_table(parent, (RaColumn[]){{"quantity", RA_LEFT},
                                                           {"in run", RA_LEFT},
                                                           {"items", RA_RIGHT},
                                                           {"scored lower", RA_LEFT},
                                                           {"scored higher", RA_LEFT},
                                                           {"p", RA_RIGHT},
                                                           {0}});
    for (guint i = 0; i < scores->len; i++) {
        const RaAlignedQuantity *score = scores->pdata[i];
        ra_add_cell(table, score->short_name);
        ra_add_cell(table, verdict->run_labels[score->items_run]);
        ra_add_cell_printf(table, "%u", score->items->count);
        add_ids_cell(table, score->items->lower);
        add_ids_cell(table, score->items->higher);
        ra_add_cell_printf(table, "%.2g", score->items->p);
    }
}
