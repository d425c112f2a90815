/* Unit tests of src/base: numbers, digests, JSON, text and times. */
#include "check.h"

#include "base/digest.h"
#include "base/instant.h"
#include "base/json/print.h"
#include "base/number.h"
#include "base/text.h"

#include <stdlib.h>

TEST(printed_doubles_parse_back_exactly)
{
    GRand *random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        double value = ldexp(g_rand_double(random) - 0.5, g_rand_int_range(random, -300, 300));
        assert_close(strtod(ra_number_exact(value).text, NULL), value, 0);
    }
    g_rand_free(random);
    assert_string_equal(ra_number_exact(9007199254740991.0).text, "9007199254740991");
    assert_string_equal(ra_number_exact(0.1 + 0.2).text, "0.30000000000000004");
    assert_string_equal(ra_number_exact(15.3782).text, "15.3782");
}

TEST(numbers_are_rounded_and_formatted_for_display)
{
    assert_string_equal(ra_number_percent(0.13434).text, "13.4%");
    assert_string_equal(ra_number_percent(0.02).text, "2%");
    assert_string_equal(ra_number_percent(12.5).text, "1,250%");
    assert_string_equal(ra_number_count(2859).text, "2,859");
    assert_close(ra_number_round_up(0.4612, 2), 0.47, 0);
    assert_close(ra_number_round_up(0.02, 2), 0.02, 0);
}

TEST(digits_and_resolution_follow_the_decimal_form)
{
    assert_int_equal(ra_number_digits(50.5), 3);
    assert_int_equal(ra_number_digits(200), 1);
    assert_int_equal(ra_number_digits(-0.021993), 5);
    assert_int_equal(ra_number_digits(0.001), 1);
    assert_int_equal(ra_number_digits(999.999999999999), 15);
    assert_int_equal(ra_number_digits(0.1 + 0.2), 1);
    assert_int_equal(ra_number_digits(2.5e-30), 2);
    assert_close(ra_number_resolution(150.61), 0.01, 1e-15);
    assert_close(ra_number_resolution(200), 1, 0);
}

TEST(parsing_rejects_hexadecimal_and_trailing_text)
{
    double value = 0;
    assert_true(ra_number_parse(" 1.5e3 ", &value));
    assert_close(value, 1500, 0);
    assert_true(ra_number_parse("-inf", &value) && isinf(value));
    assert_false(ra_number_parse("", &value));
    assert_false(ra_number_parse("0x10", &value));
    assert_false(ra_number_parse("1,5", &value));
    assert_false(ra_number_parse("7b", &value));
}

TEST(sha256_matches_the_fips_180_example)
{
    g_autofree char *digest = ra_digest_sha256("abc", 3);
    assert_string_equal(digest, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(canonical_json_sorts_keys_and_normalises_numbers)
{
    g_autoptr(cJSON) node = ra_json_parse("{\"b\": [1.0, NaN], \"a\": {\"é\": 1e2}}", 1, NULL);
    g_autofree char *text = ra_json_canonical(node);
    assert_string_equal(text, "{\"a\":{\"é\":100},\"b\":[1,\"NaN\"]}");
}

TEST(control_characters_are_escaped)
{
    g_autofree char *text = ra_text_visible("a\x1b[2J\n\xc2\x9b\xff ±");
    assert_string_equal(text, "a\\x1b[2J\\x0a\\u009b\\xff ±");
}

TEST(a_time_without_a_zone_is_a_range)
{
    RaInstant zoned;
    RaInstant local;
    assert_true(ra_instant_parse("1970-01-02T02:00:00+02:00", &zoned));
    assert_true(zoned.earliest == G_TIME_SPAN_DAY && zoned.latest == G_TIME_SPAN_DAY);
    assert_true(ra_instant_parse("1970-01-02 00:00:00", &local));
    assert_true(local.earliest < zoned.earliest && local.latest > zoned.latest);
    assert_false(ra_instant_parse("yesterday", &local));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printed_doubles_parse_back_exactly),
        cmocka_unit_test(numbers_are_rounded_and_formatted_for_display),
        cmocka_unit_test(digits_and_resolution_follow_the_decimal_form),
        cmocka_unit_test(parsing_rejects_hexadecimal_and_trailing_text),
        cmocka_unit_test(sha256_matches_the_fips_180_example),
        cmocka_unit_test(canonical_json_sorts_keys_and_normalises_numbers),
        cmocka_unit_test(control_characters_are_escaped),
        cmocka_unit_test(a_time_without_a_zone_is_a_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
