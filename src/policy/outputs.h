/* What a policy says about generated answers. docs/answers.md describes the keys. */
#pragma once

#include "base/json/json.h"

/* The answers' name in rules, --only and --ignore, and the policy's section for them. */
#define RA_OUTPUTS "outputs"
#define RA_OUTPUT_NOISE "output_noise"

/* A number that is not set is NaN. */
typedef struct {
    double margin; /* in nats */
    double gap;
    double changed; /* the share of answers that change with no log-probabilities to explain it */
} RaOutputFigures;

typedef struct {
    bool is_exact; /* even answers that have a score must not change */
    RaOutputFigures limits;
    RaOutputFigures in_pilots;
} RaOutputRules;

extern const RaOutputFigures ra_no_output_figures;

bool ra_output_rules_read(const cJSON *section, RaOutputRules *rules, GError **error) RA_MUST_CHECK;
bool ra_output_noise_read(const cJSON *section, RaOutputRules *rules, GError **error) RA_MUST_CHECK;
cJSON *ra_output_noise_write(RaOutputFigures noise);

/* The limits that the user set, or else those that follow from the pilots, or else the defaults. */
RaOutputFigures ra_output_limits(const RaOutputRules *rules, bool pilots_apply);
