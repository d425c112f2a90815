#include "formats/rows/summary_rows.h"

#include "formats/rows/aggregates.h"
#include "formats/summary_fields.h"
#include "formats/value.h"
#include "record/context.h"
#include "record/names/vocabulary.h"
#include "record/summary_row.h"

#include <math.h>
#include <string.h>

/* Each candidate costs a pass over the table. Any further ones stay, and are judged as rows. */
#define MAX_CELLS_COMPARED 2000000

static const struct {
    RaNameListId words;
    RaAggregates aggregates;
} summary_words[] = {
    {RA_NAMES_TOTAL_ROW, RA_AGGREGATE_SUM | RA_AGGREGATE_MEAN},
    {RA_NAMES_MEAN_ROW, RA_AGGREGATE_MEAN},
    {RA_NAMES_STATISTIC_ROW, RA_AGGREGATE_STATISTIC},
};

/* The aggregates that a label such as "Grand total:" or "Avg. (3 tasks)" announces. */
static RaAggregates announced_by(const cJSON *cell)
{
    const size_t longest_label = 40;
    if (!cJSON_IsString(cell) || strlen(cell->valuestring) > longest_label ||
        g_ascii_isdigit(*cell->valuestring))
        return 0;
    RaAggregates aggregates = 0;
    char word[48];
    for (const char *at = cell->valuestring; *at;) {
        size_t length = 0;
        while (g_ascii_isalpha(at[length]))
            length++;
        g_strlcpy(word, at, length + 1);
        for (size_t i = 0; length > 2 && i < G_N_ELEMENTS(summary_words); i++)
            aggregates |=
                ra_name_in(word, summary_words[i].words) ? summary_words[i].aggregates : 0;
        at += MAX(length, 1);
    }
    return aggregates;
}

bool ra_cell_is_summary_label(const cJSON *cell)
{
    bool is_one_word = cJSON_IsString(cell) && !strpbrk(cell->valuestring, " _-/");
    return is_one_word && announced_by(cell) != 0;
}

void ra_run_list_summary_row(RaRun *run, const char *label, const char *column)
{
    g_autofree char *name = ra_summary_row_key(label);
    if (ra_run_field(run, name))
        return;
    ra_run_set_field(run, (RaField){name, "left out", false});
    ra_run_add_note(run, RA_FINDING_SUMMARY_ROW_LEFT_OUT,
                    RA_ARGS(ra_arg_text("label", label), ra_arg_text("column", column)));
}

typedef struct {
    const RaLocatedValue *record;
    const RaInputColumn *column; /* of the label, or NULL for an ordinary row */
    const char *label;
    RaAggregates aggregates;
    bool is_summary;
} Row;

typedef struct {
    const RaColumnRoles *roles;
    Row *rows;
    guint count;
} Table;

static Row find_label(const RaColumnRoles *roles, const RaLocatedValue *record)
{
    for (const cJSON *cell = record->value->child; cell; cell = cell->next) {
        const RaInputColumn *column = ra_column_member(roles->root, cell->string);
        /* A word among the notes does not label the row. */
        bool may_label = !column->is_named_key && column->role != RA_COLUMN_UNIT &&
                         (column->spare != RA_SPARE_NOTE || cell == record->value->child) &&
                         column->counts.texts > 0;
        RaAggregates aggregates = may_label ? announced_by(cell) : 0;
        if (aggregates)
            return (Row){record, column, cell->valuestring, aggregates, false};
    }
    return (Row){.record = record};
}

/* The rows that a summary may be about. */
typedef enum { SAME_LABELS, ALL_ROWS, BLOCK_ABOVE, SCOPE_COUNT } Scope;

static bool has_labels_of(const Table *table, const Row *summary, const cJSON *record)
{
    for (const cJSON *cell = summary->record->value->child; cell; cell = cell->next) {
        const RaInputColumn *column = ra_column_member(table->roles->root, cell->string);
        if (column != summary->column && ra_column_is_label(column) &&
            !ra_parsed_value_is_missing(cell) &&
            !cJSON_Compare(cell, ra_json_get(record, cell->string), true))
            return false;
    }
    return true;
}

/* A row with the word in a longer label, such as mean_pooling, is a peer of the other rows. */
static bool is_peer(const Row *row, const Row *summary)
{
    return row != summary && !row->is_summary &&
           !(row->label && summary->label && g_str_equal(row->label, summary->label));
}

/* A new array of the records in the scope. With `skips_labelled`, it has none that may be a
 * summary. */
static GPtrArray *find_peers(const Table *table, const Row *summary, Scope scope,
                             bool skips_labelled)
{
    const Row *first = table->rows;
    const Row *end = table->rows + table->count;
    if (scope == BLOCK_ABOVE) {
        for (end = summary; end > table->rows && end[-1].is_summary;)
            end--;
        for (first = end; first > table->rows && !first[-1].is_summary;)
            first--;
    }
    GPtrArray *peers = g_ptr_array_new();
    for (const Row *row = first; row < end; row++)
        if (is_peer(row, summary) && !(skips_labelled && row->column) &&
            (scope != SAME_LABELS || has_labels_of(table, summary, row->record->value)))
            g_ptr_array_add(peers, row->record->value);
    return peers;
}

static bool is_item_count(const RaInputColumn *column)
{
    return column->is_numeric && (ra_name_in(column->key, RA_NAMES_SAMPLE_COUNT) ||
                                  ra_context_role(column->key) == RA_ROLE_WORKLOAD);
}

/* Whether every result of `summary` follows from the peers. Beside a sum, a rate may be a weighted
 * mean, of which we know only that it lies between the others. */
static bool summarises(const Table *table, const Row *summary, const GPtrArray *peers)
{
    guint matches[RA_MATCHES_SUM + 1] = {0};
    bool sums_items = false;
    for (const cJSON *cell = summary->record->value->child; cell; cell = cell->next) {
        const RaInputColumn *column = ra_column_member(table->roles->root, cell->string);
        if (cJSON_IsObject(cell) || cJSON_IsArray(cell))
            return false;
        if (column == summary->column || ra_parsed_value_is_missing(cell))
            continue;
        if (column->role != RA_COLUMN_RESULT || ra_member_is_summary_field(column->key)) {
            sums_items |= is_item_count(column) &&
                          ra_match_aggregate(cell, peers, summary->aggregates) == RA_MATCHES_SUM;
            continue;
        }
        RaAggregateMatch match = ra_match_aggregate(cell, peers, summary->aggregates);
        if (match == RA_MATCHES_NOTHING)
            return false;
        matches[match]++;
    }
    /* Among numbered repeats, a word is no benchmark, so the numbers need only be consistent. */
    bool is_among_numbers = summary->column && summary->column->counts.numbers > 0;
    guint telling = matches[RA_MATCHES_SUM] + matches[RA_MATCHES_AGGREGATE] +
                    (is_among_numbers ? matches[RA_MATCHES_CONSTANT] : 0);
    return matches[RA_MATCHES_RANGE] > 0 ? sums_items || matches[RA_MATCHES_SUM] > 0 : telling > 0;
}

static bool is_summary(const Table *table, const Row *row)
{
    for (int skips_labelled = 1; skips_labelled >= 0; skips_labelled--) {
        for (Scope scope = 0; scope < SCOPE_COUNT; scope++) {
            g_autoptr(GPtrArray) peers = find_peers(table, row, scope, skips_labelled);
            if (peers->len > 0 && summarises(table, row, peers))
                return true;
        }
    }
    return false;
}

/* A kernel named "min" can easily be as fast as the fastest other one. So a minimum, maximum,
 * median or deviation counts only among numbered rows, or in a table that has a total or mean. */
static void mark_labelled_summaries(const Table *table)
{
    bool has_total = false;
    guint64 cost = (guint64)table->count * table->roles->all->len;
    guint64 candidates_left = MAX(MAX_CELLS_COMPARED / MAX(cost, 1), 8);
    for (int pass = 0; pass < 2; pass++) {
        for (Row *row = table->rows; row < table->rows + table->count; row++) {
            bool is_statistic = row->aggregates == RA_AGGREGATE_STATISTIC;
            if (!row->column || is_statistic != (pass == 1) || candidates_left == 0 ||
                (is_statistic && !has_total && row->column->counts.numbers == 0))
                continue;
            candidates_left--;
            row->is_summary = is_summary(table, row);
            has_total |= row->is_summary;
        }
    }
}

/* The last row may be a total under any label, or under none, if it is exactly the sum of enough
 * other rows. */
static void mark_unlabelled_total(const Table *table)
{
    Row *last = &table->rows[table->count - 1];
    if (table->count < 4 || last->column)
        return;
    Row total = {.record = last->record, .aggregates = RA_AGGREGATE_EXACT_SUM, .label = ""};
    const RaInputColumn *first_column = table->roles->all->pdata[0];
    const cJSON *label = ra_column_cell(first_column, last->record->value);
    double number = NAN;
    bool is_label_column = ra_column_is_label(first_column) || first_column->spare ||
                           first_column->role == RA_COLUMN_INDEX;
    if (!is_label_column || first_column->is_named_key ||
        (label && (!cJSON_IsString(label) || ra_json_number(label, &number))))
        return;
    total.column = first_column;
    total.label = label ? label->valuestring : "";
    g_autoptr(GPtrArray) peers = g_ptr_array_new();
    for (const Row *row = table->rows; row < last; row++) {
        if (cJSON_Compare(label, ra_column_cell(first_column, row->record->value), true))
            return;
        if (!row->is_summary)
            g_ptr_array_add(peers, row->record->value);
    }
    total.is_summary = peers->len >= 3 && summarises(table, &total, peers);
    if (total.is_summary)
        *last = total;
}

GPtrArray *ra_rows_without_summaries(RaRun *run, const RaColumnRoles *roles, const GArray *records)
{
    g_autofree Row *rows = g_new(Row, records->len);
    for (guint i = 0; i < records->len; i++)
        rows[i] = find_label(roles, &g_array_index(records, RaLocatedValue, i));
    const Table table = {roles, rows, records->len};
    if (records->len > 1 && roles->all->len > 0) {
        mark_labelled_summaries(&table);
        mark_unlabelled_total(&table);
    }
    GPtrArray *kept = g_ptr_array_sized_new(records->len);
    for (guint i = 0; i < records->len; i++) {
        if (rows[i].is_summary)
            ra_run_list_summary_row(run, rows[i].label, rows[i].column->name);
        else
            g_ptr_array_add(kept, (void *)rows[i].record);
    }
    return kept;
}
