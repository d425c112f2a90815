/* Takes names and secrets out of what is published. Each gets a numbered stand-in, such as user1,
 * so that values that were equal stay equal and those that differed still do. */
#pragma once

#include "base/json/json.h"

typedef struct RaPrivacy RaPrivacy;

/* `environment` gives the home directory, and secrets to look for by their values. */
RaPrivacy *ra_privacy_new(char **environment);
void ra_privacy_free(RaPrivacy *privacy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaPrivacy, ra_privacy_free)

/* Changes the keys and strings of `document` in place. Gives the top-level key under which it
 * first did, or NULL. */
const char *ra_privacy_hide(RaPrivacy *privacy, cJSON *document);

/* "1 user name, 2 secrets", or "" if nothing was hidden. The caller frees it. */
char *ra_privacy_summary(const RaPrivacy *privacy);
