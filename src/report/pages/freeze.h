/* What freeze shows at a terminal in place of the policy's JSON. */
#pragma once

#include "document/document.h"
#include "judge/modes/pilots.h"

typedef struct {
    const RaPolicy *policy;      /* before the pilots' results are added */
    const RaPilotReport *pilots; /* or NULL */
    const char *path;            /* where the policy is saved, or NULL */
} RaFrozen;

RaBlock *ra_freeze_page(const RaFrozen *frozen);
