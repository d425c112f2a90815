#include "record/context.h"

#include "base/words.h"

#include <string.h>

const char *const ra_context_sections[] = {"workload", "model",    "machine",
                                           "software", "settings", NULL};
static const RaRole section_roles[] = {RA_ROLE_WORKLOAD, RA_ROLE_MODEL, RA_ROLE_MACHINE,
                                       RA_ROLE_SOFTWARE};

const char *const ra_role_words[] = {"setting", "workload", "model",      "seed",
                                     "machine", "software", "incidental", NULL};

typedef struct {
    RaRole role;
    bool numeric; /* a number under such a key is never a result */
    const char *globs;
} Names;

static const Names names[] = {
    {RA_ROLE_INCIDENTAL, true,
     "timestamp *_timestamp date datetime *_date started_at finished_at created_at updated_at "
     "start_time end_time run_id job_id pid port index idx iteration repeat repetition run launch "
     "round trial rep run_index run_number exit_code exit_codes exitcode exit_status returncode "
     "return_code rc *_ids"},
    {RA_ROLE_INCIDENTAL, false,
     "log logs *_log note notes comment description output_dir uuid "
     "when remarks comments error error_message response completion generation"},
    {RA_ROLE_SEED, true, "seed *_seed"},
    {RA_ROLE_WORKLOAD, true,
     "ctx *_ctx ctx_size ctx_len context context_length context_size seq_len chunks *_chunks "
     "stride pp_tokens tg_tokens n_prompt n_gen n_depth num_prompts input_len output_len "
     "*fewshot n_shot limit n_tasks num_tasks n_samples num_samples n_items n_prompts "
     "prompt_tokens context_tokens"},
    {RA_ROLE_WORKLOAD, false,
     "corpus corpus_* *_corpus *_corpus_* dataset dataset_* *_dataset task tasks *_tasks "
     "task_list task_set_* *_set *_set_sha256 split prompt prompts reference *_reference "
     "reference_*"},
    {RA_ROLE_MODEL, false,
     "model models model_name model_id model_path model_file model_filename model_type "
     "model_served "
     "model_sha256 model_hash model_revision quant quant_id quantization quantisation checkpoint"},
    {RA_ROLE_MACHINE, false, "host hostname cpu gpu gpu_info cpu_info os device driver"},
    {RA_ROLE_SOFTWARE, true, "version *_version commit *_commit build build_number"},
    {RA_ROLE_SETTING, true,
     "threads n_threads num_threads batch batch_size n_batch ubatch n_ubatch ngl n_gpu_layers "
     "concurrency temperature top_p top_k max_tokens max_new_tokens flash_attn repetitions "
     "*_limit *_budget timeout timeout_*"},
};

typedef struct {
    GPatternSpec *pattern;
    const Names *names;
} Glob;

/* Every key of every result is looked up, and most terms are whole words. */
typedef struct {
    GHashTable *words; /* to the first row of `names` that has it */
    GArray *globs;     /* Glob, in order of row */
} Index;

static const Index *index_of_names(void)
{
    static Index *once;
    if (g_once_init_enter(&once)) {
        Index *index = g_new(Index, 1);
        *index = (Index){g_hash_table_new(g_str_hash, g_str_equal),
                         g_array_new(FALSE, FALSE, sizeof(Glob))};
        for (const Names *row = names; row < names + G_N_ELEMENTS(names); row++) {
            g_auto(GStrv) terms = g_strsplit(row->globs, " ", -1);
            for (char **term = terms; *term; term++) {
                if (strchr(*term, '*'))
                    g_array_append_vals(index->globs, &(Glob){g_pattern_spec_new(*term), row}, 1);
                else if (!g_hash_table_contains(index->words, *term))
                    g_hash_table_insert(index->words, g_strdup(*term), (Names *)row);
            }
        }
        g_once_init_leave(&once, index);
    }
    return once;
}

static const Names *find_plain(const char *key)
{
    const Index *index = index_of_names();
    const Names *found = g_hash_table_lookup(index->words, key);
    size_t length = strlen(key);
    for (guint i = 0; i < index->globs->len; i++) {
        Glob glob = g_array_index(index->globs, Glob, i);
        if (found && found <= glob.names)
            break;
        if (g_pattern_spec_match(glob.pattern, length, key, NULL))
            return glob.names;
    }
    return found;
}

static const Names *find_names(const char *key)
{
    size_t plain_length = strspn(key, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (plain_length > 0 && !key[plain_length] && *key != '_' && key[plain_length - 1] != '_' &&
        !strstr(key, "__"))
        return find_plain(key);
    g_auto(GStrv) words = ra_split_words(key);
    g_autofree char *plain = g_strjoinv("_", words);
    return find_plain(plain);
}

static int section_of(const char *key)
{
    size_t length = strcspn(key, ".");
    for (int i = 0; ra_context_sections[i]; i++)
        if (strlen(ra_context_sections[i]) == length &&
            strncmp(key, ra_context_sections[i], length) == 0)
            return i;
    return -1;
}

RaRole ra_context_role(const char *key)
{
    int section = section_of(key);
    if (section >= 0 && section < (int)G_N_ELEMENTS(section_roles))
        return section_roles[section];
    static const char *const uncompared[] = {"logs.", "schedule.", "details.", (RA_SCAN_KEY "."),
                                             RA_CONDITIONS_PREFIX};
    for (size_t i = 0; i < G_N_ELEMENTS(uncompared); i++)
        if (g_str_has_prefix(key, uncompared[i]))
            return RA_ROLE_INCIDENTAL;
    /* The innermost part that is known decides: settings.corpus.sha256 is about the corpus. */
    g_auto(GStrv) parts = g_strsplit(key, ".", -1);
    for (guint i = g_strv_length(parts); i-- > 0;) {
        const Names *found = find_names(parts[i]);
        if (found)
            return found->role;
    }
    return RA_ROLE_SETTING;
}

const char *ra_context_short_key(const char *key)
{
    const char *dot = strchr(key, '.');
    return dot && section_of(key) >= 0 ? dot + 1 : key;
}

bool ra_context_names_setting(const char *key)
{
    const Names *found = find_names(key);
    return found && found->numeric;
}
