/* Prints, parses and rounds numbers, independently of the locale. */
#pragma once

#include <stdbool.h>

/* How far apart, as a fraction, two copies of a number may be if one was stored as a float. */
#define RA_FLOAT_ROUNDING 1e-6

/* Returned by value, so that ra_number_exact(x).text needs no freeing within an expression. */
typedef struct {
    char text[48];
} RaNumberText;

/* Prints just enough digits for the text to parse back as the same double. */
RaNumberText ra_number_exact(double value);

/* A fraction as a percentage of three significant digits: "13.4%", "1,250%". */
RaNumberText ra_number_percent(double fraction);

/* An integer with thousands separators: "2,859". */
RaNumberText ra_number_count(double count);

/* A duration with two significant digits: "45 s", "12 min", "3.5 h". */
RaNumberText ra_number_duration(double seconds);

/* Parses a decimal number, "nan" or "inf". Returns false if `text` has anything else but spaces. */
bool ra_number_parse(const char *text, double *value);

double ra_number_round(double value, int significant_digits);
double ra_number_round_up(double value, int significant_digits);

/* The number of significant digits in `value`: 3 for 50.5, 1 for 200. */
int ra_number_digits(double value);

/* The place value of the last decimal digit of `value`: 0.01 for 150.61, and 1 for integers. */
double ra_number_resolution(double value);
