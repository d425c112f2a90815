/* Finds which columns of a table hold generated answers, and which say what they answer. */
#pragma once

#include "formats/syntax/content.h"

/* What a column says about two rows that have the same id. */
typedef enum {
    RA_DIFFERS_IN_NOTHING,
    RA_DIFFERS_IN_SYSTEM, /* they are not compared with each other */
    RA_DIFFERS_IN_REPEAT, /* they should be equal */
    RA_DIFFERS_IN_SAMPLE,
} RaDiffersIn;

typedef struct {
    char *key;
    char *word; /* the key in snake case */
    RaDiffersIn differs_in;
    bool is_setting;

    /* What some cell holds. */
    bool has_value;
    bool has_words; /* text that is not a number */
    bool has_prose; /* text with white space */
    bool has_object;
    bool has_reply;
    bool has_message;
    bool has_result;
} RaAnswerColumn;

typedef struct {
    GPtrArray *columns; /* RaAnswerColumn, in order of appearance */
    GHashTable *by_key; /* private */

    /* Any of these may be NULL. Without `text`, each row is itself a reply. */
    const RaAnswerColumn *text;
    const RaAnswerColumn *id;
    const RaAnswerColumn *turn;
    const RaAnswerColumn *task;
    const RaAnswerColumn *prompt;
    const RaAnswerColumn *request;
    GPtrArray *parts; /* the other columns that the model wrote, sorted by name */

    bool holds_replies; /* whole replies of a server, and not only their text */
    bool has_results;   /* some other column may be an outcome or a measurement */
    bool is_guess;      /* the text may be the expected answer */
} RaAnswerLayout;

/* `records` is an array of RaLocatedValue, and `is_scored` says that they are the items of a score.
 * `id` is the column that --items names, or NULL. Returns NULL if there are no generated answers.
 */
RaAnswerLayout *ra_answer_layout_find(const GArray *records, bool is_scored, const char *id);
void ra_answer_layout_free(RaAnswerLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaAnswerLayout, ra_answer_layout_free)

/* A member of `record` that may be a result and is in none of the columns, or NULL. */
const cJSON *ra_answer_layout_new_result(const RaAnswerLayout *layout, const cJSON *record);
