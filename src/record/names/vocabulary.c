#include "record/names/vocabulary.h"

#include <glib.h>
#include <string.h>

static const RaNameList lists[] = {
#define RA_NAMES(id, how, ...) {.match = RA_MATCH_##how, .words = __VA_ARGS__},
#include "record/names/vocabulary.def"
#undef RA_NAMES
};

enum { MAX_WORD_BYTES = 31 };

typedef struct {
    GPatternSpec *pattern;
    const RaNameList *list;
    char first; /* the byte that a match must start with, or NUL for any */
    char last;  /* likewise, the byte that it must end with */
} Glob;

typedef struct {
    GHashTable *lists_by_word;     /* a word to a GSList of RaNameList, in table order */
    GArray *globs[RA_MATCH_COUNT]; /* Glob, in table order */
    struct {
        char **words;
        guint32 initials; /* the initial_bit() of each word that is not a glob */
        bool has_globs;
    } by_list[RA_NAME_LIST_COUNT];
} Index;

/* Every key and cell of a file is looked up, and most can be rejected by their first byte, without
 * hashing. The two cases of a letter have the same bit. */
static guint32 initial_bit(const char *word)
{
    return 1U << ((guchar)*word & 31U);
}

static char literal_or_nul(char byte)
{
    if (byte == '*' || byte == '?')
        return '\0';
    return byte;
}

static bool glob_matches(const Glob *glob, const char *name, size_t length)
{
    if (length == 0 || (glob->first && glob->first != name[0]) ||
        (glob->last && glob->last != name[length - 1]))
        return false;
    return g_pattern_spec_match(glob->pattern, length, name, NULL);
}

static void index_word(Index *index, RaNameListId id, char *word)
{
    const RaNameList *list = &lists[id];
    if (strchr(word, '*')) {
        Glob glob = {g_pattern_spec_new(word), list, literal_or_nul(word[0]),
                     literal_or_nul(word[strlen(word) - 1])};
        g_array_append_val(index->globs[list->match], glob);
        index->by_list[id].has_globs = true;
        return;
    }
    g_assert(strlen(word) <= MAX_WORD_BYTES);
    GSList *earlier = g_hash_table_lookup(index->lists_by_word, word);
    g_hash_table_insert(index->lists_by_word, word, g_slist_append(earlier, (RaNameList *)list));
    index->by_list[id].initials |= initial_bit(word);
}

/* Every command pays for building the index, and g_strsplit() would be a third of that cost. */
static char **split_words(const char *text)
{
    char *copy = g_strdup(text);
    char **words = g_new0(char *, strlen(text) / 2 + 2);
    size_t count = 0;
    words[count++] = copy;
    for (char *space = strchr(copy, ' '); space; space = strchr(space + 1, ' ')) {
        *space = '\0';
        words[count++] = space + 1;
    }
    return words;
}

static Index *build_index(void)
{
    Index *index = g_new0(Index, 1);
    index->lists_by_word = g_hash_table_new(g_str_hash, g_str_equal);
    for (int match = 0; match < RA_MATCH_COUNT; match++)
        index->globs[match] = g_array_new(FALSE, FALSE, sizeof(Glob));
    for (RaNameListId id = 0; id < RA_NAME_LIST_COUNT; id++) {
        index->by_list[id].words = split_words(lists[id].words);
        for (char **word = index->by_list[id].words; *word; word++)
            index_word(index, id, *word);
    }
    return index;
}

static const Index *get_index(void)
{
    static Index *index;
    if (g_once_init_enter(&index))
        g_once_init_leave(&index, build_index());
    return index;
}

/* Whether the first `length` bytes of `text` are one of the list's words, globs aside. */
static bool has_word(const Index *index, RaNameListId id, const char *text, size_t length)
{
    if (length > MAX_WORD_BYTES || !(index->by_list[id].initials & initial_bit(text)))
        return false;
    char word[MAX_WORD_BYTES + 1];
    memcpy(word, text, length);
    word[length] = '\0';
    for (size_t i = 0; lists[id].match == RA_MATCH_ANY_CASE && i < length; i++)
        word[i] = g_ascii_tolower(word[i]);
    return g_slist_find(g_hash_table_lookup(index->lists_by_word, word), &lists[id]) != NULL;
}

static bool has_matching_glob(const Index *index, RaNameListId id, const char *name)
{
    const GArray *globs = index->globs[lists[id].match];
    for (guint i = 0; index->by_list[id].has_globs && i < globs->len; i++) {
        Glob glob = g_array_index(globs, Glob, i);
        if (glob.list == &lists[id] && glob_matches(&glob, name, strlen(name)))
            return true;
    }
    return false;
}

int ra_name_find_part(const char *name, RaNameListId list)
{
    const Index *index = get_index();
    for (int position = 0;; position++) {
        const char *end = name;
        while (*end && *end != '_')
            end++;
        if (has_word(index, list, name, (size_t)(end - name)))
            return position;
        if (!*end)
            return -1;
        name = end + 1;
    }
}

bool ra_name_in(const char *name, RaNameListId list)
{
    const Index *index = get_index();
    bool found = lists[list].match == RA_MATCH_PART ? ra_name_find_part(name, list) >= 0
                                                    : has_word(index, list, name, strlen(name));
    return found || has_matching_glob(index, list, name);
}

const RaNameList *ra_name_lookup_word(const char *name, RaNameMatch match)
{
    const GSList *link = g_hash_table_lookup(get_index()->lists_by_word, name);
    while (link && ((const RaNameList *)link->data)->match != match)
        link = link->next;
    return link ? link->data : NULL;
}

const RaNameList *ra_name_lookup(const char *name, RaNameMatch match)
{
    const Index *index = get_index();
    const RaNameList *found = ra_name_lookup_word(name, match);
    size_t length = strlen(name);
    const GArray *globs = index->globs[match];
    for (guint i = 0; i < globs->len; i++) {
        const Glob *glob = &g_array_index(globs, Glob, i);
        if (found && found <= glob->list)
            break;
        if (glob_matches(glob, name, length))
            return glob->list;
    }
    return found;
}

const RaNameList *ra_name_list(RaNameListId id)
{
    return &lists[id];
}

RaNameListId ra_name_list_id(const RaNameList *list)
{
    return (RaNameListId)(list - lists);
}

const char *const *ra_name_list_words(RaNameListId list)
{
    return (const char *const *)get_index()->by_list[list].words;
}
