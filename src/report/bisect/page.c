#include "report/bisect/report.h"

#include "base/number.h"
#include "base/text.h"
#include "git/repository.h"
#include "report/text/phrase.h"

#include <math.h>

enum { MAX_SUBJECT_IN_TABLE = 40 };

static void add_step(const RaBisection *bisection, const RaStep *step, RaPageTable *table)
{
    static const RaStyle styles[] = {[RA_STEP_GOOD] = RA_GOOD,
                                     [RA_STEP_BAD] = RA_BAD,
                                     [RA_STEP_UNDECIDED] = RA_WARNING,
                                     [RA_STEP_NOT_BUILT] = RA_WARNING,
                                     [RA_STEP_NOT_MEASURED] = RA_WARNING};
    g_autofree char *outcome =
        g_strdelimit(g_strdup(ra_step_outcome_words[step->outcome]), "_", ' ');
    g_autofree char *subject =
        ra_text_shorten(g_hash_table_lookup(bisection->subjects, step->head), MAX_SUBJECT_IN_TABLE);
    ra_add_cell_printf(table, "%u %s", step->number, ra_step_kind_words[step->kind]);
    ra_add_cell_printf(table, "%.*s", RA_SHORT_HASH, step->head);
    ra_add_cell_printf(table, "%.*s", RA_SHORT_HASH, step->base);
    ra_add_styled_cell(table, styles[step->outcome], outcome);
    ra_add_cell(table, isfinite(step->change) ? ra_phrase_signed_percent(step->change).text : "");
    ra_add_cell(table, ra_phrase_range(step->interval).text);
    ra_add_cell(table, step->rounds > 0 ? ra_number_count(step->rounds).text : "");
    ra_add_cell(table, subject);
}

static void add_steps(const RaBisection *bisection, RaBlock *page)
{
    ra_add_heading(page, "Steps");
    RaPageTable *table = ra_add_table(page, (RaColumn[]){{"step", RA_LEFT},
                                                         {"commit", RA_LEFT},
                                                         {"against", RA_LEFT},
                                                         {"outcome", RA_LEFT},
                                                         {"change", RA_RIGHT},
                                                         {"interval", RA_RIGHT | RA_OPTIONAL},
                                                         {"rounds", RA_RIGHT | RA_OPTIONAL},
                                                         {"subject", RA_OPTIONAL},
                                                         {0}});
    for (guint i = 0; i < bisection->steps->len; i++)
        add_step(bisection, bisection->steps->pdata[i], table);
    RaBlock *note = ra_add_block(page, RA_BLOCK_PARAGRAPH);
    const RaStep *second = bisection->steps->len > 1 ? bisection->steps->pdata[1] : NULL;
    if (bisection->followed)
        ra_add_text(note, RA_PLAIN, "Changes are those of %s. ", bisection->followed->short_name);
    if (second && second->kind == RA_STEP_SEARCH && isfinite(second->threshold))
        ra_add_text(note, RA_PLAIN,
                    "The search calls a commit bad beyond %s, about half of the change between "
                    "the ends. The other steps use your tolerance. ",
                    ra_number_percent(second->threshold).text);
    ra_add_text(note, RA_PLAIN, "Each step's records and report are in the output folder, under ");
    ra_add_text(note, RA_CODE, "steps/");
    ra_add_text(note, RA_PLAIN, ".");
}

static void add_candidates(const RaBisection *bisection, RaBlock *page)
{
    const GPtrArray *candidates = bisection->candidates;
    if (candidates->len < 2 || candidates->len > RA_MAX_LISTED_CANDIDATES)
        return;
    ra_add_heading(page, "Candidates");
    for (guint i = 0; i < candidates->len; i++) {
        g_autofree char *commit = ra_describe_commit(bisection, candidates->pdata[i]);
        ra_add_item(page, "%s", commit);
    }
}

static void add_skipped(const RaBisection *bisection, RaBlock *page)
{
    bool has_heading = false;
    for (guint i = 1; i < bisection->steps->len; i++) {
        const RaStep *step = bisection->steps->pdata[i];
        if (!step->error)
            continue;
        if (!has_heading)
            ra_add_heading(page, "Skipped");
        has_heading = true;
        ra_add_excerpt(ra_add_item(page, "Step %u: ", step->number), step->error);
    }
}

RaBlock *ra_bisection_page(const RaBisection *bisection, RaMedium medium)
{
    RaDecision decision = ra_bisection_decision(bisection);
    const char *word = ra_decision_word(RA_GATE, decision);
    g_auto(RaExplanation) explanation = ra_explain_bisection(bisection);
    RaBlock *page = ra_document_new("Bisection: %s", word);
    RaBlock *banner = ra_add_banner(page, "Bisection", ra_decision_style(decision), word);
    ra_add_paragraph(banner, "%s", explanation.reason->str);
    ra_add_next_step(banner, "%s", explanation.next_step->str);
    add_candidates(bisection, page);
    add_steps(bisection, page);
    if (medium != RA_FOR_TERMINAL) /* the terminal showed each as it happened */
        add_skipped(bisection, page);
    return page;
}
