/* Writes a document as text for a terminal. It does not shorten the document, so a page built for
 * RA_FOR_TERMINAL should fit about one screen. */
#pragma once

#include "document/document.h"

typedef struct {
    guint width; /* in columns; 0 means that lines are never wrapped */
    bool has_colour;
} RaTerminal;

void ra_write_terminal(const RaBlock *document, RaTerminal terminal, GString *out);
