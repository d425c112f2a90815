#include "report/comparison/page.h"

#include "report/comparison/summary.h"

RaBlock *ra_comparison_page(const RaComparison *comparison, G_GNUC_UNUSED RaMedium medium)
{
    RaBlock *page = ra_document_new("Comparison");
    g_autofree char *reason = ra_comparison_reason(comparison);
    ra_add_paragraph(page, "%s", reason ? reason : "");
    return page;
}
