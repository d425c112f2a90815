/* Numbers as spreadsheets and people write them in tables: 12,5 and 1,234.5 and 1 234,5. */
#pragma once

#include "formats/syntax/content.h"

/* Whether a cell is a number in any spelling, perhaps with a unit or a spread after it. */
bool ra_numeral_is_figure(const char *cell);

/* Respells the numbers in the rows of `content` with a point and no grouping. 1,234 can be read
 * in two ways: `decimal_mark` decides unless it is NUL, then the column, then the file, and
 * failing those it is an error. `separator` is that of the cells. */
bool ra_numerals_respell(RaContent *content, char decimal_mark, char separator,
                         GError **error) RA_MUST_CHECK;
