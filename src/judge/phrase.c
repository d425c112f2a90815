#include "judge/phrase.h"

#include "base/number.h"

#include <math.h>

static const char *text_itself(const void *text)
{
    return text;
}

static const char *row_name(const void *row)
{
    return ((const RaAlignedQuantity *)row)->name;
}

static const char *list(const RaVerdict *verdict, const GPtrArray *elements,
                        const char *(*text_of)(const void *))
{
    const guint most = 4;
    guint shown = elements->len <= most ? elements->len : most - 1;
    g_autoptr(GString) out = g_string_new(NULL);
    for (guint i = 0; i < shown; i++) {
        if (i > 0)
            g_string_append(out, i + 1 == elements->len ? " and " : ", ");
        g_string_append(out, text_of(elements->pdata[i]));
    }
    if (shown < elements->len)
        g_string_append_printf(out, " and %s more", ra_number_count(elements->len - shown).text);
    return ra_verdict_printf(verdict, "%s", out->str);
}

const char *ra_phrase_list(const RaVerdict *verdict, const GPtrArray *texts)
{
    return list(verdict, texts, text_itself);
}

const char *ra_phrase_rows(const RaVerdict *verdict, const GPtrArray *rows)
{
    return list(verdict, rows, row_name);
}

const char *ra_phrase_count(const RaVerdict *verdict, double count, const char *one,
                            const char *many)
{
    return ra_verdict_printf(verdict, "%s %s", ra_number_count(count).text,
                             count == 1 ? one : many);
}

const char *ra_phrase_agree(guint count, const char *one, const char *many)
{
    return count == 1 ? one : many;
}

const char *ra_phrase_difference(const RaVerdict *verdict, const RaAlignedQuantity *row)
{
    double size = ra_aligned_size(row);
    return isfinite(size) ? ra_verdict_printf(verdict, "%s", ra_number_percent(size).text)
           : isfinite(row->abs_diff) ? ra_verdict_printf(verdict, "%g", row->abs_diff)
                                     : "more than a number can hold";
}

const char *ra_phrase_tolerance(const RaVerdict *verdict, const RaCriteria *terms)
{
    if (terms->absolute == 0)
        return terms->relative == 0 ? "exact"
                                    : ra_verdict_printf(verdict, "%g%%", 100 * terms->relative);
    return terms->relative == 0
               ? ra_verdict_printf(verdict, "%g", terms->absolute)
               : ra_verdict_printf(verdict, "%g%% or %g", 100 * terms->relative, terms->absolute);
}

const char *ra_phrase_margin(const RaVerdict *verdict, const RaCriteria *terms)
{
    return terms->relative == 0 && terms->absolute == 0 ? "0%"
                                                        : ra_phrase_tolerance(verdict, terms);
}

const char *ra_phrase_could_hold(const RaVerdict *verdict, double tolerance)
{
    if (isnan(tolerance))
        return "n/a";
    return tolerance <= 10 ? ra_verdict_printf(verdict, "%s", ra_number_percent(tolerance).text)
                           : "over 1,000%";
}
