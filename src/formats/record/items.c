#include "formats/record/items.h"

#include "base/json/print.h"

#include <math.h>

static bool read_outcomes(const cJSON *items, RaRun *run, RaQuantity *score, GError **error)
{
    if (!cJSON_IsObject(items))
        return ra_json_expected(items, "an object that gives each item's outcome", error);
    for (const cJSON *node = items->child; node; node = node->next) {
        RaItem item = {.id = ra_run_intern(run, node->string),
                       .outcome = cJSON_IsNull(node) ? NAN : (double)cJSON_IsTrue(node)};
        if (!cJSON_IsBool(node) && !cJSON_IsNull(node) && !ra_json_number(node, &item.outcome)) {
            ra_json_expected(node, "a number, true or false", error);
            return ra_fail_at(error, "%s", node->string);
        }
        ra_quantity_add_item(score, item);
    }
    return true;
}

typedef bool DetailReader(const cJSON *node, RaRun *run, RaItem *item, GError **error);

static bool read_answers(const cJSON *node, G_GNUC_UNUSED RaRun *run, RaItem *item, GError **error)
{
    double answers = 0;
    if (!ra_json_number(node, &answers) || !(answers >= 1 && answers <= G_MAXINT))
        return ra_json_expected(node, "a number of answers, from 1 up", error);
    item->answers = (guint)answers;
    return true;
}

static bool read_cluster(const cJSON *node, RaRun *run, RaItem *item, GError **error)
{
    item->cluster = ra_run_intern(run, cJSON_GetStringValue(node));
    return item->cluster || ra_json_expected(node, "the name of a cluster", error);
}

static bool read_question(const cJSON *node, RaRun *run, RaItem *item, GError **error)
{
    item->question = ra_run_intern(run, cJSON_GetStringValue(node));
    return item->question || ra_json_expected(node, "a digest of the question", error);
}

static bool read_details(const cJSON *details, DetailReader *read, RaRun *run, RaQuantity *score,
                         GError **error)
{
    if (!cJSON_IsObject(details))
        return ra_json_expected(details, "an object with a member for each item", error);
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; score->items && i < score->items->len; i++) {
        RaItem *item = &g_array_index(score->items, RaItem, i);
        g_hash_table_insert(by_id, (char *)item->id, item);
    }
    for (const cJSON *node = details->child; node; node = node->next) {
        RaItem *item = g_hash_table_lookup(by_id, node->string);
        if (!item)
            return ra_fail(error, "%s is not among the items", node->string);
        if (!read(node, run, item, error))
            return ra_fail_at(error, "%s", node->string);
    }
    return true;
}

bool ra_record_read_items(const cJSON *description, RaRun *run, RaQuantity *score, GError **error)
{
    static const struct {
        const char *key;
        DetailReader *read;
    } details[] = {
        {"answers", read_answers}, {"clusters", read_cluster}, {"questions", read_question}};
    const cJSON *items = ra_json_get(description, "items");
    if (!items)
        return true;
    if (!read_outcomes(items, run, score, error))
        return ra_fail_at(error, "items");
    for (size_t i = 0; i < G_N_ELEMENTS(details); i++) {
        const cJSON *node = ra_json_get(description, details[i].key);
        if (node && !read_details(node, details[i].read, run, score, error))
            return ra_fail_at(error, "%s", details[i].key);
    }
    return true;
}

void ra_record_write_items(const RaQuantity *score, cJSON *description)
{
    if (!score->items)
        return;
    cJSON *items = cJSON_AddObjectToObject(description, "items");
    cJSON *answers = cJSON_CreateObject();
    cJSON *clusters = cJSON_CreateObject();
    cJSON *questions = cJSON_CreateObject();
    for (guint i = 0; i < score->items->len; i++) {
        RaItem item = g_array_index(score->items, RaItem, i);
        cJSON_AddNumberToObject(items, item.id, item.outcome);
        if (item.answers > 1)
            cJSON_AddNumberToObject(answers, item.id, item.answers);
        ra_json_add_string(clusters, item.id, item.cluster);
        ra_json_add_string(questions, item.id, item.question);
    }
    ra_json_add_if_not_empty(description, "answers", answers);
    ra_json_add_if_not_empty(description, "clusters", clusters);
    ra_json_add_if_not_empty(description, "questions", questions);
}
