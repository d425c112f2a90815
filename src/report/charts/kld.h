/* The charts of a comparison of logits. The subject of each is a RaKldSummary. */
#pragma once

#include "document/svg/svg.h"

extern const RaChart ra_chart_kld_distribution;
extern const RaChart ra_chart_kld_by_position;
