/* Writes a document as one HTML file that needs no other file and no network. */
#pragma once

#include "document/document.h"

void ra_write_html(const RaBlock *document, GString *out);
