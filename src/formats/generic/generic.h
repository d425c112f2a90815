/* The fallback formats, for files that no program-specific reader recognises. */
#pragma once

#include "formats/format.h"

/* A run record, or any other JSON object. */
extern const RaFormat ra_format_record;

/* Any other records: CSV, Markdown tables, JSON Lines and JSON lists. */
extern const RaFormat ra_format_rows;
