/* An open input file, decoded far enough for a format to recognise and read it.
 *
 * A source gives access to the file's text and to its records, if it has any. A record is the
 * file's single JSON object, an element of a top-level list, a value of JSON Lines, or a row of a
 * CSV or Markdown table. A row becomes an object of trimmed strings, without the empty cells. Its
 * keys are the column names in lower case with _ for spaces. Its numbers have a decimal point and
 * no thousands separators. */
#pragma once

#include "formats/input/text.h"
#include "formats/syntax/content.h"

/* The options for tables that have a row for each answer. */
typedef struct {
    const char *id; /* the column that names the items, "row" or "none"; or NULL */
    guint pass_at;  /* also estimate pass@k with this k; or 0 */
    char **means;   /* the columns whose mean is a quantity, ended by NULL; or NULL */
} RaItemOptions;

/* The command-line options for reading input. A zeroed struct gives the defaults. */
typedef struct {
    const char *encoding;
    char decimal_mark; /* in tables: '.', ',' or NUL to infer it from the cells */
    char **keys;       /* the columns that identify a row, ended by NULL; or NULL */
    RaItemOptions items;
    char **include;     /* globs over the paths inside a run's directory, ended by NULL; or NULL */
    char **exclude;     /* likewise */
    const char *fields; /* a pattern such as {engine}/load{load}.json, or NULL */
    GPtrArray *readers; /* the user's RaDescription, or NULL */
    /* For `compare`, which reads many systems' files, and takes a model's size as a quantity. */
    bool is_for_ranking;
} RaReadOptions;

typedef enum {
    RA_SYNTAX_JSON,
    RA_SYNTAX_JSON_LINES,
    RA_SYNTAX_CSV,
    RA_SYNTAX_MARKDOWN,
    RA_SYNTAX_TEXT,
} RaSyntax;

typedef struct RaSource RaSource;

/* Opens a file, which may be compressed. Errors from the functions in this header do not name the
 * file. Invalid JSON or an invalid table does not fail here, because it may be just part of a log;
 * ra_source_check() reports it. `options` must outlive the source. */
RaSource *ra_source_open(RaInputFile file, const RaReadOptions *options,
                         GError **error) RA_MUST_CHECK;

/* A source for lines that ra_lines_append() has read. It takes `text`. */
RaSource *ra_source_from_text(const char *path, GString *text, const RaReadOptions *options);

void ra_source_free(RaSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaSource, ra_source_free)

/* Adds the standard error of the same launch, which was saved as `file`. If the source has no
 * records, the log is put before its text. Otherwise the log is only searched for a crash. */
bool ra_source_add_log(RaSource *source, RaInputFile file, GError **error) RA_MUST_CHECK;

RaSyntax ra_source_syntax(const RaSource *source);
const RaReadOptions *ra_source_options(const RaSource *source);

/* The file's base name without an extension such as .gz, or "-". */
const char *ra_source_name(const RaSource *source);

/* The text, with LF line ends and no colour codes. For a large file that is streamed, only its
 * start. */
const char *ra_source_text(const RaSource *source);

/* The file's content when it is one JSON value, or NULL. */
const cJSON *ra_source_document(const RaSource *source);

/* The file's content when it is a YAML mapping, or NULL. It is not among the records. */
const cJSON *ra_source_yaml(const RaSource *source);

/* The first record if it is an object, or NULL. It is available even if a later part of the file is
 * invalid. */
const cJSON *ra_source_first(const RaSource *source);

/* A new array of RaLocatedValue that borrows the records that have been parsed: all of them, or the
 * first of a large file that is streamed. */
GArray *ra_source_head(const RaSource *source);

/* Whether the first record has all the members in the NULL-terminated list. In a table, a column
 * counts even if its first cell is empty. */
bool ra_source_has_columns(const RaSource *source, const char *const *names);

/* Fails if the part of the file that has been parsed is invalid or truncated. */
bool ra_source_check(const RaSource *source, GError **error) RA_MUST_CHECK;

/* `record` is an object, and is valid only during the call. */
typedef bool RaRecordReader(const cJSON *record, void *data, GError **error);

/* Calls `read` for every record, and prefixes an error with the record's line or index. Fails if
 * the file is invalid or truncated. Call it only once, because large files of JSON Lines or of
 * answers are streamed.
 */
bool ra_source_each(RaSource *source, RaRecordReader *read, void *data,
                    GError **error) RA_MUST_CHECK;

/* Lets the records of a streamed JSON file have these members unparsed, which saves most of the
 * time if they are large. See base/json/deferred.h. `keys` must outlive the source. */
void ra_source_defer(RaSource *source, const char *const *keys);

/* Like ra_source_each(), for a reader that needs all records at once. Returns an array of
 * RaLocatedValue that borrows from the source. Fails if the file is larger than RA_MAX_TEXT_BYTES.
 */
GArray *ra_source_all(RaSource *source, GError **error) RA_MUST_CHECK;

/* The first log line that reports a crash, or NULL. The answer is final only after all records have
 * been read. */
const char *ra_source_crash(const RaSource *source);
