#include "formats/items/layout/partition.h"

#include "base/json/print.h"

#include <string.h>

RaPartition *ra_partition_new(guint row_count)
{
    RaPartition *partition = g_new(RaPartition, 1);
    *partition = (RaPartition){row_count, 1, g_new0(guint, row_count + 1), NULL};
    return partition;
}

void ra_partition_free(RaPartition *partition)
{
    g_clear_pointer(&partition->texts, g_ptr_array_unref);
    g_free(partition->part_of);
    g_free(partition);
}

/* The text is the same however a program saved it: 7, "7" and "7.0", or é as one or two code
 * points. The caller frees it. */
static char *cell_text(const cJSON *cell)
{
    if (!cell || cJSON_IsNull(cell))
        return g_strdup("");
    if (!cJSON_IsString(cell))
        return ra_json_canonical(cell);
    const char *given = cell->valuestring;
    char *text = g_str_is_ascii(given) ? NULL : g_utf8_normalize(given, -1, G_NORMALIZE_NFC);
    text = g_strstrip(text ? text : g_strdup(given));
    size_t digits = strspn(text, "0123456789");
    if (digits > 0 && g_str_equal(text + digits, ".0"))
        text[digits] = '\0';
    return text;
}

RaPartition *ra_partition_by_column(const GArray *records, const RaInputColumn *column)
{
    RaPartition *partition = ra_partition_new(records->len);
    partition->texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) parts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint row = 0; row < records->len; row++) {
        g_autofree char *text =
            cell_text(ra_column_cell(column, g_array_index(records, RaLocatedValue, row).value));
        void *part = GUINT_TO_POINTER(partition->texts->len);
        if (!g_hash_table_lookup_extended(parts, text, NULL, &part)) {
            part = GUINT_TO_POINTER(partition->texts->len);
            g_hash_table_insert(parts, text, part);
            g_ptr_array_add(partition->texts, g_steal_pointer(&text));
        }
        partition->part_of[row] = GPOINTER_TO_UINT(part);
    }
    partition->count = partition->texts->len;
    return partition;
}

typedef struct {
    guint left;
    guint right;
    guint part;
} Pair;

static guint hash_pair(const void *pointer)
{
    const Pair *pair = pointer;
    return pair->left * 2654435761U + pair->right;
}

static gboolean same_pair(const void *left, const void *right)
{
    const Pair *a = left;
    const Pair *b = right;
    return a->left == b->left && a->right == b->right;
}

RaPartition *ra_partition_cross(const RaPartition *left, const RaPartition *right)
{
    RaPartition *crossed = ra_partition_new(left->row_count);
    g_autofree Pair *pairs = g_new(Pair, left->row_count + 1);
    g_autoptr(GHashTable) seen = g_hash_table_new(hash_pair, same_pair);
    crossed->count = 0;
    for (guint row = 0; row < left->row_count; row++) {
        Pair *pair = &pairs[crossed->count];
        *pair = (Pair){left->part_of[row], right->part_of[row], crossed->count};
        const Pair *earlier = g_hash_table_lookup(seen, pair);
        if (!earlier) {
            g_hash_table_add(seen, pair);
            crossed->count++;
        }
        crossed->part_of[row] = earlier ? earlier->part : pair->part;
    }
    return crossed;
}

void ra_partition_refine(RaPartition **partition, const RaPartition *other)
{
    if (other->count == 1)
        return;
    g_autoptr(RaPartition) coarse = *partition;
    *partition = ra_partition_cross(coarse, other);
}
