#include "readers/history/tables.h"

#include "base/instant.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/fields.h"
#include "formats/similar_labels.h"
#include "readers/history/named_value.h"
#include "record/names/vocabulary.h"

static const char *const own_columns[] = {"run", "date", "name", "value", "unit", "better", NULL};

/* What github-action-benchmark allows beside each value. */
static const char *const detail_columns[] = {"range", "extra", NULL};

bool ra_is_table_of_runs(const RaSource *source)
{
    if (cJSON_IsObject(ra_source_document(source)) &&
        ra_json_get(ra_source_first(source), "schema"))
        return false;
    if (ra_source_has_columns(source, (const char *[]){"run", "date", "name", "value", NULL}))
        return true;
    if (!ra_source_has_columns(source, (const char *[]){"name", "value", NULL}))
        return false;
    for (const cJSON *cell = ra_source_first(source)->child; cell; cell = cell->next)
        if (ra_text_find(own_columns + 2, cell->string) < 0 &&
            ra_text_find(detail_columns, cell->string) < 0)
            return false;
    return true;
}

typedef struct {
    bool has_many_runs;
    GPtrArray *runs;
    GHashTable *runs_by_id; /* an id to the GPtrArray of the runs that have it */
    GHashTable *dates;      /* an RaQuantity to the text of its row's date */
    GPtrArray *unused;      /* the names of columns */
} Reader;

static void clear_reader(Reader *reader)
{
    g_clear_pointer(&reader->runs, g_ptr_array_unref);
    g_hash_table_unref(reader->runs_by_id);
    g_hash_table_unref(reader->dates);
    g_ptr_array_unref(reader->unused);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, clear_reader)

static bool read_direction(const cJSON *record, RaBetter *better, GError **error)
{
    const cJSON *cell = ra_json_get(record, "better");
    const char *word = cJSON_IsString(cell) ? cell->valuestring : "";
    *better = ra_name_in(word, RA_NAMES_HIGHER)  ? RA_BETTER_HIGHER
              : ra_name_in(word, RA_NAMES_LOWER) ? RA_BETTER_LOWER
                                                 : RA_BETTER_UNKNOWN;
    if (*better || !cell || cJSON_IsNull(cell))
        return true;
    ra_json_expected(cell, "higher or lower", error);
    return ra_fail_at(error, "better");
}

/* Any other column describes the run, as "commit" does, or tells its rows apart, as "model" may.
 * But one of numbers may be a spread or a second result. */
static const RaRow *read_other_columns(Reader *reader, RaRun *run, const cJSON *record)
{
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(RaField));
    for (const cJSON *cell = record->child; cell; cell = cell->next) {
        if (ra_text_find(own_columns, cell->string) >= 0 || cJSON_IsNull(cell))
            continue;
        g_autofree char *key = g_strconcat("settings.", cell->string, NULL);
        RaRole role = ra_context_role(key);
        double number = 0;
        if (ra_text_find(detail_columns, cell->string) >= 0 ||
            (role == RA_ROLE_SETTING && ra_json_number(cell, &number) &&
             !ra_context_is_never_result(cell->string) &&
             !ra_name_in(cell->string, RA_NAMES_LABEL_COLUMN))) {
            if (!g_ptr_array_find_with_equal_func(reader->unused, cell->string, g_str_equal, NULL))
                g_ptr_array_add(reader->unused, g_strdup(cell->string));
            continue;
        }
        RaField field = ra_field_from_json(run, key, cell);
        if (role == RA_ROLE_INCIDENTAL)
            ra_run_set_field(run, field);
        else
            g_array_append_val(fields, field);
    }
    return fields->len > 0 ? ra_run_row(run, "", &g_array_index(fields, RaField, 0), fields->len)
                           : NULL;
}

/* Each row may have its own time. But if a run already has this result from another date, the row
 * belongs to a rerun under the same id. */
static RaRun *find_run(Reader *reader, const char *id, const char *date, const cJSON *record)
{
    GPtrArray *namesakes = g_hash_table_lookup(reader->runs_by_id, id);
    if (!namesakes) {
        namesakes = g_ptr_array_new();
        g_hash_table_insert(reader->runs_by_id, g_strdup(id), namesakes);
    }
    const char *name = ra_json_get_string(record, "name");
    for (guint i = 0; i < namesakes->len; i++)
        if (g_strcmp0(((const RaRun *)namesakes->pdata[i])->started_at, date) == 0)
            return namesakes->pdata[i];
    RaRun *run = namesakes->len > 0 ? namesakes->pdata[namesakes->len - 1] : NULL;
    if (run && name) {
        const RaQuantity *earlier = ra_run_find(run, read_other_columns(reader, run, record), name);
        if (!earlier || g_strcmp0(g_hash_table_lookup(reader->dates, earlier), date) == 0)
            return run;
    }
    run = ra_run_new();
    run->id = reader->has_many_runs ? ra_run_intern(run, id) : NULL;
    run->started_at = ra_run_intern(run, date);
    g_ptr_array_add(reader->runs, run);
    g_ptr_array_add(namesakes, run);
    return run;
}

static bool read_row(const cJSON *record, void *data, GError **error)
{
    Reader *reader = data;
    const cJSON *id = ra_json_get(record, "run");
    const char *date = ra_json_get_string(record, "date");
    if (reader->has_many_runs && !cJSON_IsString(id) && !cJSON_IsNumber(id))
        return ra_fail(error, "the row has no run");
    RaNumberText number = ra_number_exact(cJSON_IsNumber(id) ? id->valuedouble : 0);
    RaBetter better = RA_BETTER_UNKNOWN;
    if (!read_direction(record, &better, error))
        return false;
    RaRun *run = find_run(reader, cJSON_IsString(id) ? id->valuestring : number.text, date, record);
    gint64 time = 0;
    bool is_new_date = run->quantities->len == 0 || g_strcmp0(run->started_at, date) != 0;
    if (reader->has_many_runs && is_new_date && !ra_date_parse(date, &time))
        return ra_fail(error,
                       "date: expected a date such as 2026-03-28 or 2026-03-28T07:54:09Z, "
                       "found \"%s\"",
                       date ? date : "");
    guint count = run->quantities->len;
    if (!ra_add_named_value(run, read_other_columns(reader, run, record), record, better, error))
        return false;
    if (run->quantities->len > count && g_strcmp0(run->started_at, date) != 0)
        g_hash_table_insert(reader->dates, run->quantities->pdata[count],
                            (char *)ra_run_intern(run, date));
    return true;
}

GPtrArray *ra_read_table_of_runs(RaSource *source, GError **error)
{
    g_auto(Reader) reader = {
        .has_many_runs = ra_source_has_columns(source, (const char *[]){"run", NULL}),
        .runs = g_ptr_array_new_with_free_func((GDestroyNotify)ra_run_free),
        .runs_by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                            (GDestroyNotify)g_ptr_array_unref),
        .dates = g_hash_table_new(NULL, NULL),
        .unused = g_ptr_array_new_with_free_func(g_free),
    };
    if (!ra_source_each(source, read_row, &reader, error) || !ra_finish_runs(reader.runs, error))
        return NULL;
    RaRun *last = reader.runs->pdata[reader.runs->len - 1];
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < reader.runs->len; i++) {
        const GPtrArray *quantities = ((const RaRun *)reader.runs->pdata[i])->quantities;
        for (guint j = 0; j < quantities->len; j++)
            g_hash_table_add(names, (char *)((const RaQuantity *)quantities->pdata[j])->base_name);
    }
    ra_note_similar_labels(last, "name", names);
    if (reader.unused->len > 0)
        ra_run_add_note(last, RA_FINDING_HISTORY_COLUMNS_UNUSED,
                        RA_ARGS(ra_arg_list("columns", reader.unused)));
    if (ra_source_crash(source))
        ra_run_add_failure(last, (RaFailure){.reason = ra_source_crash(source)});
    return g_steal_pointer(&reader.runs);
}
