#include "readers/common/totals.h"

#include "formats/generic/column_roles.h"

#include <math.h>

typedef struct {
    guint count;
    double sum;
    double least;
    double most;
} Above;

static bool follows_from(const Above *above, double figure)
{
    /* A spreadsheet may round. Beside one row, though, a close figure is more likely a rival's. */
    double slack = above->count > 1 ? 0.001 * fabs(figure) : 0;
    return above->count > 0 && (fabs(figure - above->sum) <= slack ||
                                fabs(figure - above->sum / above->count) <= slack ||
                                figure == above->least || figure == above->most);
}

void ra_totals_remove(cJSON *rows, RaTotalsColumns columns)
{
    Above above = {.least = INFINITY, .most = -INFINITY};
    for (cJSON *row = rows->child, *next = NULL; row; row = next) {
        next = row->next;
        double figure = ra_json_get_number(row, columns.figure);
        if (!isfinite(figure))
            continue;
        if (ra_survey_is_summary(ra_json_get(row, columns.label)) &&
            (!ra_json_get(row, columns.always) || follows_from(&above, figure)))
            cJSON_Delete(cJSON_DetachItemViaPointer(rows, row));
        else
            above = (Above){above.count + 1, above.sum + figure, fmin(above.least, figure),
                            fmax(above.most, figure)};
    }
}
