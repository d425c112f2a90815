#include "record/names/infer_kind.h"

#include "base/words.h"

#include <stdbool.h>
#include <string.h>

typedef enum { ANYWHERE, LAST_WORD } Position;

typedef struct {
    RaKind kind;
    Position position;
    const char *terms; /* words, or two words joined by _; # stands for a number */
    RaBetter better;   /* where it is not the kind's own */
} Entry;

/* The first entry with a term in the name wins, so ppl_time_ms is a time and memory_bandwidth a
 * throughput. Short units count early only as the last word: ms_marco_recall is a score. */
static const Entry entries[] = {
    {RA_KIND_ERRORS, ANYWHERE, "request_errors failed_requests errored_requests requests_failed",
     0},
    {RA_KIND_THROUGHPUT, ANYWHERE,
     "tps throughput goodput per_second per_sec per_s per_min per_minute "
     "tok_s tokens_s tok_sec tokens_sec qps rps "
     "fps iops flops gflops tflops bandwidth gbps mbps",
     0},
    {RA_KIND_LATENCY, LAST_WORD, "ms us ns sec secs seconds minutes", 0},
    {RA_KIND_LATENCY, ANYWHERE,
     "time times latency latencies duration elapsed wall runtime ttft tpot itl e2el", 0},
    {RA_KIND_MEMORY, ANYWHERE, "rss maxrss memory mem vram ram heap hwm", 0},
    {RA_KIND_SENSOR, ANYWHERE,
     "watts power joules energy utilization utilisation util mhz temperature_c temp_c", 0},
    {RA_KIND_DIVERGENCE, ANYWHERE, "same_top", RA_BETTER_HIGHER},
    {RA_KIND_DIVERGENCE, ANYWHERE, "kld kl divergence delta_p", 0},
    {RA_KIND_PERPLEXITY, ANYWHERE, "ppl perplexity loss nll bpb per_byte", 0},
    {RA_KIND_SCORE, ANYWHERE, "wer cer ter brier", RA_BETTER_LOWER},
    {RA_KIND_SCORE, ANYWHERE,
     "acc accuracy score exact_match em f1 mcc bleu chrf rouge rouge# rougel recall precision "
     "ndcg auc pass_rate pass_# pass_at hellaswag winogrande mmlu gsm8k arc truthfulqa lambada "
     "humaneval mbpp gpqa ifeval correct hits match_rate",
     0},
    {RA_KIND_SIZE, ANYWHERE, "file size params parameters bpw", 0},
    {RA_KIND_MEMORY, ANYWHERE, "peak allocated reserved", 0},
    {RA_KIND_SIZE, ANYWHERE, "bytes", 0},
    {RA_KIND_LATENCY, ANYWHERE, "ms ns sec seconds", 0},
    {RA_KIND_THROUGHPUT, ANYWHERE, "speed ops pp# tg#", 0},
    {RA_KIND_LATENCY, LAST_WORD, "s", 0},
    {RA_KIND_COUNT, ANYWHERE,
     "output_tokens completion_tokens generated_tokens total_tokens eval_count response_chars", 0},
};

/* Terms that stand in two entries are found under both positions. */
static GHashTable *terms_at(Position position)
{
    static GHashTable *tables[2];
    if (g_once_init_enter(&tables[position])) {
        GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t i = G_N_ELEMENTS(entries); i-- > 0;) {
            if (entries[i].position > position)
                continue;
            g_auto(GStrv) terms = g_strsplit(entries[i].terms, " ", -1);
            for (char **term = terms; *term; term++)
                g_hash_table_insert(table, (char *)g_intern_string(*term), (Entry *)&entries[i]);
        }
        g_once_init_leave(&tables[position], table);
    }
    return tables[position];
}

/* Looks up a word, or two, as written and then with a closing number as #. */
static const Entry *find_term(const char *previous, const char *word, Position position)
{
    char term[32] = "";
    if (previous) {
        g_strlcpy(term, previous, sizeof term);
        g_strlcat(term, "_", sizeof term);
    }
    size_t length = g_strlcat(term, word, sizeof term);
    if (length >= sizeof term)
        return NULL;
    const Entry *entry = g_hash_table_lookup(terms_at(position), term);
    size_t stem = length;
    while (stem > 0 && g_ascii_isdigit(term[stem - 1]))
        stem--;
    if (entry || stem == length)
        return entry;
    g_strlcpy(term + stem, "#", sizeof term - stem);
    return g_hash_table_lookup(terms_at(position), term);
}

static const Entry *earlier(const Entry *left, const Entry *right)
{
    return !left || (right && right < left) ? right : left;
}

static RaQuantityInfo read_key(const char *key)
{
    /* A score of one of these is better low. */
    static const char *const harms[] = {"bias",    "degradation",   "drop", "error", "fail",
                                        "failure", "hallucination", "harm", "risk",  "toxicity",
                                        NULL};
    g_auto(GStrv) words = ra_split_words(key);
    const Entry *best = NULL;
    bool about_loading = false;
    bool about_harm = false;
    for (char **word = words; *word; word++) {
        best = earlier(best, find_term(NULL, *word, word[1] ? ANYWHERE : LAST_WORD));
        if (word > words)
            best = earlier(best, find_term(word[-1], *word, ANYWHERE));
        about_loading |=
            g_strv_contains((const char *[]){"load", "loading", "startup", NULL}, *word);
        about_harm |= g_strv_contains(harms, *word);
    }
    if (!best)
        return (RaQuantityInfo){0};
    bool is_load_time = best->kind == RA_KIND_LATENCY && about_loading;
    return (RaQuantityInfo){.kind = is_load_time ? RA_KIND_LOAD_TIME : best->kind,
                            .better = best->kind == RA_KIND_SCORE && about_harm ? RA_BETTER_LOWER
                                                                                : best->better};
}

RaKind ra_infer_kind(const char *key)
{
    return read_key(key).kind;
}

RaQuantityInfo ra_infer_info(const char *const *path, RaQuantityInfo stated)
{
    guint depth = g_strv_length((char **)path);
    RaQuantityInfo named = {.kind = stated.kind};
    for (guint up = 0; up < MIN(depth, 3) && !named.kind; up++)
        named = read_key(path[depth - 1 - up]);

    const RaKindTraits *traits = ra_kind_traits(named.kind);
    RaQuantityInfo info = stated;
    info.kind = named.kind;
    if (!info.expected)
        info.expected = traits->expected;
    if (!info.better)
        info.better = named.better ? named.better : traits->better;
    return info;
}

static bool is_percentile(const char *word)
{
    return word[0] == 'p' && word[1] && word[1 + strspn(word + 1, "0123456789")] == '\0';
}

/* Letters that end in digits, as in bf16 or int8, name a variant unless the catalogue knows them.
 */
static bool looks_like_arm(const char *word)
{
    return g_ascii_isalpha(*word) && g_ascii_isdigit(word[strlen(word) - 1]) &&
           !is_percentile(word) && !find_term(NULL, word, ANYWHERE);
}

static void append_without_arm(GString *family, const char *key, GHashTable *arm_words)
{
    g_auto(GStrv) words = ra_split_words(key);
    bool in_arm = false;
    for (char **word = words; *word; word++) {
        /* An arm runs on through short words, as in iq3_k_xl, but not through a unit. */
        bool continues = in_arm && strlen(*word) <= 2 && !find_term(NULL, *word, ANYWHERE);
        in_arm = g_hash_table_contains(arm_words, *word) || continues ||
                 ((word > words || family->len > 0) && looks_like_arm(*word));
        if (!in_arm)
            g_string_append_printf(family, family->len > 0 ? "_%s" : "%s", *word);
    }
}

char *ra_infer_family(const char *const *path, GHashTable *arm_words)
{
    static const char *const statistics[] = {"mean", "median", "avg", "min", "max", "value", NULL};
    guint depth = g_strv_length((char **)path);
    const char *key = path[depth - 1];
    GString *family = g_string_new(NULL);
    bool needs_parent = g_strv_contains(statistics, key) || is_percentile(key) ||
                        g_hash_table_contains(arm_words, key) || g_ascii_isdigit(*key) ||
                        (looks_like_arm(key) && !strchr(key, '_'));
    if (needs_parent && depth > 1)
        append_without_arm(family, path[depth - 2], arm_words);
    append_without_arm(family, key, arm_words);
    if (family->len == 0)
        g_string_append(family, key);
    return g_string_free(family, FALSE);
}
