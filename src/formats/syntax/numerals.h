/* Normalises numbers as spreadsheets and people write them in tables: 12,5 or 1,234.5 or 1 234,5.
 */
#pragma once

#include "formats/syntax/content.h"

/* Whether a cell is a number in any of these notations, optionally followed by a unit or a spread.
 */
bool ra_numeral_is_number(const char *cell);

/* Rewrites the numbers in the rows of `content` with a decimal point and no thousands separators.
 * 1,234 is ambiguous: `decimal_mark` decides unless it is NUL, then the other cells of the column,
 * then the rest of the file. If none of those decides, it is an error. `separator` is the character
 * between cells. */
bool ra_numerals_normalise(RaContent *content, char decimal_mark, char separator,
                           GError **error) RA_MUST_CHECK;
