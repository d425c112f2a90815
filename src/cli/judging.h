/* The flags and steps that audit and gate share. */
#pragma once

#include "cli/inputs.h"
#include "judge/core/verdict.h"

/* Reads the policy at `path`, which may be REV:PATH, or returns the default policy for NULL. The
 * error names the file. */
RaPolicy *ra_cli_load_policy(const char *path, const RaInputs *inputs,
                             GError **error) RA_MUST_CHECK;

/* Fails if a glob of --only, --ignore or --better matched no quantity. */
bool ra_cli_check_globs(const RaVerdict *verdict, GError **error) RA_MUST_CHECK;

/* What differs between the two commands. */
typedef struct {
    RaMode mode;
    guint max_runs;
    const char *operand_rule; /* for a usage error: "needs two or more runs" */
} RaJudgeCommand;

/* Parses the flags, reads the runs, judges them and writes the reports. */
RaExit ra_cli_judge(const RaCommand *command, char **arguments, const RaJudgeCommand *kind,
                    GError **error);
