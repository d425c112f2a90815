/* Scores over items that are judged together, such as MMLU's subjects and their total. A score that
 * is in no suite is judged as a suite of one. */
#pragma once

#include "judge/core/quantity.h"

/* What two runs show about a suite's tasks, pooled. */
typedef struct {
    guint earlier_run; /* of several runs, the two that gave the worst outcome */
    guint later_run;
    double earlier_value;
    double later_value;
    double tolerance; /* as a fraction of the first run's value */

    guint items;        /* 0 if unknown */
    guint paired_items; /* those whose outcomes are known */
    guint lower;        /* of them, those whose outcome fell */
    guint higher;

    RaTestResult test;
    double p_of_any_change; /* like test.p, but it also counts a change within the tolerance */
} RaPooledResult;

struct RaSuite {
    const char *name;   /* for people */
    GPtrArray *members; /* the RaAlignedQuantity that it decides, sorted by name */
    GPtrArray *tasks;   /* those that it pools. Its total also pools tasks that do not count */
    const RaAlignedQuantity *total; /* a member, or NULL */
    bool is_noisy;                  /* its items may flip between unchanged runs */
    RaClassEvidence noise_evidence; /* if so, why */

    bool may_differ; /* it is noisy, or a value or an item differs */

    bool is_judged; /* the rest is set */
    RaPooledResult pooled;
    RaDecision outcome; /* the worst of the pooled result and the members' own */
};

RaSuite *ra_suite_new(void);
void ra_suite_free(RaSuite *suite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaSuite, ra_suite_free)

/* Whether it is more than one score on its own. */
bool ra_suite_has_parts(const RaSuite *suite);

/* The total, or else the first member. All members have its direction, and all or none count. */
const RaAlignedQuantity *ra_suite_lead(const RaSuite *suite);

/* Whether `quantity` is only a part of a suite, and so is not held to its tolerance alone. */
bool ra_is_part_of_suite(const RaAlignedQuantity *quantity);

/* The share of the paired items whose outcome changed, or NaN if there are none. */
double ra_suite_flip_rate(const RaSuite *suite);

/* The suite that any of the runs places the quantity in. An older record states none. */
RaSuitePlace ra_suite_place(const RaAlignedQuantity *quantity);

/* The last part of the score's name. Some run must have a value for it. */
const char *ra_score_metric(const RaAlignedQuantity *score);

/* A text that is equal for all scores that the runs place in one suite. The caller frees it. */
char *ra_suite_identity(const RaAlignedQuantity *score);
