#include "judge/methods/result.h"

#include <math.h>

RaTestResult ra_test_result_empty(void)
{
    return (RaTestResult){.outcome = RA_PASS,
                          .estimate = NAN,
                          .worst_launch = NAN,
                          .interval = {NAN, NAN},
                          .confidence = 0.95,
                          .p = NAN,
                          .sample_size = ra_sample_size_unknown};
}
