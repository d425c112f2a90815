/* The flags and the course that the commands with a policy or a verdict share. */
#pragma once

#include "cli/cli.h"
#include "judge/core/verdict.h"

/* Reads the policy at `path`, or gives the default one for NULL. The error names the file. */
RaPolicy *ra_cli_load_policy(const char *path, const RaInputs *inputs,
                             GError **error) RA_MUST_CHECK;

typedef struct {
    RaMode mode;
    RaVerdict *(*judge)(const RaJudgeInput *question);
    guint most_runs;
    const char *operand_rule; /* for a usage error: "needs two or more runs" */
} RaJudging;

/* Parses the flags, reads the runs, judges them and writes the reports. */
RaExit ra_cli_judge(const RaCommand *command, char **arguments, const RaJudging *judging,
                    GError **error);
