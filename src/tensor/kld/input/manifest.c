#include "tensor/kld/input/manifest.h"

#include "base/json/members.h"

#include <string.h>

static const char *without_folder(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\')
        name--;
    return name;
}

static bool add_hash(RaManifest *manifest, const char *path, const cJSON *hash, GError **error)
{
    const char *text = cJSON_GetStringValue(hash);
    if (!text || strlen(text) != 64 || text[strspn(text, "0123456789abcdefABCDEF")])
        return ra_json_expected(hash, "a SHA-256 of 64 hex digits", error);
    g_hash_table_insert(manifest->hashes, (char *)without_folder(path), (char *)text);
    return true;
}

static bool read_hashes(RaManifest *manifest, const cJSON *hashes, GError **error)
{
    if (!cJSON_IsObject(hashes))
        return ra_json_expected(hashes, "an object", error);
    for (const cJSON *hash = hashes->child; hash; hash = hash->next)
        if (!add_hash(manifest, hash->string, hash, error))
            return ra_fail_at(error, "%s", hash->string);
    return true;
}

static bool read_shape(const cJSON *shape, RaListedWindow *listed, GError **error)
{
    g_autoptr(GArray) sizes = ra_tokens_read_list(shape, NULL);
    if (!sizes || sizes->len < 2)
        return ra_fail(error, "shape: expected [rows, vocabulary]");
    listed->rows = (guint)ra_tokens_at(sizes, sizes->len - 2);
    listed->width = (guint)ra_tokens_at(sizes, sizes->len - 1);
    return true;
}

static bool read_window(RaManifest *manifest, const cJSON *entry, guint number, GError **error)
{
    const char *path = NULL;
    if (!cJSON_IsObject(entry))
        return ra_json_expected(entry, "an object", error);
    if (!ra_json_read_count(entry, "window_idx", 0, manifest->windows->len - 1, &number, error) ||
        !ra_json_read_text(entry, "path", &path, error))
        return false;
    if (!path)
        return ra_fail(error, "the path is missing");
    RaListedWindow *listed = &g_array_index(manifest->windows, RaListedWindow, number);
    if (listed->name)
        return ra_fail(error, "window %u is listed twice", number);
    listed->name = without_folder(path);
    const cJSON *shape = ra_json_get(entry, "shape");
    const cJSON *hash = ra_json_get(entry, "sha256");
    return (!shape || read_shape(shape, listed, error)) &&
           (!hash || add_hash(manifest, path, hash, error));
}

static bool read_windows(RaManifest *manifest, const cJSON *list, GError **error)
{
    if (!cJSON_IsArray(list))
        return ra_json_read_count(manifest->document, "windows", 1, RA_MAX_WINDOWS,
                                  &manifest->window_count, error);
    manifest->window_count = (guint)cJSON_GetArraySize(list);
    g_array_set_size(manifest->windows, manifest->window_count);
    guint index = 0;
    for (const cJSON *entry = list->child; entry; entry = entry->next, index++)
        if (!read_window(manifest, entry, index, error))
            return ra_fail_at(error, "windows[%u]", index);
    return true;
}

static bool read_counts(RaManifest *manifest, GError **error)
{
    const struct {
        const char *key;
        guint min;
        guint max;
        guint *value;
    } counts[] = {
        {"context_length", 1, RA_MAX_POSITIONS, &manifest->context},
        {"stride", 1, RA_MAX_POSITIONS, &manifest->stride},
        {"kld_vocab_size", 1, RA_MAX_VOCABULARY, &manifest->vocabulary},
        {"score_from", 0, RA_MAX_POSITIONS, &manifest->score_from},
        {"rows", 1, RA_MAX_WINDOWS, &manifest->window_count}, /* vLLM's word for windows */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        if (!ra_json_read_count(manifest->document, counts[i].key, counts[i].min, counts[i].max,
                                counts[i].value, error))
            return false;
    return true;
}

static void remove_nulls(cJSON *object)
{
    for (cJSON *member = object->child, *next; member; member = next) {
        next = member->next;
        if (cJSON_IsNull(member))
            cJSON_Delete(cJSON_DetachItemViaPointer(object, member));
    }
}

/* The manifest is copied into the run record. There each value is named by its path, and names have
 * a maximum length. */
static bool check_key_limits(const cJSON *node, int depth, GError **error)
{
    enum { MAX_DEPTH = 12, MAX_KEY_BYTES = 256 };
    if (depth > MAX_DEPTH || (node->string && strlen(node->string) > MAX_KEY_BYTES))
        return ra_fail(
            error, "the JSON exceeds the limit of %d levels of nesting, or of %d bytes in a key",
            MAX_DEPTH, MAX_KEY_BYTES);
    for (const cJSON *member = node->child; member; member = member->next)
        if (!check_key_limits(member, depth + 1, error))
            return false;
    return true;
}

static bool read_document(RaManifest *manifest, GError **error)
{
    cJSON *document = manifest->document;
    if (!cJSON_IsObject(document))
        return ra_json_expected(document, "an object", error);
    if (!check_key_limits(document, 0, error))
        return false;
    remove_nulls(document);
    if (g_strcmp0(ra_json_get_string(document, "storage"), "hidden") == 0)
        return ra_fail(error, "storage: the folder contains hidden states, but kld needs logits");
    manifest->model = ra_json_get_string(document, "model");
    if (!manifest->model)
        manifest->model = ra_json_get_string(document, "reference_model");

    const cJSON *first_tokens = ra_json_get(document, "token_first16");
    manifest->first_tokens = first_tokens ? ra_tokens_read_list(first_tokens, error) : NULL;
    if (first_tokens && !manifest->first_tokens)
        return ra_fail_at(error, "token_first16");
    const cJSON *hashes = ra_json_get(document, "file_hashes");
    if (hashes && !read_hashes(manifest, hashes, error))
        return ra_fail_at(error, "file_hashes");
    return ra_json_read_text(document, "token_sha256", &manifest->token_sha256, error) &&
           read_counts(manifest, error) &&
           read_windows(manifest, ra_json_get(document, "windows"), error);
}

RaManifest *ra_manifest_parse(const char *text, GError **error)
{
    g_autoptr(RaManifest) manifest = g_new0(RaManifest, 1);
    manifest->windows = g_array_new(FALSE, TRUE, sizeof(RaListedWindow));
    manifest->hashes = g_hash_table_new(g_str_hash, g_str_equal);
    manifest->document = ra_json_parse(text, RA_FIRST_LINE, error);
    return manifest->document && read_document(manifest, error) ? g_steal_pointer(&manifest) : NULL;
}

void ra_manifest_free(RaManifest *manifest)
{
    if (!manifest)
        return;
    if (manifest->first_tokens)
        g_array_unref(manifest->first_tokens);
    g_array_unref(manifest->windows);
    g_hash_table_unref(manifest->hashes);
    cJSON_Delete(manifest->document);
    g_free(manifest);
}

cJSON *ra_manifest_provenance(const RaManifest *manifest)
{
    static const char *const left_out[] = {"windows", "file_hashes", "elapsed_sec", NULL};
    cJSON *provenance = cJSON_CreateObject();
    g_autoptr(GPtrArray) members = ra_json_sorted_members(manifest->document);
    for (guint i = 0; i < members->len; i++) {
        const cJSON *member = members->pdata[i];
        if (!g_strv_contains(left_out, member->string))
            cJSON_AddItemToObject(provenance, member->string, cJSON_Duplicate(member, true));
    }
    return provenance;
}
