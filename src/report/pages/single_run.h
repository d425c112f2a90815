/* What `run` shows at a terminal for a plan with one run, which has no verdict. */
#pragma once

#include "document/document.h"
#include "record/run.h"

RaBlock *ra_single_run_page(const RaRun *run);
