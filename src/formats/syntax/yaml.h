/* Parses a small YAML file into JSON values. This is the only user of libyaml. */
#pragma once

#include "base/json/json.h"

#define RA_MAX_YAML_BYTES ((size_t)4 << 20)

/* NULL unless `text` is one YAML mapping within the limits. The caller frees it. */
cJSON *ra_yaml_parse(const char *text);
