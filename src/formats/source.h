/* An opened input file, decoded far enough for a format to recognise and read it.
 *
 * A source offers text, and records if it has any. Its records are the one JSON object, each
 * element of a top-level list, each value of JSON Lines, or each row of its CSV or Markdown
 * tables. A row is an object of trimmed strings without its empty cells. Its keys are the header
 * in lower case with _ for spaces, and its numbers have a decimal point and no grouping. */
#pragma once

#include "formats/syntax/content.h"

/* What the user said about the inputs. The zero value is the default. */
typedef struct {
    const char *encoding;
    char decimal_mark; /* in tables: '.', ',' or NUL to tell from the cells */
    char **keys;       /* the columns that identify a row, ended by NULL; or NULL */
} RaReadOptions;

typedef enum {
    RA_SYNTAX_JSON,
    RA_SYNTAX_JSON_LINES,
    RA_SYNTAX_CSV,
    RA_SYNTAX_MARKDOWN,
    RA_SYNTAX_TEXT,
} RaSyntax;

typedef struct RaSource RaSource;

/* Opens `path`, or standard input for "-". Errors here and below do not name the file. Broken JSON
 * or a broken table is no error yet, since it may be only a part of a log: see ra_source_check().
 * `options` must outlive the source. */
RaSource *ra_source_open(const char *path, const RaReadOptions *options,
                         GError **error) RA_MUST_CHECK;
void ra_source_free(RaSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaSource, ra_source_free)

/* Adds the standard error of the same launch, which was saved at `path`. It goes in front of the
 * text of a log. Beside records, only a crash in it counts. */
bool ra_source_add_log(RaSource *source, const char *path, GError **error) RA_MUST_CHECK;

RaSyntax ra_source_syntax(const RaSource *source);
const RaReadOptions *ra_source_options(const RaSource *source);

/* The file's base name, or "-". */
const char *ra_source_name(const RaSource *source);

/* The text, with LF line ends and no colour codes. Of large JSON Lines, only the start. */
const char *ra_source_text(const RaSource *source);

/* The file's content when it is one JSON value, or NULL. */
const cJSON *ra_source_document(const RaSource *source);

/* The first record if that is an object, or NULL. A file that breaks later still has one. */
const cJSON *ra_source_first(const RaSource *source);

/* Fails if the records are known to be broken or to end early. */
bool ra_source_check(const RaSource *source, GError **error) RA_MUST_CHECK;

/* `record` is an object, and is valid only during the call. */
typedef bool RaRecordReader(const cJSON *record, void *data, GError **error);

/* Visits every record, and puts its line or index in front of an error. Fails if the file is
 * broken or ends early. Large JSON Lines are streamed, so call it only once. */
bool ra_source_each(RaSource *source, RaRecordReader *read, void *data,
                    GError **error) RA_MUST_CHECK;

/* The same for a reader that needs all records at once, as an array of RaPlaced that borrows from
 * the source. Fails past RA_MAX_TEXT_BYTES. */
GArray *ra_source_all(RaSource *source, GError **error) RA_MUST_CHECK;

/* A line of the log that tells of a crash, or NULL. Known for sure once the records are read. */
const char *ra_source_crash(const RaSource *source);
