/* Reads the decision line and the tables of analysis.md. */
#include "bundle/published/report.h"

#include <string.h>

static const char *const decision_prefixes[] = {"- Decision: ", "## Gate: "};

/* A comment is not shown, so a row inside one counts as deleted. */
static char *without_comments(const char *text)
{
    GString *out = g_string_new(NULL);
    for (const char *at = text; *at;) {
        if (*at == '<' && strncmp(at, "<!--", strlen("<!--")) == 0) {
            const char *end = strstr(at, "-->");
            at = end ? end + strlen("-->") : at + strlen(at);
            continue;
        }
        if (*at == '\\' && at[1])
            g_string_append_c(out, *at++);
        g_string_append_c(out, *at++);
    }
    return g_string_free(out, FALSE);
}

/* Returns the text up to the next unescaped | or the end of the line, without escapes, asterisks
 * and backquotes. Moves *position past that text and the |. */
static char *next_cell(const char **position)
{
    GString *cell = g_string_new(NULL);
    const char *at = *position;
    for (; *at && *at != '|'; at++) {
        if (*at == '\\' && g_ascii_ispunct(at[1]))
            g_string_append_c(cell, *++at);
        else if (*at != '*' && *at != '`')
            g_string_append_c(cell, *at);
    }
    *position = *at ? at + 1 : at;
    return g_strstrip(g_string_free(cell, FALSE));
}

static void split_cells(const char *line, GPtrArray *cells)
{
    for (const char *at = *line == '|' ? line + 1 : line; *at;)
        g_ptr_array_add(cells, next_cell(&at));
}

/* The line under a table's titles: |---|--:| */
static bool is_rule(const char *line)
{
    return line && !line[strspn(line, "|-: ")] && strchr(line, '|') && strchr(line, '-');
}

static void read_decision(const char *line, RaPublishedReport *report)
{
    for (size_t i = 0; i < G_N_ELEMENTS(decision_prefixes); i++) {
        if (!g_str_has_prefix(line, decision_prefixes[i]))
            continue;
        const char *rest = line + strlen(decision_prefixes[i]);
        g_autofree char *text = next_cell(&rest);
        ra_published_add_decision(report, text);
    }
}

bool ra_published_read_markdown(const char *text, RaPublishedReport *report,
                                G_GNUC_UNUSED GError **error)
{
    g_autofree char *shown = without_comments(text);
    g_auto(GStrv) lines = g_strsplit_set(shown, "\r\n", -1);
    RaPublishedTable *table = NULL; /* the latest one */
    bool is_in_table = false;
    for (char **line = lines; *line; line++) {
        g_strstrip(*line);
        read_decision(*line, report);
        is_in_table &= strchr(*line, '|') != NULL;
        if (!is_in_table && strchr(*line, '|') && is_rule(line[1])) {
            table = ra_published_add_table(report);
            split_cells(*line++, table->titles);
            is_in_table = true;
        } else if (is_in_table || (table && **line == '|')) {
            /* A row after a blank line still looks like a part of the table above it. */
            split_cells(*line, ra_published_add_row(table));
        }
    }
    return true;
}
