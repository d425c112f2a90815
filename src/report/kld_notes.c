#include "report/kld_report.h"

#include "base/number.h"

#include <math.h>

static const char *const side_words[RA_SIDES] = {"reference", "candidate"};

G_GNUC_PRINTF(2, 3) static void note(GPtrArray *notes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static void note_checks(const RaKld *kld, GPtrArray *notes)
{
    const RaWindowMatch *match = kld->match;
    if (match->evidence == RA_TOKENS_UNCHECKED)
        note(notes, "Nothing in the files shows that the two models saw the same tokens.");
    if (match->evidence == RA_TOKENS_START)
        note(notes, "The tokens agree at the start of the text, and could not be checked further.");
    if (kld->hashes_skipped > 0)
        note(notes, "The files were not checked against their manifest's hashes.");
    if (kld->summary.targets == 0)
        note(notes, "Perplexity and Δp need the token ids: give --tokens.");
    if (isnan(kld->summary.mean.stderr_))
        note(notes, "There are too few positions for an interval.");
    else if (match->stride == 0 && match->pairs->len > 1)
        note(notes, "The interval takes the windows not to overlap. If they do, give --stride.");
}

static void note_side(const RaKld *kld, RaSide side, GPtrArray *notes)
{
    const RaKldSummary *summary = &kld->summary;
    const RaCapture *capture = kld->captures[side];
    const RaWindow *window = ra_capture_window(capture, 0);
    const char *word = side_words[side];
    if (capture->windows.positions > kld->match->positions)
        note(notes, "Of the %s's %s rows, %s were compared, from position %u of the first window.",
             word, ra_number_count(capture->windows.positions).text,
             ra_number_count(kld->match->positions).text,
             ra_window_match_pair(kld->match, 0)->first_position);
    if (window->width > kld->match->vocabulary) {
        double most = summary->max_padding[side];
        g_autofree char *held = isinf(most)
                                    ? g_strdup("values that are not numbers")
                                    : g_strdup_printf("at most %.2g of a row's probability", most);
        note(notes, "The %s's %s columns were cut to %s. The rest held %s.", word,
             ra_number_count(window->width).text, ra_number_count(kld->match->vocabulary).text,
             held);
    }
    if (window->dtype == RA_DTYPE_F64)
        note(notes, "The %s's F64 logits were rounded to F32.", word);
    if (isinf(summary->perplexities[side].value))
        note(notes, "The %s masks a token of the text, so its perplexity is infinite.", word);
    if (summary->bias.clamped_targets[side] > 0)
        note(notes, "The %s's file clamps %s of the %s next tokens, so its perplexity is too low.",
             word, ra_number_count(summary->bias.clamped_targets[side]).text,
             ra_number_count(summary->targets).text);
}

static void note_clamp(const RaKldSummary *summary, GPtrArray *notes)
{
    RaLlamaBias means = summary->bias.means;
    note(
        notes,
        "llama.cpp's files keep up to %.3g nats below the top token, and its sum leaves out tokens "
        "under e^%g, here %.2g of the reference's probability. Allowing for what the candidate "
        "gives those tokens moves the mean by %+.2g to %.6g, a lower bound on the true one.",
        summary->bias.code_range, RA_KLD_CUTOFF, means.mass_left_out,
        means.lower_bound - summary->mean.value, means.lower_bound);
    if (means.mass_clamped > 0)
        note(
            notes,
            "The candidate's file clamps tokens that hold %.2g of the reference's probability. The "
            "mean is too low by that much for each nat that they truly lie below the clamp.",
            means.mass_clamped);
}

GPtrArray *ra_kld_notes(const RaKld *kld)
{
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    note_checks(kld, notes);
    if (kld->summary.has_llama_base)
        note_clamp(&kld->summary, notes);
    for (RaSide side = 0; side < RA_SIDES; side++)
        note_side(kld, side, notes);
    return notes;
}
