#include "bundle/sums.h"

#include "base/digest.h"

#include <string.h>

enum { SUM_DIGITS = 64 };

void ra_sums_add(RaBundle *bundle)
{
    guint count = bundle->files->len;
    GString *out = ra_bundle_add(bundle, RA_BUNDLE_SUMS);
    for (guint i = 0; i < count; i++) {
        const RaBundleFile *file = bundle->files->pdata[i];
        g_autofree char *digest = ra_digest_sha256(file->text->str, file->text->len);
        g_string_append_printf(out, "%s  %s\n", digest, file->name);
    }
}

static int compare_names(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    return strcmp(left, right);
}

static bool read_line(GTree *sums, const char *line, GError **error)
{
    if (strspn(line, "0123456789abcdefABCDEF") != SUM_DIGITS ||
        !(g_str_has_prefix(line + SUM_DIGITS, "  ") || g_str_has_prefix(line + SUM_DIGITS, " *")))
        return ra_fail(error, "expected a SHA-256 sum, two spaces and a file name");
    const char *name = line + SUM_DIGITS + 2;
    name += g_str_has_prefix(name, "./") ? 2 : 0;
    if (g_tree_lookup(sums, name))
        return ra_fail(error, "%s is listed twice", name);
    g_tree_insert(sums, g_strdup(name), g_ascii_strdown(line, SUM_DIGITS));
    return true;
}

GTree *ra_sums_parse(const char *text, GError **error)
{
    g_autoptr(GTree) sums = g_tree_new_full(compare_names, NULL, g_free, g_free);
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    for (guint i = 0; lines[i]; i++) {
        if (*g_strchomp(lines[i]) && !read_line(sums, lines[i], error)) {
            ra_fail_at(error, "line %u", i + 1);
            return NULL;
        }
    }
    if (g_tree_nnodes(sums) == 0) {
        ra_fail(error, "lists no file");
        return NULL;
    }
    return g_steal_pointer(&sums);
}
