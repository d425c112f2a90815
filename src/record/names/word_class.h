/* The part that a word plays in the name of a quantity. words/kinds.def lists the words. */
#pragma once

typedef enum {
    RA_WORD_NONE,    /* there is no word: the start or the end of a key */
    RA_WORD_UNKNOWN, /* probably a task, a model or an arm, but it may be the metric */

    /* Words that can be the head, which is the word that says what the number is. */
    RA_WORD_METRIC,    /* accuracy, latency */
    RA_WORD_EVERYDAY,  /* time, memory: a metric, or part of a task's name */
    RA_WORD_HINT,      /* peak, size */
    RA_WORD_TIME_UNIT, /* ms */
    RA_WORD_BYTE_UNIT, /* kib */
    RA_WORD_PER_TIME,  /* per_second */
    RA_WORD_QUALITY,   /* toxicity, success */
    RA_WORD_FAILURE,   /* errors, timeout */
    RA_WORD_WORK,      /* tokens, requests */
    RA_WORD_SCORE,     /* score */
    RA_WORD_SHARE,     /* rate, pct */
    RA_WORD_COUNT,     /* count, num */
    RA_WORD_SPEEDUP,   /* speedup */
    RA_WORD_BENCHMARK, /* mmlu: stands for its score only if nothing else does */

    /* Words that modify the head. */
    RA_WORD_SIGNED,    /* delta, log */
    RA_WORD_ABSOLUTE,  /* abs */
    RA_WORD_SPREAD,    /* std */
    RA_WORD_NEGATION,  /* non */
    RA_WORD_REVERSAL,  /* free, saved: the metric's direction no longer applies */
    RA_WORD_QUALIFIER, /* with, at: the words after it are a condition */

    /* Words that say nothing about the direction. */
    RA_WORD_SUBJECT, /* math, judge: what a score is for */
    RA_WORD_STAGE,   /* eval, prefill, base: which part or variant was measured */
    RA_WORD_FILLER,  /* mean, p99, int8 */
} RaWordClass;
