/* Writes a document as text for a terminal. It wraps and colours whatever it is given, so a page
 * for RA_FOR_TERMINAL should hold about one screen. */
#pragma once

#include "document/document.h"

typedef struct {
    guint width; /* in columns; 0 means that lines are never wrapped */
    bool has_colour;
} RaTerminal;

void ra_write_terminal(const RaBlock *document, RaTerminal terminal, GString *out);
