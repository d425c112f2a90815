/* Separates the results in a JSON object from the settings and from the summary fields, which only
 * describe a result. For example, pp_stddev is the spread of pp_tps, "passed" and "total" belong to
 * a score, and pp_tokens is a setting. */
#pragma once

#include "base/json/json.h"

typedef enum {
    RA_MEMBER_RESULT, /* a quantity, or an object or list that may contain quantities */
    RA_MEMBER_SETTING,
    RA_MEMBER_SUMMARY_FIELD, /* describes another member */
} RaMemberRole;

/* One member of an object, with the summary fields that describe it. Absent numbers are NaN. */
typedef struct {
    const char *key;
    const cJSON *node; /* NULL for a score that is computed from `passed` and `total` */
    RaMemberRole role;
    double stddev;
    double stderr_;
    double passed;
    double total;
    double samples;  /* the number of samples behind `stddev` */
    bool is_seconds; /* the member is in a timer's summary, whose unit is seconds */
} RaMember;

/* A result with no summary fields. */
RaMember ra_member_new(const char *key, const cJSON *node);

/* Returns whether the file declares the member with this key to be a quantity. */
typedef bool RaIsDeclared(const char *key, const void *data);

/* Gives each of `nodes`, which are cJSON nodes sorted by key, its role. Returns a new array of
 * RaMember. */
GArray *ra_members_classify(const GPtrArray *nodes, RaIsDeclared *is_declared, const void *data);

/* Whether `key` names a spread, an interval, a sample count or a similar statistic. */
bool ra_member_is_summary_field(const char *key);

/* Whether a result under `key` must be declared so that it is not read as a setting or a summary
 * field. */
bool ra_member_needs_declaring(const char *key);
