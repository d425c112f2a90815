/* The reports of a rerun. */
#pragma once

#include "document/document.h"
#include "judge/rerun/reproduction.h"
#include "report/text/explain.h"

RaBlock *ra_rerun_page(const RaReproduction *reproduction, RaMedium medium);
void ra_rerun_write_json(const RaReproduction *reproduction, GString *out);

RaExplanation ra_explain_rerun(const RaReproduction *reproduction);

/* A claim in words. The caller frees the texts with ra_claim_words_clear(). */
typedef struct {
    char *claim;     /* "q4 is faster than f16" */
    char *published; /* "+45.1%", a decision or a system */
    char *repeated;
    const char *outcome; /* "held", "failed" or "undecided" */
} RaClaimWords;

RaClaimWords ra_claim_words(const RaReproduction *reproduction, const RaClaim *claim);
void ra_claim_words_clear(RaClaimWords *words);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaClaimWords, ra_claim_words_clear)

/* "identical", "reproduced", "diverged", "not_compared" and so on. */
const char *ra_rerun_outcome_word(const RaAlignedQuantity *quantity);

/* The quantity's name, with its group's if that has one: "head: ppl". The caller frees it. */
char *ra_name_in_group(const RaRunGroup *group, const char *name);

/* An audit's notes are about noise and interleaving, which the reader of a rerun cannot act on. */
bool ra_rerun_shows_finding(const RaFinding *finding);
