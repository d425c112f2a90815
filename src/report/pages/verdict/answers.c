#include "report/pages/verdict/answers.h"

#include "base/number.h"
#include "base/text.h"
#include "report/text/phrase.h"

#include <math.h>

#define MARK "▶"

enum { MAX_GROUPS = 8, MAX_TERMINAL_PAIRS = 3, MAX_ID_CHARACTERS = 24 };

/* "head", or "gsm8k, run2, concurrency 8". The caller frees it. */
static char *name_of(const RaVerdict *verdict, const char *task, guint run, const char *label)
{
    return g_strconcat(task ? task : "", task ? ", " : "", verdict->run_labels[run],
                       label ? ", " : "", label ? label : "", NULL);
}

static RaPhrase phrase_nats(double nats)
{
    return isnan(nats) ? ra_phrase("n/a") : ra_phrase("%.*f", fabs(nats) < 0.1 ? 4 : 2, nats);
}

static RaPhrase first_difference(const RaAnswerGroup *group)
{
    if (!isnan(group->first_token))
        return ra_phrase("token %g", group->first_token);
    return isnan(group->first_character) ? ra_phrase("n/a")
                                         : ra_phrase("character %g", group->first_character);
}

static void add_groups(const RaVerdict *verdict, RaBlock *parent)
{
    const GArray *groups = verdict->answers->groups;
    RaPageTable *table = ra_add_table(parent, (RaColumn[]){{"answers of", RA_LEFT},
                                                           {"changed", RA_RIGHT},
                                                           {"first difference", RA_RIGHT},
                                                           {"largest margin", RA_RIGHT},
                                                           {"gap", RA_RIGHT | RA_OPTIONAL},
                                                           {"kind", RA_LEFT},
                                                           {0}});
    for (guint i = 0; i < MIN(groups->len, MAX_GROUPS); i++) {
        const RaAnswerGroup *group = &g_array_index(groups, RaAnswerGroup, i);
        g_autofree char *name = name_of(verdict, group->task, group->run, group->label);
        const char *cause =
            group->cause > RA_ANSWERS_NEAR_TIES ? ra_answer_cause_word(group->cause) : NULL;
        ra_add_cell(table, name);
        ra_add_cell_printf(table, "%s of %s", ra_number_count(group->sums.changed).text,
                           ra_number_count(group->sums.compared).text);
        ra_add_cell(table, first_difference(group).text);
        ra_add_cell(table, phrase_nats(group->sums.largest_margin).text);
        ra_add_cell(table, phrase_nats(ra_answer_gap(&group->sums)).text);
        ra_add_cell_printf(table, cause ? "%s (%s)" : "%s%s", ra_answer_kind_word(group->cause),
                           cause ? cause : "");
    }
    RaBlock *note = ra_add_paragraph(parent, "The first difference is a median.");
    if (!isnan(g_array_index(groups, RaAnswerGroup, 0).first_token))
        ra_add_text(note, RA_PLAIN,
                    " The margin is the lead of %s's token there, and the gap is the mean "
                    "difference in log-probability before it, both in nats.",
                    verdict->run_labels[0]);
    if (groups->len > MAX_GROUPS)
        ra_add_text(note, RA_PLAIN, " --format json has %s.",
                    ra_phrase_count(groups->len - MAX_GROUPS, "more row", "more rows").text);
}

/* A line break is often the very difference, so it is shown. */
static void add_text_cell(RaPageTable *table, GString *text)
{
    g_string_replace(text, "\n", "↵", 0);
    ra_add_cell(table, text->str);
}

static void add_answer_cell(RaPageTable *table, const char *lead_in, const char *ending)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s" MARK "%s", lead_in, *ending ? ending : "(end)");
    add_text_cell(table, text);
}

static void add_prompt_cell(const RaVerdict *verdict, const RaAnswerPair *pair, RaPageTable *table)
{
    const RaAnswer *first = pair->first;
    g_autoptr(GString) text = g_string_new(NULL);
    if (g_strcmp0(first->id, first->prompt_digest) != 0 || !first->prompt) {
        g_autofree char *id = ra_text_shorten(first->id, MAX_ID_CHARACTERS);
        g_string_append_printf(text, "%s%s", id, first->prompt ? ": " : "");
    }
    g_string_append(text, first->prompt ? first->prompt : "");
    if (verdict->answers->groups->len > 1) {
        g_autofree char *name = name_of(verdict, first->task, pair->run, pair->later->label);
        g_string_append_printf(text, " (%s)", name);
    }
    add_text_cell(table, text);
}

static void add_pairs(const RaVerdict *verdict, guint count, RaBlock *parent)
{
    const GPtrArray *shown = verdict->answers->shown;
    bool has_margins = !isnan(((const RaAnswerPair *)shown->pdata[0])->parting.margin);
    bool is_one_run = verdict->run_count == 2;
    for (guint i = 0; i < count; i++)
        is_one_run &= ((const RaAnswerPair *)shown->pdata[i])->run == 1;
    RaPageTable *table = ra_add_table(parent, (RaColumn[]){{"prompt", RA_LEFT}, {0}});
    ra_add_column(table, verdict->run_labels[0], RA_LEFT);
    ra_add_column(table, is_one_run ? verdict->run_labels[1] : "other answer", RA_LEFT);
    if (has_margins)
        ra_add_column(table, "margin", RA_RIGHT);
    for (guint i = 0; i < count; i++) {
        const RaAnswerPair *pair = shown->pdata[i];
        add_prompt_cell(verdict, pair, table);
        add_answer_cell(table, pair->parting.lead_in, pair->parting.first_ending);
        add_answer_cell(table, pair->parting.lead_in, pair->parting.later_ending);
        if (has_margins)
            ra_add_cell(table, phrase_nats(pair->parting.margin).text);
    }
    ra_add_paragraph(parent, MARK " marks the first difference. These pairs %s.",
                     has_margins ? "have the widest margins" : "differ soonest");
}

void ra_add_answers(const RaVerdict *verdict, RaMedium medium, RaBlock *parent)
{
    const RaAnswerComparison *answers = verdict->answers;
    if (!answers || answers->changed == 0)
        return;
    RaBlock *section = ra_add_block(parent, RA_BLOCK_SECTION);
    section->id = "answers";
    ra_add_heading(section, "Answers that changed");
    add_groups(verdict, section);
    guint count =
        MIN(answers->shown->len, medium == RA_FOR_TERMINAL ? MAX_TERMINAL_PAIRS : G_MAXUINT);
    if (count > 0)
        add_pairs(verdict, count, section);
}
