/* A name can only match a glob if it contains all the text between the glob's wildcards. So each
 * glob is filed under its rarest such piece, and is tried only on names that contain that piece. */
#include "base/glob_set.h"

#include <string.h>

typedef struct {
    char *text; /* empty for a glob of only wildcards */
    guint glob;
} Piece;

struct RaGlobSet {
    GPtrArray *globs;
    GPatternSpec **patterns;
    GArray *pieces; /* one Piece for each glob, sorted by text */
};

/* The pieces from `low` up to but not including `high`. */
typedef struct {
    guint low;
    guint high;
} Range;

static guint uses_of(GHashTable *uses, const char *piece)
{
    const guint *count = g_hash_table_lookup(uses, piece);
    return count ? *count : 0;
}

static GHashTable *count_pieces(const GPtrArray *globs)
{
    GHashTable *uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < globs->len; i++) {
        g_auto(GStrv) pieces = globs->pdata[i] ? g_strsplit_set(globs->pdata[i], "*?", -1) : NULL;
        for (char **piece = pieces; piece && *piece; piece++) {
            guint count = uses_of(uses, *piece) + 1;
            g_hash_table_insert(uses, g_strdup(*piece), g_memdup2(&count, sizeof count));
        }
    }
    return uses;
}

/* Among equally rare pieces, the longest is the least likely to be in an unrelated name. */
static char *rarest_piece(const char *glob, GHashTable *uses)
{
    g_auto(GStrv) pieces = g_strsplit_set(glob, "*?", -1);
    const char *best = "";
    guint fewest = G_MAXUINT;
    for (char **piece = pieces; *piece; piece++) {
        guint count = uses_of(uses, *piece);
        if (**piece && (count < fewest || (count == fewest && strlen(*piece) > strlen(best)))) {
            best = *piece;
            fewest = count;
        }
    }
    return g_strdup(best);
}

static int compare_pieces(const void *left, const void *right)
{
    return strcmp(((const Piece *)left)->text, ((const Piece *)right)->text);
}

RaGlobSet *ra_glob_set_new(const GPtrArray *globs)
{
    RaGlobSet *set = g_new(RaGlobSet, 1);
    *set = (RaGlobSet){.globs = g_ptr_array_new(),
                       .patterns = g_new0(GPatternSpec *, globs->len + 1),
                       .pieces = g_array_new(FALSE, FALSE, sizeof(Piece))};
    g_autoptr(GHashTable) uses = count_pieces(globs);
    for (guint i = 0; i < globs->len; i++) {
        g_ptr_array_add(set->globs, globs->pdata[i]);
        if (!globs->pdata[i])
            continue;
        set->patterns[i] = g_pattern_spec_new(globs->pdata[i]);
        Piece piece = {rarest_piece(globs->pdata[i], uses), i};
        g_array_append_val(set->pieces, piece);
    }
    g_array_sort(set->pieces, compare_pieces);
    return set;
}

void ra_glob_set_free(RaGlobSet *set)
{
    for (guint i = 0; i < set->pieces->len; i++) {
        const Piece *piece = &g_array_index(set->pieces, Piece, i);
        g_pattern_spec_free(set->patterns[piece->glob]);
        g_free(piece->text);
    }
    g_array_unref(set->pieces);
    g_free(set->patterns);
    g_ptr_array_unref(set->globs);
    g_free(set);
}

guint ra_glob_set_size(const RaGlobSet *set)
{
    return set->globs->len;
}

const char *ra_glob_set_glob(const RaGlobSet *set, guint index)
{
    return set->globs->pdata[index];
}

static int byte_at(const RaGlobSet *set, guint piece, size_t offset)
{
    return (unsigned char)g_array_index(set->pieces, Piece, piece).text[offset];
}

/* The first piece in `range` whose byte at `offset` is `byte` or higher, or else range.high. The
 * pieces in the range must agree in all earlier bytes. */
static guint lower_bound(const RaGlobSet *set, Range range, size_t offset, int byte)
{
    while (range.low < range.high && byte_at(set, range.low, offset) < byte) {
        if (byte_at(set, range.high - 1, offset) < byte)
            return range.high;
        guint middle = range.low + (range.high - range.low) / 2;
        if (byte_at(set, middle, offset) < byte)
            range.low = middle + 1;
        else
            range.high = middle;
    }
    return range.low;
}

static void add_globs(const RaGlobSet *set, Range range, GArray *found)
{
    for (guint i = range.low; i < range.high; i++)
        g_array_append_val(found, g_array_index(set->pieces, Piece, i).glob);
}

/* Adds the globs in `range` whose piece is the start of `text`. */
static void find_pieces_at(const RaGlobSet *set, Range range, const char *text, GArray *found)
{
    for (size_t i = 0; text[i] && range.low < range.high; i++) {
        range.low = lower_bound(set, range, i, (unsigned char)text[i]);
        range.high = lower_bound(set, range, i, (unsigned char)text[i] + 1);
        add_globs(set, (Range){range.low, lower_bound(set, range, i + 1, 1)}, found);
    }
}

static int compare_indices(const void *left, const void *right)
{
    guint a = *(const guint *)left;
    guint b = *(const guint *)right;
    return (a > b) - (a < b);
}

/* The globs that may match `name`, sorted, with repeats. */
static GArray *find_candidates(const RaGlobSet *set, const char *name)
{
    const guint max_tried_directly = 8; /* the search costs more than trying a few globs */
    GArray *found = g_array_new(FALSE, FALSE, sizeof(guint));
    Range all = {0, set->pieces->len};
    guint always_tried = all.high <= max_tried_directly ? all.high : lower_bound(set, all, 0, 1);
    add_globs(set, (Range){0, always_tried}, found);
    for (const char *at = name; *at && always_tried < all.high; at++)
        find_pieces_at(set, (Range){always_tried, all.high}, at, found);
    g_array_sort(found, compare_indices);
    return found;
}

GArray *ra_glob_set_find(const RaGlobSet *set, const char *name)
{
    if (set->pieces->len == 0)
        return NULL;
    g_autoptr(GArray) found = find_candidates(set, name);
    guint kept = 0;
    guint previous = G_MAXUINT;
    for (guint i = 0; i < found->len; i++) {
        guint glob = g_array_index(found, guint, i);
        if (glob != previous && g_pattern_spec_match_string(set->patterns[glob], name))
            g_array_index(found, guint, kept++) = glob;
        previous = glob;
    }
    return kept > 0 ? g_array_set_size(g_steal_pointer(&found), kept) : NULL;
}

bool ra_glob_set_match(const RaGlobSet *set, const char *name, bool *matched)
{
    g_autoptr(GArray) found = ra_glob_set_find(set, name);
    for (guint i = 0; found && matched && i < found->len; i++)
        matched[g_array_index(found, guint, i)] = true;
    return found != NULL;
}
