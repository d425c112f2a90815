#include "bundle/published/tooltip.h"

#include <string.h>

/* "NAME (OUTCOME)" or "NAME (OUTCOME): CHANGE, interval A to B, tolerance TOLERANCE". */
#define QUANTITY_TOOLTIP                                                                           \
    "^(?<name>.*) \\((?<outcome>\\w+(?: \\(\\w+\\))?)\\)"                                          \
    "(?:: (?<change>[^()]*?)(?:, interval [^()]*?)?, tolerance (?<tolerance>[^()]*))?$"

/* "1,200 rows: pass" */
#define GROUP_TOOLTIP "^(?<count>[0-9,]{1,11}) \\w+: (?<outcome>\\w+)$"

#define ELLIPSIS "…"

static char *fetch(const GMatchInfo *match, const char *group)
{
    char *text = g_match_info_fetch_named(match, group);
    return text ? g_strstrip(text) : g_strdup("");
}

/* A long label has an ellipsis in place of its middle. */
static bool is_shortened_from(const char *label, const char *text)
{
    if (g_str_equal(label, text))
        return true;
    for (const char *cut = strstr(label, ELLIPSIS); cut; cut = strstr(cut + 1, ELLIPSIS))
        if (strncmp(label, text, (size_t)(cut - label)) == 0 &&
            g_str_has_suffix(text, cut + strlen(ELLIPSIS)))
            return true;
    return false;
}

/* A label may end in " (advisory)", or in ", in UNIT". A long unit may itself be cut. */
static bool is_label_for(const char *label, const char *name, bool may_have_unit)
{
    g_autofree char *advisory = g_strconcat(name, " (advisory)", NULL);
    g_autofree char *with_unit = g_strconcat(name, ", in ", NULL);
    if (is_shortened_from(label, name) || is_shortened_from(label, advisory))
        return true;
    const char *cut = strstr(label, ELLIPSIS);
    size_t uncut_length = cut ? (size_t)(cut - label) : G_MAXSIZE;
    return may_have_unit && strncmp(label, with_unit, MIN(uncut_length, strlen(with_unit))) == 0;
}

static bool add_quantity(const RaChartLine *line, const GMatchInfo *match, RaPublishedChart *chart,
                         GError **error)
{
    GPtrArray *row = ra_published_add_row(chart->table);
    char *change = fetch(match, "change");
    g_ptr_array_add(row, fetch(match, "name"));
    g_ptr_array_add(row, fetch(match, "outcome"));
    g_ptr_array_add(row, fetch(match, "tolerance"));
    g_ptr_array_add(row, change);
    g_ptr_array_add(row, g_strdup(line->change_label ? line->change_label : change));
    chart->shows_differences |= *change != '\0';
    g_autofree char *name = g_match_info_fetch_named(match, "name");
    return !line->name_label || is_label_for(line->name_label, name, !*change) ||
           ra_fail(error, "chart: the line for %s is labelled %s", name, line->name_label);
}

static bool add_group(const RaChartLine *line, const GMatchInfo *match, RaPublishedChart *chart,
                      GError **error)
{
    g_autofree char *digits = fetch(match, "count");
    g_autoptr(GString) count = g_string_new(digits);
    g_string_replace(count, ",", "", 0);
    RaPublishedGroup group = {(guint)MIN(g_ascii_strtoull(count->str, NULL, 10), G_MAXUINT),
                              fetch(match, "outcome")};
    g_array_append_val(chart->groups, group);
    chart->shows_differences = true;
    return !line->name_label || is_shortened_from(line->name_label, line->tooltip) ||
           ra_fail(error, "chart: the line for %s is labelled %s", line->tooltip, line->name_label);
}

/* The change is given twice: in the tooltip, and as a label. Columns with no title are unused. */
static void add_titles(RaPublishedChart *chart)
{
    static const char *const titles[] = {RA_PUBLISHED_NAME_TITLE, "outcome", "tolerance", "change",
                                         "change"};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        g_ptr_array_add(chart->table->titles,
                        g_strdup(i < 2 || chart->shows_differences ? titles[i] : ""));
}

bool ra_published_read_tooltips(const GArray *lines, RaPublishedChart *chart, GError **error)
{
    g_autoptr(GRegex) quantity_regex =
        g_regex_new(QUANTITY_TOOLTIP, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GRegex) group_regex = g_regex_new(GROUP_TOOLTIP, G_REGEX_RAW, 0, NULL);
    const char *unreadable = NULL;
    bool ok = true;
    for (guint i = 0; ok && i < lines->len; i++) {
        const RaChartLine *line = &g_array_index(lines, RaChartLine, i);
        const char *tooltip = line->tooltip ? line->tooltip : "";
        g_autoptr(GMatchInfo) quantity = NULL;
        g_autoptr(GMatchInfo) group = NULL;
        if (g_regex_match(quantity_regex, tooltip, 0, &quantity))
            ok = add_quantity(line, quantity, chart, error);
        else if (line->tooltip && g_regex_match(group_regex, tooltip, 0, &group))
            ok = add_group(line, group, chart, error);
        else if (line->tooltip || line->name_label)
            unreadable = line->tooltip ? line->tooltip : line->name_label;
        chart->shows_differences |= line->change_label != NULL;
    }
    /* A chart of differences that has lost all its lines is still known by its legend. */
    chart->shows_differences |=
        lines->len == 0 &&
        g_ptr_array_find_with_equal_func(chart->legend, "tolerance", g_str_equal, NULL);
    add_titles(chart);
    if (ok && unreadable && (chart->shows_differences || chart->table->rows->len > 0))
        return ra_fail(error, "chart: the line \"%s\" gives no outcome", unreadable);
    return ok;
}
