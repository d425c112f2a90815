/* The charts of an audit or a gate. Their subject is an RaVerdict. */
#pragma once

#include "document/svg/svg.h"

extern const RaChart ra_chart_differences;
extern const RaChart ra_chart_rounds;
