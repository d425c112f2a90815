/* The scan's kernels, block statistics and tensor names. */
#include "check.h"

#include "tensor/scan/kernels/block_stats.h"
#include "tensor/scan/model/names.h"

#include <string.h>

enum { COUNT = 1 << 16 };

/* Misaligned on purpose, as data in a safetensors file can be. */
static uint8_t storage[4 * COUNT + 1];
static uint8_t *const bytes = storage + 1;

static void fill_at_random(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < 4 * COUNT; i++) /* without bit 6, every float is finite */
        bytes[i] = g_rand_int_range(random, 0, 3) == 0 ? 0 : (uint8_t)(g_rand_int(random) & 0xBF);
}

static const RaScanKernels *vector_kernels(void)
{
    const RaScanKernels *best = ra_scan_kernels(ra_processor_best());
    if (best == &ra_scan_kernels_plain)
        skip();
    return best;
}

static void assert_same_sums(RaAddSquares *vector, RaAddSquares *plain)
{
    float expected[RA_SCAN_LANES] = {1};
    float actual[RA_SCAN_LANES] = {1};
    plain(bytes, COUNT, expected);
    vector(bytes, COUNT, actual);
    assert_true(expected[5] > 0 && isfinite(expected[5]));
    assert_memory_equal(actual, expected, sizeof expected);
}

TEST(vector_and_plain_kernels_give_identical_sums)
{
    const RaScanKernels *kernels = vector_kernels();
    fill_at_random();
    assert_same_sums(kernels->f32, ra_scan_kernels_plain.f32);
    assert_same_sums(kernels->f16, ra_scan_kernels_plain.f16);
    assert_same_sums(kernels->bf16, ra_scan_kernels_plain.bf16);
}

TEST(vector_and_plain_kernels_split_halves_identically)
{
    const RaScanKernels *kernels = vector_kernels();
    static uint8_t highs[2][2 * COUNT];
    RaLowHalves expected = {0};
    RaLowHalves actual = {0};
    fill_at_random();
    ra_scan_kernels_plain.split(bytes, COUNT, highs[0], &expected);
    kernels->split(bytes, COUNT, highs[1], &actual);
    assert_memory_equal(highs[1], highs[0], sizeof highs[0]);
    assert_true(expected.zeros > 0 && expected.zero_lows > expected.zeros);
    assert_int_equal(actual.zeros, expected.zeros);
    assert_int_equal(actual.zero_lows, expected.zero_lows);
    assert_int_equal(actual.or_of_lows, expected.or_of_lows);
}

TEST(the_plain_kernel_squares_every_f16_as_ieee_754_defines_it)
{
    for (unsigned bits = 0; bits < COUNT; bits++) {
        uint8_t values[2 * RA_SCAN_LANES] = {(uint8_t)bits, (uint8_t)(bits >> 8)};
        float lanes[RA_SCAN_LANES] = {0};
        ra_scan_kernels_plain.f16(values, RA_SCAN_LANES, lanes);
        int exponent = (int)(bits >> 10 & 31);
        double value = ldexp((bits & 1023) + (exponent > 0 ? 1024 : 0), MAX(exponent, 1) - 25);
        if (exponent == 31)
            assert_false(isfinite(lanes[0]));
        else
            assert_close(lanes[0], value * value, 0);
    }
}

TEST(a_range_of_zeros_is_found_at_any_position_and_across_reads)
{
    RaScaleReader reader;
    ra_scale_reader_init(&reader, ra_type_f32);
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int trial = 0; trial < 200; trial++) {
        size_t start = (size_t)g_rand_int_range(random, 0, 9000);
        size_t length =
            RA_MIN_ZERO_RANGE_BYTES / 4 + (size_t)g_rand_int_range(random, 0, 2) * start;
        size_t first_read = (size_t)g_rand_int_range(random, 0, 20000);
        memset(bytes, 0x3C, 4 * 20000);
        memset(bytes + 4 * start, 0, 4 * length);
        RaBlockStats stats = {0};
        ra_block_stats_add(&stats, &reader, &ra_scan_kernels_plain, bytes, first_read);
        ra_block_stats_add(&stats, &reader, &ra_scan_kernels_plain, bytes + 4 * first_read,
                           20000 - first_read);
        assert_int_equal(stats.longest_zeros.start, start);
        assert_int_equal(stats.longest_zeros.length, length);
    }
}

TEST(a_family_name_replaces_only_the_layer_and_expert_numbers)
{
    static const char *const cases[][2] = {
        {"blk.12.attn_norm.weight", "blk.N.attn_norm.weight"},
        {"layers.3.mlp.experts.41.w1.weight", "layers.N.mlp.experts.N.w1.weight"},
        {"block.0.layer.1.norm.weight", "block.N.layer.1.norm.weight"},
        {"0.1.", "N.1."},
        {"", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *family = ra_name_family(cases[i][0]);
        assert_string_equal(family, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vector_and_plain_kernels_give_identical_sums),
        cmocka_unit_test(vector_and_plain_kernels_split_halves_identically),
        cmocka_unit_test(the_plain_kernel_squares_every_f16_as_ieee_754_defines_it),
        cmocka_unit_test(a_range_of_zeros_is_found_at_any_position_and_across_reads),
        cmocka_unit_test(a_family_name_replaces_only_the_layer_and_expert_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
