#include "formats/items/items.h"

#include "formats/failures.h"
#include "formats/fields.h"
#include "formats/items/layout/evidence.h"
#include "formats/items/layout/roles.h"
#include "formats/items/scores.h"
#include "formats/rows/summary_rows.h"
#include "formats/similar_labels.h"
#include "formats/value.h"
#include "record/names/vocabulary.h"

#include <string.h>

static RaItemColumn *find_id(const RaItemsTarget *target, const RaItemTable *table)
{
    return target->options.id ? ra_item_table_find(table, target->options.id)
                              : ra_item_roles_find_id(table);
}

/* Whether nearly all the ids have a digit, so that a bare word among them names no item. */
static bool are_numbered(const RaPartition *ids)
{
    guint words = 0;
    for (guint i = 0; i < ids->count; i++)
        words += !strpbrk(ids->texts->pdata[i], "0123456789");
    return words <= ids->count / 3;
}

/* The word in a row such as "Average,0.83", or NULL. An item may have such a name too, but then it
 * is among other names, and is simply right or wrong. */
static const char *summary_label(const cJSON *record, const cJSON *id, bool ids_are_numbered)
{
    const cJSON *label = id ? id : record->child;
    if (!cJSON_IsString(label) || !ra_cell_is_summary_label(label))
        return NULL;
    for (const cJSON *cell = record->child; cell; cell = cell->next) {
        RaParsedValue parsed;
        if ((ids_are_numbered || ra_name_in(cell->string, RA_NAMES_OUTCOME_KEY)) &&
            ra_parsed_value_read("", cell, &parsed) && parsed.value > 0 && parsed.value != 1)
            return label->valuestring;
    }
    return NULL;
}

static bool has_other_keys(const cJSON *record, GHashTable *keys)
{
    for (const cJSON *cell = record->child; cell; cell = cell->next)
        if (!g_hash_table_contains(keys, cell->string))
            return true;
    return false;
}

/* The rows of a table, without its summaries and the line of settings that starts many logs. */
typedef struct {
    GArray *answers;      /* RaLocatedValue */
    GPtrArray *summaries; /* their labels */
    GPtrArray *headers;   /* cJSON */
} Rows;

static void clear_rows(Rows *rows)
{
    g_array_unref(rows->answers);
    g_ptr_array_unref(rows->summaries);
    g_ptr_array_unref(rows->headers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rows, clear_rows)

static Rows sort_rows(const RaItemTable *table, RaItemColumn *id)
{
    const RaLocatedValue *all = &g_array_index(table->records, RaLocatedValue, 0);
    guint count = table->records->len;
    Rows rows = {g_array_new(FALSE, FALSE, sizeof *all), g_ptr_array_new(), g_ptr_array_new()};
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; id && id->input->cells->len < count && i < count; i++)
        if (ra_item_cell(table, id, i))
            for (const cJSON *cell = all[i].value->child; cell; cell = cell->next)
                g_hash_table_add(keys, cell->string);
    bool is_numbered = id && are_numbered(ra_item_column_parts(table, id));
    for (guint i = 0; i < count; i++) {
        const char *label =
            summary_label(all[i].value, id ? ra_item_cell(table, id, i) : NULL, is_numbered);
        if (label)
            g_ptr_array_add(rows.summaries, (char *)label);
        else if (id && !ra_column_cell(id->input, all[i].value) &&
                 has_other_keys(all[i].value, keys))
            g_ptr_array_add(rows.headers, all[i].value);
        else
            g_array_append_val(rows.answers, all[i]);
    }
    return rows;
}

/* The numbers in such a line restate the rows, unless they are known settings. */
static bool add_header(RaRun *run, const cJSON *header, GError **error)
{
    for (const cJSON *member = header->child; member; member = member->next) {
        bool is_setting = cJSON_IsString(member) || ra_fields_is_section(member) ||
                          ra_context_is_never_result(member->string);
        g_autofree char *key =
            g_strconcat(is_setting ? "settings." : "details.", member->string, NULL);
        ra_failures_detect(run, NULL, member);
        if (!ra_fields_add(run, key, member, error))
            return false;
    }
    return true;
}

/* Marks the columns of --key as labels. Returns false if the flag asks for a quantity for each
 * row, or has a mistake, which the reader of other tables reports. */
static bool apply_keys(const RaItemsTarget *target, const RaItemTable *table,
                       const RaItemColumn *id)
{
    guint named = 0;
    guint unknown = 0;
    for (char **key = target->rows.keys; key && *key; key++) {
        RaItemColumn *column = ra_item_table_find(table, *key);
        bool is_none = !column && g_str_equal(*key, "none");
        if (!target->options.id && (column ? column == id || !id : is_none && !id))
            return false;
        if (column)
            column->input->is_named_key = true;
        named += column != NULL;
        unknown += !column && !is_none;
    }
    return named == 0 || unknown == 0;
}

/* One run's mean time differs from the next by more than a usual tolerance, and the items do not
 * show by how much. So such a mean is judged only if the user asks for it. */
static void apply_means(const RaItemsTarget *target, const RaItemTable *table)
{
    for (char **name = target->options.means; name && *name; name++) {
        RaItemColumn *column = ra_item_table_find(table, *name);
        if (column && column->role == RA_ITEM_DETAIL)
            column->role = RA_ITEM_MEAN;
    }
}

static void report_columns(const RaRowsTarget *target, const RaItemTable *table)
{
    static const RaColumnUse uses[] = {
        [RA_ITEM_ID] = RA_USE_ITEM,
        [RA_ITEM_TASK] = RA_USE_TASK,
        [RA_ITEM_PASSAGE] = RA_USE_PASSAGE,
        [RA_ITEM_SAMPLE] = RA_USE_INDEX,
        [RA_ITEM_LABEL] = RA_USE_LABEL,
        [RA_ITEM_OUTCOME] = RA_USE_OUTCOME,
        [RA_ITEM_DETAIL] = RA_USE_DETAIL,
        [RA_ITEM_MEAN] = RA_USE_MEAN,
        [RA_ITEM_STATUS] = RA_USE_STATUS,
        [RA_ITEM_TEXT] = RA_USE_ITEM_TEXT,
        [RA_ITEM_LEFT_OUT] = RA_USE_ITEM_TEXT,
    };
    g_autoptr(GPtrArray) details = g_ptr_array_new();
    /* The outcomes come first, since only so many columns are listed. */
    for (int is_outcome = 1; is_outcome >= 0; is_outcome--) {
        for (guint i = 0; i < table->columns->len; i++) {
            const RaItemColumn *column = table->columns->pdata[i];
            if (column->input->cells->len == 0 || (column->role == RA_ITEM_OUTCOME) != is_outcome)
                continue;
            ra_run_add_column(target->run, column->input->name, uses[column->role]);
            if (column->role == RA_ITEM_DETAIL && !column->input->in_section)
                g_ptr_array_add(details, column->input->name);
        }
    }
    if (details->len > 0)
        ra_run_add_note(
            target->run, RA_FINDING_ITEM_NUMBERS_LISTED,
            RA_ARGS(ra_arg_list("columns", details), ra_arg_text("column", details->pdata[0])));
}

static void note_similar_tasks(RaRun *run, const RaItemTable *table)
{
    if (!table->task)
        return;
    const RaPartition *tasks = ra_item_column_parts(table, table->task);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < tasks->count; i++)
        g_hash_table_add(names, tasks->texts->pdata[i]);
    ra_note_similar_labels(run, table->task->input->name, names);
}

/* Whether to read the table as items. Notes it if that is a guess. */
static bool decide(RaRun *run, const RaItemTable *table)
{
    RaItemEvidence evidence = ra_item_evidence(table);
    RaArg id = ra_arg_text("column", table->id ? table->id->input->name : NULL);
    if (evidence == RA_PROBABLY_NOT_ITEMS)
        ra_run_add_note(run, RA_FINDING_ROWS_NOT_ITEMS, RA_ARGS(id));
    if (evidence == RA_PROBABLY_ITEMS)
        ra_run_add_note(run, table->id ? RA_FINDING_ROWS_ARE_ITEMS : RA_FINDING_ITEMS_BY_POSITION,
                        RA_ARGS(id));
    return evidence >= RA_PROBABLY_ITEMS;
}

/* Gives the columns their roles, and says whether and how to read the table. */
static RaItemsReading plan_reading(const RaItemsTarget *target, RaItemTable *table,
                                   RaItemColumn *id, bool takes_any)
{
    table->holds_answers = target->holds_answers;
    if (!apply_keys(target, table, id) || !ra_item_roles_assign(table, id))
        return (RaItemsReading){0};
    RaRun *run = target->rows.run;
    guint note_count = run->notes->len;
    bool has_outcomes = ra_item_table_has(table, RA_ITEM_OUTCOME);
    if (has_outcomes && (target->options.id || decide(run, table)))
        return (RaItemsReading){true, true, ra_item_roles_have_grade(table)};
    /* A grade that is no score of items is judged row by row, as the note says. */
    if (!takes_any || ra_item_roles_have_grade(table))
        return (RaItemsReading){0};
    g_ptr_array_set_size(run->notes, (gint)note_count);
    return (RaItemsReading){.is_read = true, .has_outcomes = has_outcomes};
}

bool ra_items_read(const RaItemsTarget *target, const GArray *records, bool takes_any,
                   RaItemsReading *reading, GError **error)
{
    *reading = (RaItemsReading){0};
    RaRun *run = target->rows.run;
    const char *chosen = target->options.id;
    g_autoptr(RaItemTable) table =
        records->len > 0 && g_strcmp0(chosen, "none") != 0 ? ra_item_table_new(records) : NULL;
    if (!table)
        return true;
    RaItemColumn *id = find_id(target, table);
    if (chosen && !id && !g_str_equal(chosen, "row"))
        return true;
    g_auto(Rows) rows = sort_rows(table, id);
    if (rows.answers->len < records->len) {
        ra_item_table_free(table);
        table = rows.answers->len > 0 ? ra_item_table_new(rows.answers) : NULL;
        id = table ? find_id(target, table) : NULL;
    }
    if (table)
        *reading = plan_reading(target, table, id, takes_any);
    if (!reading->is_read)
        return true;
    for (guint i = 0; i < rows.summaries->len; i++)
        ra_run_list_summary_row(run, rows.summaries->pdata[i], NULL);
    for (guint i = 0; i < rows.headers->len; i++)
        if (!add_header(run, rows.headers->pdata[i], error))
            return false;
    note_similar_tasks(run, table);
    apply_means(target, table);
    report_columns(&target->rows, table);
    return ra_item_scores_add(target, table, error);
}

bool ra_items_were_read(const RaRun *run)
{
    for (guint i = 0; i < run->columns->len; i++)
        if (g_array_index(run->columns, RaColumnReading, i).use == RA_USE_OUTCOME)
            return true;
    return false;
}
