#include "policy/freeze.h"

#include "base/json/print.h"
#include "base/number.h"

#include <math.h>

static cJSON *percentage(double fraction)
{
    g_autofree char *text = g_strdup_printf("%.12g%%", 100 * fraction);
    return cJSON_CreateString(text);
}

/* Returns the "default" object, adding it if the document has none. */
static cJSON *default_section(cJSON *document)
{
    cJSON *section = cJSON_GetObjectItemCaseSensitive(document, "default");
    return section ? section : cJSON_AddObjectToObject(document, "default");
}

bool ra_policy_set_tolerance(RaPolicy *policy, const char *text, GError **error)
{
    if (!ra_fraction_parse(text, &policy->defaults.relative, error))
        return false;
    policy->defaults.exact = RA_UNSET;
    policy->defaults.has_tolerance = true;
    cJSON *defaults = default_section(policy->document);
    cJSON_DeleteItemFromObjectCaseSensitive(defaults, "exact");
    cJSON_DeleteItemFromObjectCaseSensitive(defaults, "tolerance");
    cJSON_AddItemToObject(defaults, "tolerance", percentage(policy->defaults.relative));
    g_free(policy->sha256);
    policy->sha256 = ra_policy_digest(policy->document);
    return true;
}

static void add_pilot_rule(cJSON *rules, const char *name, const char *key, cJSON *value)
{
    cJSON *rule = cJSON_CreateObject();
    cJSON_AddStringToObject(rule, "name", name);
    cJSON_AddItemToObject(rule, key, value);
    cJSON_AddStringToObject(rule, "from", "pilots");
    cJSON_AddItemToArray(rules, rule);
}

RaPolicy *ra_policy_without_pilots(const RaPolicy *policy)
{
    static const char *const keys[] = {"noise",       RA_OUTPUT_NOISE, "pilots",
                                       "measured_on", "frozen_at",     "sha256"};
    g_autoptr(cJSON) document = cJSON_Duplicate(policy->document, true);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(document, keys[i]);
    cJSON *rules = (cJSON *)ra_json_get(document, "rules");
    for (cJSON *rule = rules ? rules->child : NULL, *next = NULL; rule; rule = next) {
        next = rule->next;
        if (ra_json_get(rule, "from"))
            cJSON_Delete(cJSON_DetachItemViaPointer(rules, rule));
    }
    g_autoptr(GString) text = g_string_new(NULL);
    ra_json_print(text, document, 0);
    RaPolicy *stripped = ra_policy_parse(text->str, NULL);
    g_assert(stripped);
    return stripped;
}

/* Later rules override earlier ones. The pilots' "exact" rules come first, so that the user's rules
 * override them. Widened tolerances come last, so that they override the user's rules. */
static cJSON *build_rules(const cJSON *user_rules, const GArray *entries)
{
    cJSON *rules = cJSON_CreateArray();
    for (guint i = 0; i < entries->len; i++) {
        const RaFreezeEntry *entry = &g_array_index(entries, RaFreezeEntry, i);
        if (entry->exact)
            add_pilot_rule(rules, entry->name, "exact", cJSON_CreateTrue());
    }
    for (const cJSON *rule = user_rules ? user_rules->child : NULL; rule; rule = rule->next)
        cJSON_AddItemToArray(rules, cJSON_Duplicate(rule, true));
    for (guint i = 0; i < entries->len; i++) {
        const RaFreezeEntry *entry = &g_array_index(entries, RaFreezeEntry, i);
        if (!isnan(entry->widen_to))
            add_pilot_rule(rules, entry->name, "tolerance", percentage(entry->widen_to));
    }
    return rules;
}

static cJSON *build_noise(const GArray *entries)
{
    cJSON *by_quantity = cJSON_CreateObject();
    for (guint i = 0; i < entries->len; i++) {
        const RaFreezeEntry *entry = &g_array_index(entries, RaFreezeEntry, i);
        RaSpread spread = entry->noise.between_runs;
        cJSON *noise = cJSON_CreateObject();
        if (spread.df > 0) {
            cJSON_AddItemToObject(noise, "sigma", percentage(ra_number_round(spread.sigma, 4)));
            cJSON_AddNumberToObject(noise, "df", ra_number_round(spread.df, 3));
            if (entry->noise.source != RA_PILOTS_OWN)
                cJSON_AddStringToObject(noise, "from", ra_pilot_source_words[entry->noise.source]);
        }
        if (entry->noise.identical > 0)
            cJSON_AddNumberToObject(noise, "identical", entry->noise.identical);
        if (entry->noise.has_flip_rate)
            cJSON_AddItemToObject(noise, "flip_rate",
                                  percentage(ra_number_round(entry->noise.flip_rate, 4)));
        if (noise->child)
            ra_json_add_string(noise, "note", entry->note);
        ra_json_add_if_not_empty(by_quantity, entry->name, noise);
    }
    return by_quantity;
}

static cJSON *build_pilots(const GArray *pilots)
{
    cJSON *list = cJSON_CreateArray();
    for (guint i = 0; i < pilots->len; i++) {
        cJSON *pilot = cJSON_CreateObject();
        ra_json_add_string(pilot, "id", g_array_index(pilots, RaPilot, i).id);
        ra_json_add_string(pilot, "started_at", g_array_index(pilots, RaPilot, i).started_at);
        cJSON_AddItemToArray(list, pilot);
    }
    return list;
}

static cJSON *build_context(const GPtrArray *fields)
{
    cJSON *object = cJSON_CreateObject();
    for (guint i = 0; i < fields->len; i++) {
        const RaField *field = fields->pdata[i];
        cJSON_AddStringToObject(object, field->key, field->value);
    }
    return object;
}

static void copy_member(cJSON *to, const cJSON *from, const char *key)
{
    if (ra_json_get(from, key))
        cJSON_AddItemToObject(to, key, cJSON_Duplicate(ra_json_get(from, key), true));
}

static cJSON *build_document(const RaPolicy *base, const RaPilotStudy *study)
{
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "schema", RA_POLICY_SCHEMA);
    copy_member(document, base->document, "note");
    copy_member(document, base->document, "default");
    /* The default tolerance is always written out, so that the seal covers it. */
    cJSON *defaults = default_section(document);
    if (!ra_json_get(defaults, "tolerance") && base->defaults.exact != RA_YES)
        cJSON_AddItemToObject(defaults, "tolerance", percentage(base->defaults.relative));
    copy_member(document, base->document, "require");
    copy_member(document, base->document, "input");
    copy_member(document, base->document, "context");
    copy_member(document, base->document, RA_OUTPUTS);
    if (study) {
        ra_json_add_if_not_empty(document, "rules",
                                 build_rules(ra_json_get(base->document, "rules"), study->entries));
        ra_json_add_if_not_empty(document, "noise", build_noise(study->entries));
        ra_json_add_if_not_empty(document, RA_OUTPUT_NOISE, ra_output_noise_write(study->outputs));
        ra_json_add_if_not_empty(document, "pilots", build_pilots(study->pilots));
        ra_json_add_if_not_empty(document, "measured_on", build_context(study->context));
    } else {
        copy_member(document, base->document, "rules");
        copy_member(document, base->document, "noise");
        copy_member(document, base->document, RA_OUTPUT_NOISE);
        copy_member(document, base->document, "pilots");
        copy_member(document, base->document, "measured_on");
    }
    return document;
}

/* Sets "frozen_at", and returns the digest of the resulting document. */
static char *set_time_and_digest(cJSON *document, const char *time)
{
    cJSON_DeleteItemFromObjectCaseSensitive(document, "frozen_at");
    cJSON_AddStringToObject(document, "frozen_at", time);
    return ra_policy_digest(document);
}

bool ra_policy_has_seal_at(const RaPolicy *policy, const char *time, const char *seal)
{
    g_autoptr(cJSON) document = build_document(policy, NULL);
    g_autofree char *digest = set_time_and_digest(document, time);
    return g_ascii_strcasecmp(digest, seal) == 0;
}

void ra_policy_freeze(const RaPolicy *base, const RaPilotStudy *study, const char *now,
                      GString *out)
{
    g_autoptr(cJSON) document = build_document(base, study);
    g_autofree char *digest_at_old_time =
        set_time_and_digest(document, base->frozen_at ? base->frozen_at : now);
    bool unchanged =
        g_strcmp0(digest_at_old_time, ra_json_get_string(base->document, "sha256")) == 0;
    g_autofree char *seal =
        unchanged ? g_strdup(digest_at_old_time) : set_time_and_digest(document, now);
    cJSON_AddStringToObject(document, "sha256", seal);
    ra_json_print(out, document, 2);
}
