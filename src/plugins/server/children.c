#include "plugins/server/children.h"

#include "base/number.h"
#include "base/os/command_line.h"
#include "base/os/proc.h"

#include <math.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#define HURRIED_SECONDS 1.5 /* the runner's SIGKILL comes three seconds after its SIGTERM */
#define DYING_SECONDS 60    /* after SIGKILL: a driver may take long to free a GPU */

static volatile sig_atomic_t is_interrupted;

static void note_signal(G_GNUC_UNUSED int number)
{
    is_interrupted = true;
}

void ra_children_take_charge(void)
{
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
#ifdef __linux__
    prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
}

bool ra_children_are_interrupted(void)
{
    return is_interrupted;
}

bool ra_child_has_ended(RaChild *child)
{
    if (child->id > 0 && !child->has_ended)
        child->has_ended = waitpid(child->id, &child->status, WNOHANG) != 0;
    return child->has_ended;
}

char *ra_child_ending(const RaChild *child)
{
    g_autoptr(GError) error = NULL;
    return g_strdup(ra_command_check_status(child->status, &error) ? "it exited with 0"
                                                                   : error->message);
}

void ra_children_pause(void)
{
    g_usleep(G_USEC_PER_SEC / 50);
}

double ra_children_clock(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static void signal_below(GArray *processes, pid_t ancestor, int number)
{
    for (guint i = 0; i < processes->len; i++) {
        RaProcEntry *process = &g_array_index(processes, RaProcEntry, i);
        if (process->parent != ancestor)
            continue;
        process->parent = -1; /* once only, even if the list caught an id that was used again */
        kill(process->id, number);
        signal_below(processes, process->id, number);
    }
}

static void signal_all(RaChild *server, int number)
{
    g_autoptr(GArray) processes = ra_proc_list();
    if (processes->len == 0 && server->id > 0 && !ra_child_has_ended(server))
        kill(server->id, number);
    signal_below(processes, getpid(), number);
}

/* Orphans become our children, so with no child there is no descendant. */
static bool any_is_left(void)
{
    pid_t ended;
    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
        continue;
    return ended == 0;
}

bool ra_children_stop(RaChild *server, double seconds, GError **error)
{
    if (!any_is_left())
        return true;
    signal_all(server, SIGTERM);
    double deadline = ra_children_clock() + seconds;
    while (any_is_left() && ra_children_clock() < deadline) {
        if (is_interrupted)
            deadline = fmin(deadline, ra_children_clock() + HURRIED_SECONDS);
        ra_children_pause();
    }
    if (!any_is_left())
        return true;
    deadline = ra_children_clock() + DYING_SECONDS;
    while (any_is_left() && ra_children_clock() < deadline) {
        signal_all(server, SIGKILL);
        ra_children_pause();
    }
    return ra_fail(error, "the server or one of its workers ignored SIGTERM for %s, and %s",
                   ra_number_duration(seconds).text,
                   any_is_left() ? "has outlived SIGKILL too"
                                 : "was killed. If it only needs longer, raise stop_timeout");
}
