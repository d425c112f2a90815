/* Writes a run as a run record. */
#include "formats/record/record.h"

#include "base/json/print.h"
#include "formats/record/answers.h"
#include "formats/record/descriptions.h"
#include "formats/summary_fields.h"
#include "record/naming.h"

#include <math.h>
#include <string.h>

/* A JSON object that is filled by path. cJSON looks keys up in linear time, so the nested objects
 * are also stored in a hash table. */
typedef struct {
    cJSON *root;
    GHashTable *objects; /* a dotted path to its object */
} Tree;

static Tree tree_new(cJSON *root)
{
    return (Tree){root, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

/* Where a quantity is written under "results". */
typedef struct {
    char *name;
    guint depth;          /* how many keys of its path become nested objects */
    const char *last_key; /* the rest of `name` after those keys */
} Location;

typedef struct {
    const RaRun *run;
    Location *locations; /* one for each of the run's quantities */
} Writer;

/* Keys nest as they did in the source file. But a JSON key cannot hold both a number and an object,
 * so nesting stops at a key that is itself a quantity. `names` is the set of all quantity names. */
static guint nesting_depth(const RaKey *key, GHashTable *names)
{
    g_autoptr(GString) prefix = key->path[1] ? g_string_new(NULL) : NULL;
    guint depth = 0;
    for (; key->path[depth + 1]; depth++) {
        if (g_hash_table_contains(names, g_string_append(prefix, key->path[depth])->str))
            break;
        g_string_append_c(prefix, '.');
    }
    return depth;
}

static Writer writer_new(const RaRun *run)
{
    g_autoptr(RaNaming) naming = ra_naming_for_runs(&run, 1);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    Location *locations = g_new0(Location, run->quantities->len + 1);
    for (guint i = 0; i < run->quantities->len; i++) {
        const RaQuantity *quantity = run->quantities->pdata[i];
        locations[i].name = ra_key_name(&quantity->key, naming);
        g_hash_table_add(names, locations[i].name);
    }
    for (guint i = 0; i < run->quantities->len; i++) {
        const RaKey *key = &((const RaQuantity *)run->quantities->pdata[i])->key;
        Location *location = &locations[i];
        location->depth = nesting_depth(key, names);
        location->last_key = location->name;
        for (guint level = 0; level < location->depth; level++)
            location->last_key += strlen(key->path[level]) + strlen(".");
    }
    return (Writer){run, locations};
}

static void clear_writer(Writer *writer)
{
    for (guint i = 0; i < writer->run->quantities->len; i++)
        g_free(writer->locations[i].name);
    g_free(writer->locations);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Writer, clear_writer)

/* Adds `value` at the location of the run's quantity number `index`. */
static void tree_add(const Writer *writer, Tree *tree, guint index, cJSON *value)
{
    const RaQuantity *quantity = writer->run->quantities->pdata[index];
    const Location *location = &writer->locations[index];
    g_autoptr(GString) prefix = location->depth > 0 ? g_string_new(NULL) : NULL;
    cJSON *parent = tree->root;
    for (guint i = 0; i < location->depth; i++) {
        const char *key = quantity->key.path[i];
        g_string_append_c(g_string_append(prefix, key), '.');
        cJSON *object = g_hash_table_lookup(tree->objects, prefix->str);
        if (!object) {
            object = cJSON_AddObjectToObject(parent, key);
            g_hash_table_insert(tree->objects, g_strdup(prefix->str), object);
        }
        parent = object;
    }
    cJSON_AddItemToObject(parent, location->last_key, value);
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
    ra_json_add_if_not_empty(descriptions, writer->locations[index].name,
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
        ra_json_add_if_not_empty(entry, "quantities", descriptions[round]);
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
        g_autofree char *key =
            g_strjoinv(".", (char **)quantity->key.path + writer->locations[i].depth);
        cJSON *description = ra_description_write(quantity, key);
        if (description->child || ra_member_needs_declaring(key))
            cJSON_AddItemToObject(descriptions, writer->locations[i].name,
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
        if (failure.attempted > 0) {
            ra_json_add_number(entry, "failed", (double)failure.failed);
            ra_json_add_number(entry, "attempted", (double)failure.attempted);
        }
        cJSON_AddItemToArray(failures, entry);
    }
    return failures;
}

/* Writes "machine.gpu" as "gpu" inside a "machine" object. A key is written whole if its first part
 * is itself a field or a reserved key. */
static void add_context(cJSON *record, const RaRun *run)
{
    Tree tree = tree_new(record);
    for (GTreeNode *node = g_tree_node_first(run->context); node; node = g_tree_node_next(node)) {
        const RaField *field = g_tree_node_value(node);
        size_t length = strcspn(field->key, ".");
        g_autofree char *section = g_strndup(field->key, length);
        if (ra_run_field(run, section) || g_strv_contains(ra_record_reserved_keys, section)) {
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
    g_auto(Writer) writer = writer_new(run);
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
    ra_json_add_if_not_empty(record, "failures", write_failures(run));
    ra_json_add_if_not_empty(record, "quantities", write_descriptions(&writer));
    if (ra_json_get(record, "quantities"))
        ra_json_add_if_not_empty(record, "rows", write_rows(run));
    ra_json_add_if_not_empty(record, "rounds", write_rounds(&writer));
    ra_json_add_if_not_empty(record, RA_ANSWERS_KEY, ra_record_write_answers(run));
    return record;
}

void ra_record_write(const RaRun *run, GString *out)
{
    g_autoptr(cJSON) record = ra_record_build(run);
    ra_json_print(out, record, RA_MAX_JSON_DEPTH);
}
