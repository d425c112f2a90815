#include "readers/common/totals.h"

#include "formats/rows/summary_rows.h"

#include <math.h>

typedef struct {
    guint count;
    double sum;
    double min;
    double max;
} RowsAbove;

static bool is_aggregate_of(const RowsAbove *above, double value)
{
    /* Allow for a spreadsheet's rounding, except below a single row. There, a close value is more
     * likely a second benchmark than a total. */
    double slack = above->count > 1 ? 0.001 * fabs(value) : 0;
    return above->count > 0 &&
           (fabs(value - above->sum) <= slack || fabs(value - above->sum / above->count) <= slack ||
            value == above->min || value == above->max);
}

void ra_remove_total_rows(RaRun *run, cJSON *rows, RaTotalsColumns columns)
{
    RowsAbove above = {.min = INFINITY, .max = -INFINITY};
    for (cJSON *row = rows->child, *next = NULL; row; row = next) {
        next = row->next;
        double value = ra_json_get_number(row, columns.value);
        if (!isfinite(value))
            continue;
        const cJSON *label = ra_json_get(row, columns.label);
        if (ra_cell_is_summary_label(label) &&
            (!ra_json_get(row, columns.required) || is_aggregate_of(&above, value))) {
            ra_run_list_summary_row(run, label->valuestring, NULL);
            cJSON_Delete(cJSON_DetachItemViaPointer(rows, row));
        } else {
            above = (RowsAbove){above.count + 1, above.sum + value, fmin(above.min, value),
                                fmax(above.max, value)};
        }
    }
}
