#include "cli/bisect/journal.h"

#include "base/digest.h"
#include "base/json/print.h"
#include "launch/folder.h"

#include <string.h>

#define SCHEMA "reproaudit.journal/bisect-1"

struct RaBisectJournal {
    RaJournal *file;
    char *sha256; /* of the range, the build and the plan */
    char *stored_sha256;
    GHashTable *build_errors; /* commit -> message */
};

static bool apply_entry(const cJSON *entry, void *data, GError **error)
{
    RaBisectJournal *journal = data;
    const char *commit = ra_json_get_string(entry, "not_built");
    const char *message = ra_json_get_string(entry, "error");
    if (journal->stored_sha256) {
        if (commit && message)
            g_hash_table_insert(journal->build_errors, g_strdup(commit), g_strdup(message));
        return true;
    }
    journal->stored_sha256 = g_strdup(ra_json_get_string(entry, "sha256"));
    return (journal->stored_sha256 &&
            g_strcmp0(ra_json_get_string(entry, "schema"), SCHEMA) == 0) ||
           ra_fail(error, "this is not the journal of a bisection. Give --out a new folder");
}

/* The steps' own journals check the rest, such as the variables and the inputs. */
static char *digest_of(const RaRevisionPlan *revisions)
{
    g_autoptr(cJSON) facts = cJSON_Duplicate(revisions->document, true);
    cJSON_DeleteItemFromObjectCaseSensitive(facts, "slurm");
    g_autofree char *first = ra_build_folder(&revisions->builder, revisions->range.first);
    cJSON_AddStringToObject(facts, "first", first);
    cJSON_AddStringToObject(facts, "last", revisions->range.last);
    g_autoptr(RaSecrets) secrets = ra_secrets_new();
    g_auto(GStrv) environment = g_get_environ();
    ra_secrets_learn(secrets, environment);
    ra_secrets_learn_typed(secrets, facts);
    ra_secrets_hide_before_hashing(secrets, facts);
    g_autofree char *text = ra_json_canonical(facts);
    return ra_digest_sha256(text, strlen(text));
}

static bool check_can_continue(const RaBisectJournal *journal, const char *folder, bool resume,
                               GError **error)
{
    if (!journal->stored_sha256)
        return true;
    if (!resume)
        return ra_fail(error,
                       "%s: the folder contains an earlier bisection. Give --out a new folder, or "
                       "add --resume",
                       folder);
    return g_str_equal(journal->sha256, journal->stored_sha256) ||
           ra_fail(
               error,
               "%s: the commits, the build or the plan have changed since this bisection began. "
               "Undo the change, or use a new output folder",
               folder);
}

RaBisectJournal *ra_bisect_journal_open(const char *folder, const RaRevisionPlan *revisions,
                                        bool resume, GError **error)
{
    if (!ra_folder_check_is_usable(folder, error))
        return NULL;
    RaBisectJournal *journal = g_new(RaBisectJournal, 1);
    *journal = (RaBisectJournal){
        .sha256 = digest_of(revisions),
        .build_errors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    g_autofree char *path = g_build_filename(folder, RA_JOURNAL_NAME, NULL);
    journal->file = ra_journal_open(path, apply_entry, journal, error);
    if (!journal->file || !check_can_continue(journal, folder, resume, error))
        g_clear_pointer(&journal, ra_bisect_journal_close);
    return journal;
}

void ra_bisect_journal_close(RaBisectJournal *journal)
{
    g_clear_pointer(&journal->file, ra_journal_close);
    g_free(journal->sha256);
    g_free(journal->stored_sha256);
    g_hash_table_unref(journal->build_errors);
    g_free(journal);
}

bool ra_bisect_journal_begin(RaBisectJournal *journal, GError **error)
{
    g_autoptr(cJSON) header = cJSON_CreateObject();
    cJSON_AddStringToObject(header, "schema", SCHEMA);
    cJSON_AddStringToObject(header, "sha256", journal->sha256);
    return journal->stored_sha256 || ra_journal_append(journal->file, header, error);
}

const char *ra_bisect_journal_build_error(const RaBisectJournal *journal, const char *commit)
{
    return g_hash_table_lookup(journal->build_errors, commit);
}

bool ra_bisect_journal_add_build_error(RaBisectJournal *journal, const char *commit,
                                       const char *message, GError **error)
{
    g_autoptr(cJSON) entry = cJSON_CreateObject();
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    cJSON_AddStringToObject(entry, "not_built", commit);
    cJSON_AddStringToObject(entry, "error", valid);
    return ra_journal_append(journal->file, entry, error);
}
