/* The charts of a verdict, which is their subject. */
#pragma once

#include "document/svg/svg.h"

extern const RaChart ra_chart_differences;
extern const RaChart ra_chart_rounds;
