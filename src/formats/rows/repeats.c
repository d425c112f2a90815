#include "formats/rows/repeats.h"

#include "base/number.h"
#include "formats/summary_fields.h"
#include "formats/value.h"
#include "record/names/infer_kind.h"
#include "record/names/vocabulary.h"

#include <math.h>
#include <string.h>

/* The steps of a sweep differ by at least this factor. */
#define STEP_RATIO 1.25
/* Repeats of a measurement rarely differ by this factor. */
#define WIDE_RATIO 2.0

/* The cells that the records of one group have in one column. */
typedef struct {
    RaInputColumn *column;
    GPtrArray *cells;
} Cells;

static void free_cells(void *cells)
{
    g_ptr_array_unref(((Cells *)cells)->cells);
    g_free(cells);
}

static void collect_cells(const RaInputColumn *parent, const cJSON *object, GHashTable *by_column,
                          GPtrArray *all)
{
    for (cJSON *cell = object->child; cell; cell = cell->next) {
        RaInputColumn *column = ra_column_member(parent, cell->string);
        if (cJSON_IsObject(cell)) {
            collect_cells(column, cell, by_column, all);
            continue;
        }
        if (ra_column_is_label(column) || ra_parsed_value_is_missing(cell) ||
            (cJSON_IsString(cell) && !*cell->valuestring))
            continue;
        Cells *cells = g_hash_table_lookup(by_column, column);
        if (!cells) {
            cells = g_memdup2(&(Cells){column, g_ptr_array_new()}, sizeof(Cells));
            g_hash_table_insert(by_column, column, cells);
            g_ptr_array_add(all, cells);
        }
        g_ptr_array_add(cells->cells, cell);
    }
}

static RaSplitRecord *member(const GPtrArray *group, guint index)
{
    return group->pdata[index];
}

/* A new array of Cells, for the columns that are not labels. */
static GPtrArray *cells_by_column(const RaColumnRoles *roles, const GPtrArray *group)
{
    g_autoptr(GHashTable) by_column = g_hash_table_new(NULL, NULL);
    GPtrArray *all = g_ptr_array_new_with_free_func(free_cells);
    for (guint i = 0; i < group->len; i++)
        collect_cells(roles->root, member(group, i)->repeat.record->value, by_column, all);
    return all;
}

/* The first cell that differs from the first one, or NULL. */
static const cJSON *first_different(const Cells *cells)
{
    for (guint i = 1; i < cells->cells->len; i++)
        if (!cJSON_Compare(cells->cells->pdata[0], cells->cells->pdata[i], true))
            return cells->cells->pdata[i];
    return NULL;
}

/* How well an index column shows that the records of a group are repeats. */
typedef enum {
    NOT_NUMBERED,
    NUMBERED,           /* by "run" or the like, which people also use to count different rows */
    NUMBERED_AS_REPEATS /* by "rep" or the like */
} Numbering;

static bool are_distinct_numbers(const GPtrArray *cells)
{
    g_autofree double *numbers = g_new0(double, cells->len);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_double_hash, g_double_equal);
    for (guint i = 0; i < cells->len; i++)
        if (!ra_json_number(cells->pdata[i], &numbers[i]) || !g_hash_table_add(seen, &numbers[i]))
            return false;
    return true;
}

static Numbering numbering_of(const GPtrArray *columns, guint record_count)
{
    Numbering best = NOT_NUMBERED;
    for (guint i = 0; i < columns->len; i++) {
        const Cells *cells = columns->pdata[i];
        const char *key = cells->column->key;
        if (cells->column->role == RA_COLUMN_INDEX && cells->cells->len == record_count &&
            !ra_name_in(key, RA_NAMES_ROW_NUMBER_COLUMN) && are_distinct_numbers(cells->cells))
            best =
                MAX(best, ra_name_in(key, RA_NAMES_REPEAT_COLUMN) ? NUMBERED_AS_REPEATS : NUMBERED);
    }
    return best;
}

/* Whether the word is the number in bs8 or checkpoint-500. */
static bool is_step_of_sweep(const char *previous, const char *word)
{
    g_autofree char *letters = g_strndup(word, strcspn(word, "0123456789"));
    return ra_name_in(*letters ? letters : previous, RA_NAMES_SWEEP_WORD);
}

/* The words of a name, without counters, dates and hashes: logs/cuda-2.log gives "logs cuda log".
 */
static char *words_without_digits(const cJSON *cell)
{
    g_auto(GStrv) words =
        g_str_tokenize_and_fold(cJSON_IsString(cell) ? cell->valuestring : "", NULL, NULL);
    GString *text = g_string_new(NULL);
    for (char **word = words; *word; word++)
        if ((!strpbrk(*word, "0123456789") && (*word)[strspn(*word, "abcdef")]) ||
            is_step_of_sweep(word > words ? word[-1] : "", *word))
            g_string_append_printf(text, "%s ", *word);
    return g_string_free(text, FALSE);
}

static bool differ_in_words(const Cells *cells)
{
    g_autofree char *first = words_without_digits(cells->cells->pdata[0]);
    for (guint i = 1; *first && i < cells->cells->len; i++) {
        g_autofree char *words = words_without_digits(cells->cells->pdata[i]);
        if (*words && !g_str_equal(words, first))
            return true;
    }
    return false;
}

/* People number their servers 8000, 8001 and so on. The system picks free ports from higher up. */
static bool are_chosen_ports(const Cells *cells)
{
    const double first_ephemeral_port = 32768;
    double port = NAN;
    for (guint i = 0; i < cells->cells->len; i++)
        if (!ra_json_number(cells->cells->pdata[i], &port) || port >= first_ephemeral_port)
            return false;
    return true;
}

/* `restarts` means that other groups use the same repeat numbers. */
static bool tells_records_apart(const Cells *cells, guint record_count, Numbering numbering,
                                bool restarts)
{
    RaSpareLabel spare = cells->column->spare;
    bool is_in_every_record = cells->cells->len == record_count;
    if (spare == RA_SPARE_NONE || numbering == NUMBERED_AS_REPEATS ||
        (is_in_every_record && !first_different(cells)))
        return false;
    if (spare == RA_SPARE_NAME)
        return numbering == NOT_NUMBERED && differ_in_words(cells);
    if (spare == RA_SPARE_PORT)
        return numbering == NOT_NUMBERED && are_chosen_ports(cells);
    /* A note on only some of the numbered runs is a remark about those runs. */
    return numbering == NOT_NUMBERED ||
           (is_in_every_record && !(spare == RA_SPARE_TEXT && restarts));
}

static void add_name(GPtrArray *names, const RaInputColumn *column)
{
    /* A message lists only the first few, and a search through more would take quadratic time. */
    if (names->len < 100 && !g_ptr_array_find(names, column->name, NULL))
        g_ptr_array_add(names, column->name);
}

static void add_label(const GPtrArray *group, const RaInputColumn *column)
{
    for (guint i = 0; i < group->len; i++) {
        const cJSON *cell = ra_column_cell(column, member(group, i)->repeat.record->value);
        if (cell)
            ra_split_add_field(member(group, i), column, cell);
    }
}

static bool has_spare_labels(const RaColumnRoles *roles)
{
    for (guint i = 0; i < roles->all->len; i++)
        if (((RaInputColumn *)roles->all->pdata[i])->spare != RA_SPARE_NONE)
            return true;
    return false;
}

bool ra_repeats_add_spare_labels(RaRun *run, const RaColumnRoles *roles, const GPtrArray *groups)
{
    if (roles->user_keys == RA_KEYS_ALL || !has_spare_labels(roles))
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    bool restarts = groups->len > 1 && member(groups->pdata[0], 0)->repeat.index ==
                                           member(groups->pdata[1], 0)->repeat.index;
    for (guint i = 0; i < groups->len; i++) {
        const GPtrArray *group = groups->pdata[i];
        if (group->len < 2)
            continue;
        g_autoptr(GPtrArray) columns = cells_by_column(roles, group);
        Numbering numbering = numbering_of(columns, group->len);
        for (guint j = 0; j < columns->len; j++) {
            const Cells *cells = columns->pdata[j];
            if (!tells_records_apart(cells, group->len, numbering, restarts))
                continue;
            add_label(group, cells->column);
            cells->column->labels_some_rows = true;
            add_name(names, cells->column);
        }
    }
    if (names->len > 0)
        ra_run_add_note(run, RA_FINDING_ROWS_KEPT_APART, RA_ARGS(ra_arg_list("columns", names)));
    return names->len > 0;
}

typedef struct {
    double ratio;  /* of the largest magnitude to the smallest */
    bool is_typed; /* every number is one that a person would choose, such as 0.9, 24 or 1536 */
} Spread;

static Spread spread_of(const Cells *cells)
{
    double smallest = INFINITY;
    double largest = 0;
    bool is_typed = true;
    for (guint i = 0; i < cells->cells->len; i++) {
        RaParsedValue parsed;
        if (!ra_parsed_value_read(cells->column->key, cells->cells->pdata[i], &parsed) ||
            !isfinite(parsed.value))
            continue;
        double size = fabs(parsed.value);
        smallest = fmin(smallest, size);
        largest = fmax(largest, size);
        is_typed = is_typed && (fmod(size, 16) == 0 || (size < 1 && fmod(size, 0.125) == 0) ||
                                ra_number_digits(size) <= 2);
    }
    return (Spread){largest > smallest ? largest / smallest : 1, is_typed};
}

static bool is_plain_result(const RaInputColumn *column)
{
    return column->role == RA_COLUMN_RESULT && !ra_member_is_summary_field(column->key);
}

/* The largest ratio within any result that looks measured. `except` may be NULL. */
static double widest_measurement(const GPtrArray *columns, const Cells *except)
{
    double widest = 1;
    for (guint i = 0; i < columns->len; i++) {
        const Cells *cells = columns->pdata[i];
        Spread spread = cells != except && is_plain_result(cells->column) ? spread_of(cells)
                                                                          : (Spread){1, true};
        widest = spread.is_typed ? widest : fmax(widest, spread.ratio);
    }
    return widest;
}

/* Whether a column with a result's name, such as delay_ms, could still be the setting of a sweep.
 */
static bool could_be_chosen(const RaInputColumn *column)
{
    return is_plain_result(column) && ra_infer_kind(column->key) != RA_KIND_SCORE &&
           !ra_name_in(column->key, RA_NAMES_OUTCOME_COLUMN) &&
           !ra_name_in(column->key, RA_NAMES_PASSED_COLUMN);
}

/* Whether a column with an unknown name could be a setting such as 0.333 and 0.667: it has few
 * values, all short, and some other result differs widely. */
static bool is_short_sweep(const Cells *cells, const GPtrArray *columns)
{
    const guint max_steps = 12;
    if (cells->cells->len > max_steps || ra_infer_kind(cells->column->key))
        return false;
    for (guint i = 0; i < cells->cells->len; i++) {
        double value = NAN;
        if (!ra_json_number(cells->cells->pdata[i], &value) || !(fabs(value) < 1) ||
            ra_number_digits(value) > 3)
            return false;
    }
    return widest_measurement(columns, cells) >= WIDE_RATIO;
}

/* The column that may be a setting in which the records differ, or NULL. */
static const Cells *find_ambiguous(const RaColumnRoles *roles, const GPtrArray *columns,
                                   Numbering numbering, double widest)
{
    bool has_other_evidence = numbering != NOT_NUMBERED || roles->user_keys != RA_KEYS_NOT_GIVEN;
    for (guint i = 0; i < columns->len; i++) {
        const Cells *cells = columns->pdata[i];
        bool is_suspect =
            cells->column->may_be_setting || (numbering == NOT_NUMBERED && widest >= WIDE_RATIO &&
                                              !roles->results && could_be_chosen(cells->column));
        if (!is_suspect || !first_different(cells))
            continue;
        Spread spread = spread_of(cells);
        bool has_steps =
            spread.ratio >= STEP_RATIO &&
            (spread.is_typed || (widest >= WIDE_RATIO && is_short_sweep(cells, columns)));
        bool is_settled = numbering == NUMBERED_AS_REPEATS && roles->user_keys == RA_KEYS_SOME;
        if (has_steps ? !is_settled : cells->column->may_be_setting && !has_other_evidence)
            return cells;
    }
    return NULL;
}

static bool refuse(const RaColumnRoles *roles, const GPtrArray *group, const Cells *ambiguous,
                   GError **error)
{
    const char *name = ambiguous->column->name;
    const cJSON *cell = first_different(ambiguous);
    guint index = 0;
    while (ra_column_cell(ambiguous->column, member(group, index)->repeat.record->value) != cell)
        index++;
    ra_fail(error,
            "rows with the same labels differ in \"%s\", which could be a setting or a result. "
            "%s --key %s if it identifies a row, or --key none if the rows are repeats",
            name, roles->user_keys == RA_KEYS_SOME ? "Add" : "Give", name);
    return ra_located_fail(member(group, index)->repeat.record, error);
}

/* Adds the columns that differ among the repeats and that could be labels. */
static void add_doubtful_columns(const GPtrArray *columns, Numbering numbering, GPtrArray *names)
{
    for (guint i = 0; i < columns->len; i++) {
        const Cells *cells = columns->pdata[i];
        const RaInputColumn *column = cells->column;
        bool is_doubtful = numbering == NOT_NUMBERED
                               ? column->spare != RA_SPARE_NONE || column->may_be_setting
                               : column->spare == RA_SPARE_NOTE;
        if (is_doubtful && first_different(cells))
            add_name(names, column);
    }
}

bool ra_repeats_check(RaRun *run, const RaColumnRoles *roles, const GPtrArray *groups,
                      GError **error)
{
    g_autoptr(GPtrArray) doubtful = g_ptr_array_new();
    guint far_apart = 0;
    for (guint i = 0; roles->user_keys != RA_KEYS_ALL && i < groups->len; i++) {
        const GPtrArray *group = groups->pdata[i];
        if (group->len < 2)
            continue;
        g_autoptr(GPtrArray) columns = cells_by_column(roles, group);
        Numbering numbering = numbering_of(columns, group->len);
        double widest = numbering == NOT_NUMBERED ? widest_measurement(columns, NULL) : 1;
        const Cells *ambiguous = find_ambiguous(roles, columns, numbering, widest);
        if (ambiguous)
            return refuse(roles, group, ambiguous, error);
        add_doubtful_columns(columns, numbering, doubtful);
        far_apart += widest >= WIDE_RATIO ? group->len : 0;
    }
    if (doubtful->len > 0)
        ra_run_add_note(
            run, RA_FINDING_REPEATS_DIFFER_IN,
            RA_ARGS(ra_arg_list("columns", doubtful), ra_arg_text("column", doubtful->pdata[0])));
    else if (far_apart > 0 && !roles->results)
        ra_run_add_note(run, RA_FINDING_REPEATS_FAR_APART,
                        RA_ARGS(ra_arg_count("rows", far_apart)));
    return true;
}
