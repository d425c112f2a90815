/* The flags that run, bisect and rerun share. */
#pragma once

#include "cli/bundling.h"
#include "cli/run/run_plan.h"
#include "cli/verdict_output.h"
#include "launch/study.h"

typedef struct {
    RaPlanFlags plan;
    RaVerdictOutput output;
    RaBundling bundling;
    char *folder;
    RaExecutor executor;
    gboolean resume;
    gboolean is_dry_run;
    char *build;
    char *cache;
} RaRunOptions;

void ra_run_options_clear(RaRunOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaRunOptions, ra_run_options_clear)

/* clang-format off */
#define RA_REVISION_FLAGS(options)                                                                 \
    {"build", 0, 0, G_OPTION_ARG_FILENAME, &(options)->build,                                      \
     "The shell command that builds a revision, in its own copy", "COMMAND"},                      \
    {"command", 0, 0, G_OPTION_ARG_FILENAME, &(options)->plan.command,                             \
     "Without a plan: the shell command to time in each copy", "COMMAND"},                         \
    {"cache", 0, 0, G_OPTION_ARG_FILENAME, &(options)->cache,                                      \
     "Where to keep the builds (default ~/.cache/reproaudit)", "FOLDER"}
/* clang-format on */

/* Parses the command's own `flags`, the shared ones and the operands. `formats` is shown in the
 * help of --format. */
bool ra_run_options_parse(const RaCommand *command, char **arguments, const GOptionEntry *flags,
                          const char *formats, RaRunOptions *options, GError **error) RA_MUST_CHECK;

/* Fails without --out, or if -o or --bundle would overwrite a file that the study uses. */
bool ra_run_options_check(const RaCommand *command, const RaRunOptions *options,
                          GError **error) RA_MUST_CHECK;
