#include "readers/scores/lm_eval_clusters.h"

#include "base/json/print.h"

#include <string.h>

static const char *const passage_fields[] = {
    "cluster", "passage",     "passage_id", "context",        "article",
    "story",   "dialogue_id", "paragraph",  "flores_passage",
};

enum { FIELD_COUNT = G_N_ELEMENTS(passage_fields) };

/* Only digests are kept, since passages can be long. A digest is 0 if there is no value. */
typedef struct {
    const char *id;
    guint64 whole;
    guint64 passages[FIELD_COUNT];
} Document;

struct RaDocuments {
    GArray *all; /* Document */
};

RaDocuments *ra_documents_new(void)
{
    RaDocuments *documents = g_new(RaDocuments, 1);
    documents->all = g_array_new(FALSE, FALSE, sizeof(Document));
    return documents;
}

void ra_documents_free(RaDocuments *documents)
{
    g_array_unref(documents->all);
    g_free(documents);
}

/* FNV-1a. GLib's string hash has only 32 bits, which would join unrelated passages. */
static guint64 hash_text(const char *text)
{
    guint64 hash = 0xcbf29ce484222325U;
    for (const char *byte = text; *byte; byte++)
        hash = (hash ^ (guchar)*byte) * 0x100000001b3U;
    return hash;
}

static guint64 digest_of(const cJSON *value)
{
    if (cJSON_IsString(value)) {
        const char *text = value->valuestring;
        return text[strspn(text, " \t\r\n")] ? hash_text(text) : 0;
    }
    if (!value || (!cJSON_IsNumber(value) && !value->child))
        return 0;
    g_autofree char *text = ra_json_canonical(value);
    return hash_text(text);
}

bool ra_documents_may_need(const char *text)
{
    for (const char *colon = text; (colon = strchr(colon + 1, ':'));) {
        const char *at = colon - 1;
        while (at > text && g_ascii_isspace(*at))
            at--;
        for (guint i = 0; *at == '"' && i < FIELD_COUNT; i++) {
            size_t length = strlen(passage_fields[i]);
            if ((size_t)(at - text) > length && at[-1 - (ptrdiff_t)length] == '"' &&
                memcmp(at - length, passage_fields[i], length) == 0)
                return true;
        }
    }
    return false;
}

void ra_documents_add(RaDocuments *documents, const char *id, const cJSON *sample)
{
    Document document = {.id = id, .whole = digest_of(ra_json_get(sample, "doc_hash"))};
    const cJSON *content = ra_json_get(sample, "doc");
    for (guint i = 0; i < FIELD_COUNT; i++)
        document.passages[i] = digest_of(ra_json_get(content, passage_fields[i]));
    g_array_append_val(documents->all, document);
}

static guint count_of(GHashTable *counts, const guint64 *digest)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, digest));
}

/* Returns the new count, or 0 for a missing value. */
static guint increment(GHashTable *counts, const guint64 *digest)
{
    guint count = *digest ? count_of(counts, digest) + 1 : 0;
    if (count > 0)
        g_hash_table_insert(counts, (guint64 *)digest, GUINT_TO_POINTER(count));
    return count;
}

/* A value that much of the task has is an instruction or a label. As a passage, it would leave too
 * few units to show any loss. */
static bool is_shared_passage(guint sharers, guint document_count)
{
    const guint few_questions = 20;
    return sharers > 1 && sharers <= document_count / (sharers <= few_questions ? 5 : 10);
}

typedef struct {
    guint field;
    GHashTable *sharers; /* a passage's digest to the number of different documents that have it */
    guint grouped;       /* how many of the documents share a passage */
} Grouping;

static Grouping group_by_field(const GPtrArray *distinct, guint field)
{
    Grouping grouping = {field, g_hash_table_new(g_int64_hash, g_int64_equal), 0};
    const Document *const *documents = (const Document *const *)distinct->pdata;
    for (guint i = 0; i < distinct->len; i++)
        increment(grouping.sharers, &documents[i]->passages[field]);
    for (guint i = 0; g_hash_table_size(grouping.sharers) > 0 && i < distinct->len; i++)
        grouping.grouped += is_shared_passage(
            count_of(grouping.sharers, &documents[i]->passages[field]), distinct->len);
    return grouping;
}

/* One field serves the whole task, so that clusters cannot overlap. */
static Grouping widest_grouping(const GPtrArray *distinct)
{
    Grouping widest = group_by_field(distinct, 0);
    for (guint field = 1; field < FIELD_COUNT; field++) {
        Grouping other = group_by_field(distinct, field);
        bool is_wider = other.grouped > widest.grouped;
        g_hash_table_unref(is_wider ? widest.sharers : other.sharers);
        widest = is_wider ? other : widest;
    }
    return widest;
}

GHashTable *ra_documents_clusters(const RaDocuments *documents, RaRun *run)
{
    Document *all = (Document *)(void *)documents->all->data;
    guint count = documents->all->len;
    g_autoptr(GHashTable) copies = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < count; i++)
        increment(copies, &all[i].whole);
    /* A hash that every document has is a placeholder. */
    if (count > 0 && count_of(copies, &all[0].whole) == count)
        g_hash_table_remove_all(copies);

    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < count; i++)
        if (count_of(copies, &all[i].whole) <= 1 || g_hash_table_add(seen, &all[i].whole))
            g_ptr_array_add(distinct, &all[i]);

    Grouping grouping = widest_grouping(distinct);
    GHashTable *clusters = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < count; i++) {
        const guint64 *passage = &all[i].passages[grouping.field];
        bool has_passage = is_shared_passage(count_of(grouping.sharers, passage), distinct->len);
        if (!has_passage && count_of(copies, &all[i].whole) <= 1)
            continue;
        g_autofree char *name = g_strdup_printf("%012" G_GINT64_MODIFIER "x",
                                                (has_passage ? *passage : all[i].whole) >> 16);
        g_hash_table_insert(clusters, (char *)all[i].id, (char *)ra_run_intern(run, name));
    }
    g_hash_table_unref(grouping.sharers);
    return clusters;
}
