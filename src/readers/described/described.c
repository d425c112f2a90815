#include "readers/described/described.h"

#include "readers/common/measure.h"
#include "readers/described/apply.h"

/* The files in formats/ as one JSON list. Makefile.am has it made. */
extern const char ra_built_in_descriptions[];

static void *parse_built_ins(G_GNUC_UNUSED void *unused)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) list = ra_json_parse(ra_built_in_descriptions, RA_FIRST_LINE, &error);
    GPtrArray *descriptions = list ? ra_descriptions_parse(list, &error) : NULL;
    g_assert_no_error(error);
    return descriptions;
}

static const GPtrArray *built_ins(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, parse_built_ins, NULL);
}

static const RaDescription *find(const GPtrArray *descriptions, const cJSON *record)
{
    for (guint i = 0; record && descriptions && i < descriptions->len; i++) {
        const RaDescription *description = descriptions->pdata[i];
        if (ra_condition_is_met(description->recognise, &(RaPlace){.node = record}))
            return description;
    }
    return NULL;
}

/* The lines of a YAML file may look like a table too. */
static const RaDescription *find_for_source(const GPtrArray *descriptions, const RaSource *source)
{
    const RaDescription *found = find(descriptions, ra_source_yaml(source));
    return found ? found : find(descriptions, ra_source_first(source));
}

const RaDescription *ra_described_by_user(const RaSource *source)
{
    return find_for_source(ra_source_options(source)->readers, source);
}

const RaDescription *ra_described_by(const RaSource *source)
{
    const RaDescription *found = ra_described_by_user(source);
    return found ? found : find_for_source(built_ins(), source);
}

static bool read_described(RaSource *source, RaRun *run, GError **error)
{
    const RaDescription *description = ra_described_by(source);
    const cJSON *yaml = ra_source_yaml(source);
    bool is_yaml = yaml && ra_condition_is_met(description->recognise, &(RaPlace){.node = yaml});
    g_autoptr(RaDescribedReading) reading =
        ra_described_reading_new(description, description == ra_described_by_user(source), run);
    if (!(is_yaml ? ra_described_reading_add(yaml, reading, error)
                  : ra_source_each(source, ra_described_reading_add, reading, error)) ||
        !ra_described_reading_finish(reading, error))
        return false;
    if (!description->has_results)
        ra_measure_add_failure(run, NULL,
                               "this file (%s) has no results of its own. Give the whole folder",
                               description->name);
    return true;
}

bool ra_described_read_list(const cJSON *records, RaRun *run, GError **error)
{
    const RaDescription *description = find(built_ins(), records->child);
    if (!description)
        return ra_fail(error, "the table has no complete row. Was the file cut short?");
    g_autoptr(RaDescribedReading) reading = ra_described_reading_new(description, false, run);
    for (const cJSON *record = records->child; record; record = record->next)
        if (!ra_described_reading_add(record, reading, error))
            return false;
    return ra_described_reading_finish(reading, error);
}

static bool recognises(const RaSource *source)
{
    return ra_described_by(source) != NULL;
}

const RaFormat ra_format_described = {"described", recognises, read_described};
