/* reproaudit-plugin-kld: reproaudit kld, on saved logits or on those that a command captures. */
#include "base/os/folder.h"
#include "base/os/own_program.h"
#include "base/os/tail.h"
#include "plugins/tool.h"

typedef struct {
    GPtrArray *capture; /* with no words if the model is saved logits */
    GPtrArray *compare;
    char *captured;
    bool keeps;
} Work;

static void clear_work(Work *work)
{
    g_clear_pointer(&work->capture, g_ptr_array_unref);
    g_clear_pointer(&work->compare, g_ptr_array_unref);
    g_free(work->captured);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Work, clear_work)

static bool check_exists(const char *path, const char *what, GError **error)
{
    if (!path)
        return ra_fail(error, "it needs %s", what);
    return g_file_test(path, G_FILE_TEST_EXISTS) ||
           ra_fail(error, "%s: there is no such file", path);
}

static bool read_work(const RaRequest *request, Work *work, GError **error)
{
    static const char *const reserved[] = {"--format", "-o", "--output", NULL};
    work->capture = ra_command_new(NULL);
    work->captured = g_build_filename(request->folder, "logits", NULL);
    const RaPlaceholder placeholders[] = {
        {"{model}", request->model}, {"{output}", work->captured}, {0}};
    if (!ra_command_add_setting(work->capture, request->settings, "capture", error) ||
        !ra_command_expand(work->capture, placeholders, error))
        return false;
    bool captures = work->capture->pdata[0];
    const char *reference = captures ? NULL : request->reference;
    if (!ra_json_read_text(request->settings, "reference", &reference, error) ||
        !ra_json_read_switch(request->settings, "keep", &work->keeps, error) ||
        !check_exists(reference, "a \"reference\": the saved logits to compare with", error) ||
        (!captures &&
         !check_exists(request->model, "a \"capture\", or logits as the model", error)))
        return false;
    g_autofree char *program = ra_own_sibling("reproaudit");
    work->compare = ra_command_new(program);
    ra_command_add(work->compare, "kld", "--format", "json", NULL);
    bool ok = ra_command_add_args(work->compare, request->settings, reserved, error);
    ra_command_add(work->compare, "--", reference, captures ? work->captured : request->model,
                   NULL);
    return ok;
}

/* The reference is no input to hash, since kld itself puts its checksum into the workload. */
static bool describe(const RaRequest *request, cJSON *answer, GError **error)
{
    g_auto(Work) work = {0};
    if (!read_work(request, &work, error))
        return false;
    if (work.capture->pdata[0]) {
        if (!ra_answer_program(answer, work.capture, error))
            return false;
        ra_answer_command(answer, "commands", work.capture);
    }
    ra_answer_command(answer, "commands", work.compare);
    return ra_answer_inputs(answer, "software", request->settings, "code", error);
}

static bool launch(const RaRequest *request, cJSON *answer, GError **error)
{
    g_auto(Work) work = {0};
    g_autofree char *record = g_build_filename(request->folder, "kld.json", NULL);
    if (!read_work(request, &work, error))
        return false;
    bool ok = (!work.capture->pdata[0] || ra_tool_run(request, work.capture, NULL, NULL, error)) &&
              ra_tool_run(request, work.compare, record, NULL, error);
    if (!work.keeps)
        ra_folder_remove(work.captured);
    ra_answer_file(answer, record);
    return ok || ra_tail_quote(request->log, error);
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
    return ra_plugin_serve(&plugin, argc);
}
