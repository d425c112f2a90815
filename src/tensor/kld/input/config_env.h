/* A config.env: the NAME=value lines with which a capture was launched. Nothing is expanded. */
#pragma once

#include "base/json/json.h"

#define RA_CONFIG_ENV_NAME "config.env"

/* An object of strings, in order of name. Credentials are left out, since records get published. */
cJSON *ra_config_env_parse(const char *text, GError **error) RA_MUST_CHECK;
