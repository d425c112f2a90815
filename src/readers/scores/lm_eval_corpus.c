/* The formulas follow the harness's api/metrics.py, which takes F1 and MCC from scikit-learn. */
#include "readers/scores/lm_eval_corpus.h"

#include "base/json/print.h"
#include "base/number.h"
#include "readers/common/lookup.h"
#include "readers/scores/lm_eval.h"

#include <math.h>

/* How many items have a label as their target, as their prediction, and as both. */
typedef struct {
    double targets;
    double predictions;
    double hits;
} Label;

typedef struct {
    const char *metrics; /* space-separated names */
    /* Returns false if the pair does not have the form that the metric needs. */
    bool (*add)(RaCorpus *corpus, const cJSON *first, const cJSON *second);
    double (*value)(const RaCorpus *corpus);
} Aggregation;

struct RaCorpus {
    const Aggregation *aggregation; /* NULL if the metric cannot be computed */
    guint64 fingerprint;
    double sum;
    double weight;
    GTree *labels; /* name to Label; sorted, so that sums do not depend on item order */
    Label all;
};

static bool add_weighted(RaCorpus *corpus, const cJSON *log_likelihood, const cJSON *length)
{
    double sum = 0;
    double weight = 0;
    if (!ra_json_number(log_likelihood, &sum) || !ra_json_number(length, &weight))
        return false;
    corpus->sum += sum;
    corpus->weight += weight;
    return true;
}

/* The probabilities are a list, or the text that NumPy prints for one. */
static bool add_squared_error(RaCorpus *corpus, const cJSON *target, const cJSON *probabilities)
{
    g_autofree char *text = ra_json_canonical(probabilities);
    g_auto(GStrv) words = g_strsplit_set(
        cJSON_IsString(probabilities) ? probabilities->valuestring : text, "[], \n", -1);
    guint choice = 0;
    for (char **word = words; *word; word++) {
        double probability = 0;
        if (!**word)
            continue;
        if (!ra_number_parse(*word, &probability))
            return false;
        corpus->sum += pow(probability - (target->valuedouble == choice++), 2);
    }
    corpus->weight++;
    return cJSON_IsNumber(target) && choice > 1;
}

/* In Python, True is the label 1. */
static char *label_name(const cJSON *label)
{
    return cJSON_IsBool(label) ? g_strdup(cJSON_IsTrue(label) ? "1" : "0")
                               : ra_json_canonical(label);
}

static GHashTable *label_set(const cJSON *labels)
{
    GHashTable *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!cJSON_IsArray(labels))
        g_hash_table_add(set, label_name(labels));
    else
        for (const cJSON *label = labels->child; label; label = label->next)
            g_hash_table_add(set, label_name(label));
    return set;
}

static void add_counts(Label *label, Label counts)
{
    label->targets += counts.targets;
    label->predictions += counts.predictions;
    label->hits += counts.hits;
}

static void count_label(RaCorpus *corpus, const char *name, Label counts)
{
    Label *label = g_tree_lookup(corpus->labels, name);
    if (!label) {
        label = g_new0(Label, 1);
        g_tree_insert(corpus->labels, g_strdup(name), label);
    }
    add_counts(label, counts);
    add_counts(&corpus->all, counts);
}

static void count_labels(RaCorpus *corpus, const cJSON *target, const cJSON *prediction)
{
    g_autoptr(GHashTable) targets = label_set(target);
    g_autoptr(GHashTable) predictions = label_set(prediction);
    GHashTableIter iterator;
    void *name = NULL;
    for (g_hash_table_iter_init(&iterator, targets);
         g_hash_table_iter_next(&iterator, &name, NULL);)
        count_label(corpus, name,
                    (Label){.targets = 1, .hits = g_hash_table_contains(predictions, name)});
    for (g_hash_table_iter_init(&iterator, predictions);
         g_hash_table_iter_next(&iterator, &name, NULL);)
        count_label(corpus, name, (Label){.predictions = 1});
}

/* A fractional number is a probability, not a label. */
static bool is_label(const cJSON *node)
{
    return cJSON_IsString(node) || cJSON_IsBool(node) ||
           (cJSON_IsNumber(node) && node->valuedouble == floor(node->valuedouble));
}

static bool add_classes(RaCorpus *corpus, const cJSON *target, const cJSON *prediction)
{
    count_labels(corpus, target, prediction);
    return is_label(target) && is_label(prediction);
}

/* Plain "f1" is defined only for the classes 0 and 1. With other classes, the task chooses how to
 * average. */
static bool add_two_classes(RaCorpus *corpus, const cJSON *target, const cJSON *prediction)
{
    return add_classes(corpus, target, prediction) &&
           g_tree_nnodes(corpus->labels) ==
               !!g_tree_lookup(corpus->labels, "0") + !!g_tree_lookup(corpus->labels, "1");
}

/* Accepts only lists of strings. A list of numbers is ambiguous: it could be a set of classes, or a
 * vector with one entry for each class. */
static bool is_set_of_names(const cJSON *node)
{
    for (const cJSON *member = node->child; member; member = member->next)
        if (!cJSON_IsString(member))
            return false;
    return cJSON_IsArray(node);
}

static bool add_label_sets(RaCorpus *corpus, const cJSON *target, const cJSON *prediction)
{
    return add_classes(corpus, target, prediction) ||
           (is_set_of_names(target) && is_set_of_names(prediction));
}

static double mean(const RaCorpus *corpus)
{
    return corpus->sum / corpus->weight;
}

static double perplexity(const RaCorpus *corpus)
{
    return exp(-mean(corpus));
}

static double bits_per_byte(const RaCorpus *corpus)
{
    return -mean(corpus) / G_LN2;
}

static double f1_of(const Label *label)
{
    return label && label->hits > 0 ? 2 * label->hits / (label->targets + label->predictions) : 0;
}

static double binary_f1(const RaCorpus *corpus)
{
    return f1_of(g_tree_lookup(corpus->labels, "1"));
}

static double micro_f1(const RaCorpus *corpus)
{
    return f1_of(&corpus->all);
}

static double macro_f1(const RaCorpus *corpus)
{
    double sum = 0;
    for (GTreeNode *node = g_tree_node_first(corpus->labels); node; node = g_tree_node_next(node))
        sum += f1_of(g_tree_node_value(node));
    return sum / MAX(g_tree_nnodes(corpus->labels), 1);
}

static double matthews(const RaCorpus *corpus)
{
    double items = corpus->all.targets;
    double covariance = corpus->all.hits * items;
    double target_variance = items * items;
    double prediction_variance = items * items;
    for (GTreeNode *node = g_tree_node_first(corpus->labels); node; node = g_tree_node_next(node)) {
        const Label *label = g_tree_node_value(node);
        covariance -= label->targets * label->predictions;
        target_variance -= label->targets * label->targets;
        prediction_variance -= label->predictions * label->predictions;
    }
    return target_variance * prediction_variance > 0
               ? covariance / sqrt(target_variance * prediction_variance)
               : 0;
}

static const Aggregation aggregations[] = {
    {"word_perplexity byte_perplexity", add_weighted, perplexity},
    {"bits_per_byte", add_weighted, bits_per_byte},
    {"brier_score", add_squared_error, mean},
    {"f1", add_two_classes, binary_f1},
    {"micro_f1 f1_micro", add_label_sets, micro_f1},
    {"macro_f1 f1_macro", add_label_sets, macro_f1},
    {"mcc", add_classes, matthews},
};

static int compare_names(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    return g_strcmp0(left, right);
}

RaCorpus *ra_corpus_new(const char *metric)
{
    RaCorpus *corpus = g_new0(RaCorpus, 1);
    corpus->labels = g_tree_new_full(compare_names, NULL, g_free, g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(aggregations); i++)
        if (ra_matches_any_glob(aggregations[i].metrics, metric))
            corpus->aggregation = &aggregations[i];
    return corpus;
}

void ra_corpus_free(RaCorpus *corpus)
{
    g_tree_unref(corpus->labels);
    g_free(corpus);
}

static guint64 fingerprint_of(const char *place, const cJSON *node)
{
    g_autofree char *content = node ? ra_json_canonical(node) : g_strdup("");
    return ra_lm_eval_fingerprint(place, content);
}

RaCorpusItem ra_corpus_item(const char *id, const cJSON *sample)
{
    return (RaCorpusItem){ra_lm_eval_fingerprint(id, ""),
                          fingerprint_of(id, ra_json_get(sample, "filtered_resps"))};
}

/* An inner list of strings may be a Python set, whose order changes between launches, so its order
 * is ignored. The replies are hashed as well, to detect a change of order that does matter. */
static guint64 fingerprint_input(RaCorpusItem item, const cJSON *input)
{
    guint64 sum = 0;
    guint index = 0;
    bool has_set = false;
    for (const cJSON *part = input->child; part; part = part->next, index++) {
        guint64 key = part->string ? ra_lm_eval_fingerprint(part->string, "") : index;
        g_autofree char *place = g_strdup_printf("%" G_GUINT64_FORMAT, item.id + key);
        if (!is_set_of_names(part)) {
            sum += fingerprint_of(place, part);
            continue;
        }
        has_set = true;
        for (const cJSON *member = part->child; member; member = member->next)
            sum += fingerprint_of(place, member);
    }
    return sum + (has_set ? item.replies : 0);
}

void ra_corpus_add(RaCorpus *corpus, RaCorpusItem item, const cJSON *input)
{
    corpus->fingerprint += fingerprint_input(item, input);
    bool is_pair = cJSON_IsArray(input) && cJSON_GetArraySize(input) == 2;
    if (corpus->aggregation &&
        !(is_pair && corpus->aggregation->add(corpus, input->child, input->child->next)))
        corpus->aggregation = NULL;
}

bool ra_corpus_value(const RaCorpus *corpus, double *value)
{
    if (corpus->aggregation)
        *value = corpus->aggregation->value(corpus);
    return corpus->aggregation != NULL;
}

guint64 ra_corpus_fingerprint(const RaCorpus *corpus)
{
    return corpus->fingerprint;
}
