#include "bundle/answers.h"

#include "formats/record/record.h"

static const char *keep_digest(GStringChunk *strings, const RaAnswer *answer)
{
    g_autofree char *digest = ra_answer_digest(answer);
    return digest ? g_string_chunk_insert(strings, digest) : NULL;
}

static bool is_shown(const RaAnswerComparison *answers, const RaAnswer *answer)
{
    for (guint i = 0; answers && i < answers->shown->len; i++)
        if (((const RaAnswerPair *)answers->shown->pdata[i])->first == answer)
            return true;
    return false;
}

void ra_write_record_without_text(const RaVerdict *verdict, guint run, const char *id, GString *out)
{
    const RaAnswerComparison *answers = verdict->answers;
    const GArray *whole = verdict->runs[run]->answers;
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 14);
    g_autoptr(GArray) reduced = g_array_sized_new(FALSE, FALSE, sizeof(RaAnswer), whole->len);
    for (guint i = 0; i < whole->len; i++) {
        const RaAnswer *from = &g_array_index(whole, RaAnswer, i);
        RaAnswer answer = *from;
        answer.digest = keep_digest(strings, from);
        answer.is_blank = ra_answer_is_blank(from);
        answer.prompt = is_shown(answers, from) ? from->prompt : NULL;
        answer.text = NULL;
        answer.parting = NULL;
        g_array_append_val(reduced, answer);
    }
    for (guint i = 0; answers && i < answers->pairs->len; i++) {
        RaAnswerPair *pair = &g_array_index(answers->pairs, RaAnswerPair, i);
        bool is_known = (pair->first->text && pair->later->text) || pair->later->parting;
        if (pair->run != run || !is_known ||
            !(pair->has_changed || pair->parting.shared_tokens > 0))
            continue;
        RaAnswer *answer =
            &g_array_index(reduced, RaAnswer, pair->later - &g_array_index(whole, RaAnswer, 0));
        answer->parting = &pair->parting;
        answer->first_digest = keep_digest(strings, pair->first);
    }
    RaRun copy = *verdict->runs[run]; /* it borrows all else */
    copy.id = id;
    copy.answers = reduced;
    ra_record_write(&copy, out);
}
