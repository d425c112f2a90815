/* Adds the sections that sections.h lists. */
#pragma once

#include "report/pages/verdict/sections/sections.h"

/* Adds those of the verdict's command. Each gets `max_bytes` as its limit, unless that is 0. */
void ra_add_sections(const RaVerdict *verdict, size_t max_bytes, RaBlock *parent);
