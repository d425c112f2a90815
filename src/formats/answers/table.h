/* Reads the rows of a table as generated answers. */
#pragma once

#include "formats/answers/layout.h"
#include "record/run.h"

typedef struct {
    RaRun *run;
    const RaAnswerLayout *layout;
    const char *name;  /* of a table inside a document, or NULL */
    bool has_outcomes; /* the rows were read as the items of a score */
    bool is_scored;    /* that score is a grade, so it decides in place of the text */
    bool is_shared;    /* the rows also give quantities, whose reader reports errors and settings */
} RaAnswerTarget;

typedef struct RaAnswerTable RaAnswerTable;

RaAnswerTable *ra_answer_table_new(RaAnswerTarget target);
void ra_answer_table_free(RaAnswerTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaAnswerTable, ra_answer_table_free)

/* Keeps nothing of `record`, so that a large file can be streamed. */
void ra_answer_table_add(RaAnswerTable *table, const cJSON *record);

/* Call it after the last row. It adds the failures, the context and the notes. */
void ra_answer_table_finish(RaAnswerTable *table);

/* All of the above, for an array of RaLocatedValue. */
void ra_answer_table_read(RaAnswerTarget target, const GArray *records);
