/* What the plugins for llama.cpp's programs share. */
#pragma once

#include "plugins/tool.h"
#include "record/run.h"

/* A command for the "program" setting, or else `program`, on the file `model`. */
GPtrArray *ra_llama_command(const RaRequest *request, const char *program, const char *model,
                            GError **error) RA_MUST_CHECK;

/* Appends the "args" setting. Fails on a flag in `reserved`, which the plugin sets itself. */
bool ra_llama_add_args(GPtrArray *command, const RaRequest *request, const char *const *reserved,
                       GError **error) RA_MUST_CHECK;

/* Names as inputs the program, the libraries in which its code really is, and the model's parts. */
bool ra_llama_name_inputs(const GPtrArray *command, const char *model, cJSON *answer,
                          GError **error) RA_MUST_CHECK;

/* Names as inputs the parts of a split model after the first. */
void ra_llama_name_parts(const char *model, const char *section, cJSON *answer);

/* The size of a model, with all its parts. */
double ra_llama_model_bytes(const char *model);

/* Runs `command` and reads what it printed: to the file `output`, or if that is NULL to the log.
 * The programs exit with 0 after most failures, and sometimes lose the end of their output; that
 * alone is marked in `answer` as worth another try. */
RaRun *ra_llama_run(const RaRequest *request, const GPtrArray *command, const char *output,
                    RaUsage *usage, cJSON *answer, GError **error) RA_MUST_CHECK;

/* Answers with all that `run` holds but the load time of a log, which would have it launched again
 * in every round. */
void ra_llama_report(const RaRun *run, cJSON *answer);

/* Leaves only the context of that, for results under other names. */
void ra_llama_forget_results(cJSON *answer);
