/* reproaudit-plugin-llama-perplexity: perplexity, HellaSwag, KL divergence, and what it takes to
 * load a model. */
#include "base/digest.h"
#include "base/json/print.h"
#include "base/number.h"
#include "base/os/output.h"
#include "formats/record/descriptions.h"
#include "plugins/llama/llama.h"
#include "plugins/llama/reference.h"

#include <string.h>

typedef enum { PERPLEXITY, HELLASWAG, KLD, LOAD } Measure;
static const char *const measures[] = {"perplexity", "hellaswag", "kld", "load", NULL};

static const char *const common_settings[] = {"measure", "program", "args", "ctx", NULL};
static const char *const own_settings[][4] = {
    [PERPLEXITY] = {"corpus", "chunks"},
    [HELLASWAG] = {"corpus", "tasks"},
    [KLD] = {"corpus", "chunks", "reference"},
    [LOAD] = {NULL},
};

typedef struct {
    const RaRequest *request;
    Measure measure;
    const char *corpus;
    const char *reference; /* the model that KL divergence is taken from */
    guint ctx;
    guint count; /* of chunks or tasks, or 0 for all chunks */
} Work;

/* Below this, llama-perplexity prints no summary of the divergence, and does not say why. */
static bool check_enough_tokens(const Work *work, guint chunks, GError **error)
{
    double tokens = (double)chunks * ra_reference_scored_tokens(work->ctx);
    return work->measure != KLD || chunks == 0 || tokens >= 100 ||
           ra_fail(error, "KL divergence needs 100 scored tokens, and %u chunks of %u have %.0f",
                   chunks, work->ctx, tokens);
}

static bool read_work(const RaRequest *request, Work *work, GError **error)
{
    const cJSON *settings = request->settings;
    int measure = PERPLEXITY;
    if (ra_json_get(settings, "measure") &&
        !ra_json_choice(ra_json_get(settings, "measure"), measures, &measure, error))
        return ra_fail_at(error, "measure");
    *work = (Work){
        .request = request,
        .measure = measure,
        .reference = request->reference,
        .ctx = measure == LOAD ? 8 : 512,
        .count = measure == HELLASWAG ? 400 : measure == LOAD,
    };
    return ra_json_check_keys(settings, common_settings, own_settings[measure], error) &&
           ra_json_read_text(settings, "corpus", &work->corpus, error) &&
           ra_json_read_text(settings, "reference", &work->reference, error) &&
           ra_json_read_count(settings, "ctx", 8, 1 << 24, &work->ctx, error) &&
           ra_json_read_count(settings, "chunks", 1, G_MAXINT, &work->count, error) &&
           ra_json_read_count(settings, "tasks", 1, G_MAXINT, &work->count, error) &&
           check_enough_tokens(work, work->count, error) &&
           (work->corpus || measure == LOAD || ra_fail(error, "it needs a \"corpus\""));
}

/* `logits` is the reference's file, which the command writes if it is given a corpus. */
static GPtrArray *build_command(const Work *work, const char *model, const char *corpus,
                                const char *logits, GError **error)
{
    static const char *const reserved[] = {"-f",
                                           "--file",
                                           "-c",
                                           "--ctx-size",
                                           "--chunks",
                                           "--hellaswag",
                                           "--hellaswag-tasks",
                                           "--log-file",
                                           "--kl-divergence",
                                           "--kl-divergence-base",
                                           "--save-all-logits",
                                           NULL};
    g_autoptr(GPtrArray) command =
        ra_llama_command(work->request, "llama-perplexity", model, error);
    if (!command)
        return NULL;
    RaNumberText count = ra_number_exact(work->count);
    ra_command_add(command, "-c", ra_number_exact(work->ctx).text, NULL);
    if (corpus)
        ra_command_add(command, "-f", corpus, NULL);
    if (work->measure == HELLASWAG)
        ra_command_add(command, "--hellaswag", "--hellaswag-tasks", count.text, NULL);
    else if (corpus && work->count > 0)
        ra_command_add(command, "--chunks", count.text, NULL);
    if (work->measure == LOAD)
        ra_command_add(command, "-b", ra_number_exact(work->ctx).text, "--no-warmup", NULL);
    if (logits)
        ra_command_add(command, "--kl-divergence-base", logits, corpus ? NULL : "--kl-divergence",
                       NULL);
    return ra_llama_add_args(command, work->request, reserved, error) ? g_steal_pointer(&command)
                                                                      : NULL;
}

static char *logits_path(const Work *work, const char *key)
{
    g_autofree char *name = g_strconcat(key, ".kld", NULL);
    const char *cache = ra_json_get_string(work->request->document, "cache");
    return g_build_filename(cache ? cache : ".", name, NULL);
}

static char *filler_path(const Work *work)
{
    return g_build_filename(work->request->folder, "filler.txt", NULL);
}

static GPtrArray *launch_command(const Work *work, GError **error)
{
    const char *model = work->request->model;
    if (work->measure != KLD) {
        g_autofree char *filler = filler_path(work);
        return build_command(work, model, work->corpus ? work->corpus : filler, NULL, error);
    }
    g_autofree char *unknown = logits_path(work, "HASH");
    const char *logits = ra_json_get_string(work->request->prepared, "logits");
    return build_command(work, model, NULL, logits ? logits : unknown, error);
}

static bool describe(const RaRequest *request, cJSON *answer, GError **error)
{
    Work work = {.request = request};
    g_autoptr(GPtrArray) command =
        read_work(request, &work, error) ? launch_command(&work, error) : NULL;
    if (!command)
        return false;
    ra_answer_command(answer, "commands", command);
    if (work.corpus)
        ra_answer_input(answer, "workload", "corpus", work.corpus);
    if (work.measure == KLD) {
        g_autofree char *logits = logits_path(&work, "HASH");
        g_autoptr(GPtrArray) first =
            build_command(&work, work.reference, work.corpus, logits, error);
        if (!first)
            return false;
        ra_answer_command(answer, "preparation", first);
        ra_answer_input(answer, "workload", "reference", work.reference);
        ra_llama_name_parts(work.reference, "workload", answer);
    }
    return ra_llama_name_inputs(command, request->model, answer, error);
}

static bool check_count(const RaRun *run, const char *key, const char *noun, guint asked,
                        GError **error)
{
    const RaField *field = ra_run_field(run, key);
    if (asked == 0 || (field && g_str_equal(field->value, ra_number_exact(asked).text)))
        return true;
    return ra_fail(error, "%u %s were asked for, and llama-perplexity ran %s", asked, noun,
                   field ? field->value : "none");
}

static bool check_chunks(const Work *work, const RaRun *run, GError **error)
{
    const RaQuantity *ppl = ra_run_find(run, NULL, "ppl");
    return ((ppl && ra_quantity_is_finite(ppl)) ||
            ra_fail(error, "llama-perplexity gave no finite perplexity")) &&
           check_count(run, "workload.ppl_chunks", "chunks", work->count, error) &&
           check_count(run, "workload.ppl_ctx", "tokens of context", work->ctx, error);
}

typedef struct {
    const Work *work;
    cJSON *answer;
} Making;

static bool make_logits(const char *path, void *data, GError **error)
{
    const Making *making = data;
    const Work *work = making->work;
    g_autoptr(GPtrArray) command = build_command(work, work->reference, work->corpus, path, error);
    g_autoptr(RaRun) run =
        command ? ra_llama_run(work->request, command, NULL, NULL, making->answer, error) : NULL;
    return run && check_chunks(work, run, error);
}

/* All that shapes the logits: the model, the corpus, the settings, the build and its variables. */
static char *cache_key(const Work *work, GError **error)
{
    const cJSON *hashes = ra_json_get(ra_json_get(work->request->document, "sha256"), "workload");
    if (!ra_json_get(hashes, "reference") || !ra_json_get(hashes, "corpus")) {
        ra_fail(error, "the request has no hashes of the reference and the corpus");
        return NULL;
    }
    g_autoptr(cJSON) parts = cJSON_Duplicate(hashes, true);
    const cJSON *software = ra_json_get(ra_json_get(work->request->document, "sha256"), "software");
    cJSON_AddItemToObject(parts, "software", cJSON_Duplicate(software, true));
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "LLAMA_ARG_") || g_str_has_prefix(*name, "GGML_"))
            cJSON_AddStringToObject(parts, *name, g_getenv(*name));
    cJSON_AddNumberToObject(parts, "ctx", work->ctx);
    cJSON_AddNumberToObject(parts, "chunks", work->count);
    cJSON_AddItemToObject(parts, "args",
                          cJSON_Duplicate(ra_json_get(work->request->settings, "args"), true));
    g_autofree char *text = ra_json_canonical(parts);
    return ra_digest_sha256(text, strlen(text));
}

static bool prepare(const RaRequest *request, cJSON *answer, GError **error)
{
    Work work = {.request = request};
    if (!read_work(request, &work, error))
        return false;
    if (work.measure != KLD)
        return true;
    g_autofree char *key = cache_key(&work, error);
    if (!key)
        return false;
    g_autofree char *path = logits_path(&work, key);
    const RaReference reference = {path, work.ctx, work.count};
    g_autofree char *digest =
        ra_reference_ensure(&reference, make_logits, &(Making){&work, answer}, error);
    guint chunks = 0;
    if (!digest || !ra_reference_count_chunks(&reference, &chunks, error) ||
        !check_enough_tokens(&work, chunks, error))
        return false;
    cJSON *prepared = ra_answer_object(answer, "prepared");
    cJSON_AddStringToObject(prepared, "logits", path);
    cJSON_AddStringToObject(prepared, "sha256", digest);
    cJSON_AddNumberToObject(prepared, "chunks", chunks);
    return true;
}

static bool check_divergence(const Work *work, const RaRun *run, cJSON *answer, GError **error)
{
    const cJSON *prepared = work->request->prepared;
    guint chunks = 0;
    ra_json_add_string(ra_answer_object(answer, "workload"), "reference_logits_sha256",
                       ra_json_get_string(prepared, "sha256"));
    return ra_json_read_count(prepared, "chunks", 1, G_MAXINT, &chunks, error) &&
           check_count(run, "workload.kld_chunks", "chunks", chunks, error);
}

/* Under a name that an arm's can be added to, with the outcome of each task. */
static bool report_score(const Work *work, const RaRun *run, cJSON *answer, GError **error)
{
    const RaQuantity *score = ra_run_find(run, NULL, "hellaswag.acc_norm");
    if (!check_count(run, "workload.hellaswag_tasks", "tasks", work->count, error))
        return false;
    ra_llama_forget_results(answer);
    cJSON_AddNumberToObject(ra_answer_object(answer, "results"), "hellaswag_pct", score->value);
    cJSON_AddItemToObject(ra_answer_object(answer, "quantities"), "hellaswag_pct",
                          ra_description_write(score, NULL));
    return true;
}

/* The load time that llama.cpp prints means something else in each build, so this is our own. */
static void report_load(const Work *work, RaUsage usage, cJSON *answer)
{
    ra_llama_forget_results(answer);
    cJSON *results = ra_answer_object(answer, "results");
    cJSON_AddNumberToObject(results, "load_time_ms", usage.wall_ms);
    cJSON_AddNumberToObject(results, "peak_rss_kib", usage.peak_rss_kib);
    cJSON_AddNumberToObject(results, "file_bytes", ra_llama_model_bytes(work->request->model));
}

/* llama-perplexity wants twice as many tokens as its context. */
static bool write_filler(const Work *work, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < work->ctx; i++)
        g_string_append(text, "one two three ");
    g_autofree char *path = filler_path(work);
    return ra_output_write(path, text, error);
}

static bool launch(const RaRequest *request, cJSON *answer, GError **error)
{
    Work work = {.request = request};
    RaUsage usage = {0};
    if (!read_work(request, &work, error) || (work.measure == LOAD && !write_filler(&work, error)))
        return false;
    g_autoptr(GPtrArray) command = launch_command(&work, error);
    g_autoptr(RaRun) run =
        command ? ra_llama_run(request, command, NULL, &usage, answer, error) : NULL;
    if (!run)
        return false;
    /* For one configuration they are exact, so a difference between sides needs no second launch.
     */
    for (guint i = 0; i < run->quantities->len; i++)
        ((RaQuantity *)run->quantities->pdata[i])->info.expected = RA_CLASS_DETERMINISTIC;
    ra_llama_report(run, answer);
    if (work.measure == HELLASWAG)
        return report_score(&work, run, answer, error);
    if (work.measure == LOAD)
        report_load(&work, usage, answer);
    return work.measure == KLD ? check_divergence(&work, run, answer, error)
                               : check_chunks(&work, run, error);
}

int main(int argc, G_GNUC_UNUSED char **argv)
{
    static const RaPlugin plugin = {
        .summary = "Perplexity, HellaSwag, KL divergence, load time, peak memory and file size.",
        .describe = describe,
        .prepare = prepare,
        .launch = launch,
    };
    return ra_plugin_serve(&plugin, argc);
}
