/* HTML pages that need no other file. Their sections are written once, as Markdown. */
#pragma once

#include <glib.h>

void ra_html_begin(GString *out, const char *title);
void ra_html_end(GString *out);

/* Appends `markdown` as HTML. It knows only what markup.h writes: headings, paragraphs, lists,
 * tables and bold. Anything else, HTML included, stays text. */
void ra_html_from_markup(GString *out, const char *markdown);
