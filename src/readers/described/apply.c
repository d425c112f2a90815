#include "readers/described/apply.h"

#include "base/secrets/names.h"
#include "formats/items/prose.h"
#include "readers/common/field_map.h"
#include "readers/common/measure.h"
#include "readers/described/results.h"

#include <math.h>
#include <string.h>

/* What one rule has met in all records so far. */
typedef struct {
    guint starts;  /* the places from which its "each" was followed */
    guint found;   /* the places that it led to */
    guint applied; /* those of them that passed its tests */
    bool has_count;
    double failed;
    double attempted;
    char *reason; /* of the first failure */
} Tally;

struct RaDescribedReading {
    const RaDescription *description;
    bool is_users;
    RaRun *run;
    RaFieldMap *context;
    RaDescribedResults *results;
    GHashTable *tallies; /* RaReadingRule to Tally */
};

/* A rule on its way through a record. */
typedef struct Visit {
    RaDescribedReading *reading;
    const RaReadingRule *rule;
    const struct Visit *outer; /* or NULL */
    const RaPlace *place;      /* where the rule is being applied */
    GError **error;
} Visit;

static void free_tally(void *tally)
{
    g_free(((Tally *)tally)->reason);
    g_free(tally);
}

RaDescribedReading *ra_described_reading_new(const RaDescription *description, bool is_users,
                                             RaRun *run)
{
    RaDescribedReading *reading = g_new(RaDescribedReading, 1);
    *reading = (RaDescribedReading){description,
                                    is_users,
                                    run,
                                    ra_field_map_new(run),
                                    ra_described_results_new(run),
                                    g_hash_table_new_full(NULL, NULL, NULL, free_tally)};
    return reading;
}

void ra_described_reading_free(RaDescribedReading *reading)
{
    ra_field_map_free(reading->context);
    ra_described_results_free(reading->results);
    g_hash_table_unref(reading->tallies);
    g_free(reading);
}

static Tally *tally_of(const RaDescribedReading *reading, const RaReadingRule *rule)
{
    if (!g_hash_table_contains(reading->tallies, rule))
        g_hash_table_insert(reading->tallies, (void *)rule, g_new0(Tally, 1));
    return g_hash_table_lookup(reading->tallies, rule);
}

/* Records get published, so a star takes nothing that may be secret, and prose only as a digest. */
static void set_fields(RaFieldMap *fields, const GArray *rules, const RaPlace *place)
{
    for (guint i = 0; rules && i < rules->len; i++) {
        const RaFieldRule *rule = &g_array_index(rules, RaFieldRule, i);
        g_autofree char *prefix = ra_template_text(rule->key, place);
        if (!prefix || !*prefix || strlen(prefix) > RA_MAX_NAME_BYTES / 2)
            continue;
        bool takes_all = g_str_has_suffix(ra_template_source(rule->key), "*");
        prefix[strlen(prefix) - takes_all] = '\0';
        g_autoptr(cJSON) values = ra_template_values(rule->value, place);
        for (const cJSON *value = values->child; value; value = takes_all ? value->next : NULL) {
            const char *name = takes_all ? value->string : "";
            if (!name || strlen(name) > RA_MAX_NAME_BYTES / 2 ||
                (takes_all && ra_client_argument_may_be_secret(name)))
                continue;
            g_autofree char *digest =
                takes_all ? ra_prose_digest(name, cJSON_GetStringValue(value)) : NULL;
            if (digest)
                ra_field_map_set_text(fields, prefix, name, digest);
            else
                ra_field_map_set(fields, prefix, name, value);
        }
    }
}

/* Returns whether the rule or one around it has row fields. */
static bool set_row_fields(RaFieldMap *fields, const Visit *visit)
{
    bool has_row = visit->outer && set_row_fields(fields, visit->outer);
    set_fields(fields, visit->rule->row, visit->place);
    return has_row || visit->rule->row;
}

static const RaRow *row_of(const Visit *visit)
{
    g_autoptr(RaFieldMap) fields = ra_field_map_new(visit->reading->run);
    return set_row_fields(fields, visit)
               ? ra_field_map_to_row(fields, visit->reading->description->name)
               : NULL;
}

/* A count that is not a number stands for one failure, so that it cannot hide any. */
static double sum_of(const RaTemplate *template, const RaPlace *place)
{
    g_autoptr(cJSON) values = ra_template_values(template, place);
    double sum = 0;
    for (const cJSON *value = values->child; value; value = value->next) {
        double number = NAN;
        if (cJSON_IsArray(value) || cJSON_IsBool(value))
            number = cJSON_GetArraySize(value) + cJSON_IsTrue(value);
        else
            ra_json_number(value, &number);
        sum += isfinite(number) && number >= 0 ? number : 1;
    }
    return sum;
}

static void count_failure(const Visit *visit, bool applies)
{
    RaTemplate *const *given = visit->rule->templates;
    Tally *tally = tally_of(visit->reading, visit->rule);
    double failed = !applies               ? 0
                    : given[RA_RULE_COUNT] ? sum_of(given[RA_RULE_COUNT], visit->place)
                                           : 1;
    g_autoptr(cJSON) counts = ra_template_values(given[RA_RULE_COUNT], visit->place);
    tally->has_count |= counts->child != NULL;
    tally->failed += failed;
    tally->attempted += given[RA_RULE_COUNT] ? sum_of(given[RA_RULE_OUT_OF], visit->place) : 1;
    if (failed > 0 && !tally->reason)
        tally->reason = ra_template_text(given[RA_RULE_REASON], visit->place);
}

static bool apply_rule(Visit visit, const RaPlace *from);

static bool visit_place(const RaPlace *place, void *data)
{
    Visit *visit = data;
    const RaReadingRule *rule = visit->rule;
    visit->place = place;
    tally_of(visit->reading, rule)->found++;
    bool applies = (!rule->where || ra_condition_is_met(rule->where, place)) &&
                   !(rule->unless && ra_condition_is_met(rule->unless, place));
    if (rule->templates[RA_RULE_REASON])
        count_failure(visit, applies);
    if (!applies)
        return true;
    tally_of(visit->reading, rule)->applied++;
    set_fields(visit->reading->context, rule->context, place);
    if ((rule->templates[RA_RULE_NAME] || rule->templates[RA_RULE_ANSWER]) &&
        ra_described_results_want(rule, place) &&
        !ra_described_results_add(visit->reading->results, rule, place, row_of(visit),
                                  visit->error))
        return ra_fail_at(visit->error, "reader %s: %s", visit->reading->description->name,
                          rule->place);
    for (guint i = 0; i < rule->children->len; i++)
        if (!apply_rule(
                (Visit){visit->reading, rule->children->pdata[i], visit, NULL, visit->error},
                place))
            return false;
    return true;
}

static bool apply_rule(Visit visit, const RaPlace *from)
{
    Tally *tally = tally_of(visit.reading, visit.rule);
    tally->starts++;
    /* An empty list of errors is in order. */
    tally->found += visit.rule->templates[RA_RULE_REASON] && visit.rule->each &&
                    ra_path_ends_in_empty_list(visit.rule->each, from);
    return visit.rule->each ? ra_path_walk(visit.rule->each, from, visit_place, &visit)
                            : visit_place(from, &visit);
}

bool ra_described_reading_add(const cJSON *record, void *data, GError **error)
{
    RaDescribedReading *reading = data;
    const RaPlace top = {.node = record};
    g_autofree char *start = ra_template_text(reading->description->started_at, &top);
    ra_measure_set_start(reading->run, start);
    ra_described_results_next_record(reading->results);
    const Visit visit = {reading, reading->description->top, NULL, &top, error};
    const char *known = reading->description->known_keys;
    return apply_rule(visit, &top) &&
           (!known || ra_measure_added_metrics(reading->run, row_of(&visit), record, known, error));
}

static void report_failures(const RaDescribedReading *reading, const RaReadingRule *rule)
{
    const Tally *tally = tally_of(reading, rule);
    const char *reason = tally->reason ? tally->reason : "failed";
    if (tally->failed > 0 && tally->attempted > 1)
        ra_measure_add_failed_share(reading->run, NULL, tally->failed, tally->attempted,
                                    "%g of %g %s", tally->failed, tally->attempted, reason);
    else if (tally->failed > 0 && rule->templates[RA_RULE_COUNT])
        ra_measure_add_failure(reading->run, NULL, "%g %s", tally->failed, reason);
    else if (tally->failed > 0)
        ra_measure_add_failure(reading->run, NULL, "%s", reason);
    for (guint i = 0; i < rule->children->len; i++)
        report_failures(reading, rule->children->pdata[i]);
}

/* A mistyped path would otherwise leave a result or a failure out of both runs, unnoticed. */
static bool check_found(const RaDescribedReading *reading, const RaReadingRule *rule,
                        GError **error)
{
    const Tally *tally = tally_of(reading, rule);
    const RaTemplate *count = rule->templates[RA_RULE_COUNT];
    const char *absent = tally->starts > 0 && tally->found == 0 ? rule->each_source
                         : count && tally->applied > 0 && !tally->has_count
                             ? ra_template_source(count)
                             : NULL;
    if (absent && !rule->is_optional)
        return ra_fail(error, "reader %s: %s: the file has nothing at %s",
                       reading->description->name, rule->place, absent);
    if (reading->is_users && rule->templates[RA_RULE_NAME] && tally->applied == 0 &&
        !rule->is_optional)
        ra_run_add_note(reading->run, RA_FINDING_READER_ENTRY_NOT_USED,
                        RA_ARGS(ra_arg_text("reader", reading->description->name),
                                ra_arg_text("entry", rule->place)));
    for (guint i = 0; i < rule->children->len; i++)
        if (!check_found(reading, rule->children->pdata[i], error))
            return false;
    return true;
}

bool ra_described_reading_finish(RaDescribedReading *reading, GError **error)
{
    report_failures(reading, reading->description->top);
    /* A run that failed may well have stopped before it wrote its results. */
    if (isfinite(ra_measure_failed_count(reading->run)) &&
        !check_found(reading, reading->description->top, error))
        return false;
    ra_described_results_finish(reading->results);
    ra_field_map_to_context(reading->context);
    return true;
}
