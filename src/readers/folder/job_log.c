#include "readers/folder/job_log.h"

#include "readers/folder/names/file_name.h"

#include <string.h>

/* What schedulers and CI services write when they stop a job, and how scripts report an exit. */
#define STOPPED                                                                                    \
    "^\\W*(?:slurmstepd\\S*|srun): error|\\bCANCELLED AT\\b|\\bDUE TO (?:TIME|PREEMPT|NODE)|"      \
    "\\bPBS: job killed|^TERM_[A-Z_]+:|##\\[error\\]|\\bOOMKilled\\b|\\boom[-_]kill|"              \
    "\\bpanicked at\\b|^panic: |^\\W*State: (?:FAILED|CANCELLED|TIMEOUT|OUT_OF_MEMORY)|"           \
    "(?i:^\\W*(?:(?:job|process|command|script) )?(?:\\w+ with )?(?:exit|exited with)[ _]"         \
    "(?:code|status)\\W+[1-9])"

/* Any of `words`, unless it is denied or counted, as in "0 failed" and "error rate". */
#define STATED(words)                                                                              \
    "(?<!\\b0 |\\bno |\\bnot |\\bwithout |[-/=])\\b(?:" words ")\\b"                               \
    "(?![-/.]\\w|[\"']?\\s*[:=]?\\s*(?:0|none|null|false|rate|count|\\w+[:=] ?0)\\b)"

/* A job may recover, so these words count only near the end, where a few lines of cleaning up may
 * follow them. Milder words count only in the last line. */
#define SEVERE_WORDS                                                                               \
    "\\w+error(?=:)|fatal|cancell?ed|killed|aborted|aborting|crashed|\\w+interrupt|interrupted|"   \
    "preempted|evicted|out of memory|illegal instruction|no space left|"                           \
    "exceeded (?:\\w+ )?(?:time|memory) limit|(?:time|memory) limit (?:exceeded|reached)"
#define MILD_WORDS                                                                                 \
    "\\w*error|\\w*exception|failed|failure|timed out|command not found|no such file|"             \
    "(?:exit|exited with) (?:code|status)\\W+[1-9]\\d*"
#define ENDING_LINES 4

typedef struct {
    GRegex *stopped;
    GRegex *severe;
    GRegex *mild;
    GRegex *goes_on;
} Patterns;

static const Patterns *get_patterns(void)
{
    static Patterns patterns;
    static gsize is_ready;
    if (g_once_init_enter(&is_ready)) {
        patterns.stopped = g_regex_new(STOPPED, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
        const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_CASELESS;
        patterns.severe = g_regex_new(STATED(SEVERE_WORDS) "|^terminated$", flags, 0, NULL);
        patterns.mild = g_regex_new(STATED(MILD_WORDS), flags, 0, NULL);
        patterns.goes_on = g_regex_new("\\b(?:warn|warning|retrying|resuming)\\b", flags, 0, NULL);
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

/* `ending` has the last lines that are not empty, in order. */
static char *find_bad_ending(const RaLine *ending)
{
    const Patterns *patterns = get_patterns();
    for (int i = ENDING_LINES - 1; i >= 0 && ending[i].start; i--)
        if (!line_matches(patterns->goes_on, ending[i]) &&
            (line_matches(patterns->severe, ending[i]) ||
             (i == ENDING_LINES - 1 && line_matches(patterns->mild, ending[i]))))
            return quote(ending[i]);
    return NULL;
}

/* Text that is not a log may be prose, whose last words say nothing about a job. */
static char *find_stop(const char *text, bool is_log, bool has_results)
{
    if (has_results && !is_log)
        return NULL;
    RaLine ending[ENDING_LINES] = {0};
    for (RaLine line = ra_line_first(text); line.start; line = ra_line_next(line)) {
        if ((!has_results && ra_line_reports_crash(line)) ||
            line_matches(get_patterns()->stopped, line))
            return quote(line);
        if (ra_line_trim(line).length == 0)
            continue;
        memmove(ending, ending + 1, sizeof ending - sizeof *ending);
        ending[ENDING_LINES - 1] = ra_line_trim(line);
    }
    return is_log && !has_results ? find_bad_ending(ending) : NULL;
}

char *ra_job_log_find_stop(const RaFileEntry *entry, const RaSource *source, bool has_results)
{
    char *line =
        find_stop(ra_source_text(source), ra_file_is_named_as_log(entry->name), has_results);
    if (line || !entry->log_path)
        return line;
    g_autoptr(GString) log =
        ra_lines_read(ra_entry_log(entry), ra_source_options(source)->encoding, NULL);
    return log ? find_stop(log->str, true, has_results) : NULL;
}
