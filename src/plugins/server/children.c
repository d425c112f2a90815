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

/* Shorter than the three seconds between the runner's own SIGTERM and SIGKILL. */
#define INTERRUPTED_GRACE_SECONDS 1.5
/* The wait after SIGKILL. A driver can take a long time to free a GPU. */
#define KILL_WAIT_SECONDS 60

static volatile sig_atomic_t is_interrupted;

static void on_stop_signal(G_GNUC_UNUSED int signal_number)
{
    is_interrupted = true;
}

void ra_children_supervise(void)
{
    const struct sigaction action = {.sa_handler = on_stop_signal, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
#ifdef __linux__
    prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
}

bool ra_stop_was_requested(void)
{
    return is_interrupted;
}

bool ra_child_has_exited(RaChild *child)
{
    if (child->id > 0 && !child->has_exited)
        child->has_exited = waitpid(child->id, &child->status, WNOHANG) != 0;
    return child->has_exited;
}

char *ra_child_describe_exit(const RaChild *child)
{
    g_autoptr(GError) error = NULL;
    return g_strdup(ra_command_check_status(child->status, &error) ? "it exited with 0"
                                                                   : error->message);
}

void ra_poll_sleep(void)
{
    g_usleep(G_USEC_PER_SEC / 50);
}

double ra_monotonic_seconds(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static void signal_descendants(GArray *processes, pid_t ancestor, int signal_number)
{
    for (guint i = 0; i < processes->len; i++) {
        RaProcEntry *process = &g_array_index(processes, RaProcEntry, i);
        if (process->parent != ancestor)
            continue;
        /* Mark it as visited: an id reused while the list was read could form a cycle. */
        process->parent = -1;
        kill(process->id, signal_number);
        signal_descendants(processes, process->id, signal_number);
    }
}

static void signal_all(RaChild *server, int signal_number)
{
    g_autoptr(GArray) processes = ra_proc_list();
    if (processes->len == 0 && server->id > 0 && !ra_child_has_exited(server))
        kill(server->id, signal_number);
    signal_descendants(processes, getpid(), signal_number);
}

/* Reaps exited children. This process adopts orphans, so no children means no descendants. */
static bool has_descendants(void)
{
    pid_t ended;
    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
        continue;
    return ended == 0;
}

bool ra_children_stop(RaChild *server, double seconds, GError **error)
{
    if (!has_descendants())
        return true;
    signal_all(server, SIGTERM);
    double deadline = ra_monotonic_seconds() + seconds;
    while (has_descendants() && ra_monotonic_seconds() < deadline) {
        if (is_interrupted)
            deadline = fmin(deadline, ra_monotonic_seconds() + INTERRUPTED_GRACE_SECONDS);
        ra_poll_sleep();
    }
    if (!has_descendants())
        return true;
    deadline = ra_monotonic_seconds() + KILL_WAIT_SECONDS;
    while (has_descendants() && ra_monotonic_seconds() < deadline) {
        signal_all(server, SIGKILL);
        ra_poll_sleep();
    }
    return ra_fail(error, "the server or one of its workers ignored SIGTERM for %s, and %s",
                   ra_number_duration(seconds).text,
                   has_descendants()
                       ? "is still running after SIGKILL"
                       : "was killed. If it needs more time to stop, raise stop_timeout");
}
