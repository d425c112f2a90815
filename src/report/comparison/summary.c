#include "report/comparison/summary.h"

#include "base/number.h"
#include "base/text.h"

#include <math.h>

static RaNumberText number(double value)
{
    const int digits = 4;
    return fabs(value) >= 1e4 && fabs(value) < 1e15
               ? ra_number_count(round(value))
               : ra_number_exact(ra_number_round(value, digits));
}

static void append_requirements(const RaComparison *comparison, GString *out)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < comparison->requirements->len; i++) {
        RaRequirement requirement = g_array_index(comparison->requirements, RaRequirement, i);
        const char *baseline = comparison->systems[comparison->baseline].name;
        g_ptr_array_add(texts, requirement.is_share ? g_strdup_printf("%s of the value of %s",
                                                                      requirement.text, baseline)
                                                    : g_strdup(requirement.text));
    }
    ra_text_append_list(out, texts);
}

static void append_failure(const RaComparison *comparison, guint system, GString *out)
{
    RaRequirementCheck failed = comparison->systems[system].failed;
    double value = failed.quantity->results[system].value;
    if (isnan(value))
        g_string_append_printf(out, "it has no %s", failed.quantity->short_name);
    else
        g_string_append_printf(out, "its %s is %s, %s the limit of %s", failed.quantity->short_name,
                               number(value).text,
                               failed.requirement->is_upper_bound ? "over" : "under",
                               number(failed.limit).text);
}

/* Of the systems that beat the choice, the one nearest to it shows what the requirements cost. */
static void describe_runner_up(const RaComparison *comparison, double chosen_value, GString *out)
{
    const RaComparedQuantity *quantity = comparison->best_in;
    double sign = quantity->info.better == RA_BETTER_HIGHER ? 1 : -1;
    double least_lead = INFINITY;
    guint nearest = 0;
    for (guint i = 0; i < comparison->system_count; i++) {
        double lead = sign * (quantity->results[i].value - chosen_value);
        if (lead > 0 && lead < least_lead) {
            least_lead = lead;
            nearest = i;
        }
    }
    if (isinf(least_lead))
        return;
    g_string_append_printf(out, " %s has %s, but ", comparison->systems[nearest].name,
                           number(quantity->results[nearest].value).text);
    append_failure(comparison, nearest, out);
    g_string_append_c(out, '.');
}

static void describe_choice(const RaComparison *comparison, guint meeting, GString *out)
{
    const RaComparedQuantity *quantity = comparison->best_in;
    double value = quantity->results[comparison->choice - comparison->systems].value;
    g_string_append_printf(out, "%s has the %s %s, %s", comparison->choice->name,
                           quantity->info.better == RA_BETTER_HIGHER ? "highest" : "lowest",
                           quantity->short_name, number(value).text);
    if (comparison->requirements->len > 0) {
        if (meeting == 1)
            g_string_printf(out, "%s, with a %s of %s, is the only system that meets ",
                            comparison->choice->name, quantity->short_name, number(value).text);
        else
            g_string_append_printf(out, ", of the %u systems that meet ", meeting);
        append_requirements(comparison, out);
    }
    g_string_append_c(out, '.');
    describe_runner_up(comparison, value, out);
    if (comparison->is_choice_unsettled)
        g_string_append(out, " The evidence does not settle this choice: see the findings.");
}

char *ra_comparison_reason(const RaComparison *comparison)
{
    if (comparison->shares_nothing)
        return g_strdup("The systems have no quantity in common, so they cannot be compared.");
    if (!comparison->best_in && comparison->requirements->len == 0)
        return NULL;
    g_autoptr(GPtrArray) meeting = g_ptr_array_new();
    for (guint i = 0; i < comparison->system_count; i++)
        if (comparison->systems[i].meets_requirements)
            g_ptr_array_add(meeting, (char *)comparison->systems[i].name);
    GString *out = g_string_new(NULL);
    if (comparison->best_in && comparison->choice) {
        describe_choice(comparison, meeting->len, out);
    } else if (comparison->requirements->len > 0) {
        ra_text_append_list(out, meeting);
        g_string_append(out, meeting->len == 0   ? "No system meets "
                             : meeting->len == 1 ? " meets "
                                                 : " meet ");
        append_requirements(comparison, out);
        g_string_append(
            out, meeting->len > 1 && !comparison->best_in ? ". --best chooses among them." : ".");
    } else {
        g_string_append_printf(out, "No system has a value for %s.",
                               comparison->best_in->short_name);
    }
    return g_string_free(out, FALSE);
}
