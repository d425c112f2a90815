#include "formats/rows/cell_counts.h"

#include "base/number.h"
#include "formats/value.h"

#include <math.h>
#include <string.h>

static void count_cell(RaCellCounts *counts, const char *key, const cJSON *cell)
{
    RaParsedValue parsed;
    double plain = NAN;
    if (ra_parsed_value_is_missing(cell) || (cJSON_IsString(cell) && !*cell->valuestring))
        return;
    counts->timestamps += ra_parsed_value_is_timestamp(key, cell);
    if (!ra_parsed_value_read(key, cell, &parsed)) {
        counts->texts++;
        counts->texts_with_digit_first +=
            g_ascii_isdigit(cell->valuestring[strspn(cell->valuestring, "(-~<> ")]);
        return;
    }
    counts->numbers++;
    int exponent = 0;
    counts->powers_of_two += frexp(parsed.value, &exponent) == 0.5;
    counts->fractions += isfinite(parsed.value) && parsed.value != floor(parsed.value);
    counts->multiples_of_five += fmod(parsed.value, 5) == 0;
    counts->zeros_and_ones += parsed.value == 0 || parsed.value == 1;
    /* 007 is a label, and so is a number with more digits than a double can store. */
    const char *text = cJSON_IsString(cell) ? cell->valuestring : "";
    counts->plain_numbers += ra_json_number(cell, &plain) && fabs(plain) < 1e15 &&
                             !(text[0] == '0' && g_ascii_isdigit(text[1]));
    bool all_round_so_far = counts->round_numbers + 1 == counts->numbers;
    counts->round_numbers += all_round_so_far && (parsed.value == floor(parsed.value) ||
                                                  ra_number_digits(parsed.value) <= 2);
}

RaCellCounts ra_count_cells(const char *key, const GPtrArray *cells)
{
    RaCellCounts counts = {0};
    for (guint i = 0; i < cells->len; i++) {
        const cJSON *cell = cells->pdata[i];
        const cJSON *sample = cJSON_IsArray(cell) ? cell->child : cell;
        if (cJSON_IsObject(sample) || cJSON_IsArray(sample))
            counts.tables++;
        else if (sample)
            count_cell(&counts, key, sample);
    }
    return counts;
}
