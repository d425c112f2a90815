/* What lm-evaluation-harness's results and its samples have in common. */
#pragma once

#include "base/json/json.h"
#include "record/names/quantity_info.h"

/* A metric's name, with its filter as the harness spells it unless that is NULL or "none". So
 * version 0.3's acc lines up with version 0.4's acc,none. The caller frees it. */
char *ra_lm_eval_name(const char *metric, const char *filter);

/* `better` is what the file says, if anything. */
RaQuantityInfo ra_lm_eval_meaning(const char *metric, RaBetter better, bool sampled);

/* Whether a task's generation_kwargs ask for sampling. */
bool ra_lm_eval_is_sampled(const cJSON *generation);

/* A digest of `content` at `place`. These are summed, so that their order does not count. */
guint64 ra_lm_eval_fingerprint(const char *place, const char *content);

/* With --predict_only, the harness scores nothing and reports this metric as 999. */
#define RA_LM_EVAL_NO_METRIC "bypass"
