/* The table of readers for the files of known programs. */
#pragma once

#include "formats/format.h"

/* Returns the first format in the table that recognises `source`, or NULL. */
const RaFormat *ra_format_find(const RaSource *source);
