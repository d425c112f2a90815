/* The steps of a scan, in their order. Each fills in its part of the model's tensors. */
#pragma once

#include "tensor/scan/model/model.h"

/* Reads every readable tensor once, for its `tally` and `halves`. */
bool ra_step_survey(RaModel *model, guint threads, GError **error) RA_MUST_CHECK;

/* Fills in `against` and reports differences. What the source shows overrules `halves`. */
bool ra_step_compare(RaModel *model, const RaModel *source, guint threads,
                     GError **error) RA_MUST_CHECK;

/* Reports what is wrong with each tensor by itself. */
void ra_step_check_values(RaModel *model);
