#include "formats/record/record.h"

#include "base/json/print.h"
#include "formats/record/descriptions.h"
#include "formats/summary_fields.h"
#include "record/naming.h"

#include <math.h>
#include <string.h>

/* A JSON object that is filled by path. cJSON looks keys up in linear time, so this remembers
 * where each inner object is. */
typedef struct {
    cJSON *root;
    GHashTable *objects; /* a path's name to its object */
} Tree;

static Tree tree_new(cJSON *root)
{
    return (Tree){root, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

typedef struct {
    const RaRun *run;
    GPtrArray *names;     /* of the run's quantities, in order */
    GHashTable *name_set; /* borrows them */
} Writer;

/* Keys nest as they did in the source, until one is itself a quantity: no key can be both a
 * number and an object, so the rest of the name stays in one piece. Gives where that starts. */
static size_t last_key_start(const Writer *writer, const RaQuantity *quantity)
{
    size_t used = 0;
    for (const char *const *key = quantity->key.path; key[1]; key++) {
        g_autofree char *prefix = g_strndup(quantity->base_name, used + strlen(*key));
        if (g_hash_table_contains(writer->name_set, prefix))
            break;
        used += strlen(*key) + 1;
    }
    return used;
}

static void tree_add(const Writer *writer, Tree *tree, guint index, cJSON *value)
{
    const RaQuantity *quantity = writer->run->quantities->pdata[index];
    const char *name = writer->names->pdata[index];
    cJSON *parent = tree->root;
    size_t end = last_key_start(writer, quantity);
    size_t used = 0;
    for (const char *const *key = quantity->key.path; used < end; key++) {
        char *prefix = g_strndup(name, used + strlen(*key));
        cJSON *object = g_hash_table_lookup(tree->objects, prefix);
        parent = object ? object : cJSON_AddObjectToObject(parent, *key);
        g_hash_table_insert(tree->objects, prefix, parent);
        used += strlen(*key) + 1;
    }
    cJSON_AddItemToObject(parent, name + end, value);
}

static cJSON *write_value(double value)
{
    return isinf(value) ? cJSON_CreateString(value > 0 ? "inf" : "-inf")
                        : cJSON_CreateNumber(value);
}

static cJSON *write_results(const Writer *writer)
{
    Tree tree = tree_new(cJSON_CreateObject());
    for (guint i = 0; i < writer->run->quantities->len; i++) {
        const RaQuantity *quantity = writer->run->quantities->pdata[i];
        tree_add(writer, &tree, i, write_value(quantity->value));
    }
    g_hash_table_unref(tree.objects);
    return tree.root;
}

static void write_launch(const Writer *writer, guint index, const RaLaunch *launch, Tree *results,
                         cJSON *descriptions)
{
    if (launch->samples) {
        tree_add(writer, results, index,
                 cJSON_CreateDoubleArray(launch->samples, (int)launch->within.count));
        return;
    }
    tree_add(writer, results, index, write_value(launch->value));
    ra_json_add_filled(descriptions, writer->names->pdata[index],
                       ra_description_write_within(launch->within));
}

static cJSON *write_rounds(const Writer *writer)
{
    const RaRun *run = writer->run;
    g_autofree Tree *results = g_new(Tree, run->round_count + 1);
    g_autofree cJSON **descriptions = g_new(cJSON *, run->round_count + 1);
    for (guint round = 0; round < run->round_count; round++) {
        results[round] = tree_new(cJSON_CreateObject());
        descriptions[round] = cJSON_CreateObject();
    }
    for (guint i = 0; i < run->quantities->len; i++) {
        const RaQuantity *quantity = run->quantities->pdata[i];
        for (guint j = 0; j < ra_quantity_launch_count(quantity); j++) {
            const RaLaunch *launch = ra_quantity_launch(quantity, j);
            write_launch(writer, i, launch, &results[launch->round], descriptions[launch->round]);
        }
    }
    cJSON *rounds = cJSON_CreateArray();
    for (guint round = 0; round < run->round_count; round++) {
        cJSON *entry = cJSON_CreateObject();
        cJSON_AddItemToObject(entry, "results", results[round].root);
        ra_json_add_filled(entry, "quantities", descriptions[round]);
        cJSON_AddItemToArray(rounds, ra_json_compact(entry));
        g_hash_table_unref(results[round].objects);
    }
    return rounds;
}

static cJSON *write_descriptions(const Writer *writer)
{
    cJSON *descriptions = cJSON_CreateObject();
    for (guint i = 0; i < writer->run->quantities->len; i++) {
        const RaQuantity *quantity = writer->run->quantities->pdata[i];
        g_autofree char *path = g_strjoinv(".", (char **)quantity->key.path);
        const char *key = path + last_key_start(writer, quantity);
        cJSON *description = ra_description_write(quantity, key);
        if (description->child || ra_member_may_be_no_result(key))
            cJSON_AddItemToObject(descriptions, writer->names->pdata[i],
                                  ra_json_compact(description));
        else
            cJSON_Delete(description);
    }
    return descriptions;
}

static cJSON *write_rows(const RaRun *run)
{
    cJSON *rows = cJSON_CreateArray();
    for (guint i = 0; i < run->rows->len; i++)
        cJSON_AddItemToArray(rows, ra_json_compact(ra_description_write_row(run->rows->pdata[i])));
    return rows;
}

static cJSON *write_failures(const RaRun *run)
{
    cJSON *failures = cJSON_CreateArray();
    for (guint i = 0; i < run->failures->len; i++) {
        RaFailure failure = g_array_index(run->failures, RaFailure, i);
        cJSON *entry = cJSON_CreateObject();
        ra_json_add_string(entry, "measurement", failure.measurement);
        ra_json_add_string(entry, "reason", failure.reason);
        ra_json_add_string(entry, "log", failure.log);
        cJSON_AddItemToArray(failures, entry);
    }
    return failures;
}

/* The first part of a key becomes an object, unless it is a field itself. */
static void add_context(cJSON *record, const RaRun *run)
{
    Tree tree = tree_new(record);
    for (GTreeNode *node = g_tree_node_first(run->context); node; node = g_tree_node_next(node)) {
        const RaField *field = g_tree_node_value(node);
        size_t length = strcspn(field->key, ".");
        g_autofree char *section = g_strndup(field->key, length);
        if (ra_run_field(run, section) || g_strv_contains(ra_record_own_keys, section)) {
            ra_description_add_field(record, field->key, field);
            continue;
        }
        if (!g_hash_table_contains(tree.objects, section))
            g_hash_table_insert(tree.objects, g_strdup(section),
                                cJSON_AddObjectToObject(record, section));
        ra_description_add_field(g_hash_table_lookup(tree.objects, section),
                                 field->key + length + 1, field);
    }
    g_hash_table_unref(tree.objects);
}

cJSON *ra_record_build(const RaRun *run)
{
    g_autoptr(RaNaming) naming = ra_naming_for_runs(&run, 1);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) name_set = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < run->quantities->len; i++) {
        g_ptr_array_add(names,
                        ra_key_name(&((const RaQuantity *)run->quantities->pdata[i])->key, naming));
        g_hash_table_add(name_set, names->pdata[i]);
    }
    const Writer writer = {run, names, name_set};

    cJSON *record = cJSON_CreateObject();
    cJSON_AddStringToObject(record, "schema", RA_RUN_SCHEMA);
    ra_json_add_string(record, "id", run->id);
    ra_json_add_string(record, "started_at", run->started_at);
    ra_json_add_string(record, "finished_at", run->finished_at);
    ra_json_add_string(record, "status", run->status);
    ra_json_add_string(record, "pairing", run->pairing);
    ra_json_add_string(record, "policy_sha256", run->policy_sha256);
    add_context(record, run);
    cJSON_AddItemToObject(record, "results", write_results(&writer));
    ra_json_add_filled(record, "failures", write_failures(run));
    ra_json_add_filled(record, "quantities", write_descriptions(&writer));
    if (ra_json_get(record, "quantities"))
        ra_json_add_filled(record, "rows", write_rows(run));
    ra_json_add_filled(record, "rounds", write_rounds(&writer));
    return record;
}

void ra_record_write(const RaRun *run, GString *out)
{
    g_autoptr(cJSON) record = ra_record_build(run);
    ra_json_print(out, record, RA_MAX_JSON_DEPTH);
}
