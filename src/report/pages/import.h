/* The terminal view of `reproaudit import`: a summary of how a run was read. */
#pragma once

#include "document/document.h"
#include "record/run.h"

RaBlock *ra_import_page(const RaRun *run);
