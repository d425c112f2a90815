/* The per-item samples of lm-evaluation-harness (--log_samples). They reach gigabytes, so only each
 * item's id and outcomes are kept. */
#include "base/digest.h"
#include "base/json_print.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/fields.h"
#include "formats/format.h"
#include "formats/producers/lm_eval.h"
#include "formats/producers/log.h"
#include "formats/producers/measure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Older releases do not list a sample's metrics, which are then all its other members. */
static const char *const no_metric[] = {
    "doc_id", "doc",     "target",   "arguments",   "resps",       "filtered_resps",
    "filter", "metrics", "doc_hash", "prompt_hash", "target_hash", NULL,
};

typedef struct {
    RaRun *run;
    const char *task;         /* or NULL */
    GHashTable *sightings;    /* an item's id to the number of its samples so far */
    GHashTable *filters;      /* a filter's name to the number of its samples */
    GHashTable *not_compared; /* the names of metrics that samples cannot give */
    /* Fingerprints, which are zero until something is added. */
    guint64 documents;
    guint64 unused_outcomes;
} Samples;

/* A fingerprint is a sum, so that the order of the samples does not count. */
static void add_to_fingerprint(guint64 *fingerprint, const char *id, const char *content)
{
    g_autofree char *text = g_strconcat(id, " ", content, NULL);
    g_autofree char *digest = ra_digest_sha256(text, strlen(text));
    digest[2 * sizeof *fingerprint] = '\0';
    *fingerprint += g_ascii_strtoull(digest, NULL, 16);
}

/* `key` is one of the run's shared strings. */
static guint count_up(GHashTable *counts, const char *key)
{
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + 1;
    g_hash_table_insert(counts, (char *)key, GUINT_TO_POINTER(count));
    return count;
}

/* Counts the sample and returns its filter. Older releases repeat an item for each filter without
 * naming it, so there the filters after the first get numbers. */
static const char *note_sample(Samples *samples, const char *id, const cJSON *sample)
{
    guint sighting = count_up(samples->sightings, id);
    const char *hash = ra_json_get_string(sample, "doc_hash");
    if (sighting == 1 && hash)
        add_to_fingerprint(&samples->documents, id, hash);
    g_autofree char *number = g_strdup_printf("filter-%u", sighting);
    const char *named = ra_json_get_string(sample, "filter");
    const char *filter = ra_run_keep(samples->run, named ? named : sighting > 1 ? number : "none");
    count_up(samples->filters, filter);
    return filter;
}

/* The harness writes every item for one filter, then every item for the next. */
static void check_filters(const Samples *samples)
{
    g_autoptr(GList) counts = g_hash_table_get_values(samples->filters);
    guint items = g_hash_table_size(samples->sightings);
    guint fewest = items;
    for (const GList *count = counts; count; count = count->next)
        fewest = MIN(fewest, GPOINTER_TO_UINT(count->data));
    if (fewest < items)
        ra_measure_failed(samples->run, NULL,
                          "a filter has only %u of the %u items. Was the file cut short?", fewest,
                          items);
}

static GHashTable *listed_metrics(const cJSON *sample)
{
    const cJSON *list = ra_json_get(sample, "metrics");
    if (!cJSON_IsArray(list))
        return NULL;
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (const cJSON *name = list->child; name; name = name->next)
        if (cJSON_IsString(name))
            g_hash_table_add(names, name->valuestring);
    return names;
}

/* A list is the input of a corpus-level metric such as F1, which only the task can add up. */
static void set_aside(Samples *samples, const char *id, const char *name, const cJSON *outcome)
{
    guint index = 0;
    for (const cJSON *part = outcome->child; part; part = part->next, index++) {
        g_autofree char *place = g_strdup_printf("%s %s %u", id, name, index);
        /* An inner list may be a Python set, whose order changes with each launch. */
        const cJSON *end = cJSON_IsArray(part) ? NULL : part->next;
        for (const cJSON *node = cJSON_IsArray(part) ? part->child : part; node != end;
             node = node->next) {
            g_autofree char *content = ra_json_canonical(node);
            add_to_fingerprint(&samples->unused_outcomes, place, content);
        }
    }
    g_hash_table_add(samples->not_compared, (char *)ra_run_keep(samples->run, name));
    samples->run->status = "partial";
}

static bool read_sample(const cJSON *sample, void *data, GError **error)
{
    Samples *samples = data;
    const cJSON *doc_id = ra_json_get(sample, "doc_id");
    if (!doc_id)
        return ra_fail(error, "a sample needs a \"doc_id\"");
    const char *id = ra_field_from_json(samples->run, "doc_id", doc_id).value;
    const char *filter = note_sample(samples, id, sample);
    g_autoptr(GHashTable) listed = listed_metrics(sample);

    for (const cJSON *node = sample->child; node; node = node->next) {
        if (listed ? !g_hash_table_contains(listed, node->string)
                   : g_strv_contains(no_metric, node->string))
            continue;
        g_autofree char *name = ra_lm_eval_name(node->string, filter);
        if (cJSON_IsArray(node) || cJSON_IsObject(node) ||
            g_str_equal(node->string, RA_LM_EVAL_NO_METRIC)) {
            set_aside(samples, id, name, node);
            continue;
        }
        RaQuantity *quantity =
            ra_run_quantity(samples->run, NULL,
                            samples->task ? RA_PATH(samples->task, name) : RA_PATH(name), error);
        if (!quantity)
            return false;
        if (!quantity->items) {
            bool sampled = ra_lm_eval_is_sampled(ra_lookup(sample, "arguments.gen_args_0.arg_1"));
            quantity->meaning = ra_lm_eval_meaning(node->string, RA_BETTER_UNKNOWN, sampled);
        }
        RaItem item = {id, cJSON_IsBool(node) ? (double)cJSON_IsTrue(node) : NAN};
        ra_json_number(node, &item.outcome);
        ra_quantity_add_item(quantity, item);
    }
    return true;
}

/* Ids are numbers, so the shorter comes first. */
static int compare_items(const void *left, const void *right)
{
    const char *a = ((const RaItem *)left)->id;
    const char *b = ((const RaItem *)right)->id;
    return strlen(a) != strlen(b) ? (strlen(a) < strlen(b) ? -1 : 1) : strcmp(a, b);
}

static bool add_up(RaQuantity *quantity, GError **error)
{
    GArray *items = quantity->items;
    g_array_sort(items, compare_items);
    g_autofree double *outcomes = g_new(double, items->len);
    double sum = 0;
    bool is_count = true;
    for (guint i = 0; i < items->len; i++) {
        const RaItem *item = &g_array_index(items, RaItem, i);
        if (i > 0 && item->id == item[-1].id)
            return ra_fail(error, "doc_id %s has two outcomes for %s. Were two files joined?",
                           item->id, quantity->test);
        outcomes[i] = item->outcome;
        sum += item->outcome;
        is_count &= item->outcome == 0 || item->outcome == 1;
    }
    RaWithin spread;
    double mean = ra_samples_mean(outcomes, items->len, &spread);
    /* An item's "perplexity" is its log-likelihood, which is no outcome on the score's scale. */
    if (ra_lookup_globs("perplexity perplexity,*", quantity->path[quantity->path[1] ? 1 : 0])) {
        ra_quantity_set_value(quantity, exp(-mean));
        g_clear_pointer(&quantity->items, g_array_unref);
        return true;
    }
    ra_quantity_set_value(quantity, is_count || !isfinite(mean) ? sum / items->len : mean);
    quantity->stderr_ = isfinite(spread.sd) ? spread.sd / sqrt(items->len) : NAN;
    if (is_count) {
        quantity->passed = sum;
        quantity->total = items->len;
    }
    return true;
}

/* A report then at least shows that these metrics may have changed. */
static char *describe_not_compared(const Samples *samples)
{
    guint count = 0;
    g_autofree void **names = g_hash_table_get_keys_as_array(samples->not_compared, &count);
    qsort(names, count, sizeof *names, ra_text_compare);
    g_autofree char *list = g_strjoinv(" ", (char **)names);
    return count > 0 ? g_strdup_printf("%s (digest %08x)", list, (guint32)samples->unused_outcomes)
                     : NULL;
}

/* Item 7 of one run is item 7 of another only if their documents are the same. */
static void describe_samples(const Samples *samples)
{
    g_autofree char *task = samples->task ? g_strconcat(samples->task, ".", NULL) : g_strdup("");
    g_autofree char *workload = g_strconcat("workload.", task, NULL);
    g_autofree char *settings = g_strconcat("settings.", task, NULL);
    g_autofree char *documents = g_strdup_printf("%016" G_GINT64_MODIFIER "x", samples->documents);
    g_autofree char *not_compared = describe_not_compared(samples);
    g_autoptr(RaCells) context = ra_cells_new(samples->run);
    ra_cells_set_text(context, workload, "items",
                      ra_number_exact(g_hash_table_size(samples->sightings)).text);
    ra_cells_set_text(context, workload, "doc_hashes", samples->documents ? documents : NULL);
    ra_cells_set_text(context, settings, "not_compared", not_compared);
    ra_cells_to_context(context);
}

static bool read_samples(RaSource *source, RaRun *run, GError **error)
{
    /* Only the file's name says which task this is. */
    g_autofree char *task =
        ra_log_find(ra_source_name(source), "^samples_(.+)_[0-9]{4}-[0-9]{2}-[0-9]{2}T");
    g_autoptr(GHashTable) sightings = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) filters = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) not_compared = g_hash_table_new(NULL, NULL);
    Samples samples = {run, task, sightings, filters, not_compared, 0, 0};
    if (!ra_source_each(source, read_sample, &samples, error))
        return false;
    if (run->quantities->len == 0)
        return ra_fail(error, "holds no results: no metric in these samples is one number for "
                              "each item. Use the results_*.json beside them");
    check_filters(&samples);
    describe_samples(&samples);
    for (guint i = 0; i < run->quantities->len; i++)
        if (!add_up(run->quantities->pdata[i], error))
            return false;
    return true;
}

static bool recognises(const RaSource *source)
{
    const cJSON *first = ra_source_first(source);
    return ra_json_get(first, "doc_id") &&
           (ra_json_get(first, "filtered_resps") || ra_json_get(first, "doc_hash") ||
            ra_lookup_all(first, RA_PATH("filter", "metrics")));
}

const RaFormat ra_format_lm_eval_samples = {"lm-eval samples", recognises, read_samples};
