/* Puts the result of verifying a bundle into words. */
#pragma once

#include "bundle/verify/verify.h"
#include "document/document.h"

/* The page starts with "verified: " or "mismatch: ", which scripts rely on. */
RaBlock *ra_verification_page(const RaVerification *result);
