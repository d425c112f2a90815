/* Writes a document as GitHub-flavoured Markdown. */
#pragma once

#include "document/document.h"

void ra_write_markdown(const RaBlock *document, GString *out);
