/* Tells a Markdown file of results from a document, or from a log that prints a table. */
#pragma once

#include "formats/source.h"

/* `name` is the file's path inside its directory. */
bool ra_markdown_holds_results(const char *name, const RaSource *source);
