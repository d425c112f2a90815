#include "store/listing.h"

#include "base/instant.h"
#include "base/text.h"

#include <string.h>

enum { MAX_ID_IN_NAME = 40 };

char *ra_store_safe_name(const char *id)
{
    return g_strcanon(g_strndup(id, MAX_ID_IN_NAME), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-",
                      '-');
}

char *ra_store_file_name(const RaStoredRun *stored, const char *id)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(stored->time);
    g_autofree char *rest_of_date = g_date_time_format(time, "%m%dT%H%M%SZ");
    g_autofree char *safe_id = ra_store_safe_name(id);
    return g_strdup_printf("%04d%s-%u_%s_%s.json", g_date_time_get_year(time), rest_of_date,
                           stored->sequence, safe_id, stored->digest);
}

bool ra_store_parse_file_name(RaStoredRun *stored)
{
    static GRegex *pattern;
    if (g_once_init_enter(&pattern))
        g_once_init_leave(&pattern,
                          g_regex_new("^(\\d{8}T\\d{6}Z)-(\\d{1,9})_[-\\w]*_([0-9a-f]{16})\\.json$",
                                      G_REGEX_RAW, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, stored->file, 0, &match))
        return false;
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    if (!ra_date_parse(parts[1], &stored->time))
        return false;
    stored->sequence = (guint)g_ascii_strtoull(parts[2], NULL, 10);
    stored->digest = g_strdup(parts[3]);
    return true;
}

int ra_stored_run_compare(const void *left, const void *right)
{
    const RaStoredRun *a = *(RaStoredRun *const *)left;
    const RaStoredRun *b = *(RaStoredRun *const *)right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    if (a->sequence != b->sequence)
        return a->sequence < b->sequence ? -1 : 1;
    return strcmp(a->file, b->file);
}

GPtrArray *ra_list_json_files(const char *folder, GError **error)
{
    g_autoptr(GDir) directory = g_dir_open(folder, 0, error);
    if (!directory)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(directory));)
        if (*name != '.' && g_str_has_suffix(name, ".json"))
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, ra_text_compare);
    return names;
}

static void free_stored_run(void *pointer)
{
    RaStoredRun *stored = pointer;
    g_clear_pointer(&stored->run, ra_run_free);
    g_free(stored->digest);
    g_free(stored->file);
    g_free(stored);
}

GPtrArray *ra_store_list(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) names = ra_list_json_files(folder, error);
    if (!names)
        return NULL;
    GPtrArray *runs = g_ptr_array_new_with_free_func(free_stored_run);
    /* Two clones may each have added an undated run, and so given it two dates. */
    g_autoptr(GHashTable) digests = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < names->len; i++) {
        RaStoredRun *stored = g_new0(RaStoredRun, 1);
        stored->file = g_strdup(names->pdata[i]);
        if (ra_store_parse_file_name(stored) && g_hash_table_contains(digests, stored->digest)) {
            free_stored_run(stored);
            continue;
        }
        if (stored->digest)
            g_hash_table_add(digests, stored->digest);
        g_ptr_array_add(runs, stored);
    }
    return runs;
}
