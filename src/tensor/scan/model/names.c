#include "tensor/scan/model/names.h"

#include <string.h>

static bool matches_any(const char *name, const char *const *globs)
{
    while (*globs && !g_pattern_match_simple(*globs, name))
        globs++;
    return *globs != NULL;
}

const char *ra_name_layer(const char *name, size_t *length)
{
    for (const char *part = name; *part; part += strspn(part, ".")) {
        *length = strspn(part, "0123456789");
        if (*length > 0 && part[*length] == '.')
            return part;
        part += strcspn(part, ".");
    }
    return NULL;
}

char *ra_name_family(const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, ".", -1);
    bool has_layer = false;
    for (char **part = parts; *part && part[1]; part++) {
        bool is_number = **part && (*part)[strspn(*part, "0123456789")] == '\0';
        if (is_number && (!has_layer || g_str_equal(part[-1], "experts"))) {
            g_strlcpy(*part, "N", 2);
            has_layer = true;
        }
    }
    return g_strjoinv(".", parts);
}

bool ra_name_is_weight(const char *name)
{
    static const char *const non_weights[] = {
        "*bias",   "*biases", "*.beta",     "*_b",          "*mask*",
        "*zeros",  "*_point", "*running_*", "*_tracked",    "*_ids",
        "*.g_idx", "*_token", "*_tokens",   "*token_type*", NULL,
    };
    return !matches_any(name, non_weights);
}

bool ra_name_is_vocabulary(const char *name)
{
    static const char *const globs[] = {"*embed*",  "*embd*",   "*wte*", "*lm_head*",
                                        "output.*", "shared.*", NULL};
    return matches_any(name, globs);
}

bool ra_name_may_be_infinite(const char *name)
{
    static const char *const globs[] = {"*mask", "*.masked_bias", "*put_min", "*put_max", NULL};
    return matches_any(name, globs);
}
