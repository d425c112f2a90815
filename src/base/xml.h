/* Escapes text for XML, SVG and HTML. */
#pragma once

#include <glib.h>

/* Appends `text` for an element, or for an attribute in double quotes. */
void ra_xml_text(GString *out, const char *text);
