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

/* Looks `key` up in snake case. Most keys are in snake case already and need no conversion. */
static const RaNameList *find_field_list(const char *key)
{
    size_t length = strspn(key, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (length > 0 && !key[length] && *key != '_' && key[length - 1] != '_' && !strstr(key, "__"))
        return ra_name_lookup(key, RA_MATCH_FIELD);
    g_auto(GStrv) words = ra_split_words(key);
    g_autofree char *snake_case = g_strjoinv("_", words);
    return ra_name_lookup(snake_case, RA_MATCH_FIELD);
}

/* The index in ra_context_sections of the section that `key` starts with, or -1. */
static int section_index(const char *key)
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
    int section = section_index(key);
    if (section >= 0 && section < (int)G_N_ELEMENTS(section_roles))
        return section_roles[section];
    static const char *const incidental_prefixes[] = {"logs.", "schedule.", "details.",
                                                      (RA_SCAN_KEY "."), RA_CONDITIONS_PREFIX};
    for (size_t i = 0; i < G_N_ELEMENTS(incidental_prefixes); i++)
        if (g_str_has_prefix(key, incidental_prefixes[i]))
            return RA_ROLE_INCIDENTAL;
    /* The last recognised part decides, so settings.corpus.sha256 has the role of "corpus". */
    g_auto(GStrv) parts = g_strsplit(key, ".", -1);
    for (guint i = g_strv_length(parts); i-- > 0;) {
        const RaNameList *found = find_field_list(parts[i]);
        if (found)
            return found->role;
    }
    return RA_ROLE_SETTING;
}

const char *ra_context_short_key(const char *key)
{
    const char *dot = strchr(key, '.');
    return dot && section_index(key) >= 0 ? dot + 1 : key;
}

bool ra_context_is_never_result(const char *key)
{
    const RaNameList *found = find_field_list(key);
    return found && found->is_never_result;
}
