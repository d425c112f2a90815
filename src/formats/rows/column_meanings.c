#include "formats/rows/column_meanings.h"

#include "base/words.h"
#include "formats/summary_fields.h"
#include "formats/value.h"
#include "record/context.h"
#include "record/names/infer_kind.h"
#include "record/names/vocabulary.h"

#include <string.h>

/* With fewer cells, a column of 0 and 1 may well be a count that happens to be small. */
#define MIN_BINARY_CELLS 5

/* The direction that the first word gives, as in "lower", "higher is better" or lowerIsBetter. */
static RaBetter direction_in(const char *text)
{
    g_auto(GStrv) words = ra_split_words(text);
    g_autofree char *word = g_strdup(words[0] ? words[0] : text);
    /* A CSV header is read in lower case, which joins the words of lowerIsBetter. */
    if (g_str_has_suffix(word, "isbetter"))
        word[strlen(word) - strlen("isbetter")] = '\0';
    if (ra_name_in(word, RA_NAMES_HIGHER))
        return RA_BETTER_HIGHER;
    return ra_name_in(word, RA_NAMES_LOWER) ? RA_BETTER_LOWER : RA_BETTER_UNKNOWN;
}

RaBetter ra_cell_direction(const RaInputColumn *column, const cJSON *cell)
{
    RaBetter named = direction_in(column->key);
    if (!named)
        return cJSON_IsString(cell) ? direction_in(cell->valuestring) : RA_BETTER_UNKNOWN;
    RaParsedValue parsed;
    const char *text = cJSON_IsString(cell) ? cell->valuestring : "";
    ra_parsed_value_read("", cell, &parsed);
    if (parsed.value == 1 || ra_name_in(text, RA_NAMES_YES))
        return named;
    RaBetter opposite = named == RA_BETTER_HIGHER ? RA_BETTER_LOWER : RA_BETTER_HIGHER;
    return parsed.value == 0 || ra_name_in(text, RA_NAMES_NO) ? opposite : RA_BETTER_UNKNOWN;
}

/* A harness may give the reason after a colon: "failed: AssertionError". */
static bool cell_is_in(const cJSON *cell, RaNameListId list)
{
    if (!cJSON_IsString(cell))
        return false;
    g_autofree char *word = g_strndup(cell->valuestring, strcspn(cell->valuestring, ":"));
    return ra_name_in(g_strstrip(word), list);
}

bool ra_cell_says_passed(const cJSON *cell)
{
    return cell_is_in(cell, RA_NAMES_PASSED) || cell_is_in(cell, RA_NAMES_PASSED_HINT) ||
           cell_is_in(cell, RA_NAMES_YES);
}

/* Under a name such as "result", any other word beside "passed" means that the item did not pass.
 * Under other names, every cell has to be a known word. */
static bool is_pass_or_fail(const RaInputColumn *column, bool has_results)
{
    bool is_question = ra_name_in(column->key, RA_NAMES_PASSED_COLUMN);
    /* Beside results, a status says whether they were measured. Alone, it is the result. */
    bool is_status = ra_name_in(column->key, RA_NAMES_STATUS_KEY);
    bool is_named = is_question || is_status || ra_name_in(column->key, RA_NAMES_VERDICT_COLUMN);
    if (column->counts.numbers + column->counts.tables > 0 || column->in_section ||
        (!is_named && ra_context_role(column->key) != RA_ROLE_SETTING) ||
        ra_name_in(column->key, RA_NAMES_LABEL_COLUMN) || (is_status && has_results))
        return false;
    guint passed = 0;
    guint failed = 0;
    for (guint i = 0; i < column->cells->len && (is_named || passed + failed == i); i++) {
        const cJSON *cell = column->cells->pdata[i];
        passed += cell_is_in(cell, RA_NAMES_PASSED) ||
                  (is_named && cell_is_in(cell, RA_NAMES_PASSED_HINT)) ||
                  (is_question && cell_is_in(cell, RA_NAMES_YES));
        failed +=
            cell_is_in(cell, RA_NAMES_NOT_PASSED) || (is_question && cell_is_in(cell, RA_NAMES_NO));
    }
    bool all_are_known = passed + failed == column->cells->len;
    return is_named ? passed > 0 || (all_are_known && failed > 0) : passed > 0 && all_are_known;
}

static bool is_long_table(const RaColumnRoles *roles)
{
    for (const char *const *key = ra_name_list_words(RA_NAMES_METRIC_COLUMN); *key; key++) {
        const RaInputColumn *column = ra_column_member(roles->root, *key);
        if (column && column->role == RA_COLUMN_METRIC)
            return true;
    }
    return false;
}

static bool is_direction(const RaColumnRoles *roles, const RaInputColumn *column)
{
    g_autofree char *key = g_ascii_strdown(column->key, -1);
    bool says_better = strstr(key, "better") != NULL;
    if (!says_better && !ra_name_in(key, RA_NAMES_DIRECTION_COLUMN))
        return false;
    bool may_be_setting = !says_better && !is_long_table(roles);
    guint stated = 0;
    for (guint i = 0; i < column->cells->len; i++) {
        const cJSON *cell = column->cells->pdata[i];
        if (may_be_setting && cell_is_in(cell, RA_NAMES_VAGUE_DIRECTION))
            return false;
        if (ra_cell_direction(column, cell))
            stated++;
        else if (!ra_parsed_value_is_missing(cell))
            return false;
    }
    return stated > 0;
}

/* The labels and repeat numbers, and the column in `data`. */
static bool identifies_record(const RaInputColumn *column, const void *data)
{
    return column == data || ra_column_is_label(column) ||
           (column->role == RA_COLUMN_INDEX &&
            !ra_name_in(column->key, RA_NAMES_ROW_NUMBER_COLUMN));
}

static guint count_distinct(const RaColumnRoles *roles, const GArray *records,
                            const RaInputColumn *extra_column)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < records->len; i++)
        g_hash_table_add(seen,
                         ra_columns_identity(roles, g_array_index(records, RaLocatedValue, i).value,
                                             identifies_record, extra_column));
    return g_hash_table_size(seen);
}

/* "passed" and "failed" stay labels if they name the rows of a table of counts. */
static void mark_pass_or_fail(const RaColumnRoles *roles, const GArray *records,
                              RaInputColumn *column)
{
    column->role = RA_COLUMN_PASS_FAIL;
    column->spare = RA_SPARE_NONE;
    if (count_distinct(roles, records, column) == records->len &&
        count_distinct(roles, records, NULL) < records->len)
        column->role = RA_COLUMN_KEY;
}

/* A column of words remains a key, as it is in the names that people have stored. It states no
 * direction if it tells rows apart, like "min" and "max" in the rows of one measurement. */
static void mark_direction(const RaColumnRoles *roles, const GArray *records, RaInputColumn *column)
{
    RaColumnRole role = column->role == RA_COLUMN_RESULT ? RA_COLUMN_IGNORED : column->role;
    column->role = RA_COLUMN_IGNORED;
    column->may_be_setting = false;
    column->states_direction =
        count_distinct(roles, records, column) == count_distinct(roles, records, NULL);
    column->role = column->states_direction ? role : RA_COLUMN_KEY;
}

static bool is_result(const RaInputColumn *column)
{
    return column->role == RA_COLUMN_RESULT && column->cells->len > 0 &&
           !ra_member_is_summary_field(column->key);
}

/* The table's one column of results, or NULL if it has none or several. */
static const RaInputColumn *find_only_result(const RaColumnRoles *roles)
{
    const RaInputColumn *found = NULL;
    for (guint i = 0; i < roles->all->len; i++) {
        const RaInputColumn *column = roles->all->pdata[i];
        if (!is_result(column) || is_direction(roles, column))
            continue;
        if (found)
            return NULL;
        found = column;
    }
    return found;
}

static bool is_item_id(const RaInputColumn *column)
{
    RaRole role = ra_context_role(column->key);
    return column->role == RA_COLUMN_KEY && column->cells->len > 1 &&
           (role == RA_ROLE_SETTING || role == RA_ROLE_WORKLOAD) &&
           (ra_name_in(column->key, RA_NAMES_ID_COLUMN) ||
            ra_name_in(column->key, RA_NAMES_ITEM_COLUMN));
}

static bool any_column(const RaColumnRoles *roles, bool (*test)(const RaInputColumn *column))
{
    for (guint i = 0; i < roles->all->len; i++)
        if (test(roles->all->pdata[i]))
            return true;
    return false;
}

static bool may_be_outcome(const RaInputColumn *column, bool has_items)
{
    if (column->role != RA_COLUMN_KEY || column->is_named_key || column->in_section ||
        column->cells->len < 2 || ra_context_is_never_result(column->key))
        return false;
    const cJSON *first = column->cells->pdata[0];
    return ra_name_in(column->key, RA_NAMES_VERDICT_COLUMN) ||
           ra_name_in(column->key, RA_NAMES_PASSED_COLUMN) ||
           (has_items &&
            (cell_is_in(first, RA_NAMES_YES) || cell_is_in(first, RA_NAMES_NO) ||
             cell_is_in(first, RA_NAMES_PASSED_HINT) || cell_is_in(first, RA_NAMES_NOT_PASSED)) &&
            !ra_name_in(column->key, RA_NAMES_STATUS_KEY));
}

static RaQuantityInfo info_from_cells(const RaInputColumn *column, bool has_items)
{
    const RaQuantityInfo pass_rate = {.kind = RA_KIND_SCORE, .better = RA_BETTER_HIGHER};
    if (column->role == RA_COLUMN_PASS_FAIL)
        return pass_rate;
    const RaCellCounts *counts = &column->counts;
    if (column->role != RA_COLUMN_RESULT || counts->numbers == 0)
        return (RaQuantityInfo){0};
    const char *path[] = {column->parent->key, column->key, NULL};
    RaQuantityInfo guessed = ra_infer_info(path, (RaQuantityInfo){0});
    if (ra_name_in(column->key, RA_NAMES_RANK_COLUMN) && guessed.better != RA_BETTER_LOWER)
        return (RaQuantityInfo){.better = RA_BETTER_LOWER};
    if (guessed.kind || counts->zeros_and_ones < counts->numbers)
        return (RaQuantityInfo){0};
    if (ra_name_in(column->key, RA_NAMES_PASSED_COLUMN))
        return pass_rate;
    /* No amount of timing noise turns a yes into a no. */
    bool is_binary = counts->numbers >= (has_items ? 2 : MIN_BINARY_CELLS);
    return (RaQuantityInfo){.expected = is_binary ? RA_CLASS_DETERMINISTIC : RA_CLASS_UNKNOWN};
}

void ra_columns_find_meanings(RaColumnRoles *roles, const GArray *records)
{
    /* Each candidate costs a pass over the table, and no real table has this many. */
    guint candidates_left = 32;
    bool has_results = any_column(roles, is_result);
    bool has_items = any_column(roles, is_item_id);
    const RaInputColumn *only_result = find_only_result(roles);
    const RaInputColumn *value = ra_column_member(roles->root, "value");
    roles->value = value && is_result(value) ? value : only_result;
    for (guint i = 0; i < roles->all->len; i++) {
        RaInputColumn *column = roles->all->pdata[i];
        bool may_change = candidates_left > 0 && !column->is_named_key &&
                          column->role != RA_COLUMN_METRIC && column->cells->len > 0;
        if (may_change && roles->value && is_direction(roles, column)) {
            mark_direction(roles, records, column);
            candidates_left--;
        } else if (may_change && is_pass_or_fail(column, has_results)) {
            mark_pass_or_fail(roles, records, column);
            candidates_left--;
        }
        column->states_unit = only_result && ra_name_in(column->key, RA_NAMES_UNIT_COLUMN);
        column->may_be_outcome = may_be_outcome(column, has_items);
        column->info = info_from_cells(column, has_items);
    }
}
