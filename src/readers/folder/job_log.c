#include "readers/folder/job_log.h"

#include "readers/folder/file_name.h"

/* What schedulers and CI services write when they stop a job, and how scripts report an exit. */
#define STOPPED                                                                                    \
    "^\\W*(?:slurmstepd\\S*|srun): error|\\bCANCELLED AT\\b|\\bDUE TO (?:TIME|PREEMPT|NODE)|"      \
    "\\bPBS: job killed|^TERM_[A-Z_]+:|##\\[error\\]|\\bOOMKilled\\b|\\boom[-_]kill|"              \
    "\\bpanicked at\\b|^panic: |^\\W*State: (?:FAILED|CANCELLED|TIMEOUT|OUT_OF_MEMORY)|"           \
    "(?i:^\\W*(?:(?:job|process|command|script) )?(?:\\w+ with )?(?:exit|exited with)[ _]"         \
    "(?:code|status)\\W+[1-9])"

/* A job may recover from an error, so such words count only in the last line. */
#define BAD_ENDING                                                                                 \
    "(?<!\\b0 |\\bno |\\bnot |\\bwithout |[-/=])\\b(?:\\w*error|\\w*exception|fatal|failed|"       \
    "failure|cancell?ed|killed|aborted|aborting|crashed|interrupted|preempted|evicted|timed out|"  \
    "out of memory|illegal instruction|command not found|no such file|no space left|"              \
    "(?:time|memory) limit|(?:exit|exited with) (?:code|status)\\W+[1-9]\\d*)\\b"                  \
    "(?![-/.]\\w|[\"']?\\s*[:=]?\\s*(?:0|none|null|false|rate|count|\\w+[:=] ?0)\\b)|^terminated$"

typedef struct {
    GRegex *stopped;
    GRegex *bad_ending;
} Patterns;

static const Patterns *get_patterns(void)
{
    static Patterns patterns;
    static gsize is_ready;
    if (g_once_init_enter(&is_ready)) {
        patterns.stopped = g_regex_new(STOPPED, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
        patterns.bad_ending = g_regex_new(BAD_ENDING, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
        g_once_init_leave(&is_ready, 1);
    }
    return &patterns;
}

/* Only the start of a line is searched, since a long one is data or a progress bar. */
static bool line_matches(const GRegex *regex, RaLine line)
{
    return g_regex_match_full(regex, line.start, (gssize)MIN(line.length, 500), 0, 0, NULL, NULL);
}

static char *quote(RaLine line)
{
    g_autofree char *text = g_strndup(line.start, line.length);
    return ra_text_shorten(text, 200);
}

/* Text that is not a log may be prose, where only a program's own crash message counts. */
static char *find_stop(const char *text, bool is_log, bool has_results)
{
    if (has_results && !is_log)
        return NULL;
    RaLine last = {0};
    for (RaLine line = ra_line_first(text); line.start; line = ra_line_next(line)) {
        if ((!has_results && ra_line_reports_crash(line)) ||
            (is_log && line_matches(get_patterns()->stopped, line)))
            return quote(line);
        if (ra_line_trim(line).length > 0)
            last = ra_line_trim(line);
    }
    bool ends_badly = is_log && !has_results && last.start && !ra_line_contains(last, "WARN") &&
                      line_matches(get_patterns()->bad_ending, last);
    return ends_badly ? quote(last) : NULL;
}

char *ra_job_log_find_stop(const RaFileEntry *entry, const RaSource *source, bool has_results)
{
    char *line =
        find_stop(ra_source_text(source), ra_file_is_named_as_log(entry->name), has_results);
    if (line || !entry->log_path)
        return line;
    g_autofree char *log = ra_text_read(entry->log_path, ra_source_options(source)->encoding, NULL);
    return log ? find_stop(log, true, has_results) : NULL;
}
