/* Escapes text for XML, SVG and HTML. */
#pragma once

#include <glib.h>

/* Appends `text`, escaped for use in an element or a double-quoted attribute. Control characters
 * become visible escapes. */
void ra_xml_text(GString *out, const char *text);
