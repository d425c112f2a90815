#include "cli/comparing.h"

#include "report/comparison/data.h"
#include "report/comparison/page.h"

static RaBlock *build_page(const void *comparison, RaMedium medium)
{
    return ra_comparison_page(comparison, medium);
}

static void write_json(const void *comparison, GString *out)
{
    ra_comparison_write_json(comparison, out);
}

static void write_csv(const void *comparison, GString *out)
{
    ra_comparison_write_csv(comparison, out);
}

const RaReportType ra_comparison_report = {
    .page = build_page, .json = write_json, .csv = write_csv};

RaExit ra_comparison_output_write(const RaOutputs *outputs, const RaComparison *comparison,
                                  GError **error)
{
    if (!ra_outputs_write(outputs, comparison, error))
        return RA_EXIT_ERROR;
    if (comparison->shares_nothing)
        return RA_EXIT_UNDECIDED;
    return ra_comparison_is_satisfied(comparison) ? RA_EXIT_OK : RA_EXIT_CHANGED;
}
