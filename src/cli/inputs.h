/* The operands and flags of every command that reads runs. */
#pragma once

#include "cli/cli.h"
#include "formats/source.h"
#include "record/run.h"

typedef struct {
    char **paths; /* ended by NULL; never NULL after parsing */
    RaReadOptions options;
} RaInputs;

void ra_inputs_clear(RaInputs *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaInputs, ra_inputs_clear)

/* Parses the command's own `flags`, the flags for reading runs, and the paths. */
bool ra_inputs_parse(const RaCommand *command, char **arguments, const GOptionEntry *flags,
                     RaInputs *inputs, GError **error) RA_MUST_CHECK;

/* Reads each path as one run. The array owns the RaRun. */
GPtrArray *ra_inputs_load(const RaInputs *inputs, GError **error) RA_MUST_CHECK;

/* Reads all the paths, of which there must be at least one, as a single run. */
RaRun *ra_inputs_load_together(const RaInputs *inputs, GError **error) RA_MUST_CHECK;

/* Fails if writing `output` would overwrite an input, or add a file to an input folder. */
bool ra_inputs_protect(const RaInputs *inputs, const char *output, GError **error) RA_MUST_CHECK;
