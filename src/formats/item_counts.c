#include "formats/item_counts.h"

#include "record/context.h"
#include "record/names/infer_kind.h"
#include "record/names/vocabulary.h"

#include <math.h>

static bool is_whole_number(const RaMember *member, double *value)
{
    return ra_json_number(member->node, value) && isfinite(*value) && *value >= 0 &&
           *value == floor(*value);
}

/* What the other members of an object say about a count in it. */
typedef struct {
    RaMember *centre; /* the value, mean or score; or NULL */
    RaKind kind;      /* of the centre, or else of the object; unknown if neither has one */
    bool has_percentile;
    bool has_timing;
    bool is_workload; /* the object describes the items, as "dataset" does */
} Siblings;

static bool is_timing(RaKind kind)
{
    return kind == RA_KIND_LATENCY || kind == RA_KIND_LOAD_TIME || kind == RA_KIND_THROUGHPUT;
}

static Siblings survey(GArray *members, const RaObjectPlace *place)
{
    Siblings siblings = {.kind = *place->path ? ra_infer_info(place->path, (RaQuantityInfo){0}).kind
                                              : RA_KIND_UNKNOWN};
    guint depth = g_strv_length((char **)place->path);
    siblings.is_workload = depth > 0 && ra_context_role(place->path[depth - 1]) == RA_ROLE_WORKLOAD;
    for (guint i = 0; i < members->len; i++) {
        RaMember *member = ra_member_at(members, i);
        if (!siblings.kind && cJSON_IsString(member->node) &&
            ra_name_in(member->key, RA_NAMES_UNIT_KEY))
            siblings.kind = ra_infer_kind(member->node->valuestring);
        if (member->role != RA_MEMBER_RESULT)
            continue;
        if (!cJSON_IsObject(member->node) && ra_name_in(member->key, RA_NAMES_MAIN_VALUE))
            siblings.centre = member; /* the keys are sorted, so "value" wins over "mean" */
        siblings.has_percentile |= ra_name_in(member->key, RA_NAMES_TAIL_PERCENTILE);
        siblings.has_timing |= is_timing(ra_infer_kind(member->key));
    }
    if (!siblings.kind && siblings.centre)
        siblings.kind = ra_infer_kind(siblings.centre->key);
    siblings.has_timing |= is_timing(siblings.kind);
    return siblings;
}

static void attach_count(RaMember *member, double count, const Siblings *siblings,
                         const RaObjectPlace *place)
{
    RaMember *centre = siblings->centre;
    bool is_single_value = centre && !ra_name_in(centre->key, RA_NAMES_SAMPLE_STATISTIC);
    bool counts_items = siblings->kind ? ra_context_is_quality(siblings->kind) : is_single_value;
    /* Elsewhere a total is a sum, and a size is in bytes. */
    if (g_str_equal(member->key, "total") && !(counts_items && is_single_value))
        return;
    if (g_str_equal(member->key, "size") && !counts_items && !siblings->is_workload)
        return;
    if (place->is_record && member->role == RA_MEMBER_RESULT)
        return;
    if (centre && counts_items && isnan(centre->passed))
        centre->total = fmin(centre->total, count);

    /* Nobody takes the 99th percentile of a few repeats. */
    bool may_count_requests =
        siblings->has_timing ? siblings->has_percentile : !siblings->kind && !place->is_in_row;
    if (!place->is_record && !counts_items && may_count_requests && g_str_equal(member->key, "n"))
        member->role = RA_MEMBER_RESULT;
    /* Without a kind of its own, the count would take the direction of the value. */
    if (siblings->has_timing && (centre || is_timing(siblings->kind)))
        member->count_role = RA_COUNTS_REQUESTS;
    else if (siblings->kind || siblings->is_workload)
        member->count_role = RA_COUNTS_ITEMS;
}

void ra_item_counts_attach(GArray *members, const RaObjectPlace *place)
{
    Siblings siblings = {0};
    bool is_surveyed = false;
    for (guint i = 0; i < members->len; i++) {
        RaMember *member = ra_member_at(members, i);
        bool counts_repeats = !place->is_record && ra_name_in(member->key, RA_NAMES_REPEAT_COUNT);
        double count = NAN;
        if (!(counts_repeats || ra_name_in(member->key, RA_NAMES_ITEM_COUNT)) ||
            !is_whole_number(member, &count) || place->is_declared(member->key, place->data))
            continue;
        if (!is_surveyed)
            siblings = survey(members, place);
        is_surveyed = true;
        if (!counts_repeats)
            attach_count(member, count, &siblings, place);
        else if (siblings.has_timing && member->role == RA_MEMBER_RESULT && !place->is_in_row)
            member->role = RA_MEMBER_INCIDENTAL;
    }
}
