#include "report/text/conclusion.h"

#include "base/text.h"

const char *ra_relation_words(RaKind kind, RaArmOrder order)
{
    static const struct {
        RaKind kind;
        const char *lower;
        const char *higher;
    } relations[] = {
        {RA_KIND_THROUGHPUT, "is slower than", "is faster than"},
        {RA_KIND_LATENCY, "is faster than", "is slower than"},
        {RA_KIND_LOAD_TIME, "loads faster than", "loads slower than"},
        {RA_KIND_MEMORY, "takes less memory than", "takes more memory than"},
        {RA_KIND_SIZE, "is smaller than", "is larger than"},
        {RA_KIND_SCORE, "scores lower than", "scores higher than"},
        {RA_KIND_PERPLEXITY, "has lower perplexity than", "has higher perplexity than"},
    };
    if (order == RA_ARM_EQUAL)
        return "equals";
    for (size_t i = 0; i < G_N_ELEMENTS(relations); i++)
        if (relations[i].kind == kind)
            return order == RA_ARM_LOWER ? relations[i].lower : relations[i].higher;
    return order == RA_ARM_LOWER ? "is lower than" : "is higher than";
}

char *ra_conclusion_text(const RaVerdict *verdict, const RaAlignedQuantity *derived)
{
    GString *text = g_string_new(NULL);
    for (RaArmOrder order = 0; order < RA_ARM_UNKNOWN; order++) {
        g_autoptr(GPtrArray) labels = g_ptr_array_new();
        for (guint run = 0; run < verdict->run_count; run++)
            if (ra_arm_order(derived, run) == order)
                g_ptr_array_add(labels, (char *)verdict->run_labels[run]);
        if (labels->len == 0)
            continue;
        g_string_append_printf(
            text, "%s %s %s in ", text->len == 0 ? derived->arms.candidate_label : ", but",
            ra_relation_words(derived->info.kind, order), derived->arms.reference_label);
        if (derived->audit.conclusion_held)
            g_string_append(text, verdict->run_count == 2 ? "both runs" : "all runs");
        else
            ra_text_append_list(text, labels);
    }
    return g_string_free(text, FALSE);
}
