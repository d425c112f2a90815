/* The values of one series over its runs, with its levels. The subject is an RaSeriesChanges. */
#pragma once

#include "document/svg/svg.h"

extern const RaChart ra_chart_series;
