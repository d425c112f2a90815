/* Writes and parses SHA256SUMS, in the format of the sha256sum program. */
#pragma once

#include "bundle/bundle.h"

#define RA_BUNDLE_SUMS "SHA256SUMS"

/* Adds SHA256SUMS to the bundle, listing every file that the bundle has so far. */
void ra_sums_add(RaBundle *bundle);

/* Maps each file name to its sum in lower case. The error gives the line, but not the file. */
GTree *ra_sums_parse(const char *text, GError **error) RA_MUST_CHECK;
