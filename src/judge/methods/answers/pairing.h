/* Pairs each answer with the first run's first answer to the same prompt. */
#pragma once

#include "record/run.h"

typedef struct {
    const RaAnswer *first;
    const RaAnswer *later; /* from another run, or a repeat in the first */
    guint run;             /* of `later` */
    bool has_changed;
    RaParting parting;
    bool is_sampled[2]; /* `first` and `later`; set by ra_compare_answers() */
} RaAnswerPair;

/* Answers of one run that have the same fault. */
typedef struct {
    guint count;
    guint unscored_count;
    const RaAnswer *example;
} RaAnswerFault;

typedef struct {
    RaAnswerFault missing;        /* the first run has them and this run does not */
    RaAnswerFault extra;          /* the other way round */
    RaAnswerFault lost_in_repeat; /* some of the run's labelled repeats lack them */
    RaAnswerFault duplicated;     /* given again, with no label */
    RaAnswerFault other_prompt;   /* the id is the same, and the prompt is not */
} RaPairingFaults;

/* Appends an RaAnswerPair to `pairs` for each answer of runs[run] that has a partner, unless one of
 * the two failed. For run 0, those are its repeats. */
RaPairingFaults ra_pair_answers(const RaRun *const *runs, guint run, GArray *pairs);

void ra_add_answer_fault(RaAnswerFault *fault, const RaAnswer *answer);
