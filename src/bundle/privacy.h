/* Replaces user names, host names and secrets in what is published. Each value gets a numbered
 * placeholder, such as user1, so that equal values stay equal and different values stay different.
 */
#pragma once

#include "base/json/json.h"

typedef struct RaPrivacy RaPrivacy;

/* `environment` is a list of NAME=value, as from g_get_environ(). It gives $HOME and the values of
 * secret variables. Those values become ${NAME}, not a numbered placeholder. */
RaPrivacy *ra_privacy_new(char **environment);
void ra_privacy_free(RaPrivacy *privacy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaPrivacy, ra_privacy_free)

/* Changes the keys and strings of `document` in place. Returns the first top-level key under
 * which something was hidden, or NULL. */
const char *ra_privacy_hide(RaPrivacy *privacy, cJSON *document);

/* "1 user name, 2 secrets", or "" if nothing was hidden. The caller frees it. */
char *ra_privacy_summary(const RaPrivacy *privacy);
