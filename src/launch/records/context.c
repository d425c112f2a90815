/* A task's context goes under its scope, in the section that it belongs to: the corpus of the
 * measurement ppl is workload.ppl.corpus_sha256, or workload.ppl.MODEL.ARM.corpus_sha256. */
#include "launch/records/records.h"

#include "base/json/print.h"
#include "formats/fields.h"

#include <string.h>

typedef struct {
    const RaStudy *study;
    RaRun *run;
} Target;

static void add_json(Target target, const char *key, const cJSON *node)
{
    if (!node)
        return;
    g_autoptr(cJSON) safe = cJSON_Duplicate(node, true);
    ra_secrets_hide_in_json(target.study->secrets, safe);
    g_autoptr(GError) error = NULL;
    if (!ra_fields_add(target.run, key, safe, &error))
        ra_run_add_failure(target.run, (RaFailure){.reason = error->message});
}

static void add_text(Target target, const char *key, const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    g_autoptr(cJSON) node = valid ? cJSON_CreateString(valid) : NULL;
    add_json(target, key, node);
}

static char *scoped(const RaTask *task, const char *section, const char *name)
{
    return g_strjoin(".", section, task->scope, name, NULL);
}

/* One that a plugin keeps besides the launch's own, in the launch's folder. */
static void add_log(Target target, const RaTask *task, RaField field)
{
    const char *own = ra_journal_state_of(target.study->history, task)->first_log;
    g_autofree char *folder = g_path_get_dirname(own ? own : "");
    const char *relative = own ? strstr(field.value, folder) : NULL;
    g_autofree char *key =
        g_strconcat("logs.", task->scope, "_", field.key + strlen("logs."), NULL);
    if (relative)
        ra_run_set_field(target.run, (RaField){key, relative, false});
}

static void add_reported(Target target, const RaTask *task, const RaRun *launch)
{
    for (GTreeNode *node = g_tree_node_first(launch->context); node;
         node = g_tree_node_next(node)) {
        RaField field = *(RaField *)g_tree_node_value(node);
        const char *name = ra_context_short_key(field.key);
        if (g_str_has_prefix(field.key, "logs."))
            add_log(target, task, field);
        if (ra_context_role(field.key) == RA_ROLE_INCIDENTAL)
            continue;
        g_autofree char *section =
            name > field.key ? g_strndup(field.key, name - field.key - 1) : g_strdup("settings");
        g_autofree char *key = scoped(task, section, name);
        field.key = key;
        ra_run_set_field(target.run, field);
    }
}

static bool all_arms_share(const RaStudy *study, const RaTask *task, const cJSON *software)
{
    for (guint i = 0; i < study->tasks->len; i++) {
        const RaTask *other = study->tasks->pdata[i];
        if (other->measurement == task->measurement && other->side == task->side &&
            !cJSON_Compare(software, ra_json_get(ra_json_get(other->request, "sha256"), "software"),
                           true))
            return false;
    }
    return true;
}

/* A model is the same in every measurement, and the software as a rule in every arm. */
static void add_hashes(Target target, const RaTask *task)
{
    const RaSubject *subject = &task->subject;
    g_autofree char *model = ra_subject_name(subject, "model", ".");
    g_autofree char *path_key = g_strconcat(model, ".path", NULL);
    add_text(target, path_key, subject->path);
    const cJSON *hashes = ra_json_get(task->request, "sha256");
    for (const cJSON *section = hashes ? hashes->child : NULL; section; section = section->next) {
        bool is_shared =
            g_str_equal(section->string, "software") && all_arms_share(target.study, task, section);
        g_autofree char *prefix = g_str_equal(section->string, "model") ? g_strdup(model)
                                  : is_shared
                                      ? g_strconcat("software.", task->measurement->name, NULL)
                                      : scoped(task, section->string, NULL);
        for (const cJSON *hash = section->child; hash; hash = hash->next) {
            g_autofree char *key = g_strconcat(prefix, ".", hash->string, "_sha256", NULL);
            add_json(target, key, hash);
        }
    }
}

static void add_settings(Target target, const RaTask *task, cJSON *all_commands)
{
    g_autoptr(GPtrArray) commands = ra_task_commands(task, "commands");
    for (guint i = 0; i < commands->len; i++)
        cJSON_AddItemToArray(all_commands, cJSON_CreateString(commands->pdata[i]));
    for (const cJSON *node = ra_json_get(task->request, "settings")->child; node;
         node = node->next) {
        g_autofree char *key =
            g_strjoin(".", "settings", task->measurement->name, node->string, NULL);
        if (commands->len == 0 || task->server ||
            !g_strv_contains((const char *[]){"command", "args", NULL}, node->string))
            add_json(target, key, node);
    }
}

/* Launches that failed for one reason are one failure, with the first one's log. */
static void add_failures(Target target, const RaTask *task, const cJSON *entries)
{
    for (const cJSON *entry = entries->child; entry; entry = entry->next) {
        const char *reason = ra_json_get_string(entry, "error");
        guint count = 0;
        const cJSON *first = NULL;
        for (const cJSON *other = entries->child; other; other = other->next) {
            bool is_same = g_str_equal(reason, ra_json_get_string(other, "error"));
            first = !first && is_same ? other : first;
            count += is_same;
        }
        g_autofree char *counted = g_strdup_printf("%s, in %u launches", reason, count);
        if (entry == first)
            ra_run_add_failure(target.run, (RaFailure){.measurement = task->scope,
                                                       .reason = count > 1 ? counted : reason,
                                                       .log = ra_json_get_string(entry, "log")});
    }
}

static void list_retries(const char *scope, const cJSON *entries, cJSON *retries)
{
    for (const cJSON *entry = entries->child; entry; entry = entry->next) {
        cJSON *retry = cJSON_CreateObject();
        ra_json_add_string(retry, "measurement", scope);
        ra_json_add_string(retry, "reason", ra_json_get_string(entry, "error"));
        ra_json_add_string(retry, "log", ra_json_get_string(entry, "log"));
        cJSON_AddItemToArray(retries, retry);
    }
}

static void add_tasks(Target target, guint side)
{
    const RaStudy *study = target.study;
    g_autoptr(cJSON) commands = cJSON_CreateArray();
    g_autoptr(cJSON) retries = cJSON_CreateArray();
    for (guint i = 0; i < study->tasks->len; i++) {
        const RaTask *task = study->tasks->pdata[i];
        const RaTaskState *past = ra_journal_state_of(study->history, task);
        if (task->side != side)
            continue;
        if (past->first)
            add_reported(target, task, past->first);
        add_hashes(target, task);
        add_settings(target, task, commands);
        g_autofree char *log_key = scoped(task, "logs", NULL);
        if (past->first_log)
            ra_run_set_field(target.run, (RaField){log_key, past->first_log, false});
        add_failures(target, task, past->failures);
        if (!past->first && !past->failures->child && !study->has_faulty_model)
            ra_run_add_failure(target.run, (RaFailure){.measurement = task->scope,
                                                       .reason = "it was never launched"});
        list_retries(task->scope, past->retries, retries);
        g_autofree char *conditions_key = g_strconcat(RA_CONDITIONS_PREFIX, task->scope, NULL);
        g_autoptr(cJSON) conditions = past->gpu->child ? ra_gpu_conditions(past->gpu) : NULL;
        add_json(target, conditions_key, conditions);
    }
    list_retries(NULL, study->history->lost_jobs, retries);
    add_json(target, "settings.commands", commands->child ? commands : NULL);
    add_json(target, RA_RETRIES_KEY, retries->child ? retries : NULL);
}

/* A study that ran in several places lists each value that a field has had. */
static void add_machines(Target target, const char *side)
{
    g_autoptr(cJSON) values = cJSON_CreateObject();
    for (const cJSON *sides = target.study->history->machines->child; sides; sides = sides->next) {
        const cJSON *machine = ra_json_get(sides, side);
        for (const cJSON *field = cJSON_IsObject(machine) ? machine->child : NULL; field;
             field = field->next) {
            cJSON *list = cJSON_GetObjectItemCaseSensitive(values, field->string);
            list = list ? list : cJSON_AddArrayToObject(values, field->string);
            const cJSON *known = list->child;
            while (known && !cJSON_Compare(known, field, true))
                known = known->next;
            if (!known)
                cJSON_AddItemToArray(list, cJSON_Duplicate(field, true));
        }
    }
    for (const cJSON *list = values->child; list; list = list->next) {
        g_autofree char *key = g_strconcat("machine.", list->string, NULL);
        add_json(target, key, list->child->next ? list : list->child);
    }
}

/* Where one side's model is faulty, nothing is launched for any side. */
static void add_scans(Target target, guint side)
{
    const GArray *subjects = g_array_index(target.study->plan->sides, RaSide, side).subjects;
    for (guint i = 0; i < subjects->len; i++) {
        const RaSubject *subject = &g_array_index(subjects, RaSubject, i);
        const cJSON *scan = subject->path ? ra_json_get(target.study->scans, subject->path) : NULL;
        g_autofree char *key = ra_subject_name(subject, RA_SCAN_KEY, ".");
        add_json(target, key, scan);
        if (g_strcmp0(ra_json_get_string(scan, "decision"), "faulty") == 0) {
            g_autofree char *reason = g_strconcat(subject->path, " is faulty. ",
                                                  ra_json_get_string(scan, "reason"), NULL);
            ra_run_add_failure(target.run,
                               (RaFailure){.measurement = "the scan", .reason = reason});
        }
    }
    if (target.study->has_faulty_model && target.run->failures->len == 0)
        ra_run_add_failure(
            target.run,
            (RaFailure){.reason = "it was not launched, since the other side's model is faulty"});
}

static void add_planned(Target target, const cJSON *owner)
{
    const cJSON *context = ra_json_get(owner, "context");
    for (const cJSON *field = context ? context->child : NULL; field; field = field->next)
        add_json(target, field->string, field);
}

void ra_records_add_context(const RaStudy *study, guint side, RaRun *run)
{
    const Target target = {study, run};
    const RaJournalState *history = study->history;
    add_machines(target, g_array_index(study->plan->sides, RaSide, side).id);
    add_text(target, "software.reproaudit", PACKAGE_VERSION);
    add_tasks(target, side);
    add_scans(target, side);
    g_autoptr(cJSON) variables = ra_study_variables(study, study->tasks->pdata[side]);
    add_json(target, "settings.env", variables);
    add_json(target, "schedule.seed", ra_json_get(history->header, "seed"));
    add_json(target, "schedule.stopped_by", ra_json_get(history->ending, "stopped_by"));
    add_text(target, "logs.journal", RA_JOURNAL_NAME);
    add_planned(target, study->plan->document);
    add_planned(target, g_array_index(study->plan->sides, RaSide, side).overrides);
}
