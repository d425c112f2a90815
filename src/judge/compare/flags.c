#include "judge/compare/flags.h"

#include "base/number.h"
#include "finding/refusal.h"

#include <math.h>
#include <string.h>

static bool add_requirement(GArray *requirements, const char *text, GError **error)
{
    const char *at_most = g_strrstr(text, "<=");
    const char *sign = at_most ? at_most : g_strrstr(text, ">=");
    g_autofree char *number = g_strstrip(g_strdup(sign ? sign + strlen("<=") : ""));
    RaRequirement requirement = {
        .text = text, .is_upper_bound = at_most, .is_share = g_str_has_suffix(number, "%")};
    number[strlen(number) - requirement.is_share] = '\0';
    if (!sign || sign == text || !ra_number_parse(number, &requirement.bound) ||
        !isfinite(requirement.bound))
        return ra_refuse(error, RA_FINDING_BAD_REQUIREMENT, RA_ARGS(ra_arg_text("text", text)));
    requirement.bound /= requirement.is_share ? 100 : 1;
    requirement.glob = g_strstrip(g_strndup(text, (gsize)(sign - text)));
    g_array_append_val(requirements, requirement);
    return true;
}

static void clear_requirement(void *requirement)
{
    g_free(((RaRequirement *)requirement)->glob);
}

GArray *ra_parse_requirements(const char *const *texts, GError **error)
{
    g_autoptr(GArray) requirements = g_array_new(FALSE, FALSE, sizeof(RaRequirement));
    g_array_set_clear_func(requirements, clear_requirement);
    for (; texts && *texts; texts++)
        if (!add_requirement(requirements, *texts, error))
            return NULL;
    return g_steal_pointer(&requirements);
}

bool ra_find_baseline(RaComparison *comparison, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    bool is_found = false;
    for (guint i = 0; i < comparison->system_count; i++) {
        const char *own = comparison->systems[i].name;
        g_ptr_array_add(names, (char *)own);
        if (g_str_equal(own, name) || (!is_found && g_ascii_strcasecmp(own, name) == 0)) {
            comparison->baseline = i;
            is_found = true;
        }
    }
    return is_found || ra_refuse(error, RA_FINDING_UNKNOWN_BASELINE,
                                 RA_ARGS(ra_arg_text("name", name), ra_arg_list("systems", names)));
}

static GPtrArray *names_of(const GPtrArray *quantities)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < quantities->len; i++)
        g_ptr_array_add(names, (char *)((const RaComparedQuantity *)quantities->pdata[i])->name);
    return names;
}

GPtrArray *ra_match_quantities(const RaComparison *comparison, const char *flag, const char *glob,
                               GError **error)
{
    g_autoptr(GPtrArray) matches = g_ptr_array_new();
    g_autoptr(GHashTable) covered = g_hash_table_new(NULL, NULL);
    g_autoptr(GPatternSpec) pattern = g_pattern_spec_new(glob);
    for (guint i = 0; i < comparison->quantities->len; i++) { /* the summaries come first */
        RaComparedQuantity *quantity = comparison->quantities->pdata[i];
        if (!g_pattern_spec_match_string(pattern, quantity->name) ||
            g_hash_table_contains(covered, quantity))
            continue;
        if (quantity->has_other_scales) {
            ra_refuse(error, RA_FINDING_FLAG_ON_OTHER_SCALES,
                      RA_ARGS(ra_arg_text("flag", flag), ra_arg_text("name", quantity->name)));
            return NULL;
        }
        g_ptr_array_add(matches, quantity);
        for (guint j = 0; quantity->role == RA_COMPARED_POOLED && j < quantity->parts->len; j++)
            g_hash_table_add(covered, quantity->parts->pdata[j]);
    }
    if (matches->len > 0)
        return g_steal_pointer(&matches);
    g_autoptr(GPtrArray) names = names_of(comparison->quantities);
    ra_refuse(
        error, RA_FINDING_NO_SUCH_QUANTITY,
        RA_ARGS(ra_arg_text("flag", flag), ra_arg_text("glob", glob), ra_arg_list("names", names)));
    return NULL;
}

static const RaComparedQuantity *find_one(const RaComparison *comparison, const char *flag,
                                          const char *glob, GError **error)
{
    g_autoptr(GPtrArray) matches = ra_match_quantities(comparison, flag, glob, error);
    if (!matches || matches->len == 1)
        return matches ? matches->pdata[0] : NULL;
    g_autoptr(GPtrArray) names = names_of(matches);
    ra_refuse(
        error, RA_FINDING_SEVERAL_QUANTITIES,
        RA_ARGS(ra_arg_text("flag", flag), ra_arg_text("glob", glob), ra_arg_list("names", names)));
    return NULL;
}

bool ra_find_best_in(RaComparison *comparison, const char *glob, GError **error)
{
    const RaComparedQuantity *quantity = find_one(comparison, "best", glob, error);
    comparison->best_in = quantity;
    return quantity && (quantity->info.better != RA_BETTER_UNKNOWN ||
                        ra_refuse(error, RA_FINDING_BEST_WITHOUT_DIRECTION,
                                  RA_ARGS(ra_arg_text("name", quantity->name))));
}

/* A name may have commas of its own, between brackets. */
static const char *find_separator(const char *globs)
{
    int depth = 0;
    for (; *globs && (*globs != ',' || depth > 0); globs++)
        depth += (*globs == '[' || *globs == '(') - (*globs == ']' || *globs == ')');
    return *globs ? globs : NULL;
}

bool ra_find_plot(RaComparison *comparison, const char *globs, GError **error)
{
    const char *comma = find_separator(globs);
    if (!comma)
        return ra_refuse(error, RA_FINDING_BAD_PLOT, RA_ARGS(ra_arg_text("text", globs)));
    g_autofree char *x = g_strstrip(g_strndup(globs, (gsize)(comma - globs)));
    g_autofree char *y = g_strstrip(g_strdup(comma + 1));
    comparison->plot[0] = find_one(comparison, "plot", x, error);
    comparison->plot[1] = comparison->plot[0] ? find_one(comparison, "plot", y, error) : NULL;
    return comparison->plot[1];
}

bool ra_fail_without_baseline(const RaComparison *comparison, const RaRequirement *requirement,
                              const RaComparedQuantity *quantity, GError **error)
{
    return ra_refuse(
        error, RA_FINDING_BASELINE_LACKS_VALUE,
        RA_ARGS(ra_arg_text("text", requirement->text), ra_arg_text("name", quantity->name),
                ra_arg_text("baseline", comparison->systems[comparison->baseline].name)));
}
