/* The settings that can be given both as a flag and in a policy, such as --only. A flag is written
 * into the policy, so that freezing, bundles and the judge only have to know about the policy.
 *
 * They travel as one JSON object, by their keys: {"only": ["*_tps"], "shared": true}. */
#pragma once

#include "policy/policy.h"

typedef enum {
    RA_CHOICE_SWITCH,
    RA_CHOICE_TEXT,
    RA_CHOICE_LIST,         /* the flags replace the policy's list */
    RA_CHOICE_GROWING_LIST, /* the flags add to it */
    RA_CHOICE_READERS,      /* the flags name files, whose content replaces the policy's list */
} RaChoiceForm;

typedef struct {
    const char *flag;
    const char *section; /* of the policy */
    const char *key;
    RaChoiceForm form;
    bool applies_to_records; /* false if it chooses among files, which a record has replaced */
    const char *operand;
    const char *help;
    bool (*check)(const char *text, GError **error); /* of one value, or NULL */
} RaChoice;

#define RA_CHOICE_COUNT 11
extern const RaChoice ra_choices[RA_CHOICE_COUNT];

/* Fails unless `value` suits the choice. The error names neither the flag nor the key. */
bool ra_choice_check(const RaChoice *choice, const cJSON *value, GError **error) RA_MUST_CHECK;

/* Checks each member of `object`. With a `section`, only the keys of that section are allowed. */
bool ra_choices_check(const cJSON *object, const char *section, GError **error) RA_MUST_CHECK;

/* Splits GLOB=higher. Returns the glob, which the caller frees, or NULL if `text` is invalid. */
char *ra_choice_split_better(const char *text, RaBetter *better);

/* The choices that the policy holds. The caller frees them. */
cJSON *ra_policy_choices(const RaPolicy *policy);

/* The first of `choices` that would change the policy, or NULL. */
const RaChoice *ra_policy_first_change(const RaPolicy *policy, const cJSON *choices);

/* Replaces *policy with one that has `choices`, which must be valid. A change breaks its seal. */
void ra_policy_choose(RaPolicy **policy, const cJSON *choices);
