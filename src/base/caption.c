#include "base/caption.h"

#include "base/text.h"

bool ra_caption_check(const char *text, GError **error)
{
    g_autofree char *visible = ra_text_visible(text);
    return (g_str_equal(text, visible) && *g_strstrip(visible)) ||
           ra_fail(error, "expected one line of text in UTF-8, found \"%s\"", text);
}

bool ra_labels_check(const char *const *labels, guint run_count, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *const *label = labels; *label; label++) {
        if (!ra_caption_check(*label, error))
            return false;
        if (!g_hash_table_add(seen, g_strstrip(g_strdup(*label))))
            return ra_fail(error, "each run needs its own label, but \"%s\" is given twice",
                           *label);
    }
    return g_hash_table_size(seen) == run_count ||
           ra_fail(error, "expected one label for each run, so %u, but found %u", run_count,
                   g_hash_table_size(seen));
}
