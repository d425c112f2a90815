/* Reads a run record, or any other JSON object. Unless the object says that it is a record, any
 * member can be a result. */
#include "formats/record/record.h"

#include "formats/failures.h"
#include "formats/fields.h"
#include "formats/generic/generic.h"
#include "formats/record/answers.h"
#include "formats/record/descriptions.h"
#include "formats/record/rounds.h"
#include "record/names/vocabulary.h"

const char *const ra_record_reserved_keys[] = {
    "schema",  "id",     "started_at", "finished_at", "status",   "pairing",      "policy_sha256",
    "results", "rounds", "quantities", "rows",        "failures", RA_ANSWERS_KEY, NULL,
};

static bool check_schema(const char *schema, GError **error)
{
    if (!schema || !g_str_has_prefix(schema, "reproaudit.") || g_str_equal(schema, RA_RUN_SCHEMA))
        return true;
    if (g_str_has_prefix(schema, "reproaudit.run/"))
        return ra_fail(error, "schema: this version reads " RA_RUN_SCHEMA ", not %s", schema);
    return ra_fail(error, "schema: this is a %s file, not a run record", schema);
}

/* The member of `run` that stores the top-level text member `key`, or NULL. */
static const char **header_field(RaRun *run, const char *key)
{
    g_assert(run);
    const struct {
        const char *key;
        const char **field;
    } fields[] = {
        {"id", &run->id},           {"started_at", &run->started_at},
        {"status", &run->status},   {"finished_at", &run->finished_at},
        {"pairing", &run->pairing}, {"policy_sha256", &run->policy_sha256},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (g_str_equal(fields[i].key, key))
            return fields[i].field;
    return NULL;
}

static bool read_header(RaRun *run, const cJSON *node, const char **field, GError **error)
{
    if (cJSON_IsObject(node) || cJSON_IsArray(node))
        return ra_json_expected(node, "text", error);
    const char *text = cJSON_IsNull(node) ? "" : ra_field_from_json(run, node->string, node).value;
    *field = *text ? text : NULL;
    return true;
}

static bool read_measurements(const cJSON *record, RaResultsTarget target, GError **error)
{
    RaRun *run = target.run;
    g_autoptr(GHashTable) declared = NULL;
    if (cJSON_IsObject(ra_json_get(record, "quantities"))) {
        declared = ra_descriptions_read(record, run, error);
        if (!declared)
            return false;
    }
    target.declared = declared;
    const cJSON *rounds = ra_json_get(record, "rounds");
    const cJSON *results = ra_json_get(record, "results");
    if (cJSON_IsArray(rounds) && !ra_rounds_read(target, rounds, error))
        return false;
    if (results && !cJSON_IsNull(results) && !ra_results_read(&target, results, error))
        return ra_fail_at(error, "results");
    return !declared || ra_descriptions_apply(declared, run, error);
}

/* Whether read_measurements() reads this member. */
static bool is_measurement_member(const cJSON *record, const cJSON *node)
{
    return g_str_equal(node->string, "results") ||
           (g_str_equal(node->string, "rounds") && cJSON_IsArray(node)) ||
           (g_strv_contains((const char *[]){"quantities", "rows", NULL}, node->string) &&
            cJSON_IsObject(ra_json_get(record, "quantities")));
}

/* The record's section for a key that another program uses for it, or NULL. */
static const char *section_alias(const char *key)
{
    if (ra_name_in(key, RA_NAMES_MACHINE_SECTION))
        return "machine";
    return ra_name_in(key, RA_NAMES_SOFTWARE_SECTION) ? "software" : NULL;
}

/* A reserved key that is used with another meaning, such as "rounds": 5, becomes a setting. */
static bool read_context(RaRun *run, const cJSON *node, GError **error)
{
    bool is_reserved = g_strv_contains(ra_record_reserved_keys, node->string);
    g_autofree char *key = g_strconcat(is_reserved ? "settings." : "", node->string, NULL);
    return ra_fields_add(run, key, node, error);
}

/* Sets the member as context, or adds it to `others` if it may hold results. */
static bool read_other_member(const RaResultsTarget *target, const cJSON *node, GPtrArray *others,
                              GError **error)
{
    const char *section = section_alias(node->string);
    if (section && cJSON_IsObject(node))
        return ra_fields_add(target->run, section, node, error);
    bool is_reserved = g_strv_contains(ra_record_reserved_keys, node->string) ||
                       ra_name_in(node->string, RA_NAMES_LAUNCH_DETAIL);
    if (!target->is_free_form && (target->is_record || is_reserved))
        return read_context(target->run, node, error);
    g_ptr_array_add(others, (cJSON *)node);
    return true;
}

static bool read_document(const cJSON *record, RaResultsTarget target, GError **error)
{
    RaRun *run = target.run;
    const char *schema = ra_json_get_string(record, "schema");
    if (!check_schema(schema, error))
        return false;
    bool has_run_schema = g_strcmp0(schema, RA_RUN_SCHEMA) == 0;
    target.is_free_form =
        !ra_json_get(record, "results") && !cJSON_IsArray(ra_json_get(record, "rounds"));
    target.is_record = !target.is_free_form && (target.is_record || has_run_schema);
    g_autoptr(GPtrArray) members = ra_json_sorted_members(record);
    g_autoptr(GPtrArray) others = g_ptr_array_new();

    for (guint i = 0; i < members->len; i++) {
        const cJSON *node = members->pdata[i];
        const char **field = header_field(run, node->string);
        if (field) {
            if (!read_header(run, node, field, error))
                return ra_fail_at(error, "%s", node->string);
        } else if (g_str_equal(node->string, "failures")) {
            ra_failures_read(run, node);
        } else if (g_str_equal(node->string, RA_ANSWERS_KEY) && target.is_record) {
            if (!ra_record_read_answers(node, run, error))
                return ra_fail_at(error, RA_ANSWERS_KEY);
        } else if (!g_str_equal(node->string, "schema") &&
                   (target.is_free_form || !is_measurement_member(record, node))) {
            if (target.is_record && !has_run_schema)
                ra_failures_detect(run, NULL, node);
            if (!read_other_member(&target, node, others, error))
                return false;
        }
    }
    if (!run->started_at && !has_run_schema)
        run->started_at = ra_run_intern(run, ra_fields_start_time(record));
    if (target.is_free_form)
        return ra_results_read_members(&target, others, error);
    return read_measurements(record, target, error) &&
           ra_results_read_beside(&target, others, record, error);
}

RaRun *ra_record_read(const cJSON *record, GError **error)
{
    g_autoptr(RaRun) run = ra_run_new();
    return read_document(record, (RaResultsTarget){.run = run, .is_record = true}, error) &&
                   ra_run_finish(run, error)
               ? g_steal_pointer(&run)
               : NULL;
}

static bool read_record(RaSource *source, RaRun *run, GError **error)
{
    const RaResultsTarget target = ra_results_target(run, ra_source_options(source));
    return read_document(ra_source_document(source), target, error);
}

static bool recognises(const RaSource *source)
{
    return cJSON_IsObject(ra_source_document(source));
}

const RaFormat ra_format_record = {"run record", recognises, read_record};
