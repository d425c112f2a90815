#include "formats/answers/rows.h"

#include "formats/answers/table.h"
#include "formats/items/items.h"

bool ra_answers_read_rows(RaItemsTarget target, const GArray *records, bool *is_read,
                          GError **error)
{
    g_autoptr(RaAnswerLayout) layout = ra_answer_layout_find(records, false, target.options.id);
    /* Deep in the report of a load test, such a list is only a sample of the requests. */
    if (layout && layout->has_results && target.path[0] && target.path[1])
        g_clear_pointer(&layout, ra_answer_layout_free);
    target.holds_answers = layout != NULL;
    RaItemsReading items;
    if (!ra_items_read(&target, records, layout && layout->has_results, &items, error))
        return false;
    *is_read = items.is_read;
    /* Beside a score, more columns may hold answers. */
    if (items.is_graded || (items.is_read && !layout)) {
        g_clear_pointer(&layout, ra_answer_layout_free);
        layout = ra_answer_layout_find(records, true, target.options.id);
    }
    if (!layout)
        return true;
    const RaAnswerTarget answers = {.run = target.rows.run,
                                    .layout = layout,
                                    .name = *target.rows.table ? target.rows.table : NULL,
                                    .has_outcomes = items.has_outcomes,
                                    .is_scored = items.is_graded,
                                    .is_shared = items.is_read || layout->has_results};
    ra_answer_table_read(answers, records);
    *is_read |= !answers.is_shared;
    return true;
}
