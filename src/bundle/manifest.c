#include "bundle/manifest.h"

#include "base/json/members.h"
#include "base/json/print.h"

void ra_bundle_manifest_free(RaBundleManifest *manifest)
{
    cJSON_Delete(manifest->document);
    g_ptr_array_unref(manifest->records);
    g_free(manifest);
}

/* A bundle is untrusted input, so its manifest must not name files outside its folder. */
static bool is_record_name(const cJSON *node)
{
    return cJSON_IsString(node) &&
           g_regex_match_simple("^records/[a-z0-9]+\\.json\\z", node->valuestring, G_REGEX_RAW, 0);
}

static bool read_records(RaBundleManifest *manifest, const cJSON *list, GError **error)
{
    for (const cJSON *node = cJSON_IsArray(list) ? list->child : NULL; node; node = node->next) {
        if (!is_record_name(node))
            return ra_json_expected(node, "a name such as records/run1.json", error);
        g_ptr_array_add(manifest->records, node->valuestring);
    }
    if (manifest->mode == RA_GATE && manifest->records->len != 2)
        return ra_fail(error, "expected a list of two names");
    return manifest->records->len >= 2 || ra_fail(error, "expected a list of two or more names");
}

static bool is_from_this_version(const cJSON *document)
{
    return g_strcmp0(ra_json_get_string(document, "version"), PACKAGE_VERSION) == 0;
}

static bool read_members(RaBundleManifest *manifest, GError **error)
{
    static const char *const keys[] = {"schema",    "version", "command",     "records", "policy",
                                       "tolerance", "rounds",  "interleaved", NULL};
    const cJSON *document = manifest->document;
    const char *schema = ra_json_get_string(document, "schema");
    if (g_strcmp0(schema, RA_BUNDLE_SCHEMA) != 0)
        return ra_fail(error, "schema: this version reads " RA_BUNDLE_SCHEMA ", but found %s",
                       schema ? schema : "no schema");
    const char *policy = NULL;
    /* Unknown keys are an error only if this version wrote the file. Another may have added keys.
     */
    if ((is_from_this_version(document) && !ra_json_check_keys(document, keys, NULL, error)) ||
        !ra_json_read_text(document, "version", &manifest->version, error) ||
        !ra_json_read_text(document, "policy", &policy, error) ||
        !ra_json_read_text(document, "tolerance", &manifest->tolerance, error) ||
        !ra_json_read_count(document, "rounds", 1, G_MAXINT, &manifest->planned_rounds, error) ||
        !ra_json_read_bool(document, "interleaved", &manifest->interleaved, error))
        return false;
    const cJSON *command = ra_json_get(document, "command");
    if (!manifest->version || !command)
        return ra_fail(error, "\"version\" and \"command\" are required");
    int mode = 0;
    if (!ra_json_choice(command, ra_mode_words, &mode, error))
        return ra_fail_at(error, "command");
    manifest->mode = (RaMode)mode;
    manifest->has_policy = policy;
    if (policy && (!g_str_equal(policy, RA_BUNDLE_POLICY) || manifest->tolerance))
        return ra_fail(error, "policy: expected \"" RA_BUNDLE_POLICY "\", and no \"tolerance\"");
    if (manifest->mode != RA_GATE && (manifest->planned_rounds > 0 || manifest->interleaved))
        return ra_fail(error, "only a gate has \"rounds\" or \"interleaved\"");
    return read_records(manifest, ra_json_get(document, "records"), error) ||
           ra_fail_at(error, "records");
}

/* Takes ownership of `document`. */
static RaBundleManifest *from_document(cJSON *document, GError **error)
{
    g_autoptr(RaBundleManifest) manifest = g_new(RaBundleManifest, 1);
    *manifest = (RaBundleManifest){.document = document, .records = g_ptr_array_new()};
    return read_members(manifest, error) ? g_steal_pointer(&manifest) : NULL;
}

RaBundleManifest *ra_bundle_manifest_parse(const char *text, GError **error)
{
    cJSON *document = ra_json_parse(text, RA_FIRST_LINE, error);
    return document ? from_document(document, error) : NULL;
}

bool ra_bundle_manifest_has_unknown_format(const char *text)
{
    g_autoptr(cJSON) document = ra_json_parse(text, RA_FIRST_LINE, NULL);
    const char *schema = ra_json_get_string(document, "schema");
    return schema && !g_str_equal(schema, RA_BUNDLE_SCHEMA) && !is_from_this_version(document);
}

RaBundleManifest *ra_bundle_manifest_for(const RaVerdict *verdict, const RaJudgeInput *input)
{
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "schema", RA_BUNDLE_SCHEMA);
    cJSON_AddStringToObject(document, "version", PACKAGE_VERSION);
    cJSON_AddStringToObject(document, "command", ra_mode_words[verdict->mode]);
    cJSON *records = cJSON_AddArrayToObject(document, "records");
    for (guint run = 0; run < verdict->run_count; run++) {
        guint first = 0; /* a run that was given twice uses the file of its first mention */
        while (first < run && g_strcmp0(verdict->runs[first]->path, verdict->runs[run]->path) != 0)
            first++;
        g_autofree char *name = g_strdup_printf("records/%s.json", verdict->run_labels[first]);
        cJSON_AddItemToArray(records, cJSON_CreateString(name));
    }
    const cJSON *defaults = ra_json_get(verdict->policy->document, "default");
    if (verdict->policy->from_file)
        cJSON_AddStringToObject(document, "policy", RA_BUNDLE_POLICY);
    else
        ra_json_add_string(document, "tolerance", ra_json_get_string(defaults, "tolerance"));
    if (input->planned_rounds > 0)
        cJSON_AddNumberToObject(document, "rounds", input->planned_rounds);
    if (input->interleaved)
        cJSON_AddTrueToObject(document, "interleaved");
    return from_document(document, NULL);
}

char *ra_bundle_manifest_command(const RaBundleManifest *manifest)
{
    GString *line = g_string_new("reproaudit ");
    g_string_append(line, ra_mode_words[manifest->mode]);
    for (guint i = 0; i < manifest->records->len; i++)
        g_string_append_printf(line, " %s", (const char *)manifest->records->pdata[i]);
    if (manifest->has_policy)
        g_string_append(line, " --policy " RA_BUNDLE_POLICY);
    if (manifest->tolerance)
        g_string_append_printf(line, " --tolerance %s", manifest->tolerance);
    if (manifest->planned_rounds > 0)
        g_string_append_printf(line, " --rounds %u", manifest->planned_rounds);
    if (manifest->interleaved)
        g_string_append(line, " --interleaved");
    return g_string_free(line, FALSE);
}
