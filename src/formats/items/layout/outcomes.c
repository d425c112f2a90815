#include "formats/items/layout/outcomes.h"

#include "formats/value.h"
#include "record/names/vocabulary.h"

#include <math.h>
#include <string.h>

typedef enum { FORM_EMPTY, FORM_UNKNOWN, FORM_VALUE, FORM_VERDICT, FORM_PASS } Form;

static char only_letter(const cJSON *cell)
{
    const char *text = cJSON_IsString(cell) ? cell->valuestring : "";
    return (char)(*text && !text[1] ? g_ascii_toupper(*text) : '\0');
}

/* "Wrong Answer", "TIME_LIMIT_EXCEEDED" */
static bool is_failed_verdict(const char *text)
{
    size_t length = strcspn(text, " _");
    g_autofree char *start = text[length] ? g_strndup(text, length) : NULL;
    return start && ra_name_in(start, RA_NAMES_FAILED_VERDICT_START);
}

/* A harness may give the reason after a colon: "failed: AssertionError". */
static Form read_word(const char *text, double *outcome)
{
    char word[24];
    g_strlcpy(word, text, MIN(strcspn(text, ":") + 1, sizeof word));
    g_strstrip(word);
    if (!*word || ra_name_in(word, RA_NAMES_NO_ANSWER))
        return FORM_EMPTY;
    bool is_yes = ra_name_in(word, RA_NAMES_YES) || ra_name_in(word, RA_NAMES_RIGHT_ANSWER);
    if (is_yes || ra_name_in(word, RA_NAMES_NO) || ra_name_in(word, RA_NAMES_WRONG_ANSWER)) {
        *outcome = is_yes;
        return FORM_VALUE;
    }
    if (is_failed_verdict(word)) {
        *outcome = 0;
        return FORM_VERDICT;
    }
    bool is_pass = ra_name_in(word, RA_NAMES_PASS_WORD);
    bool is_good = is_pass || ra_name_in(word, RA_NAMES_PASSED_HINT);
    if (!is_good && !ra_name_in(word, RA_NAMES_NOT_PASSED))
        return FORM_UNKNOWN;
    *outcome = is_good;
    return is_pass ? FORM_PASS : FORM_VERDICT;
}

static Form read_cell(const RaOutcomeCounts *counts, const cJSON *cell, double *outcome)
{
    *outcome = NAN;
    if (!cell || cJSON_IsNull(cell))
        return FORM_EMPTY;
    if (cJSON_IsObject(cell) || cJSON_IsArray(cell))
        return FORM_UNKNOWN;
    char letter = only_letter(cell);
    if (g_ascii_isdigit(letter)) {
        *outcome = letter - '0';
        return FORM_VALUE;
    }
    if (letter && counts->reads_letters && strchr("CIP", letter)) {
        *outcome = letter == 'P' ? (counts->has_letter_grades ? 0.5 : 1) : letter == 'C';
        return FORM_VERDICT;
    }
    Form form = cJSON_IsString(cell) ? read_word(cell->valuestring, outcome) : FORM_UNKNOWN;
    RaParsedValue parsed;
    if (form != FORM_UNKNOWN || !ra_parsed_value_read("score", cell, &parsed) ||
        (*parsed.unit && !g_str_equal(parsed.unit, "%")))
        return form;
    *outcome = isfinite(parsed.value) ? parsed.value : NAN;
    return isnan(*outcome) ? FORM_EMPTY : FORM_VALUE;
}

double ra_outcome_read(const RaOutcomeCounts *counts, const cJSON *cell)
{
    double outcome = NAN;
    read_cell(counts, cell, &outcome);
    return outcome;
}

static void count_cell(RaOutcomeCounts *counts, const cJSON *cell)
{
    double outcome = NAN;
    Form form = read_cell(counts, cell, &outcome);
    counts->unknown += form == FORM_UNKNOWN;
    if (form < FORM_VALUE)
        return;
    counts->known++;
    counts->binary += outcome == 0 || outcome == 1;
    counts->in_unit += outcome >= 0 && outcome <= 1;
    counts->whole += outcome == floor(outcome);
    counts->verdicts += form >= FORM_VERDICT;
    counts->passes += form == FORM_PASS;
}

RaOutcomeCounts ra_outcomes_count(const GPtrArray *cells, bool reads_letters)
{
    RaOutcomeCounts counts = {.reads_letters = reads_letters};
    guint other_letters = 0;
    guint letters = 0;
    for (guint i = 0; reads_letters && i < cells->len; i++) {
        const cJSON *cell = cells->pdata[i];
        char letter = only_letter(cJSON_IsArray(cell) ? cell->child : cell);
        counts.has_letter_grades |= letter == 'C' || letter == 'I';
        letters += g_ascii_isalpha(letter);
        other_letters += g_ascii_isalpha(letter) && !strchr("CIPFNY", letter);
    }
    /* Among A, B and D, a C is a school grade or a choice. */
    counts.reads_letters &= 10 * other_letters <= letters;
    for (guint i = 0; i < cells->len; i++) {
        const cJSON *cell = cells->pdata[i];
        counts.lists += cJSON_IsArray(cell);
        if (!cJSON_IsArray(cell))
            count_cell(&counts, cell);
        for (const cJSON *element = cell->child; element; element = element->next)
            count_cell(&counts, element);
    }
    return counts;
}
