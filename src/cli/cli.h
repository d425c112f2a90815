/* What the commands share. This folder is the only one that prints errors or picks exit codes. */
#pragma once

#include "base/error.h"
#include "formats/source.h"
#include "record/run.h"

typedef enum {
    RA_EXIT_OK = 0,
    RA_EXIT_CHANGED = 1,
    RA_EXIT_ERROR = 2,
    RA_EXIT_GAP = 3,
    RA_EXIT_UNDECIDED = 4,
} RaExit;

typedef struct RaCommand RaCommand;
struct RaCommand {
    const char *name;
    const char *operands;
    const char *summary; /* NULL for one that the help does not list */
    const char *examples;
    /* `arguments` starts with the command's name. *error is set only with RA_EXIT_ERROR. */
    RaExit (*run)(const RaCommand *command, char **arguments, GError **error);
};

extern const RaCommand ra_command_audit;
extern const RaCommand ra_command_freeze;
extern const RaCommand ra_command_gate;
extern const RaCommand ra_command_import;
extern const RaCommand ra_command_plugins;
extern const RaCommand ra_command_run;
extern const RaCommand ra_command_slurm_job;
extern const RaCommand ra_command_kld;
extern const RaCommand ra_command_scan;
extern const RaCommand ra_command_verify;

/* The operands and flags of every command that reads runs. */
typedef struct {
    char **paths; /* ended by NULL, and never NULL itself once parsed */
    RaReadOptions options;
} RaInputs;

void ra_inputs_clear(RaInputs *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaInputs, ra_inputs_clear)

/* Parses a command's `flags`, and gives the rest as `operands`, ended by NULL. --help prints and
 * exits. Flags that take text must be G_OPTION_ARG_FILENAME: the string type refuses non-ASCII in
 * the C locale. */
bool ra_cli_parse_flags(const RaCommand *command, char **arguments, const GOptionEntry *flags,
                        char ***operands, GError **error) RA_MUST_CHECK;

/* The same for a command that reads runs, which also has the flags of `inputs`. */
bool ra_cli_parse(const RaCommand *command, char **arguments, const GOptionEntry *flags,
                  RaInputs *inputs, GError **error) RA_MUST_CHECK;

/* Fails with a message that ends by pointing to the command's help. */
bool ra_cli_usage_error(const RaCommand *command, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Reads the `text` of --`flag`, a whole number from 1 to `most`. If it is NULL, *count stays. */
bool ra_cli_read_count(const RaCommand *command, const char *flag, const char *text, guint most,
                       guint *count, GError **error) RA_MUST_CHECK;

/* Reads every input, into an array that owns its RaRun. */
GPtrArray *ra_inputs_load(const RaInputs *inputs, GError **error) RA_MUST_CHECK;

/* Reads all the inputs, of which there must be one or more, as one run. */
RaRun *ra_inputs_load_together(const RaInputs *inputs, GError **error) RA_MUST_CHECK;

/* Fails if writing `output` would destroy one of the inputs, or add to one. */
bool ra_inputs_protect(const RaInputs *inputs, const char *output, GError **error) RA_MUST_CHECK;

/* Prints one line on standard error, made safe for a terminal. */
void ra_cli_tell(const char *format, ...) G_GNUC_PRINTF(1, 2);
