#include "report/html_markup.h"

#include "base/xml.h"
#include "document/assets/assets.h"

#include <stdbool.h>
#include <string.h>

void ra_html_begin(GString *out, const char *title)
{
    g_string_append(out,
                    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
                    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
                    "'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\"/>\n"
                    "<title>");
    ra_xml_text(out, title);
    g_string_append_printf(out,
                           "</title>\n<style>\n%s%s</style>\n<script>\n%s</script>\n"
                           "</head>\n<body>\n<main>\n",
                           ra_asset_chart_css, ra_asset_page_css, ra_asset_table_js);
}

void ra_html_end(GString *out)
{
    g_string_append(out, "</main>\n</body>\n</html>\n");
}

/* Appends up to the end of the line or of the cell, and gives what follows. */
static const char *append_inline(GString *out, const char *at)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_bold = false;
    for (at += strspn(at, " "); *at && *at != '|'; at++) {
        if (g_str_has_prefix(at, "**")) {
            ra_xml_text(out, text->str);
            g_string_truncate(text, 0);
            is_bold = !is_bold;
            g_string_append(out, is_bold ? "<b>" : "</b>");
            at++;
        } else if (*at != '`') {
            at += *at == '\\' && at[1];
            g_string_append_c(text, *at);
        }
    }
    ra_xml_text(out, g_strchomp(text->str));
    return at + (*at == '|');
}

static void append_element(GString *out, const char *tag, const char *line)
{
    g_string_append_printf(out, "<%s>", tag);
    append_inline(out, line);
    g_string_append_printf(out, "</%s>\n", tag);
}

/* `rule` is the line below the titles, which aligns the columns. */
static void append_row(GString *out, const char *tag, const char *line, const char *rule)
{
    g_string_append(out, "<tr>");
    for (line++; *line && rule[1];) {
        rule += 1 + strcspn(rule + 1, "|");
        g_string_append_printf(out, "<%s%s>", tag, rule[-1] == ':' ? " class=\"number\"" : "");
        line = append_inline(out, line);
        g_string_append_printf(out, "</%s>", tag);
    }
    g_string_append(out, "</tr>\n");
}

static char **append_table(GString *out, char **lines)
{
    const char *rule = lines[1];
    g_string_append(out, "<div class=\"table\" tabindex=\"0\"><table>\n<thead>");
    append_row(out, "th", lines[0], rule);
    g_string_append(out, "</thead><tbody>\n");
    for (lines += 2; *lines && **lines == '|'; lines++)
        append_row(out, "td", *lines, rule);
    g_string_append(out, "</tbody></table></div>\n");
    return lines;
}

static char **append_list(GString *out, char **lines)
{
    g_string_append(out, "<ul>\n");
    for (; *lines && g_str_has_prefix(*lines, "- "); lines++)
        append_element(out, "li", *lines + 2);
    g_string_append(out, "</ul>\n");
    return lines;
}

void ra_html_from_markup(GString *out, const char *markdown)
{
    g_auto(GStrv) lines = g_strsplit_set(markdown, "\n", -1);
    for (char **line = lines; *line;) {
        size_t level = strspn(*line, "#");
        if (**line == '|') {
            line = append_table(out, line);
        } else if (g_str_has_prefix(*line, "- ")) {
            line = append_list(out, line);
        } else {
            if (**line)
                append_element(out, level == 0 ? "p" : level == 1 ? "h1" : "h2", *line + level);
            line++;
        }
    }
}
