/* Keeps text from being read as Markdown syntax. */
#pragma once

#include <glib.h>

/* Appends `text` so that it renders as itself, in a line or in a table cell. It escapes only what
 * it must, so a name such as model.load_time_ms stays readable in the source. */
void ra_markdown_escape(GString *out, const char *text);
