#include "formats/generic/generic.h"

#include "base/instant.h"
#include "formats/fields.h"
#include "formats/generic/results.h"

/* The earliest start time of the records, or NULL. Only ISO 8601 times can be compared. */
static const char *earliest_start(const GArray *records)
{
    const char *earliest = NULL;
    gint64 earliest_time = G_MAXINT64;
    for (guint i = 0; i < records->len; i++) {
        const char *text = ra_fields_start_time(g_array_index(records, RaLocatedValue, i).value);
        RaInstant instant;
        if (ra_instant_parse(text, &instant) && instant.earliest < earliest_time) {
            earliest = text;
            earliest_time = instant.earliest;
        }
    }
    return earliest;
}

static bool read_rows(RaSource *source, RaRun *run, GError **error)
{
    if (g_strcmp0(ra_json_get_string(ra_source_first(source), "schema"), RA_RUN_SCHEMA) == 0)
        return ra_fail(error, "contains several run records. Save each run in its own file");
    g_autoptr(GArray) records = ra_source_all(source, error);
    if (!records)
        return false;
    run->started_at = ra_run_intern(run, earliest_start(records));
    RaResultsTarget target = ra_results_target(run, ra_source_options(source));
    target.is_free_form = true;
    return ra_results_read_records(&target, records, error);
}

static bool recognises(const RaSource *source)
{
    return ra_source_first(source) != NULL;
}

const RaFormat ra_format_rows = {"table", recognises, read_rows};
