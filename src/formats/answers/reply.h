/* Turns one reply of an OpenAI-compatible server, or of llama.cpp's /completion, into answers. */
#pragma once

#include "base/json/json.h"
#include "record/run.h"

/* An answer's text has the model's reasoning between these. */
#define RA_THOUGHT_START RA_MARK_START "reasoning" RA_MARK_END
#define RA_THOUGHT_END RA_MARK_START "/reasoning" RA_MARK_END

/* Counts the replies of one file or launch. Start with a zeroed one. */
typedef struct {
    guint64 failed;
    guint64 attempted;
    const char *first_id; /* of the first that failed. The run owns both strings */
    const char *first_reason;
} RaReplyCounts;

/* Whether `node` has the shape of a reply that holds answers. */
bool ra_reply_is_known(const cJSON *node);

/* Why an object with an "error" or an HTTP status reports a failure, or NULL. The caller frees it.
 */
char *ra_reply_error(const cJSON *object);

/* The same for an object whose "finish_reason" says that the generation failed. */
char *ra_reply_finish_error(const cJSON *object);

/* Adds an answer for each choice of `reply`, which may be any JSON or NULL. A reply or choice that
 * holds no answer is added as a failed one. `fields` and `prompt` are as for ra_run_add_answer().
 */
void ra_reply_add_answers(RaRun *run, const cJSON *reply, const RaAnswer *fields,
                          const char *prompt, RaReplyCounts *counts);

/* Adds a failed answer, for a request that got no reply. */
void ra_reply_add_failed(RaRun *run, const char *reason, const RaAnswer *fields, const char *prompt,
                         RaReplyCounts *counts);

/* Adds one failure to the run if any reply failed. */
void ra_reply_counts_report(const RaReplyCounts *counts, RaRun *run);

/* A number from a reply as a count, or 0 if it is NaN or negative. */
guint ra_reply_count(double number);

/* Appends all that a chat message holds. Returns false if that is nothing. */
bool ra_reply_append_message(GString *text, const cJSON *message);

/* Appends one tool call, or a list of them. `calls` may be NULL. */
void ra_reply_append_calls(GString *text, const cJSON *calls);

/* Marks the text if `finish_reason`, which may be NULL, disagrees with it on whether a tool was
 * called. Clients run the calls only if it says so. */
void ra_reply_append_finish(GString *text, const char *finish_reason);

/* A prompt, or a list of chat messages, as one text. One message from the user is just its content,
 * so that it pairs with the same prompt saved as text. NULL if it is empty. The caller frees it. */
char *ra_prompt_text(const cJSON *prompt);
