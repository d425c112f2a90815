/* Parses config.env: the NAME=value lines that a capture was launched with. Variables in the
 * values are not expanded. */
#pragma once

#include "base/json/json.h"

#define RA_CONFIG_ENV_NAME "config.env"

/* Returns an object of strings, sorted by name. Lines with a secret are left out, because records
 * get published. */
cJSON *ra_config_env_parse(const char *text, GError **error) RA_MUST_CHECK;
