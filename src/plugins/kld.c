/* reproaudit-plugin-kld: runs `reproaudit kld` on saved logits, or on logits that a command
 * captures. */
#include "base/os/folder.h"
#include "base/os/own_program.h"
#include "base/os/tail.h"
#include "plugins/tool.h"

typedef struct {
    GPtrArray *capture; /* empty if the plan's model is a file of saved logits */
    GPtrArray *compare;
    char *capture_path;
    bool keeps_capture;
} Job;

static void clear_job(Job *job)
{
    g_clear_pointer(&job->capture, g_ptr_array_unref);
    g_clear_pointer(&job->compare, g_ptr_array_unref);
    g_free(job->capture_path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, clear_job)

static bool check_exists(const char *path, const char *what, GError **error)
{
    if (!path)
        return ra_fail(error, "the measurement needs %s", what);
    return g_file_test(path, G_FILE_TEST_EXISTS) ||
           ra_fail(error, "%s: there is no such file", path);
}

static bool read_job(const RaRequest *request, Job *job, GError **error)
{
    static const char *const reserved[] = {"--format", "-o", "--output", NULL};
    job->capture = ra_command_new(NULL);
    job->capture_path = g_build_filename(request->folder, "logits", NULL);
    const RaPlaceholder placeholders[] = {
        {"{model}", request->model}, {"{output}", job->capture_path}, {0}};
    if (!ra_command_add_setting(job->capture, request->settings, "capture", error) ||
        !ra_command_expand(job->capture, placeholders, error))
        return false;
    bool has_capture = job->capture->pdata[0];
    const char *reference = has_capture ? NULL : request->reference;
    if (!ra_json_read_text(request->settings, "reference", &reference, error) ||
        !ra_json_read_bool(request->settings, "keep", &job->keeps_capture, error) ||
        !check_exists(reference, "a \"reference\": the saved logits to compare with", error) ||
        (!has_capture &&
         !check_exists(request->model, "a \"capture\", or logits as the model", error)))
        return false;
    g_autofree char *program = ra_installed_program_path("reproaudit");
    job->compare = ra_command_new(program);
    ra_command_add(job->compare, "kld", "--format", "json", NULL);
    bool ok = ra_command_add_args(job->compare, request->settings, reserved, error);
    ra_command_add(job->compare, "--", reference, has_capture ? job->capture_path : request->model,
                   NULL);
    return ok;
}

/* The reference is not listed as an input, since kld records its checksum in the workload. */
static bool describe(const RaRequest *request, cJSON *answer, GError **error)
{
    g_auto(Job) job = {0};
    if (!read_job(request, &job, error))
        return false;
    if (job.capture->pdata[0]) {
        if (!ra_answer_add_program(answer, job.capture, error))
            return false;
        ra_answer_add_command(answer, "commands", job.capture);
    }
    ra_answer_add_command(answer, "commands", job.compare);
    return ra_answer_add_inputs(answer, "software", request->settings, "code", error);
}

static bool launch(const RaRequest *request, cJSON *answer, GError **error)
{
    g_auto(Job) job = {0};
    g_autofree char *record = g_build_filename(request->folder, "kld.json", NULL);
    if (!read_job(request, &job, error))
        return false;
    bool ok = (!job.capture->pdata[0] || ra_tool_run(request, job.capture, NULL, NULL, error)) &&
              ra_tool_run(request, job.compare, record, NULL, error);
    if (!job.keeps_capture)
        ra_path_remove_all(job.capture_path);
    ra_answer_add_file(answer, record);
    return ok || ra_tail_append_to_error(request->log, error);
}

int main(int argc, G_GNUC_UNUSED char **argv)
{
    static const char *const settings[] = {"reference", "capture", "keep", "args", "code", NULL};
    static const RaPlugin plugin = {
        .summary = "KL divergence from saved reference logits, with reproaudit kld.",
        .settings = settings,
        .describe = describe,
        .launch = launch,
    };
    return ra_plugin_main(&plugin, argc);
}
