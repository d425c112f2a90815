#include "cli/progress.h"

#include "base/text.h"
#include "cli/cli.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\x1b[K"

enum { REDRAW_MICROSECONDS = 100000 }; /* drawing takes a core from what is being timed */

void ra_progress_clear(RaProgress *progress)
{
    if (progress->has_open_line)
        (void)fputs(ERASE_LINE, stderr);
    progress->has_open_line = false;
}

static void draw(RaProgress *progress, const char *text)
{
    struct winsize size = {0};
    long columns =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 8 ? size.ws_col : 80;
    g_autofree char *visible = ra_text_visible(text);
    g_autofree char *line = ra_text_shorten(visible, columns - 4);
    (void)fprintf(stderr, ERASE_LINE "%s", line);
    progress->has_open_line = true;
    progress->drawn_at = g_get_monotonic_time();
}

static void on_event(RaEventKind kind, const char *text, void *data)
{
    RaProgress *progress = data;
    if (kind == RA_EVENT_NOTICE || (kind == RA_EVENT_STEP && !progress->is_terminal)) {
        ra_progress_clear(progress);
        ra_cli_tell("%s", text);
    } else if (progress->is_terminal &&
               (kind == RA_EVENT_STATUS ||
                g_get_monotonic_time() - progress->drawn_at >= REDRAW_MICROSECONDS)) {
        draw(progress, text);
    }
}

RaListener ra_progress_listener(RaProgress *progress)
{
    *progress = (RaProgress){.is_terminal =
                                 isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0};
    return (RaListener){on_event, progress};
}
