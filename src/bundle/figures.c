#include "bundle/figures.h"

#include "base/text.h"
#include "judge/core/verdict.h"

#include <string.h>

static bool is_verdict_word(const char *word)
{
    static const char *const others[] = {"yes",         "no",       "YES",      "NO",
                                         "established", "observed", "advisory", "improved",
                                         "exact",       "missing",  NULL};
    for (RaDecision decision = 0; decision <= RA_PASS; decision++)
        if (g_str_equal(word, ra_decision_word(RA_AUDIT, decision)) ||
            g_str_equal(word, ra_decision_word(RA_GATE, decision)))
            return true;
    return g_strv_contains(others, word) || g_strv_contains(ra_class_words, word);
}

/* Dates, sums and names with digits count too, but not the labels run1 and run2. */
static bool is_figure(const char *word)
{
    bool is_label = g_str_has_prefix(word, "run") && !word[3 + strspn(word + 3, "0123456789")];
    return strpbrk(word, "0123456789") && !is_label;
}

static size_t word_length(const char *start)
{
    size_t length = 0;
    while (g_ascii_isalnum(start[length]) || (guchar)start[length] > 127 ||
           (start[length] && strchr("_.,:+-%", start[length])))
        length++;
    while (length > 0 && strchr(".,:", start[length - 1]))
        length--;
    return length;
}

/* In prose, a word such as "pass" is the decision only where it is set off. */
static GPtrArray *figures_of(const char *line, bool is_row)
{
    GPtrArray *figures = g_ptr_array_new_with_free_func(g_free);
    for (const char *at = line; *at;) {
        size_t length = word_length(at);
        if (length == 0) {
            at += MAX(strspn(at, ".,:"), 1);
            continue;
        }
        g_autofree char *word = g_strndup(at, length);
        bool is_set_off = at > line && strchr("*(|", at[-1]) && strchr("*|) ", at[length]) &&
                          (at[length] != ' ' || at[length + 1] == '(');
        if (is_figure(word) || ((is_row || is_set_off) && is_verdict_word(word)))
            g_ptr_array_add(figures, g_steal_pointer(&word));
        at += length;
    }
    return figures;
}

static void add_row(GPtrArray *statements, const char *line)
{
    const char *name = line + strspn(line, "| ");
    size_t length = strcspn(name, "|(");
    g_autofree char *first_cell = g_strndup(name, length);
    g_autoptr(GPtrArray) figures = figures_of(name + length, true);
    GString *text = g_string_new(g_strchomp(first_cell));
    for (guint i = 0; i < figures->len; i++)
        g_string_append_printf(text, " %s", (const char *)figures->pdata[i]);
    g_ptr_array_add(statements, g_string_free(text, FALSE));
}

static void add_prose(GPtrArray *statements, const char *line)
{
    g_ptr_array_extend_and_steal(statements, figures_of(line, false));
}

/* Puts a bar for each tag, as between the cells of Markdown. */
static void strip_tags(char *line)
{
    char *out = line;
    for (const char *at = line; *at; at++) {
        const char *end = *at == '<' ? at + strcspn(at + 1, "<>") + 1 : NULL;
        bool is_tag = end && *end == '>';
        *out++ = (char)(is_tag ? '|' : *at);
        at = is_tag ? end : at;
    }
    *out = '\0';
}

/* The titles of columns are words, though one of them is "pass". */
static void read_markdown(GPtrArray *statements, char **lines)
{
    for (guint i = 0; lines[i]; i++) {
        bool is_title = lines[i + 1] && g_str_has_prefix(lines[i + 1], "|-");
        bool is_rule = !lines[i][strspn(lines[i], "|-: ")];
        if (*lines[i] == '|' && !is_title && !is_rule)
            add_row(statements, lines[i]);
        else
            add_prose(statements, g_strdelimit(lines[i], "|", ' '));
    }
}

/* Our pages give each row a line, and so each tag that starts or ends a style or a script. */
static void read_xml(GPtrArray *statements, char **lines)
{
    bool is_code = false;
    for (guint i = 0; lines[i]; i++) {
        char *line = lines[i];
        is_code |= g_str_equal(line, "<style>") || g_str_equal(line, "<script>");
        is_code &= !strstr(line, "</style") && !strstr(line, "</script");
        if (is_code)
            continue;
        bool is_row = g_str_has_prefix(line, "<tr><td") || g_str_has_prefix(line, "<g>");
        strip_tags(line);
        (is_row ? add_row : add_prose)(statements, line);
    }
}

/* A string for each row, and for each figure of the prose. */
static GPtrArray *statements_of(const char *page, RaPageSyntax syntax)
{
    GPtrArray *statements = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) lines = g_strsplit_set(page, "\n", -1);
    (syntax == RA_AS_XML ? read_xml : read_markdown)(statements, lines);
    return statements;
}

/* The first of `these` that `others` does not have as many of. */
static const char *first_unmatched(const GPtrArray *these, const GPtrArray *others)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < others->len; i++) {
        char *text = others->pdata[i];
        g_hash_table_insert(
            counts, text,
            GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(counts, text)) + 1));
    }
    for (guint i = 0; i < these->len; i++) {
        char *text = these->pdata[i];
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, text));
        if (count == 0)
            return text;
        g_hash_table_insert(counts, text, GUINT_TO_POINTER(count - 1));
    }
    return NULL;
}

char *ra_figures_compare(const char *published, const char *computed, RaPageSyntax syntax)
{
    g_autoptr(GPtrArray) theirs = statements_of(published, syntax);
    g_autoptr(GPtrArray) ours = statements_of(computed, syntax);
    const char *extra = first_unmatched(theirs, ours);
    const char *lacking = first_unmatched(ours, theirs);
    g_autofree char *found = extra ? ra_text_shorten(extra, 200) : NULL;
    g_autofree char *wanted = lacking ? ra_text_shorten(lacking, 200) : NULL;
    if (extra && lacking)
        return g_strdup_printf("has \"%s\", where the records give \"%s\"", found, wanted);
    if (extra)
        return g_strdup_printf("has \"%s\" more often than the records give it", found);
    return lacking ? g_strdup_printf("lacks \"%s\", which the records give", wanted) : NULL;
}
