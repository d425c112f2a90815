/* A file of JSON lines that only grows. A line that has been appended is on the disk. */
#pragma once

#include "base/json/json.h"

#define RA_JOURNAL_NAME "journal.jsonl"
#define RA_JOURNAL_SCHEMA "reproaudit.journal/1"

typedef struct RaJournal RaJournal;

typedef bool RaEntryReader(const cJSON *entry, void *data, GError **error);

/* Opens or creates the journal at `path`, and holds it against other runners until it is closed or
 * this process dies. `read` is given each entry, now and as it is appended. A last line that a
 * crash left unfinished is dropped. */
RaJournal *ra_journal_open(const char *path, RaEntryReader *read, void *data,
                           GError **error) RA_MUST_CHECK;

/* Gives `read` the whole entries of a journal that another process may hold. */
bool ra_journal_read(const char *path, RaEntryReader *read, void *data,
                     GError **error) RA_MUST_CHECK;

void ra_journal_close(RaJournal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaJournal, ra_journal_close)

bool ra_journal_append(RaJournal *journal, const cJSON *entry, GError **error) RA_MUST_CHECK;
