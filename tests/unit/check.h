/* Includes cmocka, and adds assert_close() for doubles. cmocka's assert_float_equal() works in
 * single precision and accepts NaN. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <math.h>

#define TEST(name) static void name(G_GNUC_UNUSED void **state)

#define assert_close(actual, expected, relative)                                                   \
    do {                                                                                           \
        double actual_ = (actual);                                                                 \
        double expected_ = (expected);                                                             \
        if (!(fabs(actual_ - expected_) <= (relative)*fabs(expected_)))                            \
            fail_msg("%s is %.17g, not %.17g", #actual, actual_, expected_);                       \
    } while (0)
