/* Numbers to and from text, whatever the locale. */
#pragma once

#include <stdbool.h>

/* Returned by value, so that ra_number_exact(x).text needs no freeing within an expression. */
typedef struct {
    char text[48];
} RaNumberText;

/* The fewest digits that read back as the same double. */
RaNumberText ra_number_exact(double value);

/* A fraction as a percentage of three significant digits: "13.4%", "1,250%". */
RaNumberText ra_number_percent(double fraction);

/* A whole number with its thousands marked: "2,859". */
RaNumberText ra_number_count(double count);

/* A length of time, roughly: "45 s", "12 min", "3.5 h". */
RaNumberText ra_number_duration(double seconds);

/* The whole of `text` as a decimal number, "nan" or "inf". Spaces around it are allowed. */
bool ra_number_parse(const char *text, double *value);

double ra_number_round(double value, int significant_digits);
double ra_number_round_up(double value, int significant_digits);

/* How many significant digits it takes to write `value`: 3 for 50.5, 1 for 200. */
int ra_number_digits(double value);

/* The step of the last decimal that `value` shows: 0.01 for 150.61, 1 for whole numbers. */
double ra_number_resolution(double value);
