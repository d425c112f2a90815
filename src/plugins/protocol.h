/* The parts of the plugin protocol that both the runner and the plugins use. docs/plugins.md
 * describes the protocol. */
#pragma once

#include "base/json/json.h"

#define RA_PROTOCOL 1
#define RA_PLUGIN_PREFIX "reproaudit-plugin-"

/* Whether a plugin's `capabilities` list `action`. */
bool ra_capabilities_have(const cJSON *capabilities, const char *action);

/* Fails with the "error" of a plugin's answer, if it has one. `answer` may be NULL. */
bool ra_answer_check(const cJSON *answer, GError **error) RA_MUST_CHECK;

/* Whether the answer asks for the failed launch to be retried. */
bool ra_answer_may_retry(const cJSON *answer);

/* Whether the answer says that a program behind the plugin crashed, such as a server's client. */
bool ra_answer_reports_crash(const cJSON *answer);
