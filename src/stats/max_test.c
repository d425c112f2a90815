#include "stats/max_test.h"

#include "stats/sign_flip.h"

#include <gsl/gsl_rng.h>
#include <gsl/gsl_sort_int.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    Z_UNIT = 1 << 18,   /* z = 1 in fixed point. Integer sums are identical on every machine */
    BLOCK_COLUMNS = 16, /* columns that are processed together, so that additions vectorise */
    PAIRS_IN_BYTE = 8,  /* one byte holds the signs of eight pairs */
    MAX_EXHAUSTIVE_PAIRS = 14, /* up to here, every pattern of signs is tried */
};

/* One value for each column of a block. */
typedef struct {
    int column[BLOCK_COLUMNS];
} Lanes;

struct RaMaxTest {
    size_t pair_count;
    size_t draw_count;
    int *maxima;   /* for each draw; ra_max_test_finish() sorts them */
    Lanes *scores; /* for each pair, padded with zeros to a multiple of PAIRS_IN_BYTE */
    Lanes *sums;   /* for each draw */
    guint8 *signs; /* for each draw, the signs of the current eight pairs */
    Lanes penalties;
    int pending_columns; /* added to the block, but not yet processed */
    gsl_rng *random;
};

static size_t byte_count(const RaMaxTest *test)
{
    return (test->pair_count + PAIRS_IN_BYTE - 1) / PAIRS_IN_BYTE;
}

RaMaxTest *ra_max_test_new(size_t pair_count, double alpha)
{
    RaMaxTest *test = g_new0(RaMaxTest, 1);
    test->pair_count = pair_count;
    size_t bits = pair_count <= MAX_EXHAUSTIVE_PAIRS ? pair_count : alpha < 0.005 ? 16 : 14;
    test->draw_count = (size_t)1 << bits;
    test->maxima = g_new(int, test->draw_count);
    for (size_t i = 0; i < test->draw_count; i++)
        test->maxima[i] = G_MININT;
    test->scores = g_new0(Lanes, byte_count(test) * PAIRS_IN_BYTE + 1);
    test->sums = g_new(Lanes, test->draw_count);
    test->signs = g_new(guint8, test->draw_count);
    test->random = gsl_rng_alloc(gsl_rng_taus2);
    return test;
}

void ra_max_test_free(RaMaxTest *test)
{
    gsl_rng_free(test->random);
    g_free(test->maxima);
    g_free(test->scores);
    g_free(test->sums);
    g_free(test->signs);
    g_free(test);
}

/* table[b] is the sum of eight pairs' scores, negated where b has a bit set. */
static void fill_table(Lanes table[256], const Lanes *scores)
{
    table[0] = (Lanes){{0}};
    for (int pair = 0; pair < PAIRS_IN_BYTE; pair++)
        for (int lane = 0; lane < BLOCK_COLUMNS; lane++)
            table[0].column[lane] += scores[pair].column[lane];
    for (int pair = 0; pair < PAIRS_IN_BYTE; pair++)
        for (int lower = 0; lower < 1 << pair; lower++)
            for (int lane = 0; lane < BLOCK_COLUMNS; lane++)
                table[lower | 1 << pair].column[lane] =
                    table[lower].column[lane] - 2 * scores[pair].column[lane];
}

static void draw_signs(RaMaxTest *test, size_t byte)
{
    guint8 *signs = test->signs;
    if (test->pair_count <= MAX_EXHAUSTIVE_PAIRS) {
        for (size_t draw = 0; draw < test->draw_count; draw++)
            signs[draw] = (guint8)(draw >> (byte * PAIRS_IN_BYTE));
        return;
    }
    for (size_t draw = 0; draw < test->draw_count; draw += sizeof(guint32)) {
        guint32 bits = GUINT32_TO_LE((guint32)gsl_rng_get(test->random));
        memcpy(&signs[draw], &bits, sizeof bits);
    }
    signs[0] = 0; /* draw 0 is the observed data, so that no p-value is zero */
}

static void add_lanes(Lanes *restrict sums, const Lanes *restrict table, const guint8 *signs,
                      size_t count)
{
    for (size_t draw = 0; draw < count; draw++) {
        const Lanes *addend = &table[signs[draw]];
#pragma GCC unroll 4
        for (int lane = 0; lane < BLOCK_COLUMNS; lane++)
            sums[draw].column[lane] += addend->column[lane];
    }
}

static int largest_lane(const Lanes *lanes, int largest)
{
    for (int lane = 0; lane < BLOCK_COLUMNS; lane++)
        largest = MAX(largest, lanes->column[lane]);
    return largest;
}

/* Updates the maximum of every draw with the pending columns, and empties the block. */
static void process_block(RaMaxTest *test)
{
    Lanes start; /* an unused lane starts so low that it is never the maximum */
    for (int lane = 0; lane < BLOCK_COLUMNS; lane++)
        start.column[lane] =
            lane < test->pending_columns ? -test->penalties.column[lane] : G_MININT / 2;
    for (size_t draw = 0; draw < test->draw_count; draw++)
        test->sums[draw] = start;
    gsl_rng_set(test->random, 1); /* every block gets the same signs */
    for (size_t byte = 0; byte < byte_count(test); byte++) {
        Lanes table[256];
        fill_table(table, &test->scores[byte * PAIRS_IN_BYTE]);
        draw_signs(test, byte);
        add_lanes(test->sums, table, test->signs, test->draw_count);
    }
    for (size_t draw = 0; draw < test->draw_count; draw++)
        test->maxima[draw] = largest_lane(&test->sums[draw], test->maxima[draw]);
    memset(test->scores, 0, test->pair_count * sizeof *test->scores);
    test->pending_columns = 0;
}

RaMaxStatistic ra_max_test_add(RaMaxTest *test, const double *scores, double penalty)
{
    double norm = ra_sign_flip_sd(scores, test->pair_count);
    if (!(norm > 0 && isfinite(norm)))
        return (RaMaxStatistic){-INFINITY, -INFINITY, -INFINITY};
    int lane = test->pending_columns++;
    int sum = 0;
    int absolute_sum = 0;
    for (size_t i = 0; i < test->pair_count; i++) {
        int score = (int)lround(scores[i] / norm * Z_UNIT);
        test->scores[i].column[lane] = score;
        sum += score;
        absolute_sum += abs(score);
    }
    int scaled_penalty = test->penalties.column[lane] = (int)lround(penalty * Z_UNIT);
    if (test->pending_columns == BLOCK_COLUMNS)
        process_block(test);
    return (RaMaxStatistic){(double)(sum - scaled_penalty) / Z_UNIT,
                            (double)(-sum - scaled_penalty) / Z_UNIT,
                            (double)(absolute_sum - scaled_penalty) / Z_UNIT};
}

void ra_max_test_finish(RaMaxTest *test)
{
    if (test->pending_columns > 0)
        process_block(test);
    gsl_sort_int(test->maxima, 1, test->draw_count);
}

double ra_max_test_p(const RaMaxTest *test, double statistic)
{
    size_t below = 0;
    for (size_t end = test->draw_count; below < end;) {
        size_t middle = below + (end - below) / 2;
        if (test->maxima[middle] < statistic * Z_UNIT)
            below = middle + 1;
        else
            end = middle;
    }
    return (double)MAX(test->draw_count - below, 1) / (double)test->draw_count;
}

double ra_max_test_critical(const RaMaxTest *test, double alpha)
{
    size_t draws_above = (size_t)(alpha * (double)test->draw_count);
    return (double)test->maxima[test->draw_count - 1 - draws_above] / Z_UNIT;
}
