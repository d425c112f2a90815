/* The commands under reproaudit history. */
#pragma once

#include "cli/cli.h"

extern const RaCommand ra_command_history_add;
extern const RaCommand ra_command_history_accept;
extern const RaCommand ra_command_history_exclude;
