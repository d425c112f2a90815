/* Takes a study's folder, and ties its journal to the plan and the inputs. */
#include "launch/study.h"

#include "base/digest.h"
#include "base/instant.h"
#include "base/json/print.h"
#include "base/os/folder.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool check_unused(const char *folder, const char *journal, GError **error)
{
    if (!ra_folder_make(folder, error))
        return false;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    return listing &&
           (!g_dir_read_name(listing) || g_file_test(journal, G_FILE_TEST_EXISTS) ||
            ra_fail(error, "%s: is not empty, and holds no run. Name a new folder", folder));
}

/* If the runner was killed during that launch, it has yet to hide the secrets in its log. */
static bool find_last_launch(RaStudy *study, const char *launches, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(launches, 0, error);
    g_autofree char *last = NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        guint number = (guint)g_ascii_strtoull(name, NULL, 10);
        if (number > study->launch_count) {
            study->launch_count = number;
            g_free(last);
            last = g_build_filename(launches, name, NULL);
        }
    }
    return listing && (!last || ra_secrets_hide_in_folder(study->secrets, last, error));
}

static bool take_folder(RaStudy *study, const char *folder, bool resumes, GError **error)
{
    g_autofree char *journal = g_build_filename(folder, RA_JOURNAL_NAME, NULL);
    if (!check_unused(folder, journal, error))
        return false;
    study->journal = ra_journal_open(journal, ra_journal_state_take, study->history, error);
    if (!study->journal)
        return false;
    if (study->history->header && !resumes)
        return ra_fail(error, "%s: holds an earlier run. Name a new folder, or add --resume",
                       folder);

    study->folder = realpath(folder, NULL);
    if (!study->folder)
        return ra_fail(error, "%s: %s", folder, g_strerror(errno));
    study->launches = g_strdup("launches");
    g_autofree char *launches = g_build_filename(folder, study->launches, NULL);
    return ra_folder_make(launches, error) && find_last_launch(study, launches, error);
}

static bool refuse(const RaStudy *study, const char *key, GError **error)
{
    return ra_fail(error, "%s: the %s is not what it was when this run began%s", study->folder, key,
                   g_str_equal(key, "plan") ? ", or its flags are not" : "");
}

/* Adds to `identity` one thing that must stay the same, and fails if the journal says otherwise.
 * Journals hold `kind` and `name`, so their words cannot change. */
static bool pin(const RaStudy *study, cJSON *identity, const char *kind, const char *name,
                const char *digest, GError **error)
{
    g_autofree char *words = g_strjoin(" ", kind, name, NULL);
    g_autofree char *valid = g_utf8_make_valid(words, -1);
    g_autofree char *key = ra_secrets_hide(study->secrets, valid);
    if (!ra_json_get(identity, key))
        cJSON_AddStringToObject(identity, key, digest);
    const cJSON *pinned = ra_json_get(study->history->header, "sha256");
    return !pinned || g_strcmp0(ra_json_get_string(pinned, key), digest) == 0 ||
           refuse(study, key, error);
}

static bool pin_json(const RaStudy *study, cJSON *identity, const char *kind, const char *name,
                     const cJSON *node, GError **error)
{
    g_autoptr(cJSON) safe = cJSON_Duplicate(node, true);
    ra_secrets_hide_in_json(study->secrets, safe); /* a key may be renewed from day to day */
    g_autoptr(GString) text = g_string_new(NULL);
    ra_json_print(text, safe, 0);
    g_autofree char *digest = ra_digest_sha256(text->str, text->len);
    return pin(study, identity, kind, name, digest, error);
}

/* What is asked of Slurm may change, as it must after a job has run out of time. */
static bool pin_plan(const RaStudy *study, cJSON *identity, GError **error)
{
    g_autoptr(cJSON) plan = cJSON_Duplicate(study->plan->document, true);
    cJSON_DeleteItemFromObjectCaseSensitive(plan, "slurm");
    return pin_json(study, identity, "plan", NULL, plan, error) &&
           pin(study, identity, "policy", NULL, study->policy_identity, error);
}

static bool pin_variables(const RaStudy *study, cJSON *identity, GError **error)
{
    for (guint side = 0; side < study->plan->sides->len; side++) {
        g_autoptr(cJSON) variables = ra_study_variables(study, study->tasks->pdata[side]);
        for (const cJSON *node = variables->child; node; node = node->next) {
            g_autofree char *name = g_strconcat(
                node->string, " of ", g_array_index(study->plan->sides, RaSide, side).id, NULL);
            /* A scheduler hands out another GPU each time. */
            if (!g_str_has_suffix(node->string, "_VISIBLE_DEVICES") &&
                !pin_json(study, identity, "variable", name, node, error))
                return false;
        }
    }
    return true;
}

static bool check_none_gone(const RaStudy *study, const cJSON *identity, GError **error)
{
    const cJSON *pinned = ra_json_get(study->history->header, "sha256");
    for (const cJSON *node = pinned ? pinned->child : NULL; node; node = node->next)
        if (!ra_json_get(identity, node->string))
            return refuse(study, node->string, error);
    return true;
}

static bool pin_inputs(RaStudy *study, RaTask *task, cJSON *identity, GError **error)
{
    cJSON *hashes = cJSON_AddObjectToObject(task->request, "sha256");
    g_autoptr(GArray) inputs = ra_task_inputs(task, study->plan);
    for (guint i = 0; i < inputs->len; i++) {
        RaInput input = g_array_index(inputs, RaInput, i);
        ra_study_tell(study, RA_EVENT_STATUS, "hashing %s", input.path);
        g_autofree char *path = ra_plan_resolve(study->plan, input.path);
        const char *digest = ra_input_hash(study->hashes, path, error);
        if (!digest || !pin(study, identity, "input", input.path, digest, error))
            return false;
        cJSON *section = cJSON_GetObjectItemCaseSensitive(hashes, input.section);
        cJSON_AddStringToObject(section ? section : cJSON_AddObjectToObject(hashes, input.section),
                                input.name, digest);
    }
    return true;
}

static bool write_header(RaStudy *study, const cJSON *identity, GError **error)
{
    g_autoptr(cJSON) header = cJSON_CreateObject();
    g_autofree char *now = ra_instant_now();
    g_autofree char *pairing = g_uuid_string_random();
    guint seed = study->plan->seed ? study->plan->seed : (guint)g_random_int_range(1, G_MAXINT32);
    cJSON_AddStringToObject(header, "schema", RA_JOURNAL_SCHEMA);
    cJSON_AddStringToObject(header, "started_at", now);
    cJSON_AddStringToObject(header, "pairing", pairing);
    cJSON_AddNumberToObject(header, "seed", seed);
    cJSON_AddItemToObject(header, "sha256", cJSON_Duplicate(identity, true));
    cJSON_AddStringToObject(header, "policy", study->policy);
    return ra_journal_append(study->journal, header, error);
}

static bool pin_all_inputs(RaStudy *study, cJSON *identity, GError **error)
{
    for (guint i = 0; i < study->tasks->len; i++)
        if (!pin_inputs(study, study->tasks->pdata[i], identity, error))
            return false;
    return true;
}

bool ra_study_begin(RaStudy *study, const char *folder, bool resumes, GError **error)
{
    g_autoptr(cJSON) identity = cJSON_CreateObject();
    if (!take_folder(study, folder, resumes, error) || !pin_plan(study, identity, error) ||
        !pin_variables(study, identity, error) || !pin_all_inputs(study, identity, error) ||
        !check_none_gone(study, identity, error) || !ra_study_scan(study, error))
        return false;
    ra_interruptions_catch();
    /* Before the header, so that the folder is still free if the plan turns out not to work. */
    g_autoptr(cJSON) prepared = NULL;
    if (study->executor == RA_EXECUTOR_LOCAL && !study->history->ending &&
        !study->has_faulty_model) {
        study->nvml = ra_nvml_open();
        if (!(prepared = ra_study_prepare(study, error)))
            return false;
    }
    if (!study->history->header && !write_header(study, identity, error))
        return false;
    study->has_begun = true;
    g_free(study->policy);
    study->policy = g_strdup(ra_json_get_string(study->history->header, "policy"));
    return !prepared || ra_journal_append(study->journal, prepared, error);
}

bool ra_study_join(RaStudy *study, const char *folder, const char *own, GError **error)
{
    study->folder = g_strdup(folder);
    study->launches = g_strdup(own);
    study->is_job = true;
    g_autofree char *theirs = g_build_filename(folder, RA_JOURNAL_NAME, NULL);
    g_autofree char *ours = g_build_filename(folder, own, RA_JOURNAL_NAME, NULL);
    g_autofree char *parent = g_path_get_dirname(ours);
    g_autoptr(cJSON) identity = cJSON_CreateObject();
    if (!ra_journal_read(theirs, ra_journal_state_take, study->history, error) ||
        !pin_plan(study, identity, error) || !pin_all_inputs(study, identity, error))
        return false;
    if (mkdir(parent, 0777) != 0)
        return ra_fail(error, "%s: cannot make this folder: %s", parent, g_strerror(errno));
    study->journal = ra_journal_open(ours, ra_journal_state_take, study->history, error);
    ra_interruptions_catch();
    study->nvml = ra_nvml_open();
    g_autoptr(cJSON) prepared = study->journal ? ra_study_prepare(study, error) : NULL;
    return prepared && ra_journal_append(study->journal, prepared, error);
}
