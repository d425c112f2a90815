#include "record/context.h"

#include "base/words.h"
#include "record/names/vocabulary.h"

#include <string.h>

const char *const ra_context_sections[] = {"workload", "model",    "machine",
                                           "software", "settings", NULL};
static const RaRole section_roles[] = {RA_ROLE_WORKLOAD, RA_ROLE_MODEL, RA_ROLE_MACHINE,
                                       RA_ROLE_SOFTWARE};

const char *const ra_role_words[] = {"setting", "workload", "model",      "seed",
                                     "machine", "software", "incidental", NULL};

static const RaNameList *find_names(const char *key)
{
    size_t plain_length = strspn(key, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (plain_length > 0 && !key[plain_length] && *key != '_' && key[plain_length - 1] != '_' &&
        !strstr(key, "__"))
        return ra_name_lookup(key, RA_MATCH_FIELD);
    g_auto(GStrv) words = ra_split_words(key);
    g_autofree char *plain = g_strjoinv("_", words);
    return ra_name_lookup(plain, RA_MATCH_FIELD);
}

static int section_of(const char *key)
{
    size_t length = strcspn(key, ".");
    for (int i = 0; ra_context_sections[i]; i++)
        if (strlen(ra_context_sections[i]) == length &&
            strncmp(key, ra_context_sections[i], length) == 0)
            return i;
    return -1;
}

RaRole ra_context_role(const char *key)
{
    int section = section_of(key);
    if (section >= 0 && section < (int)G_N_ELEMENTS(section_roles))
        return section_roles[section];
    static const char *const uncompared[] = {"logs.", "schedule.", "details.", (RA_SCAN_KEY "."),
                                             RA_CONDITIONS_PREFIX};
    for (size_t i = 0; i < G_N_ELEMENTS(uncompared); i++)
        if (g_str_has_prefix(key, uncompared[i]))
            return RA_ROLE_INCIDENTAL;
    /* The innermost part that is known decides: settings.corpus.sha256 is about the corpus. */
    g_auto(GStrv) parts = g_strsplit(key, ".", -1);
    for (guint i = g_strv_length(parts); i-- > 0;) {
        const RaNameList *found = find_names(parts[i]);
        if (found)
            return found->role;
    }
    return RA_ROLE_SETTING;
}

const char *ra_context_short_key(const char *key)
{
    const char *dot = strchr(key, '.');
    return dot && section_of(key) >= 0 ? dot + 1 : key;
}

bool ra_context_names_setting(const char *key)
{
    const RaNameList *found = find_names(key);
    return found && found->is_never_result;
}
