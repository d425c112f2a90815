/* Keeps the environment's secrets out of all that a study stores or prints. */
#pragma once

#include "base/json/json.h"

typedef struct RaSecrets RaSecrets;

RaSecrets *ra_secrets_new(void);
void ra_secrets_free(RaSecrets *secrets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaSecrets, ra_secrets_free)

/* Whether a variable is named like a key, token or password, or holds a URL with one. */
bool ra_is_secret(const char *name, const char *value);

/* A variable that is a secret whatever its name. `value` may be NULL. */
void ra_secrets_add(RaSecrets *secrets, const char *name, const char *value);

void ra_secrets_learn(RaSecrets *secrets, char **environment);

/* Those that are typed into a plan, as in HF_TOKEN=... or --api-key ... */
void ra_secrets_learn_typed(RaSecrets *secrets, const cJSON *plan);

/* These put ${NAME} where the value of a secret stood. The first gives a copy to free. */
char *ra_secrets_hide(const RaSecrets *secrets, const char *text);
void ra_secrets_hide_in_json(const RaSecrets *secrets, cJSON *node);
bool ra_secrets_hide_in_error(const RaSecrets *secrets, GError **error); /* returns false */
bool ra_secrets_hide_in_folder(const RaSecrets *secrets, const char *folder,
                               GError **error) RA_MUST_CHECK;
