#pragma once

#include "document/document.h"
#include "judge/compare/comparison.h"

RaBlock *ra_comparison_page(const RaComparison *comparison, RaMedium medium);
