#include "judge/methods/chunks.h"

#include "stats/distribution.h"
#include "stats/summary.h"

#include <math.h>

RaChunkTest ra_test_chunks(const RaQuantity *earlier, const RaQuantity *later)
{
    guint count = earlier->chunks ? earlier->chunks->len : 0;
    if (count < 2 || !later->chunks || later->chunks->len != count)
        return (RaChunkTest){{NAN, NAN}, NAN};
    g_autofree double *differences = g_new(double, count);
    for (guint i = 0; i < count; i++)
        differences[i] =
            g_array_index(later->chunks, double, i) - g_array_index(earlier->chunks, double, i);
    double mean = ra_mean(differences, count);
    double error = ra_sd(differences, count) / sqrt(count);
    double half_width = ra_t_critical(0.05, count - 1) * error;
    return (RaChunkTest){{expm1(mean - half_width), expm1(mean + half_width)},
                         mean == 0 ? 1 : ra_t_two_sided_p(mean / error, count - 1)};
}
