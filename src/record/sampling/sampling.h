/* Finds which scores come from sampled decoding: a temperature above zero, or do_sample.
 *
 * A setting applies to the scores that its key names: settings.chat.temperature to those under
 * "chat". If the key names no result, the setting applies to the whole run. */
#pragma once

#include "record/run.h"

typedef struct RaSampling RaSampling;

/* The run must outlive the result. */
RaSampling *ra_sampling_new(const RaRun *run);
void ra_sampling_free(RaSampling *sampling);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaSampling, ra_sampling_free)

bool ra_sampling_is_run_wide(const RaSampling *sampling);

/* Whether the run's settings, or the quantity's row, ask for sampling. */
bool ra_sampling_applies(const RaSampling *sampling, const RaQuantity *quantity);

/* For a run that is made of several files or measurements. `sampled` is the set of the RaQuantity
 * that were sampled. If the run's settings would suggest others, each sampled score gets the class
 * "noisy", and the run says that its settings are not to be consulted. */
void ra_sampling_state(RaRun *run, GHashTable *sampled);
