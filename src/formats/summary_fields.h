/* Tells the quantities in a JSON object from the numbers that only describe them: pp_stddev is
 * the spread of pp_tps, `passed` and `total` belong to a score, and pp_tokens is a setting. */
#pragma once

#include "base/json/json.h"

typedef enum {
    RA_MEMBER_RESULT, /* a quantity, or something that may hold more of them */
    RA_MEMBER_SETTING,
    RA_MEMBER_COMPANION, /* describes another member */
} RaMemberRole;

/* The figures that describe a result are NaN where it has none. */
typedef struct {
    const char *key;
    const cJSON *node; /* NULL for a score that only `passed` and `total` give */
    RaMemberRole role;
    double stddev;
    double stderr_;
    double passed;
    double total;
    double samples;  /* how many `stddev` is of */
    bool is_seconds; /* it stands in a timer's summary */
} RaMember;

/* A result that nothing describes yet. */
RaMember ra_member_new(const char *key, const cJSON *node);

/* Says whether the file itself declares the member with this key to be a quantity. */
typedef bool RaIsDeclared(const char *key, const void *data);

/* Sorts `nodes`, which are cJSON nodes in order of key, into an array of RaMember. */
GArray *ra_members_sort_out(const GPtrArray *nodes, RaIsDeclared *is_declared, const void *data);

/* Whether `key` names a spread, an interval or a count of samples. */
bool ra_member_describes_another(const char *key);

/* Whether a number under `key` could be taken for a setting or a companion, unless declared. */
bool ra_member_may_be_no_result(const char *key);
