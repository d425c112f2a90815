/* How reports spell the cells that verify checks.
 *
 * This is a contract between versions, so it deliberately shares no code with report/. If a report
 * starts to spell a checked cell in a new way, add that spelling here and keep the old one. */
#pragma once

#include "bundle/verify/expected.h"

/* Markdown, HTML and charts all spell their cells as pages do. */
typedef enum { RA_SPELL_AS_JSON, RA_SPELL_AS_CSV, RA_SPELL_AS_PAGE } RaSpellingStyle;

/* The ways in which a report may spell the row's name. The caller frees the array. */
GPtrArray *ra_name_spellings(const RaExpectedRow *row, RaSpellingStyle style);

/* The ways in which a report may spell the row's cell in the column with this title, the usual one
 * first. The array is empty if that column is not checked. The caller frees it. */
GPtrArray *ra_cell_spellings(const RaExpected *expected, const RaExpectedRow *row,
                             RaSpellingStyle style, const char *title);

/* How a page spells a tolerance: "2%", "2% or 50" or "exact". The caller frees it. */
char *ra_tolerance_spelling(const RaCriteria *criteria);
