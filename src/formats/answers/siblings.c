#include "formats/answers/siblings.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    RaDiffersIn differs_in;
    GPtrArray *values; /* for each answer, or NULL. It may end early */
} Column;

struct RaAnswerSiblings {
    RaRun *run;
    guint first;
    GArray *columns; /* Column */
};

static void clear_column(void *column)
{
    g_ptr_array_unref(((Column *)column)->values);
}

RaAnswerSiblings *ra_answer_siblings_new(RaRun *run)
{
    RaAnswerSiblings *siblings = g_new(RaAnswerSiblings, 1);
    *siblings =
        (RaAnswerSiblings){run, run->answers->len, g_array_new(FALSE, FALSE, sizeof(Column))};
    g_array_set_clear_func(siblings->columns, clear_column);
    return siblings;
}

void ra_answer_siblings_free(RaAnswerSiblings *siblings)
{
    g_array_unref(siblings->columns);
    g_free(siblings);
}

void ra_answer_siblings_set(RaAnswerSiblings *siblings, guint first, const char *column,
                            RaDiffersIn differs_in, const char *value)
{
    GArray *columns = siblings->columns;
    guint at = 0;
    while (at < columns->len && strcmp(g_array_index(columns, Column, at).name, column) < 0)
        at++;
    if (at == columns->len || !g_str_equal(g_array_index(columns, Column, at).name, column)) {
        Column added = {ra_run_intern(siblings->run, column), differs_in, g_ptr_array_new()};
        g_array_insert_val(columns, at, added);
    }
    GPtrArray *values = g_array_index(columns, Column, at).values;
    g_ptr_array_set_size(values, (gint)(siblings->run->answers->len - siblings->first));
    for (guint i = first - siblings->first; i < values->len; i++)
        values->pdata[i] = (char *)value;
}

typedef struct {
    RaAnswer *answer;
    guint index;       /* among the table's answers */
    const char *value; /* in the column that is being tried */
} Entry;

static int compare_questions(const RaAnswer *a, const RaAnswer *b)
{
    int order = strcmp(a->id, b->id);
    order = order ? order : g_strcmp0(a->task, b->task);
    return order ? order : g_strcmp0(a->label, b->label);
}

/* Shorter values come first, which puts whole numbers in order. */
static int compare_entries(const void *left, const void *right)
{
    const Entry *a = left;
    const Entry *b = right;
    int order = compare_questions(a->answer, b->answer);
    if (order)
        return order;
    if (a->answer->sample != b->answer->sample)
        return a->answer->sample < b->answer->sample ? -1 : 1;
    if (strlen(a->value) != strlen(b->value))
        return strlen(a->value) < strlen(b->value) ? -1 : 1;
    order = strcmp(a->value, b->value);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static bool are_same_sample(const Entry *a, const Entry *b)
{
    return compare_questions(a->answer, b->answer) == 0 && a->answer->sample == b->answer->sample;
}

/* Sorts the entries, and returns whether the column tells any two siblings apart. */
static bool sort_by(Entry *entries, guint count, const Column *column)
{
    bool varies = !column;
    for (guint i = 0; i < count; i++) {
        guint index = entries[i].index;
        const char *value =
            column && index < column->values->len ? column->values->pdata[index] : NULL;
        entries[i].value = value ? value : "";
        varies |= entries[i].value != entries[0].value;
    }
    if (varies)
        qsort(entries, count, sizeof *entries, compare_entries);
    for (guint i = 1; varies && i < count; i++)
        if (*entries[i - 1].value && entries[i].value != entries[i - 1].value &&
            are_same_sample(&entries[i - 1], &entries[i]))
            return true;
    return false;
}

/* Numbers the sorted answers to each question from 0. */
static void number_samples(const Entry *entries, guint count, bool splits_equal_values)
{
    guint old_sample = 0;
    for (guint i = 0; i < count; i++) {
        RaAnswer *answer = entries[i].answer;
        bool is_first = i == 0 || compare_questions(entries[i - 1].answer, answer) != 0;
        bool is_new = is_first || splits_equal_values || answer->sample != old_sample ||
                      entries[i].value != entries[i - 1].value;
        old_sample = answer->sample;
        answer->sample = is_first ? 0 : entries[i - 1].answer->sample + is_new;
    }
}

static void add_to_names(RaRun *run, const Entry *entries, guint count, const Column *column)
{
    bool is_system = column->differs_in == RA_DIFFERS_IN_SYSTEM;
    for (guint i = 0; i < count; i++) {
        const char **name = is_system ? &entries[i].answer->task : &entries[i].answer->label;
        g_autofree char *longer = g_strconcat(*name ? *name : "", *name ? ", " : "", column->name,
                                              is_system ? "=" : " ", entries[i].value, NULL);
        *name = ra_run_intern(run, longer);
    }
}

void ra_answer_siblings_separate(const RaAnswerSiblings *siblings, bool number_rest)
{
    RaRun *run = siblings->run;
    guint count = run->answers->len - siblings->first;
    if (count == 0)
        return;
    g_autofree Entry *entries = g_new(Entry, count);
    for (guint i = 0; i < count; i++)
        entries[i] = (Entry){&g_array_index(run->answers, RaAnswer, siblings->first + i), i, ""};
    for (RaDiffersIn kind = RA_DIFFERS_IN_SYSTEM; kind <= RA_DIFFERS_IN_SAMPLE; kind++) {
        for (guint i = 0; i < siblings->columns->len; i++) {
            const Column *column = &g_array_index(siblings->columns, Column, i);
            if (column->differs_in != kind || !sort_by(entries, count, column))
                continue;
            if (kind == RA_DIFFERS_IN_SAMPLE)
                number_samples(entries, count, false);
            else
                add_to_names(run, entries, count, column);
        }
    }
    if (!number_rest)
        return;
    sort_by(entries, count, NULL);
    number_samples(entries, count, true);
}
