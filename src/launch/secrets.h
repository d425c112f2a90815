/* Remembers the values of a study's secrets, and replaces them with ${NAME} in everything that the
 * study stores or prints. base/secrets/ finds and replaces them. */
#pragma once

#include "base/json/json.h"
#include "base/secrets/addresses.h"
#include "record/run.h"

typedef struct RaSecrets RaSecrets;

RaSecrets *ra_secrets_new(void);
void ra_secrets_free(RaSecrets *secrets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaSecrets, ra_secrets_free)

/* Whether an environment variable has the name of a secret, or its value is a URL with a login. */
bool ra_is_secret(const char *name, const char *value);

/* Adds a variable that is a secret whatever its name. `value` may be NULL. */
void ra_secrets_add(RaSecrets *secrets, const char *name, const char *value);

/* Adds the secret variables of an environment. */
void ra_secrets_learn(RaSecrets *secrets, char **environment);

/* Adds the secrets that are written into a plan, as in HF_TOKEN=... or --api-key ... */
void ra_secrets_learn_typed(RaSecrets *secrets, const cJSON *plan);

/* From now on, private addresses are hidden with the secrets. Call it after ra_secrets_learn(). */
void ra_secrets_hide_addresses(RaSecrets *secrets, RaAddressNamer namer);

/* Adds the secrets that a launch's logs and other text files show. */
void ra_secrets_learn_from_folder(RaSecrets *secrets, const char *folder);

/* Describes the variables in the object `names` that are secret but may define the experiment, such
 * as DATASET_KEY. Each gets a placeholder that differs if its value does. `names` may be NULL. */
cJSON *ra_secrets_describe_variables(const RaSecrets *secrets, const cJSON *names,
                                     char **environment);

/* Returns a copy of `text` with the secrets replaced. The caller frees it. */
char *ra_secrets_hide(const RaSecrets *secrets, const char *text);

/* These replace the secrets in place. */
void ra_secrets_hide_in_json(const RaSecrets *secrets, cJSON *node);
bool ra_secrets_hide_in_error(const RaSecrets *secrets, GError **error); /* returns false */

/* Replaces the secrets in a launch's files. If `has_inputs`, plugins will read those files, so
 * private addresses are replaced only in the log. */
bool ra_secrets_hide_in_folder(RaSecrets *secrets, const char *folder, bool has_inputs,
                               GError **error) RA_MUST_CHECK;

/* Adds the secrets that the results themselves show, and then replaces all secrets in them. */
bool ra_secrets_hide_in_run(RaSecrets *secrets, RaRun *run, GError **error) RA_MUST_CHECK;

/* Use these instead of the others for what a journal stores a hash of, and to find its older keys.
 * They replace exactly what version 0.1.0 did, so that older journals still resume. */
void ra_secrets_hide_before_hashing(const RaSecrets *secrets, cJSON *node);
char *ra_secrets_hide_as_first_version(const RaSecrets *secrets, const char *text);
