/* A reader description: a result format that is written down as JSON. docs/readers.md is its
 * manual, and readers/described applies it to files. */
#pragma once

#include "description/condition.h"
#include "description/template.h"
#include "record/names/quantity_info.h"

#define RA_READER_SCHEMA "reproaudit.reader/1"

typedef struct {
    RaTemplate *key; /* if it ends with *, each value's own key takes the place of the star */
    RaTemplate *value;
} RaFieldRule;

typedef enum {
    RA_RULE_NAME,
    RA_RULE_VALUE,
    RA_RULE_UNIT,
    RA_RULE_STDERR,
    RA_RULE_SAMPLES,
    RA_RULE_LAUNCHES,
    RA_RULE_ITEM,
    RA_RULE_QUESTION,
    RA_RULE_CLUSTER,
    RA_RULE_ANSWER,
    /* Of a failure */
    RA_RULE_REASON,
    RA_RULE_COUNT,
    RA_RULE_OUT_OF,
    RA_RULE_TEMPLATE_COUNT,
} RaRuleTemplate;

/* An entry of "results" or "failures", or the description's top level. What is not given is NULL.
 */
typedef struct {
    char *place; /* in the description, for errors: "results[0].results[2]" */
    char *each_source;
    RaPath *each;
    RaCondition *where;
    RaCondition *unless;
    GArray *row;         /* RaFieldRule */
    GArray *context;     /* RaFieldRule */
    GPtrArray *children; /* RaReadingRule: its results, then its failures */
    RaTemplate *templates[RA_RULE_TEMPLATE_COUNT];
    RaKind kind;
    RaBetter better;
    bool is_optional;
    bool is_incidental;
} RaReadingRule;

typedef struct {
    const char *name; /* interned */
    RaCondition *recognise;
    RaTemplate *started_at; /* or NULL */
    char *known_keys;       /* space-separated globs, or NULL */
    RaReadingRule *top;
    bool has_results; /* if not, such files only describe the results beside them */
} RaDescription;

/* The error names the place in the description. */
RaDescription *ra_description_parse(const cJSON *document, GError **error) RA_MUST_CHECK;
void ra_description_free(RaDescription *description);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaDescription, ra_description_free)

/* A new array of RaDescription from a JSON list of them. */
GPtrArray *ra_descriptions_parse(const cJSON *list, GError **error) RA_MUST_CHECK;
