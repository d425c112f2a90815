#include "bundle/manifest.h"

#include "base/caption.h"
#include "base/json/members.h"
#include "base/json/print.h"
#include "bundle/published_plan.h"
#include "policy/choices.h"

#define COMPARE "compare"

static const char *const comparison_keys[] = {"baseline", "require", "best", "plot", NULL};

void ra_bundle_manifest_free(RaBundleManifest *manifest)
{
    cJSON_Delete(manifest->document);
    g_ptr_array_unref(manifest->records);
    g_ptr_array_unref(manifest->labels);
    g_ptr_array_unref(manifest->requirements);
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
    for (const cJSON *node = ra_json_first(list); node; node = node->next) {
        if (!is_record_name(node))
            return ra_json_expected(node, "a name such as records/run1.json", error);
        g_ptr_array_add(manifest->records, node->valuestring);
    }
    if (manifest->mode == RA_GATE && manifest->records->len != 2)
        return ra_fail(error, "expected a list of two names");
    return manifest->records->len >= 2 || ra_fail(error, "expected a list of two or more names");
}

static bool read_labels(RaBundleManifest *manifest, const cJSON *list, GError **error)
{
    if (!cJSON_IsArray(list) || !list->child)
        return ra_json_expected(list, "a label for each run", error);
    for (const cJSON *node = list->child; node; node = node->next) {
        if (!cJSON_IsString(node))
            return ra_json_expected(node, "text", error);
        g_ptr_array_add(manifest->labels, node->valuestring);
    }
    g_ptr_array_add(manifest->labels, NULL);
    return ra_labels_check((const char *const *)manifest->labels->pdata, manifest->records->len,
                           error);
}

static bool read_choices_and_captions(RaBundleManifest *manifest, GError **error)
{
    manifest->choices = ra_json_get(manifest->document, "choices");
    if (manifest->choices && manifest->has_policy)
        return ra_fail(error, "a bundle with a policy has no \"choices\"");
    if (manifest->choices && !ra_choices_check(manifest->choices, NULL, error))
        return ra_fail_at(error, "choices");
    const cJSON *labels = ra_json_get(manifest->document, "labels");
    if (labels && !read_labels(manifest, labels, error))
        return ra_fail_at(error, "labels");
    return ra_json_read_text(manifest->document, "title", &manifest->title, error);
}

static bool read_command(RaBundleManifest *manifest, const cJSON *command, GError **error)
{
    const char *const words[] = {ra_mode_words[RA_AUDIT], ra_mode_words[RA_GATE], COMPARE, NULL};
    int index = 0;
    if (!ra_json_choice(command, words, &index, error))
        return ra_fail_at(error, "command");
    manifest->is_comparison = g_str_equal(words[index], COMPARE);
    manifest->mode = words[index] == ra_mode_words[RA_GATE] ? RA_GATE : RA_AUDIT;
    return true;
}

static bool read_comparison_flags(RaBundleManifest *manifest, GError **error)
{
    const cJSON *document = manifest->document;
    if (!ra_json_read_words(document, "require", manifest->requirements, error))
        return false;
    g_ptr_array_add(manifest->requirements, NULL);
    return ra_json_read_text(document, "baseline", &manifest->baseline, error) &&
           ra_json_read_text(document, "best", &manifest->best, error) &&
           ra_json_read_text(document, "plot", &manifest->plot, error) &&
           (manifest->labels->len > 0 || ra_fail(error, "a comparison needs \"labels\""));
}

static bool is_from_this_version(const cJSON *document)
{
    return g_strcmp0(ra_json_get_string(document, "version"), PACKAGE_VERSION) == 0;
}

static bool read_members(RaBundleManifest *manifest, GError **error)
{
    static const char *const keys[] = {"schema",    "version", "command",     "records", "policy",
                                       "tolerance", "rounds",  "interleaved", "choices", "labels",
                                       "title",     "plan",    "inputs",      NULL};
    const cJSON *document = manifest->document;
    const char *schema = ra_json_get_string(document, "schema");
    if (g_strcmp0(schema, RA_BUNDLE_SCHEMA) != 0)
        return ra_fail(error, "schema: this version reads " RA_BUNDLE_SCHEMA ", but found %s",
                       schema ? schema : "no schema");
    const char *policy = NULL;
    bool compares = g_strcmp0(ra_json_get_string(document, "command"), COMPARE) == 0;
    /* Unknown keys are an error only if this version wrote the file. Another may have added keys.
     */
    if ((is_from_this_version(document) &&
         !ra_json_check_keys(document, keys, compares ? comparison_keys : NULL, error)) ||
        !ra_json_read_text(document, "version", &manifest->version, error) ||
        !ra_json_read_text(document, "policy", &policy, error) ||
        !ra_json_read_text(document, "tolerance", &manifest->tolerance, error) ||
        !ra_json_read_count(document, "rounds", 1, G_MAXINT, &manifest->planned_rounds, error) ||
        !ra_json_read_bool(document, "interleaved", &manifest->interleaved, error))
        return false;
    const cJSON *command = ra_json_get(document, "command");
    if (!manifest->version || !command)
        return ra_fail(error, "\"version\" and \"command\" are required");
    if (!read_command(manifest, command, error))
        return false;
    manifest->has_policy = policy;
    if (policy && (!g_str_equal(policy, RA_BUNDLE_POLICY) || manifest->tolerance))
        return ra_fail(error, "policy: expected \"" RA_BUNDLE_POLICY "\", and no \"tolerance\"");
    manifest->has_plan = ra_json_get(document, "inputs");
    if (manifest->has_plan &&
        (!policy || g_strcmp0(ra_json_get_string(document, "plan"), RA_BUNDLE_PLAN) != 0 ||
         g_strcmp0(ra_json_get_string(document, "inputs"), RA_BUNDLE_INPUTS) != 0))
        return ra_fail(error, "inputs: expected \"" RA_BUNDLE_INPUTS
                              "\", with a \"plan\" and a \"policy\"");
    if (manifest->mode != RA_GATE && (manifest->planned_rounds > 0 || manifest->interleaved))
        return ra_fail(error, "only a gate has \"rounds\" or \"interleaved\"");
    if (!read_records(manifest, ra_json_get(document, "records"), error))
        return ra_fail_at(error, "records");
    return read_choices_and_captions(manifest, error) &&
           (!compares || read_comparison_flags(manifest, error));
}

/* Takes ownership of `document`. */
static RaBundleManifest *from_document(cJSON *document, GError **error)
{
    g_autoptr(RaBundleManifest) manifest = g_new(RaBundleManifest, 1);
    *manifest = (RaBundleManifest){.document = document,
                                   .records = g_ptr_array_new(),
                                   .labels = g_ptr_array_new(),
                                   .requirements = g_ptr_array_new_with_free_func(g_free)};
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

/* Labels are free text, so files are named after the position of their run. A run that was given
 * twice uses the file of its first mention. */
static void add_record_names(cJSON *records, const RaJudgeInput *input)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint run = 0; run < input->run_count; run++) {
        const char *path = input->runs[run]->path;
        if (!g_hash_table_contains(names, path))
            g_hash_table_insert(names, (char *)path,
                                input->mode == RA_GATE
                                    ? g_strdup(run == 0 ? "records/base.json" : "records/head.json")
                                    : g_strdup_printf("records/run%u.json", run + 1));
        cJSON_AddItemToArray(records, cJSON_CreateString(g_hash_table_lookup(names, path)));
    }
}

/* For text that the user typed, which may be as private as the runs. */
static void add_hidden(cJSON *document, cJSON *members, RaPrivacy *privacy)
{
    if (privacy)
        ra_privacy_hide(privacy, members);
    for (const cJSON *member = members->child; member; member = member->next)
        cJSON_AddItemToObject(document, member->string, cJSON_Duplicate(member, true));
}

static void add_choices_and_captions(cJSON *document, const RaJudgeInput *input, RaPrivacy *privacy)
{
    g_autoptr(cJSON) members = cJSON_CreateObject();
    if (!input->policy->from_file)
        ra_json_add_if_not_empty(members, "choices", ra_policy_choices(input->policy));
    if (input->labels)
        cJSON_AddItemToObject(members, "labels",
                              cJSON_CreateStringArray(input->labels, (int)input->run_count));
    ra_json_add_string(members, "title", input->title);
    add_hidden(document, members, privacy);
}

static cJSON *new_document(const char *command)
{
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "schema", RA_BUNDLE_SCHEMA);
    cJSON_AddStringToObject(document, "version", PACKAGE_VERSION);
    cJSON_AddStringToObject(document, "command", command);
    return document;
}

RaBundleManifest *ra_bundle_manifest_for(const RaJudgeInput *input, RaPrivacy *privacy,
                                         GError **error)
{
    cJSON *document = new_document(ra_mode_words[input->mode]);
    add_record_names(cJSON_AddArrayToObject(document, "records"), input);
    const cJSON *defaults = ra_json_get(input->policy->document, "default");
    if (input->policy->from_file)
        cJSON_AddStringToObject(document, "policy", RA_BUNDLE_POLICY);
    else
        ra_json_add_string(document, "tolerance", ra_json_get_string(defaults, "tolerance"));
    if (input->planned_rounds > 0)
        cJSON_AddNumberToObject(document, "rounds", input->planned_rounds);
    if (input->interleaved)
        cJSON_AddTrueToObject(document, "interleaved");
    add_choices_and_captions(document, input, privacy);
    return from_document(document, error);
}

RaBundleManifest *ra_bundle_manifest_for_comparison(const RaCompareInput *input, RaPrivacy *privacy,
                                                    GError **error)
{
    cJSON *document = new_document(COMPARE);
    cJSON *records = cJSON_AddArrayToObject(document, "records");
    for (guint run = 1; run <= input->run_count; run++) { /* one file may give several systems */
        g_autofree char *name = g_strdup_printf("records/run%u.json", run);
        cJSON_AddItemToArray(records, cJSON_CreateString(name));
    }
    ra_json_add_string(document, "policy", input->policy->from_file ? RA_BUNDLE_POLICY : NULL);
    cJSON_AddItemToObject(document, "labels",
                          cJSON_CreateStringArray(input->labels, (int)input->run_count));
    cJSON_AddStringToObject(document, "baseline", input->baseline);
    add_choices_and_captions(
        document, &(RaJudgeInput){.policy = input->policy, .title = input->title}, privacy);
    g_autoptr(cJSON) flags = cJSON_CreateObject();
    if (input->requirements)
        ra_json_add_if_not_empty(
            flags, "require",
            cJSON_CreateStringArray(input->requirements,
                                    (int)g_strv_length((char **)input->requirements)));
    ra_json_add_string(flags, "best", input->best);
    ra_json_add_string(flags, "plot", input->plot);
    add_hidden(document, flags, privacy);
    return from_document(document, error);
}

void ra_bundle_manifest_add_plan(RaBundleManifest *manifest)
{
    manifest->has_plan = true;
    cJSON_AddStringToObject(manifest->document, "plan", RA_BUNDLE_PLAN);
    cJSON_AddStringToObject(manifest->document, "inputs", RA_BUNDLE_INPUTS);
}

static void append_flag(GString *line, const char *flag, const char *value)
{
    g_autofree char *quoted = g_shell_quote(value);
    g_string_append_printf(line, " --%s %s", flag, quoted);
}

/* `value` may be NULL. */
static void append_choice(GString *line, const char *flag, const cJSON *value)
{
    if (cJSON_IsTrue(value))
        g_string_append_printf(line, " --%s", flag);
    else if (cJSON_IsString(value))
        append_flag(line, flag, value->valuestring);
    for (const cJSON *item = value ? value->child : NULL; item; item = item->next)
        if (cJSON_IsString(item))
            append_flag(line, flag, item->valuestring);
}

char *ra_bundle_manifest_command(const RaBundleManifest *manifest)
{
    GString *line = g_string_new("reproaudit ");
    g_string_append(line, manifest->is_comparison ? COMPARE : ra_mode_words[manifest->mode]);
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
    for (const RaChoice *choice = ra_choices; choice < ra_choices + RA_CHOICE_COUNT; choice++)
        if (choice->applies_to_records)
            append_choice(line, choice->flag, ra_json_get(manifest->choices, choice->key));
    for (const char *const *key = comparison_keys; manifest->is_comparison && *key; key++)
        append_choice(line, *key, ra_json_get(manifest->document, *key));
    append_choice(line, "label", ra_json_get(manifest->document, "labels"));
    append_choice(line, "title", ra_json_get(manifest->document, "title"));
    return g_string_free(line, FALSE);
}
