/* How many quantities are deterministic or noisy, and on what evidence. */
#include "report/pages/verdict/sections/sections.h"

#include "report/pages/verdict/sections/groups.h"
#include "report/text/phrase.h"

static guint hash_evidence(const void *pointer)
{
    const RaAlignedQuantity *quantity = pointer;
    return quantity->class_evidence.identical_launches * 16 + quantity->class_evidence.reason;
}

static gboolean have_same_evidence(const void *left, const void *right)
{
    const RaAlignedQuantity *a = left;
    const RaAlignedQuantity *b = right;
    RaClassEvidence of_a = a->class_evidence;
    RaClassEvidence of_b = b->class_evidence;
    return a->class == b->class && of_a.basis == of_b.basis && of_a.reason == of_b.reason &&
           of_a.identical_launches == of_b.identical_launches &&
           (of_a.reason != RA_BECAUSE_KIND || a->info.kind == b->info.kind);
}

static int by_class_and_basis(const void *left, const void *right)
{
    const RaAlignedQuantity *a = ra_first_in_group(left);
    const RaAlignedQuantity *b = ra_first_in_group(right);
    if (a->class != b->class)
        return (int)a->class - (int)b->class;
    return (int)a->class_evidence.basis - (int)b->class_evidence.basis;
}

void ra_classes_section(const RaVerdict *verdict, RaBlock *parent)
{
    if (verdict->quantities->len == 0)
        return;
    RaCounts counts = ra_verdict_counts(verdict);
    ra_add_heading(parent, "Deterministic or noisy");
    RaBlock *totals =
        ra_add_paragraph(parent, "%s: %u deterministic and %u noisy.",
                         ra_phrase_count(verdict->quantities->len, "quantity", "quantities").text,
                         counts.deterministic, counts.noisy);
    if (verdict->ignored->len > 0) {
        g_autoptr(GString) names = g_string_new(NULL);
        ra_append_names(names, verdict->ignored);
        ra_add_text(totals, RA_PLAIN, " Left out: %s.", names->str);
    }
    g_autoptr(GPtrArray) groups =
        ra_group_quantities(verdict->quantities, hash_evidence, have_same_evidence);
    g_ptr_array_sort(groups, by_class_and_basis);
    RaPageTable *table = ra_add_table(parent, (RaColumn[]){{"quantities", RA_RIGHT},
                                                           {"class", RA_LEFT},
                                                           {"basis of class", RA_LEFT},
                                                           {"because", RA_LEFT},
                                                           {0}});
    for (guint i = 0; i < groups->len; i++) {
        const GPtrArray *group = groups->pdata[i];
        const RaAlignedQuantity *first = group->pdata[0];
        ra_add_cell_printf(table, "%u", group->len);
        ra_add_cell(table, ra_class_words[first->class]);
        ra_add_cell(table, ra_basis_words[first->class_evidence.basis]);
        ra_add_cell(table, ra_phrase_class_evidence(first).text);
    }
}
