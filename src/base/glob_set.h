/* Matches a name against many globs, at a cost that hardly depends on their number. In a glob, *
 * is any text and ? is one character. Every other character stands for itself, including [ and ].
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct RaGlobSet RaGlobSet;

/* `globs` is an array of strings, which must outlive the set. A NULL among them matches nothing. */
RaGlobSet *ra_glob_set_new(const GPtrArray *globs);
void ra_glob_set_free(RaGlobSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaGlobSet, ra_glob_set_free)

guint ra_glob_set_size(const RaGlobSet *set);
const char *ra_glob_set_glob(const RaGlobSet *set, guint index);

/* The indices (guint) of the globs that match `name`, in ascending order, or NULL if none does.
 * The caller frees the array. */
GArray *ra_glob_set_find(const RaGlobSet *set, const char *name);

/* Whether any glob matches. Unless `matched` is NULL, sets matched[i] for each glob i that does. */
bool ra_glob_set_match(const RaGlobSet *set, const char *name, bool *matched);
