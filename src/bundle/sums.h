/* SHA256SUMS, as sha256sum writes and checks it. */
#pragma once

#include "bundle/bundle.h"

#define RA_BUNDLE_SUMS "SHA256SUMS"

/* Adds the list of all the files that the bundle has so far. */
void ra_sums_add(RaBundle *bundle);

/* A tree from each name to its sum in lower case. The error gives the line, but not the file. */
GTree *ra_sums_parse(const char *text, GError **error) RA_MUST_CHECK;
