#include "judge/core/suite.h"

#include <math.h>

RaSuite *ra_suite_new(void)
{
    RaSuite *suite = g_new(RaSuite, 1);
    *suite =
        (RaSuite){.members = g_ptr_array_new(), .tasks = g_ptr_array_new(), .outcome = RA_PASS};
    return suite;
}

void ra_suite_free(RaSuite *suite)
{
    g_ptr_array_unref(suite->members);
    g_ptr_array_unref(suite->tasks);
    g_free(suite);
}

bool ra_suite_has_parts(const RaSuite *suite)
{
    return suite->members->len > 1 || suite->tasks->len > 1;
}

const RaAlignedQuantity *ra_suite_lead(const RaSuite *suite)
{
    return suite->total ? suite->total : suite->members->pdata[0];
}

bool ra_is_part_of_suite(const RaAlignedQuantity *quantity)
{
    const RaSuite *suite = quantity->suite;
    return suite && ra_suite_has_parts(suite) && quantity != suite->total;
}

double ra_suite_flip_rate(const RaSuite *suite)
{
    const RaPooledResult *pooled = &suite->pooled;
    return pooled->paired_items > 0
               ? (double)(pooled->lower + pooled->higher) / pooled->paired_items
               : NAN;
}

RaSuitePlace ra_suite_place(const RaAlignedQuantity *quantity)
{
    for (guint i = 0; i < quantity->samples.count; i++)
        if (quantity->samples.of_run[i]->suite.name)
            return quantity->samples.of_run[i]->suite;
    return (RaSuitePlace){0};
}

const char *ra_score_metric(const RaAlignedQuantity *score)
{
    return ra_key_metric(&score->samples.of_run[0]->key);
}

char *ra_suite_identity(const RaAlignedQuantity *score)
{
    const char *arm = score->samples.of_run[0]->key.arm;
    return g_strjoin("\x1f", ra_suite_place(score).name, ra_score_metric(score), arm, NULL);
}
