#include "base/number.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The program never calls setlocale(), so printf and strtod use a decimal point. */

RaNumberText ra_number_exact(double value)
{
    RaNumberText out;
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        g_snprintf(out.text, sizeof out.text, "%.*g", digits, value + 0.0); /* -0 becomes 0 */
        if (strtod(out.text, NULL) == value)
            break;
    }
    return out;
}

RaNumberText ra_number_count(double count)
{
    RaNumberText out = {{0}};
    if (!(count >= 0 && count < 1e15)) {
        g_snprintf(out.text, sizeof out.text, "%.3g", count);
        return out;
    }
    char digits[20];
    int length = g_snprintf(digits, sizeof digits, "%.0f", count);
    for (int from = 0, to = 0; from < length; from++) {
        if (from > 0 && (length - from) % 3 == 0)
            out.text[to++] = ',';
        out.text[to++] = digits[from];
    }
    return out;
}

RaNumberText ra_number_percent(double fraction)
{
    double percent = 100 * fraction + 0.0;
    RaNumberText out = {"n/a"};
    if (!isfinite(percent))
        return out;
    if (percent >= 999.5)
        out = ra_number_count(ra_number_round(percent, 3));
    else
        g_snprintf(out.text, sizeof out.text, "%.3g", percent);
    g_strlcat(out.text, "%", sizeof out.text);
    return out;
}

RaNumberText ra_number_duration(double seconds)
{
    RaNumberText out = {{0}};
    const char *unit = seconds < 100 ? "s" : seconds < 6000 ? "min" : "h";
    double amount = seconds / (seconds < 100 ? 1 : seconds < 6000 ? 60 : 3600);
    g_snprintf(out.text, sizeof out.text, "%s %s", ra_number_exact(ra_number_round(amount, 2)).text,
               unit);
    return out;
}

bool ra_number_parse(const char *text, double *value)
{
    char *end = NULL;
    double parsed = g_ascii_strtod(text, &end);
    bool is_hexadecimal = strpbrk(text, "xX") != NULL;
    if (end == text || is_hexadecimal || end[strspn(end, " \t\r\n")] != '\0')
        return false;
    *value = parsed;
    return true;
}

double ra_number_round(double value, int significant_digits)
{
    RaNumberText out;
    g_snprintf(out.text, sizeof out.text, "%.*g", significant_digits, value);
    return strtod(out.text, NULL);
}

double ra_number_round_up(double value, int significant_digits)
{
    if (!(value > 1e-290 && isfinite(value)))
        return value;
    double exponent = floor(log10(value)) + 1 - significant_digits;
    /* A value that is a whole number of steps, but for rounding, must not go up by one. */
    double steps = ceil(value / pow(10, exponent) - 1e-9);
    /* 10^n is exact and 10^-n is not, so dividing gives the double nearest to the decimal. */
    return exponent < 0 ? steps / pow(10, -exponent) : steps * pow(10, exponent);
}

/* The fast path of count_digits(), which uses arithmetic instead of printing. It needs an exact
 * power of ten, and returns 0 for a magnitude that it cannot handle. */
static int count_digits_by_scaling(double magnitude, int *exponent)
{
    if (!(magnitude >= 1e-8 && magnitude < 1e15))
        return 0;
    *exponent = (int)floor(log10(magnitude));
    long long scaled = llround(magnitude * pow(10, DBL_DIG - 1 - *exponent));
    if (scaled <= 100000000000000 || scaled >= 1000000000000000)
        return 0; /* next to a power of ten, the exponent may be off by one */
    int digits = DBL_DIG;
    for (; scaled % 10 == 0; scaled /= 10)
        digits--;
    return digits;
}

/* Returns the number of significant digits of a finite value, at most DBL_DIG, and sets its decimal
 * exponent. */
static int count_digits(double value, int *exponent)
{
    int digits = count_digits_by_scaling(fabs(value), exponent);
    if (digits > 0)
        return digits;
    char text[32]; /* d.dddddddddddddde+XX */
    g_snprintf(text, sizeof text, "%.*e", DBL_DIG - 1, fabs(value));
    *exponent = (int)strtol(&text[DBL_DIG + 2], NULL, 10);
    digits = DBL_DIG;
    while (digits > 1 && text[digits] == '0')
        digits--;
    return digits;
}

int ra_number_digits(double value)
{
    int exponent = 0;
    return isfinite(value) ? count_digits(value, &exponent) : 0;
}

double ra_number_resolution(double value)
{
    if (!isfinite(value))
        return 1;
    int exponent = 0;
    int digits = count_digits(value, &exponent);
    return fmin(1, pow(10, exponent + 1 - digits));
}
