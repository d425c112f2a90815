#pragma once

#include "document/document.h"
#include "judge/history/history.h"

RaBlock *ra_history_page(const RaHistory *history, RaMedium medium);
