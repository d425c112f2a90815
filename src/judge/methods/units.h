#pragma once

/* What a value in the unit `from` is multiplied by to give it in `to`. It is 1 if either is NULL,
 * and NaN if they are not units of one thing. */
double ra_unit_factor(const char *from, const char *to);
