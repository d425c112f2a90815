#include "formats/generic/column_roles.h"

#include "base/number.h"
#include "formats/fields.h"
#include "formats/summary_fields.h"
#include "formats/syntax/table.h"
#include "formats/value.h"
#include "record/names/infer_kind.h"
#include "record/names/vocabulary.h"

#include <math.h>
#include <string.h>

static void free_column(void *pointer)
{
    RaSurveyColumn *column = pointer;
    g_clear_pointer(&column->members, g_hash_table_unref);
    g_ptr_array_unref(column->cells);
    g_free(column->name);
    g_free(column);
}

void ra_survey_free(RaColumnRoles *survey)
{
    g_ptr_array_unref(survey->all);
    free_column(survey->root);
    g_free(survey);
}

RaSurveyColumn *ra_survey_member(const RaSurveyColumn *parent, const char *key)
{
    return parent->members ? g_hash_table_lookup(parent->members, key) : NULL;
}

/* The member of `parent` whose key comes first in the list, or NULL. */
static RaSurveyColumn *find_any_member(const RaSurveyColumn *parent, RaNameListId keys)
{
    RaSurveyColumn *found = NULL;
    for (const char *const *key = ra_name_list_words(keys); *key && !found; key++)
        found = ra_survey_member(parent, *key);
    return found;
}

static RaSurveyColumn *new_column(RaSurveyColumn *parent, const char *key)
{
    RaSurveyColumn *column = g_new(RaSurveyColumn, 1);
    bool is_nested = parent && parent->parent;
    *column = (RaSurveyColumn){.name = is_nested ? g_strconcat(parent->name, ".", key, NULL)
                                                 : g_strdup(key),
                               .key = key,
                               .parent = parent,
                               .cells = g_ptr_array_new()};
    return column;
}

static bool add_members(RaColumnRoles *survey, RaSurveyColumn *parent, const cJSON *object,
                        GError **error)
{
    if (!parent->members)
        parent->members = g_hash_table_new(g_str_hash, g_str_equal);
    for (cJSON *member = object->child; member; member = member->next) {
        RaSurveyColumn *column = ra_survey_member(parent, member->string);
        if (!column) {
            column = new_column(parent, member->string);
            g_ptr_array_add(survey->all, column);
            g_hash_table_insert(parent->members, member->string, column);
            if (!ra_run_check_name(column->name, error))
                return false;
        }
        if (!cJSON_IsObject(member)) {
            g_ptr_array_add(column->cells, member);
            continue;
        }
        column->in_section |= ra_fields_is_section(member);
        if (!add_members(survey, column, member, error))
            return false;
    }
    return true;
}

bool ra_survey_is_summary(const cJSON *cell)
{
    return cJSON_IsString(cell) && ra_name_in(cell->valuestring, RA_NAMES_SUMMARY_ROW_LABEL);
}

/* How many cells of a column are of each sort. Those that say "not measured" are of none. */
typedef struct {
    guint figures;
    guint plain_numbers; /* figures that are finite and have no unit */
    guint round_figures; /* whole, or of two digits at most, as settings are */
    guint powers_of_two;
    guint texts;
    guint texts_with_digit_first;
    guint timestamps;
    guint tables; /* lists of objects or of lists */
} Tally;

static void count_cell(Tally *tally, const char *key, const cJSON *cell)
{
    RaParsedValue figure;
    double plain = NAN;
    if (ra_parsed_value_is_missing(cell) ||
        (ra_name_in(key, RA_NAMES_INDEX_COLUMN) && ra_survey_is_summary(cell)) ||
        (cJSON_IsString(cell) && !*cell->valuestring))
        return;
    tally->timestamps += ra_parsed_value_is_timestamp(key, cell);
    if (!ra_parsed_value_read(key, cell, &figure)) {
        tally->texts++;
        tally->texts_with_digit_first +=
            g_ascii_isdigit(cell->valuestring[strspn(cell->valuestring, "(-~<> ")]);
        return;
    }
    tally->figures++;
    int exponent = 0;
    tally->powers_of_two += frexp(figure.value, &exponent) == 0.5;
    /* 007 is a label, and so is a number with more digits than a double holds. */
    const char *text = cJSON_IsString(cell) ? cell->valuestring : "";
    tally->plain_numbers += ra_json_number(cell, &plain) && fabs(plain) < 1e15 &&
                            !(text[0] == '0' && g_ascii_isdigit(text[1]));
    bool all_round_so_far = tally->round_figures + 1 == tally->figures;
    tally->round_figures += all_round_so_far && (figure.value == floor(figure.value) ||
                                                 ra_number_digits(figure.value) <= 2);
}

/* A list counts as its first element. */
static Tally tally_cells(const RaSurveyColumn *column)
{
    Tally tally = {0};
    for (guint i = 0; i < column->cells->len; i++) {
        const cJSON *cell = column->cells->pdata[i];
        const cJSON *sample = cJSON_IsArray(cell) ? cell->child : cell;
        if (cJSON_IsObject(sample) || cJSON_IsArray(sample))
            tally.tables++;
        else if (sample)
            count_cell(&tally, column->key, sample);
    }
    return tally;
}

static RaKind kind_of(const RaSurveyColumn *column)
{
    const char *path[] = {column->parent->key, column->key, NULL};
    return ra_infer_info(path, (RaQuantityInfo){0}).kind;
}

/* fullname says all that name and params do. */
static bool is_redundant(const RaSurveyColumn *column)
{
    return ra_survey_member(column->parent, "fullname") &&
           ra_name_in(column->key, RA_NAMES_IN_FULLNAME_COLUMN);
}

/* n is a size, unless it stands beside the figure whose samples it counts. */
static bool is_label(const RaSurveyColumn *column)
{
    if (g_str_equal(column->key, "n"))
        return !find_any_member(column->parent, RA_NAMES_SAMPLED_COLUMN);
    return ra_name_in(column->key, RA_NAMES_LABEL_COLUMN) ||
           ra_name_in(column->key, RA_NAMES_ID_COLUMN);
}

/* The role that a column's name gives it, if any. */
static bool role_by_name(const RaSurveyColumn *column, const Tally *tally, RaColumnRole *role)
{
    RaRole named = ra_context_role(column->key);
    bool is_setting = ra_context_names_setting(column->key);
    *role = RA_COLUMN_KEY;
    if (ra_name_in(column->key, RA_NAMES_INDEX_COLUMN))
        *role = tally->texts > tally->timestamps ? RA_COLUMN_KEY : RA_COLUMN_INDEX;
    else if (named == RA_ROLE_INCIDENTAL ? is_setting || tally->figures == 0 : is_redundant(column))
        *role = RA_COLUMN_IGNORED;
    else if (!is_setting && !is_label(column))
        return named != RA_ROLE_SETTING && named != RA_ROLE_INCIDENTAL &&
               (tally->figures == 0 || !ra_infer_kind(column->key));
    return true;
}

static RaColumnRole role_by_cells(const RaSurveyColumn *column, const Tally *tally)
{
    RaKind kind = kind_of(column);
    guint filled = tally->figures + tally->texts + tally->tables;
    bool is_clock = g_str_equal(column->key, "time") && tally->figures == 0 && tally->texts > 0;
    if (is_clock || (tally->timestamps > 0 && tally->timestamps == filled))
        return RA_COLUMN_IGNORED;
    if (column->in_section)
        return RA_COLUMN_KEY;
    if (filled == 0)
        return kind || g_str_equal(column->key, "value") ? RA_COLUMN_RESULT : RA_COLUMN_IGNORED;
    if (tally->figures == 0 && tally->texts > 0 && ra_member_describes_another(column->key) &&
        !g_str_equal(column->key, "n"))
        return RA_COLUMN_IGNORED;
    /* Text among results is refused when it is read, and so never turns them into labels. */
    bool is_measure = ra_infer_kind(column->key) && kind != RA_KIND_SIZE
                          ? tally->figures + tally->texts_with_digit_first > 0
                          : tally->figures > 0 && tally->texts_with_digit_first == tally->texts;
    return is_measure || tally->figures + tally->tables > tally->texts ? RA_COLUMN_RESULT
                                                                       : RA_COLUMN_KEY;
}

static bool may_be_setting(const RaSurveyColumn *column, const Tally *tally)
{
    if (tally->figures == 0 || ra_member_describes_another(column->key) ||
        ra_name_in(column->key, RA_NAMES_OUTCOME_COLUMN))
        return false;
    RaKind kind = kind_of(column);
    if (kind == RA_KIND_MEMORY || kind == RA_KIND_COUNT)
        return tally->powers_of_two == tally->figures;
    return (!kind || kind == RA_KIND_SIZE) && tally->round_figures == tally->figures;
}

static bool is_within(const RaSurveyColumn *column, const RaSurveyColumn *outer)
{
    while (column && column != outer)
        column = column->parent;
    return column != NULL;
}

static void assign_role(const RaColumnRoles *survey, RaSurveyColumn *column)
{
    column->in_section |= column->parent->in_section;
    Tally tally = tally_cells(column);
    if (tally.tables > 0 || !role_by_name(column, &tally, &column->role))
        column->role = role_by_cells(column, &tally);
    RaRole named = ra_context_role(column->key);
    /* Version 1.10 is not version 1.1. */
    column->is_numeric = tally.texts == 0 && tally.plain_numbers == tally.figures &&
                         named != RA_ROLE_SOFTWARE && named != RA_ROLE_MODEL;
    if (column->role != RA_COLUMN_RESULT)
        return;
    column->may_be_setting = may_be_setting(column, &tally);
    if (survey->results && !is_within(column, survey->results))
        column->role = column->may_be_setting ? RA_COLUMN_KEY : RA_COLUMN_IGNORED;
    else if (survey->results)
        column->may_be_setting = false;
}

static void find_long_layout(const RaColumnRoles *survey)
{
    RaSurveyColumn *value = ra_survey_member(survey->root, "value");
    if (!value || value->members || survey->results)
        return;
    for (const char *const *key = ra_name_list_words(RA_NAMES_METRIC_COLUMN); *key; key++) {
        RaSurveyColumn *metric = ra_survey_member(survey->root, *key);
        if (!metric || metric->role != RA_COLUMN_KEY || metric->is_numeric)
            continue;
        metric->role = RA_COLUMN_METRIC;
        value->role = RA_COLUMN_RESULT;
        RaSurveyColumn *unit = find_any_member(survey->root, RA_NAMES_UNIT_COLUMN);
        if (unit)
            unit->role = RA_COLUMN_UNIT;
        return;
    }
}

/* Text that is different in every row, such as an answer, would keep repeats apart. */
static bool is_free_text(const RaSurveyColumn *column)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < column->cells->len; i++) {
        char *text = cJSON_GetStringValue(column->cells->pdata[i]);
        if (!text || !g_hash_table_add(seen, text))
            return false;
    }
    return column->cells->len > 1 && !column->is_numeric && !column->in_section &&
           !ra_name_in(column->key, RA_NAMES_LABEL_COLUMN) &&
           !ra_context_names_setting(column->key) &&
           ra_context_role(column->key) == RA_ROLE_SETTING;
}

static RaSurveyColumn *find_named(const RaColumnRoles *survey, const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *key = ra_table_key(valid);
    for (guint i = 0; i < survey->all->len; i++) {
        RaSurveyColumn *column = survey->all->pdata[i];
        if (column->cells->len > 0 &&
            (g_str_equal(column->name, name) || g_str_equal(column->name, key)))
            return column;
    }
    return NULL;
}

/* The keys are for the tables that have them, so one with none of them is left as it is. */
static bool apply_keys(const RaColumnRoles *survey, char **keys, GError **error)
{
    const char *absent = NULL;
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    for (char **key = keys; *key; key++) {
        RaSurveyColumn *column = find_named(survey, *key);
        if (column)
            g_ptr_array_add(named, column);
        else if (!g_str_equal(*key, "none"))
            absent = *key;
    }
    if (absent)
        return named->len == 0 || ra_fail(error, "--key %s: there is no such column", absent);
    for (guint i = 0; i < survey->all->len; i++) {
        RaSurveyColumn *column = survey->all->pdata[i];
        column->may_be_setting = false;
        if (g_ptr_array_find(named, column, NULL))
            column->role = column->role == RA_COLUMN_METRIC ? RA_COLUMN_METRIC : RA_COLUMN_KEY;
        else if (column->role == RA_COLUMN_KEY && is_free_text(column))
            column->role = RA_COLUMN_IGNORED;
    }
    return true;
}

RaColumnRoles *ra_survey_new(const GArray *records, char **keys, GError **error)
{
    g_autoptr(RaColumnRoles) survey = g_new(RaColumnRoles, 1);
    *survey =
        (RaColumnRoles){new_column(NULL, ""), g_ptr_array_new_with_free_func(free_column), NULL};
    for (guint i = 0; i < records->len; i++)
        if (!add_members(survey, survey->root, g_array_index(records, RaPlaced, i).value, error))
            return NULL;
    const RaSurveyColumn *results = ra_survey_member(survey->root, "results");
    survey->results = results && results->members ? results : NULL;

    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < survey->all->len; i++) {
        RaSurveyColumn *column = survey->all->pdata[i];
        assign_role(survey, column);
        if (column->cells->len > 0 && !g_hash_table_add(names, column->name)) {
            ra_fail(error, "two different paths both spell the name \"%s\"", column->name);
            return NULL;
        }
    }
    find_long_layout(survey);
    return !keys || apply_keys(survey, keys, error) ? g_steal_pointer(&survey) : NULL;
}
