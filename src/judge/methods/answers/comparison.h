/* How generated answers changed between runs, and why. docs/answers.md gives the rules. */
#pragma once

#include "judge/methods/answers/pairing.h"

/* From the least to the most serious. */
typedef enum {
    RA_ANSWERS_IDENTICAL,
    RA_ANSWERS_NEAR_TIES,
    RA_ANSWERS_SAMPLED,
    RA_ANSWERS_UNEXPLAINED,
    RA_ANSWERS_OTHER_MODEL,
    RA_ANSWERS_OTHER_SAMPLER,
    RA_ANSWERS_OTHER_TEMPLATE,
    RA_ANSWERS_OTHER_PROMPTS,
} RaAnswerCause;

/* The "kind" and the "cause" in JSON reports. Several causes are of one kind. */
const char *ra_answer_kind_word(RaAnswerCause cause);
const char *ra_answer_cause_word(RaAnswerCause cause);

/* The most that arithmetic is taken to explain, in nats. */
typedef struct {
    double margin;
    double gap;
} RaTieLimits;

/* Sums over pairs. In the arrays, 0 is the first answer of each pair and 1 the later. */
typedef struct {
    guint compared;
    guint changed;
    guint unexplained; /* changed, with no log-probabilities that show how close it was */
    guint beyond_list; /* those of them in which a list of likeliest tokens was too short */
    guint other_prompts;
    guint other_lengths; /* the server counted another number of tokens in the prompt */
    guint sampled[2];    /* the request asked for sampling */
    double tokens[2];
    double off_top[2];
    double shared_tokens;
    double gap_sum;
    double largest_margin; /* the first answer's; NaN if there is none */
    double largest_either_margin;
} RaAnswerSums;

/* The answers of one task and one label in one run. Sampled and greedy ones are kept apart, so
 * that the first do not excuse the second. */
typedef struct {
    const char *task;
    const char *label;
    guint run;
    bool is_scored;
    RaAnswerSums sums;
    double first_token;     /* the median position of the first difference, from 1; or NaN */
    double first_character; /* the same in characters */
    RaAnswerCause cause;
} RaAnswerGroup;

typedef struct {
    GArray *pairs;    /* RaAnswerPair */
    GArray *groups;   /* RaAnswerGroup, the most serious first */
    GPtrArray *shown; /* the most telling of the pairs, with their excerpts */
    RaTieLimits limits;

    /* Each of the first run's answers counts once, however many it is compared with. */
    guint compared;
    guint changed;
    RaAnswerCause cause; /* the most serious */

    GStringChunk *strings;
} RaAnswerComparison;

/* Takes `pairs`. is_sampled[run] says that the run's settings ask for sampling. */
RaAnswerComparison *ra_compare_answers(GArray *pairs, const bool *is_sampled, RaTieLimits limits);
void ra_answer_comparison_free(RaAnswerComparison *comparison);

/* The mean absolute difference between the log-probabilities of shared tokens, or NaN. */
double ra_answer_gap(const RaAnswerSums *sums);

/* The side that samples when the other does not: 0 for the first and 1 for the later; or -1. */
int ra_sampling_side(const RaAnswerSums *sums);
