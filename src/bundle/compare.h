/* How a published report differs from the one that its records give. */
#pragma once

#include "bundle/bundle.h"

/* Adds a line to `mismatches` for each of the first differences, if there are any. With
 * `may_be_reworded`, only figures, outcomes and the decision count. */
void ra_bundle_compare(const RaBundleFile *computed, const char *published, bool may_be_reworded,
                       GPtrArray *mismatches);
