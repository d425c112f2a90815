#include "judge/methods/two_sample/table.h"

/* The test that uses the most evidence comes first. The row TEST(name) lists ra_name_test. */
/* clang-format off */
#define TESTS(TEST) \
    TEST(rounds)    \
    TEST(drift)     \
    TEST(values)
/* clang-format on */

#define DECLARE(name) extern const RaTwoSampleTest ra_##name##_test;
#define ADDRESS(name) &ra_##name##_test,
TESTS(DECLARE)
static const RaTwoSampleTest *const tests[] = {TESTS(ADDRESS)};

const RaTwoSampleTest *ra_choose_test(const RaTwoSamples *samples, const RaTestSettings *settings)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++)
        if (tests[i]->applies(samples, settings))
            return tests[i];
    g_assert_not_reached();
}
