/* The report of an audit or a gate, as a document. */
#pragma once

#include "document/document.h"
#include "judge/core/verdict.h"

/* The document's charts borrow the verdict. */
RaBlock *ra_verdict_page(const RaVerdict *verdict, RaMedium medium);
