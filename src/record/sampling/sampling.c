#include "record/sampling/sampling.h"

#include "base/number.h"
#include "record/names/infer_kind.h"
#include "record/names/vocabulary.h"

/* A run with this context key states the class of each sampled score. */
#define STATED_KEY "schedule.sampled_scores"

/* A scope is a GPtrArray of the words that a quantity's key must all have. */
struct RaSampling {
    bool is_run_wide;
    GHashTable *scopes; /* a word to the GPtrArray of the scopes that start with it */
};

static bool asks_for_sampling(const RaField *field)
{
    /* A higher value is a hardware temperature in degrees, not a sampling temperature. */
    const double max_sampling_temperature = 5;
    double temperature = 0;
    if (g_str_has_prefix(field->key, "machine."))
        return false;
    if (ra_name_in(field->key, RA_NAMES_SAMPLING_SWITCH))
        return g_ascii_strcasecmp(field->value, "true") == 0;
    return ra_name_in(field->key, RA_NAMES_SAMPLING_TEMPERATURE) &&
           ra_number_parse(field->value, &temperature) && temperature > 0 &&
           temperature <= max_sampling_temperature;
}

/* Adds the names that place a quantity: its arm, and its path without the metric. Context keys are
 * joined with dots, so a name that has a dot is split as they are. */
static void add_words(GHashTable *words, const RaKey *key)
{
    for (const char *const *part = key->path; *part; part++) {
        const char *name = part[1] ? *part : key->arm;
        g_autofree char **pieces = g_strsplit(name ? name : "", ".", -1);
        for (char **piece = pieces; *piece; piece++)
            g_hash_table_add(words, *piece);
    }
}

static void add_scope(RaSampling *sampling, const char *key, GHashTable *known_words)
{
    g_auto(GStrv) words = g_strsplit(ra_context_short_key(key), ".", -1);
    g_autoptr(GPtrArray) scope = g_ptr_array_new_with_free_func(g_free);
    for (char **word = words; word[0] && word[1]; word++)
        if (g_hash_table_contains(known_words, *word))
            g_ptr_array_add(scope, g_strdup(*word));
    if (scope->len == 0) {
        sampling->is_run_wide = true;
        return;
    }
    const char *first = scope->pdata[0];
    if (!g_hash_table_contains(sampling->scopes, first))
        g_hash_table_insert(sampling->scopes, g_strdup(first),
                            g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref));
    g_ptr_array_add(g_hash_table_lookup(sampling->scopes, first), g_ptr_array_ref(scope));
}

RaSampling *ra_sampling_new(const RaRun *run)
{
    RaSampling *sampling = g_new0(RaSampling, 1);
    sampling->scopes =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    if (ra_run_field(run, STATED_KEY))
        return sampling;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (GTreeNode *node = g_tree_node_first(run->context); node; node = g_tree_node_next(node))
        if (asks_for_sampling(g_tree_node_value(node)))
            g_ptr_array_add(keys, g_tree_node_key(node));
    g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; keys->len > 0 && i < run->quantities->len; i++)
        add_words(words, &((RaQuantity *)run->quantities->pdata[i])->key);
    for (guint i = 0; i < keys->len; i++)
        add_scope(sampling, keys->pdata[i], words);
    return sampling;
}

void ra_sampling_free(RaSampling *sampling)
{
    g_hash_table_unref(sampling->scopes);
    g_free(sampling);
}

bool ra_sampling_is_run_wide(const RaSampling *sampling)
{
    return sampling->is_run_wide;
}

static bool has_all(GHashTable *words, const GPtrArray *scope)
{
    for (guint i = 0; i < scope->len; i++)
        if (!g_hash_table_contains(words, scope->pdata[i]))
            return false;
    return true;
}

static bool is_in_a_scope(const RaSampling *sampling, const RaKey *key)
{
    g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_words(words, key);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, words);
    for (void *word; g_hash_table_iter_next(&iterator, &word, NULL);) {
        const GPtrArray *scopes = g_hash_table_lookup(sampling->scopes, word);
        for (guint i = 0; scopes && i < scopes->len; i++)
            if (has_all(words, scopes->pdata[i]))
                return true;
    }
    return false;
}

bool ra_sampling_applies(const RaSampling *sampling, const RaQuantity *quantity)
{
    const RaRow *row = quantity->key.row;
    for (guint i = 0; row && i < row->field_count; i++)
        if (asks_for_sampling(&row->fields[i]))
            return true;
    return sampling->is_run_wide ||
           (g_hash_table_size(sampling->scopes) > 0 && is_in_a_scope(sampling, &quantity->key));
}

static bool is_score_of_unknown_class(const RaQuantity *quantity)
{
    return !quantity->info.expected && !quantity->origin &&
           ra_infer_info(quantity->key.path, quantity->info).kind == RA_KIND_SCORE;
}

void ra_sampling_state(RaRun *run, GHashTable *sampled)
{
    g_autoptr(RaSampling) suggested = ra_sampling_new(run);
    RaQuantity *const *all = (RaQuantity *const *)run->quantities->pdata;
    bool misleads = false;
    for (guint i = 0; !misleads && i < run->quantities->len; i++)
        misleads = ra_sampling_applies(suggested, all[i]) !=
                       (bool)g_hash_table_contains(sampled, all[i]) &&
                   is_score_of_unknown_class(all[i]);
    for (guint i = 0; suggested->is_run_wide && i < run->answers->len; i++)
        misleads |= !g_array_index(run->answers, RaAnswer, i).is_sampled;
    if (!misleads)
        return;
    for (guint i = 0; i < run->quantities->len; i++)
        if (g_hash_table_contains(sampled, all[i]) && is_score_of_unknown_class(all[i]))
            all[i]->info.expected = RA_CLASS_NOISY;
    ra_run_set_field(run, (RaField){STATED_KEY, "stated", false});
}
