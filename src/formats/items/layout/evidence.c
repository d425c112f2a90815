#include "formats/items/layout/evidence.h"

#include "record/context.h"
#include "record/names/infer_kind.h"
#include "record/names/vocabulary.h"

#include <string.h>

/* Numbers of items. Few sweeps and leaderboards have MANY rows and nothing that describes them. */
enum { SOME = 10, ENOUGH = 20, MANY = 50 };

typedef struct {
    bool marks_answers; /* a 0 or 1 under a name such as "correct" */
    bool marks_tests;   /* the same under a name such as "passed", which tests have too */
    bool has_flags;     /* the same under any other name */
    bool has_grades;    /* other numbers under a name such as "score" */
    bool has_marks;     /* those numbers are whole, or often exactly 0 or 1, unlike means */
    bool has_means;     /* they are under a name such as "accuracy" */
    bool has_unknown_numbers;
    bool has_texts;        /* the questions or the answers */
    bool has_measurements; /* times and the like */
    bool has_experiments;  /* a setting or a name changes from row to row */
    bool has_statistics;   /* each row sums up several values */
    bool has_full_outcome; /* nearly every row has an outcome, and it is not nested */
} Signs;

/* Deep in an object, a word such as "incomplete" or "fairness" is as often a count or a switch. */
static bool is_telling(const RaItemColumn *column)
{
    return column->is_named_outcome &&
           (!ra_item_column_is_nested(column) || column->counts.verdicts > 0 ||
            ra_name_in(column->word, RA_NAMES_OUTCOME_KEY) ||
            g_str_equal(column->input->key, "value") ||
            ra_infer_kind(column->input->key) == RA_KIND_SCORE);
}

static void add_outcome_signs(Signs *signs, const RaItemColumn *column)
{
    const RaOutcomeCounts *counts = &column->counts;
    bool is_test = ra_name_in(column->word, RA_NAMES_TEST_OUTCOME);
    bool is_verdict = counts->binary == counts->known || counts->has_letter_grades ||
                      ra_name_in(column->word, RA_NAMES_OUTCOME_KEY);
    if (!is_telling(column)) {
        signs->has_flags |= is_verdict;
        signs->has_unknown_numbers |= !is_verdict;
    } else if (is_verdict && 2 * (guint64)counts->binary >= counts->known) {
        signs->marks_tests |= is_test;
        signs->marks_answers |= !is_test;
    } else {
        bool is_often_binary = 10 * (guint64)counts->binary >= counts->known;
        signs->has_grades = true;
        signs->has_marks |= is_often_binary || counts->whole == counts->known;
        signs->has_means |= ra_name_in(column->word, RA_NAMES_MEAN_OUTCOME) &&
                            2 * (guint64)counts->binary < counts->known;
    }
}

static bool describes_experiment(const RaItemColumn *column)
{
    const char *word = column->word;
    bool is_setting =
        ra_name_in(word, RA_NAMES_LABEL_COLUMN) ||
        (ra_context_is_never_result(word) && ra_context_role(word) != RA_ROLE_INCIDENTAL);
    return (column->role == RA_ITEM_DETAIL || column->role == RA_ITEM_LEFT_OUT) &&
           column->input->cells->len > 0 && !ra_item_column_is_nested(column) &&
           (ra_name_in(word, RA_NAMES_EXPERIMENT_COLUMN) ||
            (is_setting && !ra_name_in(word, RA_NAMES_ANSWER_DETAIL)));
}

/* Whether a label changes, but no question is asked under two of its values. */
static bool labels_split_ids(const RaItemTable *table)
{
    g_autoptr(RaPartition) questions = ra_partition_new(table->records->len);
    if (table->task)
        ra_partition_refine(&questions, ra_item_column_parts(table, table->task));
    if (table->subtask)
        ra_partition_refine(&questions, ra_item_column_parts(table, table->subtask));
    if (!table->id || questions->count == table->groups->count)
        return false;
    ra_partition_refine(&questions, ra_item_column_parts(table, table->id));
    return questions->count == table->items->count;
}

static Signs find_signs(const RaItemTable *table)
{
    Signs signs = {.has_experiments = labels_split_ids(table)};
    for (guint i = 0; i < table->columns->len; i++) {
        const RaItemColumn *column = table->columns->pdata[i];
        if (column->role == RA_ITEM_OUTCOME)
            add_outcome_signs(&signs, column);
        /* A label of a leaderboard's row, and a benchmark's input, are no sign of questions. */
        signs.has_texts |= column->role == RA_ITEM_PASSAGE ||
                           (column->role == RA_ITEM_TEXT && !g_str_equal(column->word, "label") &&
                            !ra_name_in(column->word, RA_NAMES_INPUT_TEXT));
        signs.has_measurements |= column->is_measurement;
        signs.has_experiments |= describes_experiment(column);
        signs.has_statistics |= ra_name_in(column->word, RA_NAMES_ROW_STATISTIC);
        signs.has_full_outcome |= column->role == RA_ITEM_OUTCOME && column->is_named_outcome &&
                                  !ra_item_column_is_nested(column) &&
                                  column->input->cells->len >= 0.8 * table->records->len;
    }
    return signs;
}

/* Whether the ids are counters, digests or sentences, and not names that someone chose. */
static bool are_anonymous(const RaPartition *ids)
{
    const size_t min_digest_length = 8;
    const guint min_sentence_spaces = 3;
    g_autoptr(GHashTable) stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < ids->count; i++) {
        const char *id = ids->texts->pdata[i];
        size_t length = strlen(id);
        size_t stem = length;
        while (stem > 0 && (g_ascii_isxdigit(id[stem - 1]) || id[stem - 1] == '-'))
            stem--;
        if (length - stem < min_digest_length)
            for (stem = length; stem > 0 && !g_ascii_isalpha(id[stem - 1]);)
                stem--;
        guint spaces = 0;
        for (const char *at = strchr(id, ' '); at; at = strchr(at + 1, ' '))
            spaces++;
        g_hash_table_add(stems, g_strndup(id, spaces >= min_sentence_spaces ? 0 : stem));
    }
    return g_hash_table_size(stems) <= MAX(1, ids->count / 5);
}

/* In a report of tests, each new failure matters by itself. */
static bool names_tests(const RaItemTable *table)
{
    const char *first_id = ra_item_column_parts(table, table->id)->texts->pdata[0];
    return ra_name_in(table->id->word, RA_NAMES_TEST_ID) ||
           g_ascii_strncasecmp(first_id, "test", strlen("test")) == 0;
}

static RaItemEvidence with_question_ids(const Signs *signs, guint items)
{
    if (signs->marks_answers)
        return RA_SURELY_ITEMS;
    bool has_named_outcome = signs->marks_tests || signs->has_grades;
    if (signs->has_means && items < ENOUGH)
        return RA_PROBABLY_NOT_ITEMS;
    if (signs->has_measurements && (items < ENOUGH || !(has_named_outcome || signs->has_flags)))
        return RA_PROBABLY_NOT_ITEMS;
    return has_named_outcome ? RA_SURELY_ITEMS : RA_PROBABLY_ITEMS;
}

static RaItemEvidence with_other_ids(const RaItemTable *table, const Signs *signs, guint items)
{
    if (signs->marks_answers && (signs->has_texts || !signs->has_measurements))
        return RA_SURELY_ITEMS;
    if (signs->has_texts && (signs->marks_tests || signs->has_grades) && !signs->has_experiments &&
        !signs->has_means)
        return with_question_ids(signs, items);
    if (signs->has_experiments ||
        ((signs->marks_tests || signs->has_flags) && !signs->marks_answers && names_tests(table)))
        return RA_PROBABLY_NOT_ITEMS;
    bool is_problem_id = ra_name_in(table->id->word, RA_NAMES_PROBLEM_ID);
    if (is_problem_id && (signs->marks_answers || signs->marks_tests || signs->has_flags))
        return with_question_ids(signs, items);
    if (!is_problem_id && !are_anonymous(ra_item_column_parts(table, table->id)))
        return signs->marks_answers && items >= MANY ? RA_PROBABLY_ITEMS : RA_PROBABLY_NOT_ITEMS;
    if (signs->marks_answers)
        return RA_SURELY_ITEMS;
    bool has_many_grades = items >= MANY && !signs->has_unknown_numbers;
    bool is_likely =
        signs->marks_tests ? !signs->has_measurements || items >= ENOUGH
        : signs->has_grades
            ? !signs->has_means && ((signs->has_marks && items >= SOME) || has_many_grades)
            : signs->has_flags && !signs->has_measurements && !signs->has_unknown_numbers &&
                  items >= SOME;
    return is_likely ? RA_PROBABLY_ITEMS : RA_PROBABLY_NOT_ITEMS;
}

static RaItemEvidence without_ids(const RaItemTable *table, const Signs *signs, guint items)
{
    bool has_named_outcome = signs->marks_tests || (signs->has_grades && !signs->has_means);
    if (ra_item_table_has(table, RA_ITEM_SAMPLE) || signs->has_experiments ||
        !signs->has_full_outcome)
        return RA_NOT_ITEMS;
    if (signs->has_texts ? signs->marks_answers || has_named_outcome
                         : signs->marks_answers && items >= SOME * table->groups->count)
        return RA_PROBABLY_ITEMS;
    return RA_NOT_ITEMS;
}

RaItemEvidence ra_item_evidence(const RaItemTable *table)
{
    guint items = table->items->count;
    if (items < 2 * (guint64)table->groups->count)
        return RA_NOT_ITEMS;
    Signs signs = find_signs(table);
    if (signs.has_statistics && !signs.marks_answers)
        return RA_NOT_ITEMS;
    if (!table->id)
        return without_ids(table, &signs, items);
    if (ra_name_in(table->id->word, RA_NAMES_TASK_COLUMN) && !signs.marks_answers &&
        !signs.marks_tests)
        return RA_NOT_ITEMS;
    bool names_questions = ra_name_in(table->id->word, RA_NAMES_QUESTION_ID) ||
                           ra_name_in(table->id->word, RA_NAMES_QUESTION_TEXT);
    RaItemEvidence evidence =
        names_questions ? with_question_ids(&signs, items) : with_other_ids(table, &signs, items);
    bool is_worth_a_note = items >= SOME && (signs.marks_answers || signs.marks_tests ||
                                             signs.has_grades || !signs.has_measurements);
    return evidence == RA_PROBABLY_NOT_ITEMS && !is_worth_a_note ? RA_NOT_ITEMS : evidence;
}
