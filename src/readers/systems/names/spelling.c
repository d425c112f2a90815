#include "readers/systems/names/spelling.h"

#include "readers/folder/names/file_name.h"

#include <string.h>

#define SEPARATORS "-_./\\ :,()[]="
/* No name has more words, and searching takes their square. */
#define MAX_WORDS 24

char *ra_span_text(const char *text, RaSpan span)
{
    return g_strndup(text + span.start, span.end - span.start);
}

static bool is_in(const char *text, RaSpan word, RaNameListId list)
{
    g_autofree char *copy = ra_span_text(text, word);
    return ra_name_in(copy, list);
}

static bool starts_quantisation(const char *text, RaSpan word)
{
    return word.end > word.start && g_ascii_isdigit(text[word.end - 1]) &&
           is_in(text, (RaSpan){word.start, word.end - 1}, RA_NAMES_QUANT_START);
}

static guint word_end(const char *text, guint start)
{
    guint end = start + (guint)strcspn(text + start, SEPARATORS);
    while (text[end] == '.' && end > start && g_ascii_isdigit(text[end - 1]) &&
           g_ascii_isdigit(text[end + 1]))
        end += 1 + (guint)strcspn(text + end + 1, SEPARATORS);
    return end;
}

GArray *ra_spelling_words(const char *text)
{
    GArray *words = g_array_new(FALSE, FALSE, sizeof(RaSpan));
    for (guint at = 0; text[at += (guint)strspn(text + at, SEPARATORS)];) {
        RaSpan word = {at, word_end(text, at)};
        bool is_quantisation = starts_quantisation(text, word);
        while (is_quantisation && text[word.end] == '_') {
            RaSpan next = {word.end + 1, word_end(text, word.end + 1)};
            is_quantisation = is_in(text, next, RA_NAMES_QUANT_PART);
            word.end = is_quantisation ? next.end : word.end;
        }
        g_array_append_val(words, word);
        at = word.end;
    }
    return words;
}

bool ra_spelling_is_quantisation(const char *text)
{
    return starts_quantisation(text, (RaSpan){0, word_end(text, 0)});
}

char *ra_spelling_tidy(const char *text)
{
    static GRegex *long_form;
    if (g_once_init_enter(&long_form))
        g_once_init_leave(&long_form,
                          g_regex_new("(?<=_K) - (?:(S)mall|(M)edium|(L)arge)", 0, 0, NULL));
    static GRegex *remark;
    if (g_once_init_enter(&remark))
        g_once_init_leave(&remark, g_regex_new("(?: mix)? - [0-9.]{1,9} bpw| \\(guessed\\)|"
                                               "\\b(?:all|mostly) (?=B?F(?:16|32)|I?Q[0-9])",
                                               0, 0, NULL));
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    if (ra_file_has_extension(valid, RA_NAMES_MODEL_EXTENSION) && ra_file_extension(valid) > valid)
        valid[ra_file_extension(valid) - valid] = '\0';
    g_autofree char *short_form = g_regex_replace(long_form, valid, -1, 0, "_\\1\\2\\3", 0, NULL);
    return g_regex_replace_literal(remark, short_form, -1, 0, "", 0, NULL);
}

/* A separator between digits stays, or 1.3b would be 13b. */
static void append_key(GString *key, const char *text, RaSpan word)
{
    bool is_float =
        word.end - word.start == 4 && g_ascii_strncasecmp(text + word.start, "fp", 2) == 0;
    bool is_after_separator = true;
    for (guint i = word.start; i < word.end; i++) {
        bool is_separator = strchr(SEPARATORS, text[i]) != NULL;
        if (is_after_separator && g_ascii_isdigit(text[i]) && key->len > 0 &&
            g_ascii_isdigit(key->str[key->len - 1]))
            g_string_append_c(key, '.');
        if (!is_separator && !(is_float && i == word.start + 1)) /* fp16 is f16 */
            g_string_append_c(key, g_ascii_tolower(text[i]));
        is_after_separator = is_separator;
    }
}

char *ra_spelling_key(const char *text)
{
    g_autoptr(GArray) words = ra_spelling_words(text);
    /* The sign of a number is no separator. */
    GString *key = g_string_new(words->len == 0 ? text : *text == '-' ? "-" : "");
    for (guint i = 0; i < words->len; i++)
        append_key(key, text, g_array_index(words, RaSpan, i));
    return g_string_free(key, FALSE);
}

void *ra_spelling_find(const char *text, GHashTable *keys, RaSpan *found)
{
    g_autoptr(GArray) words = ra_spelling_words(text);
    const RaSpan *all = (RaSpan *)(void *)words->data;
    g_autoptr(GString) key = g_string_new(NULL);
    void *best = NULL;
    size_t best_length = 0;
    for (guint first = 0; first < words->len; first++) {
        g_string_truncate(key, 0);
        for (guint last = first; last < MIN(words->len, first + MAX_WORDS); last++) {
            append_key(key, text, all[last]);
            void *value = key->len > best_length ? g_hash_table_lookup(keys, key->str) : NULL;
            if (!value)
                continue;
            best = value;
            best_length = key->len;
            *found = (RaSpan){all[first].start, all[last].end};
        }
    }
    return best;
}

char *ra_spelling_remove(const char *text, GHashTable *keys)
{
    RaSpan found;
    if (!ra_spelling_find(text, keys, &found))
        return NULL;
    GString *rest = g_string_new(text);
    guint removed = 0;
    do {
        /* One separator goes too, but not the dot before an extension. */
        if (found.start > 0 && rest->str[found.start - 1] != '/')
            found.start--;
        else if (rest->str[found.end] && rest->str[found.end] != '.')
            found.end++;
        g_string_erase(rest, found.start, found.end - found.start);
    } while (++removed < MAX_WORDS && ra_spelling_find(rest->str, keys, &found));
    return g_string_free(rest, FALSE);
}

typedef struct {
    const GPtrArray *names;
    GPtrArray *words; /* a GArray of RaSpan for each name */
} Names;

/* The word at `index` from the start, or from the end. */
static RaSpan word_at(const Names *all, guint name, guint index, bool from_end)
{
    const GArray *words = all->words->pdata[name];
    return g_array_index(words, RaSpan, from_end ? words->len - 1 - index : index);
}

static guint count_shared(const Names *all, guint limit, bool from_end)
{
    for (guint index = 0; index < limit; index++) {
        g_autofree char *first =
            ra_span_text(all->names->pdata[0], word_at(all, 0, index, from_end));
        for (guint i = 1; i < all->names->len; i++) {
            g_autofree char *word =
                ra_span_text(all->names->pdata[i], word_at(all, i, index, from_end));
            if (!g_str_equal(word, first))
                return index;
        }
    }
    return limit;
}

/* A number or a lone letter says little, so net-13b and model-a keep the word before it. */
static bool needs_previous_word(const Names *all, guint skipped, guint skipped_at_end)
{
    for (guint i = 0; i < all->names->len; i++) {
        const char *name = all->names->pdata[i];
        guint start = word_at(all, i, skipped, false).start;
        guint end = word_at(all, i, skipped_at_end, true).end;
        if (name[start - 1] != '/' && (g_ascii_isdigit(name[start]) || end - start == 1))
            return true;
    }
    return false;
}

/* A name is left whole at an end where nothing is dropped, and keeps a bracket that it opens. */
static char *cut(const Names *all, guint index, guint skipped, guint skipped_at_end)
{
    const char *name = all->names->pdata[index];
    RaSpan kept = {skipped ? word_at(all, index, skipped, false).start : 0,
                   skipped_at_end ? word_at(all, index, skipped_at_end, true).end
                                  : (guint)strlen(name)};
    g_autofree char *text = ra_span_text(name, kept);
    bool opens = strpbrk(text, "([") != NULL;
    bool closes = strpbrk(text, ")]") != NULL;
    if (opens && !closes && name[kept.end] && strchr(")]", name[kept.end]))
        kept.end++;
    if (closes && !opens && kept.end == word_at(all, index, 0, true).end + 1)
        kept.end--;
    return ra_span_text(name, kept);
}

void ra_spelling_shorten(GPtrArray *names)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    const Names all = {names, words};
    guint fewest = G_MAXUINT;
    for (guint i = 0; i < names->len; i++) {
        GArray *own = ra_spelling_words(names->pdata[i]);
        g_ptr_array_add(words, own);
        fewest = MIN(fewest, own->len);
    }
    if (names->len < 2 || fewest < 2)
        return;
    guint at_end = count_shared(&all, fewest - 1, true);
    guint at_start = count_shared(&all, fewest - 1 - at_end, false);
    while (at_start > 0 && needs_previous_word(&all, at_start, at_end))
        at_start--;

    g_autoptr(GHashTable) originals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < names->len; i++) {
        char *shorter = cut(&all, i, at_start, at_end);
        const char *other = g_hash_table_lookup(originals, shorter);
        g_hash_table_insert(originals, shorter, names->pdata[i]);
        if (other && !g_str_equal(other, names->pdata[i]))
            return;
    }
    for (guint i = 0; i < names->len; i++) {
        char *shorter = cut(&all, i, at_start, at_end);
        g_free(names->pdata[i]);
        names->pdata[i] = shorter;
    }
}
