#include "cli/run/single_run.h"

#include "cli/output.h"
#include "report/pages/single_run.h"

typedef struct {
    const RaRun *run;
    const char *record_text;
} SingleRun;

static void write_record(const void *result, GString *out)
{
    g_string_append(out, ((const SingleRun *)result)->record_text);
}

static RaBlock *build_page(const void *result, G_GNUC_UNUSED RaMedium medium)
{
    return ra_single_run_page(((const SingleRun *)result)->run);
}

static bool lacks_evidence(const RaRun *run)
{
    for (guint i = 0; i < run->quantities->len; i++)
        if (!ra_quantity_is_finite(run->quantities->pdata[i]))
            return true;
    return run->failures->len > 0;
}

RaExit ra_single_run_print(const RaRun *run, const char *record_text, const char *format,
                           GError **error)
{
    static const RaReportType type = {
        .page = build_page,
        .json = write_record,
        .pipe_format = RA_OUTPUT_JSON,
        .is_data_file = true,
    };
    g_auto(RaOutputs) outputs = {.type = &type};
    if (format)
        outputs.format = g_strdup(g_ascii_strcasecmp(format, "text") == 0 ? "text" : "json");
    if (!ra_outputs_check(&outputs, error) ||
        !ra_outputs_write(&outputs, &(SingleRun){run, record_text}, error))
        return RA_EXIT_ERROR;
    return lacks_evidence(run) ? RA_EXIT_UNDECIDED : RA_EXIT_OK;
}
