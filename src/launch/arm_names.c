#include "launch/arm_names.h"

#include <string.h>

/* Puts `word` into the part of `key` before a row's [fields], and takes out `dropped` if that
 * part ends in it. */
static char *insert(const char *key, const char *word, const char *dropped)
{
    static const char *const units[] = {"_bytes", "_kib", "_mib", "_gib", "_kb",  "_mb", "_gb",
                                        "_ns",    "_us",  "_ms",  "_s",   "_pct", NULL};
    size_t length = strcspn(key, "[");
    g_autofree char *stem = g_strndup(key, length);
    char *last = strrchr(stem, '_');
    bool is_unit = last && g_strv_contains(units, last) && !g_str_has_suffix(stem, "_per_s");
    const char *tail = key + (is_unit && !dropped ? (size_t)(last - stem) : length);
    if (last && ((is_unit && !dropped) || g_strcmp0(last, dropped) == 0))
        *last = '\0';
    return g_strconcat(stem, "_", word, tail, NULL);
}

char *ra_key_for_arm(const char *key, const char *arm)
{
    return arm ? insert(key, arm, NULL) : g_strdup(key);
}

char *ra_key_for_derived(const char *key, const char *arm, RaDerivation derivation)
{
    const char *kind = derivation == RA_RATIO ? "ratio" : "delta";
    g_autofree char *word = arm ? g_strconcat(arm, "_", kind, NULL) : g_strdup(kind);
    return insert(key, word, derivation == RA_RATIO ? "_tps" : NULL);
}
